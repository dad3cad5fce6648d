package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/app/backtest"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
)

func TestAResumedBacktestForecastsAsAnUnbrokenOne(t *testing.T) {
	var s switchable
	p := newProject(t, s.answer)
	past(p)
	args := []string{"backtest", "--last", "3", "--profile", "security"}
	planned := func(r backtest.Result) string {
		return fmt.Sprintf("%.6f %.6f %d", r.Forecast.InputUSD, r.Forecast.MaxUSD, r.Forecast.From)
	}
	unbroken := asJSON[backtest.Result](p, exitPass, append(args, "--store", t.TempDir())...)

	// One lens's answers are paid for and kept, and the other's are paid for and useless.
	s.set(func(c *modeltest.Call) {
		if c.Lens == "security" {
			c.Reply("I would rather not.")
		} else {
			byMarks(c)
		}
	})
	failed := p.want(exitPass, args...).stdout
	assert.Contains(t, failed, "3  held by a failed review", "the bill is not known", "held by a failed review; lens security: ")
	assert.Equal(t, "it starts so", strings.HasPrefix(failed, "Incomplete: 3 reviews failed"), true)
	assert.Lacks(t, failed, "--allow-review-issues")
	s.set(byMarks)
	resumed := asJSON[backtest.Result](p, exitPass, args...)
	assert.Equal(t, "the plans", planned(resumed), planned(unbroken))
	// A lens that is asked alone has a slightly shorter prompt.
	assert.Equal(t, "the bill, over the unbroken one's", fmt.Sprintf("%.1f", resumed.Forecast.CostUSD/unbroken.Forecast.CostUSD), "1.0")
	again := asJSON[backtest.Result](p, exitPass, args...)
	assert.Equal(t, "once more", fmt.Sprint(planned(again), again.Forecast.CostUSD), fmt.Sprint(planned(resumed), resumed.Forecast.CostUSD))
	assert.Equal(t, "the failures cost something", resumed.CostUSD > unbroken.CostUSD, true)
	spent := asJSON[map[string]any](p, exitPass, "usage")["cost_usd"]
	assert.Equal(t, "what was spent", fmt.Sprintf("%.6f", resumed.CostUSD), fmt.Sprintf("%.6f", spent))
}

const firstOnPage = `document.querySelector("main").firstElementChild.innerText`

func TestABacktestSaysFirstThatItsCapStoppedIt(t *testing.T) {
	p := newProject(t, byMarks)
	past(p)
	limit := fmt.Sprint(asJSON[backtest.Result](p, exitPass, "backtest", "--dry-run", "--last", "1").Changes[0].MaxCostUSD + 0.007)
	text := p.want(exitPass, "backtest", "--max-spend", limit, "--html", "page.html").stdout
	first, rest, _ := strings.Cut(text, "\n")
	assert.Contains(t, first, "the spend cap stopped it", "of 9 changes to go", "--max-spend")
	assert.Lacks(t, rest, "spend cap", "of the last")
	assert.Equal(t, "on the page", p.openPage("page.html")(firstOnPage), first)
}

func TestABacktestNeverCallsAnUnpricedModelFree(t *testing.T) {
	p := newProject(t, byMarks)
	past(p)
	p.work("Lock", "go.sum", "a v1 h1:x\n")
	args := []string{"backtest", "--last", "3", "--model", "home-made", "--html", "page.html"}
	for _, more := range []string{"--dry-run", "--dry-run=false"} {
		shown := p.want(exitPass, append(args, more)...).stdout + p.contents("page.html")
		assert.Contains(t, shown, "an unknown sum")
		assert.Lacks(t, shown, "$0")
	}
	costs := p.openPage("page.html")(`[...document.querySelectorAll("#changes td:nth-child(4)")].map(e => e.innerText)`)
	assert.Equal(t, "costs", costs, "[unknown no call unknown]")
}

func TestABacktestWithNoKeySaysThatNoModelReadIt(t *testing.T) {
	p := newProject(t, byMarks)
	past(p)
	p.Env = append(p.Env, "OPENAI_API_KEY=", "OPENAI_BASE_URL=", "LENSGATE_MODEL=")
	o := p.want(exitPass, "backtest", "--last", "3", "--html", "page.html")
	assert.Equal(t, "it starts so", strings.HasPrefix(o.stdout, "No model read these changes"), true)
	assert.Contains(t, o.stdout, "3  no model read it")
	assert.Lacks(t, o.stdout+o.stderr, "passed", "$0")
	eval := p.openPage("page.html")
	assert.Contains(t, eval(firstOnPage), "No model read these changes")
	assert.Equal(t, "green chips", eval(`document.querySelectorAll(".chip.good").length`), "0")
}

func TestABacktestsPageStartsWithTheHeldChangesAndTheirCode(t *testing.T) {
	p := newProject(t, byMarks)
	past(p)
	p.work("Log in", "login.sh", "token="+otherToken+"\n<img src=x> # BUG correctness high: Leak\n")
	p.work("Tidy", "e.sh", "e\n")
	p.want(exitPass, "backtest", "--html", "page.html")
	assert.Lacks(t, p.contents("page.html"), otherToken)
	eval := p.openPage("page.html")
	assert.Equal(t, "the first section", eval(`document.querySelector("section").id`), "held")
	assert.Equal(t, "held changes", eval(`document.querySelectorAll("#held .change").length`), "4")
	last := eval(`document.querySelector("#held .change:last-child").innerText`)
	assert.Contains(t, last, "Add a", "Crash <b>", "Scripted.", `var a8 = compute(56, "a")`, "crash # BUG", "Fix the crash")
	assert.Lacks(t, last, "var a1 ")
	assert.Contains(t, eval(`document.querySelector("#held").innerText`), "Is this right?", "<img src=x>")
	rows := eval(`[...document.querySelectorAll("#changes .chip")].map(e => e.innerText[0]).join("")`)
	assert.Equal(t, "the table", rows, "hhhhppppppp")
}

func TestABacktestShowsWhatAConfigWouldHaveChanged(t *testing.T) {
	p := newProject(t, byMarks)
	past(p)
	p.Write("other.yml", "review: {block_at: medium}\nexclude: [d.sh]\n")
	dry := asJSON[backtest.Result](p, exitPass, "backtest", "--against", "other.yml", "--dry-run").Against
	assert.Equal(t, "a dry run", fmt.Sprint(len(p.server.Calls()), len(dry.Differences), dry.Differences[0].Unread), "0 2 [d.sh]")
	assert.Equal(t, "it would cost less", dry.Proposed.LikelyUSD < dry.Present.LikelyUSD, true)

	p.want(exitPass, "backtest")
	readings := len(p.server.Readings())
	r := asJSON[backtest.Result](p, exitPass, "backtest", "--against", "other.yml")
	c := r.Against
	assert.Equal(t, "holds", fmt.Sprint(r.Held, c.Compared, c.Present.Held, c.Proposed.Held, c.NewlyHeld, c.NewlyPassed), "3 9 3 2 1 2")
	assert.Equal(t, "no lens was asked the same again", len(p.server.Readings()), readings)
	assert.Contains(t, p.want(exitPass, "backtest", "--against", "other.yml", "--html", "page.html").stdout,
		"With other.yml, 2 of 9 changes would have been held, against 3 today", "Add c: passed -> held by findings",
		"would now hold it: medium c.sh:1: Slow", "no longer read: d.sh")
	assert.Contains(t, p.openPage("page.html")(`document.querySelector("#against").innerText`), "slow # BUG", "No longer holds it", "odd # BUG")

	p.Write("bad.yml", "lenses: [sekurity]\n", "empty.yml", "\n", "unpriced.yml", "model: {name: home-made}\n")
	p.refused([]string{"backtest", "--against", "bad.yml"}, "bad.yml:1", "sekurity")
	p.refused([]string{"backtest", "--against", "empty.yml"}, "is empty")
	p.refused([]string{"backtest", "--against", "missing.yml"}, "--against", "missing.yml")
	p.refused([]string{"backtest", "--against", ""}, "the name is empty")
	p.refused([]string{"backtest", "--against", "unpriced.yml", "--max-spend", "1"}, "the price of home-made is not known")
}

func TestABacktestNamesWhatItCannotTryOfAProposal(t *testing.T) {
	p := newProject(t, byMarks)
	p.work("Add a", "a.sh", "a\n")
	p.work("Add b", "b.sh", "b\n")
	p.Write("other.yml", "lenses: [tests]\nmodel: {name: home-made}\nreview: {gate: never, block_at: medium}\n")
	args := []string{"backtest", "--against", "other.yml", "--dry-run"}
	text := p.want(exitPass, args...).stdout
	assert.Contains(t, text, "Not tried: review.gate, since", "cost an unknown sum with home-made")
	assert.Equal(t, "settings not tried", strings.Count(text, "Not tried"), 1)
	text = p.want(exitPass, append(args, "--lens", "security", "--model", "gpt-4.1")...).stdout
	assert.Contains(t, text, "Not tried: lenses, since --lens", "Not tried: model.name, since --model")
}

func TestOneCapCoversBothSidesOfABacktest(t *testing.T) {
	p := newProject(t, byMarks)
	past(p)
	p.Write("other.yml", "instructions: [{paths: ['**'], text: Be kind.}]\n")
	limit := asJSON[backtest.Result](p, exitPass, "backtest", "--dry-run", "--last", "1").Changes[0].MaxCostUSD + 0.015
	args := []string{"backtest", "--against", "other.yml", "--max-spend", fmt.Sprint(limit)}
	r := asJSON[backtest.Result](p, exitPass, args...)
	if !r.StoppedByCap || r.Against.CostUSD == 0 || r.CostUSD+r.Against.CostUSD > limit || r.Against.Compared < r.Replayed-1 {
		t.Errorf("of %v: %+v and %+v", limit, r, r.Against)
	}
	calls := len(p.server.Calls())
	p.want(exitPass, args...)
	assert.Equal(t, "the cap is a total", len(p.server.Calls()), calls)
}
