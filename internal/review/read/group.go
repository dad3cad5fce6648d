package read

import (
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/review/answers"
	"github.com/lensgate/lensgate/internal/review/calls"
	"github.com/lensgate/lensgate/internal/review/plan"
	"github.com/lensgate/lensgate/report"
)

// splitByLens makes a reading for each lens of a group out of their one call. If it failed, they all did.
// Each finding goes to one of them, and the first takes the call's cost and any question.
func (r *Reader) splitByLens(whole answers.Reading, g plan.Group) []answers.Reading {
	readings := make([]answers.Reading, len(g.Members))
	for i, lens := range g.Members {
		reading := whole
		reading.Lens, reading.Findings = lens, nil
		reading.Asked = r.plan.Reminders.OpenFor(lens, whole.Asked)
		if i > 0 {
			reading.Question, reading.Totals = "", calls.Totals{Fallback: whole.Fallback}
		}
		readings[i] = reading
	}
	for _, f := range whole.Findings {
		i := slices.Index(g.Members, r.lensOf(f, g.Members))
		readings[i].Findings = append(readings[i].Findings, f)
	}
	return readings
}

// lensOf returns the lens that a finding is credited to. A lens that reported it before is preferred, since
// otherwise that lens would seem to have found it fixed. Next comes the lens that the category names.
func (r *Reader) lensOf(f report.Finding, members []string) string {
	f.File = r.plan.Code.TrueName(f.File)
	f.BlockAt = r.plan.Code.BlockAt(f.File)
	candidates := slices.DeleteFunc(slices.Clone(members), func(lens string) bool { return !r.plan.Reminders.Repeated(lens, f) })
	if len(candidates) == 0 {
		candidates = members
	}
	for _, name := range []string{f.Category, "correctness"} {
		// A reply's category is read in lower case, with underscores.
		i := slices.IndexFunc(candidates, func(lens string) bool {
			return strings.EqualFold(strings.ReplaceAll(lens, "-", "_"), name)
		})
		if i >= 0 {
			return candidates[i]
		}
	}
	return candidates[0]
}
