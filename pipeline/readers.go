package pipeline

import (
	"slices"

	"github.com/lensgate/lensgate/internal/review/plan"
	"github.com/lensgate/lensgate/internal/review/track"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// chooseReaders gives each file the lenses that its policy needs, and leaves out of the
// review any lens that then has nothing to read.
func (p *Plan) chooseReaders() {
	variesByPath := p.req.LensesByPath && len(p.req.Policy.Paths) > 0 && len(p.req.Policy.Lenses) > 0
	if !variesByPath || len(p.change().Read) == 0 {
		return
	}
	readers := plan.Readers{}
	for _, row := range p.req.Policy.Apply(p.change().Ledger) {
		if row.Status != report.FileSkipped {
			readers[row.Path] = slices.Clone(row.Needs)
		}
	}
	for _, lens := range p.req.Lenses {
		p.addBlockersFiles(readers, lens.ID)
	}
	p.readers = readers
	p.req.Lenses = slices.DeleteFunc(slices.Clone(p.req.Lenses), func(lens lenses.Lens) bool { return !readers.Has(lens.ID) })
}

// addBlockersFiles has a lens read the files of its open blockers, whatever their policy,
// since no other lens can clear those.
func (p *Plan) addBlockersFiles(readers plan.Readers, lens string) {
	isLeftOut := func(file string) bool { return slices.Contains(p.change().LeftOut, file) }
	mustBeAsked := false
	for _, m := range p.briefing.Reminders[lens] {
		if m.Stance != track.Open || !m.Blocker {
			continue
		}
		if m.Fixable && !slices.ContainsFunc(m.Files, isLeftOut) {
			mustBeAsked = true
		}
		for _, file := range m.Files {
			if _, isRead := readers[file]; isRead && !readers.Reads(lens, file) {
				readers[file] = append(readers[file], lens)
			}
		}
	}
	// The lens has a blocker outside the diff, and no file to read. The fix may be in any file, so it reads them all.
	if mustBeAsked && !readers.Has(lens) {
		for file := range readers {
			readers[file] = append(readers[file], lens)
		}
	}
}
