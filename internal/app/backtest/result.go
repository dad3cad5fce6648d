package backtest

import (
	"slices"
)

// A Result is a whole backtest.
type Result struct {
	Branch  string    `json:"branch"`
	Model   string    `json:"model"`
	DryRun  bool      `json:"dry_run"`
	Priced  bool      `json:"priced"`  // false if the sums leave out a model whose price is not known
	Changes []*Change `json:"changes"` // newest first

	// StoppedByCap is set if the cap had no room for some change.
	StoppedByCap bool     `json:"stopped_by_cap"`
	CapUSD       *float64 `json:"cap_usd,omitempty"`
	// Against is what a proposal would have changed. The proposal's reviews are in no other figure.
	Against *Comparison `json:"against,omitempty"`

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
	// HeldUnfixed counts the holds that no later fix confirms: false alarms, or bugs that are still there.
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

// Label words a change's outcome for a person. A pass by the built-in rules alone says so.
func (c *Change) Label() string {
	if c.Outcome == Passed && c.noModel {
		return noModelLabel
	}
	return string(c.Outcome)
}

const noModelLabel = "no model read it"

// countLabels counts the changes by their Label.
func (r *Result) countLabels() map[string]int {
	counts := map[string]int{}
	for _, c := range r.Changes {
		counts[c.Label()]++
	}
	return counts
}

// HeldChanges returns the changes that would have been held, newest first.
func (r *Result) HeldChanges() []*Change {
	return slices.DeleteFunc(slices.Clone(r.Changes), func(c *Change) bool { return !c.Outcome.Held() })
}

// changesWithCode returns the changes whose blockers the page shows.
func (r *Result) changesWithCode() []*Change {
	changes := r.HeldChanges()
	if r.Against != nil {
		for _, d := range r.Against.Differences {
			changes = append(changes, d.after)
		}
	}
	return changes
}

// addTotals works out the counts, the cost and the evidence from the changes.
func (r *Result) addTotals() {
	r.Outcomes = map[Outcome]int{}
	r.HeldBy = map[string]int{}
	verdicts := map[string]int{}
	for _, c := range r.Changes {
		r.Outcomes[c.Outcome]++
		if c.Outcome != NotReached {
			r.Replayed++
		}
		r.CostUSD += c.CostUSD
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
	e.Caught = verdicts["caught"]
	e.Flagged = verdicts["flagged"]
	e.Missed = verdicts["missed"]
	e.Caveat = laterFixCaveat
}

// addForecast works out the monthly bill, with the notes that say how far it can be trusted. It follows addTotals.
func (r *Result) addForecast() {
	finished := slices.DeleteFunc(slices.Clone(r.Changes), func(c *Change) bool { return !c.finished() })
	r.Forecast = forecast(r.Changes, finished)
	if r.StoppedByCap {
		r.Notes = append([]string{r.capNote()}, r.Notes...)
	}
	if r.Forecast.Days < 7 {
		r.Notes = append(r.Notes,
			"these changes span less than a week, so the forecast is rough; a span under a day is taken as one")
	}
	r.Notes = append(r.Notes,
		"the forecast is of one review a change; each further push adds what it changes, and each blocker its second check")
}
