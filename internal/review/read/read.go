// Package read has the lenses read a plan's batches, and synthesis look across them.
package read

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/lensgate/lensgate/internal/review/answers"
	"github.com/lensgate/lensgate/internal/review/calls"
	"github.com/lensgate/lensgate/internal/review/digest"
	"github.com/lensgate/lensgate/internal/review/plan"
	"github.com/lensgate/lensgate/report"
)

// A Reader makes the lenses' calls of one review.
type Reader struct {
	plan   *plan.Plan
	caller *calls.Caller
	// run tells this review's answers from any other's.
	run string

	mu       sync.Mutex
	outages  map[int][]error // by lens: its latest calls, while they all failed so
	hopeless map[int]bool    // the lenses that are cut off even on one part
}

// New returns a reader. run must differ from that of every other review of the change.
func New(p *plan.Plan, caller *calls.Caller, run string) *Reader {
	return &Reader{plan: p, caller: caller, run: run, outages: map[int][]error{}, hopeless: map[int]bool{}}
}

// Batches returns the readings of the plan's batches, in an order that timing cannot
// affect. With warmCache, a batch's other calls wait until its first has ended.
func (r *Reader) Batches(ctx context.Context, warmCache bool) []answers.Reading {
	batches := r.plan.Batches
	tasks := schedule(r.plan, r.caller.Concurrency)
	results := make([][]answers.Reading, len(batches)*len(r.plan.Lenses))
	r.caller.Each(len(tasks), func(i int) {
		t := tasks[i]
		if t.first {
			defer close(t.warm)
		} else if warmCache {
			<-t.warm
		}
		label := r.plan.Lenses[t.lens].ID
		if len(batches) > 1 {
			label += fmt.Sprintf(", batch %d of %d", t.batch+1, len(batches))
		}
		results[t.lens*len(batches)+t.batch] = r.read(ctx, t.lens, batches[t.batch], label)
	})
	return slices.Concat(results...)
}

// read has a lens read a batch, and each half of it in turn if its reply is cut off.
func (r *Reader) read(ctx context.Context, lens int, b *plan.Batch, label string) []answers.Reading {
	id := r.plan.Lenses[lens].ID
	divisible, err := r.prospects(ctx, lens, b)
	if err != nil {
		return []answers.Reading{{Lens: id, Parts: b.AnswerParts(), Err: err}}
	}

	call, asked := r.plan.Prompts.ForBatch(lens, b)
	tokens, _ := r.plan.Prompts.Tokens(lens, b)
	reading, cutOff := ask(ctx, r.caller, call, tokens, divisible)
	callID := digest.Long(r.run, id, b.Parts[0].Key, strconv.Itoa(len(b.Parts)))
	r.credit(&reading, report.FromLens, callID)
	r.noteOutcome(lens, reading.Err, cutOff && !divisible)

	if errors.Is(reading.Err, errCutOff) {
		r.caller.Tell(label + ": the reply was cut off; asking again in two halves")
		return r.readHalves(ctx, lens, b, label, reading)
	}
	reading.Parts, reading.Asked = b.AnswerParts(), asked
	r.plan.Answers.MarkLate(&reading)
	if reading.Err == nil {
		r.plan.Answers.Keep(ctx, &reading, callID)
	}
	r.announce(label, reading)
	return []answers.Reading{reading}
}

// readHalves returns the readings of a batch's halves, and then what the reply that was cut off did say.
func (r *Reader) readHalves(ctx context.Context, lens int, b *plan.Batch, label string, cut answers.Reading) (readings []answers.Reading) {
	for _, half := range r.plan.Halves(b, lens) {
		readings = append(readings, r.read(ctx, lens, half, label)...)
	}
	cut.Err = nil
	cut.Warnings = append(cut.Warnings, "a reply was cut off at its length limit, so its batch was read again in halves")
	return append(readings, cut)
}

// prospects says whether a batch is worth dividing if its reply is cut off. With an error
// it is not worth reading at all.
func (r *Reader) prospects(ctx context.Context, lens int, b *plan.Batch) (divisible bool, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if outages := r.outages[lens]; len(outages) >= 2 { // a third round of retries would only take time
		return false, outages[1]
	}
	return len(b.Parts) > 1 && !r.hopeless[lens], context.Cause(ctx)
}

func (r *Reader) noteOutcome(lens int, err error, hopeless bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if calls.IsOutage(err) {
		r.outages[lens] = append(r.outages[lens], err)
	} else {
		delete(r.outages, lens)
	}
	r.hopeless[lens] = r.hopeless[lens] || hopeless
}

// credit makes a model's words safe to keep, and gives each finding its origin.
func (r *Reader) credit(reading *answers.Reading, kind report.OriginKind, callID string) {
	code := r.plan.Code
	reading.Question = code.Mask.Known(reading.Question)
	reading.Findings = code.Credit(reading.Findings, kind, reading.Lens)
	for i, f := range reading.Findings {
		f.Origins[0].Answer = digest.Short(callID, strconv.Itoa(i))
	}
}

func (r *Reader) announce(label string, reading answers.Reading) {
	switch n := len(reading.Findings); {
	case reading.Err != nil:
		r.caller.Tell(label + ": failed: " + reading.Err.Error())
	case n == 1:
		r.caller.Tell(label + ": 1 finding")
	default:
		r.caller.Tell(fmt.Sprintf("%s: %d findings", label, n))
	}
}
