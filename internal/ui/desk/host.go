package desk

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/forge/comments"
)

// A Conversation is what the host has on the change.
type Conversation struct {
	Host, Repository string
	Pull             *forge.Pull // nil if there is none
	Login            string      // whose token it is; "" if that is unknown
	comments.Discussion
	// ResolvedUnknown says why it is not known which threads are resolved, or is "".
	ResolvedUnknown string
	// Absent says why there is no pull request, or why this may be out of date.
	Absent string
	Failed bool

	client         forge.Forge
	commentCommand func(number int, body string) string
}

// patience is how long the host has to answer a question.
const patience = 20 * time.Second

type host struct {
	// mu is held while the host is being asked.
	mu    sync.Mutex
	asked time.Time
	// isStale is set when the next question must go to the host, however lately it was asked.
	isStale atomic.Bool

	known struct {
		sync.Mutex
		Conversation
	}
}

// Known returns what the host last said, without asking it.
func (d *Desk) Known() Conversation {
	d.host.known.Lock()
	defer d.host.known.Unlock()
	return d.host.known.Conversation
}

// Conversation asks the host, unless it has been asked lately. If that fails, what
// it said before stands, with a note.
func (d *Desk) Conversation(ctx context.Context) Conversation {
	h := &d.host
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.isStale.Swap(false) && time.Since(h.asked) < d.AskEvery {
		return d.Known()
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	c, err := d.ask(ctx)
	if h.asked = time.Now(); err != nil {
		c = d.Known()
		c.Absent, c.Failed = "the host could not be asked, so threads may be missing: "+err.Error(), true
	}
	h.known.Lock()
	defer h.known.Unlock()
	h.known.Conversation = c
	return c
}

// afresh has the next [Desk.Conversation] ask the host.
func (d *Desk) afresh() { d.host.isStale.Store(true) }

func (d *Desk) ask(ctx context.Context) (c Conversation, err error) {
	remote, err := d.Forge(ctx, d.Engine().Change.Repository)
	c.Host, c.Repository, c.Absent = remote.Host, remote.Repository, remote.Absent
	if err != nil || c.Absent != "" {
		return c, err
	}
	client := remote.Forge
	c.client, c.commentCommand = client, remote.CommentCommand
	if d.Pull > 0 {
		c.Pull, err = client.Pull(ctx, d.Pull)
	} else if c.Pull, err = client.LatestPull(ctx, d.Branch); err == nil && c.Pull == nil {
		c.Absent = fmt.Sprintf("%s has no pull request in %s; name one with --pull", d.Branch, c.Repository)
	}
	if err != nil || c.Pull == nil {
		return c, err
	}
	if c.Login = d.Known().Login; c.Login == "" {
		c.Login = client.Self(ctx)
	}
	c.Discussion, err = comments.Discuss(ctx, client, c.Pull.Number, c.Login)
	if lister, ok := client.(forge.ResolvedLister); ok && len(c.Threads) > 0 {
		resolved, err := lister.ResolvedThreads(ctx, c.Pull.Number)
		if err != nil {
			c.ResolvedUnknown = "the host does not say which threads are resolved: " + err.Error()
		}
		for i, t := range c.Threads {
			c.Threads[i].Resolved = slices.Contains(resolved, t.ID)
		}
	}
	return c, err
}

// needPull returns the pull request as it is at this moment.
func (d *Desk) needPull(ctx context.Context) (Conversation, error) {
	d.afresh()
	c := d.Conversation(ctx)
	if c.Pull == nil || c.Failed {
		return c, errors.New(c.Absent)
	}
	return c, nil
}

// SetReading sets or clears the local mark that says that the change is being read.
func (d *Desk) SetReading(ctx context.Context, on bool) error {
	if pull := d.Known().Pull; on && pull != nil && pull.Merged {
		return errors.New("the pull request has been merged, so it cannot be marked as being read")
	}
	return d.Mark(ctx, Flags, on, reading)
}

var plainLogin = regexp.MustCompile(`^[\w-]+$`)

// Reading reports whether the mark is set, and a command by which the reader may
// tell others. lensgate never runs it.
func (d *Desk) Reading(ctx context.Context) (on bool, command string) {
	flags, _ := d.Marks(ctx, Flags)
	c, who := d.Known(), "I am"
	if plainLogin.MatchString(c.Login) {
		who = c.Login + " is"
	}
	if flags[reading] && c.Pull != nil {
		command = c.commentCommand(c.Pull.Number, who+" reading this now")
	}
	return flags[reading], command
}

// Notices returns what a merge calls for. Each is given once.
func (d *Desk) Notices(ctx context.Context, c Conversation) (notices []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if c.Pull == nil || !c.Pull.Merged {
		return nil
	}
	flags, err := d.Marks(ctx, Flags)
	if flags[reading] && d.Mark(ctx, Flags, false, reading) == nil {
		notices = append(notices, fmt.Sprintf("Pull request %d was merged while you were reading it.", c.Pull.Number))
	}
	if once := fmt.Sprint(offered, c.Pull.Number); err == nil && len(c.Threads) > 0 && !flags[once] && d.Mark(ctx, Flags, true, once) == nil {
		notices = append(notices, fmt.Sprintf("Pull request %d is merged, and its %d thread(s) are only on the host. To keep them with the code, run: lensgate notes capture", c.Pull.Number, len(c.Threads)))
	}
	return notices
}
