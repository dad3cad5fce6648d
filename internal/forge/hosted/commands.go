package hosted

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/review/regions"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/state/store"
	"github.com/lensgate/lensgate/pipeline"
)

func (r *run) canWrite(ctx context.Context, login string) (bool, error) {
	allowed, asked := r.writers[login]
	if !asked && login != "" {
		var err error
		if allowed, err = r.Forge.CanWrite(ctx, login); err != nil {
			return false, fmt.Errorf("ask for the permission of %s: %w", login, err)
		}
		r.writers[login] = allowed
		if !allowed {
			r.Log(pipeline.Event{Detail: "ignored the commands of " + login + ", who has no write access"})
		}
	}
	return allowed, nil
}

// recordCommands records the decisions in the pull request's comments that are not
// yet recorded, and returns the resulting state. It reads them all on every run, since
// the run that a comment started may have been cancelled. On the last reading it
// says why it could not carry a command out.
func (r *run) recordCommands(ctx context.Context, last bool) (*journal.State, error) {
	state, err := r.engine.Journal.Load(ctx)
	if err != nil || r.pull == nil {
		return state, err
	}
	remarks, err := r.Forge.Comments(ctx, r.pull.Number)
	var comments []forge.Comment
	for _, remark := range remarks {
		comments = append(comments, remark.Comment(0))
	}
	if err != nil {
		r.warn("the pull request's comments could not be read, so a recent decision may be missing (%v)", err)
	}
	fresh := r.event.Comment
	if fresh != nil { // as it was written, whatever has been done to it since
		comments = append(slices.DeleteFunc(comments, func(c forge.Comment) bool { return c.ID == fresh.ID }), *fresh)
	}
	for _, comment := range comments {
		isFresh := fresh != nil && comment.ID == fresh.ID
		for _, command := range comment.Commands {
			events, err := r.interpret(ctx, state, comment, command, isFresh)
			if store.IsFailure(err) {
				return nil, err
			}
			if err != nil && last && isFresh {
				r.warn("/lensgate %s by %s was not carried out: %v", command.Verb, comment.Author, err)
			}
			if err := r.record(ctx, state, events); err != nil {
				return nil, err
			}
		}
	}
	return r.engine.Journal.Load(ctx)
}

func stampOf(comment forge.Comment) journal.Stamp {
	return journal.Stamp{At: comment.At, By: comment.Author, Comment: comment.ID}
}

// decisionOf returns the kind of event that a command records: nil for a command that
// records none, and false for an unknown one.
func decisionOf(verb string) (journal.Event, bool) {
	decision, known := map[string]journal.Event{
		"review": nil, "waive": journal.Waived{}, "allow": journal.Allowed{}, "answer": journal.Answered{},
		"sign-off": journal.SignedOff{}, "unsign": journal.Unsigned{}, "owner": journal.Owned{}, "name": journal.Named{},
	}[verb]
	return decision, known
}

// carriedOut reports whether a comment has made a decision of some kind, about the
// finding or the region id if it is about one.
func carriedOut(state *journal.State, comment forge.Comment, kind, id string) bool {
	return slices.ContainsFunc(state.Events, func(event journal.Event) bool {
		if event.Kind() != kind || event.Stamped().Comment != comment.ID {
			return false
		}
		switch e := event.(type) {
		case journal.Waived:
			return strings.HasPrefix(e.Finding, strings.ToLower(id))
		case journal.RegionEvent:
			return e.Marked().Region == regions.Slug(id)
		}
		return true
	})
}

// interpret returns the decisions that one command makes.
func (r *run) interpret(ctx context.Context, state *journal.State, comment forge.Comment, command forge.Command, fresh bool) ([]journal.Event, error) {
	decision, known := decisionOf(command.Verb)
	_, onRegion := decision.(journal.RegionEvent)
	id, reason, _ := strings.Cut(command.Rest, " ")
	id = strings.Trim(id, "`<>:,")
	switch {
	case !known:
		return nil, errors.New("the commands are review, waive ID REASON, allow REASON, answer TEXT, and for a region sign-off ID, unsign ID, owner ID TEXT and name ID TEXT")
	case decision == nil || carriedOut(state, comment, decision.Kind(), id) || comment.Edited && !fresh:
		return nil, nil
	case onRegion && id == "":
		return nil, errors.New("it needs the id of a region; comment again with one")
	case command.Rest == "" || command.Verb == "waive" && reason == "":
		return nil, errors.New("it needs a reason; comment again with one")
	}
	if allowed, err := r.canWrite(ctx, comment.Author); !allowed {
		return nil, err
	}

	if command.Verb == "waive" {
		f, ok := r.engine.FindFinding(ctx, state, id)
		if !ok {
			f, ok = app.Find(r.earlier.Findings, id)
		}
		if !ok {
			return nil, fmt.Errorf("no single finding has the id %q", id)
		}
		waiver := app.Waiver(f)
		waiver.By = comment.Author
		waiver.At = comment.At
		waiver.Comment = comment.ID
		waiver.Reason = reason
		return []journal.Event{waiver}, nil
	}
	if (!onRegion || command.Verb == "sign-off") && !r.wasHead(comment, fresh) {
		return nil, errors.New("the head moved after the comment was written; read the new commits, and comment again")
	}
	if onRegion {
		return r.mark(ctx, state, app.MarkVerb(command.Verb), id, reason, comment, fresh)
	}
	if command.Verb == "allow" {
		subject, err := r.engine.Subject(ctx, r.target)
		if err != nil {
			return nil, err
		}
		return []journal.Event{journal.Allowed{Stamp: stampOf(comment), Content: subject.Content, Reason: command.Rest}}, nil
	}
	var answers []journal.Event
	for _, question := range state.OpenQuestions() {
		if fresh || askedBefore(state, question, comment) {
			answers = append(answers, journal.Answered{Stamp: stampOf(comment), Question: question, Text: command.Rest})
		}
	}
	if answers == nil {
		return nil, errors.New("no question is open")
	}
	return answers, nil
}

// wasHead reports whether this head is the one that a comment's author was
// looking at. It goes by GitHub's clock: a commit's date is its author's to choose.
func (r *run) wasHead(comment forge.Comment, fresh bool) bool {
	if r.event.Before != "" || r.head != r.pull.Head {
		return false // this very event moved it
	}
	if first := r.earlier.firstCheck; !first.IsZero() && !first.After(comment.At) {
		return true
	}
	pushed := r.pull.HeadRepoPushed
	return !pushed.After(comment.At) && (fresh || !pushed.IsZero())
}

// askedBefore keeps an old answer from being taken for that of a new question.
func askedBefore(state *journal.State, question string, comment forge.Comment) bool {
	for _, rep := range state.Reviews {
		if slices.Contains(rep.Questions, question) {
			return rep.StartedAt.Before(comment.At)
		}
	}
	return false
}
