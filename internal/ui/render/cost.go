package render

import (
	"fmt"
	"time"

	"github.com/lensgate/lensgate/report"
)

// Dollars shows a small sum with more figures.
func Dollars(usd float64) string {
	if usd > 0 && usd < 0.1 {
		return fmt.Sprintf("$%.4f", usd)
	}
	return fmt.Sprintf("$%.2f", usd)
}

// Spent shows a sum of which a part may be unknown. What is unknown never reads as free.
func Spent(usd float64, partUnknown bool) string {
	switch {
	case !partUnknown:
		return Dollars(usd)
	case usd > 0:
		return "unknown, over " + Dollars(usd)
	}
	return "unknown"
}

// ExactlySpent is [Spent] for listings of spending, which always show four decimals.
func ExactlySpent(usd float64, partUnknown bool) string {
	if partUnknown {
		return Spent(usd, true)
	}
	return fmt.Sprintf("$%.4f", usd)
}

// LikelyBasis says what a likely cost rests on, given how many earlier reviews it was worked out from.
func LikelyBasis(reviews int) string {
	if reviews == 0 {
		return "assuming answers of a usual length"
	}
	return "going by the answers of " + Plural(reviews, "earlier review")
}

// PlannedCost gives the worst case of a priced plan, and then its likely cost. bound is
// the words that go before the worst case, such as "at most".
func PlannedCost(p report.Plan, bound string) string {
	worst := bound + " " + Dollars(p.MaxCostUSD)
	if p.LikelyCostUSD == 0 {
		return worst
	}
	return fmt.Sprintf("%s and likely %s, %s", worst, Dollars(p.LikelyCostUSD), LikelyBasis(p.LikelyFromReviews))
}

func costLine(r *report.Report) string {
	if r.DryRun {
		return plannedLine(r)
	}
	u := r.Usage
	cost := Spent(u.CostUSD, r.CostUnknown())
	switch {
	case r.CostUnknown():
		cost = "cost " + cost
	case u.Estimated:
		cost += " (estimated)"
	}
	cache := fmt.Sprintf("%d cached", u.CachedInputTokens)
	if u.CacheWriteTokens > 0 {
		cache += fmt.Sprintf(", %d written to the cache", u.CacheWriteTokens)
	}
	took := (time.Duration(r.DurationMS) * time.Millisecond).Round(time.Second / 10)
	return fmt.Sprintf("%s, %s, %d tokens in (%s), %d out, %s, %s",
		r.Model, Plural(u.Calls, "call"), u.InputTokens, cache, u.OutputTokens, cost, took)
}

func plannedLine(r *report.Report) string {
	p := r.Plan
	cost := "price unknown"
	if p.Priced {
		cost = PlannedCost(p, "at most")
	}
	return fmt.Sprintf("%s, %s of up to %d tokens, %d input tokens (margin %.0f%%), %s",
		r.Model, Plural(p.Calls, "call"), p.CallTokens, p.InputTokens, p.TokenMargin*100, cost)
}
