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
		"review again to go on from here, or set a higher cap with --max-spend (budget.max_spend)")
)

// spending keeps a review's calls inside its allowance.
type spending struct {
	answerShare   float64
	limits, bound *batching.Budget

	sawCutOff, metBound atomic.Bool
}

func newSpending(a Allowance) *spending {
	return &spending{
		answerShare: a.AnswerShare,
		limits:      batching.NewBudget(a.Limits),
		bound:       batching.NewBudget(batching.Limits{MaxSpend: a.Bound}),
	}
}

type settleFunc func(used report.Usage, response Response)

// reserve sets aside a call's worst case, and returns the call as it may be made. Where
// the usual call does not fit, it tries the shortest answer, and then no caching as well.
func (s *spending) reserve(ctx context.Context, model Model, call Call, tokens int) (Call, settleFunc, error) {
	usual, short := call, call
	usual.AnswerTokens, short.AnswerTokens = model.AnswerLimit(tokens, s.answerShare), model.LeastAnswer()
	plain := short
	plain.SharedBytes = 0

	var err error
	for _, call := range []Call{usual, short, plain} {
		var settle settleFunc
		settle, err = s.reserveExactly(ctx, model, call, tokens)
		if err == nil {
			return call, settle, nil
		}
	}
	if errors.Is(err, errBound) && ctx.Err() == nil {
		s.metBound.Store(true)
	}
	if s.sawCutOff.Load() {
		return call, nil, fmt.Errorf("replies were cut off at their length limit (model.answer_tokens), and %w: %w", errNoRoom, err)
	}
	return call, nil, fmt.Errorf("%w: %w", errNoRoom, err)
}

func (s *spending) reserveExactly(ctx context.Context, model Model, call Call, tokens int) (settleFunc, error) {
	caches, nominal := call.SharedBytes > 0, model.OrUsualPrice()
	settleLimits, err := s.limits.Reserve(ctx, batching.Amount{USD: model.WorstCost(tokens, call.AnswerTokens, caches), InputTokens: tokens})
	if err != nil {
		return nil, err
	}
	settleBound, err := s.bound.Reserve(ctx, batching.Amount{USD: nominal.WorstCost(tokens, call.AnswerTokens, caches)})
	if err != nil {
		settleLimits(batching.Amount{})
		return nil, errBound
	}
	return func(used report.Usage, response Response) {
		if response.CutOff {
			s.sawCutOff.Store(true)
		}
		settleBound(batching.Amount{USD: costOf(nominal, used)})
		settleLimits(batching.Amount{USD: used.CostUSD, InputTokens: used.InputTokens, ResponseBytes: len(response.Text)})
	}, nil
}

func (s *spending) warnings() []string {
	if s.metBound.Load() {
		return []string{"not every call was made: " + errBound.Error()}
	}
	return nil
}
