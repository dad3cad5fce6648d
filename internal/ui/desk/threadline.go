package desk

import (
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/index/order"
)

// leadLines is how many of the lines above a thread's own help to find it.
const leadLines = 3

// A sideRow is a row of a hunk, on the side of the change that a thread is on.
type sideRow struct {
	passage     string
	row, number int
	text        string
	// above has the lines before it in its hunk.
	above []string
}

// findLine finds the thread's line. The forge counts lines in its own head commit, which need not be the
// reader's, so the line must also read the same. If it is not surely found, the thread stays under its file.
func (t *Thread) findLine(passages []order.Passage) {
	if t.Line == 0 {
		return
	}
	rows, quoted := sideRows(passages, t.Old), t.quotedLines()
	at := slices.IndexFunc(rows, func(r sideRow) bool {
		return r.number == t.Line && (quoted == nil || r.text == quoted[len(quoted)-1])
	})
	if at < 0 && quoted != nil {
		at = findMoved(rows, t.Line, quoted[len(quoted)-1], lastOf(quoted[:len(quoted)-1], leadLines))
	}
	if at >= 0 {
		t.Place, t.Passage, t.At = "hunk", rows[at].passage, rows[at].row
	}
}

// findMoved returns the index of the row that a line has become, or -1. lead has the lines that were above it.
func findMoved(rows []sideRow, number int, text string, lead []string) int {
	var found []int
	for i, r := range rows {
		if r.text == text && r.mayFollow(lead) {
			found = append(found, i)
		}
	}
	if len(found) != 1 {
		return -1
	}
	// A nearer row of another hunk that has the same lines above it is the line itself, since edited.
	match := rows[found[0]]
	distance := func(r sideRow) int { return max(r.number-number, number-r.number) }
	isNearer := func(r sideRow) bool {
		return r.passage != match.passage && r.follows(lead) && distance(r) < distance(match)
	}
	if slices.ContainsFunc(rows, isNearer) {
		return -1
	}
	return found[0]
}

// follows reports whether exactly these lines are just above the row. Lines such as lone braces are not enough.
func (r sideRow) follows(lead []string) bool {
	return slices.ContainsFunc(lead, isDistinctive) && slices.Equal(lastOf(r.above, len(lead)), lead)
}

// mayFollow reports whether what is above the row is near enough to some lines, or cannot be compared with them.
func (r sideRow) mayFollow(lead []string) bool {
	if !isDistinctive(r.text) {
		return r.follows(lead)
	}
	near := lastOf(r.above, 2*leadLines)
	isKept := func(line string) bool { return isDistinctive(line) && slices.Contains(near, line) }
	canCompare := slices.ContainsFunc(lead, isDistinctive) && slices.ContainsFunc(near, isDistinctive)
	return !canCompare || slices.ContainsFunc(lead, isKept)
}

// quotedLines returns the lines of the forge's hunk that are on the thread's side. The last is its own.
func (t *Thread) quotedLines() (lines []string) {
	otherSide := "-"
	if t.Old {
		otherSide = "+"
	}
	for line := range strings.Lines(t.Hunk) {
		isNote := strings.HasPrefix(line, "@@") || strings.HasPrefix(line, `\`)
		if !isNote && !strings.HasPrefix(line, otherSide) {
			lines = append(lines, strings.TrimSpace(line[1:]))
		}
	}
	return lines
}

func sideRows(passages []order.Passage, old bool) (rows []sideRow) {
	for _, p := range passages {
		var above []string
		for row, line := range slices.Collect(p.Lines()) {
			number := NumberOn(line, old)
			if number > 0 {
				text := strings.TrimSpace(line.Text)
				rows = append(rows, sideRow{passage: p.ID, row: row, number: number, text: text, above: above})
				above = append(above, text)
			}
		}
	}
	return rows
}

func lastOf(lines []string, count int) []string { return lines[max(len(lines)-count, 0):] }
