package stats

import (
	_ "embed"
	"html/template"
	"io"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/lensgate/lensgate/internal/ui/page"
)

//go:embed page.html
var pageTemplate string

// A Segment is one outcome's part of a stacked bar.
type Segment struct {
	Outcome string
	Count   int
}

// A bar is one row of a plot. Size is in hundredths of the longest.
type bar struct {
	Label, Value string
	Size         float64
	Counts       Counts
}

type plot struct {
	Title string
	Bars  []bar
}

// Segments returns the five outcomes, in the order in which they are plotted.
func (c Counts) Segments() []Segment {
	return []Segment{
		{"fixed", c.Fixed}, {"waived", c.Waived}, {"refuted", c.Refuted}, {"overridden", c.Overridden}, {"left", c.Left},
	}
}

// newPlot scales the bars so that the longest has a size of 100.
func newPlot(title string, bars []bar) plot {
	longest := math.SmallestNonzeroFloat64
	for _, b := range bars {
		longest = max(longest, b.Size)
	}
	for i := range bars {
		bars[i].Size = 100 * bars[i].Size / longest
	}
	return plot{title, bars}
}

func (r *Result) outcomePlots() (plots []plot) {
	tables := r.Tables()
	if len(tables) == 0 {
		return nil
	}
	months := Table{By: "month"}
	for _, m := range r.ByMonth {
		months.Rows = append(months.Rows, Row{m.Name, m.Counts})
	}
	for _, t := range append(tables, months) {
		var bars []bar
		for _, row := range t.Rows {
			bars = append(bars, bar{Label: row.Name, Size: float64(row.Findings), Counts: row.Counts})
		}
		plots = append(plots, newPlot(t.By, bars))
	}
	return plots
}

func (r *Result) monthlyPlots() []plot {
	var costs, perFixed, held []bar
	for _, m := range r.ByMonth {
		costs = append(costs, bar{Label: m.Name, Value: m.Cost(), Size: m.CostUSD})
		each := bar{Label: m.Name, Value: m.CostPerFixed()}
		if m.CostPerFixedUSD != nil {
			each.Size = *m.CostPerFixedUSD
		}
		perFixed = append(perFixed, each)
		held = append(held, bar{Label: m.Name, Value: m.Held.Median(), Size: m.Held.MedianSeconds})
	}
	return []plot{newPlot("Cost", costs), newPlot("Cost for each fixed finding", perFixed), newPlot("Median time held", held)}
}

// heldPlot counts the held changes by how long they waited.
func (r *Result) heldPlot() plot {
	const day = 24 * time.Hour
	h := r.Total.Held
	limits := []time.Duration{10 * time.Minute, time.Hour, 4 * time.Hour, day, 7 * day}
	labels := []string{
		"up to 10 minutes", "up to an hour", "up to 4 hours", "up to a day", "up to a week", "over a week",
		"still held", "closed while held",
	}
	counts := make([]int, len(limits)+1)
	for _, waited := range h.times {
		i, _ := slices.BinarySearch(limits, waited)
		counts[i]++
	}
	var bars []bar
	for i, count := range append(counts, h.StillHeld, h.GivenUp) {
		bars = append(bars, bar{Label: labels[i], Value: strconv.Itoa(count), Size: float64(count)})
	}
	return newPlot("Changes, by how long they were held", bars)
}

// WritePage writes the result as one HTML file, with plots. It makes no request.
func (r *Result) WritePage(w io.Writer, madeAt time.Time) error {
	view := struct {
		*Result
		Style            template.CSS
		MadeAt           time.Time
		Outcomes, Others []plot
	}{Result: r, Style: template.CSS(page.Style), MadeAt: madeAt.UTC(), Outcomes: r.outcomePlots()}
	if len(r.ByMonth) > 0 {
		view.Others = append(r.monthlyPlots(), r.heldPlot())
	}
	return template.Must(page.Templates().Parse(pageTemplate)).Execute(w, view)
}
