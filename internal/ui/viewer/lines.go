package viewer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/lensgate/lensgate/internal/index/order"
	"github.com/lensgate/lensgate/internal/ui/desk"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

// The terminal's codes for styles.
const (
	bold, dim, inverse       = "1", "2", "7"
	red, green, yellow, cyan = "31", "32", "33", "36"
)

// A line is one row of the screen, with the thread that it is a part of, if any.
type line struct {
	text   string
	thread *desk.Thread
}

// paint styles a text. Inverse video is not a colour, so it is used even where colour is off.
func (m *model) paint(style, text string) string {
	if style == "" || (!m.Colour && style != inverse) {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

// pageWriter builds the lines of one page. All that is written to it is made inert.
type pageWriter struct {
	*model
	lines  []line
	thread *desk.Thread
}

// write adds a text, wrapped to the screen. Where it wraps, a lead with a bar is repeated, and any other becomes spaces.
func (s *pageWriter) write(style, lead, text string) {
	for _, whole := range render.CodeLines(text + "\n") {
		rest := lead
		for piece := range strings.SplitSeq(ansi.Hardwrap(whole, max(s.width-ansi.StringWidth(lead), 8), true), "\n") {
			s.lines = append(s.lines, line{s.paint(style, rest+piece), s.thread})
			if !strings.Contains(lead, "│") {
				rest = strings.Repeat(" ", ansi.StringWidth(lead))
			}
		}
	}
}

func (s *pageWriter) finding(f report.Finding) {
	style := yellow
	if f.Holds() {
		style = red
	}
	s.write(style, "    │ ", fmt.Sprintf("%s %s [%s]", strings.ToUpper(string(f.Severity)), f.Title, render.Labels(f)))
	text := f.Detail + "\n"
	if f.Suggestion != "" {
		text += render.FixLabel(f.Suggestion) + f.Suggestion + "\n"
	}
	s.write("", "    │ ", strings.TrimSpace(text+render.CheckLine(f)))
}

func (s *pageWriter) conversation(t *desk.Thread) {
	s.thread = t
	heading, rest, _ := strings.Cut(t.Text(), "\n")
	s.write(cyan, "    │ ", heading)
	s.write("", "    │ ", strings.TrimSuffix(rest, "\n"))
	s.thread = nil
}

// annotations writes the findings and the threads that pass two filters.
func (s *pageWriter) annotations(wantsFinding func(report.Finding) bool, wantsThread func(desk.Thread) bool) {
	for _, f := range s.Findings {
		if wantsFinding(f) {
			s.finding(f)
		}
	}
	for i, t := range s.Threads {
		if wantsThread(t) {
			s.conversation(&s.Threads[i])
		}
	}
}

func (s *pageWriter) notes() {
	for _, note := range s.Notes {
		s.write(dim, "note: ", note)
	}
}

// page returns the lines of the present step.
func (m *model) page() []line {
	s := &pageWriter{model: m}
	byFile := map[string][]order.Passage{}
	for _, step := range m.Steps {
		for _, p := range step.Passages {
			byFile[p.File] = append(byFile[p.File], p)
		}
	}
	if m.step == len(m.Steps) {
		s.write(bold, "", "What is on no hunk shown here")
		s.annotations(
			func(f report.Finding) bool { return byFile[f.File] == nil },
			func(t desk.Thread) bool { return t.Place == "elsewhere" },
		)
		s.notes()
		return s.lines
	}

	step := m.Steps[m.step]
	if m.step == 0 {
		s.notes()
	}
	for _, signature := range step.Signatures {
		s.write(dim, "", strings.Join(render.SignatureLines(signature), "\n"))
	}
	for _, p := range step.Passages {
		s.heading(p)
		isFirstOfFile := byFile[p.File][0].Placement == p.Placement
		if isFirstOfFile {
			s.fileAnnotations(p.File, byFile[p.File])
		}
		s.passage(p)
	}
	return s.lines
}

func (s *pageWriter) heading(p order.Passage) {
	place := render.HunkPlace(p.Placement)
	if p.Bare {
		place = p.File
	}
	mark := ""
	if s.read[p.ID] {
		mark = "[read] "
	}
	s.write(bold, mark, place+"  "+s.Facts[p.File])
	s.write(dim, "", p.Reason)
}

// fileAnnotations writes a file's findings and threads that are on none of its passages.
func (s *pageWriter) fileAnnotations(file string, passages []order.Passage) {
	isOnPassage := func(f report.Finding) bool {
		return slices.ContainsFunc(passages, func(p order.Passage) bool { return p.Holds(f.File, f.LineStart) })
	}
	s.annotations(
		func(f report.Finding) bool { return f.File == file && !isOnPassage(f) },
		func(t desk.Thread) bool { return t.File == file && t.Place == "file" },
	)
}

func (s *pageWriter) passage(p order.Passage) {
	row := 0
	for l := range p.Lines() {
		number := l.New
		if p.Deleted {
			number = l.Old
		} else if l.Op == '-' {
			number = 0
		}
		style := ""
		switch l.Op {
		case '+':
			style = green
		case '-':
			style = red
		}
		s.write(style, fmt.Sprintf("%5.0d %c", number, l.Op), l.Text) // %5.0d leaves a 0 blank.
		s.annotations(
			func(f report.Finding) bool { return f.File == p.File && f.LineStart == number && number > 0 },
			func(t desk.Thread) bool { return t.Passage == p.ID && t.At == row },
		)
		row++
	}
	s.write("", "", "")
}
