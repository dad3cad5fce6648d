package linters

import (
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/decode"
)

// A changedFile is a file that the review reads, as the review and the tool each saw it.
type changedFile struct {
	added []int    // the numbers of its added lines, ascending
	lines []string // of the reviewed text, trimmed
	// linted has the lines that the tool saw, if those were the change merged with a newer base.
	linted []string
	// foreign is set if the tool saw a text that lacks the change.
	foreign bool
}

// newChangedFile takes the file's reviewed lines, and its text in the tool's checkout, which is nil if it is not known.
func newChangedFile(f *diff.File, reviewed []string, seen []byte) *changedFile {
	c := &changedFile{lines: trimmed(reviewed)}
	for _, h := range f.Hunks {
		for line := range h.Lines() {
			if line.Op == '+' {
				c.added = append(c.added, line.New)
			}
		}
	}
	slices.Sort(c.added)
	checkout := trimmed(slices.Collect(strings.Lines(decode.Bytes(seen).Content)))
	if seen == nil || slices.Equal(checkout, c.lines) {
		return c
	}
	has := map[string]bool{}
	for _, line := range checkout {
		has[line] = true
	}
	c.foreign = slices.ContainsFunc(c.added, func(n int) bool { return n <= len(c.lines) && !has[c.lines[n-1]] })
	if !c.foreign && len(checkout) > 0 {
		c.linted = checkout
	}
	return c
}

func trimmed(lines []string) []string {
	all := make([]string, len(lines))
	for i, line := range lines {
		all[i] = strings.TrimSpace(strings.TrimPrefix(line, "\uFEFF"))
	}
	return all
}

// move returns a result with the numbers that its lines have in the reviewed text. Of the lines that equal
// its first, it takes the one whose neighbours match best, and then the nearest. It is not ok if there is none.
func (c *changedFile) move(r Result) (moved Result, ok bool) {
	if c.linted == nil || r.First == 0 || r.First > len(c.linted) {
		return r, true
	}
	const reach = 5 // lines on either side
	best, bestScore := 0, -1
	for i, line := range c.lines {
		if line != c.linted[r.First-1] {
			continue
		}
		score := 0
		for offset := -reach; offset <= reach; offset++ {
			if lineAt(c.lines, i+offset) == lineAt(c.linted, r.First-1+offset) {
				score++
			}
		}
		if score > bestScore || score == bestScore && distance(i+1, r.First) < distance(best, r.First) {
			best, bestScore = i+1, score
		}
	}
	r.First, r.Last = best, best+r.Last-r.First
	return r, best > 0
}

// lineAt returns a text that no line has for an index outside the file.
func lineAt(lines []string, i int) string {
	if i < 0 || i >= len(lines) {
		return "\n"
	}
	return lines[i]
}

func distance(a, b int) int { return max(a-b, b-a) }

// touches reports whether a result is on an added line, or is about the whole file.
func (c *changedFile) touches(r Result) bool {
	next, _ := slices.BinarySearch(c.added, r.First)
	onAddedLine := next < len(c.added) && c.added[next] <= r.Last
	return r.First == 0 || r.Unparsed || onAddedLine
}
