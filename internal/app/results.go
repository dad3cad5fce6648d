package app

import (
	"fmt"

	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// The exit codes.
const (
	ExitPass       = 0
	ExitHeld       = 1
	ExitRefused    = 2
	ExitIncomplete = 3
	ExitBusy       = 4
)

// ExitCode is the one place where a decision becomes an exit code.
func ExitCode(g report.Gate) int {
	switch {
	case g.Decision == report.Pass:
		return ExitPass
	case g.Incomplete:
		return ExitIncomplete
	}
	return ExitHeld
}

// Unreviewed is the hold for a change that has no review to rely on.
func Unreviewed(reason string) report.Gate {
	return report.Gate{
		Decision: report.Hold, Incomplete: true, Reasons: []string{reason},
		Causes: []report.Cause{{Kind: report.CauseUnreviewed}},
	}
}

// HoldUnstored sets the gate of a report that could not be stored to hold. What was paid for is
// still worth showing, but nothing can rely on it.
func HoldUnstored(r *report.Report, err error) report.Gate {
	r.Gate = Unreviewed(err.Error())
	return r.Gate
}

// ProgressLine formats an event for a terminal or a log. The caller must still pass it through [render.Inert].
func ProgressLine(e pipeline.Event) string {
	switch {
	case e.Stage != 0:
		return fmt.Sprintf("[%d/%d] %s", e.Stage, pipeline.GenerateReport, e.Stage)
	case e.Warning != "":
		return "warning: " + e.Warning
	case e.Done.Calls > 0:
		return fmt.Sprintf("      %s  (%s)", e.Detail, DoneLine(e.Done))
	}
	return "      " + e.Detail
}

// DoneLine says how many calls are done, and what they cost.
func DoneLine(done pipeline.Done) string {
	calls := fmt.Sprintf("%d of %s done", done.Calls, render.Plural(done.PlannedCalls, "call"))
	if done.Calls > done.PlannedCalls {
		calls = fmt.Sprintf("%s done, %d planned", render.Plural(done.Calls, "call"), done.PlannedCalls)
	}
	if done.CostUnknown {
		return calls + ", cost " + render.Spent(done.CostUSD, true)
	}
	return calls + ", " + render.Dollars(done.CostUSD) + " spent"
}

// ConfirmationText returns what to tell a person before a plan that needs their confirmation, or "".
func ConfirmationText(plan *report.Report, c *config.Config) string {
	const manyTokens = 500_000 // stands in for the threshold when no price is known
	p := plan.Plan
	cost := render.PlannedCost(p, "up to")
	if !p.Priced {
		cost = "an unknown amount"
	}
	// The room that is reserved for reasoning is seldom used, and would put every review over the threshold.
	atStake := max(p.LeastCapUSD, p.LikelyCostUSD)
	if atStake <= *c.Budget.ConfirmAbove && (p.Priced || p.InputTokens <= manyTokens) {
		return ""
	}
	return fmt.Sprintf("This review makes %d calls with %d input tokens, and costs %s.", p.Calls, p.InputTokens, cost)
}
