package cli

import (
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/pipeline"
)

func TestProgressCountsCallsAndEndsAtTheReportsCost(t *testing.T) {
	p := editedProject(t, byMarks)
	o := p.want(exitPass, "review", "--execution", "sequential", "--format", "json")
	cost := render.Dollars(decode(t, o.stdout).Usage.CostUSD)
	assert.Contains(t, o.stderr, "correctness: 0 findings  (1 of 5 calls done, $", "(5 of 5 calls done, "+cost+" spent)")
	assert.Lacks(t, o.stderr, "\r")
}

func TestTheStatusLineStaysBelowTheEventsAndIsErasedAtTheEnd(t *testing.T) {
	var terminal strings.Builder
	status := &statusLine{terminal: &terminal}
	done := pipeline.Done{Calls: 3, PlannedCalls: 2, CostUnknown: true}
	status.show(pipeline.Event{Stage: pipeline.ReviewIssues, Done: pipeline.Done{PlannedCalls: 2}})
	status.show(pipeline.Event{Detail: "tests: 1 finding", Done: done})
	status.show(pipeline.Event{Stage: pipeline.GenerateReport, Done: done})
	status.tick()
	assert.Contains(t, terminal.String(), "0 of 2 calls done, $0.00 spent", "3 calls done, 2 planned, cost unknown")

	var left []string
	for line := range strings.SplitSeq(terminal.String(), "\n") {
		redraws := strings.Split(line, eraseLine)
		left = append(left, redraws[len(redraws)-1])
	}
	assert.Equal(t, "the screen", strings.Join(left, "\n"), "[3/4] Review issues\n      tests: 1 finding\n[4/4] Generate report\n")
}
