package forge

import (
	"context"
	"regexp"
	"strings"
	"time"
)

// Pulls finds and describes pull requests.
type Pulls interface {
	// Pull returns a pull request as it is now.
	Pull(ctx context.Context, number int) (*Pull, error)
	// PullFor returns the open pull request of a branch of this repository, or nil.
	PullFor(ctx context.Context, branch string) (*Pull, error)
	// LatestPull is PullFor for the newest one, open or not.
	LatestPull(ctx context.Context, branch string) (*Pull, error)
	// PullAt returns an open pull request with some head, from any repository, or nil.
	PullAt(ctx context.Context, commit string) (*Pull, error)
	// SetBody replaces the description. It is not conditional, so read it just before.
	SetBody(ctx context.Context, number int, body string) error
}

// A Pull is a pull request.
type Pull struct {
	Number         int
	Title, Body    string
	Author         string // "" if unknown
	Bot, Draft     bool
	Fork, Closed   bool
	Merged         bool
	Labels         []string
	Head, Branch   string
	BaseTip, Base  string    // the base's commit, which may be out of date, and its branch
	HeadRepoPushed time.Time // the last push to any branch of the head's repository
	// PushTimeUnknown is set on a forge that does not tell HeadRepoPushed.
	PushTimeUnknown bool `json:",omitempty"`
}

const sectionStart, sectionEnd = "<!-- lensgate:start -->", "<!-- lensgate:end -->"

// findSection finds our part of a description: the last pair of marks that are alone
// on their lines. If there is none, it is the empty span at the end.
func findSection(body string) (start, end int) {
	start, end = len(body), len(body)
	open, offset := -1, 0
	for line := range strings.Lines(body) {
		mark := strings.TrimRight(line, "\r\n")
		switch {
		case mark == sectionStart:
			open = offset
		case mark == sectionEnd && open >= 0:
			start, end = open, offset+len(mark)
			open = -1
		}
		offset += len(line)
	}
	return start, end
}

// Description returns what the author wrote.
func (p *Pull) Description() string {
	start, end := findSection(p.Body)
	return strings.TrimSpace(p.Body[:start] + p.Body[end:])
}

var fenced = regexp.MustCompile("(?s)(```|~~~).*(```|~~~)")

// Blocks returns the description from its first fence to its last: where a walkthrough can be.
func (p *Pull) Blocks() string { return fenced.FindString(p.Description()) }

// WithSection returns the body with text in our section, and every other byte as it was.
func (p *Pull) WithSection(text string) string {
	start, end := findSection(p.Body)
	before := p.Body[:start]
	if start == end && before != "" {
		before += "\n\n"
	}
	return before + sectionStart + "\n" + strings.TrimSpace(text) + "\n" + sectionEnd + p.Body[end:]
}
