package backtest

import (
	"fmt"

	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

// A Forecast is a month of first reviews, at the pace of these changes.
type Forecast struct {
	Days    float64 `json:"days"`
	Changes float64 `json:"changes_a_month"`
	// From is how many changes the sums rest on.
	From int `json:"from_changes"`
	// InputUSD is the prompts alone, uncached, and MaxUSD adds every answer at full length.
	InputUSD float64 `json:"monthly_input_usd"`
	MaxUSD   float64 `json:"monthly_max_usd"`
	// LikelyUSD allows for the provider's cache, and for answers of the usual length.
	LikelyUSD float64 `json:"monthly_likely_usd"`
	// LikelyFromReviews is how many earlier reviews gave that length. With 0, it is assumed.
	LikelyFromReviews int `json:"likely_from_reviews"`
	// CostUSD is based on what the reviews really cost, and so is 0 in a dry run.
	CostUSD float64 `json:"monthly_usd"`
}

// forecast takes the pace from all the changes, and the cost of one from a sample that was
// replayed to the end. What failed attempts cost is no part of a usual month.
func forecast(changes, sample []*Change) Forecast {
	const daysInAMonth = 30.44
	newest, oldest := changes[0], changes[len(changes)-1]
	f := Forecast{Days: newest.MergedAt.Sub(oldest.entry.ParentAt).Hours() / 24, From: len(sample)}
	f.Changes = float64(len(changes)) / max(f.Days, 1) * daysInAMonth
	scale := f.Changes / float64(max(len(sample), 1))
	for _, c := range sample {
		f.InputUSD += c.InputUSD * scale
		f.MaxUSD += c.MaxCostUSD * scale
		f.LikelyUSD += c.LikelyCostUSD * scale
		f.CostUSD += c.singleAttemptUSD * scale
		f.LikelyFromReviews = max(f.LikelyFromReviews, c.likelyFromReviews)
	}
	return f
}

// monthlyBill returns the words that follow "the bill is".
func (r *Result) monthlyBill() string {
	f := r.Forecast
	switch {
	case r.Model == report.NoModel:
		return "nothing, with no model; backtest --dry-run forecasts it with one"
	case !r.Priced:
		return "an unknown sum; set model.input_price and model.output_price"
	case f.From == 0:
		return "not known, since no review ran to its end"
	case !r.DryRun || f.MaxUSD == 0:
		return fmt.Sprintf("about %s a month", render.Dollars(f.CostUSD))
	}
	return fmt.Sprintf("likely %s a month, %s. With no cache hit and every answer at its limit, it would be %s",
		render.Dollars(f.LikelyUSD), render.LikelyBasis(f.LikelyFromReviews), render.Dollars(f.MaxUSD))
}
