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

// A Hunk is a highlighted passage, with its findings and remarks.
type Hunk struct {
	order.Passage
	Rows []Row
	// Above has the file's findings that are on no line of a hunk.
	Above []Finding

	// The rest is for the console.
	Live  bool          // its lines can be remarked on
	Read  bool          // the reader has marked it as read
	Split bool          // old lines are shown beside new ones
	Facts string        // the file's size and kind of change
	Units []string      // the units of history, such as merged branches, that wrote the file
	Lead  template.HTML // the threads and drafts that are on the file as a whole
	// Top and Bottom are the buttons that show the lines around it.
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

	// Unit and UnitTitle name the unit of history that wrote the line. StartsRun is set on the first of several such lines.
	Unit, UnitTitle string
	StartsRun       bool
	// After has the threads and drafts that are shown below the line.
	After template.HTML

	text string
	// partner is the distance from a deleted row to the added row that it became. It is 0 if there is none.
	partner int
	// changed has the parts of text that differ from its partner's.
	changed []span
}

// LayOut highlights steps, and puts each finding on its line, or else above the first hunk
// of its file among all the steps in view. It also returns the findings whose file is not in view.
func LayOut(steps, inView []order.Step, findings []Finding) (laid []Step, rest []Finding) {
	byHunk, rest := findingsByHunk(inView, findings)
	lexerByName := map[string]chroma.Lexer{}
	for _, step := range steps {
		s := Step{Step: step}
		for _, p := range step.Passages {
			name := lexerName(p.File)
			if _, known := lexerByName[name]; !known {
				lexerByName[name] = lexers.Match(name)
			}
			h := &Hunk{Passage: p, Rows: highlightRows(p.Hunk, lexerByName[name])}
			for _, f := range byHunk[p.Placement] {
				h.attach(f)
			}
			s.Hunks = append(s.Hunks, h)
		}
		laid = append(laid, s)
	}
	return laid, rest
}

// findingsByHunk gives each finding to the hunk that has its first line, or else to the first hunk of its file.
// rest has the findings whose file has no hunk among the steps.
func findingsByHunk(steps []order.Step, findings []Finding) (byHunk map[report.Placement][]Finding, rest []Finding) {
	byFile := map[string][]order.Passage{}
	for _, step := range steps {
		for _, p := range step.Passages {
			byFile[p.File] = append(byFile[p.File], p)
		}
	}
	byHunk = map[report.Placement][]Finding{}
	for _, f := range findings {
		passages := byFile[f.File]
		if passages == nil {
			rest = append(rest, f)
			continue
		}
		hunk := passages[0].Placement
		for _, p := range passages {
			if p.Holds(f.File, f.LineStart) {
				hunk = p.Placement
			}
		}
		byHunk[hunk] = append(byHunk[hunk], f)
	}
	return byHunk, rest
}

// attach puts a finding below the last of its lines that the hunk has, or else above the hunk.
func (h *Hunk) attach(f Finding) {
	line := min(max(f.LineEnd, f.LineStart), h.LineEnd)
	for i, row := range h.Rows {
		if h.Holds(f.File, f.LineStart) && h.lineNumber(row) == line {
			h.Rows[i].Findings = append(h.Rows[i].Findings, f)
			return
		}
	}
	h.Above = append(h.Above, f)
}

// lineNumber returns the number by which findings and links refer to a row: the new one, unless the file was deleted.
func (h *Hunk) lineNumber(row Row) int {
	if h.Deleted {
		return row.Old
	}
	return row.New
}

// Unchanged highlights lines that a change leaves alone. firstOld and firstNew are the first line's
// numbers on the two sides, and a side for which that is 0 is not numbered.
func Unchanged(file string, lines []string, firstOld, firstNew int) *Hunk {
	h := &Hunk{}
	h.File = file
	if len(lines) == 0 {
		return h
	}
	text := diff.Hunk{OldStart: firstOld, NewStart: firstNew, Body: " " + strings.Join(lines, "\n ") + "\n"}
	h.Rows = highlightRows(text, lexers.Match(lexerName(file)))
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

// Annotated returns those of the line's rows that have a finding, a thread or a draft.
func (l Line) Annotated() (rows []*Row) {
	for _, cell := range l {
		isAnnotated := cell.Row != nil && (cell.Findings != nil || cell.After != "")
		if isAnnotated && !slices.Contains(rows, cell.Row) {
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

// editAt measures the edit that begins at a row: its deleted rows are start to firstAdded, and its added rows
// are firstAdded to end. Either range may be empty.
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
