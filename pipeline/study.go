package pipeline

import (
	"context"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/mask"
	"github.com/lensgate/lensgate/internal/review/skip"
	"github.com/lensgate/lensgate/report"
)

// An Index knows the code around a change.
type Index interface {
	// Study looks at the files of the ledger. Those that are to be read have their hunks.
	Study(ctx context.Context, change *diff.Change, ledger []report.File) (*Study, error)
}

// A Study is what an [Index] found out. The pipeline masks the secrets in it.
type Study struct {
	// Related returns the code that helps to read a changed file, best first.
	Related func(file string) []Excerpt
	// Links returns the changed signatures with their uses, for synthesis.
	Links func() []Excerpt
	// LookUp returns the definitions of a name, and some of its uses.
	LookUp func(name string) []Excerpt

	Findings []report.Finding
	Order    *report.Order // nil if it could not be worked out
	Warnings []string
}

// An Excerpt is code from one file, under a heading. Its line numbers lead its lines.
type Excerpt struct {
	File, Text string
	// Rank orders the excerpts of a batch. Those of rank 0 are sent whenever they fit the window.
	Rank int
	// InDiff is set if the diff of File shows this code.
	InDiff bool
	// Incidental is set if a change to it is no reason to read the changed file again.
	Incidental bool
}

// study never fails the review: a lens can work without it.
func (p *Plan) study(ctx context.Context) error {
	nothing := func(string) []Excerpt { return nil }
	p.known = &Study{Related: nothing, LookUp: nothing, Links: func() []Excerpt { return nil }}
	if p.req.Index == nil {
		return nil
	}
	known, err := p.req.Index.Study(ctx, p.change.Change, p.change.ledger)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		p.warn("no symbol index, so there is no reading order and no related code: %v", err)
		return nil
	}
	p.known = known
	for _, warning := range known.Warnings {
		p.warn("%s", warning)
	}
	for _, f := range known.Findings {
		if p.excluded(f.File) {
			f.Evidence = ""
		}
		f.Evidence, f.Detail = p.scanAndMask(f.Evidence), p.scanAndMask(f.Detail)
		p.findings = append(p.findings, f)
	}
	if known.Order != nil {
		var texts []*string
		for _, group := range known.Order.Groups {
			for _, step := range group.Steps {
				for i := range step.Signatures {
					texts = append(texts, &step.Signatures[i].Now, &step.Signatures[i].Was)
				}
			}
		}
		p.maskAll(texts)
	}
	return nil
}

// excluded files may be so because they are not to leave the machine.
func (p *Plan) excluded(file string) bool {
	return skip.MatchAny(p.req.Exclude, file)
}

func (p *Plan) allowed(excerpts []Excerpt) []Excerpt {
	return slices.DeleteFunc(slices.Clone(excerpts), func(e Excerpt) bool { return p.excluded(e.File) })
}

// scanAndMask is for text from outside the diff, which may hold secrets of its own.
func (p *Plan) scanAndMask(text string) string {
	return p.mask.Replace(mask.Of(p.req.Rules.Secrets(text)).Replace(text))
}

// maskAll scans many short texts as one.
func (p *Plan) maskAll(texts []*string) {
	var all strings.Builder
	for _, text := range texts {
		if *text != "" {
			all.WriteString(*text + "\n")
		}
	}
	own := mask.Of(p.req.Rules.Secrets(all.String()))
	for _, text := range texts {
		*text = p.mask.Replace(own.Replace(*text))
	}
}
