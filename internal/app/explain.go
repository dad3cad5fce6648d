package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/calls"
	"github.com/lensgate/lensgate/internal/review/collect"
	"github.com/lensgate/lensgate/internal/review/digest"
	"github.com/lensgate/lensgate/internal/review/evidence"
	"github.com/lensgate/lensgate/internal/review/explain"
	"github.com/lensgate/lensgate/internal/review/mask"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/state/spend"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// An Explainer makes the calls that go with a review and decide nothing. They count against
// the review's spend cap, and against the fleet's.
type Explainer struct {
	Engine *Engine
	Job    Job
	// Content identifies the job's target.
	Content string
	// SpentUSD is how much of the review's cap is used already.
	SpentUSD float64
	// RetryFailed repeats a call that failed before, even if the failed one cost money.
	RetryFailed bool
	// Usage adds up the calls that it has made.
	Usage report.Usage
}

// Summary says what the change does. known, which may be empty, is returned if it is still current.
func (x *Explainer) Summary(ctx context.Context, title string, known journal.Explanation) journal.Explanation {
	key := digest.Long("summary", x.Content)
	if known.Key == key && x.isSettled(known) {
		return known
	}
	return x.explain(ctx, key, func(code *evidence.Code, sizer calls.Sizer) *explain.Task {
		return explain.Summary(code, sizer, title)
	})
}

// Answer answers a question about a finding, given what has been said about it so far.
func (x *Explainer) Answer(ctx context.Context, f report.Finding, earlier []string, question string) journal.Explanation {
	key := digest.Long("ask", x.Content, f.ID, question)
	return x.explain(ctx, key, func(code *evidence.Code, sizer calls.Sizer) *explain.Task {
		return explain.Answer(code, sizer, f, earlier, question)
	})
}

// isSettled reports whether an earlier explanation stands: it has a text, or it failed after it was paid for.
func (x *Explainer) isSettled(e journal.Explanation) bool {
	return e.Text != "" || (e.Usage.InputTokens > 0 && !x.RetryFailed)
}

type taskMaker func(*evidence.Code, calls.Sizer) *explain.Task

func (x *Explainer) explain(ctx context.Context, key string, makeTask taskMaker) journal.Explanation {
	e := x.Engine
	if stored, ok := e.Journal.AwaitExplanation(ctx, key); ok && x.isSettled(stored) {
		return stored
	}
	ctx, cancel := context.WithTimeout(ctx, journal.ExplanationTime)
	defer cancel()
	var account calls.Totals
	text, err := x.call(ctx, makeTask, &account)
	made := journal.Explanation{Key: key, Text: text, Usage: account.Usage}
	if err != nil {
		made.Failure = err.Error()
	}
	calls.AddUsage(&x.Usage, account.Usage)
	if err := e.Journal.KeepExplanation(context.WithoutCancel(ctx), made); err != nil {
		e.emit(pipeline.Event{Warning: fmt.Sprintf("a model's text was not stored, so it may be paid for again: %v", err)})
	}
	return made
}

func (x *Explainer) call(ctx context.Context, makeTask taskMaker, account *calls.Totals) (string, error) {
	req, client, err := x.Engine.request(x.Job, false)
	if err != nil {
		return "", err
	}
	if client == nil {
		return "", errors.New("no model is set up")
	}
	code, err := maskedCode(ctx, req)
	if err != nil {
		return "", err
	}
	model := calls.Model(req.Model)
	options := calls.Options{Send: sendTo(client), Models: calls.Models{Main: model}, Halt: func(error) {}, Tell: func(string) {}}
	options.Sizer = calls.NewSizer(options.Models, req.Budget.CallTokens)
	task := makeTask(code, options.Sizer)

	reservation, err := x.reserve(ctx, req, task, &options)
	if err != nil {
		return "", err
	}
	text, err := task.Run(ctx, calls.New(options), account)
	if reservation != nil {
		reservation.CostUnknown = account.Usage.CostUnknown
		if err := x.Engine.Spend.Settle(context.WithoutCancel(ctx), *reservation, account.Usage.CostUSD, false); err != nil {
			x.Engine.emit(pipeline.Event{Warning: fmt.Sprintf("the cost was not recorded, so its reservation stands: %v", err)})
		}
	}
	return text, err
}

// reserve sets what a task may spend, and reserves that in the fleet's accounts if there are any.
func (x *Explainer) reserve(
	ctx context.Context, req pipeline.Request, task *explain.Task, o *calls.Options,
) (*spend.Reservation, error) {
	model, ledger := o.Models.Main, x.Engine.Spend
	capped := ledger != nil && ledger.Caps != spend.Caps{}
	if model.Price == nil && (capped || req.Budget.MaxSpend != nil) {
		return nil, fmt.Errorf("a spend cap is set, but the price of %s is not known", model.Name)
	}
	tokens := o.Sizer.CountCall(task.Call)
	least := model.WorstCost(tokens, model.LeastAnswer(), false)
	want := least * float64(task.Turns) * retryRoom
	if limit := req.Budget.MaxSpend; limit != nil {
		left := max(*limit-x.SpentUSD-x.Usage.CostUSD, 0)
		if least > left {
			return nil, fmt.Errorf("it could cost $%.4f, and $%.4f is left of the spend cap (budget.max_spend)", least, left)
		}
		want = min(want, left)
		o.Limits.MaxSpend = &left
	}
	if ledger == nil {
		return nil, nil
	}
	reservation, err := ledger.Reserve(ctx, time.Now(), x.Engine.Change.Repository, model.Name, least, want)
	if err != nil {
		return nil, err
	}
	if capped {
		o.Limits.MaxSpend = &reservation.USD
	}
	return &reservation, nil
}

// maskedCode collects a change as a review does, with the same files left out and the same secrets hidden.
func maskedCode(ctx context.Context, req pipeline.Request) (*evidence.Code, error) {
	change, err := collect.From(ctx, req.Source.Collect, collect.Options{
		Wanted: collect.Within(nil), Watched: func(*diff.File) bool { return false },
		Exclude: req.Exclude, Untrusted: req.Untrusted, Trusted: req.HouseRules,
	})
	if err != nil {
		return nil, err
	}
	_, secrets, err := req.Rules.Check(ctx, change.Read)
	if err != nil {
		return nil, err
	}
	noIndex := evidence.Index{LookUp: func(string) []evidence.Excerpt { return nil }}
	return evidence.New(change, mask.New(secrets, req.Rules.Secrets), req.Exclude, func() evidence.Index { return noIndex }), nil
}

// sendTo adapts a model to package calls.
func sendTo(model pipeline.Model) calls.Send {
	return func(ctx context.Context, call calls.Call) (calls.Response, error) {
		request := pipeline.Call{Lens: call.Lens, Model: call.Model, Schema: call.Schema, AnswerTokens: call.AnswerTokens}
		for _, message := range call.Messages {
			request.Messages = append(request.Messages, pipeline.Message(message))
		}
		response, err := model.Complete(ctx, request)
		var failed *pipeline.CallError
		if errors.As(err, &failed) {
			err = (*calls.Error)(failed)
		}
		return calls.Response(response), err
	}
}
