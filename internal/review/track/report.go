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
	main, severity := t.main(r)
	r.Withdrawn, r.listed = false, r.listed || !f.rechecked

	news := false
	for _, o := range f.Origins {
		// Reuse must change nothing, so an answer makes its claim only once.
		if c := t.madeBefore(r, f.place, o, review.Answers[o.Answer]); c != nil {
			c.reused = true
			continue
		}
		t.addClaim(r, f.place, o, review)
		news = true
	}
	if news {
		r.Review = cmp.Or(review.ID, r.Review)
	}

	// A release is for the words that were released, and a milder word does not replace a blocker's.
	milder := main != nil && t.blocks(main.File, severity) && !t.blocks(f.File, f.Severity)
	if released && !worse(f.Severity, severity) || milder || r.wordedNow {
		r.Finding.AlsoTitled = otherTitles(r.Finding, f.Finding)
		return
	}
	if r.Finding.Title != "" && !report.SameDefect(r.Finding, f.Finding) && f.Repeats != r.Finding.ID {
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

// madeBefore returns the claim that a reused answer has made already, or that a later
// answer has made for it. It is nil for a report that is news.
func (t *tracker) madeBefore(r *record, place *sighting, o report.Origin, answer Answer) *claim {
	if !answer.Reused {
		return nil
	}
	if c := r.claimOf(o.Answer); c != nil || answer.Current {
		return c
	}
	for _, s := range r.Sightings {
		for _, c := range s.Claims {
			if s.presence == intact && s.overlaps(place) && c.Name == o.Name && t.blocks(s.File, o.Severity) && !worse(o.Severity, c.Severity) {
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

// addClaim records one reviewer's word about the code at a place.
func (t *tracker) addClaim(r *record, place *sighting, o report.Origin, review Review) {
	i := slices.IndexFunc(r.Sightings, func(s *sighting) bool { return s.presence == intact && s.overlaps(place) })
	if i < 0 {
		// A waiver names the file as it was then.
		if last, _ := t.main(r); last != nil && last.File == place.File {
			place.FormerNames = slices.Compact(slices.Sorted(slices.Values(append(place.FormerNames, last.FormerNames...))))
		}
		i = len(r.Sightings)
		r.Sightings = append(r.Sightings, place)
	}
	s := r.Sightings[i]

	made := &claim{Origin: o, repeated: true, blocks: t.blocks(s.File, o.Severity)}
	s.Claims = slices.DeleteFunc(s.Claims, func(c *claim) bool {
		replaced := c.Name == o.Name && c.blocks == made.blocks
		if replaced && made.blocks && made.byModel() && worse(c.Severity, made.Severity) {
			made.Severity = c.Severity // a milder word about the same code changes nothing
		}
		if replaced {
			made.Linted.Seen = c.Linted.Seen
		}
		return replaced
	})
	s.Claims = append(s.Claims, made)
	switch {
	case o.Kind == report.FromRule:
	case o.Kind == report.FromLinter:
		made.Linted = t.newLinted(o, made.Linted.Seen, review.Imports)
	case made.blocks:
		s.Shown = review.Shown[place.File]
		t.see(s)
		t.snapshot(s)
	default:
		made.Made = t.contentID()
	}
}
