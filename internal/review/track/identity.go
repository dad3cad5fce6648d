package track

import (
	"slices"
	"strconv"
	"strings"

	"github.com/lensgate/lensgate/internal/review/digest"
	"github.com/lensgate/lensgate/report"
)

// This file decides which tracked finding, if any, each finding of a review is.

// A reportedFinding is one of a review's findings, with its place and the record that it belongs to.
type reportedFinding struct {
	report.Finding
	place     *sighting
	record    *record
	rechecked bool     // it is from [Review.Rechecked]
	reusedBy  []string // the lenses whose report of it is from an earlier review
}

// A candidate is a record that a finding may belong to.
type candidate struct {
	*record
	open       bool
	released   bool
	wording    report.Finding // what was released, or else what was last said
	blockedBy  []string       // the reviewers whose blocking claims are live
	resolvedBy []string       // the lenses that say in this review that it is resolved
}

// A matcher is one way to tell that a finding belongs to a record.
type matcher func(candidate, *reportedFinding) bool

// identify finds the record of each of a review's findings, and makes new ones for the rest.
// The surest ways of matching go first, so that a guess never takes another finding's id.
func (t *tracker) identify(review Review) []*reportedFinding {
	reports := t.locateReports(review)
	if len(reports) == 0 {
		return nil
	}

	candidates := t.candidates(review)
	matchers := []matcher{
		t.sameAnswer, t.saidToRepeat, t.sameWordsAsOpen, t.sameLensHere, t.sameWordsHere, t.sameAfterAnEdit,
	}
	// Blockers are first matched with blockers, and minor findings with minor ones. A blocker that
	// was merged with a minor finding might otherwise take that finding's record in place of its own.
	for _, same := range matchers {
		t.match(reports, candidates, func(c candidate, f *reportedFinding) bool {
			return t.blocks(f.File, f.Severity) == slices.ContainsFunc(c.Sightings, (*sighting).blocks) && same(c, f)
		})
	}
	for _, same := range matchers {
		t.match(reports, candidates, same)
	}
	for _, f := range reports {
		if f.record == nil && !f.rechecked {
			f.record = t.newRecord(f, review)
		}
	}
	return slices.DeleteFunc(reports, func(f *reportedFinding) bool { return f.record == nil })
}

// locateReports returns a review's findings, each with its place in the present code and no record yet.
func (t *tracker) locateReports(review Review) []*reportedFinding {
	var reports []*reportedFinding
	for i, f := range slices.Concat(review.Findings, review.Rechecked) {
		reported := &reportedFinding{Finding: f, rechecked: i >= len(review.Findings)}
		var read []string
		for _, o := range f.Origins {
			answer := review.Answers[o.Answer]
			read = append(read, answer.Files...)
			if answer.Reused {
				reported.reusedBy = append(reported.reusedBy, o.Name)
			}
		}
		reported.place = t.newSighting(f, read)
		reports = append(reports, reported)
	}
	return reports
}

// match gives each report that has no record the first candidate that is the same.
func (t *tracker) match(reports []*reportedFinding, candidates map[string][]candidate, same matcher) {
	for _, f := range reports {
		if f.record != nil {
			continue
		}
		here := candidates[f.File]
		i := slices.IndexFunc(here, func(c candidate) bool { return t.isFreeFor(c, f) && !c.isByOtherRule(f) && same(c, f) })
		if i >= 0 {
			f.record = here[i].record
			f.record.reportedBy = append(f.record.reportedBy, f.Lenses...)
			f.record.reportedAfresh = f.record.reportedAfresh || len(f.reusedBy) < len(f.Origins)
		}
	}
}

// isFreeFor reports whether a finding may belong to a record, given this review's other reports of that record.
// A reused answer and a later one that repeats it at the same place are not two findings.
func (t *tracker) isFreeFor(c candidate, f *reportedFinding) bool {
	isHere := func(s *sighting) bool { return s.overlaps(f.place) }
	repeatsReusedAnswer := f.Repeats == c.Finding.ID && !c.reportedAfresh && slices.ContainsFunc(c.Sightings, isHere)
	return !c.takenBy(f.Lenses) || repeatsReusedAnswer || t.sameAnswer(c, f)
}

// takenBy reports whether one of some lenses has reported a record in the review at hand.
// Two reports by one lens are two findings.
func (r *record) takenBy(lenses []string) bool {
	return slices.ContainsFunc(lenses, func(lens string) bool { return slices.Contains(r.reportedBy, lens) })
}

// candidates lists the records by the files of their sightings, open ones first. A record
// is also listed under the file of a finding that names it, or whose answer made one of its claims.
func (t *tracker) candidates(review Review) map[string][]candidate {
	named, byAnswer := map[string][]string{}, map[string]string{}
	for _, f := range review.Findings {
		named[f.Repeats] = append(named[f.Repeats], f.File)
		// What was reported afresh is about the file that has that name now.
		isFresh := func(o report.Origin) bool { return !review.Answers[o.Answer].Reused }
		if slices.ContainsFunc(f.Origins, isFresh) {
			continue
		}
		for _, o := range f.Origins {
			byAnswer[o.Answer] = f.File
		}
	}
	byFile := map[string][]candidate{}
	for _, r := range t.records {
		c := t.candidate(r, review)
		files := slices.Concat(named[r.Finding.ID], r.filesNamedByAnswers(byAnswer))
		for _, s := range r.Sightings {
			files = append(files, s.File)
		}
		slices.Sort(files)
		for _, file := range slices.Compact(files) {
			if c.open {
				byFile[file] = slices.Insert(byFile[file], 0, c)
			} else {
				byFile[file] = append(byFile[file], c)
			}
		}
	}
	return byFile
}

// filesNamedByAnswers returns the files that a record's answers name, given the file of each reused answer.
// A reused answer names a file as it was then, which may have been renamed since.
func (r *record) filesNamedByAnswers(byAnswer map[string]string) (files []string) {
	for _, s := range r.Sightings {
		for _, c := range s.Claims {
			for _, answer := range c.answers() {
				if file, isInReview := byAnswer[answer]; isInReview {
					files = append(files, file)
				}
			}
		}
	}
	return files
}

func (t *tracker) candidate(r *record, review Review) candidate {
	c := candidate{record: r, open: len(t.liveOrigins(r)) > 0, wording: r.Finding}
	for _, s := range r.Sightings {
		for _, made := range s.Claims {
			if made.blocks && t.isLive(s, made) {
				c.blockedBy = append(c.blockedBy, made.Name)
			}
		}
	}
	for _, reading := range review.Readings {
		if slices.Contains(reading.Resolved, r.Finding.ID) {
			c.resolvedBy = append(c.resolvedBy, reading.Lens)
		}
	}
	w := t.waiverInForce(r)
	if w != nil {
		c.released = true
		if w.Title != "" && w.Title != r.Finding.Title {
			c.wording = report.Finding{Title: w.Title, Evidence: r.Finding.Evidence}
		}
		return c
	}
	check := t.validCheck(r)
	c.released = check != nil && check.Result == report.Refuted
	return c
}

func (c candidate) isBlockedBy(lens string) bool { return slices.Contains(c.blockedBy, lens) }

// stillOpenFor reports whether a candidate is open, is not released, and has not just been resolved by
// all of a finding's lenses. If some of those lenses made it a blocker, only they count.
func (c candidate) stillOpenFor(f *reportedFinding) bool {
	own := slices.DeleteFunc(slices.Clone(f.Lenses), func(lens string) bool { return !c.isBlockedBy(lens) })
	if len(own) == 0 {
		own = f.Lenses
	}
	unresolved := slices.ContainsFunc(own, func(lens string) bool { return !slices.Contains(c.resolvedBy, lens) })
	return c.open && !c.released && unresolved
}

// sameAnswer matches a finding from a reused answer with the record in which that answer has a claim.
func (t *tracker) sameAnswer(c candidate, f *reportedFinding) bool {
	return slices.ContainsFunc(f.Origins, func(o report.Origin) bool { return c.claimOf(o.Answer) != nil })
}

// claimOf returns the claim that an answer made, or nil.
func (r *record) claimOf(answer string) *claim {
	for _, s := range r.Sightings {
		for _, c := range s.Claims {
			if slices.Contains(c.answers(), answer) {
				return c
			}
		}
	}
	return nil
}

// saidToRepeat matches a finding with the record that its lens says it repeats. A released record
// matches only at its own place, so that its release does not spread to other code.
func (t *tracker) saidToRepeat(c candidate, f *reportedFinding) bool {
	if f.Repeats != c.Finding.ID {
		return false
	}
	s, _ := t.primarySighting(c.record)
	return !c.released || s.contains(f.place)
}

// sameWordsAsOpen is sameWordsHere for open records. It is tried first, so that a closed finding
// is not opened again beside the one that took its place.
func (t *tracker) sameWordsAsOpen(c candidate, f *reportedFinding) bool {
	isOpen := c.open && (len(c.blockedBy) > 0 || !t.blocks(f.File, f.Severity))
	return isOpen && t.sameWordsHere(c, f)
}

// sameWordsHere matches a finding with a record that has the same place and like words.
func (t *tracker) sameWordsHere(c candidate, f *reportedFinding) bool {
	if c.released {
		s, _ := t.primarySighting(c.record)
		return s.contains(f.place) && report.SameDefect(c.wording, f.Finding)
	}
	here := slices.ContainsFunc(c.Sightings, func(s *sighting) bool { return s.presence != gone && s.overlaps(f.place) })
	return here && report.SameDefect(c.wording, f.Finding)
}

// sameLensHere matches a finding with an open record of the same lens at the same place, in any words.
func (t *tracker) sameLensHere(c candidate, f *reportedFinding) bool {
	// A lens that now resolves a finding resolves its own earlier words for it too.
	isEarlierWording := c.open && !c.released && slices.ContainsFunc(f.reusedBy, c.isBlockedBy)
	return (isEarlierWording || c.stillOpenFor(f)) && slices.ContainsFunc(c.Sightings, func(s *sighting) bool {
		return s.presence != gone && s.overlaps(f.place) && t.claimedBy(s, f.Finding)
	})
}

// sameAfterAnEdit matches a finding with an open record whose lines were edited, but not fixed.
func (t *tracker) sameAfterAnEdit(c candidate, f *reportedFinding) bool {
	s, _ := t.primarySighting(c.record)
	if !c.stillOpenFor(f) || s.presence != gone || s.File != f.File || !t.claimedBy(s, f.Finding) {
		return false
	}
	if s.Anchor.Digest == f.place.Anchor.Digest {
		return true
	}
	// Like words about another function are another finding, which a waiver of this one must not cover.
	sameScope := s.Anchor.Scope == f.place.Anchor.Scope || isFirstFormat(s.Anchor)
	sameWords := report.SameDefect(c.wording, f.Finding)
	return s.overlaps(f.place) && (sameScope || sameWords) || sameScope && sameWords
}

// newRecord adds an empty record for a finding, with an id that no other record has.
func (t *tracker) newRecord(f *reportedFinding, review Review) *record {
	r := &record{}
	r.Automatic = review.Automatic
	r.Finding.Late = f.Late
	for n := 0; r.Finding.ID == ""; n++ {
		id := digest.Short(f.File, f.place.Anchor.Digest, strings.ToLower(f.Title), strconv.Itoa(n))[:8]
		if t.byID[id] == nil {
			r.Finding.ID = id
		}
	}
	t.add(r)
	return r
}
