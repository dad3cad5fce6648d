package track

import (
	"fmt"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/report"
)

// These tests are about the lines that a finding is shown at, and the code that it is tied to.

func TestAnEditedLineIsLookedForBetweenItsNeighbours(t *testing.T) {
	edited := strings.Replace(average, badLine, goodLine, 1)
	for _, test := range []struct{ name, text, want string }{
		{"a copy of the lines above is nearer", before + filler("a", 6) + edited, "open a.go:17"},
		{"a copy of the lines below is nearer", filler("a", 6) + after + edited, "open a.go:17"},
		{"a blank line comes first", before + "\n\t" + goodLine + "\n}\n", "open a.go:7"},
		{"no neighbour is left", filler("a", 20), "open a.go:6"},
	} {
		c := newBlocked(t)
		c.head["a.go"] = test.text
		c.want(test.name, test.want)
	}
}

func TestOfTwoCopiesAFindingStaysWithTheNearer(t *testing.T) {
	for name, line := range map[string]string{"unchanged": badLine, "edited": goodLine} {
		c := newChange(t)
		c.head["a.go"] = average + average
		c.review("bugs", at(blocker(), "a.go", 17, 17))
		c.head["a.go"] = "\n" + strings.ReplaceAll(c.head["a.go"], badLine, line)
		c.want(name, "open a.go:18")
	}
}

func TestALineWithNoNeighboursStaysOpenWhenACopyOfItIsRemoved(t *testing.T) {
	const alone = "\n\n" + badLine + "\n\n\n"
	c := newChange(t)
	c.head["a.go"] = alone + other + alone
	c.review("bugs", at(blocker(), "a.go", 3, 3))
	c.head["a.go"] = other + alone
	c.review("bugs")
	c.want("one copy is left", "open a.go:7")
}

func TestAReviewShowsAFindingAtTheLinesThatItReported(t *testing.T) {
	for _, lines := range [][2]int{{4, 6}, {6, 8}, {5, 7}} {
		c := newBlocked(t)
		c.review("bugs", at(blocker(), "a.go", lines[0], lines[1]))
		assert.Equal(t, "its lines", [2]int{c.first().LineStart, c.first().LineEnd}, lines)
	}
}

func TestAFindingIsShownAtItsWorstLineThoughTheNextIsReported(t *testing.T) {
	c := newChange(t)
	c.review("bugs", withSeverity(blocker(), report.Critical))
	c.review("bugs", repeating(c.first(), at(blocker(), "a.go", 7, 7)))
	assert.Equal(t, "its line", c.first().LineStart, 6)
}

func TestAFindingKeepsLinesThatDoNotExistAsTheyWereReported(t *testing.T) {
	c := newChange(t)
	c.review("bugs", at(blocker(), "a.go", 50, 52))
	assert.Equal(t, "its last line", c.now()[0].Finding.LineEnd, 52)
}

func TestAFixedFindingIsShownWhereItWasLastReported(t *testing.T) {
	c := newBlocked(t)
	c.review("bugs", repeating(c.first(), at(blocker(), "a.go", 2, 2)))
	c.edit("b.go", "first", "third")
	c.resolve("bugs")
	c.want("resolved", "fixed")
	assert.Equal(t, "its line", c.first().LineStart, 2)
}

func TestAFindingAboutRemovedCodeIsTiedToItsWholeFileOnlyAtAnEnd(t *testing.T) {
	for line, want := range map[int]string{1: "fixed", 3: "open a.go:3"} {
		c := newChange(t)
		c.base["a.go"] = "guard()\ncheck()\n" + average
		found := at(blocker(), "a.go", line, line)
		found.Evidence = "-guard() \n-check()"
		c.review("bugs", found)
		c.edit("a.go", "disconnect()", "leave()")
		c.review("bugs")
		c.want(fmt.Sprint("an edit far from line ", line), want)
	}
}

func TestABlockerAboutADeletedFileIsTiedToThatFile(t *testing.T) {
	c := newChange(t)
	c.base["c.go"] = filler("c", 3)
	c.review("bugs", at(blocker(), "c.go", 0, 0))
	c.edit("b.go", "first", "third")
	c.review("bugs")
	c.want("another file is edited", "open c.go:0")
}

func TestDeletingItsFileFixesABlockerOnLinesOfTheBase(t *testing.T) {
	c := newChange(t)
	c.base["a.go"] = average + other
	c.review("bugs", blocker())
	delete(c.head, "a.go")
	c.review("bugs")
	c.want("deleted", "fixed")
}

func TestAFindingInAFileThatDoesNotExistClearsAfterAnEditOfWhatItsCallRead(t *testing.T) {
	c := newChange(t)
	c.review("bugs", at(blocker(), "invented.go", 0, 0))
	c.edit("a.go", badLine, goodLine)
	c.review("bugs")
	c.want("edited", "fixed")
}

func TestRenamingEveryFileClearsNoFindingThatNamesNone(t *testing.T) {
	c := newChange(t)
	c.review("bugs", at(blocker(), "", 0, 0))
	c.head = files{"c.go": average, "d.go": other}
	c.review("bugs")
	assert.Equal(t, "in that review", c.result.Tracked[0].Status, report.StatusOpen)
	c.want("at the next decision", "open :0")
}

func TestAFindingOfSynthesisIsAbsentOnceAllItsFilesHaveLeftTheChange(t *testing.T) {
	c := newChange(t)
	c.review(report.SynthesisLens, at(blocker(), "", 0, 0))
	c.head = files{"c.go": filler("c", 1)}
	c.want("other files", "absent")
}

func TestFindGivesNoLineWithoutAFileOrWithoutLines(t *testing.T) {
	_, ok := Find(newBlocked(t).first(), nil)
	assert.Equal(t, "the file is gone", ok, false)
	c := newChange(t)
	c.review("bugs", at(blocker(), "a.go", 0, 0))
	_, ok = Find(c.first(), c.Lines("a.go"))
	assert.Equal(t, "the finding has no lines", ok, false)
}

func TestTheParametersOfADeclarationEncloseNothingInItsBody(t *testing.T) {
	scopes := scopesOf([]string{"def f(", "  a,", "):", "    one()"})
	assert.Equal(t, "the body's scope", scopes[3], scopes[1])
	scopes = scopesOf([]string{"def f(", "    ):", "    one()"})
	assert.Equal(t, "the body's scope after an indented bracket", scopes[2], scopes[1])
}
