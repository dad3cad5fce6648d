package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/state/spend"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// retryRoom is how much more than its worst case a review reserves, if it can.
const retryRoom = 1.5

type saveFunc func(context.Context, *report.Report) error

func (f saveFunc) Save(ctx context.Context, r *report.Report) error { return f(ctx, r) }

// run carries out a plan inside the fleet's budget. With an error and no report,
// the review is to be withdrawn.
func (e *Engine) run(
	ctx context.Context, plan *pipeline.Plan, req pipeline.Request, model pipeline.Model,
) (*report.Report, error) {
	reservation, err := e.reserve(ctx, plan, req)
	unrecorded := ""
	if errors.Is(err, spend.ErrDamaged) && e.Spend.Caps == (spend.Caps{}) {
		// No cap needs the totals, and a repair will find the cost in the report.
		unrecorded = "no spend cap applies, so the review went on, but " + err.Error()
		e.emit(pipeline.Event{Warning: unrecorded})
	} else if err != nil {
		return nil, err
	}
	pausing := &pausingModel{Model: model, resume: e.Resume}
	r, err := plan.Run(ctx, pausing, saveFunc(func(storeCtx context.Context, r *report.Report) error {
		ranOutOfTime := r.Verdict == report.Failed && e.Resume.PausedBy(context.Cause(ctx))
		if pausing.paused.Load() || ranOutOfTime {
			return ErrPaused
		}
		if unrecorded != "" {
			r.Warnings = append(r.Warnings, unrecorded)
		}
		return e.Journal.Save(storeCtx, r)
	}))
	paused := errors.Is(err, ErrPaused)
	if reservation != nil {
		reservation.CostUnknown = r.CostUnknown()
		cost := max(r.Usage.CostUSD-r.Usage.ResumedUSD, 0)
		err := e.Spend.Settle(context.WithoutCancel(ctx), *reservation, cost, !paused)
		if err != nil && unrecorded == "" {
			e.emit(pipeline.Event{Warning: fmt.Sprintf("the cost was not recorded, so its reservation stands: %v", err)})
		}
	}
	if paused {
		return nil, ErrPaused
	}
	return r, err
}

// reserve returns nil if there is nothing to account for.
func (e *Engine) reserve(ctx context.Context, plan *pipeline.Plan, req pipeline.Request) (*spend.Reservation, error) {
	summary, model := plan.Summary(), req.Model
	if e.Spend == nil || summary.CallTokens == 0 { // with no call planned, a blocker may still need its check
		return nil, nil
	}
	capped := e.Spend.Caps != spend.Caps{}
	if capped && !summary.Priced {
		return nil, fmt.Errorf("daily or monthly spend caps are set, but the price of %s is not known; "+
			"set model.input_price and model.output_price", model.Name)
	}
	want := summary.MaxCostUSD
	if capped {
		want *= retryRoom
		if req.SecondCheck && model.Price != nil {
			want += model.Price.Cost(summary.CallTokens/4, 0, model.AnswerTokens)
		}
	}
	reservation, err := e.Spend.Reserve(ctx, time.Now(), e.Change.Repository, model.Name, summary.LeastCapUSD, want)
	if capped {
		plan.Limit(reservation.USD)
	}
	return &reservation, err
}

// reviewOfEarlierDelivery returns the review that an earlier delivery of this job made, or nil.
func (e *Engine) reviewOfEarlierDelivery(state *journal.State) *report.Report {
	if e.Resume == nil {
		return nil
	}
	for _, event := range state.Events {
		start, ok := event.(journal.ReviewStarted)
		if !ok || start.Job != e.Resume.Job {
			continue
		}
		for _, r := range state.Reviews {
			if start.ID == r.ID && r.Failure != journal.Died {
				return r
			}
		}
	}
	return nil
}

// Abandon records a failed review that could not even be started.
func (e *Engine) Abandon(ctx context.Context, why string) (*report.Report, error) {
	outline := report.Report{
		ID: journal.NewID(), Change: e.Change, Automatic: true, Model: report.NoModel,
		StartedAt: time.Now().UTC().Truncate(time.Second),
	}
	outline.Lenses = []report.Lens{{ID: "all"}}
	lease, err := e.Journal.Acquire(ctx, journal.ReviewStarted{ID: outline.ID, Review: &outline})
	if err != nil {
		return nil, err
	}
	defer lease.Release()
	failed := journal.Failed(outline, why)
	return failed, e.Journal.Save(ctx, failed)
}
