package track

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/report"
)

func TestAWaiverHoldsOnlyAtItsPlace(t *testing.T) {
	for _, test := range []struct {
		name  string
		alter func(*testChange)
		want  bool
	}{
		{"lines are added above", func(c *testChange) { c.head["a.go"] = other + average }, true},
		{"its file is renamed", func(c *testChange) { c.move("a.go", "c.go") }, true},
		{"it is repeated", func(c *testChange) { c.review("bugs", blocker()) }, true},
		{"its line is edited", func(c *testChange) { c.edit("a.go", "/ count", "/ number") }, false},
		{"a neighbour is edited", func(c *testChange) { c.edit("a.go", "store", "keep") }, false},
		{"its function is renamed", func(c *testChange) { c.edit("a.go", "average", "mean") }, false},
		{"it is copied", func(c *testChange) { c.head["a.go"] += average }, false},
		{"it moves to another file", func(c *testChange) { c.head = files{"a.go": filler("a", 1), "b.go": average} }, false},
		{"it gets worse", func(c *testChange) { c.review("bugs", withSeverity(blocker(), report.Critical)) }, false},
	} {
		c := newBlocked(t)
		c.waive()
		test.alter(c)
		c.wantWaived(test.name, test.want)
		assert.Equal(t, test.name+": the lens is told", c.reminder().Stance == Waived, test.want)
		c.waive()
		c.wantWaived(test.name+", and it is waived again", true)
	}
}

func TestAWaiverWithNoLinesHoldsWhileItsFilesAreUnchanged(t *testing.T) {
	for _, file := range []string{"a.go", ""} {
		c := newChange(t)
		c.review("bugs", at(blocker(), file, 0, 0))
		c.waive()
		c.head["c.go"] = filler("c", 1)
		c.wantWaived("a file is added", true)
		c.edit("a.go", "average", "mean")
		c.wantWaived("its file is edited", false)
		c.waive()
		c.wantWaived("waived again", true)
		c.edit("a.go", "mean", "median")
		c.wantWaived("edited again", false)
	}
}

func TestAWaiverOutlastsANameThatNoReviewSaw(t *testing.T) {
	c := newBlocked(t)
	c.waive()
	c.options.Waivers[0].File = "interim.go"
	c.wantWaived("no file has that name", true)
	c.head["interim.go"] = filler("c", 1)
	c.wantWaived("another file has it", false)
}

func TestAReleasePassesOnlyToARepeatAtItsPlace(t *testing.T) {
	for _, release := range []func(*testChange){(*testChange).waive, func(c *testChange) { c.check(report.Refuted) }} {
		for _, test := range []struct {
			name  string
			found report.Finding
			named bool
			want  int
		}{
			{"the same words", blocker(), false, 1},
			{"other words", reworded(blocker()), false, 2},
			{"named", reworded(blocker()), true, 1},
			{"with its neighbours", at(blocker(), "a.go", 4, 8), true, 1},
			{"with more above", at(blocker(), "a.go", 3, 6), true, 2},
			{"with more below", at(blocker(), "a.go", 6, 9), true, 2},
			{"the whole file", at(blocker(), "a.go", 0, 0), true, 2},
			{"another file", at(blocker(), "b.go", 2, 2), true, 2},
		} {
			c := newBlocked(t)
			release(c)
			if test.named {
				test.found.Repeats = c.first().ID
			}
			c.review("bugs", test.found)
			assert.Equal(t, test.name, len(c.result.Tracked), test.want)
			assert.Equal(t, test.name+": the released words", c.first().Title, "Division by zero")
		}
	}
}

func TestAWaiverWhoseReviewIsLostStillMeetsItsFinding(t *testing.T) {
	c := newBlocked(t)
	c.waive()
	c.result = Result{}
	c.head["a.go"] = other + average
	c.review("bugs", at(blocker(), "a.go", 10, 10))
	c.want("reported again", "open a.go:10")
	c.wantWaived("reported again", true)
}

func TestARefutationHoldsWhileWhatItsCheckReadIsUnchanged(t *testing.T) {
	c := newBlocked(t)
	c.check(report.Refuted)
	assert.Equal(t, "at once", c.first().Refuted(), true)
	c.wantAwaiting("on the same code", "")
	assert.Equal(t, "on the same code", c.first().Refuted(), true)
	assert.Equal(t, "the lens is told", c.reminder().Stance, Refuted)
	assert.Equal(t, "before a recheck", Brief(c.result.Tracked, c.change(), true).Reminders["bugs"][0].Stance, Open)

	c.edit("b.go", "first", "third")
	c.wantAwaiting("on other code", "bugs, "+report.CheckLens)
	assert.Equal(t, "on other code", c.first().Refuted(), false)
	c.check(report.CheckFailed)
	assert.Equal(t, "awaiting after a check", fmt.Sprint(c.result.Tracked[0].Awaiting), "[bugs]")
	c.head["b.go"] = other
	assert.Equal(t, "a failed check is not kept", c.now()[0].Finding.Check, nil)
}

func TestNoCheckOverrulesARuleOrALinter(t *testing.T) {
	for _, reviewer := range []string{report.RulesLens, "vet"} {
		for severity, refutable := range map[report.Severity]bool{report.High: false, report.Low: true} {
			c := newBlocked(t)
			c.check(report.Refuted)
			c.review(reviewer, withSeverity(blocker(), severity))
			assert.Equal(t, fmt.Sprint("refuted, with ", reviewer, " at ", severity), c.first().Refuted(), refutable)
			assert.Equal(t, fmt.Sprint("checked, with ", reviewer, " at ", severity), NeedsCheck(c.first()), refutable)
		}
	}
}

func TestALensIsRemindedOfWhatHasBecomeOfItsFinding(t *testing.T) {
	c := newBlocked(t)
	want := func(when string, stance ReminderStatus, flags string) {
		t.Helper()
		m := c.reminder()
		assert.Equal(t, when, m.Stance, stance)
		assert.Equal(t, when+": blocker, fixable, due, edited", fmt.Sprint(m.Blocker, m.Fixable, m.Due, m.Edited), flags)
		assert.Equal(t, when+": settled", Brief(c.result.Tracked, c.change(), false).Settled["r1/0"], stance == Fixed)
	}
	want("as reported", Open, "true false false false")
	c.waive()
	want("waived", Waived, "false false false false")
	c.options.Waivers[0].Until = c.options.Now
	c.edit("b.go", "first", "third")
	want("expired, and an edit elsewhere", Open, "true true true false")
	c.review("bugs")
	want("asked", Open, "true true false false")
	c.edit("a.go", badLine, goodLine)
	want("its line is edited", Open, "true true true true")
	c.review("bugs")
	want("cleared", Fixed, "false false false false")
}

func TestAWaiverDoesNotCoverItsFindingAtASecondPlace(t *testing.T) {
	for _, line := range []int{5, 7} {
		c := newBlocked(t)
		c.waive()
		waivers := c.options.Waivers
		c.options.Waivers = nil
		again := at(blocker(), "a.go", line, line)
		again.Repeats = c.first().ID
		c.review("bugs", again)
		c.options.Waivers = waivers
		c.wantWaived(fmt.Sprint("repeated at line ", line), false)
	}
}

func TestAWaiverHoldsAgainWhenItsCodeIsPutBack(t *testing.T) {
	c := newBlocked(t)
	c.waive()
	c.edit("a.go", "store", "keep")
	c.wantWaived("edited", false)
	c.head["a.go"] = average
	c.wantWaived("put back", true)
}

func TestAWaiverPassesOnlyToTheWordsThatWereWaived(t *testing.T) {
	for title, want := range map[string]int{"Division by zero": 1, "": 1, "Currency rounding is lost": 2} {
		c := newBlocked(t)
		c.waive()
		c.options.Waivers[0].Title = title
		c.review("bugs", blocker())
		assert.Equal(t, "findings, with a waiver of "+title, len(c.result.Tracked), want)
	}
}

func TestAWaiverWithNoRecordLendsItsIDToTheFindingAtItsPlace(t *testing.T) {
	c := newBlocked(t)
	c.waive()
	c.options.Waivers[0].Finding = "waived"
	c.result = Result{}
	c.review("bugs", blocker())
	assert.Equal(t, "its id", c.first().ID, "waived")
}

func TestAWaivedOrMinorFindingNeedsNoCheck(t *testing.T) {
	waived := blocker()
	waived.Waived = true
	assert.Equal(t, "waived", NeedsCheck(waived), false)
	assert.Equal(t, "minor", NeedsCheck(minor()), false)
}

func TestAClosedFindingShowsNoCheckAndIsNotCarried(t *testing.T) {
	c := newBlocked(t)
	c.check(report.Stands)
	c.review("bugs")
	c.edit("a.go", badLine, goodLine)
	c.review("bugs")
	assert.Equal(t, "its check", c.first().Check, nil)
	assert.Equal(t, "carried", c.first().Carried, false)
}

func TestAFailedCheckTakesAwayAnEarlierRefutation(t *testing.T) {
	c := newBlocked(t)
	c.check(report.Refuted)
	c.check(report.CheckFailed)
	assert.Equal(t, "refuted", c.first().Refuted(), false)
}

func TestALensIsRemindedOnceOfEachFindingThatItAnswersFor(t *testing.T) {
	c := newChange(t)
	c.review("retired", blocker())
	c.review("security", withSeverity(blocker(), report.Critical))
	c.review("bugs", blocker())
	reminders := Brief(c.result.Tracked, c.change(), false).Reminders
	assert.Equal(t, "the lenses", fmt.Sprint(slices.Sorted(maps.Keys(reminders))), "[bugs security]")
	assert.Equal(t, "reminders", len(reminders["bugs"]), 1)
	assert.Equal(t, "its own severity", reminders["bugs"][0].Finding.Severity, report.High)

	c = newChange(t)
	c.review("bugs", minor())
	c.resolve("bugs")
	assert.Equal(t, "a closed minor finding", c.reminder().Stance, Fixed)
}

func TestAWaiverMayNameItsFileAsItWasBeforeARename(t *testing.T) {
	c := newBlocked(t)
	c.waive()
	c.move("a.go", "c.go")
	c.now()
	c.edit("c.go", "store", "keep")
	c.review("bugs", at(blocker(), "c.go", 6, 6))
	c.waive()
	c.options.Waivers[1].File = "a.go"
	c.wantWaived("under the old name", true)
}

func TestAWaiverPassesToARepeatOnlyIfThatCoversNoOtherCode(t *testing.T) {
	wholeFile := at(blocker(), "a.go", 0, 0)
	for _, test := range []struct {
		name          string
		waived, again report.Finding
		want          int
	}{
		{"the next line alone", blocker(), at(blocker(), "a.go", 7, 7), 2},
		{"the same line of another file", blocker(), at(blocker(), "c.go", 6, 6), 2},
		{"the first line, and then the whole file", at(blocker(), "a.go", 1, 1), wholeFile, 2},
		{"the whole file twice", wholeFile, wholeFile, 1},
		{"the whole file, and then a line", wholeFile, at(blocker(), "a.go", 1, 1), 2},
	} {
		c := newChange(t)
		c.head["c.go"] = average + other
		c.review("bugs", test.waived)
		c.waive()
		c.review("bugs", repeating(c.first(), test.again))
		assert.Equal(t, test.name, len(c.result.Tracked), test.want)
	}
}

func TestAWaiverWithNoFileDoesNotPassToACallThatReadMore(t *testing.T) {
	found := at(blocker(), "", 0, 0)
	c := newChange(t)
	c.review("bugs", found)
	c.waive()
	c.review("bugs", found)
	c.want("the same files", "open :0")
	c.head["c.go"] = filler("c", 1)
	c.review("bugs", found)
	c.want("one file more", "open :0, open :0")
}

func TestAWaiverDoesNotPassToAReusedAnswerInOtherWords(t *testing.T) {
	c := newBlocked(t)
	c.waive()
	review := c.newReview("bugs", reworded(blocker()))
	review.Answers["r2/0"] = Answer{Reused: true}
	c.apply(review)
	c.want("other words", "open a.go:6, open a.go:6")
}

func TestAWaiverWithNoFileLapsesThoughACopyKeepsTheOldText(t *testing.T) {
	c := newChange(t)
	c.review("bugs", at(blocker(), "", 0, 0))
	c.waive()
	c.head["c.go"] = other
	c.edit("b.go", "first", "third")
	c.wantWaived("a file that its call read is edited", false)
}

func TestAWaiverOfAFindingInAFileThatDoesNotExistLapsesAtTheNextEdit(t *testing.T) {
	c := newChange(t)
	c.review("bugs", at(blocker(), "invented.go", 0, 0))
	c.edit("b.go", "first", "third")
	c.now()
	c.waive()
	c.wantWaived("as it was waived", true)
	c.edit("b.go", "second", "fourth")
	c.wantWaived("edited again", false)
}

func TestAWaiverOfCodeRemovedFromAnEndIsTiedToItsWholeFile(t *testing.T) {
	removed := at(blocker(), "a.go", 11, 11)
	removed.Evidence = "-\tsecond()"
	c := newChange(t)
	c.base["a.go"] = average + other
	c.review("bugs", removed)
	c.waive()
	c.wantWaived("as it was waived", true)
	c.edit("a.go", "sum()", "add()")
	c.wantWaived("a line far off is edited", false)
}

func TestAFindingWithADamagedHistoryTakesNoRefutation(t *testing.T) {
	c := newBlocked(t)
	c.result.Tracked[0].History = nil
	c.check(report.Refuted)
	assert.Equal(t, "it holds", c.first().Holds(), true)
}

func TestNoLensIsRemindedOfALintersFinding(t *testing.T) {
	c := newChange(t)
	c.review("vet", blocker())
	assert.Equal(t, "reminders", len(Brief(c.result.Tracked, c.change(), false).Reminders["bugs"]), 0)
}

func TestAnAnswerAboutAbsentCodeIsSettledOnlyIfItBlocks(t *testing.T) {
	for severity, want := range map[report.Severity]bool{report.High: true, report.Low: false} {
		c := newChange(t)
		c.review("bugs", withSeverity(blocker(), severity))
		delete(c.head, "a.go")
		assert.Equal(t, fmt.Sprint("settled at ", severity), Brief(c.result.Tracked, c.change(), false).Settled["r1/0"], want)
	}
}
