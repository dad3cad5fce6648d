package track

import (
	"slices"

	"github.com/lensgate/lensgate/report"
)

// A Reminder is an earlier finding, as a lens is to be shown it.
type Reminder struct {
	Finding report.Finding
	// Files are those with which the lens is shown it.
	Files  []string
	Stance ReminderStatus
	Reason string // of a waiver or a refutation

	// Blocker is set if one of the lens's live claims blocks.
	Blocker bool

	// The rest is for an open blocker. Fixable is set if the content is other than it was
	// reported on, and Due if the lens has yet to be shown it on this content.
	Fixable, Due bool
	// Edited is set if its own code has changed, so that Files must be read again.
	Edited bool
}

// A ReminderStatus is what a lens is told has become of its finding.
type ReminderStatus int

// The stances.
const (
	Open ReminderStatus = iota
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

// Brief works out what to tell the lenses. They are never told of a release that has lapsed.
// With recheck they are told of no refutation either, since the review will check those again.
func Brief(tracked []report.TrackedFinding, change Change, recheck bool) Briefing {
	t := load(tracked, change)
	b := Briefing{Reminders: map[string][]Reminder{}, Settled: map[string]bool{}}
	for _, r := range slices.Backward(t.records) {
		var lenses []string
		for _, s := range r.Sightings {
			for _, c := range s.Claims {
				lenses = append(lenses, t.owner(c))
				if t.isLive(s, c) || !c.blocks && c.Cleared == nil {
					continue
				}
				for _, answer := range c.answers() {
					b.Settled[answer] = true
				}
			}
		}
		if len(lenses) == 0 {
			lenses = slices.Clone(r.Finding.Lenses)
		}
		slices.Sort(lenses)
		for _, lens := range slices.Compact(lenses) {
			b.Reminders[lens] = append(b.Reminders[lens], t.reminderFor(r, lens, recheck))
		}
	}
	return b
}

// reminderFor returns a record as one lens is to be shown it. Only that lens's own claims count.
func (t *tracker) reminderFor(r *record, lens string, recheck bool) Reminder {
	primary, _ := t.primarySighting(r)
	m := Reminder{Finding: t.locatedFinding(r), Files: t.filesOf(primary), Stance: Fixed}
	var severity report.Severity
	for _, s := range r.Sightings {
		for _, c := range s.Claims {
			if t.owner(c) != lens || !t.isLive(s, c) {
				continue
			}
			if isWorse(c.Severity, severity) {
				severity = c.Severity
			}
			m.Files = append(m.Files, t.filesOf(s)...)
			m.Blocker = m.Blocker || c.blocks
			m.Fixable = m.Fixable || t.isFixable(s, c)
			m.Due = m.Due || t.isDue(s, c)
			m.Edited = m.Edited || t.isDue(s, c) && s.presence != intact
		}
	}
	slices.Sort(m.Files)
	m.Files = slices.Compact(m.Files)
	if severity == "" {
		return m
	}
	m.Finding.Severity = severity
	m.Stance = Open
	w := t.waiverInForce(r)
	if w != nil {
		return Reminder{Finding: m.Finding, Files: m.Files, Stance: Waived, Reason: w.Reason}
	}
	check := t.validCheck(r)
	if check != nil && check.Result == report.Refuted && !recheck {
		return Reminder{Finding: m.Finding, Files: m.Files, Stance: Refuted, Reason: check.Reason}
	}
	return m
}

// isFixable reports whether a reading of the present content could clear a claim.
func (t *tracker) isFixable(s *sighting, c *claim) bool {
	if !c.byModel() || !c.blocks || !t.isLive(s, c) {
		return false
	}
	return !slices.ContainsFunc(s.Seen, t.sameContent)
}

// isDue reports whether a claim's reviewer should be asked about it. It is asked once on each
// content, and again if it cleared the claim only for another base.
func (t *tracker) isDue(s *sighting, c *claim) bool {
	// One that does not hold the gate is worth a call only once its own code has changed.
	if !t.isFixable(s, c) || s.presence == intact && !c.Severity.Reaches(t.threshold(s.File)) {
		return false
	}
	clearedForOtherBase := s.presence != intact && c.Cleared != nil && c.Cleared.Base != nil
	return !t.sameContent(c.Asked) || clearedForOtherBase
}
