package cli

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/app/backtest"
	"github.com/lensgate/lensgate/internal/app/eval"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
)

func asJSON[T any](p *project, exit int, args ...string) (value T) {
	p.t.Helper()
	if err := json.Unmarshal([]byte(p.want(exit, append(args, "--format", "json")...).stdout), &value); err != nil {
		p.t.Fatal(err)
	}
	return value
}

// past makes nine changes, five days apart.
func past(p *project) {
	day := 0
	work := func(message string, pairs ...string) {
		day += 5
		p.Env = append(p.Env, fmt.Sprintf("GIT_COMMITTER_DATE=%d +0000", 1_700_000_000+day*86400))
		p.work(message, pairs...)
	}
	work("First", ".lensgate.yml", "profile: quick\nreview: {gate: never}")
	p.Git("checkout", "-q", "-b", "feature")
	p.work("Begin", "a.sh", code("a", 9))
	p.work("Go on", "a.sh", code("a", 9)+"crash # BUG correctness high: Crash <b>\n")
	p.Git("checkout", "-q", "main")
	work("Add b", "b.sh", "sly\n")
	day += 5
	p.Git("merge", "-q", "--no-ff", "feature", "-m", "Merge pull request #1 from team/feature\n\nAdd a")
	work("Add c", "c.sh", "slow # BUG correctness medium: Slow\n")
	work("Add d", "d.sh", "odd # BUG correctness high: False alarm\n")
	work("Move a down", "a.sh", code("top", 20)+code("a", 9)+"crash # BUG correctness high: Crash <b>\n")
	work("Fix the crash", "a.sh", code("top", 20)+code("a", 9)+"safe\n")
	work(`Revert "Add b"`, "b.sh", "")
	work("Fix a typo", "d.sh", "ASK: Is this right?\n")
	work("Bug: c is slow", "c.sh", "quick\n")
}

func TestABacktestSetsHoldsBesideLaterFixes(t *testing.T) {
	p := newProject(t, byMarks)
	past(p)
	r := asJSON[backtest.Result](p, 0, "backtest", "--html", "page.html")
	assert.Equal(t, "holds", fmt.Sprint(r.Replayed, r.Held, r.Outcomes, r.HeldBy), "9 3 map[held by a question:1 held by findings:2 passed:6] map[correctness:2]")
	var verdicts []string
	for _, c := range r.Changes {
		if c.Verdict() != "" {
			verdicts = append(verdicts, c.Subject+" "+c.Verdict())
		}
	}
	assert.Equal(t, "evidence", fmt.Sprint(verdicts, r.Evidence.HeldUnfixed), "[Add c flagged Add a caught Add b missed] 1")
	page, _ := os.ReadFile(filepath.Join(p.Dir, "page.html"))
	assert.Contains(t, string(page), "This is a heuristic", "Crash &lt;b&gt;", `<svg class="costs"`)

	calls := len(p.server.Calls())
	again := p.want(0, "backtest")
	assert.Contains(t, again.stdout+again.stderr, "3 of the last 9 changes on main would have been held", "[9/9]", "(as before)", "heuristic")
	assert.Equal(t, "calls, again", len(p.server.Calls()), calls)
	assert.Contains(t, p.want(0, "history", "--all").stdout, "Nothing is recorded")
}

func TestABacktestKeepsToItsCapAndGoesOn(t *testing.T) {
	var s switchable
	p := newProject(t, s.answer)
	past(p)
	keyed := p.Env
	p.Env = append(p.Env, "OPENAI_API_KEY=", "OPENAI_BASE_URL=")
	dry := asJSON[backtest.Result](p, 0, "backtest", "--dry-run")
	worst := 0.0
	for _, c := range dry.Changes {
		worst += c.MaxCostUSD
	}
	assert.Equal(t, "forecast", fmt.Sprintf("%.0f %.2f %.4f", dry.Forecast.Days, dry.Forecast.Changes, dry.Forecast.MaxUSD), fmt.Sprintf("45 6.09 %.4f", worst/45*30.44))

	p.Env = keyed
	limit := dry.Changes[0].MaxCostUSD + 0.007
	r := asJSON[backtest.Result](p, 0, "backtest", "--max-spend", fmt.Sprint(limit))
	if r.CostUSD > limit || r.Replayed < 2 || r.Replayed+r.Outcomes[backtest.NotReached] != 9 || r.Replayed == 9 {
		t.Errorf("%v of %v: %v", r.CostUSD, limit, r.Outcomes)
	}
	assert.Equal(t, "the cap is a total", asJSON[backtest.Result](p, 0, "backtest", "--max-spend", fmt.Sprint(limit)).Replayed, r.Replayed)
	s.set(func(c *modeltest.Call) { c.Fail(http.StatusUnauthorized, "", "") })
	assert.Contains(t, p.want(exitRefused, "backtest").stderr, "rejected the API key", "run it again to go on")
	s.set(byMarks)
	assert.Equal(t, "in the end", asJSON[backtest.Result](p, 0, "backtest").Held, 3)
	assert.Equal(t, "each was read once", len(p.server.Readings()), 9+1)
}

const someCases = `
- {name: found, files: {a.txt: "+x // BUG correctness high: A"}, expect: [{lens: correctness, file: a.txt, code: x, says: It is A.}]}
- {name: other-lens, files: {a.txt: "+x // BUG security high: B"}, expect: [{lens: security, file: a.txt, code: x, says: It is B.}]}
- {name: missed, files: {a.txt: "+y\n1\n2\n3\n+// BUG correctness low: C"}, expect: [{lens: correctness, file: a.txt, code: y, says: It is C.}]}
- {name: alarm, files: {a.txt: "+x // BUG security high: D"}}
- {name: clean, files: {a.txt: "-x\n+y"}}
`

func figures(s eval.Scores) string {
	return fmt.Sprintf("%s %.2f %.2f %.2f", s.Lens, s.Precision.Value, s.Recall.Value, s.FalseHolds.Value)
}

func TestEvalScoresComparesAndReplays(t *testing.T) {
	p := newProject(t, byMarks)
	p.Write("cases.yml", someCases, ".lensgate.yml", "profile: quick", "more.yml", "profile: security")
	args := []string{"eval", "cases.yml", "--against", "more.yml"}
	r := asJSON[eval.Result](p, 0, append(args, "--record", "tape")...)
	assert.Equal(t, "one lens", figures(r.Configs[0].Scores[0]), "all 0.50 0.33 0.00")
	assert.Equal(t, "two", figures(r.Configs[1].Scores[0])+", "+figures(r.Configs[1].Scores[2]), "all 0.50 0.67 0.50, security 0.50 1.00 0.50")
	assert.Equal(t, "difference", figures(r.Difference[0]), "all 0.00 0.33 0.50")
	assert.Equal(t, "it costs more", r.Difference[0].Cost.Low > 0, true)

	p.server.Close()
	p.Env = append(p.Env, "OPENAI_API_KEY=", "OPENAI_BASE_URL=")
	assert.Equal(t, "replayed", fmt.Sprint(asJSON[eval.Result](p, 0, append(args, "--replay", "tape")...).Difference), fmt.Sprint(r.Difference))
	assert.Contains(t, p.want(0, "eval", "cases.yml", "--replay", "tape", "--lens", "tests").stdout, "matched by location", "5 failed reviews", "replayed from a recording")
	assert.Contains(t, p.want(0, "eval", "--model", "none").stdout, "cases of the starter set (model-labelled)")
	p.Write("bad.yml", strings.Replace(someCases, "code: y", "code: z", 1))
	p.refused([]string{"eval", "bad.yml"}, "bad.yml: case 3 (missed)", "exactly one line")
}

func TestEvalReadsThePublicFormats(t *testing.T) {
	p := newProject(t, func(c *modeltest.Call) {
		if c.Lens == "judge" {
			c.Reply("```json\n" + `{"pairs": [{"label": 1, "finding": 0}]}` + "\n```")
		} else {
			byMarks(c)
		}
	})
	base := p.Commit("a.txt", code("a", 9))
	head := p.Commit("a.txt", code("a", 9)+"x // BUG performance medium: Slow\n")
	p.Git("clone", "-q", ".", "code/team/shop")
	p.Write("code/team/site/4.diff", p.Git("diff", base, head),
		"aacr/positive_samples.json", fmt.Sprintf(`[{"githubPrUrl": "https://example.com/team/shop/pull/3", "source_commit": %q, "target_commit": %q,
			"comments": [{"note": "Slow", "path": "a.txt", "side": "right", "from_line": 9, "to_line": 10, "category": "Performance"}]}]`, base, head),
		"aacr/negative_samples.json", "[]",
		"martian.json", `[{"pr_title": "Add x", "url": "https://example.com/team/site/pull/4", "comments": [{"comment": "Wrong", "severity": "High"}, {"comment": "Slow", "severity": "Low"}]},
			{"url": "https://example.com/team/site/pull/5", "comments": []}]`)
	aacr := asJSON[eval.Result](p, 0, "eval", "aacr", "--sources", "code")
	assert.Equal(t, "AACR-Bench", figures(aacr.Configs[0].Scores[3])+" "+aacr.Labelled, "performance 1.00 1.00 0.00 labelled by AACR-Bench")
	assert.Contains(t, fmt.Sprint(aacr.Notes), "negative_samples.json was left out")

	p.refused([]string{"eval", "martian.json", "--sources", "code"}, "no location", "--judge")
	martian := asJSON[eval.Result](p, exitIncomplete, "eval", "martian.json", "--sources", "code", "--judge", "gpt-4o")
	assert.Equal(t, "Martian", fmt.Sprint(figures(martian.Configs[0].Scores[0]), " ", martian.Matching, " ", martian.Scored), "all 1.00 0.50 0.00 the judge model gpt-4o 1")
	assert.Contains(t, martian.Configs[0].Outcomes[1].Unscored, "5.diff")
}
