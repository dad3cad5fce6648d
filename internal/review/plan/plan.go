// Package plan works out what each lens has yet to read, in which batches, and with what
// prompts. It makes no call.
//
// In this package a frame is the tokens of a prompt apart from its diff, related code and earlier findings.
package plan

import (
	"context"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/answers"
	"github.com/lensgate/lensgate/internal/review/calls"
	"github.com/lensgate/lensgate/internal/review/evidence"
	"github.com/lensgate/lensgate/internal/review/project"
	"github.com/lensgate/lensgate/internal/review/remind"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// Options are what a plan is made from. Those with no comment are as in pipeline.Request.
type Options struct {
	Code      *evidence.Code
	Lenses    []lenses.Lens
	Readers   Readers
	Models    calls.Models
	Sizer     calls.Sizer
	Reminders *remind.Reminders
	Cache     *answers.Cache

	HouseRules      diff.Tree
	Instructions    []Instruction
	Notes, Guidance []string
	// Linted is what linters found, worst first.
	Linted []report.Finding
	// ReviewedCommits are those that the last review was of.
	ReviewedCommits []string

	ContextTokens, RelatedTokens int
	Split, ByRegion, Together    bool
	Warn                         func(format string, args ...any)
}

// An Instruction is guidance that applies when a changed file matches one of Paths.
type Instruction struct {
	Paths []string
	Text  string
}

// A Plan is the readings that a review has, and the batches that it needs.
type Plan struct {
	Options
	Groups  []Group
	Prompts *Prompts
	Answers *answers.PerFile

	Parts   []*Part
	Reused  []answers.Reading
	Batches []*Batch
	// Batched is set if the whole change would take several batches, whatever is reused.
	Batched bool

	widened map[*Part]int // the tokens that each part's hunks were widened by
}

// New puts the files that need reading into batches, whole and in diff order. An error
// means that the review is refused.
func New(ctx context.Context, o Options) (*Plan, error) {
	snapshot := o.projectContext()
	p := &Plan{Options: o, Groups: o.groups()}
	p.Answers = &answers.PerFile{
		Cache: o.Cache, Code: o.Code, Models: o.Models, Reminders: o.Reminders, Guidance: o.Guidance, HouseRules: snapshot.Rules,
	}
	p.Answers.Prepare(p.callers())
	// The notes depend on what is reused, so until that is known they are taken at their largest.
	p.Prompts = &Prompts{
		groups: p.Groups, sizer: o.Sizer, reminders: o.Reminders, narrowed: len(o.Code.Change.LeftOut) > 0,
		hasTree: o.Code.Change.Head != nil, anyLinted: len(o.Linted) > 0,
		shared: lenses.Material{Context: snapshot.Text, Notes: o.notes(nil)},
	}

	files, err := o.showFiles(ctx)
	if err != nil {
		return nil, err
	}
	frame, divided := p.chooseFileList(files)
	p.Parts, err = o.fitWindow(files, frame)
	if err != nil {
		return nil, err
	}
	p.Prompts.parts = len(p.Parts)
	o.addIntents(p.Parts)
	p.addLinted(frame)
	p.addExcerpts(divided)
	p.Batched = len(p.pack(p.Parts, frame, false)) > 1

	unread := p.recall()
	if len(p.Reused) > 0 {
		p.shortenShared()
	}
	if p.Batched || len(p.Reused) > 0 || o.Reminders.Any() || o.Readers != nil {
		frame = p.Prompts.setFileList(p.Prompts.shared.Files, true)
	}
	p.makeBatches(unread, frame)
	return p, nil
}

// showFiles returns a part for each file that is to be read.
func (o *Options) showFiles(ctx context.Context) ([]*Part, error) {
	parts := iter.Map(o.Code.Change.Read, func(f **diff.File) *Part {
		if ctx.Err() != nil {
			return nil
		}
		text := o.Code.Show(*f)
		return newPart((*f).Path, text, o.Sizer.Count(text))
	})
	return parts, context.Cause(ctx)
}

// chooseFileList returns the largest frame, and whether the diff is too large to go with it in one call.
func (p *Plan) chooseFileList(files []*Part) (frame int, divided bool) {
	total := 0
	for _, part := range files {
		total += part.tokens
	}
	changed, budget := p.Code.Change.Files, p.Sizer.Budget()
	list := fileList(changed)
	frame = p.Prompts.setFileList(list, p.Prompts.narrowed)
	if frame+total <= budget {
		return frame, false
	}
	if allowance := budget / 3; p.Prompts.listTokens > allowance {
		list = folderCounts(changed, func(list string) bool { return p.Sizer.Count(list) <= allowance/2 })
		p.Warn("the list of %d changed files would crowd out the diff, so prompts give it folded by directory", len(changed))
	}
	frame = p.Prompts.setFileList(list, true)
	return frame, frame+total > budget
}

// recall takes up the earlier answers that still apply, and returns each group's unread parts.
func (p *Plan) recall() [][]*Part {
	unread := make([][]*Part, len(p.Groups))
	for i, group := range p.Groups {
		own := slices.DeleteFunc(slices.Clone(p.Parts), func(part *Part) bool { return !group.reads(part.File) })
		reused, isUnread := p.Answers.Recall(group.Members, answerParts(own))
		p.Reused = append(p.Reused, reused...)
		for j, part := range own {
			if isUnread[j] {
				unread[i] = append(unread[i], part)
			}
		}
	}
	return unread
}

// shortenShared shortens what every prompt shares. It is for a review that reuses answers, and so
// reads only what the latest commits changed.
func (p *Plan) shortenShared() {
	p.Prompts.shared.Notes = p.notes(p.ReviewedCommits)
	list := compactFileList(p.Code.Change.Files)
	if p.Sizer.Count(list) < p.Prompts.listTokens {
		p.Prompts.shared.Files = list
		p.Prompts.shared.Context = project.WithoutFolders(p.Prompts.shared.Context)
	}
}
