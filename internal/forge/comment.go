package forge

import (
	"context"
	"strings"
	"time"
)

// Comments is the conversation of a pull request, apart from its threads.
type Comments interface {
	// Comments lists them, oldest first.
	Comments(ctx context.Context, number int) ([]Remark, error)
	AddComment(ctx context.Context, number int, body string) error
	// Edit, Delete and React also take a remark of a thread. A reaction is added only once.
	Edit(ctx context.Context, number int, remark Ref, body string) error
	Delete(ctx context.Context, number int, remark Ref) error
	React(ctx context.Context, number int, remark Ref, reaction Reaction) error
	// Lock waits until no other run under this login is posting on the pull request. A
	// lock that is not given back runs out.
	Lock(ctx context.Context, number int) (unlock func(), err error)
}

// A Ref names a remark. Those of threads may be numbered apart from the others.
type Ref struct {
	ID       int64
	InThread bool
}

// A Remark is one comment, in a thread or not.
type Remark struct {
	ID     int64     `json:"id"`
	Author string    `json:"author"`
	Body   string    `json:"body"`
	At     time.Time `json:"at"`

	Bot    bool `json:"-"` // its author is one
	Edited bool `json:"-"`
	// Acknowledged is set if it has the reaction Done, Mistaken or Denied.
	Acknowledged bool `json:"-"`
}

// A Reaction answers a command without a notification.
type Reaction string

// The reactions.
const (
	Seen     Reaction = "seen"
	Done     Reaction = "done"
	Mistaken Reaction = "mistaken"
	Denied   Reaction = "denied"
)

// A Comment is a remark with its commands parsed, and without the rest of its text.
type Comment struct {
	ID     int64
	Author string
	At     time.Time
	// Edited comments prove nothing: anyone with write access can edit anyone's.
	Edited   bool
	Commands []Command

	Thread       int64 `json:",omitempty"` // the thread that it is in, or 0
	Bot          bool  `json:",omitempty"`
	Acknowledged bool  `json:",omitempty"`
	// ThreadUnknown is set if an event does not say whether it is in a thread. Its id is then unique among all remarks.
	ThreadUnknown bool `json:",omitempty"`
}

// Ref names the comment's remark.
func (c Comment) Ref() Ref { return Ref{ID: c.ID, InThread: c.Thread != 0} }

// A Command is a line such as "/lensgate waive 1a2b3c4d it is test data".
type Command struct{ Verb, Rest string }

// IsRequest reports whether the command asks for a model's answer.
func (c Command) IsRequest() bool { return c.Verb == "ask" || c.Verb == "dispute" }

// Comment reads the commands of a remark. thread is 0 if it is in none.
func (r Remark) Comment(thread int64) Comment {
	return Comment{
		ID: r.ID, Author: r.Author, At: r.At, Edited: r.Edited, Commands: parseCommands(r.Body),
		Thread: thread, Bot: r.Bot, Acknowledged: r.Acknowledged,
	}
}

// parseCommands reads the lines with which a comment opens. One further down may be a quotation,
// or advice to someone else. If the last is a question or a dispute, the rest belongs to it.
func parseCommands(body string) []Command {
	const most, longest = 50, 1000
	var found []Command
	join := func(words []string) string {
		text := strings.TrimSpace(strings.Join(words, " "))
		return strings.ToValidUTF8(text[:min(len(text), longest)], "")
	}
	// What a person sends through lensgate ends with a hidden mark, which is no part of a question.
	rest, _, _ := strings.Cut(strings.TrimPrefix(body, "\uFEFF"), "\n<!-- lensgate:sent ")
	for line := range strings.Lines(rest) {
		words := strings.Fields(line)
		if len(words) > 0 && (!strings.EqualFold(words[0], "/lensgate") || len(found) == most) {
			break
		}
		rest = rest[len(line):]
		if len(words) > 0 {
			words = append(words, "") // A bare "/lensgate" gets an empty verb.
			found = append(found, Command{strings.ToLower(words[1]), join(words[2:])})
		}
	}
	last := len(found) - 1
	if last >= 0 && found[last].IsRequest() {
		found[last].Rest = join(strings.Fields(found[last].Rest + " " + rest))
	}
	return found
}
