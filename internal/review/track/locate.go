package track

import (
	"maps"
	"slices"

	"github.com/lensgate/lensgate/report"
)

// A presence says how much of a sighting's code is there.
type presence int

const (
	gone             presence = iota // its own lines were edited or removed
	neighboursEdited                 // its own lines are there, but the lines next to them have changed
	intact                           // its own lines and the lines next to them are as they were
)

// locate finds a sighting in the present code, and brings its file and line up to date.
func (t *tracker) locate(s *sighting) {
	switch {
	case s.Read != nil:
		s.presence = t.callPresence(s)
		return
	case isFirstFormat(s.Anchor) && s.File == "":
		s.presence = t.firstFormatPresence(s)
		return
	}
	isAboutDeletedFile := s.Anchor == (report.Anchor{Scope: wholeFile})
	if t.text(s.File) == nil && !isAboutDeletedFile {
		t.followRename(s)
	}
	s.presence, s.Line = t.find(s, s.File)
}

// find looks for a sighting in one file. For code that is gone, the line is a guess.
func (t *tracker) find(s *sighting, file string) (presence, int) {
	a := s.Anchor
	x := t.text(file)
	switch {
	case a.Lines == 0 && isFirstFormat(a):
		return t.firstFormatPresence(s), s.Line
	case a.Lines == 0 && t.Code.Digest(file) == a.Digest:
		return intact, s.Line
	case x == nil && isFirstFormat(a) && t.isReviewable(file) && len(t.baseText(file).findOwnLines(a)) > 0:
		return intact, s.Line // The first release anchored to the lines of a deleted file
	case a.Lines == 0 || x == nil:
		return gone, s.Line
	}
	// If the file has fewer copies of the code than before, the sighting's may be the one that was
	// removed. Then only a copy at the same line counts.
	isStillAmong := func(starts []int, copies int) bool {
		return len(starts) >= max(copies, 1) || slices.Contains(starts, s.Line)
	}
	anywhere := x.findIntact(a)
	starts := x.inScope(a, anywhere)
	if isStillAmong(starts, a.Copies) || len(starts) > 0 && !s.editedInPlace(x) {
		return intact, closest(starts, s.Line)
	}
	if len(anywhere) >= max(s.FileCopies, 1) { // its function was renamed, or it moved to another
		return intact, closest(anywhere, s.Line)
	}
	starts = x.inScope(a, x.findOwnLines(a))
	if isStillAmong(starts, s.LineCopies) {
		return neighboursEdited, closest(starts, s.Line)
	}
	return gone, s.guessLine(x)
}

// guessLine finds edited code by the lines that were on either side of it.
func (s *sighting) guessLine(x *text) int {
	between, beside := s.byNeighbours(x)
	switch {
	case len(between) > 0:
		return closest(between, s.Line)
	case len(beside) > 0:
		return closest(beside, s.Line)
	}
	return s.Line
}

// editedInPlace reports whether other lines now stand between a sighting's neighbours.
func (s *sighting) editedInPlace(x *text) bool {
	between, _ := s.byNeighbours(x)
	return len(between) > 0
}

// byNeighbours finds the places where other lines than a sighting's own stand next to its neighbours.
// between has those with its neighbours on both sides, and beside those with them on one side.
func (s *sighting) byNeighbours(x *text) (between, beside []int) {
	a := s.Anchor
	for line := 1; line <= len(x.lines); line++ {
		before := a.Above > 0 && aroundDigest(x.above(line, a.Above)) == s.Before
		after := a.Below > 0 && aroundDigest(x.below(line+a.Lines-1, a.Below)) == s.After
		if !before && !after {
			continue
		}
		if x.lines[line-1] == "" || x.ownDigest(line, a.Lines) == a.Digest {
			continue
		}
		if (before || a.Above == 0) && (after || a.Below == 0) {
			between = append(between, line)
		} else {
			beside = append(beside, line)
		}
	}
	return between, beside
}

// callPresence locates a sighting that names no file. It is intact while the files that its call
// read are unchanged, even if they were renamed.
func (t *tracker) callPresence(s *sighting) presence {
	// Synthesis reads no code, so a file that leaves the change says nothing about its findings.
	bySynthesis := slices.ContainsFunc(s.Claims, func(c *claim) bool { return c.Kind == report.FromSynthesis })
	found := 0
	for _, file := range slices.Sorted(maps.Keys(s.Read)) {
		version := s.Read[file]
		if t.Code.Digest(file) == version {
			found++
			continue
		}
		renamed := slices.IndexFunc(t.Files, func(row report.File) bool {
			return t.text(file) == nil && t.isReviewable(row.Path) && !s.hasRead(row.Path) && t.Code.Digest(row.Path) == version
		})
		if renamed >= 0 {
			delete(s.Read, file)
			s.Read[t.Files[renamed].Path] = version
			found++
		} else if !bySynthesis || t.isReviewable(file) {
			return gone
		}
	}
	if found == 0 {
		return gone
	}
	return intact
}

// presentAnchor returns the anchor of the code that is at a sighting's place now.
func (t *tracker) presentAnchor(s *sighting) report.Anchor {
	switch {
	case s.Read != nil && s.presence == intact:
		return s.Anchor
	case s.Read != nil || s.File == "":
		return report.Anchor{Digest: t.Content}
	}
	if s.presence != gone && s.Anchor.Lines > 0 {
		if a, ok := t.text(s.File).anchor(s.Line, s.Anchor.Lines); ok {
			return a
		}
	}
	return report.Anchor{Digest: t.Code.Digest(s.File), Scope: wholeFile}
}

// Find returns the line at which a finding's code now starts in a file, with the same code on either
// side of it. It is not ok if that code has changed, or if several places could be the one.
func Find(f report.Finding, lines []string) (line int, ok bool) {
	x, a := newText(lines), f.Anchor
	starts := x.inScope(a, x.findIntact(a))
	if len(starts) != 1 || a.Copies > 1 {
		return 0, false
	}
	return starts[0], true
}
