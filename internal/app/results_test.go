package app

import (
	"testing"

	"github.com/lensgate/lensgate/internal/app/config"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/report"
)

func TestAReviewAboveTheThresholdNeedsAPersonsWord(t *testing.T) {
	settings, err := config.Load()
	if err != nil {
		t.Fatal(err)
	}
	question := func(least, likely float64) string {
		plan := report.Plan{Priced: true, MaxCostUSD: 3, LeastCapUSD: least, LikelyCostUSD: likely}
		return ConfirmationText(&report.Report{Plan: plan}, settings)
	}
	assert.Equal(t, "only the room for reasoning is above it", question(0.9, 0.2), "")
	assert.Contains(t, question(1.1, 0.2), "costs up to $3.00 and likely $0.20, assuming")
	assert.Contains(t, question(0.9, 1.2), "likely $1.20")
}
