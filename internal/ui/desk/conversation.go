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

// A Conversation is what the forge has on the change.
type Conversation struct {
	Host, Repository string
	Pull             *forge.Pull // nil if there is none
	Login            string      // whose token it is; "" if that is unknown
	comments.Discussion
	// ResolvedUnknown says why it is not known which threads are resolved, or is "".
	ResolvedUnknown string
	// Absent says why there is no pull request, or why this may be out of date.
	Absent string
	// Failed is set if the forge could not be asked. The rest is then what it said before.
	Failed bool

	client         forge.Forge
	commentCommand func(number int, body string) string
}

// forgeTimeout is how long the forge has to answer a question.
const forgeTimeout = 20 * time.Second

// forgeCache keeps what the forge last said, so that not every page has to ask it.
type forgeCache struct {
	// mu is held while the forge is being asked.
	mu    sync.Mutex
	asked time.Time
	// isStale is set when the next question must go to the forge, however lately it was asked.
	isStale atomic.Bool

	known struct {
		sync.Mutex
		Conversation
	}
}

// LastConversation returns what the forge last said, without asking it.
func (d *Desk) LastConversation() Conversation {
	d.forge.known.Lock()
	defer d.forge.known.Unlock()
	return d.forge.known.Conversation
}

// Conversation asks the forge, unless it has been asked lately. If that fails, what
// it said before stands, with a note.
func (d *Desk) Conversation(ctx context.Context) Conversation {
	h := &d.forge
	h.mu.Lock()
	defer h.mu.Unlock()
	wasStale := h.isStale.Swap(false)
	if !wasStale && time.Since(h.asked) < d.AskEvery {
		return d.LastConversation()
	}
	ctx, cancel := context.WithTimeout(ctx, forgeTimeout)
	defer cancel()
	c, err := d.fetchConversation(ctx)
	h.asked = time.Now()
	if err != nil {
		c = d.LastConversation()
		c.Absent = "the forge could not be asked, so threads may be missing: " + err.Error()
		c.Failed = true
	}
	h.known.Lock()
	defer h.known.Unlock()
	h.known.Conversation = c
	return c
}

// markForgeStale makes the next [Desk.Conversation] ask the forge.
func (d *Desk) markForgeStale() { d.forge.isStale.Store(true) }

func (d *Desk) fetchConversation(ctx context.Context) (c Conversation, err error) {
	remote, err := d.Forge(ctx, d.Engine().Change.Repository)
	c.Host, c.Repository, c.Absent = remote.Host, remote.Repository, remote.Absent
	if err != nil || c.Absent != "" {
		return c, err
	}
	client := remote.Forge
	c.client, c.commentCommand = client, remote.CommentCommand
	if d.Pull > 0 {
		c.Pull, err = client.Pull(ctx, d.Pull)
	} else {
		c.Pull, err = client.LatestPull(ctx, d.Branch)
		if err == nil && c.Pull == nil {
			c.Absent = fmt.Sprintf("%s has no pull request in %s; name one with --pull", d.Branch, c.Repository)
		}
	}
	if err != nil || c.Pull == nil {
		return c, err
	}
	c.Login = d.LastConversation().Login
	if c.Login == "" {
		c.Login = client.Self(ctx)
	}
	c.Discussion, err = comments.Discuss(ctx, client, c.Pull.Number, c.Login)
	if lister, ok := client.(forge.ResolvedLister); ok && len(c.Threads) > 0 {
		resolved, err := lister.ResolvedThreads(ctx, c.Pull.Number)
		if err != nil {
			c.ResolvedUnknown = "the forge does not say which threads are resolved: " + err.Error()
		}
		for i, t := range c.Threads {
			c.Threads[i].Resolved = slices.Contains(resolved, t.ID)
		}
	}
	return c, err
}

// requirePull asks the forge now, and returns an error unless it answers with a pull request.
func (d *Desk) requirePull(ctx context.Context) (Conversation, error) {
	d.markForgeStale()
	c := d.Conversation(ctx)
	if c.Pull == nil || c.Failed {
		return c, errors.New(c.Absent)
	}
	return c, nil
}

// SetReading sets or clears the local mark that says that the change is being read.
func (d *Desk) SetReading(ctx context.Context, on bool) error {
	pull := d.LastConversation().Pull
	if on && pull != nil && pull.Merged {
		return errors.New("the pull request has been merged, so it cannot be marked as being read")
	}
	return d.Mark(ctx, Flags, on, beingRead)
}

var plainLogin = regexp.MustCompile(`^[\w-]+$`)

// ReadingMark reports whether the change is marked as being read, and a command by which the reader may
// tell others. lensgate never runs it.
func (d *Desk) ReadingMark(ctx context.Context) (on bool, command string) {
	flags, _ := d.Marks(ctx, Flags)
	c, who := d.LastConversation(), "I am"
	if plainLogin.MatchString(c.Login) {
		who = c.Login + " is"
	}
	if flags[beingRead] && c.Pull != nil {
		command = c.commentCommand(c.Pull.Number, who+" reading this now")
	}
	return flags[beingRead], command
}

// Notices returns what the reader should be told once the pull request is merged. Each notice is given once,
// so it is given only if the mark that records that could be stored.
func (d *Desk) Notices(ctx context.Context, c Conversation) (notices []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if c.Pull == nil || !c.Pull.Merged {
		return nil
	}
	flags, flagsErr := d.Marks(ctx, Flags)
	if flags[beingRead] {
		if err := d.Mark(ctx, Flags, false, beingRead); err == nil {
			notices = append(notices, fmt.Sprintf("Pull request %d was merged while you were reading it.", c.Pull.Number))
		}
	}
	offered := fmt.Sprint(captureOffered, c.Pull.Number)
	if flagsErr == nil && len(c.Threads) > 0 && !flags[offered] {
		if err := d.Mark(ctx, Flags, true, offered); err == nil {
			notices = append(notices, fmt.Sprintf("Pull request %d is merged, and its %d thread(s) are only on the forge. "+
				"To keep them with the code, run: lensgate notes capture", c.Pull.Number, len(c.Threads)))
		}
	}
	return notices
}
