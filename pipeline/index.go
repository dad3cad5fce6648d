package pipeline

import (
	"context"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/evidence"
	"github.com/lensgate/lensgate/internal/review/mask"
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
	// Parses reports whether an edit to a file adds no syntax error. If nil, none is checked.
	Parses func(file string, before, after []byte) bool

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
	// KeyOnly is set if it is never sent, and only a change to it matters.
	KeyOnly bool
}

// forEvidence converts a study, which may be nil or lack any of its functions.
func (s *Study) forEvidence() evidence.Index {
	convert := func(excerpts []Excerpt) (converted []evidence.Excerpt) {
		for _, e := range excerpts {
			converted = append(converted, evidence.Excerpt(e))
		}
		return converted
	}
	nothing := func(string) []evidence.Excerpt { return nil }
	index := evidence.Index{Related: nothing, LookUp: nothing, Links: func() []evidence.Excerpt { return nil }}
	index.Parses = func(string, []byte, []byte) bool { return true }
	if s == nil {
		return index
	}
	if s.Parses != nil {
		index.Parses = s.Parses
	}
	if s.Related != nil {
		index.Related = func(file string) []evidence.Excerpt { return convert(s.Related(file)) }
	}
	if s.LookUp != nil {
		index.LookUp = func(name string) []evidence.Excerpt { return convert(s.LookUp(name)) }
	}
	if s.Links != nil {
		index.Links = func() []evidence.Excerpt { return convert(s.Links()) }
	}
	return index
}

// maskOrder masks the secrets in the signatures of a reading order.
func maskOrder(order *report.Order, masker mask.Masker) {
	var texts []*string
	for _, group := range order.Groups {
		for _, step := range group.Steps {
			for i := range step.Signatures {
				texts = append(texts, &step.Signatures[i].Now, &step.Signatures[i].Was)
			}
		}
	}
	masker.Each(texts)
}
