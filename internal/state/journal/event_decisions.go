package journal

import (
	"fmt"
	"slices"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/report"
)

// Waived releases one finding.
type Waived struct {
	report.Waiver
	Comment int64 // as in [Stamp]
}

// Kind implements [Event].
func (Waived) Kind() string { return "waiver" }

// Stamped implements [Event].
func (e Waived) Stamped() Stamp { return Stamp{At: e.At, By: e.By, Comment: e.Comment} }

// Describe implements [Event].
func (e Waived) Describe() string {
	until := ""
	if !e.Until.IsZero() {
		until = " until " + e.Until.Local().Format("2006-01-02 15:04")
	}
	return fmt.Sprintf("waiver of %s (%s) by %s%s: %s", e.Finding, e.Title, e.By, until, e.Reason)
}

func (e *Waived) bind(c codec) {
	link(c, &e.At, &c.At)
	link(c, &e.By, &c.By)
	link(c, &e.Comment, &c.Comment)
	link(c, &e.Finding, &c.Finding)
	link(c, &e.Title, &c.Title)
	link(c, &e.File, &c.File)
	link(c, &e.Anchor, &c.Anchor)
	link(c, &e.Severity, &c.Severity)
	link(c, &e.Reason, &c.Text)
	link(c, &e.Until, &c.Until)
}

func (e Waived) apply(s *State) {
	// A second waiver replaces the first, so that its term can be shortened.
	s.Waivers = slices.DeleteFunc(s.Waivers, func(w report.Waiver) bool { return w.Finding == e.Finding })
	s.Waivers = append(s.Waivers, e.Waiver)
}

// Allowed is an override: it lets one content through in spite of what holds it.
type Allowed struct {
	Stamp
	Content string
	Reason  string
}

// Kind implements [Event].
func (Allowed) Kind() string { return "override" }

// Describe implements [Event].
func (e Allowed) Describe() string { return phrase("override", e.By, e.Reason) }

func (e *Allowed) bind(c codec) {
	e.Stamp.bind(c)
	link(c, &e.Content, &c.Content)
	link(c, &e.Reason, &c.Text)
}

func (e Allowed) apply(s *State) {
	s.Overrides = append(s.Overrides, gate.Override{Content: e.Content, Reason: e.Reason, By: e.By, At: e.At})
}

// Asked restores a question without the review that asked it.
type Asked struct {
	Stamp
	Question string
}

// Kind implements [Event].
func (Asked) Kind() string { return "question" }

// Describe implements [Event].
func (e Asked) Describe() string { return "question: " + e.Question }

func (e *Asked) bind(c codec) {
	e.Stamp.bind(c)
	link(c, &e.Question, &c.Question)
}

func (e Asked) apply(s *State) { s.Asked = append(s.Asked, e.Question) }

// Recovered restores the tracked findings of a review whose report is lost, from its check on the forge.
type Recovered struct {
	Stamp
	Review   string
	Findings []report.TrackedFinding
}

// Kind implements [Event].
func (Recovered) Kind() string { return "recovered" }

// Describe implements [Event].
func (e Recovered) Describe() string {
	return fmt.Sprintf("%d finding(s) of review %s were recovered from its check", len(e.Findings), e.Review)
}

func (e *Recovered) bind(c codec) {
	e.Stamp.bind(c)
	link(c, &e.Review, &c.ID)
	link(c, &e.Findings, &c.Tracked)
}

func (e Recovered) apply(s *State) {
	s.Recovered = e.Findings
	s.recoveredAfter = len(s.starts)
}

// Answered is a person's reply to a question.
type Answered struct {
	Stamp
	Question string
	Text     string
}

// Kind implements [Event].
func (Answered) Kind() string { return "answer" }

// Describe implements [Event].
func (e Answered) Describe() string {
	return fmt.Sprintf("answer by %s to %q: %s", e.By, e.Question, e.Text)
}

func (e *Answered) bind(c codec) {
	e.Stamp.bind(c)
	link(c, &e.Question, &c.Question)
	link(c, &e.Text, &c.Text)
}

func (e Answered) apply(s *State) {
	s.Answers = append(s.Answers, gate.Answer{Question: e.Question, Text: e.Text, By: e.By})
}

// ModeSet sets the review mode of this change alone.
type ModeSet struct {
	Stamp
	Mode gate.Mode // "" returns it to the default
}

// Kind implements [Event].
func (ModeSet) Kind() string { return "mode" }

// Describe implements [Event].
func (e ModeSet) Describe() string { return phrase("mode", e.By, string(e.Mode)) }

func (e *ModeSet) bind(c codec) {
	e.Stamp.bind(c)
	link(c, &e.Mode, &c.Mode)
}

func (e ModeSet) apply(s *State) { s.Mode = e.Mode }

// Closed says that the change was given up.
type Closed struct{ Stamp }

// Kind implements [Event].
func (Closed) Kind() string { return "closed" }

// Describe implements [Event].
func (e Closed) Describe() string { return phrase("closed", e.By, "") }

func (Closed) apply(s *State) { s.Closed = true }

// Reopened undoes [Closed].
type Reopened struct{ Stamp }

// Kind implements [Event].
func (Reopened) Kind() string { return "reopened" }

// Describe implements [Event].
func (e Reopened) Describe() string { return phrase("reopened", e.By, "") }

func (Reopened) apply(s *State) { s.Closed = false }
