package track

import (
	"maps"
	"slices"

	"github.com/lensgate/lensgate/diff"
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
func (t *tracker) locate(r *record, s *sighting) {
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
	uncleared := slices.ContainsFunc(s.Claims, func(c *claim) bool { return c.Severity.Blocks() && c.Cleared == nil })
	if s.presence == gone && uncleared {
		t.followMove(r, s)
	}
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
	if starts := x.inScope(a, anywhere); among(starts, a.Copies) {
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
	var both, either []int
	for line := 1; line <= len(x.lines); line++ {
		before := s.Anchor.Above > 0 && aroundDigest(x.above(line, s.Anchor.Above)) == s.Before
		after := s.Anchor.Below > 0 && aroundDigest(x.below(line+s.Anchor.Lines-1, s.Anchor.Below)) == s.After
		if before && after {
			both = append(both, line)
		} else if (before || after) && x.lines[line-1] != "" {
			either = append(either, line)
		}
	}
	switch {
	case len(both) > 0:
		return closest(both, s.Line)
	case len(either) > 0:
		return closest(either, s.Line)
	}
	return s.Line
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

// followRename gives a sighting whose file does not exist the name that it has now, if any.
func (t *tracker) followRename(s *sighting) {
	names := append(slices.Clone(s.FormerNames), s.File)
	rename := func(to string) {
		s.FormerNames = slices.DeleteFunc(names, func(name string) bool { return name == to })
		s.File = to
	}
	// Git knows of a rename only if the base has the file. Otherwise it is a new name with like text.
	candidates := slices.Clone(s.FormerNames)
	for _, row := range t.Files {
		isNew := row.Kind == string(diff.Added) || row.Kind == string(diff.Renamed)
		switch {
		case row.Kind == string(diff.Renamed) && slices.Contains(names, row.OldPath):
			rename(row.Path)
			return
		case isNew && t.readable(row.Path) && !s.Versions.has(nameKey(row.Path)):
			candidates = append(candidates, row.Path)
		}
	}
	best, mostShared := "", s.Pairs.len()/2
	for _, file := range candidates {
		x := t.text(file)
		if x == nil {
			continue
		}
		if t.Code.Digest(file) == s.Head || len(x.inScope(s.Anchor, x.intact(s.Anchor))) > 0 {
			rename(file)
			return
		}
		if shared := s.Pairs.shared(x.allPairs()); shared > mostShared {
			best, mostShared = file, shared
		}
	}
	if best != "" {
		rename(best)
	}
}

// followMove follows a blocker whose whole block was moved to another file. A waiver does not.
func (t *tracker) followMove(r *record, s *sighting) {
	if s.Anchor.Lines == 0 || isFirstFormat(s.Anchor) {
		return
	}
	for _, row := range t.Files {
		file := row.Path
		if file == s.File || row.Added == 0 || !t.readable(file) || s.Versions.has(versionKey(t.Code.Digest(file))) {
			continue
		}
		x := t.text(file)
		starts := x.inScope(s.Anchor, x.intact(s.Anchor))
		if len(starts) > 0 && len(t.baseText(file).intact(s.Anchor)) == 0 && !t.trackedByAnother(r, file, s.Anchor) {
			// The old place is kept as well, so that the code cannot move back unnoticed.
			r.Sightings = append(r.Sightings, t.moved(s, file, starts[0]))
			return
		}
	}
}

// moved returns a copy of a sighting at another place, and hands its claims over to that.
func (t *tracker) moved(s *sighting, file string, line int) *sighting {
	there := t.sight(report.Finding{File: file, LineStart: line, LineEnd: line + s.Anchor.Lines - 1}, nil)
	there.Seen = []contentID{t.contentID()}
	for _, c := range s.Claims {
		if c.Severity.Blocks() && c.Cleared == nil {
			there.Claims = append(there.Claims, &claim{Origin: c.Origin})
			c.Cleared = &clearance{}
		}
	}
	return there
}

func (t *tracker) trackedByAnother(r *record, file string, a report.Anchor) bool {
	return slices.ContainsFunc(t.records, func(other *record) bool {
		return other != r && slices.ContainsFunc(other.Sightings, func(s *sighting) bool {
			return s.File == file && s.Anchor.Digest == a.Digest && s.blocks()
		})
	})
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
