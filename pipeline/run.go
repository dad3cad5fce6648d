package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/sourcegraph/conc/pool"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// reading is the outcome of one lens on some parts.
type reading struct {
	lenses.Reply
	lens     string
	parts    []*part
	reused   bool
	fallback string // the model that stood in
	cutOff   bool
	err      error
	usage    report.Usage
	warnings []string
}

// run is a plan being carried out.
type run struct {
	*Plan
	caller   *caller
	readings []reading // in an order that timing cannot affect
	checks   []reading
	failure  error // why it all ended early

	mu       sync.Mutex
	outages  map[int][]error // by lens: its latest calls, while they all failed so
	hopeless map[int]bool    // the lenses that are cut off even on one part
}

// Run makes the plan's calls, then stores the report and returns it. Whatever
// goes wrong with the model, and if ctx ends, the result is a report of a failed
// review holding what was finished. An error means only that the report, which
// is still returned, could not be stored. The model may be nil if the request
// has no lenses.
func (p *Plan) Run(ctx context.Context, model Model, store Store) (*report.Report, error) {
	p.emit(Event{Stage: ReviewIssues})
	r := &run{Plan: p, readings: slices.Clone(p.reused), outages: map[int][]error{}, hopeless: map[int]bool{}}
	rep := r.review(ctx, model)

	p.emit(Event{Stage: GenerateReport})
	r.conclude(rep)
	if err := store.Save(context.WithoutCancel(ctx), rep); err != nil {
		return rep, fmt.Errorf("store the report: %w", err)
	}
	return rep, nil
}

func (r *run) review(ctx context.Context, model Model) *report.Report {
	ctx, halt := context.WithCancelCause(ctx)
	defer halt(nil)
	if seconds := r.summary.Envelope.WallSeconds; seconds > 0 {
		limit := time.Duration(seconds) * time.Second
		defer time.AfterFunc(limit, func() { halt(fmt.Errorf("the time limit of %s was reached (budget.wall_time)", limit)) }).Stop()
	}
	r.caller = &caller{plan: r.Plan, model: model, budget: batching.NewBudget(r.limits()), halt: halt, silences: map[string]int{}, dead: map[string]error{}}

	tasks := r.schedule()
	results := make([][]reading, len(r.batches)*len(r.req.Lenses))
	r.each(len(tasks), func(i int) {
		t := tasks[i]
		label := r.req.Lenses[t.lens].ID
		if len(r.batches) > 1 {
			label += fmt.Sprintf(", batch %d of %d", t.batch+1, len(r.batches))
		}
		results[t.lens*len(r.batches)+t.batch] = r.read(ctx, t.lens, r.batches[t.batch], label)
	})
	r.readings = append(r.readings, slices.Concat(results...)...)
	if r.batched {
		r.readings = append(r.readings, r.synthesise(ctx))
	}
	r.failure = context.Cause(ctx)

	rep := r.gather()
	rep.ApplyWaivers(r.req.History.Waivers, time.Now())
	r.check(ctx, rep.Findings)
	return rep
}

// each starts the calls in order, as many at once as the request allows.
func (r *run) each(n int, do func(int)) {
	workers := pool.New().WithMaxGoroutines(max(r.req.Concurrency, 1))
	for i := range n {
		workers.Go(func() { do(i) })
	}
	workers.Wait()
}

type task struct{ batch, lens, turn int }

// schedule goes batch by batch, while the provider's prefix cache is warm. Calls that
// start together all miss it, so each batch's first call goes a round ahead of the rest.
func (r *run) schedule() (tasks []task) {
	for i, b := range r.batches {
		for j, lens := range b.lenses {
			t := task{i, lens, len(tasks)}
			if j == 0 {
				t.turn -= 2*max(r.req.Concurrency, 1) - 2
			}
			tasks = append(tasks, t)
		}
	}
	slices.SortStableFunc(tasks, func(a, b task) int { return a.turn - b.turn })
	return tasks
}

// read has a lens read a batch, and each half of it in turn if its reply is cut off.
func (r *run) read(ctx context.Context, lens int, b *batch, label string) []reading {
	l := r.req.Lenses[lens]
	r.mu.Lock()
	outages, divisible := r.outages[lens], len(b.parts) > 1 && !r.hopeless[lens]
	r.mu.Unlock()
	if len(outages) >= 2 { // a third round of retries would only take time
		return []reading{{lens: l.ID, parts: b.parts, err: outages[1]}}
	} else if err := context.Cause(ctx); err != nil {
		return []reading{{lens: l.ID, parts: b.parts, err: err}}
	}

	call, tokens := r.batchCall(lens, b, true)
	result := r.caller.ask(ctx, call, tokens, divisible)
	result.Findings, result.Question = r.tidy(result.Findings, l.ID), r.mask.Replace(result.Question)
	r.mu.Lock()
	if r.outages[lens] = append(r.outages[lens], result.err); !outage(result.err) {
		delete(r.outages, lens)
	}
	r.hopeless[lens] = r.hopeless[lens] || result.cutOff && !divisible
	r.mu.Unlock()

	if errors.Is(result.err, errCutOff) {
		r.emit(Event{Detail: label + ": the reply was cut off; asking again in two halves"})
		result.err, result.warnings = nil, append(result.warnings, "a reply was cut off at its length limit, so its batch was read again in halves")
		return append(r.halves(ctx, lens, b, label), result)
	}
	result.parts = b.parts
	if r.markLate(l, &result); result.err == nil {
		r.keep(ctx, &result, r.divide(l, result))
	}
	r.announce(label, result)
	return []reading{result}
}

func (r *run) halves(ctx context.Context, lens int, b *batch, label string) (readings []reading) {
	for parts := range slices.Chunk(b.parts, (len(b.parts)+1)/2) {
		half := &batch{parts: parts, lenses: []int{lens}}
		r.furnish(half)
		readings = append(readings, r.read(ctx, lens, half, label)...)
	}
	return readings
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
