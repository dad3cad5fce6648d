package remind

import (
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/review/evidence"
	"github.com/lensgate/lensgate/internal/review/track"
	"github.com/lensgate/lensgate/report"
)

// Join gathers the findings of lenses that share a call, each finding once. The name can then
// be used like a lens's id. Join must be called before the reminders are used.
func (r *Reminders) Join(name string, lenses []string) {
	r.joined[name] = len(lenses)
	chosen := map[string]*entry{} // by id
	files := map[string]bool{}
	for _, lens := range lenses {
		for at, entries := range r.byFile {
			if at.lens != lens {
				continue
			}
			files[at.file] = true
			for _, e := range entries {
				best := chosen[e.Finding.ID]
				if best == nil || e.urgency() > best.urgency() {
					chosen[e.Finding.ID] = e
				}
			}
		}
	}
	for _, lens := range lenses {
		for file := range files {
			at := lensFile{name, file}
			r.byFile[at] = appendChosen(r.byFile[at], r.byFile[lensFile{lens, file}], chosen)
		}
		r.blockers[name] = appendChosen(r.blockers[name], r.blockers[lens], chosen)
	}
	slices.SortStableFunc(r.blockers[name], dueFirst)
}

// urgency scores an entry. If several lenses have reported a finding, the entry with the highest score is shown.
func (e *entry) urgency() int {
	urgency := 0
	for _, counts := range []bool{e.Stance == track.Open, e.isOpenBlocker(), e.code != "", e.Due} {
		if counts {
			urgency++
		}
	}
	return urgency
}

// appendChosen adds to a list the chosen entry for each finding in more, unless it is there already.
func appendChosen(list, more []*entry, chosen map[string]*entry) []*entry {
	for _, e := range more {
		if !slices.Contains(list, chosen[e.Finding.ID]) {
			list = append(list, chosen[e.Finding.ID])
		}
	}
	return list
}

// OpenFor returns those of some ids that are a lens's open findings.
func (r *Reminders) OpenFor(lens string, ids []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		e := r.byID[lens][id]
		return e == nil || e.Stance != track.Open
	})
}

// Repeated reports whether a new finding is one that a lens gave before: it names that
// one's id, or both are blockers on the same lines, or with the same quote.
func (r *Reminders) Repeated(lens string, f report.Finding) bool {
	if r.byID[lens][f.Repeats] != nil {
		return true
	}
	now := strings.TrimSpace(f.Evidence)
	return f.Serious() && slices.ContainsFunc(r.byFile[lensFile{lens, f.File}], func(e *entry) bool {
		before := strings.TrimSpace(e.Finding.Evidence)
		sameCode := now != "" && before != "" && (strings.Contains(now, before) || strings.Contains(before, now))
		return e.isOpenBlocker() && (sameCode || evidence.Overlap(f, e.Finding))
	})
}
