package stats

import (
	"fmt"
	"math"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/lensgate/lensgate/internal/ui/render"
)

// maxRows is how many rows a table shows to a person. JSON has them all.
const maxRows = 15

// Sentences sum the result up.
func (r *Result) Sentences() []string {
	total, since := r.Total, ""
	if !r.Since.IsZero() {
		since = " since " + r.Since.Format(time.DateOnly)
	}
	if total.Reviews == 0 && total.Findings == 0 {
		return []string{"The store has no review to count" + since + "."}
	}
	reviews := fmt.Sprintf("%s of %s%s", render.Plural(total.Reviews, "review"), render.Plural(r.Changes, "change"), since)
	lines := []string{"Nothing was found in " + reviews + "."}
	if total.Findings > 0 {
		lines = []string{
			fmt.Sprintf("People fixed %d of %s (%s), in %s.",
				total.Fixed, render.Plural(total.Findings, "finding"), total.Share(), reviews),
			fmt.Sprintf("Of the rest: %d waived, %d refuted, %d overridden, and %d left "+
				"(%d still open, %d dropped by their lens, %d out of the last review's sight).",
				total.Waived, total.Refuted, total.Overridden, total.Left, r.Left.Open, r.Left.Withdrawn, r.Left.Absent),
		}
	}
	cost := "Cost: " + total.Cost() + "."
	if total.Fixed > 0 {
		cost += " For each fixed finding: " + total.CostPerFixed() + "."
	}
	return append(lines, cost, r.heldSentence())
}

func (r *Result) heldSentence() string {
	h := r.Total.Held
	if h.Changes == 0 {
		return "No change was held."
	}
	line := fmt.Sprintf("Held: %d of %s.", h.Changes, render.Plural(r.Changes, "change"))
	if h.Released > 0 {
		line += fmt.Sprintf(" %d went on, after a median of %s, and nine in ten within %s.",
			h.Released, h.Median(), formatDuration(h.P90Seconds))
	}
	if h.StillHeld > 0 {
		line += fmt.Sprintf(" Still held, or abandoned: %d.", h.StillHeld)
	}
	if h.GivenUp > 0 {
		line += fmt.Sprintf(" Closed while held: %d.", h.GivenUp)
	}
	return line
}

// Share is the part of the findings that was fixed, for a person.
func (c Counts) Share() string {
	if c.Findings == 0 {
		return "-"
	}
	return fmt.Sprintf("%.0f%%", 100*c.FixedShare)
}

// Cost is the period's cost, for a person.
func (p Period) Cost() string { return render.Spent(p.CostUSD, p.CostUnknown) }

// CostPerFixed is the cost of a fixed finding, for a person.
func (p Period) CostPerFixed() string {
	if p.Fixed == 0 {
		return "-"
	}
	return render.Spent(p.CostUSD/float64(p.Fixed), p.CostUnknown)
}

// Median is the median time held, for a person.
func (h Held) Median() string {
	if h.Released == 0 {
		return "-"
	}
	return formatDuration(h.MedianSeconds)
}

// formatDuration writes a length of time in the one unit that suits it.
func formatDuration(seconds float64) string {
	const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
	switch {
	case seconds < 1.5*minute:
		return fmt.Sprintf("%.0f s", seconds)
	case seconds < 1.5*hour:
		return fmt.Sprintf("%.0f min", seconds/minute)
	case seconds < 2*day:
		return fmt.Sprintf("%g h", math.Round(10*seconds/hour)/10)
	}
	return fmt.Sprintf("%g days", math.Round(10*seconds/day)/10)
}

// A Table is a list of rows that is short enough to read.
type Table struct {
	By   string
	Rows []Row
}

// Tables returns the breakdowns, other than by month.
func (r *Result) Tables() []Table {
	if r.Total.Findings == 0 {
		return nil
	}
	tables := []Table{{"lens", shortened(r.ByLens)}, {"severity", r.BySeverity}, {"folder", shortened(r.ByFolder)}}
	if len(r.ByRepository) > 1 {
		tables = append(tables, Table{"repository", shortened(r.ByRepository)})
	}
	return tables
}

// shortened sums the smallest rows into one, so that the table still adds up.
func shortened(all []Row) []Row {
	if len(all) <= maxRows {
		return all
	}
	const kept = maxRows - 1
	rest := Row{Name: fmt.Sprintf("(%d others)", len(all)-kept)}
	for _, row := range all[kept:] {
		rest.Findings += row.Findings
		rest.Fixed += row.Fixed
		rest.Waived += row.Waived
		rest.Refuted += row.Refuted
		rest.Overridden += row.Overridden
		rest.Left += row.Left
	}
	rest.FixedShare = float64(rest.Fixed) / float64(rest.Findings)
	return append(all[:kept:kept], rest)
}

func (t *tally) notes(unpricedModels []string, summaryError error) []string {
	notes := []string{}
	note := func(reviews int, text string) {
		if reviews > 0 {
			notes = append(notes, render.Plural(reviews, "review")+" "+text)
		}
	}
	g := t.Gaps
	note(g.Unpriced, "called a model with no known price, so the cost is only a part; set input_price and output_price "+
		"for later ones (main model: "+strings.Join(unpricedModels, ", ")+")")
	note(g.Pruned, "had the report pruned by a release that kept no figures; the cost is unknown, "+
		"and only the findings that later reports list are counted")
	note(g.Missing, "left no report, since the process died or the report was deleted; the cost is unknown")
	note(g.Orphaned, "had no journal that could be read, so overrides and later waivers are not known")
	note(g.Failed, "failed; the cost and any findings are counted")
	note(g.NoModel, "used only the built-in rules; no model read the change")
	note(g.Running, "had not ended, and will be counted later")
	if summaryError != nil {
		notes = append(notes, "the summary that speeds up the next run was not stored: "+summaryError.Error())
	}
	return notes
}

// Warnings name the records that could not be read, or the first of very many.
func (r *Result) Warnings() (lines []string) {
	for i, u := range r.Unreadable {
		if i == maxRows {
			return append(lines, fmt.Sprintf("%d more could not be read; --format json lists them all", len(r.Unreadable)-i))
		}
		lines = append(lines, fmt.Sprintf("%s could not be read, so the figures do without it: %s", u.Record, u.Why))
	}
	return lines
}

// String returns the result for a terminal.
func (r *Result) String() string {
	var b strings.Builder
	for _, line := range r.Sentences() {
		b.WriteString(line + "\n")
	}
	for _, warning := range r.Warnings() {
		b.WriteString(render.Inert("warning: "+warning) + "\n")
	}
	r.writeTables(&b)
	for _, note := range r.Notes {
		b.WriteString(render.Inert("note: "+note) + "\n")
	}
	// The tables share their columns through rows of empty cells, which leave padding behind.
	var trimmed strings.Builder
	for text := range strings.Lines(b.String()) {
		trimmed.WriteString(strings.TrimRight(text, " \n") + "\n")
	}
	return trimmed.String()
}

func (r *Result) writeTables(b *strings.Builder) {
	table := tabwriter.NewWriter(b, 0, 0, 2, ' ', 0)
	line := func(format string, args ...any) {
		_, _ = fmt.Fprintf(table, format+"\n", args...) // Writing to memory cannot fail.
	}
	heading := func(by string) {
		line("\t\t\t\t\t\t\t\nBy %s\tFindings\tFixed\tWaived\tRefuted\tOverridden\tLeft\tShare fixed", by)
	}
	counts := func(name string, c Counts) {
		line("%s\t%d\t%d\t%d\t%d\t%d\t%d\t%s",
			render.Inert(name), c.Findings, c.Fixed, c.Waived, c.Refuted, c.Overridden, c.Left, c.Share())
	}
	for _, t := range r.Tables() {
		heading(t.By)
		for _, row := range t.Rows {
			counts(row.Name, row.Counts)
		}
	}
	if r.Total.Findings > 0 {
		heading("month")
		for _, m := range r.ByMonth {
			counts(m.Name, m.Counts)
		}
	}
	if len(r.ByMonth) > 0 {
		line("\nMonth\tReviews\tCost\tFor each fixed\tChanges held\tMedian time held")
	}
	for _, m := range r.ByMonth {
		line("%s\t%d\t%s\t%s\t%d\t%s", m.Name, m.Reviews, m.Cost(), m.CostPerFixed(), m.Held.Changes, m.Held.Median())
	}
	if len(r.Notes) > 0 {
		line("")
	}
	_ = table.Flush()
}
