package gate

import (
	"fmt"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/report"
)

func fixed(f report.Finding) report.TrackedFinding {
	return report.TrackedFinding{Finding: f, Status: report.StatusFixed}
}

// statuses lists the tracked findings, such as "f open, g fixed".
func statuses(h History, s Subject) string {
	var all []string
	for _, t := range h.Tracked(onRequest(), s) {
		all = append(all, fmt.Sprint(t.Finding.ID, " ", t.Status))
	}
	return strings.Join(all, ", ")
}

func TestTheSubjectsOwnFindingsCountOnlyUntilAnotherReview(t *testing.T) {
	head, f := content{"a": 1}, blocker("f", "a")
	h, s := historyOf(head.tracking(open(f))), head.subject()
	s.TrackedReviews = 1
	assert.Equal(t, "with none", statuses(h, s), "f open")
	s.Tracked = []report.TrackedFinding{fixed(f)}
	assert.Equal(t, "up to date", statuses(h, s), "f fixed")
	h.Reviews = append(h.Reviews, head.tracking(open(f)))
	assert.Equal(t, "after another review", statuses(h, s), "f open")
}

func TestFindingsComeFromTheLatestTrackingReportAndThoseAfterIt(t *testing.T) {
	head := content{"a": 1}
	f, g, old := blocker("f", "a"), blocker("g", "a"), blocker("old", "a")
	died := &report.Report{Verdict: report.Failed}
	h := historyOf(head.readWhole(old), head.tracking(open(f)), head.tracking(fixed(f), fixed(g)), died)
	assert.Equal(t, "tracked", statuses(h, head.subject()), "f fixed, g fixed")
	h.Reviews = append(h.Reviews, head.readWhole(g, blocker("new", "a")))
	assert.Equal(t, "after a report that tracks none", statuses(h, head.subject()), "f fixed, g open, new open")
	h.Recovered = []report.TrackedFinding{fixed(g)}
	assert.Equal(t, "after a lost report", statuses(h, head.subject()), "f fixed, g fixed, new open")
}

func TestAReviewOfAPatchCanOpenABlockerOfTheSameContentButNotClearOne(t *testing.T) {
	head, other := content{"a": 1}, content{"a": 2}
	f, g := blocker("f", "a"), blocker("g", "a")
	same, different := head.tracking(fixed(f), open(g)), other.tracking(open(blocker("elsewhere", "a")))
	same.Change.Aside = true
	different.Change.Aside = true
	h := historyOf(head.tracking(open(f), fixed(g)), same, different)
	assert.Equal(t, "the branch", statuses(h, head.subject()), "f open, g open")

	h.Recovered = []report.TrackedFinding{open(f)}
	patch := other.subject()
	patch.Aside = true
	assert.Equal(t, "another patch", statuses(h, patch), "elsewhere open")
}

func TestAFindingOfTheFirstReleaseAwaitsItsLensAfterANarrowedReview(t *testing.T) {
	head := content{"a": 1}
	h := historyOf(head.readWhole(blocker("f", "a")))
	awaiting := func() string { return fmt.Sprint(h.Tracked(required(), head.subject())[0].Awaiting) }
	assert.Equal(t, "at first", awaiting(), "[]")
	h.Reviews = append(h.Reviews, head.read(allPaths, []string{"y"}, ""))
	assert.Equal(t, "after another lens", awaiting(), "[x]")
}

func TestAnAutomaticReviewDoesNotHideTheBlockerOfOneByHand(t *testing.T) {
	head := content{"a": 1}
	automatic := head.readWhole(blocker("f", "a"))
	automatic.Automatic = true
	h := historyOf(head.readWhole(blocker("f", "a")), automatic)
	assert.Equal(t, "decision", outline(Decide(onRequest(), head.subject(), h, now)), "hold, blocker f r2")
}

func TestABlockerThatNoLensHasClearedOutranksALaterMinorReportOfIt(t *testing.T) {
	head := content{"a": 1}
	later := head.read(allPaths, []string{"y"}, "")
	later.Findings = []report.Finding{{ID: "f", Severity: report.Low, File: "a", Lenses: []string{"y"}}}
	h := historyOf(head.readWhole(blocker("f", "a")), later)
	assert.Equal(t, "decision", outline(Decide(required(), head.subject(), h, now)), "hold, blocker f r1")
}

func TestAMinorFindingOfAPatchDoesNotReplaceTheBranchs(t *testing.T) {
	head, minor := content{"a": 1}, report.Finding{ID: "f", Severity: report.Low}
	patch := head.tracking(open(minor))
	patch.Change.Aside = true
	assert.Equal(t, "status", statuses(historyOf(head.tracking(fixed(minor)), patch), head.subject()), "f fixed")
}

func TestAPolicyIsAppliedToCopies(t *testing.T) {
	head, p := content{"a": 1}, Policy{BlockAt: report.Low}
	r := head.tracking(open(blocker("f", "a")))
	assert.Equal(t, "the finding", historyOf(r).Tracked(p, head.subject())[0].Finding.BlockAt, report.Low)
	assert.Equal(t, "the row", p.Apply(r.Files)[0].BlockAt, report.Low)
	assert.Equal(t, "the report's finding", r.Tracked[0].Finding.BlockAt, "")
	assert.Equal(t, "the report's row", r.Files[0].BlockAt, "")
}
