package track

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/review/digest"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/report"
)

func TestAFindingFollowsItsLinesDownTheFile(t *testing.T) {
	for _, test := range []struct{ name, old, replacement string }{
		{"intact", badLine, badLine},
		{"with other neighbours", "size()", "length()"},
		{"edited", badLine + "\n\tlog(total)", goodLine + "\n\tlog(total)"},
		{"edited with the line above", "size()\n\t" + badLine, "length()\n\t" + goodLine},
		{"edited with the line below", badLine + "\n\tlog(total)", goodLine + "\n\tlog(0)"},
	} {
		c := newBlocked(t)
		c.edit("a.go", test.old, test.replacement)
		c.head["a.go"] = other + c.head["a.go"]
		c.want(test.name, "open a.go:10")
		assert.Equal(t, test.name+": the last line", c.first().LineEnd, 10)
	}
}

func TestAFindingIsNotTakenForACopyOfItsCode(t *testing.T) {
	twin := strings.Replace(average, "average", "mean", 1)
	copies := map[string]string{"another function": average + twin, "a function of the same name": average + average}
	for name, text := range copies {
		c := newChange(t)
		c.head["a.go"] = text
		c.review("bugs", blocker())
		c.edit("a.go", badLine, goodLine)
		c.review("bugs")
		c.want("with a copy in "+name, "fixed")
	}
}

func TestAFindingStaysOpenWhenACopyOfItsCodeIsRemoved(t *testing.T) {
	c := newChange(t)
	c.head["a.go"] = average + average
	c.review("bugs", blocker())
	c.head["a.go"] = other + average
	c.review("bugs")
	c.want("one copy is left", "open a.go:10")
}

func TestABlockerFollowsItsFile(t *testing.T) {
	for _, test := range []struct{ name, to, text, want string }{
		{"renamed", "c.go", average, "open c.go:6"},
		{"renamed and added to", "c.go", other + average, "open c.go:10"},
		{"renamed and its line edited", "c.go", strings.Replace(average, badLine, goodLine, 1), "open c.go:6"},
		{"replaced by unlike code", "c.go", filler("c", 11), "absent"},
		{"moved to a skipped folder", "vendor/a.go", average, "open vendor/a.go:6"},
		{"moved there under another name", "vendor/c.go", average, "absent"},
	} {
		c := newBlocked(t)
		c.skipped = []string{"vendor/a.go", "vendor/c.go"}
		delete(c.head, "a.go")
		c.head[test.to] = test.text
		c.want(test.name, test.want)
		delete(c.head, test.to)
		c.head["a.go"] = average
		c.want(test.name+", and put back", "open a.go:6")
	}
}

func TestABlockerFollowsARenameThatGitKnows(t *testing.T) {
	c := newChange(t)
	c.base["a.go"] = other
	c.review("bugs", blocker())
	delete(c.head, "a.go")
	c.head["c.go"] = filler("c", 11)
	c.renamed = map[string]string{"c.go": "a.go"}
	c.want("renamed and rewritten", "open c.go:6")

	c.review("bugs", at(reworded(blocker()), "c.go", 2, 2))
	c.renamed = nil
	c.move("c.go", "a.go")
	c.want("a finding in the renamed file, under the old name", "fixed, open a.go:2")
}

func TestABlockerFollowsItsLinesToAnotherFile(t *testing.T) {
	for _, test := range []struct{ name, added, moved, afterSilence string }{
		{"its whole function", average, "open b.go:10", "open b.go:10"},
		{"its line alone", badLine + "\n", "open b.go:5", "fixed"},
	} {
		c := newBlocked(t)
		c.head["a.go"] = filler("a", 11)
		c.head["b.go"] += test.added
		c.now()
		c.apply(Review{Readings: []Reading{{Lens: "bugs", Asked: map[string][]string{c.first().ID: {"a.go"}}}}})
		c.want(test.name, test.moved)
		c.review("bugs")
		c.want(test.name+", after silence", test.afterSilence)
	}
}

func TestABlockerDoesNotFollowToACopyThatWasThereBefore(t *testing.T) {
	for name, place := range map[string]func(*testChange){
		"in the base":          func(c *testChange) { c.base["c.go"] = average + other },
		"when it was reported": func(c *testChange) { c.head["c.go"] = average },
	} {
		c := newChange(t)
		place(c)
		c.review("bugs", blocker())
		c.head["c.go"] = average
		c.edit("a.go", badLine, goodLine)
		c.review("bugs")
		c.want(name, "fixed")
	}
}

func TestAFindingWithNoUsableLineIsTiedToItsWholeFile(t *testing.T) {
	removed := at(blocker(), "a.go", 11, 11)
	removed.Evidence = "-\tsecond()"
	for _, found := range []report.Finding{at(blocker(), "a.go", 0, 0), at(blocker(), "a.go", 12, 12), removed} {
		c := newChange(t)
		c.base["a.go"] = average + other
		c.review("bugs", found)
		c.edit("b.go", "first", "third")
		c.review("bugs")
		c.want("another file is edited", fmt.Sprint("open a.go:", found.LineStart))
		c.edit("a.go", "average", "mean")
		c.review("bugs")
		c.want("its file is edited", "fixed")
	}
}

func TestAFindingWithNoFileIsTiedToTheFilesThatItsCallRead(t *testing.T) {
	c := newChange(t)
	c.review("bugs", at(blocker(), "", 0, 0))
	c.head["c.go"] = filler("c", 1)
	c.move("b.go", "d.go")
	c.review("bugs")
	c.want("a file is added, and one renamed", "open :0")
	assert.Equal(t, "the files to read", fmt.Sprint(c.reminder().Files), "[a.go d.go]")
	c.review("bugs", at(reworded(blocker()), "", 0, 0))
	c.want("reworded", "open :0")
	c.edit("d.go", "first", "third")
	c.want("a file that it read is edited", "open :0")
	kept := c.head
	c.head = files{"c.go": kept["c.go"]}
	c.want("all that it read is gone", "absent")
	c.head = kept
	c.review("bugs")
	c.want("the edit is reviewed", "fixed")
}

func TestAFileThatLeavesTheChangeClearsNoFindingOfSynthesis(t *testing.T) {
	for reviewer, want := range map[string]string{report.SynthesisLens: "open :0", "bugs": "fixed"} {
		c := newChange(t)
		c.review(reviewer, at(blocker(), "", 0, 0))
		delete(c.head, "b.go")
		c.review(reviewer)
		c.want(reviewer, want)
		c.edit("a.go", badLine, goodLine)
		c.review(reviewer)
		c.want(reviewer+", after an edit", "fixed")
	}
}

func TestFindGivesALineOnlyIfThereIsOneUnchangedPlace(t *testing.T) {
	f := newBlocked(t).first()
	for _, test := range []struct {
		name, text string
		want       int
	}{
		{"moved down", other + average, 10},
		{"copied", average + average, 0},
		{"a neighbour is edited", strings.Replace(average, "size", "length", 1), 0},
		{"in another function", strings.Replace(average, "average", "mean", 1), 0},
	} {
		line, ok := Find(f, strings.Split(test.text, "\n"))
		assert.Equal(t, test.name, fmt.Sprint(line, ok), fmt.Sprint(test.want, test.want > 0))
	}
	f.Anchor.Copies = 2
	_, ok := Find(f, strings.Split(average, "\n"))
	assert.Equal(t, "one of two copies is left", ok, false)
}

func TestScopesGoByIndentationAndNoCommentOrBlankLineEndsOne(t *testing.T) {
	const text = "func f(\n\ta int,\n) {\n\tone()\n\n// note\n\ttwo()\n\tif a {\n\t\tthree()\n\t}\n}\n" +
		"func g(\n\ta int,\n) {\n\tone()"
	scopes := scopesOf(strings.Split(text, "\n"))
	var firstWithSameScope []int
	for _, scope := range scopes {
		firstWithSameScope = append(firstWithSameScope, slices.Index(scopes, scope)+1)
	}
	assert.Equal(t, "scopes", fmt.Sprint(firstWithSameScope), "[1 2 1 2 5 1 2 2 9 2 1 1 13 1 13]")
}

func TestAFindingAtAnEndOfItsFileIsTiedToItsLines(t *testing.T) {
	for line, name := range map[int]string{1: "a0()", 8: "a7()"} {
		c := newChange(t)
		c.base["a.go"] = filler("a", 8) + other
		c.head["a.go"] = filler("a", 8)
		found := at(blocker(), "a.go", line, line)
		found.Evidence = name
		c.review("bugs", found)
		c.edit("a.go", "a3()", "a3(1)")
		c.review("bugs")
		c.want("a line far off is edited", fmt.Sprint("open a.go:", line))
		c.edit("a.go", name, "edited()")
		c.head["a.go"] = "\n" + c.head["a.go"]
		c.want("its line is edited and moved down", fmt.Sprint("open a.go:", line+1))
	}
}

func TestAnAnchorIsMadeAsStoredOnesWere(t *testing.T) {
	a := newBlocked(t).first().Anchor
	assert.Equal(t, "the anchor", a, report.Anchor{
		Digest: digest.Short(badLine), Lines: 1, Above: 2, Below: 2, Copies: 1,
		Around: digest.Short("price := sum()", "count := size()", badLine, "log(total)", "store(total)")[:8],
		Scope:  digest.Short("top", "func average() {")[:8],
	})
	c := newChange(t)
	c.review("bugs", at(blocker(), "b.go", 3, 99))
	assert.Equal(t, "lines past the end of the file", c.first().Anchor.Lines, 2)
}

func TestAFindingInAFileThatDoesNotExistIsTiedOnlyToWhatItsCallRead(t *testing.T) {
	c := newChange(t)
	review := c.newReview("bugs", at(blocker(), "invented.go", 0, 0))
	review.Answers["r1/0"] = Answer{Files: []string{"a.go"}}
	c.apply(review)
	c.edit("b.go", "first", "third")
	c.review("bugs")
	c.want("a file of another call is edited", "open invented.go:0")
}

func TestARenamedFileIsTheMostSimilarOfTheNewOnes(t *testing.T) {
	c := newBlocked(t)
	delete(c.head, "a.go")
	c.head["c.go"] = strings.Replace(average, badLine, goodLine, 1)
	c.head["d.go"] = before + "}\n"
	c.want("two are like it", "open c.go:6")
}

func TestABlockerFindsItsFileUnderTheNameThatAnotherBaseHas(t *testing.T) {
	for _, wasInBase := range []bool{true, false} {
		c := newChange(t)
		if wasInBase {
			c.base["a.go"] = filler("a", 1)
		}
		c.review("bugs", blocker())
		c.base = files{"c.go": filler("a", 1)}
		c.move("a.go", "c.go")
		if wasInBase {
			c.edit("c.go", badLine, goodLine)
		}
		c.want(fmt.Sprint("it was in the base: ", wasInBase), "open c.go:6")
	}
}

func TestOnlyAnUnclearedBlockerWhoseLinesAreGoneFollowsThem(t *testing.T) {
	c := newBlocked(t)
	c.head["b.go"] += average
	c.want("a copy", "open a.go:6")

	c = newChange(t)
	c.review("bugs", minor())
	c.head = files{"a.go": filler("a", 11), "b.go": other + average}
	c.want("a minor finding", "open a.go:6")

	c = newBlocked(t)
	c.head = files{"a.go": filler("a", 11), "b.go": other}
	c.review("bugs")
	c.head["b.go"] += average
	c.want("a cleared blocker", "fixed")
}

func TestAShortLineIsNotFollowedToAnotherFile(t *testing.T) {
	for line, want := range map[string]string{"x = y/z": "open a.go:6", "x = y/zz": "open b.go:5"} {
		c := newChange(t)
		c.edit("a.go", badLine, line)
		c.review("bugs", blocker())
		c.head = files{"a.go": filler("a", 11), "b.go": other + line + "\n"}
		c.want(line, want)
	}
}

func TestABlockerThatMovedReturnsIfItsFixThereIsTakenBack(t *testing.T) {
	c := newBlocked(t)
	c.head = files{"a.go": filler("a", 11), "b.go": other + average}
	c.review("bugs")
	assert.Equal(t, "its last line", c.first().LineEnd, 10)
	c.edit("b.go", "\tsecond()\n", "")
	c.resolve("bugs")
	c.want("resolved", "fixed")
	c.head["b.go"] = "var x\n" + other + average
	c.want("the removed line is back", "open b.go:11")
}

func TestABlockerDoesNotFollowToLinesThatTheBaseOrAnotherBlockerHas(t *testing.T) {
	c := newChange(t)
	c.inBoth("c.go", average)
	c.review("bugs", blocker())
	c.head["c.go"] += other
	c.edit("a.go", badLine, goodLine)
	c.review("bugs")
	c.want("the base has them", "fixed")

	c = newChange(t)
	c.head["c.go"] = average
	c.review("bugs", blocker(), at(blocker(), "c.go", 6, 6))
	c.head["c.go"] += other
	c.edit("a.go", badLine, goodLine)
	c.review("bugs")
	c.want("another blocker has them", "fixed, open c.go:6")
}

func TestABlockerFollowsToAFileThatHasAnotherBlocker(t *testing.T) {
	c := newChange(t)
	c.review("bugs", blocker(), at(reworded(blocker()), "b.go", 2, 2))
	c.head = files{"a.go": filler("a", 11), "b.go": other + average}
	c.review("bugs")
	c.want("moved", "open b.go:10, open b.go:2")
}
