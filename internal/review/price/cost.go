package price

import (
	"cmp"

	"github.com/lensgate/lensgate/internal/review/calls"
	"github.com/lensgate/lensgate/report"
)

// leastCap returns the worst case with the shortest answer limits, no cache writes and no model
// but the planned ones. A cap of that much admits the review.
func (e *Estimate) leastCap() (usd float64) {
	for _, c := range e.options.Calls {
		m := e.options.Models.For(c.Lens)
		usd += m.WorstCost(c.Tokens, m.LeastAnswer(), false)
	}
	return usd
}

// answerShare returns the longest answer limit that lets every planned call fit the cap,
// as a share for [calls.Model.AnswerLimit]. It finds that by bisection.
func (e *Estimate) answerShare() float64 {
	limit := e.options.Limits.MaxSpend
	if limit == nil || e.worstCost(1, false) <= *limit {
		return 1
	}
	fits, tooMuch := 0.0, 1.0
	for range 20 {
		share := (fits + tooMuch) / 2
		if e.worstCost(share, false) <= *limit {
			fits = share
		} else {
			tooMuch = share
		}
	}
	return fits
}

// worstCost returns the cost if each call misses the cache and reaches its answer limit, at its own model or
// the fallback, whichever is dearer. With usualPrices, a model with no price counts at a usual one.
func (e *Estimate) worstCost(share float64, usualPrices bool) (usd float64) {
	for _, c := range e.options.Calls {
		usd += e.worstCallCost(c, share, usualPrices)
	}
	// One second check is counted if it has its own model. A dearer model might otherwise never fit the budget.
	_, checkHasOwnModel := e.options.Models.ByLens[report.CheckLens]
	if checkHasOwnModel && e.options.Checks && len(e.options.Calls) > 0 {
		usd += e.worstCheckCost(share, usualPrices)
	}
	return usd
}

// worstCheckCost returns the worst case of a second check, taking its prompt to be a quarter of a call's budget.
func (e *Estimate) worstCheckCost(share float64, usualPrices bool) float64 {
	return e.worstCallCost(Call{Lens: report.CheckLens, Tokens: e.options.Sizer.CallTokens / 4}, share, usualPrices)
}

func (e *Estimate) worstCallCost(c Call, share float64, usualPrices bool) (usd float64) {
	models := []calls.Model{e.options.Models.For(c.Lens)}
	if e.options.Models.Fallback != nil {
		models = append(models, *e.options.Models.Fallback)
	}
	for _, m := range models {
		if usualPrices {
			m = m.OrUsualPrice()
		}
		usd = max(usd, m.WorstCost(c.Tokens, m.AnswerLimit(c.Tokens, share), c.Shared > 0))
	}
	return usd
}

// likelyCost returns the cost if the provider's cache works, and answers are of their usual length.
func (e *Estimate) likelyCost() (usd float64) {
	for _, c := range e.options.Calls {
		m := e.options.Models.For(c.Lens)
		cached, written := 0, 0
		isCached := m.LeastCachedTokens != 0 && c.Shared >= m.LeastCachedTokens
		if isCached && c.Repeat {
			cached = c.Shared
		} else if isCached {
			written = c.Shared
		}
		answer := min(cmp.Or(m.LikelyAnswerTokens, m.LeastAnswer()/8), m.AnswerTokens)
		usd += m.Cost(c.Tokens, cached, written, answer)
	}
	return usd
}

// likelyFromReviews returns how many earlier reviews the usual length of an answer was measured on.
// With several models, it is the largest of their counts.
func (e *Estimate) likelyFromReviews() (reviews int) {
	for _, c := range e.options.Calls {
		reviews = max(reviews, e.options.Models.For(c.Lens).LikelyFromReviews)
	}
	return reviews
}
