package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sourcegraph/conc"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// reading is the outcome of one lens on one batch.
type reading struct {
	lenses.Reply
	err      error
	usage    report.Usage
	warnings []string
}

// run is a plan being carried out.
type run struct {
	*Plan
	caller    *caller
	readings  [][]reading // by lens, then batch
	synthesis *reading
	failure   error // why it all ended early
}

// Run makes the plan's calls, then stores the report and returns it. Whatever
// goes wrong with the model, and if ctx ends, the result is a report of a failed
// review holding what was finished. An error means only that the report, which
// is still returned, could not be stored. The model may be nil if the request
// has no lenses.
func (p *Plan) Run(ctx context.Context, model Model, store Store) (*report.Report, error) {
	p.emit(Event{Stage: ReviewIssues})
	r := &run{Plan: p}
	r.review(ctx, model)

	p.emit(Event{Stage: GenerateReport})
	rep := r.report()
	if err := store.Save(context.WithoutCancel(ctx), rep); err != nil {
		return rep, fmt.Errorf("store the report: %w", err)
	}
	return rep, nil
}

func (r *run) review(ctx context.Context, model Model) {
	ctx, halt := context.WithCancelCause(ctx)
	defer halt(nil)
	if seconds := r.summary.Envelope.WallSeconds; seconds > 0 {
		limit := time.Duration(seconds) * time.Second
		defer time.AfterFunc(limit, func() { halt(fmt.Errorf("the time limit of %s was reached (budget.wall_time)", limit)) }).Stop()
	}
	r.caller = &caller{plan: r.Plan, model: model, budget: batching.NewBudget(r.limits()), halt: halt}

	r.readings = make([][]reading, len(r.req.Lenses))
	if r.req.Parallel {
		var wg conc.WaitGroup
		for lens := range r.req.Lenses {
			wg.Go(func() {
				for batch := range r.batches {
					r.read(ctx, lens, batch)
				}
			})
		}
		wg.Wait()
	} else {
		// Batch by batch, so that the provider's prefix cache is still warm.
		for batch := range r.batches {
			for lens := range r.req.Lenses {
				r.read(ctx, lens, batch)
			}
		}
	}
	if r.batched() {
		r.synthesise(ctx)
	}
	r.failure = context.Cause(ctx)
}

func (r *run) read(ctx context.Context, lens, batch int) {
	var result reading
	if earlier := r.readings[lens]; batch >= 2 && outage(earlier[batch-1].err) && outage(earlier[batch-2].err) {
		result.err = earlier[batch-1].err // a third round of retries would only take time
	} else if result.err = context.Cause(ctx); result.err == nil {
		result = r.caller.ask(ctx, r.batchCall(r.req.Lenses[lens], batch), r.frames[lens]+r.batches[batch].tokens)
		label := r.req.Lenses[lens].ID
		if r.batched() {
			label += fmt.Sprintf(", batch %d of %d", batch+1, len(r.batches))
		}
		r.announce(label, result)
	}
	r.readings[lens] = append(r.readings[lens], result)
}

// outage reports whether a call failed although it was retried.
func outage(err error) bool {
	var failed *CallError
	return errors.As(err, &failed) && failed.Retry
}

func (r *run) announce(label string, result reading) {
	switch n := len(result.Findings); {
	case result.err != nil:
		r.emit(Event{Detail: label + ": failed: " + r.mask.Replace(result.err.Error())})
	case n == 1:
		r.emit(Event{Detail: label + ": 1 finding"})
	default:
		r.emit(Event{Detail: fmt.Sprintf("%s: %d findings", label, n)})
	}
}

func (r *run) synthesise(ctx context.Context) {
	if err := context.Cause(ctx); err != nil {
		r.synthesis = &reading{err: err}
		return
	}
	findings, _ := report.Merge(r.given(), "")
	var digest strings.Builder
	var warnings []string
	left := r.digest
	for i, f := range findings {
		line := lenses.DigestLine(f)
		if left -= r.count(line); left < 0 {
			warnings = append(warnings, fmt.Sprintf("synthesis saw the %d most severe of %d findings; the rest did not fit its digest", i, len(findings)))
			break
		}
		digest.WriteString(line)
	}
	m := r.shared
	m.Digest = cmp.Or(digest.String(), "no findings\n")
	call := r.call(lenses.Synthesis(), m)
	result := r.caller.ask(ctx, call, r.countCall(call))
	result.warnings = append(result.warnings, warnings...)
	r.announce(report.SynthesisLens, result)
	r.synthesis = &result
}
