package page

import (
	"html/template"
	"slices"
	"strings"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/index/order"
	"github.com/lensgate/lensgate/report"
)

// A Step is a step of the reading order, ready for its template.
type Step struct {
	order.Step
	Hunks []*Hunk
	// Index is its place among the steps that the console has in scope.
	Index int
}

// A Hunk is a highlighted passage, with what has been said of it.
type Hunk struct {
	order.Passage
	Rows []Row
	// Above has the file's findings that are on no line of a hunk.
	Above []Finding

	// The rest is for the console.
	Live, Read bool
	Split      bool          // old lines are shown beside new ones
	Facts      string        // about the file
	Units      []string      // that wrote the file
	Lead       template.HTML // what is said of the file
	// Top and Bottom offer the lines around it.
	Top, Bottom template.HTML
}

// A Row is one line of a hunk.
type Row struct {
	Kind     string // add, del or same
	Old, New int    // 0 on the side that lacks it
	Code     template.HTML
	Findings []Finding
	// Anchors are the ids of links that lead to this row, and Class names the links that highlight it.
	Anchors []string
	Class   string

	Unit, UnitTitle string // that wrote it
	StartsRun       bool
	After           template.HTML

	text string
	// partner is the added row that a deleted one became, counted from this one. It is 0 if there is none.
	partner int
	// changed has the parts of text that differ from its partner's.
	changed []span
}

// Lay highlights steps, and puts each finding on its line, or else above the first hunk
// of its file among all the steps in view. It returns those whose file is in none.
func Lay(steps, inView []order.Step, findings []Finding) (laid []Step, rest []Finding) {
	first, shown := map[string]report.Placement{}, map[string][]order.Passage{}
	for _, step := range inView {
		for _, p := range step.Passages {
			if shown[p.File] == nil {
				first[p.File] = p.Placement
			}
			shown[p.File] = append(shown[p.File], p)
		}
	}
	on := map[report.Placement][]Finding{}
	for _, f := range findings {
		at, ok := first[f.File]
		for _, p := range shown[f.File] {
			if p.Holds(f.File, f.LineStart) {
				at = p.Placement
			}
		}
		if on[at] = append(on[at], f); !ok {
			rest = append(rest, f)
		}
	}

	byName := map[string]chroma.Lexer{}
	for _, step := range steps {
		s := Step{Step: step}
		for _, p := range step.Passages {
			name := lexerName(p.File)
			if _, known := byName[name]; !known {
				byName[name] = lexers.Match(name)
			}
			h := &Hunk{Passage: p, Rows: rows(p.Hunk, byName[name])}
			for _, f := range on[p.Placement] {
				h.attach(f)
			}
			s.Hunks = append(s.Hunks, h)
		}
		laid = append(laid, s)
	}
	return laid, rest
}

func (h *Hunk) attach(f Finding) {
	line := min(max(f.LineEnd, f.LineStart), h.LineEnd)
	for i, row := range h.Rows {
		if h.Holds(f.File, f.LineStart) && (row.New == line && !h.Deleted || row.Old == line && h.Deleted) {
			h.Rows[i].Findings = append(h.Rows[i].Findings, f)
			return
		}
	}
	h.Above = append(h.Above, f)
}

// Unchanged highlights lines that a change leaves alone, from some line of each side on.
// A side whose number is 0 is not numbered.
func Unchanged(file string, lines []string, firstOld, firstNew int) *Hunk {
	h := &Hunk{}
	h.File = file
	if len(lines) == 0 {
		return h
	}
	text := diff.Hunk{OldStart: firstOld, NewStart: firstNew, Body: " " + strings.Join(lines, "\n ") + "\n"}
	h.Rows = rows(text, lexers.Match(lexerName(file)))
	for i := range h.Rows {
		if firstOld == 0 {
			h.Rows[i].Old = 0
		}
		if firstNew == 0 {
			h.Rows[i].New = 0
		}
	}
	return h
}

// A Cell is a row as it is shown: across its hunk, or in one half of a split one.
type Cell struct {
	*Row
	// ShowsOld and ShowsNew say which numbers it has room for.
	ShowsOld, ShowsNew bool
	Live, Gutter       bool
}

// A Line is one cell, or the two halves of a split hunk. A half with no Row is blank.
type Line []Cell

// Layout returns the hunk's rows as they are shown.
func (h *Hunk) Layout() (lines []Line) {
	whole := Cell{ShowsOld: true, ShowsNew: true, Live: h.Live, Gutter: len(h.Units) > 1}
	if !h.Split {
		for i := range h.Rows {
			whole.Row = &h.Rows[i]
			lines = append(lines, Line{whole})
		}
		return lines
	}
	for _, pair := range sideBySide(h.Rows) {
		left := Cell{Row: pair[0], ShowsOld: true, Live: h.Live}
		right := Cell{Row: pair[1], ShowsNew: true, Live: h.Live, Gutter: whole.Gutter}
		lines = append(lines, Line{left, right})
	}
	return lines
}

// Annotated returns those of the line's rows of which something has been said.
func (l Line) Annotated() (rows []*Row) {
	for _, cell := range l {
		if cell.Row != nil && (cell.Findings != nil || cell.After != "") && !slices.Contains(rows, cell.Row) {
			rows = append(rows, cell.Row)
		}
	}
	return rows
}

// sideBySide puts each deleted row beside the one that it became, and the rest beside each other in their order.
func sideBySide(rows []Row) (pairs [][2]*Row) {
	for i := 0; i < len(rows); {
		if rows[i].Kind == "same" {
			pairs = append(pairs, [2]*Row{&rows[i], &rows[i]})
			i++
			continue
		}
		firstAdded, end := editAt(rows, i)
		partners := map[int]bool{}
		for at := i; at < firstAdded; at++ {
			partners[at+rows[at].partner] = true
		}
		for left, right := i, firstAdded; left < firstAdded || right < end; {
			var pair [2]*Row
			isMatch := left < firstAdded && left+rows[left].partner == right
			if left < firstAdded && (isMatch || rows[left].partner == 0) {
				pair[0] = &rows[left]
				left++
			}
			if right < end && (isMatch || !partners[right]) {
				pair[1] = &rows[right]
				right++
			}
			pairs = append(pairs, pair)
		}
		i = end
	}
	return pairs
}

// editAt returns where the deleted rows from some row on end, and where the added rows after those do.
func editAt(rows []Row, start int) (firstAdded, end int) {
	firstAdded = start
	for firstAdded < len(rows) && rows[firstAdded].Kind == "del" {
		firstAdded++
	}
	end = firstAdded
	for end < len(rows) && rows[end].Kind == "add" {
		end++
	}
	return firstAdded, end
}
