package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/batching"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/report"
)

const (
	lookAtLimits = `{"verdict": "look", "lookups": [{"tool": "read", "path": "limits.txt", "line": 1}]}`
	results      = "<lookup-results-"
)

// lookingOnce has each lens read limits.txt, and find a defect if that says so.
func lookingOnce(c *modeltest.Call) {
	switch {
	case c.Lens == report.CheckLens:
		byMarks(c)
	case !strings.Contains(c.Prompt, results) && !strings.Contains(c.Prompt, "no room for lookups"):
		c.Reply(lookAtLimits)
	case strings.Contains(c.Prompt, "x must be odd"):
		saying("high", "a.go", 3, "x is even", "var x = 2")(c)
	default:
		byMarks(c)
	}
}

func lookingProject(t *testing.T, script func(*modeltest.Call)) *project {
	p := newProject(t, script).branch("a.go", "package a\n\nvar x = 1\n", "limits.txt", "x may be anything\n", "other.txt", "other\n")
	p.Commit("a.go", "package a\n\nvar x = 2\n")
	return p
}

var topicByOneLens = slices.Concat(topic, []string{"--lens", "correctness"})

func TestWhatALensLookedUpIsInTheReportAndInItsAnswersKey(t *testing.T) {
	p := lookingProject(t, lookingOnce)
	looked := fmt.Sprint([]report.Lookup{{Tool: "read", Path: "limits.txt", Line: 1, Lenses: []string{"correctness"}}})
	r := p.push(exitPass, topicByOneLens...)
	assert.Equal(t, "calls", r.Usage.Calls, 2)
	assert.Equal(t, "lookups", fmt.Sprint(r.Lookups), looked)
	assert.Contains(t, p.lastPrompt(), "1 x may be anything")
	assert.Contains(t, p.want(exitPass, "show").stdout, "Lookups  limits.txt:1")

	p.rebase("other.txt", "changed\n")
	r = p.push(exitPass, topicByOneLens...)
	assert.Equal(t, "calls after another file changed", r.Usage.Calls, 0)
	assert.Equal(t, "lookups of a reused answer", fmt.Sprint(r.Lookups), looked)

	p.rebase("limits.txt", "x must be odd\n")
	r = p.push(exitHeld, topicByOneLens...)
	assert.Equal(t, "ledger", ledger(r), "a.go reviewed")
}

func TestALensThatWillNotStopLookingIsToldToAnswerAndThenFails(t *testing.T) {
	p := lookingProject(t, func(c *modeltest.Call) { c.Reply(lookAtLimits) })
	r := p.push(exitIncomplete, topicByOneLens...)
	assert.Equal(t, "calls", r.Usage.Calls, 4)
	assert.Contains(t, p.lastPrompt(), "That was your last lookup")
	assert.Contains(t, r.Lenses[0].Error, "kept asking to look")
	assert.Equal(t, "ledger", ledger(r), "a.go failed")
}

func TestARequestToLookIsNeverTakenForAnAnswer(t *testing.T) {
	const clean = `{"verdict": "clean", "security": "none found", "data_integrity": "none found", "findings": []}`
	for name, test := range map[string]struct {
		replies []string
		exit    int
	}{
		"at nothing":                   {[]string{`{"verdict": "look"}`, `{"verdict": "look", "lookups": []}`}, exitIncomplete},
		"and an imagined answer":       {[]string{lookAtLimits + "\n" + clean, "?", "?"}, exitIncomplete},
		"keeps the chance to restate":  {[]string{lookAtLimits, "?", clean}, exitPass},
		"after a chance to restate":    {[]string{"?", lookAtLimits, clean}, exitPass},
		"with one lookup and no list":  {[]string{`{"verdict": "Look", "lookups": {"tool": "search", "query": "x"}}`, clean}, exitPass},
		"with a finding, then silence": {[]string{`{"findings": [{"severity": "high", "file": "a.go", "title": "Wrong"}],` + lookAtLimits[1:], clean}, exitHeld},
	} {
		t.Run(name, func(t *testing.T) {
			turn := 0
			p := lookingProject(t, func(c *modeltest.Call) {
				if c.Lens == report.CheckLens {
					byMarks(c)
					return
				}
				c.Reply(test.replies[min(turn, len(test.replies)-1)])
				turn++
			})
			p.push(test.exit, topicByOneLens...)
			assert.Equal(t, "turns", len(p.server.Readings()), len(test.replies))
		})
	}
}

func TestALensLooksUpNothingSecretExcludedOrOutside(t *testing.T) {
	token := "ghp_" + "Zx81kQm3Tn7Vb2Lp9Rw4Yc6Hd0Fs5Gj8AeUi"
	p := newProject(t, func(c *modeltest.Call) {
		if strings.Contains(c.Prompt, results) {
			byMarks(c)
			return
		}
		c.Reply(`{"verdict": "look", "lookups": [{"tool": "read", "path": "keys.txt"}, {"tool": "search", "query": "private"},
			{"tool": "read", "path": "../outside"}, {"tool": "read", "path": ".git/config"}, {"tool": "read", "path": "fifth.txt"}]}`)
	}).branch("keys.txt", "token = "+token+"\n", "vault/a.txt", "private words\n", "fifth.txt", "one too many\n", ".lensgate.yml", "exclude: [vault/**]")
	p.Commit("a.go", "package a\n")
	p.push(exitPass, topicByOneLens...)
	assert.Contains(t, p.lastPrompt(), "token = [MASKED-SECRET]", `"../outside" cannot be read`, "Only the first 4 lookups were run")
	assert.Lacks(t, p.lastPrompt(), token, "private words", "[core]", "one too many")
}

// The lenses here look only when they are invited to, as the prompt asks.
func TestLookupsUseWhatTheCapLeavesAndNeverCostAPlannedCall(t *testing.T) {
	p := newProject(t, func(c *modeltest.Call) {
		ended := strings.Contains(c.Prompt, "cannot look.") || strings.Contains(c.Prompt, "last lookup") || strings.Contains(c.Prompt, "no room for lookups")
		if ended {
			byMarks(c)
		} else {
			c.Reply(lookAtLimits)
		}
	}).branch("limits.txt", code("limit", 90), ".lensgate.yml", "model: {answer_tokens: 256}")
	p.Commit("a.txt", code("a", 300))
	least := p.push(exitPass, append(topic, "--dry-run")...).Plan.LeastCapUSD

	for _, execution := range []string{"sequential", "parallel"} {
		calls := map[float64]int{}
		for _, times := range []float64{1, 1.2, 1.5, 2, 3, 8} {
			limit := least*times + 1e-6
			r := p.review(exitPass, append(topic, "--execution", execution, "--max-spend", fmt.Sprint(limit))...)
			if r.Usage.CostUSD > limit {
				t.Errorf("%s: spent %f under a cap of %f", execution, r.Usage.CostUSD, limit)
			}
			calls[times] = r.Usage.Calls
			if times == 1 {
				assert.Contains(t, fmt.Sprint(r.Warnings), "no room for lookups")
			}
		}
		assert.Equal(t, "calls under the least cap", calls[1], 5)
		assert.Equal(t, "calls under an ample one", calls[8], 20)
	}
}

func TestLookupsKeepToTheBudgetOfOneCall(t *testing.T) {
	const budget = 4000
	p := newProject(t, func(c *modeltest.Call) {
		if strings.Contains(c.Prompt, "last lookup") {
			byMarks(c)
		} else {
			c.Reply(`{"verdict": "look", "lookups": [` + strings.Repeat(`{"tool": "read", "path": "limits.txt"},`, 3) + `{"tool": "search", "query": "limit"}]}`)
		}
	}).branch("limits.txt", code("limit", 90), ".lensgate.yml", fmt.Sprintf("budget: {call_tokens: %d, max_spend: 1}", budget))
	p.Commit("a.txt", code("a", 40))
	p.push(exitPass, topicByOneLens...)
	assert.Contains(t, p.lastPrompt(), "var limit0", "(Cut here.)")
	if tokens := batching.Tokens(p.lastPrompt()); tokens > budget {
		t.Errorf("the last turn had %d tokens", tokens)
	}
}
