package track

import (
	"fmt"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/report"
)

func TestAnOpenFindingIsTheSameOnlyAtItsPlace(t *testing.T) {
	for _, test := range []struct {
		name, lens string
		found      report.Finding
		want       int
	}{
		{"the same words", "bugs", blocker(), 1},
		{"other words", "bugs", reworded(blocker()), 1},
		{"lines that take it in", "bugs", at(reworded(blocker()), "a.go", 5, 6), 1},
		{"the line above", "bugs", at(blocker(), "a.go", 5, 5), 2},
		{"the line below", "bugs", at(blocker(), "a.go", 7, 7), 2},
		{"no line", "bugs", at(blocker(), "a.go", 0, 0), 1},
		{"another file", "bugs", at(blocker(), "b.go", 2, 2), 2},
		{"another lens in the same words", "security", blocker(), 1},
		{"another lens in other words", "security", reworded(blocker()), 2},
	} {
		c := newBlocked(t)
		c.review(test.lens, test.found)
		assert.Equal(t, test.name, len(c.result.Tracked), test.want)
	}
}

func TestLinesThatDoNotExistAreOnePlaceIfTheyAreNear(t *testing.T) {
	for line, want := range map[int]int{46: 2, 47: 1, 53: 1, 54: 2} {
		c := newChange(t)
		c.review("bugs", at(blocker(), "a.go", 50, 50))
		c.review("bugs", at(blocker(), "a.go", line, line))
		assert.Equal(t, fmt.Sprint("findings, with line ", line), len(c.result.Tracked), want)
	}
}

func TestTwoReportsByOneLensAreTwoFindings(t *testing.T) {
	c := newBlocked(t)
	c.review("bugs", blocker(), blocker())
	assert.Equal(t, "different ids", len(c.result.Reported), 2)
}

func TestALensMayNameTheFindingThatItRepeatsInAnotherFile(t *testing.T) {
	c := newBlocked(t)
	again := at(reworded(blocker()), "b.go", 2, 2)
	again.Repeats = c.first().ID
	c.review("bugs", again)
	c.want("named", "open b.go:2")
	assert.Equal(t, "other titles", len(c.first().AlsoTitled), 0)
}

func TestAFindingKeepsItsIDThroughAnEditThatDoesNotFixIt(t *testing.T) {
	for _, test := range []struct {
		name    string
		renamed bool
		found   report.Finding
		want    int
	}{
		{"other words at its place", false, reworded(blocker()), 1},
		{"the same words elsewhere in its function", false, at(blocker(), "a.go", 9, 9), 1},
		{"other words elsewhere in its function", false, at(reworded(blocker()), "a.go", 9, 9), 2},
		{"the same words in another function", false, at(blocker(), "a.go", 13, 13), 2},
		{"the same words at its place in a renamed function", true, blocker(), 1},
		{"other words at its place in a renamed function", true, reworded(blocker()), 2},
	} {
		c := newBlocked(t)
		c.edit("a.go", badLine, "total := price / number")
		c.head["a.go"] += other
		if test.renamed {
			c.edit("a.go", "average", "mean")
		}
		c.review("bugs", test.found)
		assert.Equal(t, test.name, len(c.result.Tracked), test.want)
	}
}

func TestOtherWordsAtThePlaceOfAResolvedFindingAreANewFinding(t *testing.T) {
	c := newBlocked(t)
	c.edit("b.go", "first", "third")
	c.resolve("bugs", reworded(blocker()))
	c.want("resolved", "fixed, open a.go:6")
}

func TestAMilderReportChangesNeitherABlockersSeverityNorItsWords(t *testing.T) {
	c := newChange(t)
	c.review("bugs", withSeverity(blocker(), report.Critical))
	c.review("bugs", blocker())
	assert.Equal(t, "after high", c.first().Severity, report.Critical)
	c.review("bugs", reworded(minor()))
	assert.Equal(t, "after low", c.first().Severity, report.Critical)
	origin := report.Origin{Kind: report.FromLens, Name: "bugs", Severity: report.Critical}
	assert.Equal(t, "the origin", c.first().Origins[0], origin)
	assert.Equal(t, "title", c.first().Title, "Division by zero")
	assert.Equal(t, "other titles", fmt.Sprint(c.first().AlsoTitled), "[Currency rounding is lost]")
}

func TestNewWordsKeepTheOldAndCallForANewCheck(t *testing.T) {
	c := newBlocked(t)
	c.check(report.Stands)
	c.review("bugs", blocker())
	assert.Equal(t, "checked after the same words", c.first().Check != nil, true)
	c.review("bugs", reworded(blocker()))
	assert.Equal(t, "checked after other words", c.first().Check != nil, false)
	c.review("bugs", reworded(blocker()))
	assert.Equal(t, "title", c.first().Title, "Currency rounding is lost")
	assert.Equal(t, "other titles", fmt.Sprint(c.first().AlsoTitled), "[Division by zero]")
}

func TestEachLensMustClearItsOwnClaim(t *testing.T) {
	c := newChange(t)
	c.review("security", withSeverity(blocker(), report.Critical))
	c.review("bugs", blocker())
	assert.Equal(t, "both", fmt.Sprint(c.first().Lenses, " ", c.first().Severity), "[bugs security] critical")
	c.edit("a.go", badLine, goodLine)
	c.wantAwaiting("edited", "bugs, security")
	c.review("security")
	assert.Equal(t, "one", fmt.Sprint(c.first().Lenses, " ", c.first().Severity), "[bugs] high")
}

func TestAReusedAnswerMakesNoNewClaim(t *testing.T) {
	for _, found := range []report.Finding{blocker(), minor()} {
		c := newChange(t)
		review := c.newReview("bugs", found)
		c.apply(review)
		c.edit("b.go", "first", "third")
		review.ID = "later"
		review.Answers = map[string]Answer{"r1/0": {Reused: true}}
		c.apply(review)
		assert.Equal(t, "reported", len(c.result.Reported), 1)
		assert.Equal(t, "carried", c.first().Carried, false)
		assert.Equal(t, "the last review to report it", c.result.Tracked[0].Review, "r1")
	}
}

func TestAnOldAnswerThatIsReusedAddsOnlyWhatIsWorseThanALaterOne(t *testing.T) {
	for _, test := range []struct {
		lens     string
		severity report.Severity
		current  bool
		want     string
	}{
		{"bugs", report.High, false, "r1"},
		{"bugs", report.High, true, "r2"},
		{"bugs", report.Critical, false, "r2"},
		{"security", report.High, false, "r2"},
	} {
		c := newBlocked(t)
		review := c.newReview(test.lens, withSeverity(blocker(), test.severity))
		review.Answers["r2/0"] = Answer{Reused: true, Current: test.current}
		c.apply(review)
		assert.Equal(t, fmt.Sprint(test), c.result.Tracked[0].Review, test.want)
	}
}

func TestAFindingStaysFoldedOnlyWhileEveryReportIsLateAndMinor(t *testing.T) {
	late := minor()
	late.Late = true
	c := newChange(t)
	c.review("bugs", late)
	assert.Equal(t, "late from the start", c.first().Late, true)
	c.review("bugs", minor())
	c.review("bugs", late)
	assert.Equal(t, "listed once", c.first().Late, false)

	c = newChange(t)
	c.review("bugs", withSeverity(late, report.High))
	assert.Equal(t, "a blocker", c.first().Late, false)
}

func TestABlockerThatMergesWithAMinorFindingKeepsItsOwnRecord(t *testing.T) {
	c := newBlocked(t)
	c.review("security", reworded(minor()))
	merged := withSeverity(reworded(blocker()), report.Critical)
	c.review("bugs", merged)
	assert.Equal(t, "the blocker", c.first().Severity, report.Critical)
	assert.Equal(t, "the minor finding", c.result.Tracked[1].Finding.Severity, report.Low)
}

func TestAClosedFindingIsNotOpenedBesideTheOneThatTookItsPlace(t *testing.T) {
	c := newBlocked(t)
	c.edit("b.go", "first", "third")
	c.resolve("bugs", reworded(blocker()))
	c.review("bugs", blocker())
	c.want("its old words", "fixed, open a.go:6")
}

func TestALensThatResolvesAFindingResolvesItsReusedWordsForItToo(t *testing.T) {
	c := newBlocked(t)
	c.edit("b.go", "first", "third")
	review := c.newReview("bugs", reworded(blocker()))
	review.Answers["r2/0"] = Answer{Reused: true}
	review.Readings[0].Resolved = []string{c.first().ID}
	c.apply(review)
	c.want("resolved", "fixed")
}

func TestAMinorFindingKeepsItsIDInOtherWordsAndTakesOneReportsWording(t *testing.T) {
	c := newChange(t)
	c.review("bugs", minor())
	c.review("security", minor())
	review := c.newReview("bugs", reworded(minor()))
	second := c.newReview("security", minor())
	review.Findings = append(review.Findings, second.Findings...)
	c.apply(review)
	c.want("reworded", "open a.go:6")
	assert.Equal(t, "title", c.first().Title, "Currency rounding is lost")
}

func TestAFindingRecordsThatAnAutomaticReviewMadeIt(t *testing.T) {
	c := newChange(t)
	review := c.newReview("bugs", blocker())
	review.Automatic = true
	c.apply(review)
	assert.Equal(t, "automatic", c.result.Tracked[0].Automatic, true)
}

func TestAFindingIsShownWhereItIsWorstAndOneThatHoldsTheGateIsWorst(t *testing.T) {
	for _, test := range []struct {
		second, blockAt report.Severity
		want            string
	}{
		{report.Critical, report.High, "b.go critical"},
		{report.Low, report.High, "a.go high"},
		{report.Low, report.Low, "b.go low"},
	} {
		c := newBlocked(t)
		thresholds := map[string]report.Severity{"a.go": report.Critical, "b.go": test.blockAt}
		c.options.BlockAt = func(file string) report.Severity { return thresholds[file] }
		again := at(withSeverity(blocker(), test.second), "b.go", 2, 2)
		again.Repeats = c.first().ID
		c.review("bugs", again)
		assert.Equal(t, fmt.Sprint(test), fmt.Sprint(c.first().File, " ", c.first().Severity), test.want)
		assert.Equal(t, "lenses", fmt.Sprint(c.first().Lenses), "[bugs]")
		assert.Equal(t, "the lens's worst", c.first().Origins[0].Severity, c.reminder().Finding.Severity)
		assert.Equal(t, "the files to read", fmt.Sprint(c.reminder().Files), "[a.go b.go]")
	}
}

func TestTwoFindingsOnOneLineKeepTheirIDsInAnyOrder(t *testing.T) {
	for _, one := range []report.Finding{blocker(), minor()} {
		for _, again := range [][]report.Finding{{one, reworded(one)}, {reworded(one), one}} {
			c := newChange(t)
			c.review("bugs", one, reworded(one))
			id := c.first().ID
			c.review("bugs", again...)
			assert.Equal(t, fmt.Sprint(one.Severity, ", first ", again[0].Title), c.result.Reported[id].Title, one.Title)
		}
	}
}

func TestAnOpenFindingIsMatchedBeforeAClosedOne(t *testing.T) {
	c := newChange(t)
	c.review("bugs", minor(), minor())
	c.review("bugs", minor())
	c.want("one is left out", "withdrawn, open a.go:6")
	c.review("security", blocker())
	c.want("another lens finds it worse", "withdrawn, open a.go:6")
}

func TestAResolvedDefectInOtherWordsIsANewFindingAndBothReturn(t *testing.T) {
	c := newBlocked(t)
	c.edit("b.go", "first", "third")
	c.resolve("bugs")
	c.review("bugs", reworded(blocker()))
	c.want("reported again", "fixed, open a.go:6")
	c.head["b.go"] = other
	c.want("the fix is taken back", "open a.go:6, open a.go:6")
}

func TestAnotherLensesMinorReportDoesNotTieANewBlockerToAResolvedOne(t *testing.T) {
	c := newBlocked(t)
	c.review("security", minor())
	c.edit("b.go", "first", "third")
	review := c.newReview("bugs", reworded(blocker()))
	review.Readings[0].Resolved = []string{c.first().ID}
	merged := &review.Findings[0]
	merged.Lenses = append(merged.Lenses, "security")
	merged.Origins = append(merged.Origins, report.Origin{Kind: report.FromLens, Name: "security", Severity: report.Low})
	c.apply(review)
	c.want("resolved, and another reported", "open a.go:6, open a.go:6")
	assert.Equal(t, "what is left of the first", c.first().Severity, report.Low)
}

func TestAResolvedBlockerThatIsStillMinorDoesNotBlockBesideTheOneThatTookItsPlace(t *testing.T) {
	c := newBlocked(t)
	c.review("security", minor())
	c.edit("b.go", "first", "third")
	c.resolve("bugs", reworded(blocker()))
	c.review("bugs", blocker())
	c.want("its old words", "open a.go:6, open a.go:6")
	assert.Equal(t, "the first", c.first().Severity, report.Low)
}

func TestAFindingKeepsItsIDInOtherWordsWhenItsLineMovesToAnotherFunction(t *testing.T) {
	c := newBlocked(t)
	c.head["a.go"] = before + after + "func divide() {\n\t" + badLine + "\n}\n"
	c.review("bugs", at(reworded(blocker()), "a.go", 12, 12))
	c.want("moved", "open a.go:12")
}

func TestAFindingKeepsItsIDInTheWordsOfTheLensThatTookItOver(t *testing.T) {
	c := newChange(t)
	c.review("retired", blocker())
	c.review("bugs", reworded(blocker()))
	c.want("reworded", "open a.go:6")
}

func TestAnOldAnswerThatIsReusedAddsAPlaceThatNoLaterOneHas(t *testing.T) {
	c := newBlocked(t)
	review := c.newReview("bugs", repeating(c.first(), at(blocker(), "a.go", 2, 2)))
	review.Answers["r2/0"] = Answer{Reused: true}
	c.apply(review)
	c.edit("a.go", badLine, goodLine)
	c.review("bugs")
	c.want("only the first place is fixed", "open a.go:2")
}

func TestAFindingKeepsAtMostTenOtherTitles(t *testing.T) {
	c := newBlocked(t)
	for i := range 12 {
		found := minor()
		found.Title = fmt.Sprint("Wording ", i)
		c.review("bugs", found)
	}
	assert.Equal(t, "other titles", len(c.first().AlsoTitled), 10)
}
