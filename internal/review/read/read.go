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

	mu           sync.Mutex
	outages      map[int][]error // for each group, the outages that its latest calls met in a row
	alwaysCutOff map[int]bool    // the groups whose reply was cut off even for a single part
}

// New returns a reader. run must differ from that of every other review of the change.
func New(p *plan.Plan, caller *calls.Caller, run string) *Reader {
	return &Reader{plan: p, caller: caller, run: run, outages: map[int][]error{}, alwaysCutOff: map[int]bool{}}
}

// Batches returns the readings of the plan's batches, in an order that timing cannot
// affect. With warmCache, a batch's other calls wait until its first has ended.
func (r *Reader) Batches(ctx context.Context, warmCache bool) []answers.Reading {
	batches := r.plan.Batches
	tasks := schedule(r.plan, r.caller.Concurrency)
	results := make([][]answers.Reading, len(batches)*len(r.plan.Groups))
	r.caller.Each(len(tasks), func(i int) {
		t := tasks[i]
		if t.first {
			defer close(t.warm)
		} else if warmCache {
			<-t.warm
		}
		label := r.plan.Groups[t.group].Lens.ID
		if len(batches) > 1 {
			label += fmt.Sprintf(", batch %d of %d", t.batch+1, len(batches))
		}
		results[t.group*len(batches)+t.batch] = r.read(ctx, t.group, batches[t.batch], label, true)
	})
	return slices.Concat(results...)
}

// read has a group read a batch, and each half of it in turn if its reply is cut off.
// It returns a reading for each lens. planned is false for such a half.
func (r *Reader) read(ctx context.Context, group int, b *plan.Batch, label string, planned bool) []answers.Reading {
	g := r.plan.Groups[group]
	tokens, _ := r.plan.Prompts.Tokens(group, b)
	plannedTokens := 0
	if planned {
		plannedTokens = tokens
	}
	lookups := r.newLookupSession(g.Members[0], tokens, plannedTokens)
	defer lookups.reservation.Release()

	divisible, err := r.checkReadable(ctx, group, b)
	if err != nil {
		return r.splitByLens(answers.Reading{Parts: b.AnswerParts(), Err: err}, g)
	}
	call, asked := r.plan.Prompts.ForBatch(group, b, lookups.offer())
	whole, cutOff := r.ask(ctx, call, lookups, divisible)
	r.noteOutcome(group, whole.Err, cutOff && !divisible)

	halve := errors.Is(whole.Err, errCutOff)
	if halve { // The reply's findings are kept, but no part counts as read by it.
		whole.Err = nil
		whole.Warnings = append(whole.Warnings, "a reply was cut off at its length limit, so its batch was read again in halves")
	} else {
		whole.Parts, whole.Asked = b.AnswerParts(), asked
	}
	readings := r.splitByLens(whole, g)
	callID := digest.Long(r.run, g.Members[0], b.Parts[0].Key, strconv.Itoa(len(b.Parts)))
	for i := range readings {
		r.setOrigins(&readings[i], report.FromLens, callID)
	}
	if halve {
		r.caller.Tell(label + ": the reply was cut off; asking again in two halves")
		return append(r.readHalves(ctx, group, b, label), readings...)
	}

	for i := range readings {
		r.plan.Answers.MarkLate(&readings[i])
	}
	if whole.Err == nil {
		r.plan.Answers.Keep(ctx, readings, callID)
	}
	r.announce(label, whole)
	return readings
}

func (r *Reader) readHalves(ctx context.Context, group int, b *plan.Batch, label string) (readings []answers.Reading) {
	for _, half := range r.plan.Halves(b, group) {
		readings = append(readings, r.read(ctx, group, half, label, false)...)
	}
	return readings
}

// checkReadable returns an error if a batch is not worth a call. Otherwise it says whether the
// batch is worth dividing if its reply is cut off.
func (r *Reader) checkReadable(ctx context.Context, group int, b *plan.Batch) (divisible bool, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if outages := r.outages[group]; len(outages) >= 2 { // a third round of retries would only take time
		return false, outages[1]
	}
	return len(b.Parts) > 1 && !r.alwaysCutOff[group], context.Cause(ctx)
}

func (r *Reader) noteOutcome(group int, err error, alwaysCutOff bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if calls.IsOutage(err) {
		r.outages[group] = append(r.outages[group], err)
	} else {
		delete(r.outages, group)
	}
	r.alwaysCutOff[group] = r.alwaysCutOff[group] || alwaysCutOff
}

// setOrigins masks the secrets in a reading, and gives each finding its origin.
func (r *Reader) setOrigins(reading *answers.Reading, kind report.OriginKind, callID string) {
	code := r.plan.Code
	reading.Question = code.Mask.Known(reading.Question)
	reading.Findings = code.PrepareFindings(reading.Findings, kind, reading.Lens)
	for i := range reading.Findings {
		code.Refile(&reading.Findings[i]) // before the answer is stored under its file
	}
	for i, f := range reading.Findings {
		f.Origins[0].Answer = digest.Short(callID, reading.Lens, strconv.Itoa(i))
	}
}

func (r *Reader) announce(label string, reading answers.Reading) {
	n := len(reading.Findings)
	switch {
	case reading.Err != nil:
		r.caller.Tell(label + ": failed: " + reading.Err.Error())
	case n == 1:
		r.caller.Tell(label + ": 1 finding")
	default:
		r.caller.Tell(fmt.Sprintf("%s: %d findings", label, n))
	}
}
