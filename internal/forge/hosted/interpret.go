package hosted

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/review/regions"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/report"
)

// findFinding also knows the findings of a review whose report is lost.
func (r *run) findFinding(ctx context.Context, state *journal.State, id string) (report.Finding, bool) {
	if f, ok := r.engine.FindFinding(ctx, state, id); ok {
		return f, true
	}
	return app.Find(r.earlier.Findings, id)
}

var idOrItsStart = regexp.MustCompile(`^[0-9a-fA-F]{4,8}$`)

// looksLikeID tells an id from a word such as "added", and from a number.
func looksLikeID(word string) bool {
	const whole = 8
	mixed := strings.ContainsAny(word, "0123456789") && strings.ContainsAny(word, "abcdefABCDEF")
	return idOrItsStart.MatchString(word) && (mixed || len(word) == whole)
}

// splitID returns the id that a command is about, and the rest of its text. In a finding's
// thread that is the thread's, unless the command starts with an id. A mistyped one must not
// have the thread's finding waived in its place.
func (r *run) splitID(
	ctx context.Context, state *journal.State, comment forge.Comment, command forge.Command,
) (id, rest string) {
	id, rest, _ = strings.Cut(command.Rest, " ")
	id = strings.Trim(id, "`<>:,")
	own := r.page.FindingOf(comment)
	if own == "" || command.Verb != "waive" && !command.IsRequest() {
		return id, rest
	}
	if command.Verb == "waive" && looksLikeID(id) {
		return id, rest
	}
	if idOrItsStart.MatchString(id) {
		_, known := r.findFinding(ctx, state, id)
		if known || strings.EqualFold(id, own) {
			return id, rest
		}
	}
	return own, command.Rest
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

// wasCarriedOut reports whether a comment has made a decision of some kind, about the
// finding or the region id if it is about one.
func wasCarriedOut(state *journal.State, comment forge.Comment, kind, id string) bool {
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
func (r *run) interpret(
	ctx context.Context, state *journal.State, comment forge.Comment, command forge.Command,
) ([]journal.Event, error) {
	decision, known := decisionOf(command.Verb)
	_, onRegion := decision.(journal.RegionEvent)
	id, reason := r.splitID(ctx, state, comment, command)
	switch {
	case !known:
		return nil, invalidCommand{errors.New("the commands are review, waive ID REASON, ask ID QUESTION, dispute ID REASON, " +
			"allow REASON, answer TEXT, and for a region sign-off ID, unsign ID, owner ID TEXT and name ID TEXT. " +
			"In a finding's thread, leave out its ID")}
	case decision == nil || wasCarriedOut(state, comment, decision.Kind(), id):
		return nil, nil
	case onRegion && id == "":
		return nil, invalidCommand{errors.New("it needs the id of a region; comment again with one")}
	case command.Rest == "" || command.Verb == "waive" && reason == "":
		return nil, invalidCommand{errors.New("it needs a reason; comment again with one")}
	}

	if command.Verb == "waive" {
		return r.waive(ctx, state, comment, id, reason)
	}
	if !onRegion || command.Verb == "sign-off" {
		if err := r.checkUnmoved(ctx, comment); err != nil {
			return nil, err
		}
	}
	if onRegion {
		return r.markRegion(ctx, state, app.MarkVerb(command.Verb), id, reason, comment)
	}
	if command.Verb == "allow" {
		subject, err := r.engine.Subject(ctx, r.target)
		if err != nil {
			return nil, err
		}
		return []journal.Event{journal.Allowed{Stamp: stampOf(comment), Content: subject.Content, Reason: command.Rest}}, nil
	}
	return r.answerQuestions(state, comment, command.Rest)
}

// waive returns a comment's waiver of the finding with some id.
func (r *run) waive(
	ctx context.Context, state *journal.State, comment forge.Comment, id, reason string,
) ([]journal.Event, error) {
	f, ok := r.findFinding(ctx, state, id)
	own := r.page.FindingOf(comment)
	if !ok && own != "" && own != id {
		return nil, fmt.Errorf("no single finding has the id %q; "+
			"for this thread's finding, start the reason with another word", id)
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

// answerQuestions returns a comment's answer to each open question that its author can have seen.
func (r *run) answerQuestions(state *journal.State, comment forge.Comment, text string) ([]journal.Event, error) {
	var answers []journal.Event
	for _, question := range state.OpenQuestions() {
		if r.isTrigger(comment) || wasAskedBefore(state, question, comment) {
			answers = append(answers, journal.Answered{Stamp: stampOf(comment), Question: question, Text: text})
		}
	}
	if answers == nil {
		return nil, errors.New("no question is open")
	}
	return answers, nil
}

// checkUnmoved returns an error unless the change is the one that a comment's author was looking at.
func (r *run) checkUnmoved(ctx context.Context, comment forge.Comment) error {
	if !r.wasHead(comment.At, r.isTrigger(comment)) {
		if r.pull.PushTimeUnknown {
			return errors.New("the head moved after the comment was written, or lensgate had yet to see it; " +
				"read it, and comment again")
		}
		return errors.New("the head moved after the comment was written; read the new commits, and comment again")
	}
	moved, err := r.movedSince(ctx, forge.Moment{ID: comment.ID, At: comment.At})
	if err != nil {
		return fmt.Errorf("it is not known whether the head has moved since the comment, "+
			"so it is left to a later run: %w", err)
	}
	if moved {
		return errors.New("the head or the base moved after the comment was written; " +
			"read the change as it is now, and comment again")
	}
	return nil
}

// wasHead reports whether this head had been pushed by the time of a comment or a label.
// It goes by the forge's clock: a commit's date is its author's to choose.
func (r *run) wasHead(at time.Time, isTrigger bool) bool {
	if r.event.Before != "" || r.head != r.pull.Head {
		return false // this very event moved it
	}
	firstCheck := r.earlier.firstCheck
	if !firstCheck.IsZero() && !firstCheck.After(at) {
		return true
	}
	pushed := r.pull.HeadRepoPushed
	return !r.pull.PushTimeUnknown && !pushed.After(at) && (isTrigger || !pushed.IsZero())
}

// movedSince reports whether the forge knows of a later push or a new base. [run.wasHead] alone is not
// enough: the author may have replaced this head with a harmless one, and brought it back since.
func (r *run) movedSince(ctx context.Context, since forge.Moment) (bool, error) {
	timeline, ok := r.Forge.(forge.Timeline)
	if !ok {
		return false, nil
	}
	return timeline.MovedSince(ctx, r.pull.Number, since)
}

// wasAskedBefore keeps an old answer from being taken for that of a new question.
func wasAskedBefore(state *journal.State, question string, comment forge.Comment) bool {
	for _, rep := range state.Reviews {
		if slices.Contains(rep.Questions, question) {
			return rep.StartedAt.Before(comment.At)
		}
	}
	return false
}
