package evidence

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

const (
	// longestFinding is how many of a finding's lines are looked at.
	longestFinding = 60
	// mostLines keeps a hunk that claims a huge line number from taking memory.
	mostLines = 4 << 20
)

// A source is the text of one file of the head, or of the base if it was deleted.
type source struct {
	exists, deleted bool
	recoded         bool         // from a legacy encoding, so its letters outside ASCII are not certain
	lines           []string     // not masked; empty where a patch does not show them
	shown           map[int]bool // the line numbers that the diff shows
	removed         []string

	once sync.Once
	seen seenText
}

// seenText is a file as a lens saw it, without white space.
type seenText struct {
	lines   []string // by line number
	removed string
	all     string // joined, since a quote may join lines
}

func (c *Code) source(file string) *source {
	c.mu.Lock()
	defer c.mu.Unlock()
	if src := c.sources[file]; src != nil {
		return src
	}
	text, found := c.readHead(file)
	f := c.Change.File(file)
	src := &source{exists: found || f != nil, lines: splitLines(text), shown: map[int]bool{}}
	if f != nil {
		src.addHunks(f)
	}
	c.sources[file] = src
	return src
}

func (s *source) addHunks(f *diff.File) {
	s.deleted = f.Kind == diff.Deleted
	s.recoded = f.Encoding != "" && !strings.HasPrefix(f.Encoding, "UTF-")
	for _, h := range slices.Concat(f.Omitted, f.Hunks) {
		for line := range h.Lines() {
			switch {
			case s.deleted:
				s.show(line.Old, line.Text)
			case line.Op == '-':
				s.removed = append(s.removed, line.Text)
				s.shown[line.New] = true
			default:
				s.show(line.New, line.Text)
			}
		}
	}
}

func (s *source) show(n int, text string) {
	s.shown[n] = true
	if n < 1 || n > mostLines {
		return
	}
	if n > len(s.lines) {
		s.lines = slices.Grow(s.lines, n-len(s.lines))[:n]
	}
	s.lines[n-1] = text
}

// Line returns one line of a file without the white space around it, or "".
func (c *Code) Line(file string, n int) string {
	lines := c.source(file).lines
	if n < 1 || n > len(lines) {
		return ""
	}
	return strings.TrimSpace(lines[n-1])
}

// LastLine returns the last of a finding's lines that is looked at.
func LastLine(f report.Finding) int {
	return min(max(f.LineEnd, f.LineStart), f.LineStart+longestFinding)
}

// Overlap reports whether two findings have a line number in common, whatever their files.
func Overlap(a, b report.Finding) bool {
	return a.LineStart <= max(b.LineStart, b.LineEnd) && b.LineStart <= max(a.LineStart, a.LineEnd)
}

// InDiff reports whether a hunk shows one of a finding's lines. It is also true for a finding
// that has no file, or that is about the whole of a changed file.
func (c *Code) InDiff(f report.Finding) bool {
	src := c.source(f.File)
	for n := f.LineStart; n <= LastLine(f); n++ {
		if src.shown[n] {
			return true
		}
	}
	return f.File == "" || f.LineStart == 0 && len(src.shown) > 0
}

func (c *Code) asSeen(src *source) seenText {
	src.once.Do(func() {
		seen := func(text string) string {
			masked := c.Mask.Known(strings.TrimSpace(text))
			return src.comparable(withoutSpace(lenses.Visible(strings.ReplaceAll(masked, "\x00", ""))))
		}
		src.seen.lines = make([]string, len(src.lines)+1)
		for i, text := range src.lines {
			src.seen.lines[i+1] = seen(text)
		}
		var removed strings.Builder
		for _, text := range src.removed {
			removed.WriteString(seen(text))
		}
		src.seen.removed = removed.String()
		src.seen.all = strings.Join(src.seen.lines, "") + src.seen.removed
	})
	return src.seen
}

// uncertain is a letter outside ASCII, or what a lens is shown or writes in its place.
var uncertain = regexp.MustCompile(`([^\x00-\x7F]|\\x[89A-Fa-f][0-9A-Fa-f]|<U\+[0-9A-F]{4,6}>|\?)+`)

// comparable returns text in the form in which quotes are matched with this file. A model
// that is shown a wrong guess at an encoding often quotes the letters that were meant.
func (s *source) comparable(text string) string {
	if !s.recoded {
		return text
	}
	return uncertain.ReplaceAllString(text, "?")
}
