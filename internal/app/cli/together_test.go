package cli

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/report"
)

func togetherProject(t *testing.T, script func(*modeltest.Call), config string) *project {
	return newProject(t, script).branch(".lensgate.yml", "execution: together\n"+config)
}

func calledAs(calls []*modeltest.Call) string {
	var names []string
	for _, c := range calls {
		names = append(names, c.Lens)
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

// answeringTogether gives one reply for all the lenses, and lets every finding stand.
func answeringTogether(findings, resolved string) func(*modeltest.Call) {
	return func(c *modeltest.Call) {
		if c.Lens == report.CheckLens {
			byMarks(c)
			return
		}
		verdict := "needs_work"
		if findings == "" {
			verdict = "clean"
		}
		c.Reply(fmt.Sprintf(`{"verdict": %q, "security": "none", "data_integrity": "none", "findings": [%s], "resolved": [%q]}`, verdict, findings, resolved))
	}
}

func TestTogetherReadsABatchOnceAndKeepsTheLedgerByLens(t *testing.T) {
	p := togetherProject(t, byMarks, "lenses: [correctness, security, public-api]\ncustom_lenses: {public-api: Mind callers.}")
	p.Commit("a.txt", "a // BUG security medium: Open door\n", "b.txt", "b // BUG correctness low: Odd\n")
	assert.Equal(t, "planned calls", p.push(exitPass, append(topic, "--dry-run")...).Plan.Calls, 1)

	r := p.push(exitPass, topic...)
	assert.Equal(t, "calls", calledAs(p.server.Calls()), "together")
	assert.Contains(t, p.lastPrompt(), "[security]\nSecurity:", "[public-api]\nMind callers.")
	assert.Equal(t, "calls in the report", r.Usage.Calls, 1)
	assert.Equal(t, "readers", fmt.Sprint(r.Files[0].ReadBy), "[correctness security public-api]")
	assert.Equal(t, "credit", fmt.Sprint(r.Findings[0].Lenses, r.Findings[1].Lenses), "[security] [correctness]")

	p.Commit("b.txt", "b\n")
	r = p.push(exitPass, topic...)
	assert.Equal(t, "ledger", ledger(r), "a.txt reused, b.txt reviewed")
	assert.Equal(t, "calls for a push", r.Usage.Calls, 1)
	assert.Equal(t, "findings", len(r.Findings), 1)
	assert.Equal(t, "calls again", p.push(exitPass, topic...).Usage.Calls, 0)
	assert.Equal(t, "calls when they read apart", p.push(exitPass, append(topic, "--execution", "parallel")...).Usage.Calls, 3)
}

func TestTogetherCreditsEveryFindingToALensThatRan(t *testing.T) {
	var findings []string
	for i, category := range []string{"Public API", "data_integrity", "tests", "", "security"} {
		findings = append(findings, fmt.Sprintf(`{"severity": "high", "category": %q, "file": "a.txt", "line_start": %d, "title": "Defect %[2]d"}`, category, 10*i+1))
	}
	p := togetherProject(t, answeringTogether(strings.Join(findings, ","), ""), "lenses: [security, correctness, public-api]\ncustom_lenses: {public-api: Mind.}")
	p.Commit("a.txt", code("a", 50))
	var credit []string
	for _, f := range p.push(exitHeld, topic...).Findings {
		credit = append(credit, f.Lenses...)
	}
	assert.Equal(t, "credit", strings.Join(credit, " "), "public-api correctness correctness correctness security")
}

func TestACallThatFailsTogetherFailsEveryLens(t *testing.T) {
	p := togetherProject(t, func(c *modeltest.Call) { c.Fail(http.StatusBadRequest, "bad", "no") }, "")
	p.Commit("a.txt", "a\n")
	r := p.push(exitIncomplete, topic...)
	assert.Equal(t, "lenses that failed the file", len(r.Files[0].FailedBy), 5)
}

func TestALensWithItsOwnModelKeepsItsOwnCall(t *testing.T) {
	p := togetherProject(t, byMarks, "model: {per_lens: {security: gpt-4.1-mini}}")
	p.Commit("a.txt", "a\n")
	p.push(exitPass, topic...)
	assert.Equal(t, "calls", calledAs(p.server.Calls()), "security together")
	for _, c := range p.server.Calls() {
		assert.Equal(t, "the call with the other model", c.Body["model"] == "gpt-4.1-mini", c.Lens == "security")
	}
}

func TestABlockerKeepsItsIdWhenItsCategoryChanges(t *testing.T) {
	script := &switchable{}
	p := togetherProject(t, script.answer, "")
	finding := func(category, title string) string {
		return fmt.Sprintf(`{"severity": "high", "category": %q, "file": "a.py", "line_start": 2, "title": %q, "evidence": "os.system(cmd)"}`, category, title)
	}
	p.Commit("a.py", "def run(cmd):\n    os.system(cmd)\n")
	script.set(answeringTogether(finding("security", "Shell injection"), ""))
	id := p.push(exitHeld, topic...).Findings[0].ID

	p.Commit("a.py", "def run(cmd):\n    os.system(cmd)  # may raise\n")
	script.set(answeringTogether(finding("correctness", "Quoting breaks on spaces"), ""))
	r := p.push(exitHeld, topic...)
	assert.Equal(t, "findings", len(r.Findings), 1)
	assert.Equal(t, "id", r.Findings[0].ID, id)
	assert.Equal(t, "fixed", len(r.Since.Fixed), 0)

	script.set(answeringTogether("", ""))
	p.review(exitHeld, topic...) // silence on the same code clears nothing
	p.Commit("b.py", "safe = True\n")
	script.set(answeringTogether("", id))
	p.push(exitPass, topic...)
}

func TestABlockerOfSeveralLensesIsShownOnceAndClearedForAll(t *testing.T) {
	p := togetherProject(t, byMarks, "")
	p.Commit("a.txt", "x // BUG security high: Wrong total\nx // BUG correctness high: Wrong total\n")
	r := p.push(exitHeld, append(topic, "--execution", "parallel")...)
	p.Commit("a.txt", "fixed\n")
	p.push(exitPass, topic...)
	assert.Equal(t, "mentions", strings.Count(p.lastPrompt(), r.Findings[0].ID), 1)
}

func TestAReplyThatIsCutOffTogetherIsAskedForInHalves(t *testing.T) {
	p := togetherProject(t, func(c *modeltest.Call) {
		if strings.Contains(c.Prompt, "### a.txt") && strings.Contains(c.Prompt, "### b.txt") {
			c.Chunk(`{"findings": [`, "length")
		} else {
			byMarks(c)
		}
	}, "budget: {max_spend: 1}")
	p.Commit("a.txt", "a\n", "b.txt", "b // BUG tests high: Hidden\n")
	r := p.push(exitHeld, topic...)
	assert.Equal(t, "ledger", ledger(r), "a.txt reviewed, b.txt reviewed")
	assert.Equal(t, "readers", len(r.Files[1].ReadBy), 5)
}

func TestOneCallTogetherLeavesRoomToCheckEachOfItsBlockers(t *testing.T) {
	p := togetherProject(t, byMarks, "")
	var text strings.Builder
	for i := range 15 {
		fmt.Fprintf(&text, "v%d // BUG correctness high: Defect number %[1]d\n%s", i, code(fmt.Sprint("w", i), 30))
	}
	p.Commit("a.txt", text.String())
	for _, f := range p.push(exitHeld, topic...).Findings {
		assert.Equal(t, "check", f.Check.Result, report.Stands)
	}
}
