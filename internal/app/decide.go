package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// A Decision is a judgement that may rest on a review made of stored answers alone.
type Decision struct {
	Judgement
	// Reused is the review that was made of stored answers, if one was.
	Reused *report.Report
}

const reusedNote = "stored answers cover this content, so no call was made"

var errNotCovered = errors.New("stored answers do not cover this content")

// Decide is [Engine.Judge], except that it does not ask for a review which would make no
// call, as after a clean merge of the base. It stores that review itself, and judges again.
// So the gate still rests on a stored ledger, and never on the cache.
func (e *Engine) Decide(ctx context.Context, t Target) (Decision, error) {
	judgement, err := e.Judge(ctx, t)
	isOutdated := func(c report.Cause) bool { return c.Kind == report.CauseUnreviewed && c.Review != "" }
	if err != nil || t.Aside || !slices.ContainsFunc(judgement.Gate.Causes, isOutdated) {
		return Decision{Judgement: judgement}, err
	}
	reused, err := e.reviewFromStore(ctx, t)
	if reused == nil || err != nil {
		return Decision{Judgement: judgement}, err
	}
	judgement, err = e.Judge(ctx, t)
	if err != nil {
		return Decision{}, err
	}
	judgement.Gate.Notes = append(judgement.Gate.Notes, fmt.Sprintf("%s; see: lensgate show %s", reusedNote, reused.ID))
	return Decision{judgement, reused}, nil
}

// reviewFromStore returns nil if the review would need a call, or cannot start.
func (e *Engine) reviewFromStore(ctx context.Context, t Target) (*report.Report, error) {
	state, err := e.Journal.Load(ctx)
	if err != nil || state.Holder != nil {
		return nil, err
	}
	quiet := *e
	quiet.Progress, quiet.Spend, quiet.Lengths = nil, nil, nil
	job := Job{
		Target: t, Automatic: e.Mode(state) == gate.Separate, By: "the gate",
		Warnings: []string{reusedNote}, Admit: requireCovered, noCalls: true,
	}

	// Planning first leaves no trace in the journal. Admit asks again once the lease is held.
	plan, err := quiet.Plan(ctx, job)
	if err != nil || requireCovered(plan.Report()) != nil {
		return nil, context.Cause(ctx)
	}
	reused, err := quiet.Review(ctx, job)
	if reused == nil || errors.Is(err, ErrNothing) {
		return nil, context.Cause(ctx)
	}
	return reused, err
}

// requireCovered admits a plan only if every lens has a stored answer for every file that no rule skips.
func requireCovered(plan *report.Report) error {
	covered := plan.Count(report.FileReused) + plan.Count(report.FileSkipped)
	if plan.Model == report.NoModel || plan.Plan.Calls > 0 || covered < len(plan.Files) {
		return errNotCovered
	}
	return nil
}

// noModel fails any call of a review that was to make none, and with it the review.
type noModel struct{}

func (noModel) Complete(context.Context, pipeline.Call) (pipeline.Response, error) {
	return pipeline.Response{}, errNotCovered
}

// WantsReview reports whether the gate holds for something that a review of this content could settle.
func (j Judgement) WantsReview() bool {
	return j.Gate.Incomplete || awaitsReading(j.Gate, j.Tracked)
}

// LacksReview reports whether the gate would want a review of the target if one were required.
// Only the reviews that count in the change's own mode are taken into account.
func (e *Engine) LacksReview(ctx context.Context, t Target) (bool, error) {
	subject, state, err := e.subjectAndState(ctx, t)
	if err != nil {
		return false, err
	}
	policy, history := e.policy(state), state.History
	if policy.Mode != gate.Separate {
		history.Reviews = slices.DeleteFunc(slices.Clone(history.Reviews), func(r *report.Report) bool { return r.Automatic })
	}
	policy.Mode, policy.Never = gate.Separate, false
	return gate.Decide(policy, subject, history, time.Now()).Incomplete, nil
}

// awaitsReading reports whether the gate holds for a blocker whose lens, or second check, has not yet seen this content.
func awaitsReading(g report.Gate, tracked []report.TrackedFinding) bool {
	return slices.ContainsFunc(tracked, func(t report.TrackedFinding) bool {
		isCause := slices.ContainsFunc(g.Causes, func(c report.Cause) bool { return c.Finding == t.Finding.ID })
		return isCause && len(t.Awaiting) > 0
	})
}
