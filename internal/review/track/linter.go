package track

import (
	"slices"

	"github.com/lensgate/lensgate/report"
)

// An Import is one tool's results from one file, as far as tracking needs them.
type Import struct {
	Tool, File string
	// Others are its results in the files that were read, apart from the review's findings.
	Others []report.Finding
	// Foreign has the files of which the tool seems to have read another version than the review does.
	Foreign []string
}

// linterHistory is what a linter's claim has besides its origin. Unlike a rule, a linter cannot be
// run again at each decision, so its claim remembers what it was made and cleared on.
type linterHistory struct {
	// Beside has the files of the same tool that were imported along with the claim's own.
	Beside []string `json:"beside,omitempty"`
	// Seen lists the contents on which the tool reported it.
	Seen []contentID `json:"seen,omitempty"`
	// ClearedOn is the content on which the tool no longer reported it, and ClearedIntact is
	// set if its lines were still there then.
	ClearedOn     contentID `json:"cleared_on,omitzero"`
	ClearedIntact bool      `json:"cleared_intact,omitempty"`
}

// byModel reports whether a lens or synthesis made a claim, and so can be asked about it.
func (c *claim) byModel() bool { return c.Kind != report.FromRule && c.Kind != report.FromLinter }

// newLinterHistory returns the history of a new claim by a linter. seen has the contents of the claim that it replaces.
func (t *tracker) newLinterHistory(o report.Origin, seen []contentID, imports []Import) linterHistory {
	const maxSeen = 20
	l := linterHistory{Seen: seen}
	if !slices.Contains(seen, t.contentID()) {
		l.Seen = append(slices.Clone(seen[max(len(seen)-maxSeen+1, 0):]), t.contentID())
	}
	for _, other := range imports {
		if other.Tool == o.Name && other.File != o.Import {
			l.Beside = append(l.Beside, other.File)
		}
	}
	return l
}

// linterStillCleared reports whether a linter's claim stays cleared. It does until the reported code is back.
func (t *tracker) linterStillCleared(s *sighting, c *claim) bool {
	if t.sameContent(c.Linted.ClearedOn) {
		return true
	}
	contentIsBack := slices.ContainsFunc(c.Linted.Seen, t.sameContent)
	linesAreBack := s.presence == intact && !c.Linted.ClearedIntact
	return !contentIsBack && !linesAreBack
}

// settleLinterClaims clears the claims that their tools, having looked again, no longer make.
func (t *tracker) settleLinterClaims(review Review) {
	for _, r := range t.records {
		for _, s := range r.Sightings {
			for _, c := range s.Claims {
				if c.Kind != report.FromLinter || c.repeated || !t.isLive(s, c) || !t.linterStoppedReporting(r, s, c, review) {
					continue
				}
				c.Cleared = &clearance{}
				c.Linted.ClearedOn = t.contentID()
				c.Linted.ClearedIntact = s.presence == intact
				r.Withdrawn = slices.ContainsFunc(c.Linted.Seen, t.sameContent)
			}
		}
	}
}

// linterStoppedReporting reports whether a review has new results in place of those that made
// a claim, and the new ones lack it.
func (t *tracker) linterStoppedReporting(r *record, s *sighting, c *claim, review Review) bool {
	_, changed := t.changed[s.File]
	nothingToRead := !t.isReviewable(s.File) && (changed || s.presence == gone)
	looked := review.LinterRead[s.File] || nothingToRead
	if !looked || t.isCommitted(r, s) {
		return false
	}
	stillReports := func(f report.Finding) bool {
		place := &sighting{File: f.File, Line: f.LineStart, Anchor: report.Anchor{Lines: max(f.LineEnd-f.LineStart, 0) + 1}}
		return s.presence != gone && f.Category == c.Rule && s.overlaps(place)
	}
	replaced := false
	for _, results := range review.Imports {
		// A results file may be renamed between runs, so its name need not match. But one that
		// was imported along with the claim's own file is about other code.
		if results.Tool != c.Name || slices.Contains(c.Linted.Beside, results.File) {
			continue
		}
		// From the same base, a line that is no longer a changed one is as the base had it. From another, it
		// may only be out of this review's sight.
		mayBeHidden := s.presence == intact || s.Base != t.Code.BaseDigest(s.File)
		if mayBeHidden && slices.ContainsFunc(results.Others, stillReports) {
			return false
		}
		// Results under another name may cover another part of the repository. Neither they, nor
		// results for another version of the file, can clear lines that are still as they were reported.
		sameSource := results.File == c.Import && !slices.Contains(results.Foreign, s.File)
		replaced = replaced || sameSource || s.presence != intact
	}
	return replaced
}

// isByOtherRule reports whether linters made a record and a finding by different rules. Those are
// two findings, however near and alike.
func (r *record) isByOtherRule(f *reportedFinding) bool {
	byLinters, sameRule := false, false
	for _, s := range r.Sightings {
		for _, c := range s.Claims {
			for _, o := range f.Origins {
				if o.Kind == report.FromLinter && c.Kind == report.FromLinter {
					byLinters = true
					sameRule = sameRule || o.Name == c.Name && o.Rule == c.Rule
				}
			}
		}
	}
	return byLinters && !sameRule
}
