package track

import (
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/review/shorten"
	"github.com/lensgate/lensgate/report"
)

// maxClosed bounds the minor findings that are kept once they are closed, for their ids
// and their advice. A blocker is kept for good.
const maxClosed = 100

// save returns the records as they are stored. reviewed is set if a lens has read the
// change, and not if the findings were only brought up to date for a decision.
func (t *tracker) save(reviewed bool) Result {
	result := Result{Tracked: []report.TrackedFinding{}, Reported: map[string]report.Finding{}}
	closed := 0
	storedVersions := map[string]bool{}
	for _, r := range slices.Backward(t.records) {
		t.pinWaiver(r, report.Anchor{})
		t.dropEmptySightings(r)
		tracked := t.describe(r, reviewed)
		if r.listed && tracked.Status == report.StatusOpen {
			result.Reported[r.Finding.ID] = tracked.Finding
		}
		if !tracked.HasBlocked && t.latestWaiver(r) == nil {
			if tracked.Status != report.StatusOpen {
				closed++
				if closed > maxClosed {
					continue
				}
			}
			tracked.Finding = abridged(tracked.Finding)
		}
		tracked.History = r.encodeSharing(storedVersions)
		result.Tracked = append(result.Tracked, tracked)
	}
	slices.Reverse(result.Tracked)
	return result
}

// dropEmptySightings removes the sightings that have no claims. It keeps the primary one,
// so that a closed finding still has a place.
func (t *tracker) dropEmptySightings(r *record) {
	primary, _ := t.primarySighting(r)
	r.Sightings = slices.DeleteFunc(r.Sightings, func(s *sighting) bool { return s != primary && len(s.Claims) == 0 })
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
	s, severity := t.primarySighting(r)
	f := t.locatedFinding(r)
	f.Waived = false
	f.LapsedWaiver = ""
	f.Check = nil
	f.Carried = false
	tracked.Status = t.status(r)
	tracked.Awaiting = nil

	if tracked.Status == report.StatusOpen {
		f.Severity = severity
		f.Origins = t.liveOrigins(r)
		f.Lenses = nil
		for _, o := range f.Origins {
			f.Lenses = append(f.Lenses, o.Name)
		}
		f.Anchor = t.presentAnchor(s)
		f.Check = t.validCheck(r)
		f.Carried = f.Serious() && t.isCarried(r, f, reviewed)
		f.Late = f.Late && !f.Serious()
		tracked.Awaiting = t.awaiting(r, f)
	}
	w := t.latestWaiver(r)
	if w != nil && !t.waiverFits(r, *w, s, severity) {
		f.LapsedWaiver = w.Place()
	}
	tracked.Finding = f
	tracked.HasBlocked = slices.ContainsFunc(r.Sightings, (*sighting).blocks)
	return tracked
}

func (t *tracker) status(r *record) report.Status {
	s, _ := t.primarySighting(r)
	switch {
	case len(t.liveOrigins(r)) > 0:
		return report.StatusOpen
	case t.isAbsent(s) && slices.ContainsFunc(s.Claims, func(c *claim) bool { return c.Cleared == nil }):
		return report.StatusAbsent
	case r.Withdrawn && !slices.ContainsFunc(r.Sightings, (*sighting).blocks):
		return report.StatusWithdrawn
	}
	return report.StatusFixed
}

// primarySighting returns the sighting that a record is shown at, and the severity of its worst live
// claim. That is the sighting of that claim or, with no live claim, the latest of those of which most
// code is left. A claim that holds the gate where it is counts as worse than any that does not.
func (t *tracker) primarySighting(r *record) (primary *sighting, severity report.Severity) {
	primaryHolds := false
	for _, s := range r.Sightings {
		if severity == "" && (primary == nil || s.presence >= primary.presence) {
			primary = s
		}
		for _, c := range s.Claims {
			holds := c.Severity.Reaches(t.threshold(s.File))
			replaces := isWorse(c.Severity, severity) || !isWorse(severity, c.Severity) && s.presence >= primary.presence
			if holds != primaryHolds {
				replaces = holds
			}
			if replaces && t.isLive(s, c) {
				primary = s
				severity = c.Severity
				primaryHolds = holds
			}
		}
	}
	return primary, severity
}

// locatedFinding returns a record's finding at its present file and lines.
func (t *tracker) locatedFinding(r *record) report.Finding {
	f := r.Finding
	s, _ := t.primarySighting(r)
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

// liveOrigins returns each reviewer that has a live claim, with its worst, sorted by name.
func (t *tracker) liveOrigins(r *record) (origins []report.Origin) {
	for _, s := range r.Sightings {
		for _, c := range s.Claims {
			if !t.isLive(s, c) {
				continue
			}
			i := slices.IndexFunc(origins, func(o report.Origin) bool { return o.Name == c.Name })
			if i < 0 {
				origins = append(origins, c.Origin)
			} else if isWorse(c.Severity, origins[i].Severity) {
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

// awaiting names the reviewers that have yet to judge an open finding on this content.
func (t *tracker) awaiting(r *record, f report.Finding) (names []string) {
	for _, s := range r.Sightings {
		for _, c := range s.Claims {
			if t.isDue(s, c) {
				names = append(names, t.owner(c))
			}
		}
	}
	if r.wasRefuted() && f.Check == nil && NeedsCheck(f) {
		names = append(names, report.CheckLens)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
