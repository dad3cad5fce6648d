// Package price works out what a review's calls can cost, and what it may spend.
package price

import (
	"cmp"
	"fmt"
	"time"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/internal/review/calls"
	"github.com/lensgate/lensgate/report"
)

// A Call is a model call that is planned.
type Call struct {
	Lens   string // whose model is called
	Tokens int
	// Shared is how many of the tokens other calls send too, and Repeat is set if one of them goes first.
	Shared int
	Repeat bool
}

// Options are a review's calls and its budget.
type Options struct {
	Calls  []Call
	Models calls.Models
	Sizer  calls.Sizer
	// Limits has what is left of the spend cap.
	Limits   batching.Limits
	WallTime time.Duration
	// Batched is set for a review of several batches, and Checks if blockers get a second check.
	Batched, Checks bool
	Together        bool // the lenses share their calls
	Warn            func(format string, args ...any)
}

// An Estimate is the cost of a review that has been admitted.
type Estimate struct {
	options  Options
	envelope report.Envelope
	capped   bool // by the review's own cap, and not only by one that it shares
}

// New estimates the cost of a review. It refuses one whose calls would exceed a limit.
func New(o Options) (*Estimate, error) {
	e := &Estimate{options: o, capped: o.Limits.MaxSpend != nil}
	name := e.unpricedModel()
	if name != "" && e.capped {
		return nil, fmt.Errorf("a spend cap is set, but the price of %s is not known; "+
			"set model.input_price and model.output_price (0 for a free model), "+
			"or for another model those under its name in models", name)
	}
	e.envelope = report.Envelope{
		InputTokens: o.Limits.InputTokens, ResponseBytes: o.Limits.ResponseBytes,
		WallSeconds: int((o.WallTime + time.Second - 1) / time.Second),
	}
	if o.Batched {
		e.raiseEnvelope()
	}
	if err := e.limits().Check(batching.Amount{USD: e.leastCap(), InputTokens: e.inputTokens()}); err != nil {
		return nil, fmt.Errorf("refused before any call: %w; raise it, or review fewer paths or lenses", err)
	}
	return e, nil
}

// unpricedModel returns the name of a model whose price is not known, or "" if there is none.
func (e *Estimate) unpricedModel() string {
	for _, m := range e.options.Models.All() {
		if m.Price == nil {
			return cmp.Or(m.Name, "the model")
		}
	}
	return ""
}

func (e *Estimate) inputTokens() (total int) {
	for _, c := range e.options.Calls {
		total += c.Tokens
	}
	return total
}

// raiseEnvelope keeps limits that were sized for one batch from stopping an
// admitted review halfway. It raises each to a fifth above the estimate, and never raises the spend cap.
func (e *Estimate) raiseEnvelope() {
	const bytesPerToken, tokensPerSecond = 4, 40
	answers := 0
	for _, c := range e.options.Calls {
		answers += e.options.Models.For(c.Lens).LeastAnswer()
	}
	raise := func(key, unit string, limit *int, estimate int) {
		needed := estimate + (estimate+4)/5
		if *limit > 0 && needed > *limit {
			e.options.Warn("budget.%s was raised from %d to %d %s, so that a review of several batches can finish; "+
				"budget.max_spend is never raised", key, *limit, needed, unit)
			*limit = needed
		}
	}
	raise("input_tokens", "tokens", &e.envelope.InputTokens, e.inputTokens())
	raise("response_bytes", "bytes", &e.envelope.ResponseBytes, answers*bytesPerToken)
	raise("wall_time", "seconds", &e.envelope.WallSeconds, answers/tokensPerSecond)
}

func (e *Estimate) limits() batching.Limits {
	return batching.Limits{
		MaxSpend:      e.options.Limits.MaxSpend,
		InputTokens:   e.envelope.InputTokens,
		ResponseBytes: e.envelope.ResponseBytes,
	}
}

// Limit lowers the spend cap.
func (e *Estimate) Limit(usd float64) {
	if e.options.Limits.MaxSpend == nil || usd < *e.options.Limits.MaxSpend {
		e.options.Limits.MaxSpend = &usd
	}
}

// Summary returns the figures of the plan, without its batches.
func (e *Estimate) Summary() report.Plan {
	worst := e.worstCost(e.answerShare(), false)
	limit := e.options.Limits.MaxSpend
	if limit != nil {
		worst = max(min(worst, *limit), e.leastCap())
	}
	return report.Plan{
		Calls: len(e.options.Calls), InputTokens: e.inputTokens(), Priced: e.unpricedModel() == "",
		MaxCostUSD: worst, LikelyCostUSD: min(e.likelyCost(), worst), LeastCapUSD: e.leastCap(),
		LikelyFromReviews: e.likelyFromReviews(),
		CallTokens:        e.options.Sizer.CallTokens, TokenMargin: e.options.Sizer.Tightest.TokenMargin, Envelope: e.envelope,
	}
}

// Allowance returns what the review may spend. With no cap of its own, that is twice its worst case.
func (e *Estimate) Allowance() calls.Allowance {
	a := calls.Allowance{Limits: e.limits(), AnswerShare: e.answerShare()}
	for _, c := range e.options.Calls {
		a.Planned = append(a.Planned, calls.PlannedCall{Model: e.options.Models.For(c.Lens), Tokens: c.Tokens})
	}
	// Lenses that share their calls find as many blockers on a much smaller worst case, so twice
	// that worst case may not pay for the second checks.
	if e.options.Together {
		a.BoundPerCheck = 2 * e.worstCheckCost(a.AnswerShare, true)
	}
	planned := e.worstCost(a.AnswerShare, true)
	if len(e.options.Calls) == 0 { // a blocker may still need its check
		planned = e.worstCheckCost(a.AnswerShare, true)
	}
	bound := 2 * planned
	if !e.capped && bound > 0 {
		a.Bound = &bound
	}
	return a
}
