package track

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/review/digest"
	"github.com/lensgate/lensgate/report"
)

const (
	longestAnchor  = 60 // lines
	neighbourLines = 2  // lines on either side, whose editing may be a fix
)

// A text is one version of a file. Lines are numbered from 1. They are not masked, so
// that changing a secret changes an anchor.
type text struct {
	lines   []string // without the white space around them
	indents []int
	scopes  []string                 // see [scopesOf]
	starts  map[int]map[string][]int // by length and by digest: where such lines start
	all     checksums                // of every pair of lines
}

func newText(lines []string) *text {
	if lines == nil {
		return nil
	}
	x := &text{lines: make([]string, len(lines)), scopes: scopesOf(lines), starts: map[int]map[string][]int{}}
	for i, line := range lines {
		x.lines[i] = strings.TrimSpace(line)
		x.indents = append(x.indents, indentOf(line))
	}
	return x
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// scopesOf identifies, for each line, the lines that open the blocks around it. It goes
// by indentation, which works in any language and does not depend on the symbol index.
func scopesOf(lines []string) []string {
	type block struct {
		indent int
		scope  string // of the lines inside it
	}
	open := []block{{-1, "top"}}
	scopes := make([]string, len(lines))
	for i, line := range lines {
		code := strings.TrimSpace(line)
		indent := indentOf(line)
		outer := len(open) - 1
		for code != "" && open[outer].indent >= indent {
			outer--
		}
		scopes[i] = open[outer].scope
		switch {
		case code == "" || strings.ContainsAny(code[:1], "#/*"): // a comment or a directive opens nothing
		case strings.ContainsAny(code[:1], ")]{") && outer+1 < len(open) && open[outer+1].indent == indent:
			open = open[:outer+2] // the end of a declaration that takes several lines
		default:
			open = append(open[:outer+1], block{indent, digest.Short(scopes[i], code)[:8]})
		}
	}
	return scopes
}

// span returns the lines from first to last, as far as the file has them.
func (x *text) span(first, last int) []string {
	first, last = max(first, 1), min(last, len(x.lines))
	if first > last {
		return nil
	}
	return x.lines[first-1 : last]
}

func nonBlank(lines []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return line == "" })
}

var comment = regexp.MustCompile(`^(//|/\*|\*( |/|$)|#( |$)|-- |<!--)`)

func isComment(line string) bool { return comment.MatchString(line) }

func isCode(line string) bool { return line != "" && !isComment(line) }

// codeIn leaves out blank lines and comments, so that neither can pass for an edit or undo a waiver.
func codeIn(lines []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !isCode(line) })
}

// size returns the bytes in some lines, without the white space around each.
func (x *text) size(start, length int) int {
	return len(strings.Join(x.span(start, start+length-1), ""))
}

// above returns the last n lines of code before a line, and below the first n after it.
func (x *text) above(line, n int) []string { return x.nearest(line, -1, n) }
func (x *text) below(line, n int) []string { return x.nearest(line, 1, n) }

func (x *text) nearest(line, step, n int) (found []string) {
	for at := line + step; at >= 1 && at <= len(x.lines) && len(found) < n; at += step {
		if isCode(x.lines[at-1]) {
			found = append(found, x.lines[at-1])
		}
	}
	if step < 0 {
		slices.Reverse(found)
	}
	return found
}

// ownDigest identifies some lines, apart from their neighbours.
func (x *text) ownDigest(start, length int) string {
	return digest.Short(x.span(start, start+min(length, longestAnchor)-1)...)
}

// window returns some lines together with their neighbours above and below.
func (x *text) window(start, length, above, below int) []string {
	end := start + length - 1
	return slices.Concat(x.above(start, above), nonBlank(x.span(start, end)), x.below(end, below))
}

func aroundDigest(window []string) string { return digest.Short(window...)[:8] }

// anchor returns the anchor of some lines. It is not ok if the file lacks them, or if they
// and their neighbours are only blanks and brackets.
func (x *text) anchor(start, length int) (a report.Anchor, ok bool) {
	if x == nil || start < 1 || start > len(x.lines) {
		return a, false
	}
	length = min(length, len(x.lines)-start+1)
	end := start + length - 1
	a = report.Anchor{
		Digest: x.ownDigest(start, length), Lines: length, Scope: x.scopes[start-1],
		Above: len(codeIn(x.span(start-neighbourLines, start-1))), Below: len(codeIn(x.span(end+1, end+neighbourLines))),
	}
	window := x.window(start, length, a.Above, a.Below)
	a.Around = aroundDigest(window)
	a.Copies = len(x.inScope(a, x.findIntact(a)))
	return a, strings.Trim(strings.Join(window, ""), "{}()[];,") != ""
}

// findOwnLines returns where an anchor's own lines are, whatever is around them.
func (x *text) findOwnLines(a report.Anchor) []int {
	if x == nil || a.Lines < 1 {
		return nil
	}
	length := min(a.Lines, longestAnchor)
	if x.starts[length] == nil {
		x.starts[length] = map[string][]int{}
		for start := 1; start+length-1 <= len(x.lines); start++ {
			own := x.ownDigest(start, length)
			x.starts[length][own] = append(x.starts[length][own], start)
		}
	}
	return x.starts[length][a.Digest]
}

// findIntact returns where an anchor's lines are with the same ones around them.
func (x *text) findIntact(a report.Anchor) (starts []int) {
	for _, start := range x.findOwnLines(a) {
		window := x.window(start, a.Lines, a.Above, a.Below)
		if isFirstFormat(a) {
			window = nonBlank(x.span(start-neighbourLines, start+a.Lines-1+neighbourLines))
		}
		if a.Around == "" || aroundDigest(window) == a.Around {
			starts = append(starts, start)
		}
	}
	return starts
}

// inScope keeps the starts that are inside the same declarations as an anchor.
func (x *text) inScope(a report.Anchor, starts []int) []int {
	return slices.DeleteFunc(slices.Clone(starts), func(start int) bool {
		return !isFirstFormat(a) && x.scopes[start-1] != a.Scope
	})
}

// closest returns the start that is nearest to a line.
func closest(starts []int, line int) int {
	return slices.MinFunc(starts, func(a, b int) int { return distance(a, line) - distance(b, line) })
}

func distance(a, b int) int { return max(a-b, b-a) }
