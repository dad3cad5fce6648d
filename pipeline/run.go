package pipeline

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/review/answers"
	"github.com/lensgate/lensgate/internal/review/calls"
	"github.com/lensgate/lensgate/internal/review/check"
	"github.com/lensgate/lensgate/internal/review/outcome"
	"github.com/lensgate/lensgate/internal/review/read"
	"github.com/lensgate/lensgate/internal/review/track"
	"github.com/lensgate/lensgate/report"
)

// Run makes the plan's calls, then stores the report and returns it. Whatever
// goes wrong with the model, and if ctx ends, the result is a report of a failed
// review holding what was finished. An error means only that the report, which
// is still returned, could not be stored. The model may be nil if the request
// has no lenses.
func (p *Plan) Run(ctx context.Context, model Model, store Store) (*report.Report, error) {
	p.progress.done = Done{PlannedCalls: p.Summary().Calls}
	p.progress.emit(Event{Stage: ReviewIssues})
	rep := p.reviewIssues(ctx, model)

	p.progress.emit(Event{Stage: GenerateReport})
	rep.DurationMS = time.Since(p.started).Milliseconds()
	rep.Since = p.since(rep)
	history := p.req.History
	history.Reviews = append(slices.Clip(history.Reviews), rep)
	history.Running, history.Recovered = "", nil
	rep.Gate = gate.Decide(p.req.Policy, p.req.subject(p.change()), history, time.Now())
	if err := store.Save(context.WithoutCancel(ctx), rep); err != nil {
		return rep, fmt.Errorf("store the report: %w", err)
	}
	return rep, nil
}

func (p *Plan) reviewIssues(ctx context.Context, model Model) *report.Report {
	rep, masker := p.outline(), p.survey.code.Mask
	if p.lenses == nil {
		p.addFindings(rep, nil)
		outcome.SetVerdict(rep, nil, masker)
		p.failIfUnreadable(rep)
		return rep
	}

	ctx, halt := context.WithCancelCause(ctx)
	defer halt(nil)
	if seconds := rep.Plan.Envelope.WallSeconds; seconds > 0 {
		limit := time.Duration(seconds) * time.Second
		timer := time.AfterFunc(limit, func() { halt(fmt.Errorf("the time limit of %s was reached (budget.wall_time)", limit)) })
		defer timer.Stop()
	}
	caller := calls.New(calls.Options{
		Send: sender(model, masker), Models: p.lenses.Models, Sizer: p.lenses.Sizer, Allowance: p.estimate.Allowance(),
		Concurrency: p.req.Concurrency, Halt: halt, Used: p.progress.count,
		Tell: func(text string) { p.progress.emit(Event{Detail: masker.Known(text)}) },
	})

	readings := p.read(ctx, caller)
	endedEarly := context.Cause(ctx)
	rep.Usage = p.lenses.Cache.Paid
	rep.Usage.ResumedUSD = rep.Usage.CostUSD
	for _, reading := range readings {
		outcome.AddAccount(rep, reading.Lens, caller.Models.For(reading.Lens).Name, reading.Totals)
	}
	outcome.AddLookups(rep, readings, masker)
	p.addFindings(rep, readings)
	if p.req.SecondCheck {
		p.checkBlockers(ctx, caller, rep)
	}
	outcome.AddWarnings(rep, caller.Warnings()...)
	outcome.SetVerdict(rep, readings, masker)
	if rep.Verdict == report.Failed && endedEarly != nil {
		rep.Failure = masker.Known(endedEarly.Error())
	}
	p.failIfUnreadable(rep)
	return rep
}

// read returns every reading of the review: those reused, the lenses' and then synthesis.
func (p *Plan) read(ctx context.Context, caller *calls.Caller) []answers.Reading {
	reader := read.New(p.lenses, caller, rand.Text())
	readings := slices.Concat(p.lenses.Reused, reader.Batches(ctx, p.req.WarmCache))
	if p.synthesis != nil {
		readings = append(readings, reader.Synthesise(ctx, p.synthesis, p.findingsOf(readings)))
	}
	return readings
}

// checkBlockers gives a second check to each blocker that has no valid one. A fresh review
// also checks refuted blockers again, and a blocker that was upheld is checked again if it is disputed.
func (p *Plan) checkBlockers(ctx context.Context, caller *calls.Caller, rep *report.Report) {
	var due []report.Finding
	var positions []int
	for i, f := range rep.Findings {
		refutedAndFresh := f.Refuted() && p.req.Fresh
		disputed := !f.Refuted() && p.req.Disputes[f.ID] != ""
		if track.NeedsCheck(f) && (f.Check == nil || refutedAndFresh || disputed) {
			due = append(due, f)
			positions = append(positions, i)
		}
	}
	checker := check.Checker{Code: p.survey.code, Caller: caller, Cache: p.lenses.Cache, Disputes: p.req.Disputes}
	for n, result := range checker.All(ctx, due) {
		f := &rep.Findings[positions[n]]
		f.Check = &result.Check.Check
		i := slices.IndexFunc(rep.Tracked, func(t report.TrackedFinding) bool { return t.Finding.ID == f.ID })
		rep.Tracked[i] = track.WithCheck(rep.Tracked[i], p.survey.code, *f.Check, result.Lookups)
		outcome.AddAccount(rep, report.CheckLens, caller.Models.For(report.CheckLens).Name, result.Totals)
	}
}

// failIfUnreadable fails a review that may have taken code to be gone because it could not be read.
func (p *Plan) failIfUnreadable(rep *report.Report) {
	if err := unreadable(p.survey.code); err != nil {
		rep.Verdict, rep.Failure = report.Failed, err.Error()
	}
}
