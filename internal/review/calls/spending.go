package calls

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/report"
)

var (
	errNoRoom = errors.New("the budget has no room for another call")
	errBound  = errors.New("with no spend cap set, a review stops at twice its planned worst case; " +
		"review again to go on from here, or set a higher cap with --max-spend (budget.max_spend), " +
		"which needs the model's prices")
)

// spending keeps a review's calls inside its allowance.
type spending struct {
	answerShare   float64
	limits, bound *batching.Budget
	headroom      *headroom

	metBound  atomic.Bool            // a call was refused for want of room under the bound
	lastWaste atomic.Pointer[string] // what went wrong with the last call that was paid for in vain
}

func newSpending(a Allowance) *spending {
	return &spending{
		answerShare: a.AnswerShare,
		limits:      batching.NewBudget(a.Limits),
		bound:       batching.NewBudget(batching.Limits{MaxSpend: a.Bound}),
		headroom:    newHeadroom(a),
	}
}

// A settleFunc replaces a call's reserved worst case with what the call took.
type settleFunc func(used report.Usage, response Response, err error)

// reserve sets aside a call's worst case, and returns the call as it may be made. Where
// the usual call does not fit, it tries the shortest answer, and then no caching as well.
func (s *spending) reserve(ctx context.Context, model Model, call Call, tokens int) (Call, settleFunc, error) {
	call.AnswerTokens = model.AnswerLimit(tokens, s.answerShare)
	settle, err := s.reserveExactly(ctx, model, call, tokens)
	retry := func() {
		settle, err = s.reserveExactly(ctx, model, call, tokens)
	}
	if err != nil {
		call.AnswerTokens = model.LeastAnswer()
		retry()
	}
	// If the only call of a review ran to its answer limit, the bound must still admit a turn that asks again.
	if errors.Is(err, errBound) {
		call.AnswerTokens = model.LeastAnswer() / 2
		retry()
	}
	if err != nil {
		call.SharedBytes = 0
		retry()
	}
	if err != nil {
		return call, nil, s.refusal(ctx, err)
	}
	return call, settle, nil
}

// refusal says why a call cannot be made, and what used the money up if that was wasted.
func (s *spending) refusal(ctx context.Context, err error) error {
	if errors.Is(err, errBound) && ctx.Err() == nil {
		s.metBound.Store(true)
	}
	if lastWaste := s.lastWaste.Load(); lastWaste != nil {
		return fmt.Errorf("%w, after a call failed (%s): %w", errNoRoom, *lastWaste, err)
	}
	return fmt.Errorf("%w: %w", errNoRoom, err)
}

// reserveExactly sets aside the worst case of a call as it is, under both the limits and the bound.
func (s *spending) reserveExactly(ctx context.Context, model Model, call Call, tokens int) (settleFunc, error) {
	caches := call.SharedBytes > 0
	nominal := model.OrUsualPrice()
	worst := batching.Amount{USD: model.WorstCost(tokens, call.AnswerTokens, caches), InputTokens: tokens}
	settleLimits, err := s.limits.Reserve(ctx, worst)
	if err != nil {
		return nil, err
	}
	settleBound, err := s.bound.Reserve(ctx, batching.Amount{USD: nominal.WorstCost(tokens, call.AnswerTokens, caches)})
	if err != nil {
		settleLimits(batching.Amount{})
		return nil, errBound
	}
	return func(used report.Usage, response Response, err error) {
		problem := response.Problem
		if err != nil {
			problem = err.Error()
		}
		if problem != "" && used.InputTokens > 0 {
			s.lastWaste.Store(&problem)
		}
		// The bound counts only what a failed attempt is known to have taken. Such attempts are few, and
		// at their worst case two of them would leave no room for a third, or for the fallback.
		known := used
		if err != nil && used.Estimated {
			known = report.Usage{OutputTokens: min(response.OutputTokens, used.OutputTokens)}
		}
		s.headroom.spend(charge{usd: used.CostUSD, bounded: costOf(nominal, known), inputTokens: used.InputTokens})
		settleBound(batching.Amount{USD: costOf(nominal, known)})
		settleLimits(batching.Amount{USD: used.CostUSD, InputTokens: used.InputTokens, ResponseBytes: len(response.Text)})
	}, nil
}

// MakeRoomForChecks raises the bound of a review with no cap, if that leaves some second
// checks less than [Allowance.BoundPerCheck] each. No call may be under way.
func (c *Caller) MakeRoomForChecks(checks int) {
	needed := float64(checks) * c.BoundPerCheck
	if c.Bound != nil && *c.Bound-c.spending.headroom.spent.bounded < needed {
		c.spending.bound = batching.NewBudget(batching.Limits{MaxSpend: &needed})
	}
}

func (s *spending) warnings() []string {
	if s.metBound.Load() {
		return []string{"not every call was made: " + errBound.Error()}
	}
	return nil
}
