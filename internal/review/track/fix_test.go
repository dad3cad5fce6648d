package track

import (
	"fmt"
	"testing"
)

func TestResolvedCountsOnlyOnOtherContent(t *testing.T) {
	c := newBlocked(t)
	c.resolve("bugs")
	c.want("the same content", "open a.go:6")
	c.edit("b.go", "first", "third")
	c.resolve("bugs", blocker())
	c.want("resolved and repeated at once", "open a.go:6")
	c.edit("b.go", "second", "fourth")
	c.resolve("bugs")
	c.want("other content", "fixed")
}

func TestAResolvedBlockerReturnsIfAnyEditSinceIsTakenBack(t *testing.T) {
	for _, test := range []struct{ name, file, old, replacement, want string }{
		{"an unrelated edit", "b.go", "func other", "var x\nfunc other", "fixed"},
		{"a new line is added to", "b.go", "guard(n)", "guard(n) && more", "fixed"},
		{"a new line is deleted", "b.go", "\tguard(n)\n", "\tfiller()\n", "open a.go:6"},
		{"a new line is commented out", "b.go", "guard(n)", "// guard(n)", "open a.go:6"},
		{"a new line in its own file is deleted", "a.go", "\tverify()\n", "\tfiller()\n", "open a.go:6"},
		{"an old line in its own file is edited", "a.go", "func average", "func mean", "fixed"},
		{"a removed line is put back", "a.go", "\tunlock()\n", "\tunlock()\n\tdisconnect()\n", "open a.go:6"},
	} {
		c := newBlocked(t)
		c.edit("b.go", "\tsecond()\n", "\tsecond()\n\tguard(n)\n")
		c.edit("a.go", "\tdisconnect()\n", "")
		c.head["a.go"] += "\tverify()\n"
		c.resolve("bugs")
		c.want("resolved", "fixed")
		c.edit(test.file, test.old, test.replacement)
		c.want(test.name, test.want)
	}
}

func TestAFixThatRemovesCodeIsUndoneWhenTheCodeReturns(t *testing.T) {
	for name, remove := range map[string]func(*testChange){
		"a file": func(c *testChange) { delete(c.head, "b.go") },
		"a line": func(c *testChange) { c.edit("b.go", "\tfirst()\n", "") },
	} {
		c := newBlocked(t)
		remove(c)
		c.resolve("bugs")
		c.head["c.go"] = filler("c", 1)
		c.want(name+" is removed", "fixed")
		c.head["b.go"] = other
		c.want(name+" is back", "open a.go:6")
	}
}

func TestALargeFixMustStayExactlyAsItIs(t *testing.T) {
	for lines, want := range map[int]string{200: "fixed", 201: "open a.go:6"} {
		c := newChange(t)
		c.inBoth("c.go", other)
		c.review("bugs", blocker())
		c.head["c.go"] += filler("c", lines)
		c.resolve("bugs")
		c.want("resolved", "fixed")
		c.head["c.go"] += "more()\n"
		c.want(fmt.Sprint("a line is added to ", lines), want)
	}
}

func TestAFixInItsOwnFileOutlastsARename(t *testing.T) {
	c := newBlocked(t)
	c.head["a.go"] += "verify()\n"
	c.resolve("bugs")
	c.move("a.go", "c.go")
	c.want("renamed", "fixed")
}

func TestAfterARebaseAloneALensMustBeShownOtherCodeToResolve(t *testing.T) {
	for _, test := range []struct {
		rebased     bool
		shown, want string
	}{
		{true, "other code", "fixed"},
		{true, "first code", "open a.go:6"},
		{true, "", "open a.go:6"},
		{false, "other code", "open a.go:6"},
	} {
		c := newChange(t)
		review := c.newReview("bugs", blocker())
		review.Shown = map[string]string{"a.go": "first code"}
		c.apply(review)
		if test.rebased {
			c.inBoth("lib.go", "guard()\n")
		}
		review = c.newReview("bugs")
		review.Readings[0].Resolved = []string{c.first().ID}
		review.Shown = map[string]string{"a.go": test.shown}
		c.apply(review)
		c.want(fmt.Sprint(test), test.want)

		delete(c.base, "lib.go")
		delete(c.head, "lib.go")
		c.want("on the first base again", "open a.go:6")
	}
}

func TestACommitAndThenARebaseMakeNoNewContent(t *testing.T) {
	c := newBlocked(t)
	c.base["b.go"] = other
	c.wantAwaiting("the same files from a later base", "")
	c.inBoth("lib.go", "guard()\n")
	c.wantAwaiting("that diff on another base", "")
	c.resolve("bugs")
	c.want("resolved", "open a.go:6")
}

func TestTheSameUncommittedEditsAfterOtherCommitsAreNewContent(t *testing.T) {
	c := newBlocked(t)
	c.options.Uncommitted = true
	c.wantAwaiting("the same tree", "")
	c.inBoth("lib.go", "guard()\n")
	c.wantAwaiting("another tree", "bugs")
}

func TestAFixThatRemovesTheLastLineIsUndoneWhenItReturns(t *testing.T) {
	c := newChange(t)
	c.head["a.go"] += "reset()\n"
	c.review("bugs", blocker())
	c.head["a.go"] = average
	c.resolve("bugs")
	c.want("removed", "fixed")
	c.head["a.go"] = average + "more()\nreset()\n"
	c.want("it ends the file again", "open a.go:6")
}

func TestALensThatWasAskedIsNotAskedAgainAfterACommitAndARebase(t *testing.T) {
	c := newBlocked(t)
	c.edit("b.go", "first", "third")
	c.review("bugs")
	c.base["b.go"] = c.head["b.go"]
	c.now()
	c.inBoth("lib.go", "guard()\n")
	c.wantAwaiting("rebased", "")
}

func TestAFixThatRemovesALineIsUndoneWhereverInTheFileItReturns(t *testing.T) {
	long := filler("a", 300)
	for _, test := range []struct {
		name, reported, returned string
		line                     int
		want                     string
	}{
		{"the first line", "reset()\n" + average, "reset()\nmore()\n" + average, 7, "open a.go:8"},
		{"between comments", other + "reset()\n" + average, other + "// One.\nreset()\n// Two.\n" + average, 11, "open a.go:13"},
		{"far down a long file", long + "reset()\n" + average, long + "reset()\n" + average + other, 307, "open a.go:307"},
	} {
		c := newChange(t)
		c.head["a.go"] = test.reported
		c.review("bugs", at(blocker(), "a.go", test.line, test.line))
		c.edit("a.go", "reset()\n", "")
		c.resolve("bugs")
		c.head["a.go"] += "later()\n"
		c.want(test.name+" is removed", "fixed")
		c.head["a.go"] = test.returned
		c.want(test.name+" is back", test.want)
	}
}

func TestAFixOutlastsTheRemovalOfOlderCodeBesideIt(t *testing.T) {
	c := newChange(t)
	c.inBoth("c.go", other)
	c.review("bugs", blocker())
	c.head["c.go"] += "guard(n)\n"
	c.resolve("bugs")
	c.edit("c.go", "\tfirst()\n", "")
	c.want("an old line is removed", "fixed")
}

func TestASkippedFileIsNoPartOfAFix(t *testing.T) {
	c := newBlocked(t)
	c.skipped = []string{"generated.go"}
	c.head["generated.go"] = filler("one", 3)
	c.edit("b.go", "first", "third")
	c.resolve("bugs")
	c.head["generated.go"] = filler("two", 3)
	c.want("generated again", "fixed")
}

func TestAFindingWithNoFileCanBeResolvedInANewFile(t *testing.T) {
	c := newChange(t)
	c.review("bugs", at(blocker(), "", 0, 0))
	c.head["c.go"] = "guard(n)\n"
	c.resolve("bugs")
	c.want("resolved", "fixed")
	c.head["c.go"] = filler("c", 1)
	c.want("the guard is deleted", "open :0")
}

func TestABlockerThatWasResolvedByDeletingItsFileReturnsWithIt(t *testing.T) {
	c := newChange(t)
	c.base["a.go"] = other
	c.review("bugs", blocker())
	delete(c.head, "a.go")
	review := c.newReview("bugs")
	review.Readings[0].Asked[c.first().ID] = []string{"b.go"}
	review.Readings[0].Resolved = []string{c.first().ID}
	c.apply(review)
	c.want("resolved", "fixed")
	c.head["a.go"] = other + average
	c.want("its code is back", "open a.go:10")
}

func TestADecisionFromALaterBaseDoesNotNarrowWhatAFixMayBe(t *testing.T) {
	c := newBlocked(t)
	c.base["b.go"] = other
	c.now()
	delete(c.base, "b.go")
	delete(c.head, "b.go")
	c.head["c.go"] = filler("c", 1)
	c.resolve("bugs")
	c.want("a file is removed", "fixed")
	c.head["b.go"] = filler("b", 1)
	c.want("the file is back", "open a.go:6")
}

func TestOtherRelatedCodeResolvesNothingIfTheTreeIsNotKnown(t *testing.T) {
	c := newBlocked(t)
	review := c.newReview("bugs")
	review.Readings[0].Resolved = []string{c.first().ID}
	review.Shown = map[string]string{"a.go": "other code"}
	change := c.change()
	change.State = ""
	c.result = Update(c.result.Tracked, change, review)
	c.inBoth("lib.go", "guard()\n")
	c.want("the same diff", "open a.go:6")
}

func TestAFixIsUndoneByAnEditFromBeforeTheLastReport(t *testing.T) {
	c := newBlocked(t)
	c.head["a.go"] += "halfOfTheFix()\n"
	c.review("bugs", blocker())
	c.edit("b.go", "first", "theOtherHalf")
	c.resolve("bugs")
	c.want("both halves are there", "fixed")
	c.head["a.go"] = average
	c.want("the first half is taken back", "open a.go:6")
	c.resolve("bugs")
	c.want("its lens finds the other half enough", "fixed")
}
