package track

import (
	"slices"

	"github.com/lensgate/lensgate/report"
)

// A Reminder is an earlier finding, as a lens is to be shown it.
type Reminder struct {
	Finding report.Finding
	// Files are those whose reading it goes with.
	Files  []string
	Stance Stance
	Reason string // of a waiver or a refutation

	// Blocker is set if one of the lens's live claims blocks.
	Blocker bool

	// The rest is for an open blocker. Fixable is set if the content is other than it was
	// reported on, and Due if the lens has yet to be shown it on this content.
	Fixable, Due bool
	// Edited is set if its own code has changed, so that Files must be read again.
	Edited bool
}

// A Stance is what a lens is told has become of its finding.
type Stance int

// The stances.
const (
	Open Stance = iota
	Waived
	Refuted
	Fixed
)

// A Briefing is what a review needs to know of the tracked findings before it reads.
type Briefing struct {
	// Reminders lists each lens's findings, newest first.
	Reminders map[string][]Reminder
	// Settled has the answers whose findings have been cleared since. Reusing one reports nothing.
	Settled map[string]bool
}

// Brief works out what to tell the lenses. A release that has lapsed is never among it,
// nor, with recheck, a refutation, which the review is about to put in doubt.
func Brief(tracked []report.TrackedFinding, change Change, recheck bool) Briefing {
	t := load(tracked, change)
	b := Briefing{Reminders: map[string][]Reminder{}, Settled: map[string]bool{}}
	for _, r := range slices.Backward(t.records) {
		var lenses []string
		for _, s := range r.Sightings {
			for _, c := range s.Claims {
				lenses = append(lenses, t.owner(c))
				if c.Answer != "" && (c.blocks || c.Cleared != nil) && !t.live(s, c) {
					b.Settled[c.Answer] = true
				}
			}
		}
		if len(lenses) == 0 {
			lenses = slices.Clone(r.Finding.Lenses)
		}
		slices.Sort(lenses)
		for _, lens := range slices.Compact(lenses) {
			b.Reminders[lens] = append(b.Reminders[lens], t.remind(r, lens, recheck))
		}
	}
	return b
}

func (t *tracker) remind(r *record, lens string, recheck bool) Reminder {
	main, _ := t.main(r)
	m := Reminder{Finding: t.atPlace(r), Files: t.filesOf(main), Stance: Fixed}
	var severity report.Severity
	for _, s := range r.Sightings {
		for _, c := range s.Claims {
			if t.owner(c) != lens || !t.live(s, c) {
				continue
			}
			if worse(c.Severity, severity) {
				severity = c.Severity
			}
			m.Files = append(m.Files, t.filesOf(s)...)
			m.Blocker = m.Blocker || c.blocks
			m.Fixable = m.Fixable || t.fixable(s, c)
			m.Due = m.Due || t.due(s, c)
			m.Edited = m.Edited || t.due(s, c) && s.presence != intact
		}
	}
	slices.Sort(m.Files)
	m.Files = slices.Compact(m.Files)
	if severity == "" {
		return m
	}
	m.Finding.Severity, m.Stance = severity, Open
	if w := t.waived(r); w != nil {
		return Reminder{Finding: m.Finding, Files: m.Files, Stance: Waived, Reason: w.Reason}
	}
	if check := t.check(r); check != nil && check.Result == report.Refuted && !recheck {
		return Reminder{Finding: m.Finding, Files: m.Files, Stance: Refuted, Reason: check.Reason}
	}
	return m
}

// fixable reports whether a reading of the present content could clear a claim.
func (t *tracker) fixable(s *sighting, c *claim) bool {
	if !c.byModel() || !c.blocks || !t.live(s, c) {
		return false
	}
	return !slices.ContainsFunc(s.Seen, t.sameContent)
}

// due reports whether a claim's reviewer should be asked about it. One whose code has
// changed is asked again if the last reading could not count for this comparison.
func (t *tracker) due(s *sighting, c *claim) bool {
	// One that does not hold the gate is worth a call only once its own code has changed.
	if !t.fixable(s, c) || s.presence == intact && !c.Severity.Reaches(t.threshold(s.File)) {
		return false
	}
	return !t.sameContent(c.Asked) || s.presence != intact && c.Cleared != nil && c.Cleared.Base != nil
}
