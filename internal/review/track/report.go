package track

import (
	"cmp"
	"slices"

	"github.com/lensgate/lensgate/report"
)

// addReport adds a review's finding to its record.
func (t *tracker) addReport(f *reportedFinding, review Review) {
	r := f.record
	released := len(r.Sightings) > 0 && t.candidate(r, review).released
	primary, severity := t.primarySighting(r)
	r.Withdrawn = false
	r.listed = r.listed || !f.rechecked

	hasNewClaim := false
	for _, o := range f.Origins {
		// Reuse must change nothing, so an answer makes its claim only once.
		earlier := t.earlierClaim(r, f.place, o, review.Answers[o.Answer])
		if earlier != nil {
			earlier.reused = true
			continue
		}
		t.addClaim(f, o, review)
		hasNewClaim = true
	}
	if hasNewClaim {
		r.Review = cmp.Or(review.ID, r.Review)
	}

	// A released finding keeps the wording that was released, and a minor report does not reword a blocker.
	staysReleased := released && !isWorse(f.Severity, severity)
	milder := primary != nil && t.blocks(primary.File, severity) && !t.blocks(f.File, f.Severity)
	if staysReleased || milder || r.wordedNow {
		r.Finding.AlsoTitled = otherTitles(r.Finding, f.Finding)
		return
	}
	r.reword(f)
}

// isRepeatedBy reports whether a new report is surely of a record's defect, and not of another on the same lines.
func (r *record) isRepeatedBy(f *reportedFinding) bool {
	return f.Repeats == r.Finding.ID || report.SameDefect(r.Finding, f.Finding)
}

// reword gives a record the wording of a new report of it.
func (r *record) reword(f *reportedFinding) {
	if r.Finding.Title != "" && !r.isRepeatedBy(f) {
		// It may be another defect on the same lines, so the second check must see both.
		f.AlsoTitled = otherTitles(f.Finding, r.Finding)
		r.Check = nil
	} else if r.Finding.Title != "" {
		f.AlsoTitled = otherTitles(f.Finding, report.Finding{AlsoTitled: r.Finding.AlsoTitled})
	}
	f.ID = r.Finding.ID
	f.Late = f.Late && r.Finding.Late
	r.Finding = f.Finding
	r.wordedNow = true
}

// earlierClaim returns the claim that a reused answer has made already, or that a later
// answer has made for it. It is nil for a report that is new.
func (t *tracker) earlierClaim(r *record, place *sighting, o report.Origin, answer Answer) *claim {
	if !answer.Reused {
		return nil
	}
	own := r.claimOf(o.Answer)
	if own != nil || answer.Current {
		return own
	}
	for _, s := range r.Sightings {
		if s.presence != intact || !s.overlaps(place) {
			continue
		}
		for _, c := range s.Claims {
			if c.Name == o.Name && t.blocks(s.File, o.Severity) && !isWorse(o.Severity, c.Severity) {
				return c
			}
		}
	}
	return nil
}

// otherTitles returns a finding's other titles, with those of another report of it.
func otherTitles(f, other report.Finding) []string {
	const most = 10
	titles := slices.Clone(f.AlsoTitled)
	for _, title := range append([]string{other.Title}, other.AlsoTitled...) {
		if title != "" && title != f.Title && !slices.Contains(titles, title) && len(titles) < most {
			titles = append(titles, title)
		}
	}
	return titles
}

// findOrAddSighting returns a record's intact sighting at a place. If there is none, the place becomes one.
func (t *tracker) findOrAddSighting(r *record, place *sighting) *sighting {
	i := slices.IndexFunc(r.Sightings, func(s *sighting) bool { return s.presence == intact && s.overlaps(place) })
	if i >= 0 {
		return r.Sightings[i]
	}
	// The former names are handed on, because a waiver names the file as it was then.
	last, _ := t.primarySighting(r)
	if last != nil && last.File == place.File {
		names := slices.Concat(place.FormerNames, last.FormerNames)
		slices.Sort(names)
		place.FormerNames = slices.Compact(names)
	}
	r.Sightings = append(r.Sightings, place)
	return place
}

// addClaim records one reviewer's report of a finding, in place of its last one about that code.
func (t *tracker) addClaim(f *reportedFinding, o report.Origin, review Review) {
	r, place := f.record, f.place
	s := t.findOrAddSighting(r, place)
	made := &claim{Origin: o, repeated: true, blocks: t.blocks(s.File, o.Severity)}
	s.Claims = slices.DeleteFunc(s.Claims, func(c *claim) bool {
		replaced := c.Name == o.Name && c.blocks == made.blocks
		if replaced && made.blocks && made.byModel() && isWorse(c.Severity, made.Severity) {
			made.Severity = c.Severity // A milder report about the same code does not lower the severity.
		}
		if replaced && made.blocks && r.isRepeatedBy(f) {
			made.EarlierAnswers = c.answersToKeep()
		}
		if replaced {
			made.Linted.Seen = c.Linted.Seen
		}
		return replaced
	})
	s.Claims = append(s.Claims, made)
	switch {
	case o.Kind == report.FromRule: // A rule is run again at each decision, so it needs no history.
	case o.Kind == report.FromLinter:
		made.Linted = t.newLinterHistory(o, made.Linted.Seen, review.Imports)
	case made.blocks:
		s.Shown = review.Shown[place.File]
		t.markSeen(s)
		t.snapshot(s)
	default:
		made.Made = t.contentID()
	}
}
