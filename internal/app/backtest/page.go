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

// A bar is one of a plot. Its sizes are in hundredths of the plot.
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
	switch o := Outcome(label); {
	case o == Passed:
		return "good"
	case o == Blocked:
		return "bad"
	case o.Held():
		return "warn"
	}
	return "quiet"
}

// WritePage writes the result as one HTML file, with plots.
func (r *Result) WritePage(w io.Writer) error {
	view := struct {
		*Result
		Style               template.CSS
		Costs, Holds, Fixes []bar
		Width, Dearest      float64
		Oldest, Newest      *Change
		HeldFirst           []*Change
	}{
		Result: r, Style: template.CSS(page.Style), Width: 100 / float64(len(r.Changes)),
		Oldest: r.Changes[len(r.Changes)-1], Newest: r.Changes[0],
	}
	view.HeldFirst = append(r.HeldChanges(), slices.DeleteFunc(slices.Clone(r.Changes), func(c *Change) bool { return c.Outcome.Held() })...)
	cost := func(c *Change) float64 {
		if r.DryRun {
			return c.LikelyCostUSD
		}
		return c.CostUSD
	}
	for _, c := range r.Changes {
		view.Dearest = max(view.Dearest, cost(c))
	}
	for i, c := range r.Changes {
		size := 2 + 98*cost(c)/max(view.Dearest, 1e-9)
		view.Costs = append(view.Costs, bar{Tone: c.Tone(), At: 100 - float64(i+1)*view.Width, Size: size, Change: c})
	}
	count := func(label, tone string, n, of int) bar {
		return bar{Label: label, Tone: tone, Count: n, Size: 100 * float64(n) / float64(max(of, 1))}
	}
	labels := r.labels()
	for _, label := range slices.Sorted(maps.Keys(labels)) {
		view.Holds = append(view.Holds, count(label, tone(label), labels[label], len(r.Changes)))
	}
	for _, lens := range slices.Sorted(maps.Keys(r.HeldBy)) {
		view.Holds = append(view.Holds, count("with a blocker from "+lens, "quiet", r.HeldBy[lens], len(r.Changes)))
	}
	e := r.Evidence
	most := max(e.Fixed, e.HeldUnfixed)
	view.Fixes = []bar{
		count("caught", "good", e.Caught, most),
		count("flagged without a hold", "warn", e.Flagged, most),
		count("missed", "bad", e.Missed, most),
		count("held, with no later fix", "quiet", e.HeldUnfixed, most),
	}
	return template.Must(page.Templates().Parse(pageTemplate)).Execute(w, view)
}
