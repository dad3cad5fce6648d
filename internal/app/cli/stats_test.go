package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/lensgate/lensgate/internal/app/stats"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/report"
)

// openPage shows a file in Chromium, as wide as a phone, and returns a function that evaluates a script there.
func (p *project) openPage(name string) (eval func(script string) string) {
	ctx, cancel := context.WithTimeout(chromium.NewWindow(p.t), 3*time.Minute)
	p.t.Cleanup(cancel)
	if err := chromedp.Do(ctx, chromedp.EmulateViewport(375, 800), chromedp.Navigate("file://"+filepath.Join(p.Dir, name))); err != nil {
		p.t.Fatal(err)
	}
	eval = func(script string) string {
		value, err := chromedp.Run(ctx, chromedp.Evaluate[any](script))
		if err != nil {
			p.t.Fatalf("%s: %v", script, err)
		}
		return fmt.Sprint(value)
	}
	assert.Equal(p.t, "live elements", eval(`document.querySelectorAll("img, script, iframe, [onerror]").length`), "0")
	assert.Equal(p.t, "requests", eval(`performance.getEntriesByType("resource").length`), "0")
	assert.Equal(p.t, "too wide", eval(`document.documentElement.scrollWidth > innerWidth`), "false")
	return eval
}

func outcomes(r stats.Result) string {
	c := r.Total
	return fmt.Sprintf("%d reviews: %d fixed, %d waived, %d refuted, %d overridden, %d left",
		c.Reviews, c.Fixed, c.Waived, c.Refuted, c.Overridden, c.Left)
}

// decidedBranch leaves a finding fixed, one waived, one overridden and one left.
func decidedBranch(t *testing.T) *project {
	p := newProject(t, byMarks).branch(".lensgate.yml", "profile: security\n")
	p.Commit("pay/a.sh", "a # BUG security high: Fixed\n", "pay/b.sh", "b # BUG security high: Waived\n",
		"<img src=x onerror=alert(1)>/c.sh", "c # BUG correctness critical: Allowed\n", "d.sh", "d # BUG correctness low: Left\n")
	for _, f := range p.push(exitHeld, topic...).Findings {
		if f.Title == "Waived" {
			p.want(exitPass, "waive", f.ID, "--reason", "it is fine")
		}
	}
	p.Commit("pay/a.sh", "safe\n")
	p.review(exitHeld, topic...)
	p.want(exitPass, "gate", "--allow-review-issues", "--reason", "in a hurry")
	return p
}

func TestStatsFollowABranchThroughRenamingAndPruning(t *testing.T) {
	p := decidedBranch(t)
	const want = "2 reviews: 1 fixed, 1 waived, 0 refuted, 1 overridden, 1 left"
	before := asJSON[stats.Result](p, exitPass, "stats")
	assert.Equal(t, "outcomes", outcomes(before), want)
	assert.Equal(t, "cost", *before.Total.CostPerFixedUSD, asJSON[map[string]any](p, exitPass, "usage")["cost_usd"].(float64))
	assert.Equal(t, "released", before.Total.Held.Released, 1)
	text := p.want(exitPass, "stats").stdout
	assert.Contains(t, text, "People fixed 1 of 4 findings (25%), in 2 reviews of 1 change.", "By lens", "By severity", "By folder", "By month")

	p.want(exitPass, "backtest", "--branch", "topic")
	assert.Equal(t, "after a backtest", p.want(exitPass, "stats").stdout, text)
	p.Git("branch", "-m", "paying")
	assert.Equal(t, "renamed", p.want(exitPass, "stats").stdout, text)
	p.want(exitPass, "mode", "separate") // which records the rename
	assert.Lacks(t, p.want(exitPass, "prune", "--older-than", "0d").stdout, " 0 report")
	assert.Equal(t, "pruned", p.want(exitPass, "stats").stdout, text)

	// Elsewhere there is no reflog, and the old name's events look like a change of their own.
	elsewhere := p.want(exitPass, "-C", t.TempDir(), "--store", filepath.Join(p.Dir, ".git/lensgate"), "stats")
	assert.Equal(t, "from elsewhere", elsewhere.stdout, text)
}

func TestAnUncommittedBlockerIsNotCalledFixedByAReviewOfCommits(t *testing.T) {
	p := newProject(t, byMarks).branch(".lensgate.yml", "profile: quick\n")
	p.Commit("kept.sh", "kept\n")
	p.Write("new.sh", "rm -r $dir # BUG correctness high: Not committed\n")
	p.review(exitHeld, "--work")
	assert.Equal(t, "fixed", len(p.review(exitPass, topic...).Since.Fixed), 0)
	assert.Equal(t, "outcomes", outcomes(asJSON[stats.Result](p, exitPass, "stats")),
		"2 reviews: 0 fixed, 0 waived, 0 refuted, 0 overridden, 1 left")

	p.review(exitHeld, "--work")
	p.Git("clean", "-q", "-f", "new.sh")
	assert.Equal(t, "fixed, once the file is gone", len(p.review(exitPass, "--work").Since.Fixed), 1)
}

func TestARemovalOfCommittedCodeIsAFixAfterAReviewOfEditsToo(t *testing.T) {
	p := newProject(t, byMarks).branch(".lensgate.yml", "profile: quick\n")
	p.Commit("a.sh", "rm -r $dir # BUG correctness high: Unsafe\n", "b.sh", "other\n")
	p.review(exitHeld, topic...)
	p.Write("b.sh", "edited\n")
	p.review(exitHeld, "--work")
	p.Git("rm", "-q", "a.sh")
	p.Commit()
	assert.Equal(t, "fixed", len(p.review(exitPass, topic...).Since.Fixed), 1)
}

func TestStatsCountRemovedCodeAsFixedAndARewrittenFalseAlarmAsRefuted(t *testing.T) {
	p := newProject(t, func(c *modeltest.Call) {
		if c.Lens == report.CheckLens && strings.Contains(c.Prompt, "guard(every, value)") {
			c.Reply(`{"verdict": "refuted", "reason": "It is guarded.", "file": "c.sh", "line": 1, "quote": "guard(every, value)"}`)
		} else {
			byMarks(c)
		}
	}).branch(".lensgate.yml", "profile: quick\n", "a.sh", "as it was\n")
	const reverted = "rm -r $dir # BUG correctness high: Reverted\n"
	p.Commit("a.sh", reverted, "b.sh", "set -x # BUG correctness high: Removed\n", "kept.sh", "kept\n",
		"c.sh", "guard(every, value)\nuse it # BUG correctness high: False alarm\n")
	p.push(exitHeld, topic...)
	p.Git("rm", "-q", "b.sh")
	p.Commit("a.sh", "as it was\n", "c.sh", "rewritten for other reasons\n")
	p.push(exitPass, topic...)
	p.Commit("kept.sh", "edited\n")
	p.push(exitPass, topic...)
	counted := func() string { return outcomes(asJSON[stats.Result](p, exitPass, "stats")) }
	const want = "3 reviews: 2 fixed, 0 waived, 1 refuted, 0 overridden, 0 left"
	assert.Equal(t, "outcomes", counted(), want)
	p.want(exitPass, "prune", "--older-than", "0d")
	assert.Equal(t, "pruned", counted(), want)

	p.Commit("a.sh", reverted)
	p.push(exitHeld, topic...)
	assert.Equal(t, "once it is back", counted(), "4 reviews: 1 fixed, 0 waived, 1 refuted, 0 overridden, 1 left")
}

func TestStatsReadTheStoresOfEarlierReleases(t *testing.T) {
	for fixture, want := range map[string]string{
		storeV1:          "2 reviews: 0 fixed, 1 waived, 0 refuted, 0 overridden, 1 left",
		storedStories[0]: "3 reviews: 1 fixed, 1 waived, 1 refuted, 0 overridden, 1 left",
		storedStories[1]: "3 reviews: 1 fixed, 1 waived, 1 refuted, 0 overridden, 1 left",
	} {
		t.Run(filepath.Base(fixture), func(t *testing.T) {
			p := newProject(t, byMarks)
			if err := os.CopyFS(filepath.Join(p.Dir, ".git/lensgate"), os.DirFS(fixture)); err != nil {
				t.Fatal(err)
			}
			r := asJSON[stats.Result](p, exitPass, "stats")
			assert.Equal(t, "outcomes", outcomes(r), want)
			assert.Equal(t, "unreadable, and held", fmt.Sprint(len(r.Unreadable), r.Total.Held.Changes), "0 1")
			assert.Contains(t, p.want(exitPass, "learn", "--min", "1").stdout, "waiver by", "+++ b/REVIEW.md")
		})
	}
}

func TestStatsNeverCallAnUnpricedModelFree(t *testing.T) {
	p := newProject(t, byMarks).branch(".lensgate.yml", "profile: quick\n")
	p.Env = append(p.Env, "LENSGATE_MODEL=home-made")
	empty := p.want(exitPass, "stats", "--store", "misspelt")
	assert.Contains(t, empty.stdout, "no review to count")
	assert.Contains(t, empty.stderr, "misspelt; --store names another")
	p.Commit("a.sh", "a # BUG correctness high: Wrong\n")
	p.push(exitHeld, topic...)
	p.Commit("a.sh", "safe\n")
	p.push(exitPass, topic...)
	for _, format := range []string{"text", "html"} {
		shown := p.want(exitPass, "stats", "--format", format).stdout
		assert.Contains(t, shown, "Cost: unknown. For each fixed finding: unknown.", "2 reviews called a model with no known price", "home-made")
		assert.Lacks(t, shown, "$0.00")
	}
	p.refused([]string{"stats", "--since", "yesterday"}, "2026-03 or 90d")
	p.refused([]string{"stats", "--depth", "0"}, "--depth")
	p.refused([]string{"stats", "--repository", "acme/other"}, "no change of", filepath.Base(p.Dir))
	p.refused([]string{"stats", "--html", "no/such/folder.html"}, "--html")
}

func TestTheStatsPagePlotsEachOutcome(t *testing.T) {
	p := decidedBranch(t)
	p.want(exitPass, "stats", "--html", "stats.html")
	eval := p.openPage("stats.html")
	assert.Contains(t, eval(`document.body.innerText`), "People fixed 1 of 4", "<img src=x onerror=alert(1)>", "Cost for each fixed finding")
	shares := eval(`[...document.querySelectorAll("#total .stack i")].map(e => e.title + " " + (e.offsetWidth / e.parentNode.offsetWidth).toFixed(2))`)
	assert.Equal(t, "the bar", shares, "[1 fixed 0.25 1 waived 0.25 1 overridden 0.25 1 left 0.25]")
	assert.Equal(t, "the bars by folder", strings.Count(eval(`document.querySelector("#by-folder").innerHTML`), `class="stack"`), 3)
}
