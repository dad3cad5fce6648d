package pipeline

import (
	"slices"
	"strings"
	"sync"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/report"
)

const (
	longestAnchor = 60 // lines
	around        = 2  // lines on either side, whose editing may be a fix
)

// source is the text of one file, unmasked: another secret is other code.
type source struct {
	exists  bool
	lines   map[int]string
	last    int
	shown   map[int]bool // by the diff
	removed []string
	whole   string // stands in where the lines are unknown

	once                 sync.Once // for the rest; see [Plan.asSeen]
	seen                 []string
	seenRemoved, seenAll string
}

// source reads a file of the head, or of the base if it was deleted.
func (p *Plan) source(file string) *source {
	p.trees.Lock()
	defer p.trees.Unlock()
	if src := p.sources[file]; src != nil {
		return src
	}
	f := p.change.byPath[file]
	src := &source{exists: f != nil, lines: map[int]string{}, shown: map[int]bool{}, whole: p.change.subject.Content}
	p.sources[file] = src
	put := func(n int, text string) { src.lines[n], src.last = text, max(src.last, n) }
	if text, err := p.readTracked(file, false); err == nil {
		src.exists = true
		for line := range strings.Lines(text) {
			put(src.last+1, line)
		}
	}
	if f == nil {
		return src
	}
	src.whole = f.Digest
	for _, h := range f.Hunks {
		for line := range h.Lines() {
			switch {
			case f.Kind == diff.Deleted:
				put(line.Old, line.Text)
				src.shown[line.Old] = true
			case line.Op == '-':
				src.removed, src.shown[line.New] = append(src.removed, line.Text), true
			default:
				put(line.New, line.Text)
				src.shown[line.New] = true
			}
		}
	}
	return src
}

func (s *source) line(n int) string { return strings.TrimSpace(s.lines[n]) }

// inDiff reports whether a hunk shows one of a finding's lines, or it has none in a changed file.
func (s *source) inDiff(f report.Finding) bool {
	for n := f.LineStart; n <= min(max(f.LineEnd, f.LineStart), f.LineStart+longestAnchor); n++ {
		if s.shown[n] {
			return true
		}
	}
	return f.File == "" || f.LineStart == 0 && len(s.shown) > 0
}

func (s *source) code(first, last int) (code []string) {
	for n := first; n <= last; n++ {
		if _, ok := s.lines[n]; ok {
			code = append(code, s.line(n))
		}
	}
	return code
}

func (s *source) anchor(start, length int) report.Anchor {
	code := s.code(start, start+min(length, longestAnchor)-1)
	// A blank line or a lone brace would outlive any edit to the code around it.
	if len(code) < length || len(strings.Trim(strings.Join(code, ""), "{}()[];,")) == 0 {
		return report.Anchor{Digest: s.whole}
	}
	near := slices.DeleteFunc(s.code(start-around, start+length-1+around), func(line string) bool { return line == "" })
	return report.Anchor{Digest: hash(code...), Lines: length, Around: hash(near...)[:8]}
}

// holds returns the anchor as it is now, if its code is still there, overlapping f's lines.
func (s *source) holds(a report.Anchor, f report.Finding) (report.Anchor, bool) {
	if a.Lines == 0 {
		return a, a.Digest == s.whole
	}
	last := min(max(f.LineEnd, f.LineStart), f.LineStart+longestAnchor)
	for start := f.LineStart - min(a.Lines, longestAnchor) + 1; start <= last; start++ {
		if now := s.anchor(start, a.Lines); now.Digest == a.Digest {
			return now, true
		}
	}
	return a, false
}

// untouched finds an earlier finding's code with the lines around it as they were.
// line is 0 if it is about a whole file.
func (s *source) untouched(f report.Finding) (line int, ok bool) {
	if f.Anchor.Lines == 0 {
		return 0, f.Anchor.Digest == s.whole
	}
	for distance := 0; distance <= max(s.last, f.LineStart); distance++ {
		for _, start := range []int{f.LineStart + distance, f.LineStart - distance} {
			if start >= 1 && start <= s.last && s.anchor(start, f.Anchor.Lines) == f.Anchor {
				return start, true
			}
		}
	}
	return 0, false
}
