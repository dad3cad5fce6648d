package answers

import (
	"context"
	"slices"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/calls"
	"github.com/lensgate/lensgate/internal/review/digest"
	"github.com/lensgate/lensgate/internal/review/evidence"
	"github.com/lensgate/lensgate/internal/review/project"
	"github.com/lensgate/lensgate/internal/review/remind"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// A Part is a file as a lens sees it, or a piece of one that was split.
type Part struct {
	File string
	// Key identifies all that an answer about it depends on, but the lens.
	Key      string
	Excerpts []evidence.Excerpt
}

// A Reading is the outcome of one lens on some parts.
type Reading struct {
	lenses.Reply
	calls.Account
	Lens  string
	Parts []*Part
	// Asked has the ids of the open findings that the lens was shown.
	Asked   []string
	Reused  bool // from an earlier review
	Current bool // a reused one that was given on this very content
	Err     error
}

// PerFile keeps lenses' readings in a cache, file by file.
type PerFile struct {
	Cache     *Cache
	Code      *evidence.Code
	Models    calls.Models
	Reminders *remind.Reminders
	// Guidance and HouseRules are a part of what a lens is told, and so of every key.
	Guidance   []string
	HouseRules []project.Rule

	prompts map[string]string // by lens: identifies what it is told, whatever it reads
	content string
}

// Prepare must be called first, with every lens that will be asked about.
func (r *PerFile) Prepare(all []lenses.Lens) {
	r.content = digest.Long(r.Code.Change.Content(), r.Code.Change.State)
	r.prompts = map[string]string{}
	for _, lens := range all {
		prompt := lens.Prompt(lenses.Material{Earlier: "\n", Partial: true})
		r.prompts[lens.ID] = digest.Long(lenses.Instructions(), lenses.ReplySchema(), prompt)
	}
}

// reader identifies a lens, a model and what they were told about a file.
func (r *PerFile) reader(lens string, model calls.Model, file string) string {
	parts := append([]string{lens, r.prompts[lens], model.Identity(), model.Effort}, r.Guidance...)
	for _, rule := range r.HouseRules {
		if file == "" || rule.Covers(file) {
			parts = append(parts, rule.Text)
		}
	}
	return digest.Long(parts...)
}

// readerOf is the reader that gave a reading.
func (r *PerFile) readerOf(reading *Reading, file string) string {
	if reading.Fallback != "" {
		return r.reader(reading.Lens, *r.Models.Fallback, file)
	}
	return r.reader(reading.Lens, r.Models.For(reading.Lens), file)
}

// find returns a lens's answer for a key, and the fallback model if that gave it.
func (r *PerFile) find(lens, file, key string) (a *answer, fallback string) {
	a = r.Cache.get(digest.Long(r.reader(lens, r.Models.For(lens), file), key))
	if m := r.Models.Fallback; a == nil && m != nil {
		a, fallback = r.Cache.get(digest.Long(r.reader(lens, *m, file), key)), m.Name
	}
	if a == nil || !containsAll(a.Heard, r.Reminders.Disputes(lens, file)) {
		return nil, ""
	}
	return a, fallback
}

func containsAll(list, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(item string) bool { return !slices.Contains(list, item) })
}

func (r *PerFile) reading(a *answer, lens, fallback string) Reading {
	reading := Reading{Lens: lens, Reused: !r.Cache.isOwn(a.record)}
	reading.Findings, reading.Question, reading.Fallback = slices.Clone(a.Findings), a.Question, fallback
	if a.NeedsWork {
		reading.Verdict = report.NeedsWork
	}
	if a.Content == r.content {
		reading.Current, reading.Asked, reading.Resolved = true, a.Asked, a.Resolved
	}
	return reading
}

// Recall returns a lens's earlier readings that still apply, one for each part, and
// says which parts have none.
func (r *PerFile) Recall(lens string, parts []*Part) (reused []Reading, unread []bool) {
	found := make([]*answer, len(parts))
	readings := make([]Reading, len(parts))
	alone := map[*record]bool{}
	for i, part := range parts {
		a, fallback := r.find(lens, part.File, part.Key)
		if a == nil {
			continue
		}
		if _, known := alone[a.record]; !known {
			alone[a.record] = slices.ContainsFunc(a.record.Neighbours, r.hasLeft)
		}
		readings[i] = r.reading(a, lens, fallback)
		readings[i].Parts = parts[i : i+1]
		moveFindings(readings[i].Findings, r.Code.Change.File(part.File), a.Starts)
		if !alone[a.record] && containsAll(readings[i].Asked, r.Reminders.MustReread(lens, part.File)) {
			found[i] = a
		}
	}
	dropIncompleteGroups(found)
	if !slices.Contains(found, nil) {
		r.makeRoomToAsk(lens, parts, found, readings)
	}

	unread = make([]bool, len(parts))
	for i, a := range found {
		unread[i] = a == nil
		if a != nil {
			reused = append(reused, readings[i])
		}
	}
	return reused, unread
}

func (r *PerFile) hasLeft(file string) bool { return r.Code.Change.File(file) == nil }

// makeRoomToAsk is for a lens with nothing new to read. If it has yet to be asked about
// a blocker on this content, it reads that one's file again.
func (r *PerFile) makeRoomToAsk(lens string, parts []*Part, found []*answer, readings []Reading) {
	for _, m := range r.Reminders.Due(lens) {
		if slices.ContainsFunc(readings, func(reading Reading) bool { return slices.Contains(reading.Asked, m.Finding.ID) }) {
			continue
		}
		i := slices.IndexFunc(parts, func(part *Part) bool { return slices.Contains(m.Files, part.File) })
		if i >= 0 || !m.Edited {
			found[max(i, 0)] = nil
		}
	}
	dropIncompleteGroups(found)
}

func dropIncompleteGroups(found []*answer) {
	present := map[string]int{}
	for _, a := range found {
		if a != nil {
			present[a.Group]++
		}
	}
	for i, a := range found {
		if a != nil && a.Group != "" && present[a.Group] != a.Size {
			found[i] = nil
		}
	}
}

// moveFindings shifts findings by as much as their hunks have moved.
func moveFindings(findings []report.Finding, file *diff.File, then []int) {
	now := hunkStarts(file)
	if len(now) == 0 || len(now) != len(then) {
		return
	}
	for i := range findings {
		f := &findings[i]
		if f.File != file.Path || f.LineStart == 0 {
			continue
		}
		hunk, exact := slices.BinarySearch(then, f.LineStart)
		if !exact {
			hunk = max(hunk-1, 0)
		}
		shift := now[hunk] - then[hunk]
		f.LineStart, f.LineEnd = max(f.LineStart+shift, 1), max(f.LineEnd+shift, 1)
	}
}

func hunkStarts(f *diff.File) (starts []int) {
	for _, h := range f.Hunks {
		if f.Kind == diff.Deleted {
			h.NewStart = h.OldStart
		}
		starts = append(starts, h.NewStart)
	}
	return starts
}

// RecallSynthesis returns an earlier synthesis of the same digest, or nil. The digest says
// little about the code, so one that found anything counts only for the same parts.
func (r *PerFile) RecallSynthesis(digestKey, partsKey string) *Reading {
	a, fallback := r.find(report.SynthesisLens, "", digestKey)
	if a == nil || a.Group != "" && a.Group != partsKey {
		return nil
	}
	reading := r.reading(a, report.SynthesisLens, fallback)
	for _, m := range r.Reminders.Due(report.SynthesisLens) {
		if !slices.Contains(reading.Asked, m.Finding.ID) {
			return nil
		}
	}
	return &reading
}

// KeepSynthesis stores a synthesis.
func (r *PerFile) KeepSynthesis(ctx context.Context, reading *Reading, digestKey, partsKey string) {
	a := &answer{
		Findings: reading.Findings, Question: reading.Question, NeedsWork: reading.Verdict == report.NeedsWork,
		Asked: reading.Asked, Resolved: reading.Resolved, Content: r.content,
	}
	if len(a.Findings) > 0 || a.Question != "" {
		a.Group = partsKey
	}
	r.Cache.keep(ctx, &reading.Account, map[string]*answer{digest.Long(r.readerOf(reading, ""), digestKey): a}, nil)
}
