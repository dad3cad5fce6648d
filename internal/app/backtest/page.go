package backtest

import (
	_ "embed"
	"html/template"
	"io"
	"maps"
	"slices"

	"github.com/lensgate/lensgate/internal/ui/page"
)

//go:embed page.html
var pageTemplate string

// A bar is one bar of a plot. At and Size are percentages of the plot.
type bar struct {
	Label, Tone string
	Count       int
	At, Size    float64
	Change      *Change
}

// Rest is what the bar leaves of the plot's height.
func (b bar) Rest() float64 { return 100 - b.Size }

// Tone is the class that colours a change's outcome.
func (c *Change) Tone() string { return tone(c.Label()) }

func tone(label string) string {
	outcome := Outcome(label)
	switch {
	case outcome == Passed:
		return "good"
	case outcome == Blocked:
		return "bad"
	case outcome.Held():
		return "warn"
	}
	return "quiet"
}

// A pageView is what page.html is given.
type pageView struct {
	*Result
	Style               template.CSS
	Costs, Holds, Fixes []bar
	Width               float64 // of one bar of Costs
	HighestCost         float64
	Oldest, Newest      *Change
	HeldFirst           []*Change
}

// WritePage writes the result as one HTML file, with plots.
func (r *Result) WritePage(w io.Writer) error {
	notHeld := slices.DeleteFunc(slices.Clone(r.Changes), func(c *Change) bool { return c.Outcome.Held() })
	view := pageView{
		Result:    r,
		Style:     template.CSS(page.Style),
		Holds:     r.holdBars(),
		Fixes:     r.fixBars(),
		Width:     100 / float64(len(r.Changes)),
		Oldest:    r.Changes[len(r.Changes)-1],
		Newest:    r.Changes[0],
		HeldFirst: append(r.HeldChanges(), notHeld...),
	}
	view.addCostBars()
	return template.Must(page.Templates().Parse(pageTemplate)).Execute(w, view)
}

// addCostBars plots each change's cost, with the newest on the right.
func (v *pageView) addCostBars() {
	cost := func(c *Change) float64 {
		if v.DryRun {
			return c.LikelyCostUSD
		}
		return c.CostUSD
	}
	for _, c := range v.Changes {
		v.HighestCost = max(v.HighestCost, cost(c))
	}
	for i, c := range v.Changes {
		// A change that cost nothing still gets a bar that can be seen.
		size := 2 + 98*cost(c)/max(v.HighestCost, 1e-9)
		v.Costs = append(v.Costs, bar{Tone: c.Tone(), At: 100 - float64(i+1)*v.Width, Size: size, Change: c})
	}
}

// holdBars counts the changes by their outcome, and then by the lenses that held them.
func (r *Result) holdBars() []bar {
	var bars []bar
	labels := r.countLabels()
	for _, label := range slices.Sorted(maps.Keys(labels)) {
		bars = append(bars, countBar(label, tone(label), labels[label], len(r.Changes)))
	}
	for _, lens := range slices.Sorted(maps.Keys(r.HeldBy)) {
		bars = append(bars, countBar("with a blocker from "+lens, "quiet", r.HeldBy[lens], len(r.Changes)))
	}
	return bars
}

// fixBars sets the gate's decisions beside later fixes.
func (r *Result) fixBars() []bar {
	e := r.Evidence
	most := max(e.Fixed, e.HeldUnfixed)
	return []bar{
		countBar("caught", "good", e.Caught, most),
		countBar("flagged without a hold", "warn", e.Flagged, most),
		countBar("missed", "bad", e.Missed, most),
		countBar("held, with no later fix", "quiet", e.HeldUnfixed, most),
	}
}

func countBar(label, tone string, count, total int) bar {
	return bar{Label: label, Tone: tone, Count: count, Size: 100 * float64(count) / float64(max(total, 1))}
}
