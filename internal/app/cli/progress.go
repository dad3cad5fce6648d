package cli

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/pipeline"
)

// progress returns what shows a review's events. At a terminal it keeps a status line below them.
func (c *cli) progress() func(pipeline.Event) {
	if !isTerminal(c.stderr) || c.env.Get("TERM") == "dumb" {
		return func(event pipeline.Event) { c.tell("%s", app.ProgressLine(event)) }
	}
	return (&statusLine{terminal: c.stderr}).show
}

// A statusLine says, while the model is at work, how many calls are done, what they
// cost, and how long the review has taken.
type statusLine struct {
	terminal io.Writer

	mu      sync.Mutex
	done    pipeline.Done
	started time.Time
	timer   *time.Timer // nil while the line is not shown
}

const eraseLine = "\r\x1b[K"

// show prints an event above the status line.
func (s *statusLine) show(event pipeline.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.timer != nil {
		_, _ = io.WriteString(s.terminal, eraseLine)
	}
	if event.Done != (pipeline.Done{}) {
		s.done = event.Done
		event.Done = pipeline.Done{} // The status line shows it, so the event's own line need not.
	}
	_, _ = fmt.Fprintln(s.terminal, render.Inert(app.ProgressLine(event)))
	switch {
	case event.Stage == pipeline.ReviewIssues && s.done.PlannedCalls > 0:
		s.started, s.timer = time.Now(), time.AfterFunc(time.Second, s.tick)
	case event.Stage == pipeline.GenerateReport && s.timer != nil:
		s.timer.Stop()
		s.timer, s.done = nil, pipeline.Done{}
	}
	s.draw()
}

func (s *statusLine) tick() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.timer != nil {
		s.draw()
		s.timer.Reset(time.Second)
	}
}

func (s *statusLine) draw() {
	if s.timer != nil {
		elapsed := time.Since(s.started).Round(time.Second)
		_, _ = fmt.Fprintf(s.terminal, "%s      %s, %s", eraseLine, app.DoneLine(s.done), elapsed)
	}
}
