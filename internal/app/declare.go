package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

const fixRounds = 2

// Declare runs the automatic review that follows when work is declared done. Content that
// was declared and read before is not read again: its report is returned, with
// the gate as it stands now.
func (e *Engine) Declare(ctx context.Context, job Job) (*report.Report, error) {
	var earlier *report.Report
	job.Automatic = true
	job.isRedundant = func(state *journal.State) bool {
		if len(job.SARIF) > 0 { // the results may be new, and the stored answers make the rest free
			return false
		}
		earlier = e.declaredBefore(ctx, job.Target, state)
		return earlier != nil
	}
	r, err := e.Review(ctx, job)
	if !errors.Is(err, errRedundant) {
		return r, err
	}
	e.emit(pipeline.Event{Detail: "this content was declared before, and is not read again; its review is " + earlier.ID})
	earlier.Gate, err = e.Gate(ctx, job.Target)
	return earlier, err
}

// declaredBefore returns the last review of a target's content, or nil if another could add to it.
func (e *Engine) declaredBefore(ctx context.Context, t Target, state *journal.State) (earlier *report.Report) {
	if !slices.ContainsFunc(state.Reviews, func(r *report.Report) bool { return r.Automatic }) {
		return nil
	}
	subject, err := e.subjectIn(ctx, t, state)
	if err != nil {
		return nil // The review will meet the same error, and report it.
	}
	declared := false
	for _, r := range state.Reviews {
		if r.Change.Content == subject.Content {
			earlier = r
			if r.Automatic && r.Verdict != report.Failed {
				declared = true
			}
		}
	}
	// The question is whether the content has been read, so whatever lets it pass unread is left out.
	policy, history := e.policy(state), state.History
	policy.Never, history.Overrides = false, nil
	g := gate.Decide(policy, subject, history, time.Now())
	if !declared || g.Incomplete || awaitsReading(g, subject.Tracked) {
		return nil
	}
	thresholds := policy.Thresholds(subject.Files)
	for i, f := range earlier.Findings {
		earlier.Findings[i].BlockAt = thresholds(f.File)
		if earlier.Findings[i].Blocks() && !f.Refuted() && earlier.Verdict == report.Clean {
			earlier.Verdict = report.NeedsWork
		}
	}
	addNewBlockers(earlier, subject.Tracked)
	earlier.ApplyWaivers(state.Waivers, time.Now())
	return earlier
}

// addNewBlockers adds to a stored report the blockers that the rules have found since its base moved.
func addNewBlockers(r *report.Report, tracked []report.TrackedFinding) {
	for _, t := range tracked {
		f := t.Finding
		listed := slices.ContainsFunc(r.Findings, func(other report.Finding) bool { return other.ID == f.ID })
		if listed || t.Status != report.StatusOpen || !f.Blocks() {
			continue
		}
		r.Findings = slices.Insert(r.Findings, 0, f)
		r.Tally.Given++
		r.Tally.Kept++
		if r.Verdict == report.Clean {
			r.Verdict = report.NeedsWork
		}
	}
}

// A Fixer is given a brief and edits the work tree. It returns the findings that
// it disputes, with its reasons.
type Fixer func(ctx context.Context, brief string) (disputes map[string]string, err error)

// RunFixRounds runs fix rounds after the automatic review r, each followed by the review
// next, until no blocker is left or the change is parked. It returns the last report.
func (e *Engine) RunFixRounds(ctx context.Context, r *report.Report, fix Fixer, next Job) (*report.Report, error) {
	next.Automatic = true
	for {
		state, err := e.Journal.Load(ctx)
		if err != nil {
			return r, err
		}
		findings := Unwaived(r, state)
		blocked := slices.ContainsFunc(findings, report.Finding.Blocks)
		switch {
		case r.Verdict == report.Failed || len(state.OpenQuestions()) > 0:
			return r, nil
		case !blocked && (state.Rounds > 0 || state.Direction != ""):
			return r, e.Journal.Append(ctx, journal.Settled{})
		case !blocked || state.Parked:
			return r, nil
		case state.Rounds >= fixRounds:
			if err := e.Journal.Append(ctx, journal.Parked{}); err != nil {
				return r, err
			}
			parked, err := e.Gate(ctx, next.Target)
			if err == nil {
				r.Gate = parked
			}
			return r, err
		}

		fixed, err := e.runFixer(ctx, state, state.Rounds+1, fix, render.Brief(r, findings, state.Direction))
		if !fixed {
			return r, err
		}
		again, err := e.Review(ctx, next)
		if again == nil {
			return r, err
		}
		r = again
		if err != nil {
			return r, err
		}
	}
}

// Fix runs the fixer once on the last review's findings, because a person asked. It uses
// up no automatic round.
func (e *Engine) Fix(ctx context.Context, fix Fixer) error {
	state, err := e.Journal.Load(ctx)
	if err != nil {
		return err
	}
	r := state.Latest()
	var findings []report.Finding
	if r != nil {
		findings = Unwaived(r, state)
	}
	if len(findings) == 0 {
		return errors.New("the last review left nothing to fix")
	}
	fixed, err := e.runFixer(ctx, state, state.Rounds, fix, render.Brief(r, findings, state.Direction))
	if err == nil && !fixed {
		err = errors.New("the fix ended early")
	}
	return err
}

// runFixer runs the fixer under the lease. A fixer that fails has used its round.
func (e *Engine) runFixer(ctx context.Context, before *journal.State, number int, fix Fixer, brief string) (bool, error) {
	start := journal.FixStarted{ID: journal.NewID(), Round: number}
	lease, err := e.acquire(ctx, start, true)
	if err != nil {
		return false, err
	}
	defer lease.Release()

	end := journal.FixEnded{ID: start.ID, Round: start.Round}
	if lease.State.Rounds != before.Rounds {
		err = errors.New("another process ran it first")
	} else {
		if number > before.Rounds {
			e.emit(pipeline.Event{Detail: fmt.Sprintf("fix round %d of %d", number, fixRounds)})
		}
		end.Before = e.snapshotWork(ctx)
		end.Disputes, err = fix(lease.Context, brief)
		end.After = e.snapshotWork(context.WithoutCancel(ctx))
	}
	if err != nil {
		end.Failure = err.Error()
		e.emit(pipeline.Event{Warning: fmt.Sprintf("fix round %d ended early: %v", start.Round, err)})
	}
	storeErr := e.Journal.Append(context.WithoutCancel(ctx), end)
	fixed := err == nil && storeErr == nil
	return fixed, storeErr
}
