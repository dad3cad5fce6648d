package track

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/review/digest"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/report"
)

func TestClosedMinorFindingsAreBoundedAndBlockersAreKept(t *testing.T) {
	c := newBlocked(t)
	c.head["c.go"] = filler("c", maxClosed+2)
	var found []report.Finding
	for line := 1; line <= maxClosed+2; line++ {
		found = append(found, at(minor(), "c.go", line, line))
	}
	c.review("bugs", found...)
	assert.Equal(t, "while they are open", len(c.result.Tracked), 1+maxClosed+2)
	c.edit("a.go", badLine, goodLine)
	c.review("bugs")
	assert.Equal(t, "once they are closed", len(c.result.Tracked), 1+maxClosed)
	assert.Equal(t, "the blocker is kept", c.result.Tracked[0].HasBlocked, true)
	assert.Equal(t, "the oldest that is kept", c.result.Tracked[1].Finding.LineStart, 3)
}

func TestOnlyAMinorFindingIsStoredAbridged(t *testing.T) {
	for severity, whole := range map[report.Severity]bool{report.High: true, report.Low: false} {
		f := withSeverity(blocker(), severity)
		f.Detail = filler("word", 100)
		c := newChange(t)
		c.review("bugs", f)
		assert.Equal(t, "stored whole", c.first().Detail == f.Detail, whole)
		assert.Equal(t, "reported", c.result.Reported[c.first().ID].Detail, f.Detail)
	}
}

func TestFindingsOfOneReviewStoreTheChangesFilesOnceAndBothUseThem(t *testing.T) {
	c := newChange(t)
	c.review("bugs", blocker(), at(reworded(blocker()), "a.go", 2, 2))
	stored := string(c.result.Tracked[0].History) + string(c.result.Tracked[1].History)
	assert.Equal(t, "lists of names", strings.Count(stored, `"names"`), 1)
	delete(c.head, "b.go")
	c.resolve("bugs")
	c.head["b.go"] = filler("b", 1)
	c.want("the file whose removal fixed the first is back", "open a.go:6, open a.go:2")
}

func TestADamagedHistoryLosesNoBlocker(t *testing.T) {
	for _, damaged := range []string{
		``, `[]`, `{"version":1}`, `{"version":2,"sightings":[{}]}`,
		`{"version":1,"sightings":[null]}`, `{"version":1,"sightings":[{"claims":[null]}]}`,
	} {
		c := newBlocked(t)
		c.result.Tracked[0].History = json.RawMessage(damaged)
		c.head["a.go"] = other + average
		c.want("with the history "+damaged, "open a.go:10")
	}
}

// newFromFirstRelease returns a change whose one finding is as the first release stored it.
func newFromFirstRelease(t *testing.T, status report.Status, alter func(*report.Finding)) *testChange {
	c := newChange(t)
	f := blocker()
	f.ID = "old"
	f.Lenses = []string{"bugs"}
	f.Anchor = report.Anchor{
		Digest: digest.Short(badLine), Lines: 1,
		Around: digest.Short("price := sum()", "count := size()", badLine, "log(total)", "store(total)")[:8],
	}
	alter(&f)
	then := c.change()
	c.options.Reviews = []*report.Report{{ID: "r0", Change: report.Change{Content: then.Content, State: then.State}}}
	c.result.Tracked = []report.TrackedFinding{{Finding: f, Status: status, Review: "r0"}}
	return c
}

func unaltered(*report.Finding) {}

func TestAFindingOfTheFirstReleaseIsTrackedFromThenOn(t *testing.T) {
	c := newFromFirstRelease(t, report.StatusOpen, unaltered)
	c.resolve("bugs")
	c.want("resolved on the same content", "open a.go:6")
	assert.Equal(t, "its anchor", c.first().Anchor, newBlocked(t).first().Anchor)
	delete(c.head, "b.go")
	c.resolve("bugs")
	c.want("resolved on other content", "fixed")
	c.head["b.go"] = filler("b", 1)
	c.want("the fix is taken back", "open a.go:6")
}

func TestAFindingThatTheFirstReleaseClosedStaysClosed(t *testing.T) {
	for _, edit := range [][2]string{{"average", "mean"}, {"size()", "length()"}, {badLine, goodLine}} {
		c := newFromFirstRelease(t, report.StatusFixed, unaltered)
		c.edit("a.go", edit[0], edit[1])
		c.want(edit[1], "fixed")
		c.head["a.go"] = average
		c.want(edit[1]+", taken back", "open a.go:6")
	}
}

func TestAFindingOfTheFirstReleaseWithNoLinesIsTiedToItsDiffOrItsContent(t *testing.T) {
	then := newChange(t).change()
	for file, anchor := range map[string]string{"a.go": then.Files[0].Digest, "": then.Content} {
		c := newFromFirstRelease(t, report.StatusOpen, func(f *report.Finding) {
			*f = at(*f, file, 0, 0)
			f.Anchor = report.Anchor{Digest: anchor}
		})
		c.now()
		c.head["c.go"] = filler("c", 1)
		c.review("bugs")
		c.want("a file is added", "open "+file+":0")
		c.edit("a.go", "average", "mean")
		c.review("bugs")
		c.want("its file is edited", "fixed")
	}
}

func TestTheKindOfAnOldFindingsReviewerIsKnownByItsName(t *testing.T) {
	kinds := map[string]report.OriginKind{
		"bugs": report.FromLens, report.RulesLens: report.FromRule, report.SynthesisLens: report.FromSynthesis,
	}
	for name, kind := range kinds {
		c := newFromFirstRelease(t, report.StatusOpen, func(f *report.Finding) { f.Lenses = []string{name} })
		assert.Equal(t, name, c.now()[0].Finding.Origins[0].Kind, kind)
	}
}

func TestARefutationOfTheFirstReleaseCountsOnlyOnItsContent(t *testing.T) {
	for text, want := range map[string]bool{average: true, average + other: false} {
		c := newFromFirstRelease(t, report.StatusOpen, func(f *report.Finding) {
			f.Check = &report.Check{Result: report.Refuted, File: "b.go"}
		})
		c.head["a.go"] = text
		assert.Equal(t, "refuted", c.now()[0].Finding.Refuted(), want)
	}
}

func TestAWaiverOfTheFirstReleaseIsTiedToThePlaceAndSeverityThatItMeets(t *testing.T) {
	for name, lapse := range map[string]func(*testChange){
		"a neighbour is edited": func(c *testChange) { c.edit("a.go", "store", "keep") },
		"it gets worse":         func(c *testChange) { c.review("bugs", withSeverity(blocker(), report.Critical)) },
		"it moves":              func(c *testChange) { c.head = files{"a.go": filler("a", 1), "b.go": average} },
	} {
		c := newFromFirstRelease(t, report.StatusOpen, unaltered)
		c.waive()
		c.options.Waivers[0].Severity = ""
		c.wantWaived("as it was", true)
		lapse(c)
		c.wantWaived(name, false)
	}
}

func TestRepeatsAndMovesOfAMinorFindingDoNotGrowItsHistory(t *testing.T) {
	c := newChange(t)
	for _, neighbour := range []string{"one()", "two()", "two()", "three()"} {
		c.head["a.go"] = strings.Replace(average, "size()", neighbour, 1)
		c.review("bugs", minor())
		assert.Equal(t, "sightings", strings.Count(string(c.result.Tracked[0].History), `"anchor"`), 1)
	}
	c = newBlocked(t)
	c.review("bugs", blocker())
	assert.Equal(t, "claims of a repeated blocker", strings.Count(string(c.result.Tracked[0].History), `"severity"`), 1)
}

func TestAnOldWaiverIsPinnedOnlyToTheCodeThatItWasGivenFor(t *testing.T) {
	for anchor, want := range map[string]bool{digest.Short(badLine): true, "": true, "other code": false} {
		c := newFromFirstRelease(t, report.StatusOpen, unaltered)
		c.waive()
		c.options.Waivers[0].Anchor.Digest = anchor
		c.wantWaived("with the digest "+anchor, want)
	}
}

func TestAnOldFindingFollowsItsFileBackToTheNameBeforeARename(t *testing.T) {
	c := newFromFirstRelease(t, report.StatusOpen, unaltered)
	c.options.Reviews[0].Files = []report.File{{Path: "a.go", OldPath: "old.go"}, {Path: "b.go", OldPath: "other.go"}}
	c.now()
	c.base["old.go"] = other
	c.move("a.go", "old.go")
	c.edit("old.go", badLine, goodLine)
	c.want("under its old name", "open old.go:6")
}

func TestAnOldFindingInADeletedFileIsNotClearedBySilence(t *testing.T) {
	c := newFromFirstRelease(t, report.StatusOpen, unaltered)
	c.base["a.go"] = average
	delete(c.head, "a.go")
	c.review("bugs")
	c.want("the file is still deleted", "open a.go:6")
}

func TestAFindingWithNoFileThatLosesItsHistoryIsTiedToTheWholeChange(t *testing.T) {
	c := newChange(t)
	c.review("bugs", at(blocker(), "", 0, 0))
	c.result.Tracked[0].History = nil
	c.review("bugs")
	c.want("the same content", "open :0")
}

func TestDecidingAgainChangesNoHistory(t *testing.T) {
	c := newChange(t)
	c.review("bugs", minor(), at(reworded(blocker()), "a.go", 2, 2))
	c.options.BlockAt = func(string) report.Severity { return report.Low }
	c.now()
	settled := c.now()
	for i, tracked := range c.now() {
		assert.Equal(t, tracked.Finding.Title, string(tracked.History), string(settled[i].History))
	}
}

func TestAHistoryKeepsABoundedNumberOfContents(t *testing.T) {
	for reviewer, want := range map[string]int{"bugs": 50, "vet": 20} {
		c := newChange(t)
		for i := range want + 3 {
			c.head["b.go"] = filler("b", i+1)
			c.review(reviewer, blocker())
		}
		s := load(c.result.Tracked, c.change()).records[0].Sightings[0]
		assert.Equal(t, reviewer, len(s.Seen)+len(s.Claims[0].Linted.Seen), want)
	}
}

func TestTwoPlacesOfOneFindingBothUseTheFilesThatItStoresOnce(t *testing.T) {
	c := newBlocked(t)
	c.review("bugs", repeating(c.first(), at(blocker(), "a.go", 2, 2)))
	delete(c.head, "b.go")
	c.resolve("bugs")
	c.head["b.go"] = filler("b", 1)
	c.edit("a.go", badLine, goodLine)
	c.review("bugs")
	c.want("the removed file is back, and only one place is fixed", "open a.go:2")
}
