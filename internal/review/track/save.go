package track

import (
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/review/shorten"
	"github.com/lensgate/lensgate/report"
)

// mostClosed bounds the minor findings that are kept once they are closed, for their ids
// and their advice. A blocker is kept for good.
const mostClosed = 100

// save takes whether a review was made, and not only a decision.
func (t *tracker) save(reviewed bool) Result {
	result := Result{Tracked: []report.TrackedFinding{}, Reported: map[string]report.Finding{}}
	closed, storedVersions := 0, map[string]bool{}
	for _, r := range slices.Backward(t.records) {
		t.pinWaiver(r, report.Anchor{})
		t.dropEmptySightings(r)
		tracked := t.describe(r, reviewed)
		if r.listed && tracked.Status == report.StatusOpen {
			result.Reported[r.Finding.ID] = tracked.Finding
		}
		if !tracked.HasBlocked && t.waiver(r) == nil {
			if tracked.Status != report.StatusOpen {
				closed++
			}
			if tracked.Status != report.StatusOpen && closed > mostClosed {
				continue
			}
			tracked.Finding = abridged(tracked.Finding)
		}
		tracked.History = r.encodeSharing(storedVersions)
		result.Tracked = append(result.Tracked, tracked)
	}
	slices.Reverse(result.Tracked)
	return result
}

// dropEmptySightings keeps one, for the place of a finding that is closed.
func (t *tracker) dropEmptySightings(r *record) {
	main, _ := t.main(r)
	r.Sightings = slices.DeleteFunc(r.Sightings, func(s *sighting) bool { return s != main && len(s.Claims) == 0 })
}

// abridged keeps enough of a minor finding to know it again, and to remind a lens of it.
func abridged(f report.Finding) report.Finding {
	const longest = 400
	for _, text := range []*string{&f.Detail, &f.Evidence, &f.Suggestion} {
		*text = shorten.Text(*text, longest)
	}
	return f
}

// describe returns what the gate and the report need of a record.
func (t *tracker) describe(r *record, reviewed bool) report.TrackedFinding {
	tracked := r.TrackedFinding
	s, severity := t.main(r)
	f := t.atPlace(r)
	f.Waived, f.LapsedWaiver, f.Check, f.Carried = false, "", nil, false
	tracked.Status, tracked.Awaiting = t.status(r), nil

	if tracked.Status == report.StatusOpen {
		f.Severity, f.Origins, f.Lenses = severity, t.origins(r), nil
		for _, o := range f.Origins {
			f.Lenses = append(f.Lenses, o.Name)
		}
		f.Anchor, f.Check = t.presentAnchor(s), t.check(r)
		f.Carried = f.Serious() && t.isCarried(r, f, reviewed)
		f.Late = f.Late && !f.Serious()
		tracked.Awaiting = t.awaiting(r, f)
	}
	if w := t.waiver(r); w != nil && !t.waiverFits(r, *w, s, severity) {
		f.LapsedWaiver = w.Place()
	}
	tracked.Finding, tracked.HasBlocked = f, slices.ContainsFunc(r.Sightings, (*sighting).blocks)
	return tracked
}

func (t *tracker) status(r *record) report.Status {
	s, _ := t.main(r)
	switch {
	case len(t.origins(r)) > 0:
		return report.StatusOpen
	case t.absent(s) && slices.ContainsFunc(s.Claims, func(c *claim) bool { return c.Cleared == nil }):
		return report.StatusAbsent
	case r.Withdrawn && !slices.ContainsFunc(r.Sightings, (*sighting).blocks):
		return report.StatusWithdrawn
	}
	return report.StatusFixed
}

// main returns the sighting that a record is shown at, with the severity of its worst
// live claim. That is the one of that claim, or else the latest. A claim that holds the gate
// where it is counts as worse than any that does not.
func (t *tracker) main(r *record) (main *sighting, severity report.Severity) {
	mainHolds := false
	for _, s := range r.Sightings {
		if severity == "" && (main == nil || s.presence >= main.presence) {
			main = s
		}
		for _, c := range s.Claims {
			holds := c.Severity.Reaches(t.threshold(s.File))
			replaces := worse(c.Severity, severity) || !worse(severity, c.Severity) && s.presence >= main.presence
			if holds != mainHolds {
				replaces = holds
			}
			if replaces && t.live(s, c) {
				main, severity, mainHolds = s, c.Severity, holds
			}
		}
	}
	return main, severity
}

// atPlace returns a record's finding at its present file and lines.
func (t *tracker) atPlace(r *record) report.Finding {
	f := r.Finding
	s, _ := t.main(r)
	f.BlockAt = t.threshold(s.File)
	isNear := distance(f.LineStart, s.Line) < max(s.Anchor.Lines, f.LineEnd-f.LineStart+1)
	if r.wordedNow && f.File == s.File && (s.presence == gone || isNear) {
		return f
	}
	f.File = s.File
	if s.Anchor.Lines > 0 {
		f.LineStart, f.LineEnd = s.Line, s.Line+s.Anchor.Lines-1
	}
	return f
}

// origins returns each reviewer that has a live claim, with its worst, sorted by name.
func (t *tracker) origins(r *record) (origins []report.Origin) {
	for _, s := range r.Sightings {
		for _, c := range s.Claims {
			if !t.live(s, c) {
				continue
			}
			i := slices.IndexFunc(origins, func(o report.Origin) bool { return o.Name == c.Name })
			if i < 0 {
				origins = append(origins, c.Origin)
			} else if worse(c.Severity, origins[i].Severity) {
				origins[i] = c.Origin
			}
		}
	}
	for i := range origins {
		origins[i].Answer = ""
	}
	slices.SortFunc(origins, func(a, b report.Origin) int { return strings.Compare(a.Name, b.Name) })
	return origins
}

// isCarried reports whether a lens's blocker is open although the last review did not report it.
func (t *tracker) isCarried(r *record, f report.Finding, reviewed bool) bool {
	if blocksBy(f, report.FromRule) {
		return false
	}
	if !reviewed {
		return r.Finding.Carried || r.Status != report.StatusOpen
	}
	return !slices.ContainsFunc(r.Sightings, func(s *sighting) bool {
		return slices.ContainsFunc(s.Claims, func(c *claim) bool { return c.blocks && (c.repeated || c.reused) })
	})
}

func (t *tracker) awaiting(r *record, f report.Finding) (names []string) {
	for _, s := range r.Sightings {
		for _, c := range s.Claims {
			if t.due(s, c) {
				names = append(names, t.owner(c))
			}
		}
	}
	if r.Check != nil && r.Check.Result == report.Refuted && f.Check == nil && NeedsCheck(f) {
		names = append(names, report.CheckLens)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
