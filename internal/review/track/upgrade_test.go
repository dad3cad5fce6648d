package track

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/review/digest"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/report"
)

func asMinor(f *report.Finding) { f.Severity = report.Low }

// newWithNoLines returns a change with a finding of the first release that is tied to the diff of a.go.
func newWithNoLines(t *testing.T, line int) *testChange {
	return newFromFirstRelease(t, report.StatusOpen, func(f *report.Finding) {
		*f = at(*f, "a.go", line, line)
		f.Anchor = report.Anchor{Digest: newChange(t).change().Files[0].Digest}
	})
}

func TestAnOldMinorFindingKeepsItsStatus(t *testing.T) {
	newFromFirstRelease(t, report.StatusOpen, asMinor).want("it was open", "open a.go:6")
	newFromFirstRelease(t, report.StatusFixed, asMinor).want("it was fixed", "fixed")
}

func TestAnOldFindingKeepsAllItsLines(t *testing.T) {
	c := newFromFirstRelease(t, report.StatusOpen, func(f *report.Finding) {
		f.LineEnd = 8
		f.Anchor = report.Anchor{Digest: digest.Short(badLine, "log(total)", "store(total)"), Lines: 3}
	})
	c.want("upgraded", "open a.go:6")
	assert.Equal(t, "its last line", c.first().LineEnd, 8)
}

func TestAnOldFindingWithAnUnverifiedLineIsTiedToItsWholeFile(t *testing.T) {
	for _, upgradedFirst := range []bool{false, true} {
		c := newWithNoLines(t, 2)
		if upgradedFirst {
			c.now()
		}
		c.edit("a.go", "disconnect()", "leave()")
		c.review("bugs")
		c.want(fmt.Sprint("a line far off is edited; upgraded first: ", upgradedFirst), "fixed")
	}
}

func TestAnOldFindingWithAnUnverifiedLineIsTheSameOnlyNearThatLine(t *testing.T) {
	for line, want := range map[int]int{51: 1, 90: 2} {
		c := newWithNoLines(t, 50)
		c.review("bugs", at(reworded(blocker()), "a.go", line, line))
		assert.Equal(t, fmt.Sprint("findings, with line ", line), len(c.result.Tracked), want)
	}
}

func TestAnOldBlockerIsFixedByDeletingTheFileThatTheChangePutItIn(t *testing.T) {
	c := newFromFirstRelease(t, report.StatusOpen, unaltered)
	c.base["a.go"] = filler("a", 3)
	delete(c.head, "a.go")
	c.review("bugs")
	c.want("deleted", "fixed")
}

func TestAnOldFindingFollowsASecondRename(t *testing.T) {
	c := newFromFirstRelease(t, report.StatusOpen, asMinor)
	c.options.Reviews[0].Files = []report.File{{Path: "a.go", OldPath: "old.go"}}
	c.move("a.go", "c.go")
	c.want("renamed again", "open c.go:6")
}

func TestAnOldBlockerReturnsIfAFixFromBeforeTheUpgradeIsTakenBack(t *testing.T) {
	c := newFromFirstRelease(t, report.StatusOpen, unaltered)
	c.edit("b.go", "\tsecond()\n", "\tsecond()\n\tguard(n)\n")
	c.resolve("bugs")
	c.want("resolved", "fixed")
	c.edit("b.go", "guard(n)", "filler()")
	c.want("the guard is deleted", "open a.go:6")
}

func TestAFindingThatLosesItsHistoryKeepsItsOrigins(t *testing.T) {
	c := newChange(t)
	c.review("vet", minor())
	c.review("bugs", blocker())
	origins := fmt.Sprint(c.first().Origins)
	c.result.Tracked[0].History = nil
	assert.Equal(t, "its origins", fmt.Sprint(c.now()[0].Finding.Origins), origins)
}

func TestAnOldFindingIsNotWaivedWithoutItsWaiver(t *testing.T) {
	c := newFromFirstRelease(t, report.StatusOpen, func(f *report.Finding) { f.Waived = true })
	assert.Equal(t, "it holds", c.now()[0].Finding.Holds(), true)
}

func TestAnOldWaiverWithNoRecordIsTiedToThePlaceAndSeverityOfTheNextReport(t *testing.T) {
	c := newFromFirstRelease(t, report.StatusOpen, unaltered)
	c.waive()
	c.options.Waivers[0].Severity = ""
	c.result = Result{}
	c.head["a.go"] = other + strings.Replace(average, "store", "keep", 1)
	found := at(blocker(), "a.go", 10, 10)
	c.review("bugs", found)
	assert.Equal(t, "waived in that review", c.options.Waivers[0].Covers(c.first(), c.options.Now), true)
	c.want("reported among other neighbours", "open a.go:10")
	c.review("bugs", withSeverity(found, report.Critical))
	c.wantWaived("it gets worse", false)
}

func TestAnOldWaiverWithNoAnchorHoldsInTheReviewThatFindsItsPlace(t *testing.T) {
	c := newFromFirstRelease(t, report.StatusOpen, unaltered)
	c.waive()
	c.options.Waivers[0].Anchor = report.Anchor{}
	c.edit("a.go", "store", "keep")
	c.review("bugs", blocker())
	assert.Equal(t, "waived", c.options.Waivers[0].Covers(c.first(), c.options.Now), true)
}

func TestAnOldWaiverIsTiedToTheNameThatItsFindingsFileHasNow(t *testing.T) {
	c := newFromFirstRelease(t, report.StatusOpen, unaltered)
	c.waive()
	c.options.Waivers[0].File = "b.go"
	c.wantWaived("another file has taken the old name", true)
}
