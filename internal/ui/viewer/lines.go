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

const bold, dim, red, green, yellow, cyan = "1", "2", "31", "32", "33", "36"

type line struct {
	text   string
	thread *desk.Thread
}

func (m *model) paint(style, text string) string {
	if !m.Colour && style != "7" || style == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

// sheet builds the lines of one page. All that is written to it is made inert.
type sheet struct {
	*model
	lines  []line
	thread *desk.Thread
}

func (s *sheet) write(style, lead, text string) {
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

func (s *sheet) finding(f report.Finding) {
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

func (s *sheet) conversation(t *desk.Thread) {
	s.thread = t
	heading, rest, _ := strings.Cut(t.Text(), "\n")
	s.write(cyan, "    │ ", heading)
	s.write("", "    │ ", strings.TrimSuffix(rest, "\n"))
	s.thread = nil
}

// said writes the findings and threads that are wanted.
func (s *sheet) said(finding func(report.Finding) bool, thread func(desk.Thread) bool) {
	for _, f := range s.Findings {
		if finding(f) {
			s.finding(f)
		}
	}
	for i, t := range s.Threads {
		if thread(t) {
			s.conversation(&s.Threads[i])
		}
	}
}

func (m *model) page() []line {
	s := &sheet{model: m}
	byFile := map[string][]order.Passage{}
	for _, step := range m.Steps {
		for _, p := range step.Passages {
			byFile[p.File] = append(byFile[p.File], p)
		}
	}
	if m.step == len(m.Steps) {
		s.write(bold, "", "What is on no hunk shown here")
		s.said(func(f report.Finding) bool { return byFile[f.File] == nil }, func(t desk.Thread) bool { return t.Place == "elsewhere" })
		for _, note := range m.Notes {
			s.write(dim, "note: ", note)
		}
		return s.lines
	}

	step := m.Steps[m.step]
	for i := 0; m.step == 0 && i < len(m.Notes); i++ {
		s.write(dim, "note: ", m.Notes[i])
	}
	for _, signature := range step.Signatures {
		s.write(dim, "", strings.Join(render.SignatureLines(signature), "\n"))
	}
	for _, p := range step.Passages {
		place := render.HunkPlace(p.Placement)
		if p.Bare {
			place = p.File
		}
		s.write(bold, map[bool]string{true: "[read] "}[m.read[p.ID]], place+"  "+m.Facts[p.File])
		s.write(dim, "", p.Reason)
		if all := byFile[p.File]; all[0].Placement == p.Placement {
			s.said(func(f report.Finding) bool {
				return f.File == p.File && !slices.ContainsFunc(all, func(other order.Passage) bool { return other.Holds(f.File, f.LineStart) })
			}, func(t desk.Thread) bool { return t.File == p.File && t.Place == "file" })
		}
		s.passage(p)
	}
	return s.lines
}

func (s *sheet) passage(p order.Passage) {
	row := 0
	for l := range p.Lines() {
		number := l.New
		if p.Deleted {
			number = l.Old
		} else if l.Op == '-' {
			number = 0
		}
		s.write(map[byte]string{'+': green, '-': red}[l.Op], fmt.Sprintf("%5.0d %c", number, l.Op), l.Text)
		s.said(func(f report.Finding) bool { return f.File == p.File && f.LineStart == number && number > 0 },
			func(t desk.Thread) bool { return t.Passage == p.ID && t.At == row })
		row++
	}
	s.write("", "", "")
}
