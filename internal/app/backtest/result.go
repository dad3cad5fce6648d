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
	Priced  bool      `json:"priced"`  // false if the sums leave out a model whose price is not known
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
	r.Outcomes, r.HeldBy, r.Evidence.Caveat = map[Outcome]int{}, map[string]int{}, heuristic
	verdicts := map[string]int{}
	for _, c := range r.Changes {
		r.Outcomes[c.Outcome]++
		if c.Outcome != NotReached {
			r.Replayed++
		}
		r.CostUSD += c.CostUSD
		r.Priced = r.Priced && !c.CostUnknown
		verdicts[c.Verdict()]++
		if c.Outcome.Held() {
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
	e.Fixed = len(r.Changes) - verdicts[""]
	e.Caught, e.Flagged, e.Missed = verdicts["caught"], verdicts["flagged"], verdicts["missed"]

	r.Forecast = forecast(r.Changes, r.Replayed)
	if r.Forecast.Days < 7 {
		r.Notes = append(r.Notes,
			"these changes span less than a week, so the forecast is rough; a span under a day is taken as one")
	}
	if n := r.Outcomes[NotReached]; n > 0 {
		r.Notes = append(r.Notes, "the spend cap stopped it with "+render.Plural(n, "change")+
			" to go; run it again with a higher --max-spend to go on")
	}
	r.Notes = append(r.Notes,
		"the forecast is of one review a change; each further push adds what it changes, and each blocker its second check")
}

// Sentences say what came of it.
func (r *Result) Sentences() []string {
	e := r.Evidence
	changes := render.Plural(r.Replayed, "change")
	cost := render.Spent(r.CostUSD, !r.Priced)
	if !r.Priced {
		cost = "cost " + cost
	}
	first := fmt.Sprintf("%d of the last %s on %s would have been held (model %s, %s).",
		r.Held, changes, r.Branch, r.Model, cost)
	if r.DryRun {
		first = fmt.Sprintf("Dry run of the last %s on %s, for %s: no call was made.", changes, r.Branch, r.Model)
	}
	lines := []string{first, fmt.Sprintf("At %.1f changes a month, the bill is %s.", r.Forecast.Changes, r.monthlyBill())}
	if r.DryRun {
		return append(lines, fmt.Sprintf("Later fixes or reverts point back at %d of them.", e.Fixed))
	}
	return append(lines, fmt.Sprintf("Later fixes or reverts point back at %d: "+
		"%d caught, %d flagged without a hold, %d missed. %d held by findings had no later fix.",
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
			facts := slices.DeleteFunc([]string{string(c.Outcome), c.Why, c.Verdict()}, func(s string) bool { return s == "" })
			lines = append(lines, fmt.Sprintf("%.8s  %.60s: %s", c.Commit, c.Subject, strings.Join(facts, "; ")))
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
