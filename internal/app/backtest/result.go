package backtest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/ui/render"
)

// A Result is a whole backtest.
type Result struct {
	Branch  string    `json:"branch"`
	Model   string    `json:"model"`
	DryRun  bool      `json:"dry_run"`
	Priced  bool      `json:"priced"`
	Changes []*Change `json:"changes"` // newest first

	Replayed int             `json:"replayed"`
	Held     int             `json:"held"`
	Outcomes map[Outcome]int `json:"outcomes"`
	// HeldBy counts the changes that each lens would have held.
	HeldBy   map[string]int `json:"held_by"`
	CostUSD  float64        `json:"cost_usd"`
	Forecast Forecast       `json:"forecast"`
	Evidence Evidence       `json:"evidence"`
	Notes    []string       `json:"notes"`
	Page     string         `json:"page,omitempty"` // where the HTML was written
}

// A Forecast is a month of first reviews, at the pace of these changes.
type Forecast struct {
	Days    float64 `json:"days"`
	Changes float64 `json:"changes_a_month"`
	// InputUSD is the prompts alone, uncached, and MaxUSD adds every answer at full length.
	InputUSD float64 `json:"monthly_input_usd"`
	MaxUSD   float64 `json:"monthly_max_usd"`
	// CostUSD is at what the reviews really cost, and so 0 in a dry run.
	CostUSD float64 `json:"monthly_usd"`
}

// Evidence sets the gate's decisions beside later fixes. Fixed is Caught + Flagged +
// Missed, except in a dry run.
type Evidence struct {
	Fixed   int `json:"fixed_later"`
	Caught  int `json:"caught"`
	Flagged int `json:"flagged_only"`
	Missed  int `json:"missed"`
	// HeldUnfixed counts the holds that no later fix speaks for: false alarms, or bugs still there.
	HeldUnfixed int    `json:"held_and_never_fixed"`
	Caveat      string `json:"caveat"`
}

// Verdict sums a change's later fixes up in a word, or is "".
func (c *Change) Verdict() string {
	switch {
	case len(c.Fixes) == 0 || c.Outcome == NotReached:
		return ""
	case c.Outcome == Planned:
		return "fixed later"
	case slices.ContainsFunc(c.Fixes, func(f Fix) bool { return f.Caught }):
		return "caught"
	case slices.ContainsFunc(c.Fixes, func(f Fix) bool { return f.Flagged }):
		return "flagged"
	}
	return "missed"
}

func (r *Result) sum() {
	const daysInAMonth = 30.44
	r.Outcomes, r.HeldBy, r.Evidence.Caveat = map[Outcome]int{}, map[string]int{}, heuristic
	verdicts, f := map[string]int{}, &r.Forecast
	for _, c := range r.Changes {
		if r.Outcomes[c.Outcome]++; c.Outcome != NotReached {
			r.Replayed++
		}
		r.CostUSD, f.InputUSD, f.MaxUSD = r.CostUSD+c.CostUSD, f.InputUSD+c.InputUSD, f.MaxUSD+c.MaxCostUSD
		if verdicts[c.Verdict()]++; c.Outcome.Held() {
			r.Held++
		}
		if c.Outcome == Blocked && len(c.Fixes) == 0 {
			r.Evidence.HeldUnfixed++
		}
		lenses := map[string]bool{}
		for _, blocker := range c.Blockers {
			for _, lens := range blocker.Lenses {
				lenses[lens] = true
			}
		}
		for lens := range lenses {
			r.HeldBy[lens]++
		}
	}
	e := &r.Evidence
	e.Fixed, e.Caught, e.Flagged, e.Missed = len(r.Changes)-verdicts[""], verdicts["caught"], verdicts["flagged"], verdicts["missed"]

	f.Days = r.Changes[0].MergedAt.Sub(r.Changes[len(r.Changes)-1].entry.ParentAt).Hours() / 24
	if f.Days < 7 {
		r.Notes = append(r.Notes, "these changes span less than a week, so the forecast is rough; a span under a day is taken as one")
	}
	f.Changes = float64(len(r.Changes)) / max(f.Days, 1) * daysInAMonth
	scale := f.Changes / float64(max(r.Replayed, 1))
	f.InputUSD, f.MaxUSD, f.CostUSD = f.InputUSD*scale, f.MaxUSD*scale, r.CostUSD*scale
	if n := r.Outcomes[NotReached]; n > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("the spend cap stopped it with %s to go; run it again with a higher --max-spend to go on", render.Plural(n, "change")))
	}
	r.Notes = append(r.Notes, "the forecast is of one review a change; each further push adds what it changes, and each blocker its second check")
}

// Sentences say what came of it.
func (r *Result) Sentences() []string {
	f, e := r.Forecast, r.Evidence
	lines := []string{fmt.Sprintf("%d of the last %s on %s would have been held (model %s, %s).", r.Held, render.Plural(r.Replayed, "change"), r.Branch, r.Model, render.Dollars(r.CostUSD))}
	bill := fmt.Sprintf("about %s a month", render.Dollars(f.CostUSD))
	if r.DryRun {
		lines[0] = fmt.Sprintf("Dry run of the last %s on %s, for %s: no call was made.", render.Plural(r.Replayed, "change"), r.Branch, r.Model)
		bill = fmt.Sprintf("%s a month for the prompts before any cache discount, and at most %s with the answers", render.Dollars(f.InputUSD), render.Dollars(f.MaxUSD))
	}
	if !r.Priced {
		bill = "an unknown sum; set model.input_price and model.output_price"
	}
	lines = append(lines, fmt.Sprintf("At %.1f changes a month, the bill is %s.", f.Changes, bill))
	if r.DryRun {
		return append(lines, fmt.Sprintf("Later fixes or reverts point back at %d of them.", e.Fixed))
	}
	return append(lines, fmt.Sprintf("Later fixes or reverts point back at %d: %d caught, %d flagged without a hold, %d missed. %d held by findings had no later fix.",
		e.Fixed, e.Caught, e.Flagged, e.Missed, e.HeldUnfixed))
}

// String returns the result for a terminal.
func (r *Result) String() string {
	lines := append(r.Sentences(), heuristic, "")
	for _, outcome := range slices.Sorted(maps.Keys(r.Outcomes)) {
		lines = append(lines, fmt.Sprintf("%5d  %s", r.Outcomes[outcome], outcome))
	}
	for _, lens := range slices.Sorted(maps.Keys(r.HeldBy)) {
		lines = append(lines, fmt.Sprintf("%5d  with a blocker from %s", r.HeldBy[lens], lens))
	}
	lines = append(lines, "")
	for _, c := range r.Changes {
		if c.Outcome.Held() || c.Verdict() != "" {
			lines = append(lines, fmt.Sprintf("%.8s  %.60s: %s", c.Commit, c.Subject, strings.Join(slices.DeleteFunc([]string{string(c.Outcome), c.Why, c.Verdict()}, func(s string) bool { return s == "" }), "; ")))
		}
	}
	for _, note := range r.Notes {
		lines = append(lines, "note: "+note)
	}
	var b strings.Builder
	for _, line := range append(lines, "The page with plots is "+r.Page) {
		b.WriteString(render.Inert(line) + "\n")
	}
	return b.String()
}
