package track

import (
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/report"
)

// These tests are about a blocker in a.go, outside the diff, that came with the answer for b.go.
// That answer is reused for as long as b.go is not edited, whatever becomes of a.go.

func newBlockedOutsideTheDiff(t *testing.T) (c *testChange, first Review) {
	c = newChange(t)
	c.inBoth("a.go", average)
	first = c.newReview("bugs", blocker())
	c.apply(first)
	return c, first
}

// reusing puts the findings of earlier reviews before a review's own, unless their answers are settled.
func (c *testChange) reusing(review Review, earlier ...Review) Review {
	settled := Brief(c.result.Tracked, c.change(), false).Settled
	own := review.Findings
	review.Findings = nil
	for _, e := range earlier {
		answer := e.Findings[0].Origins[0].Answer
		if !settled[answer] {
			review.Findings = append(review.Findings, e.Findings[0])
			review.Answers[answer] = Answer{Reused: true}
		}
	}
	review.Findings = append(review.Findings, own...)
	return review
}

func TestAReusedAnswerAndALaterRepeatOfItAreOneFinding(t *testing.T) {
	c, first := newBlockedOutsideTheDiff(t)
	c.head["a.go"] += other
	second := c.newReview("bugs", repeating(c.first(), reworded(blocker())))
	c.apply(c.reusing(second, first))
	c.want("repeated in other words", "open a.go:6")
	c.apply(c.reusing(c.newReview("bugs"), first, second))
	c.want("both answers are reused", "open a.go:6")

	c.edit("a.go", badLine, goodLine)
	c.apply(c.reusing(c.newReview("bugs"), first))
	c.want("fixed", "fixed")
	assert.Equal(t, "reports of the reused answer, once it is fixed", len(c.reusing(c.newReview("bugs"), first).Findings), 0)
}

func TestAnotherDefectOnTheLinesOfAReusedAnswerIsAnotherFinding(t *testing.T) {
	c, first := newBlockedOutsideTheDiff(t)
	c.head["a.go"] += other
	c.apply(c.reusing(c.newReview("bugs", reworded(blocker())), first))
	c.want("not said to be a repeat", "open a.go:6, open a.go:6")
}

func TestAReusedAnswerKeepsItsFindingThroughARename(t *testing.T) {
	c, first := newBlockedOutsideTheDiff(t)
	c.move("a.go", "c.go")
	c.renamed = map[string]string{"c.go": "a.go"}
	c.apply(c.reusing(c.newReview("bugs"), first))
	c.want("the answer has the old name", "open c.go:6")
}

func TestABlockerOutsideTheDiffOutlivesARebaseAndAnEditThatIsTakenBack(t *testing.T) {
	c, _ := newBlockedOutsideTheDiff(t)
	c.inBoth("a.go", average+filler("upstream", 1))
	c.head["a.go"] += other
	c.review("bugs", blocker())
	c.head["a.go"] = c.base["a.go"]
	c.want("taken back", "open a.go:6")
}

func TestABlockerOutsideTheDiffFollowsItsEditedFilesText(t *testing.T) {
	c, _ := newBlockedOutsideTheDiff(t)
	c.head["a.go"] += other
	c.review("bugs", blocker())
	c.move("a.go", "c.go")
	c.head["a.go"] = filler("stub", 1)
	c.review("bugs")
	c.want("a stub takes its name", "open c.go:6")
}

func TestARepeatAtAnotherPlaceDoesNotJoinAReusedAnswer(t *testing.T) {
	c, first := newBlockedOutsideTheDiff(t)
	c.head["d.go"] = filler("d", 5)
	c.apply(c.reusing(c.newReview("bugs", repeating(c.first(), at(reworded(blocker()), "d.go", 3, 3))), first))
	c.want("it names the first by mistake", "open a.go:6, open d.go:3")
}

func TestANewFileDoesNotInheritTheFindingOfOneThatHadItsName(t *testing.T) {
	c, first := newBlockedOutsideTheDiff(t)
	c.move("a.go", "c.go")
	c.renamed = map[string]string{"c.go": "a.go"}
	c.now()
	c.renamed = nil
	c.head["a.go"] = strings.Replace(average, "average", "mean", 1)
	merged := c.newReview("bugs", blocker())
	merged.Findings[0].Origins = append(merged.Findings[0].Origins, first.Findings[0].Origins...)
	merged.Answers["r1/0"] = Answer{Reused: true}
	c.apply(merged)
	c.want("a fresh report is merged with the reused one", "open c.go:6, open a.go:6")
}

func TestOnlyARepeatSettlesTheAnswerBeforeIt(t *testing.T) {
	for _, test := range []struct {
		name    string
		again   report.Finding
		times   int
		settled bool
	}{
		{"the same defect", blocker(), 1, true},
		{"the same defect, more often than answers are kept", blocker(), 60, true},
		{"perhaps another defect", reworded(blocker()), 1, false},
	} {
		c, _ := newBlockedOutsideTheDiff(t)
		for range test.times {
			c.head["a.go"] += "more()\n"
			c.review("bugs", test.again)
		}
		c.edit("a.go", badLine, goodLine)
		c.review("bugs")
		settled := Brief(c.result.Tracked, c.change(), false).Settled
		assert.Equal(t, test.name, settled["r1/0"], test.settled)
		assert.Equal(t, test.name+": at most 51 are kept", len(settled) <= 51, true)
	}
}

func TestABlockerInCommittedCodeIsAbsentOnceThatIsReverted(t *testing.T) {
	c := newChange(t)
	c.options.Uncommitted = true
	c.inBoth("a.go", average+other)
	c.review("bugs", blocker())
	c.options.Uncommitted = false
	c.base["a.go"] = average
	c.review("bugs", blocker())
	c.head["a.go"] = average
	c.want("the file is as in the branch's base", "absent")
}

func TestTwoFreshReportsThatRepeatOneFindingAreTwoFindings(t *testing.T) {
	c := newBlocked(t)
	c.review("bugs", repeating(c.first(), blocker()), repeating(c.first(), reworded(blocker())))
	c.want("both name it", "open a.go:6, open a.go:6")
}
