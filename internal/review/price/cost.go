package price

import (
	"cmp"

	"github.com/lensgate/lensgate/internal/review/calls"
	"github.com/lensgate/lensgate/report"
)

// least is the worst case with the shortest answer limits, no cache writes and no model
// but the planned ones. A cap of that much admits the review.
func (e *Estimate) least() (usd float64) {
	for _, c := range e.o.Calls {
		m := e.o.Models.For(c.Lens)
		usd += m.WorstCost(c.Tokens, m.LeastAnswer(), false)
	}
	return usd
}

// answerShare is the longest answer limit that lets every planned call fit the cap,
// as a share for [calls.Model.AnswerLimit].
func (e *Estimate) answerShare() float64 {
	limit := e.o.Limits.MaxSpend
	if limit == nil || e.worst(1, false) <= *limit {
		return 1
	}
	fits, tooMuch := 0.0, 1.0
	for range 20 {
		if share := (fits + tooMuch) / 2; e.worst(share, false) <= *limit {
			fits = share
		} else {
			tooMuch = share
		}
	}
	return fits
}

// worst takes each call to miss the cache and reach its limit, at its own model or the
// fallback, whichever is dearer. With usualPrices, a model with no price counts at a usual one.
func (e *Estimate) worst(share float64, usualPrices bool) (usd float64) {
	for _, c := range e.o.Calls {
		usd += e.worstCall(c, share, usualPrices)
	}
	// A check with a dearer model of its own might otherwise never fit beside the lenses.
	if _, own := e.o.Models.ByLens[report.CheckLens]; own && e.o.Checks && len(e.o.Calls) > 0 {
		usd += e.oneCheck(share, usualPrices)
	}
	return usd
}

func (e *Estimate) oneCheck(share float64, usualPrices bool) float64 {
	return e.worstCall(Call{Lens: report.CheckLens, Tokens: e.o.Sizer.CallTokens / 4}, share, usualPrices)
}

func (e *Estimate) worstCall(c Call, share float64, usualPrices bool) (usd float64) {
	models := []calls.Model{e.o.Models.For(c.Lens)}
	if e.o.Models.Fallback != nil {
		models = append(models, *e.o.Models.Fallback)
	}
	for _, m := range models {
		if usualPrices {
			m = m.OrUsualPrice()
		}
		usd = max(usd, m.WorstCost(c.Tokens, m.AnswerLimit(c.Tokens, share), c.Shared > 0))
	}
	return usd
}

// likely takes the cache to work where the provider has one, and answers to be of their usual length.
func (e *Estimate) likely() (usd float64) {
	for _, c := range e.o.Calls {
		m := e.o.Models.For(c.Lens)
		cached, written := 0, 0
		switch {
		case m.LeastCachedTokens == 0 || c.Shared < m.LeastCachedTokens:
		case c.Repeat:
			cached = c.Shared
		default:
			written = c.Shared
		}
		answer := min(cmp.Or(m.LikelyAnswerTokens, m.LeastAnswer()/8), m.AnswerTokens)
		usd += m.Cost(c.Tokens, cached, written, answer)
	}
	return usd
}

// likelyFromReviews is the most earlier reviews that the usual length of any planned answer rests on.
func (e *Estimate) likelyFromReviews() (reviews int) {
	for _, c := range e.o.Calls {
		reviews = max(reviews, e.o.Models.For(c.Lens).LikelyFromReviews)
	}
	return reviews
}
