package journal

import (
	"fmt"
	"slices"
	"strings"
)

// Renamed says that a branch was renamed to or from this change's name. Of the events before
// it, only those that History lists still belong to the change.
type Renamed struct {
	Stamp
	Moves []Move
	// History lists the earlier events that belong to the change, oldest first.
	History []Span
}

// A Move is one rename, with the events that the branch took along.
type Move struct {
	ID     string `json:"id"`
	From   string `json:"from"`
	To     string `json:"to"`
	Events []Span `json:"events,omitempty"`
}

// A Span is a run of events in the series of one change of the same repository.
type Span struct {
	Folder string `json:"folder"`
	First  int    `json:"first"`
	Last   int    `json:"last"`
}

// Kind implements [Event].
func (Renamed) Kind() string { return "renamed" }

// Describe implements [Event].
func (e Renamed) Describe() string {
	var lines []string
	for _, m := range e.Moves {
		lines = append(lines, fmt.Sprintf("%s was renamed to %s", m.From, m.To))
	}
	return strings.Join(lines, "; ")
}

func (e *Renamed) bind(c codec) {
	e.Stamp.bind(c)
	link(c, &e.Moves, &c.Moves)
	link(c, &e.History, &c.History)
}

func (Renamed) apply(*State) {}

// movedAnything reports whether the event is part of the history that the change now has.
func (e Renamed) movedAnything() bool {
	return len(e.History) > 0 && slices.ContainsFunc(e.Moves, func(m Move) bool { return len(m.Events) > 0 })
}
