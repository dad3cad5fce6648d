package track

import (
	"fmt"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/report"
)

func TestSilenceClearsABlockerOnlyAfterAnEditAtOrNextToItsLines(t *testing.T) {
	for _, test := range []struct{ name, old, replacement, want string }{
		{"no edit", badLine, badLine, "open a.go:6"},
		{"its line", badLine, goodLine, "fixed"},
		{"two lines above", "sum()", "add()", "fixed"},
		{"three lines above", "\tlock()", "\tguard()", "open a.go:6"},
		{"two lines below", "store(", "keep(", "fixed"},
		{"three lines below", "unlock()", "unguard()", "open a.go:6"},
		{"a comment above", "\t" + badLine, "\t// Safe.\n\n\t" + badLine, "open a.go:8"},
		{"a comment at its end", badLine, badLine + " // Safe.", "open a.go:6"},
		{"code at its end", badLine, badLine + " + 1", "fixed"},
		{"its indentation", badLine, "\t" + badLine, "open a.go:6"},
		{"its function's name", "average", "mean", "open a.go:6"},
	} {
		c := newBlocked(t)
		c.edit("a.go", test.old, test.replacement)
		c.review("bugs")
		c.want(test.name, test.want)
		c.head["a.go"] = average
		c.want(test.name+", taken back", "open a.go:6")
	}
}

func TestOnlyItsOwnLensClearsABlockerAndOnlyIfShownItWithItsFile(t *testing.T) {
	c := newBlocked(t)
	c.wantAwaiting("as reported", "")
	c.edit("a.go", badLine, goodLine)
	c.resolve("security")
	c.review(report.RulesLens)
	c.want("other reviewers", "open a.go:6")

	for _, asked := range []map[string][]string{nil, {c.first().ID: {"b.go"}}} {
		c.apply(Review{Readings: []Reading{{Lens: "bugs", Files: []string{"a.go", "b.go"}, Asked: asked}}})
		c.want(fmt.Sprint("asked ", asked), "open a.go:6")
		c.wantAwaiting(fmt.Sprint("asked ", asked), "bugs")
	}
	c.review("bugs")
	c.want("its own lens", "fixed")
	c.wantAwaiting("once it is fixed", "")
}

func TestABlockerWhoseLensIsGonePassesToAnotherReviewer(t *testing.T) {
	for _, test := range []struct {
		required, available []string
		owner               string
	}{
		{[]string{"style", "tests"}, nil, "style"},
		{[]string{"style", "bugs"}, nil, "bugs"},
		{[]string{"style"}, []string{"bugs"}, "bugs"},
		{nil, []string{"style"}, "bugs"},
		{[]string{"style"}, []string{"tests"}, "style"},
		{nil, nil, report.RulesLens},
	} {
		c := newBlocked(t)
		c.options.Required = test.required
		c.options.Available = test.available
		c.edit("a.go", badLine, goodLine)
		c.wantAwaiting(fmt.Sprint(test), test.owner)
		c.review(test.owner)
		c.want(fmt.Sprint(test), "fixed")
	}
}

func TestALensIsAskedAboutABlockerOnceOnEachContent(t *testing.T) {
	c := newBlocked(t)
	assert.Equal(t, "carried when new", c.first().Carried, false)
	c.edit("b.go", "first", "third")
	c.wantAwaiting("after an edit elsewhere", "bugs")
	c.review("bugs")
	c.wantAwaiting("once asked", "")
	assert.Equal(t, "carried after silence", c.first().Carried, true)
	c.review("bugs", blocker())
	c.wantAwaiting("once repeated", "")
	assert.Equal(t, "carried once repeated", c.first().Carried, false)
	assert.Equal(t, "the last review to report it", c.result.Tracked[0].Review, "r3")
}

func TestAClearanceByANeighboursEditCoversOnlyThatEdit(t *testing.T) {
	c := newBlocked(t)
	c.edit("a.go", "size()", "max(size(), 1)")
	c.review("bugs")
	c.edit("a.go", "max(size(), 1)", "max(size(), 0)")
	c.want("another edit of the neighbour", "open a.go:6")
}

func TestLinesThatReturnAmongNewNeighboursMustBeResolved(t *testing.T) {
	c := newBlocked(t)
	c.edit("a.go", badLine, goodLine)
	c.review("bugs")
	c.edit("a.go", goodLine, "check(count)\n\t"+badLine)
	c.review("bugs")
	c.want("silence", "open a.go:7")
	c.resolve("bugs")
	c.want("resolved", "fixed")
}

func TestAReleasedBlockerThatIsLightlyEditedMustBeResolved(t *testing.T) {
	for _, release := range []func(*testChange){(*testChange).waive, func(c *testChange) { c.check(report.Refuted) }} {
		for _, test := range []struct{ old, replacement, want string }{
			{badLine, "total := price / number", "open a.go:6"},
			{"size()", "length()", "open a.go:6"},
			{badLine, goodLine, "fixed"},
		} {
			c := newBlocked(t)
			release(c)
			c.edit("a.go", test.old, test.replacement)
			c.review("bugs")
			c.want(test.replacement, test.want)
		}
	}
}

func TestPuttingBackTheBasesLineIsNoLightEdit(t *testing.T) {
	c := newChange(t)
	c.base["a.go"] = strings.Replace(average, badLine, "total := price * count", 1)
	c.review("bugs", blocker())
	c.waive()
	c.head["a.go"] = c.base["a.go"] + other
	c.review("bugs")
	c.want("the base's line", "fixed")
}

func TestAClearanceFromADiffThatLacksTheEditCountsOnlyOnItsBase(t *testing.T) {
	c := newBlocked(t)
	c.edit("a.go", badLine, goodLine)
	c.base["a.go"] = c.head["a.go"]
	c.head["a.go"] += other
	c.review("bugs")
	c.want("from the later base", "fixed")
	delete(c.base, "a.go")
	c.want("from the first base", "open a.go:6")
	c.wantAwaiting("from the first base", "bugs")

	c = newBlocked(t)
	c.base["a.go"] = average + other
	c.edit("a.go", badLine, goodLine)
	c.review("bugs")
	delete(c.base, "a.go")
	c.want("cleared by a diff that has the edit", "fixed")
}

func TestABlockerIsAbsentWhileItsCodeIsNoPartOfTheChange(t *testing.T) {
	c := newBlocked(t)
	delete(c.head, "a.go")
	c.want("its file is gone", "absent")
	c.inBoth("a.go", average)
	c.want("it is in the base of a later comparison", "open a.go:6")
	assert.Equal(t, "carried on its return", c.first().Carried, true)
	c.inBoth("a.go", strings.Replace(average, "/ count", "/ number", 1))
	c.want("it is there, lightly edited", "open a.go:6")

	c = newChange(t)
	c.base["a.go"] = average + other
	c.review("bugs", blocker())
	c.head["a.go"] = c.base["a.go"]
	c.want("its file is as it was before the change", "absent")
}

func TestAMinorFindingClosesWhenItsLensReadsItsFileAndLeavesItOut(t *testing.T) {
	for _, test := range []struct {
		name        string
		reading     Reading
		uncommitted bool
		want        string
	}{
		{"its file", Reading{Lens: "bugs", Files: []string{"a.go"}}, false, "withdrawn"},
		{"another file", Reading{Lens: "bugs", Files: []string{"b.go"}}, false, "open a.go:6"},
		{"another lens", Reading{Lens: "security", Files: []string{"a.go"}}, false, "open a.go:6"},
		{"the whole change", Reading{Lens: "bugs", Whole: true}, false, "withdrawn"},
		{"all of some uncommitted edits", Reading{Lens: "bugs", Whole: true}, true, "open a.go:6"},
	} {
		c := newChange(t)
		c.review("bugs", minor())
		c.options.Uncommitted = test.uncommitted
		c.apply(Review{Readings: []Reading{test.reading}})
		c.want(test.name, test.want)
	}
}

func TestAMinorFindingIsFixedIfItIsResolvedOrItsCodeChanged(t *testing.T) {
	c := newChange(t)
	c.review("bugs", minor())
	c.resolve("bugs")
	c.want("resolved", "fixed")
	c.review("bugs", minor())
	c.edit("a.go", badLine, goodLine)
	c.wantAwaiting("edited", "")
	c.review("bugs")
	c.want("edited", "fixed")
}

func TestAMinorFindingBecomesABlockerWhenThePolicyIsTightened(t *testing.T) {
	c := newChange(t)
	c.review("bugs", minor())
	c.options.BlockAt = func(string) report.Severity { return report.Low }
	c.resolve("bugs")
	c.want("resolved on the content that it was reported on", "open a.go:6")
	assert.Equal(t, "it blocks", c.first().Blocks(), true)
}

func TestABlockerBelowTheThresholdIsAskedAboutOnlyOnceItsCodeChanges(t *testing.T) {
	c := newBlocked(t)
	c.options.BlockAt = func(string) report.Severity { return report.Critical }
	c.edit("b.go", "first", "third")
	c.wantAwaiting("an edit elsewhere", "")
	c.edit("a.go", badLine, goodLine)
	c.wantAwaiting("an edit of its line", "bugs")
}

func TestARulesFindingClearsOnlyWhereTheRulesCouldLook(t *testing.T) {
	for _, test := range []struct {
		name  string
		alter func(*testChange, *Review)
		want  string
	}{
		{"they looked", func(*testChange, *Review) {}, "fixed"},
		{"they did not run", func(_ *testChange, r *Review) { r.RulesRead = nil }, "open a.go:6"},
		{"they left its file out", func(_ *testChange, r *Review) { delete(r.RulesRead, "a.go") }, "open a.go:6"},
		{"the index failed", func(_ *testChange, r *Review) { r.IndexFailed = true }, "open a.go:6"},
		{"the index failed, and its line is gone", func(c *testChange, r *Review) {
			r.IndexFailed = true
			c.edit("a.go", badLine, goodLine)
		}, "fixed"},
		{"its file is now skipped", func(c *testChange, r *Review) {
			c.skipped = []string{"a.go"}
			delete(r.RulesRead, "a.go")
		}, "fixed"},
		{"its line is committed, and they read later edits", func(c *testChange, _ *Review) {
			c.options.Uncommitted = true
			c.base["a.go"] = average + other
		}, "open a.go:6"},
		{"they read the uncommitted edits that it is in", func(c *testChange, _ *Review) {
			c.options.Uncommitted = true
		}, "fixed"},
		{"they found it outside the review's paths", func(c *testChange, r *Review) {
			r.Rechecked = c.newReview(report.RulesLens, blocker(), at(blocker(), "b.go", 2, 2)).Findings
		}, "open a.go:6"},
	} {
		c := newChange(t)
		c.review(report.RulesLens, blocker())
		review := c.newReview(report.RulesLens)
		test.alter(c, &review)
		c.apply(review)
		assert.Equal(t, test.name+": reported", len(c.result.Reported), 0)
		c.want(test.name, test.want)
	}
}

func TestARulesFindingIsNotPutToALens(t *testing.T) {
	c := newChange(t)
	c.review(report.RulesLens, blocker())
	c.edit("a.go", badLine, goodLine)
	c.wantAwaiting("edited", "")
}

func TestALensMustReadTheFileOfABlockerThatIsOutsideTheDiff(t *testing.T) {
	c := newChange(t)
	c.base["a.go"] = average
	c.review("bugs", blocker())
	c.inBoth("a.go", strings.Replace(average, "size()", "length()", 1))
	c.edit("b.go", "first", "third")
	c.review("bugs")
	c.want("only another file is read", "open a.go:6")
}

func TestAWithdrawnFindingThatReturnsCanBeFixed(t *testing.T) {
	c := newChange(t)
	c.review("bugs", minor())
	c.review("bugs")
	c.review(report.RulesLens, minor())
	c.review(report.RulesLens)
	c.want("the rule no longer reports it", "fixed")
}

func TestTheFirstAndLastLinesOfAFileCountAsNeighbours(t *testing.T) {
	for _, neighbour := range []string{"a0()", "a4()"} {
		c := newChange(t)
		c.head["a.go"] = filler("a", 5)
		c.review("bugs", at(blocker(), "a.go", 3, 3))
		c.edit("a.go", neighbour, "edited()")
		c.review("bugs")
		c.want(neighbour+" is edited", "fixed")
	}
}

func TestOnlyAReviewOfUncommittedEditsOverlooksARulesFindingInTheBase(t *testing.T) {
	for _, outsideDiff := range []bool{false, true} {
		c := newChange(t)
		found := blocker()
		found.OutsideDiff = outsideDiff
		c.review(report.RulesLens, found)
		c.base["a.go"] = average + other
		c.options.Uncommitted = outsideDiff
		c.review(report.RulesLens)
		c.want(fmt.Sprint("it was outside the diff: ", outsideDiff), "fixed")
	}
}

func TestABlockerOutsideTheDiffStaysOpenWhenAnEditOfItsFileIsTakenBack(t *testing.T) {
	c := newChange(t)
	c.base["a.go"] = average
	c.review("bugs", blocker())
	c.head["a.go"] += other
	c.review("bugs", blocker())
	c.head["a.go"] = average
	c.want("the content that it was first reported on", "open a.go:6")
	c.edit("b.go", "first", "third")
	c.review("bugs")
	c.want("an edit elsewhere", "open a.go:6")
}

func TestAFindingIsAbsentWhenTheBaseTakesOverItsFileWithoutItsCode(t *testing.T) {
	c := newBlocked(t)
	c.inBoth("a.go", filler("a", 11))
	c.want("rebased", "absent")
}

func TestAFindingOnLinesOfTheBaseIsAbsentOnceItsFileLeavesTheChange(t *testing.T) {
	for _, reviewer := range []string{"bugs", "vet", report.RulesLens} {
		c := newChange(t)
		c.base["a.go"] = average + other
		c.review(reviewer, blocker())
		c.head["a.go"] = c.base["a.go"]
		c.want(reviewer, "absent")
	}

	c := newBlocked(t)
	c.base["a.go"] = average + other
	c.review("bugs", blocker())
	c.head["a.go"] = c.base["a.go"]
	c.want("it was last reported on this base", "absent")
}

func TestALensThatWasNotShownABlockerNeitherJudgesNorResolvesIt(t *testing.T) {
	for _, reporter := range []string{"bugs", "retired"} {
		c := newChange(t)
		c.review(reporter, blocker())
		c.edit("b.go", "first", "third")
		review := c.newReview("bugs")
		review.Readings[0].Asked = nil
		review.Readings[0].Resolved = []string{c.first().ID}
		c.apply(review)
		c.want("reported by "+reporter, "open a.go:6")
		c.wantAwaiting("reported by "+reporter, "bugs")
	}
}

func TestALensNeedNotReadAnUnchangedBlockersFileToBeAskedAboutIt(t *testing.T) {
	c := newBlocked(t)
	c.edit("b.go", "first", "third")
	c.apply(Review{Readings: []Reading{{Lens: "bugs", Asked: map[string][]string{c.first().ID: {"b.go"}}}}})
	c.wantAwaiting("shown it with another file", "")
}

func TestSynthesisClearsAnEditedBlockerWithoutReadingItsDiff(t *testing.T) {
	c := newChange(t)
	c.review(report.SynthesisLens, blocker())
	c.edit("a.go", badLine, goodLine)
	c.base["a.go"] = c.head["a.go"]
	c.head["a.go"] += other
	c.apply(Review{Readings: []Reading{{Lens: report.SynthesisLens, Asked: map[string][]string{c.first().ID: nil}}}})
	c.want("from a later base", "fixed")
	delete(c.base, "a.go")
	c.want("from the first base", "fixed")
}

func TestAClearanceFromADiffThatHasTheEditOutlastsARebase(t *testing.T) {
	c := newBlocked(t)
	c.edit("a.go", badLine, goodLine)
	c.review("bugs")
	c.base["a.go"] = other
	c.head["a.go"] += other
	c.want("rebased", "fixed")
}

func TestSilenceClearsAWaivedBlockerOnceHalfOfItsWordsAreGone(t *testing.T) {
	for line, want := range map[string]string{"total := price / count * scale": "open a.go:6", "total := price / size * scale": "fixed"} {
		found := blocker()
		found.Evidence = badLine + " * rate"
		c := newChange(t)
		c.edit("a.go", badLine, found.Evidence)
		c.review("bugs", found)
		c.waive()
		c.edit("a.go", found.Evidence, line)
		c.review("bugs")
		c.want(line, want)
	}
}

func TestSilenceClearsABlockerWhoseLineIsCommentedOut(t *testing.T) {
	c := newBlocked(t)
	c.edit("a.go", badLine, "// "+badLine)
	c.review("bugs")
	c.want("commented out", "fixed")
}

func TestARulesBlockerIsNeverCarried(t *testing.T) {
	c := newChange(t)
	c.review(report.RulesLens, blocker())
	c.review("bugs")
	c.want("only a lens has read it", "open a.go:6")
	assert.Equal(t, "carried", c.first().Carried, false)
}
