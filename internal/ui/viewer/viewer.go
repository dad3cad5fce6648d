// Package viewer walks a change's reading order in a terminal. It can mark hunks as
// read, and has no way to send anything.
package viewer

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/lensgate/lensgate/internal/index/order"
	"github.com/lensgate/lensgate/internal/ui/desk"
	"github.com/lensgate/lensgate/report"
)

// Options say what to show.
type Options struct {
	Steps    []order.Step
	Findings []report.Finding
	Threads  []desk.Thread
	Notes    []string
	Facts    map[string]string // by file
	// Thread is the id of the one to open on, or 0 for the first unread step.
	Thread int64
	Colour bool
}

type model struct {
	Options
	ctx  context.Context
	desk *desk.Desk
	read map[string]bool
	seen map[int64]bool

	step, top     int // one step past the last is the list of what is elsewhere
	width, height int
	lines         []line
	errorText     string
}

// Run shows the viewer until the reader quits.
func Run(ctx context.Context, d *desk.Desk, o Options, in io.Reader, out io.Writer) error {
	m := &model{Options: o, ctx: ctx, desk: d, seen: map[int64]bool{}, width: 80, height: 24}
	var err error
	m.read, err = d.Marks(ctx, desk.Read)
	if err != nil {
		m.errorText = "the read state is unknown"
	}
	m.step = max(slices.IndexFunc(o.Steps, func(s order.Step) bool { return !m.isRead(s) }), 0)
	if o.Thread != 0 {
		m.turnToThread(o.Thread)
	}
	m.lines = m.page()
	_, err = tea.NewProgram(m, tea.WithContext(ctx), tea.WithInput(in), tea.WithOutput(out), tea.WithEnvironment(d.Env)).Run()
	return err
}

func (m *model) isRead(s order.Step) bool {
	return !slices.ContainsFunc(s.Passages, func(p order.Passage) bool { return !m.read[p.ID] })
}

func (m *model) turnTo(step int) {
	m.step, m.top = min(max(step, 0), len(m.Steps)), 0
	m.lines = m.page()
}

// turnToThread puts a thread in the middle of the screen. If no step has it, the viewer is left on the last page.
func (m *model) turnToThread(id int64) {
	for step := range len(m.Steps) + 1 {
		m.turnTo(step)
		at := slices.IndexFunc(m.lines, func(l line) bool { return l.thread != nil && l.thread.ID == id })
		if at >= 0 {
			m.top = max(at-m.height/2, 0)
			return
		}
	}
}

func (m *model) Init() tea.Cmd { return nil }

func (m *model) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch message := message.(type) {
	case tea.WindowSizeMsg:
		if message.Width > 0 {
			m.width, m.height = max(message.Width, 20), max(message.Height, 4)
		}
		m.lines = m.page()
	case tea.KeyPressMsg:
		switch message.String() {
		case "q", "esc", "ctrl+c":
			return m, tea.Quit
		case "]", "right", "n":
			m.turnTo(m.step + 1)
		case "[", "left", "p":
			m.turnTo(m.step - 1)
		case "e":
			m.turnTo(len(m.Steps))
		case "v":
			m.markStep(true)
			m.turnTo(m.step + 1)
		case "u":
			m.markStep(false)
			m.lines = m.page()
		case "j", "down":
			m.top++
		case "k", "up":
			m.top--
		case "space", "pgdown":
			m.top += m.pageHeight()
		case "b", "pgup":
			m.top -= m.pageHeight()
		case "G":
			m.top = len(m.lines)
		case "g":
			m.top = 0
		}
	default:
		return m, nil
	}
	m.top = max(min(m.top, len(m.lines)-m.pageHeight()), 0)
	m.markThreadsSeen()
	return m, nil
}

// markThreadsSeen marks the new threads that are on screen. A mark that cannot be stored is tried again after the next key.
func (m *model) markThreadsSeen() {
	for _, l := range m.visible() {
		t := l.thread
		if t != nil && t.New && !m.seen[t.ID] {
			err := m.desk.Mark(m.ctx, desk.Seen, true, t.Last())
			m.seen[t.ID] = err == nil
		}
	}
}

func (m *model) markStep(on bool) {
	if m.step == len(m.Steps) {
		return
	}
	for _, p := range m.Steps[m.step].Passages {
		if err := m.desk.Mark(m.ctx, desk.Read, on, p.ID); err != nil {
			m.errorText = "a mark could not be stored"
			return
		}
		m.read[p.ID] = on
	}
}

// pageHeight is how many lines fit between the bar at the top and the keys at the bottom.
func (m *model) pageHeight() int { return m.height - 2 }

func (m *model) visible() []line {
	return m.lines[min(m.top, len(m.lines)):min(m.top+m.pageHeight(), len(m.lines))]
}

func (m *model) View() tea.View {
	read := order.Count(order.Keep(m.Steps, func(p order.Passage) bool { return m.read[p.ID] }))
	where := "Elsewhere"
	if m.step < len(m.Steps) {
		where = fmt.Sprintf("Step %d of %d", m.step+1, len(m.Steps))
	}
	state := fmt.Sprintf("%d of %d hunks read", read, order.Count(m.Steps))
	if m.errorText != "" {
		state = m.errorText
	}
	rows := []string{m.paint(inverse, fmt.Sprintf("%-*s", m.width, " "+where+" · "+state))}
	for _, l := range m.visible() {
		rows = append(rows, l.text)
	}
	rows = append(rows, make([]string, m.height-1-len(rows))...)
	keys := "v read · u unread · [ ] move · j k space scroll · e elsewhere · q quit"
	more := len(m.lines) - m.top - m.pageHeight()
	if more > 0 {
		keys = fmt.Sprintf("%d more lines · %s", more, keys)
	}
	view := tea.NewView(strings.Join(append(rows, m.paint(dim, ansi.Truncate(keys, m.width, ""))), "\n"))
	view.AltScreen = true
	return view
}
