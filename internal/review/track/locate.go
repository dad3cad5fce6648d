package track

import (
	"maps"
	"slices"

	"github.com/lensgate/lensgate/report"
)

// A presence says how much of a sighting's code is there.
type presence int

const (
	gone      presence = iota
	disturbed          // its own lines are there, among others than before
	intact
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
	if t.text(s.File) == nil && s.Anchor != (report.Anchor{Scope: wholeFile}) {
		t.followRename(s)
	}
	s.presence, s.Line = t.find(s, s.File)
}

// find looks for a sighting in one file. For code that is gone, the line is a guess.
func (t *tracker) find(s *sighting, file string) (presence, int) {
	a, x := s.Anchor, t.text(file)
	switch {
	case a.Lines == 0 && isFirstFormat(a):
		return t.firstFormatPresence(s), s.Line
	case a.Lines == 0 && t.Code.Digest(file) == a.Digest:
		return intact, s.Line
	case x == nil && isFirstFormat(a) && t.readable(file) && len(t.baseText(file).ownLines(a)) > 0:
		return intact, s.Line // that release anchored to the lines of a deleted file
	case a.Lines == 0 || x == nil:
		return gone, s.Line
	}
	// Where there are fewer copies than before, this may be the one that went.
	among := func(starts []int, copies int) bool {
		return len(starts) >= max(copies, 1) || slices.Contains(starts, s.Line)
	}
	anywhere := x.intact(a)
	if starts := x.inScope(a, anywhere); among(starts, a.Copies) || len(starts) > 0 && !s.editedInPlace(x) {
		return intact, closest(starts, s.Line)
	}
	if len(anywhere) >= max(s.FileCopies, 1) { // its function was renamed, or it moved to another
		return intact, closest(anywhere, s.Line)
	}
	if starts := x.inScope(a, x.ownLines(a)); among(starts, s.LineCopies) {
		return disturbed, closest(starts, s.Line)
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

// byNeighbours returns where lines other than a sighting's have its neighbours on both sides, and on one.
func (s *sighting) byNeighbours(x *text) (between, beside []int) {
	a := s.Anchor
	for line := 1; line <= len(x.lines); line++ {
		before := a.Above > 0 && aroundDigest(x.above(line, a.Above)) == s.Before
		after := a.Below > 0 && aroundDigest(x.below(line+a.Lines-1, a.Below)) == s.After
		switch {
		case !before && !after, x.lines[line-1] == "", x.ownDigest(line, a.Lines) == a.Digest:
		case (before || a.Above == 0) && (after || a.Below == 0):
			between = append(between, line)
		default:
			beside = append(beside, line)
		}
	}
	return between, beside
}

// callPresence finds the files that a call read, under whatever names.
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
			return t.text(file) == nil && t.readable(row.Path) && !s.hasRead(row.Path) && t.Code.Digest(row.Path) == version
		})
		if renamed >= 0 {
			delete(s.Read, file)
			s.Read[t.Files[renamed].Path] = version
			found++
		} else if !bySynthesis || t.readable(file) {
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
	if x == nil || a.Lines == 0 {
		return 0, false
	}
	starts := x.inScope(a, x.intact(a))
	switch {
	case len(starts) != max(a.Copies, 1):
		return 0, false
	case len(starts) == 1:
		return starts[0], true
	}
	return f.LineStart, slices.Contains(starts, f.LineStart)
}
