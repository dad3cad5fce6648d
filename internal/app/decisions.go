package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/journal"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// Gate says whether the target may be accepted now.
func (e *Engine) Gate(ctx context.Context, t Target) (report.Gate, error) {
	subject, err := pipeline.Subject(ctx, e.targetRequest(t))
	if err != nil {
		return report.Gate{}, err
	}
	state, err := e.Journal.Load(ctx)
	if err != nil {
		return report.Gate{}, err
	}
	if state.Closed {
		return report.Gate{}, errClosed
	}
	return gate.Decide(e.policy(state), subject, state.History, time.Now()), nil
}

// Allow records a person's decision to accept the target's present content.
func (e *Engine) Allow(ctx context.Context, t Target, by, reason string) error {
	subject, err := pipeline.Subject(ctx, e.targetRequest(t))
	if err != nil {
		return err
	}
	return e.Journal.Append(ctx, journal.Event{Kind: journal.Allowed, Content: subject.Content, By: by, Text: reason})
}

// Waive releases one finding, named by its id or the start of it.
func (e *Engine) Waive(ctx context.Context, id, by, reason string, until time.Time) (journal.Event, error) {
	state, err := e.Journal.Load(ctx)
	if err != nil {
		return journal.Event{}, err
	}
	f, ok := findFinding(state, id)
	if !ok {
		return journal.Event{}, fmt.Errorf("no single finding of this change has the id %q; lensgate show lists them", id)
	}
	waiver := journal.Event{Kind: journal.Waived, Finding: f.ID, Title: f.Title, By: by, Text: reason, Until: until, At: time.Now().UTC().Truncate(time.Second)}
	return waiver, e.Journal.Append(ctx, waiver)
}

// findFinding returns the latest wording of the one finding whose id starts with prefix.
func findFinding(state *journal.State, prefix string) (report.Finding, bool) {
	const shortest = 4
	var found report.Finding
	for _, r := range state.Reviews {
		for _, f := range r.Findings {
			if len(prefix) < shortest || !strings.HasPrefix(f.ID, strings.ToLower(prefix)) {
				continue
			}
			if found.ID != "" && found.ID != f.ID {
				return report.Finding{}, false
			}
			found = f
		}
	}
	return found, found.ID != ""
}

// Answer records a person's answer to the open questions, and returns them.
func (e *Engine) Answer(ctx context.Context, by, text string) ([]string, error) {
	state, err := e.Journal.Load(ctx)
	if err != nil {
		return nil, err
	}
	questions := state.OpenQuestions()
	if len(questions) == 0 {
		return nil, errors.New("no review of this change is waiting for an answer")
	}
	for _, question := range questions {
		if err := e.Journal.Append(ctx, journal.Event{Kind: journal.Answered, Question: question, By: by, Text: text}); err != nil {
			return nil, err
		}
	}
	return questions, nil
}

// Unwaived returns a report's findings less those that a waiver now covers.
func Unwaived(r *report.Report, state *journal.State) []report.Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f report.Finding) bool {
		return slices.ContainsFunc(state.Waivers, func(w report.Waiver) bool { return w.Finding == f.ID && w.InForce(time.Now()) })
	})
}
