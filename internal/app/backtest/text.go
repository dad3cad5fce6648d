package backtest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

func (r *Result) capNote() string {
	toGo := r.Outcomes[NotReached]
	if r.Against != nil {
		toGo = r.Against.notReached
	}
	return fmt.Sprintf("the spend cap stopped it with %d of %s to go; run it again with a higher --max-spend to go on",
		toGo, render.Plural(len(r.Changes), "change"))
}

// Caveats are what a reader must know before any figure.
func (r *Result) Caveats() (lines []string) {
	if r.StoppedByCap {
		lines = append(lines, "Incomplete: "+r.capNote()+".")
	}
	failed := r.Outcomes[Failed]
	if failed > 0 {
		lines = append(lines, fmt.Sprintf("Incomplete: %s failed, and a failure counts as a hold; run it again to retry.",
			render.Plural(failed, "review")))
	}
	if r.Model == report.NoModel {
		lines = append(lines, "No model read these changes: only the built-in rules ran. "+
			"To use one, set OPENAI_API_KEY or ANTHROPIC_API_KEY, and a model other than none.")
	}
	return lines
}

// OtherNotes are the notes that are not among the caveats.
func (r *Result) OtherNotes() []string {
	if r.StoppedByCap {
		return r.Notes[1:] // The first is capNote, which Caveats has.
	}
	return r.Notes
}

// Sentences sum the result up.
func (r *Result) Sentences() []string {
	e := r.Evidence
	changes := "the last " + render.Plural(r.Replayed, "change")
	if r.Replayed < len(r.Changes) {
		changes = "the " + render.Plural(r.Replayed, "replayed change")
	}
	unknown := !r.Priced || slices.ContainsFunc(r.Changes, func(c *Change) bool { return c.CostUnknown })
	basis := "model " + r.Model + ", " + render.Dollars(r.CostUSD)
	switch {
	case r.Model == report.NoModel:
		basis = "by the built-in rules alone"
	case unknown:
		basis = "model " + r.Model + ", cost " + render.Spent(r.CostUSD, true)
	}
	first := fmt.Sprintf("%d of %s on %s would have been held (%s).", r.Held, changes, r.Branch, basis)
	if r.DryRun {
		first = fmt.Sprintf("Dry run of %s on %s, for %s: no call was made.", changes, r.Branch, r.Model)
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
	lines := slices.Concat(r.Caveats(), r.Sentences(), []string{laterFixCaveat, ""})
	labels := r.countLabels()
	for _, label := range slices.Sorted(maps.Keys(labels)) {
		lines = append(lines, fmt.Sprintf("%5d  %s", labels[label], label))
	}
	for _, lens := range slices.Sorted(maps.Keys(r.HeldBy)) {
		lines = append(lines, fmt.Sprintf("%5d  with a blocker from %s", r.HeldBy[lens], lens))
	}
	lines = append(lines, "")
	fixedLater := slices.DeleteFunc(slices.Clone(r.Changes), func(c *Change) bool {
		return c.Outcome.Held() || c.Verdict() == ""
	})
	for _, c := range append(r.HeldChanges(), fixedLater...) {
		facts := slices.DeleteFunc([]string{c.Label(), c.Why, c.Verdict()}, func(s string) bool { return s == "" })
		lines = append(lines, fmt.Sprintf("%.8s  %.60s: %s", c.Commit, c.Subject, strings.Join(slices.Compact(facts), "; ")))
	}
	if r.Against != nil {
		lines = append(lines, r.Against.lines()...)
	}
	if lines[len(lines)-1] != "" {
		lines = append(lines, "")
	}
	for _, note := range r.OtherNotes() {
		lines = append(lines, "note: "+note)
	}
	var b strings.Builder
	for _, line := range append(lines, "The page with plots is "+r.Page) {
		b.WriteString(render.Inert(line) + "\n")
	}
	return b.String()
}
