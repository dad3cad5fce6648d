package track

import (
	"fmt"
	"testing"

	"github.com/lensgate/lensgate/report"
)

func TestALintersFindingClearsOnlyWhenTheToolHasLookedAgain(t *testing.T) {
	stillThere := []report.Finding{{File: "a.go", LineStart: 5, LineEnd: 6, Category: "V1"}}
	for _, test := range []struct {
		name                      string
		results                   Import
		ifUntouched, ifLineEdited string
	}{
		{"the same file of results", Import{Tool: "vet", File: "vet.sarif"}, "fixed", "fixed"},
		{"another tool", Import{Tool: "lint", File: "vet.sarif"}, "open a.go:6", "open a.go:6"},
		{"results under a new name", Import{Tool: "vet", File: "new.sarif"}, "open a.go:6", "fixed"},
		{"results that came along with its own", Import{Tool: "vet", File: "web.sarif"}, "open a.go:6", "open a.go:6"},
		{"results for another text", Import{Tool: "vet", File: "vet.sarif", Foreign: []string{"a.go"}}, "open a.go:6", "fixed"},
		{"it is among the unlisted results", Import{Tool: "vet", File: "vet.sarif", Others: stillThere}, "open a.go:6", "fixed"},
	} {
		for line, want := range map[string]string{badLine: test.ifUntouched, goodLine: test.ifLineEdited} {
			c := newChange(t)
			review := c.newReview("vet", blocker())
			review.Imports = append(review.Imports, Import{Tool: "vet", File: "web.sarif"})
			c.apply(review)
			c.edit("a.go", badLine, line)
			c.edit("b.go", "first", "third")
			review = c.newReview("vet")
			review.Imports = []Import{test.results}
			c.apply(review)
			c.want(test.name+", with "+line, want)
		}
	}
}

func TestALintersFindingOutlastsALensAndResultsThatLeaveItsFileOut(t *testing.T) {
	c := newChange(t)
	c.review("vet", blocker())
	c.edit("a.go", badLine, goodLine)
	c.resolve("bugs")
	review := c.newReview("vet")
	delete(review.LinterRead, "a.go")
	c.apply(review)
	c.want("left out", "open a.go:6")
	c.wantAwaiting("no lens is asked", "")
	c.skipped = []string{"a.go"}
	c.review("vet")
	c.want("its file is now skipped", "fixed")
}

func TestALintersFindingReturnsWithItsCode(t *testing.T) {
	c := newChange(t)
	c.review("vet", blocker())
	c.edit("a.go", badLine, goodLine)
	c.review("vet")
	c.edit("b.go", "first", "third")
	c.want("an edit elsewhere", "fixed")
	c.head["a.go"] = average
	c.want("its line is back", "open a.go:6")
}

func TestALintersFindingThatWasFixedElsewhereReturnsOnEveryContentThatHadIt(t *testing.T) {
	c := newChange(t)
	for _, name := range []string{"one", "two"} {
		c.head["b.go"] = filler(name, 1)
		c.review("vet", blocker())
	}
	c.head["b.go"] = filler("fix", 1)
	c.review("vet")
	for _, test := range [][2]string{{"later", "fixed"}, {"one", "open a.go:6"}, {"two", "open a.go:6"}} {
		c.head["b.go"] = filler(test[0], 1)
		c.want(test[0], test[1])
	}
}

func TestAMinorResultThatGoesWithNoEditIsWithdrawn(t *testing.T) {
	c := newChange(t)
	c.review("vet", minor())
	c.review("vet")
	c.want("the same content", "withdrawn")
}

func TestTwoRulesOfALinterOnOneLineAreTwoFindings(t *testing.T) {
	for rule, want := range map[string]string{"V1": "open a.go:6", "V2": "withdrawn, open a.go:6"} {
		c := newChange(t)
		c.review("vet", minor())
		review := c.newReview("vet", minor())
		review.Findings[0].Origins[0].Rule = rule
		c.apply(review)
		c.want(rule, want)
	}
}

func TestOnlyTheSameRuleAtTheSamePlaceKeepsALintersFindingOpen(t *testing.T) {
	for _, test := range []struct {
		rule string
		line int
		want string
	}{{"V1", 6, "open a.go:6"}, {"V2", 6, "fixed"}, {"V1", 5, "fixed"}} {
		c := newChange(t)
		c.review("vet", blocker())
		review := c.newReview("vet")
		review.Imports[0].Others = []report.Finding{{File: "a.go", LineStart: test.line, LineEnd: test.line, Category: test.rule}}
		c.apply(review)
		c.want(fmt.Sprint(test), test.want)
	}
}

func TestALintersFindingOutsideTheComparisonStaysOpen(t *testing.T) {
	c := newChange(t)
	c.review("vet", blocker())
	c.base["a.go"] = average
	c.review("vet")
	c.want("its file is in the base", "open a.go:6")

	c.base["a.go"] = average + other
	c.edit("a.go", "size()", "length()")
	review := c.newReview("vet")
	review.Imports[0].Others = []report.Finding{{File: "a.go", LineStart: 6, Category: "V1"}}
	c.apply(review)
	c.want("its line is in the base, and the tool still reports it", "open a.go:6")
}

func TestALintersFindingOnUnchangedLinesClearsOnceItsFileIsSkipped(t *testing.T) {
	c := newChange(t)
	c.review("vet", blocker())
	c.skipped = []string{"a.go"}
	c.review("vet")
	c.want("skipped", "fixed")
}
