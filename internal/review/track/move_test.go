package track

import (
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/report"
)

func TestABlockerFollowsItsFilesWholeTextToAnotherFile(t *testing.T) {
	for _, test := range []struct {
		name string
		head files
		want string
	}{
		{"a stub takes its old name", files{"a.go": filler("a", 1), "b.go": other, "c.go": average}, "open c.go:6"},
		{"it replaces another file", files{"b.go": average}, "open b.go:6"},
		{"two files swap names", files{"a.go": other, "b.go": average}, "open b.go:6"},
	} {
		c := newChange(t)
		c.base["a.go"] = filler("old", 1)
		c.head["a.go"] += "draft()\n"
		c.review("bugs", blocker())
		c.head["a.go"] = average
		c.review("bugs", blocker())
		c.head = test.head
		c.review("bugs")
		c.want(test.name, test.want)
	}
}

func TestABlockerFollowsItsFilesTextWhateverElseIsInTheChange(t *testing.T) {
	c := newChange(t)
	c.head["go.sum"], c.skipped = "x\n", []string{"go.sum"}
	c.head["p.go"], c.head["q.go"] = filler("twin", 1), filler("twin", 1)
	c.review("bugs", blocker())
	c.head["a.go"], c.head["b.go"] = other, average
	c.review("bugs")
	c.want("beside a skipped file and two that are alike", "open b.go:6")
}

func TestABlockerWithNoLineFollowsItsFilesWholeText(t *testing.T) {
	c := newChange(t)
	c.review("bugs", at(blocker(), "a.go", 0, 0))
	c.head = files{"a.go": filler("stub", 1), "b.go": other, "c.go": average}
	c.review("bugs")
	c.want("a stub takes its name", "open c.go:0")
	c.head["d.go"] = filler("guard", 1)
	c.resolve("bugs")
	c.want("resolved in another file", "fixed")
	c.head["b.go"] = filler("rewritten", 1)
	c.want("what was there before the fix is no part of it", "fixed")
	delete(c.head, "d.go")
	c.want("that fix is taken back", "open c.go:0")
	c.edit("c.go", badLine, goodLine)
	c.review("bugs")
	c.want("fixed there", "fixed")
}

func TestABlockerThatLostItsHistoryFollowsItsFilesWholeText(t *testing.T) {
	c := newFromFirstRelease(t, report.StatusOpen, func(f *report.Finding) { f.Anchor = newBlocked(t).first().Anchor })
	c.now()
	c.head = files{"a.go": filler("a", 1), "b.go": other, "c.go": average}
	c.review("bugs")
	c.want("a stub takes its old name", "open c.go:6")
}

func TestAFindingDoesNotFollowTheRenameOfAnotherFile(t *testing.T) {
	c := newChange(t)
	c.base["b.go"] = other
	c.review("bugs", blocker())
	c.head = files{"c.go": other}
	c.renamed = map[string]string{"c.go": "b.go"}
	c.want("its own file is deleted", "absent")
}

func TestAFileThatTheBaseHasIsNotTakenForARenamedOne(t *testing.T) {
	c := newChange(t)
	c.inBoth("c.go", strings.Replace(average, badLine, goodLine, 1))
	c.review("bugs", blocker())
	delete(c.head, "a.go")
	c.head["c.go"] += other
	c.want("a like file is edited", "absent")
}

func TestARenameThatGitKnowsComesBeforeALikeFile(t *testing.T) {
	c := newChange(t)
	c.base["a.go"] = other
	c.review("bugs", minor())
	c.head = files{"c.go": average, "d.go": filler("d", 11)}
	c.renamed = map[string]string{"d.go": "a.go"}
	c.want("renamed and rewritten", "open d.go:6")
}

func TestAFindingFollowsItsFileFromOneRenameOfTheBasesFileToAnother(t *testing.T) {
	c := newChange(t)
	c.base["old.go"] = other
	c.renamed = map[string]string{"a.go": "old.go"}
	c.review("bugs", blocker())
	c.head = files{"c.go": filler("c", 11)}
	c.renamed = map[string]string{"c.go": "old.go"}
	c.want("renamed again and rewritten", "open c.go:6")
}

func TestAFileThatHasTheFlaggedCodeComesBeforeASimilarOne(t *testing.T) {
	c := newChange(t)
	c.head["a.go"] += filler("a", 40)
	c.review("bugs", blocker())
	c.head = files{"c.go": filler("a", 40), "d.go": average}
	c.want("its file is split in two", "open d.go:6")
	assert.Equal(t, "the files to read", strings.Join(c.reminder().Files, " "), "d.go")
}

func TestABlockerDoesNotFollowItsLinesIntoASkippedFileOfAnotherName(t *testing.T) {
	c := newBlocked(t)
	c.skipped = []string{"bundle.go"}
	c.edit("a.go", badLine, goodLine)
	c.head["bundle.go"] = other + average
	c.review("bugs")
	c.want("a stale bundle has the old line", "fixed")
}

func TestABlockerThatMovesKeepsAllItsLines(t *testing.T) {
	c := newChange(t)
	c.review("bugs", at(blocker(), "a.go", 6, 8))
	c.head = files{"a.go": filler("a", 11), "b.go": other + average}
	c.want("moved", "open b.go:10")
	assert.Equal(t, "its last line", c.first().LineEnd, 12)
}

func TestABlockerThatMovesAmongNewNeighboursIsClearedByOneReview(t *testing.T) {
	c := newBlocked(t)
	c.head = files{"a.go": filler("a", 11), "b.go": other + strings.Replace(average, "size()", "max(size(), 1)", 1)}
	c.review("bugs")
	c.want("moved and guarded", "fixed")
}

func TestALensIsNotAskedAboutAMoveThatWasTakenBack(t *testing.T) {
	c := newBlocked(t)
	c.head = files{"a.go": filler("a", 11), "b.go": other + average}
	c.want("moved", "open b.go:10")
	c.head = files{"a.go": average, "b.go": other}
	c.wantAwaiting("the content that it was reported on", "")
}

func TestAShortLineIsNotFollowedWhateverComesAfterIt(t *testing.T) {
	c := newChange(t)
	c.edit("a.go", badLine, "x = y/z")
	c.review("bugs", blocker())
	c.head = files{"a.go": filler("a", 11), "b.go": "x = y/z\n" + other}
	c.want("another file has the line", "open a.go:6")
}

func TestAWaiverDoesNotFollowLinesOutOfADeletedFile(t *testing.T) {
	for _, text := range []string{average, other + average} {
		c := newBlocked(t)
		c.waive()
		c.head = files{"b.go": text}
		c.wantWaived("moved", false)
		assert.Equal(t, "its file", c.first().File, "b.go")
	}
}
