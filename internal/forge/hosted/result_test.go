package hosted

import (
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/report"
)

func TestAPassIsNeverHeadedNeedsWork(t *testing.T) {
	r := Result{Report: &report.Report{Verdict: report.NeedsWork, Findings: []report.Finding{{Severity: report.Low}}}}
	r.Gate.Decision = report.Pass
	assert.Equal(t, "a pass", r.heading(), "1 finding, 0 blocking")
	r.Gate.Decision = report.Hold
	assert.Contains(t, r.heading(), "needs_work")
}

func TestAHoldIsNeverCalledClean(t *testing.T) {
	r := Result{Report: &report.Report{Verdict: report.Clean}, Gate: report.Gate{Decision: report.Hold}}
	assert.Equal(t, "the headline", r.Headline(), "hold (for a cause other than this review's findings)")
}
