package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/review/rules"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// Subject identifies the target's content and lists its files.
func (e *Engine) Subject(ctx context.Context, t Target) (gate.Subject, error) {
	return pipeline.Subject(ctx, e.targetRequest(t))
}

// subjectIn is Subject, with the target's regions and the change's findings as they are on it.
func (e *Engine) subjectIn(ctx context.Context, t Target, state *journal.State) (gate.Subject, error) {
	req := e.targetRequest(t)
	req.Rules, req.MinSeverity, req.Regions = rules.Builtin{}, e.Config.MinSeverity, state.Regions.Partition
	req.Policy, req.History = e.policy(state), state.History
	e.withIndex(&req)
	return pipeline.Subject(ctx, req)
}

// subjectAndState returns the target as it stands in the change's present state, and that state.
func (e *Engine) subjectAndState(ctx context.Context, t Target) (gate.Subject, *journal.State, error) {
	state, err := e.Journal.Load(ctx)
	if err != nil {
		return gate.Subject{}, nil, err
	}
	subject, err := e.subjectIn(ctx, t, state)
	return subject, state, err
}

// Gate says whether the target may be accepted now.
func (e *Engine) Gate(ctx context.Context, t Target) (report.Gate, error) {
	judgement, err := e.Judge(ctx, t)
	return judgement.Gate, err
}

// Allow records a person's decision to accept the target's present content.
func (e *Engine) Allow(ctx context.Context, t Target, by, reason string) error {
	subject, err := e.Subject(ctx, t)
	if err != nil {
		return err
	}
	return e.Journal.Append(ctx, journal.Allowed{Stamp: journal.Stamp{By: by}, Content: subject.Content, Reason: reason})
}

// Waive releases one finding, named by its id or the start of it.
func (e *Engine) Waive(ctx context.Context, id, by, reason string, until time.Time) (journal.Waived, error) {
	state, err := e.Journal.Load(ctx)
	if err != nil {
		return journal.Waived{}, err
	}
	f, ok := e.FindFinding(ctx, state, id)
	if !ok {
		return journal.Waived{}, unknownFinding(id)
	}
	waiver := Waiver(f)
	waiver.By = by
	waiver.At = time.Now().UTC().Truncate(time.Second)
	waiver.Reason = reason
	waiver.Until = until
	return waiver, e.Journal.Append(ctx, waiver)
}

func unknownFinding(id string) error {
	return fmt.Errorf("no single finding of this change has the id %q; lensgate show lists them", id)
}

// Waiver starts the event that waives f, with enough of the finding to recognize it later.
func Waiver(f report.Finding) journal.Waived {
	waiver := report.Waiver{Finding: f.ID, Title: f.Title, File: f.File, Anchor: f.Anchor, Severity: f.Severity}
	return journal.Waived{Waiver: waiver}
}

// FindFinding returns a finding as it was last listed, by its id or the start of it. A
// rule's finding that only the gate has seen, after a rebase, is in no report.
func (e *Engine) FindFinding(ctx context.Context, state *journal.State, id string) (report.Finding, bool) {
	var all []report.Finding
	for _, r := range state.Reviews {
		if f, ok := Find(slices.Concat(r.Findings, findingsOf(r.Tracked)), id); ok {
			all = append(all, f)
		}
	}
	all = append(all, findingsOf(state.Recovered)...)
	if f, ok := Find(all, id); ok || e.Head == nil {
		return f, ok
	}
	target, err := e.Head(ctx)
	if err != nil {
		return report.Finding{}, false
	}
	subject, _ := e.subjectIn(ctx, target, state) // After an error, the finding is reported as unknown.
	return Find(append(all, findingsOf(subject.Tracked)...), id)
}

func findingsOf(tracked []report.TrackedFinding) (findings []report.Finding) {
	for _, t := range tracked {
		findings = append(findings, t.Finding)
	}
	return findings
}

// Find returns the last wording of the one finding whose id starts with prefix.
func Find(findings []report.Finding, prefix string) (report.Finding, bool) {
	const shortest = 4
	var found report.Finding
	for _, f := range findings {
		if len(prefix) < shortest || !strings.HasPrefix(f.ID, strings.ToLower(prefix)) {
			continue
		}
		if found.ID != "" && found.ID != f.ID {
			return report.Finding{}, false
		}
		found = f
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
		answer := journal.Answered{Stamp: journal.Stamp{By: by}, Question: question, Text: text}
		if err := e.Journal.Append(ctx, answer); err != nil {
			return nil, err
		}
	}
	return questions, nil
}

// Unwaived returns a report's findings less those that a waiver now covers, and those refuted.
func Unwaived(r *report.Report, state *journal.State) []report.Finding {
	now := report.Report{Findings: slices.Clone(r.Findings)}
	now.ApplyWaivers(state.Waivers, time.Now())
	return slices.DeleteFunc(now.Findings, func(f report.Finding) bool { return f.Waived || f.Refuted() })
}
