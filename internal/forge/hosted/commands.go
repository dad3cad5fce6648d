package hosted

import (
	"context"
	"fmt"
	"slices"

	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/forge/comments"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/state/store"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

func (r *run) canWrite(ctx context.Context, login string) (bool, error) {
	allowed, asked := r.writers[login]
	if !asked && login != "" {
		var err error
		allowed, err = r.Forge.CanWrite(ctx, login)
		if err != nil {
			return false, fmt.Errorf("ask for the permission of %s: %w", login, err)
		}
		r.writers[login] = allowed
		if !allowed {
			r.Log(pipeline.Event{Detail: "ignored the commands of " + login + ", who has no write access"})
		}
	}
	return allowed, nil
}

// A receivedComment is one whose commands this run has read.
type receivedComment struct {
	forge.Comment
	denied bool    // its author has no write access
	errors []error // for each command, why it was not carried out
}

// An invalidCommand is the error of a command that no run could carry out.
type invalidCommand struct{ error }

// isTrigger reports whether a comment is the one that started this run.
func (r *run) isTrigger(c forge.Comment) bool {
	return r.event.Comment != nil && r.event.Comment.Ref() == c.Ref()
}

// readCommands returns the comments that give commands, oldest first.
func (r *run) readCommands(ctx context.Context) (all []forge.Comment, err error) {
	if r.Comments {
		var page *comments.Page
		page, err = r.poster(ctx).Read(ctx)
		all = slices.Clone(page.Commands)
		if err == nil {
			r.page = page
		}
	} else {
		var remarks []forge.Remark
		remarks, err = r.Forge.Comments(ctx, r.pull.Number)
		for _, remark := range remarks {
			all = append(all, remark.Comment(0))
		}
	}
	trigger := r.event.Comment
	if err != nil && trigger != nil && trigger.Thread != 0 {
		r.Unposted = true // Without its thread, it is not known which finding the command is about.
		return nil, err
	}
	if trigger != nil && !r.page.IsForAnother(*trigger) {
		written := *trigger // The event has the comment as it was written, even if it has been edited since.
		reacted := slices.ContainsFunc(all, func(c forge.Comment) bool { return r.isTrigger(c) && c.Acknowledged })
		written.Acknowledged = reacted && r.page.HasReplyTo(written) // a reaction alone may be anyone's
		all = append(slices.DeleteFunc(all, r.isTrigger), written)
	}
	isIgnored := func(c forge.Comment) bool { return len(c.Commands) == 0 || c.Bot && c.Thread != 0 }
	return slices.DeleteFunc(all, isIgnored), err
}

// recordCommands records the decisions in the pull request's comments that are not
// yet recorded, and returns the resulting state. It reads them all on every run, since
// the run that a comment started may have been cancelled. Only the first of a run's
// readings takes up asks and disputes.
func (r *run) recordCommands(ctx context.Context, first bool) (*journal.State, error) {
	state, err := r.loadVetted(ctx)
	if err != nil || r.pull == nil {
		return state, err
	}
	all, err := r.readCommands(ctx)
	if err != nil {
		r.warn("the pull request's comments could not be read, so a recent decision may be missing (%v)", err)
	}
	for _, comment := range all {
		allowed, err := r.canWrite(ctx, comment.Author)
		if err != nil {
			r.warn("the commands of %s were left to a later run (%v)", comment.Author, err)
			continue
		}
		i := slices.IndexFunc(r.received, func(h receivedComment) bool { return h.Ref() == comment.Ref() })
		if i < 0 {
			i = len(r.received)
			added := receivedComment{Comment: comment, denied: !allowed, errors: make([]error, len(comment.Commands))}
			r.received = append(r.received, added)
		}
		if allowed {
			if err := r.carryOut(ctx, state, r.received[i], first); err != nil {
				return nil, err
			}
		}
	}
	return r.loadVetted(ctx)
}

// carryOut carries out a comment's commands, and notes in h why any was not. Only the store's failure is an error.
func (r *run) carryOut(ctx context.Context, state *journal.State, h receivedComment, first bool) error {
	if h.Edited && !r.isTrigger(h.Comment) {
		return nil
	}
	for i, command := range h.Commands {
		if command.IsRequest() {
			if first && !h.Bot {
				h.errors[i] = r.takeRequest(ctx, state, h.Comment, command)
			}
			continue
		}
		events, err := r.interpret(ctx, state, h.Comment, command)
		if err == nil {
			err = r.admitDecisions(ctx, state, events)
		}
		if store.IsFailure(err) {
			return err
		}
		h.errors[i] = err
		if err != nil {
			continue
		}
		if err := r.appendMissing(ctx, state, events); err != nil {
			return err
		}
	}
	return nil
}

// warnOfCommands says why the commands that started this run were not carried out.
// A retry that holds may have been meant for any of them.
func (r *run) warnOfCommands() {
	forAll := r.NeedsManualRetry && r.Gate.Decision == report.Hold
	for _, h := range r.received {
		switch {
		case forAll && h.denied:
			r.warn("/lensgate %.40s by %s was not carried out: they have no write access", h.Commands[0].Verb, h.Author)
		case forAll && h.Edited:
			r.warn("/lensgate %.40s by %s is not read, since its comment was edited; write a new one",
				h.Commands[0].Verb, h.Author)
		}
		for i, err := range h.errors {
			if err != nil && (forAll || r.isTrigger(h.Comment)) {
				r.warn("/lensgate %s by %s was not carried out: %v", h.Commands[i].Verb, h.Author, err)
			}
		}
	}
}
