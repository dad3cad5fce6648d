package console

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/lensgate/lensgate/internal/app"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
)

const startReview = `[data-post=review] .main`

func (s *site) answer(script func(*modeltest.Call)) { s.script.Store(&script) }

// hang has the model answer no call until release is called.
func (s *site) hang() (release func()) {
	released := make(chan struct{})
	s.answer(func(c *modeltest.Call) {
		select {
		case <-released:
		case <-c.Request.Context().Done():
		case <-s.t.Context().Done():
		}
	})
	return func() { close(released) }
}

// awaitIdle waits until the console would start a review or a fix. A page can show how the last one ended before that.
func (s *site) awaitIdle() {
	s.t.Helper()
	await(s.t, "the run to end", func() bool { return !s.desk.Run().Running }, func() string { return "It is still running." })
}

// seesOnce waits for words, and checks that the page has them only once.
func (b *browser) seesOnce(words string) {
	b.t.Helper()
	b.sees("body", words)
	assert.Equal(b.t, "times that the page says "+words, strings.Count(b.text("body"), words), 1)
}

func TestAFailureIsShownOnceWithItsCauseAndNextStep(t *testing.T) {
	t.Parallel()
	s := newSite(t, "profiles: {quick: [correctness, security, tests]}").serve()
	s.answer(func(c *modeltest.Call) { c.Fail(http.StatusUnauthorized, "invalid_api_key", "That key is unknown") })
	b := newBrowser(t)
	b.open(s.url + "reviews")
	b.click(startReview)
	b.sees("#failure", "The review failed", "check OPENAI_API_KEY", "review again")
	b.sees("#run .failed", "Review issues")
	b.seesOnce("rejected the API key")
	assert.Equal(t, "causes", b.eval(`document.querySelectorAll(".cause").length`), "1")
	assert.Equal(t, "stages that went well", b.text("#run .done"), "Collect diff\nProject context")
	assert.Equal(t, "good news", b.text(".good"), "")
	b.shoot("failed")
	b.open(s.url)
	b.seesOnce("rejected the API key")

	s.awaitIdle()
	s.hang()
	b.open(s.url + "reviews")
	b.click(startReview)
	b.sees("#run .now", "Review issues")
	b.sees("#run", "0 of 3 calls done")
	b.counts("#failure", 0) // The earlier failure goes while a review runs.
	b.click(`[data-post=stop] button`)
	b.sees("#failure", "The review was stopped", "Review again when you are ready")
	b.sees("#run .failed", "Review issues")
	b.seesOnce("stopped by")
	assert.Equal(t, "good news", b.text(".good"), "")
	b.sees(".rounds", "Stopped", "Failed")
}

func TestEveryTabFollowsTheGateWithoutAReload(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	s.Commit("late.go", "package shop\n\nvar late = 1 // BUG correctness high: Second blocker\n")
	release := s.serve().hang()
	b := newBrowser(t)
	b.open(s.url + "reviews")
	b.sees(".gate", "no model read this change", "mode on_request")

	// This review is not the console's own.
	ended := make(chan error, 1)
	go func() {
		_, err := s.desk.Engine().Review(t.Context(), app.Job{Target: s.target()})
		ended <- err
	}()
	b.sees("#run", "started elsewhere")
	release()
	s.must(receive(t, "the review to end", ended))
	b.sees("main", "2 open findings, 2 blocking", "Needs work")
	b.counts("#run [data-post=stop]", 0)
	assert.Lacks(t, b.text("body"), "needs_work", "started elsewhere")
	b.inert()
	b.shoot("reviews")

	// Waiving the first finding moves it down, and keeps what was typed for the second.
	first, second := b.eval(`document.querySelector(".finding").id`), b.eval(`document.querySelectorAll(".finding")[1].id`)
	b.click("#" + second + " [name=reason]")
	b.keys("it is never")
	_, err := s.desk.Engine().Waive(t.Context(), strings.TrimPrefix(first, "finding-"), "Ann", "it is a sample", time.Time{})
	s.must(err)
	b.sees("#"+first, "Waived by Ann: it is a sample")
	assert.Equal(t, "the first finding", b.eval(`document.querySelector(".finding").id`), second)
	b.keys(" empty" + kb.Enter)
	b.sees(".gate", "The gate passes", "it is never empty")
	b.sees("#state", "Gate passes")
	b.sees("#findings", "0 blocking, 2 waived")

	s.Commit("after.txt", "after\n")
	b.sees(".gate", "The gate holds", "was of other content")
	b.sees("#showing", strings.TrimSpace(s.Git("rev-parse", "--short=7", "HEAD")))
	for _, tab := range []string{"", "regions", "changes"} {
		b.open(s.url + tab)
		b.sees("#state", "Gate holds")
	}
}

func TestGoingOnAtTheCostQuestionStillReadsEverythingAgain(t *testing.T) {
	t.Parallel()
	s := newSite(t, "budget: {confirm_above: 0}").serve()
	s.review()
	var lensCalls atomic.Int32
	s.answer(func(c *modeltest.Call) {
		if c.Lens == "correctness" {
			lensCalls.Add(1)
		}
	})
	b := newBrowser(t)
	b.open(s.url + "reviews")
	b.click("[name=fresh]")
	b.click(startReview)
	b.sees("#run", "costs up to", "reading everything again")
	b.click(`#run [data-post=review] button`)
	b.sees("#run .done", "Generate report")
	assert.Equal(t, "calls of the lens", lensCalls.Load(), 1)
	s.awaitIdle()

	// A price is of one content. If that moves, the question goes, and a late answer to it is not taken.
	b.click(startReview)
	b.sees("#run", "costs up to")
	s.Commit("more.go", "package shop\n")
	b.await("the question to go", func() bool { return b.text("#run") == "" })
	b.eval(`fetch("review", {method: "POST", body: new URLSearchParams({confirmed: 1, fresh: 1})})`)
	b.sees("#run", "costs up to")
	assert.Equal(t, "calls without the person's word", lensCalls.Load(), 1)
}

func TestAFixShowsItsDiffAndThatIsReviewed(t *testing.T) {
	t.Parallel()
	script := filepath.Join(t.TempDir(), "fix.sh")
	s := newSite(t, "review: {fix_command: sh "+script+"}").serve()
	fixWith := func(commands string) { s.must(os.WriteFile(script, []byte(commands), 0o666)) }
	s.review()
	b := newBrowser(t)
	b.open(s.url + "reviews")

	fixWith("grep -o Crash\n")
	b.click(`[data-post=fix] button`)
	b.sees("#fix", "The fix changed nothing")
	b.sees("#run", "Crash")
	s.awaitIdle()

	fixWith("exit 3\n")
	b.click(`[data-post=fix] button`)
	b.sees("#fix", "The fix did not finish", "It changed nothing")
	b.seesOnce("exit status 3")
	s.awaitIdle()

	fixWith("sed -i.old 's|prices.0. + tax.*|sum(prices) + tax|' till.go; rm till.go.old\n" +
		"printf 'package shop\\n\\nvar sum = 1 // BUG correctness low: Written by the fixer\\n' > sum.go\n")
	b.click(`[data-post=fix] button`)
	b.sees("#fix .add", "\treturn sum(prices) + tax", "var sum = 1")
	b.sees(".finding", "Written by the fixer")
	b.sees(".gate", "The gate passes")
	b.sees("#showing", "All your work")
	assert.Equal(t, "git's status", s.Git("status", "--porcelain"), " M till.go\n?? sum.go\n")
	b.shoot("fix")

	s.unnamed = true
	b.open(s.serve().url + "reviews")
	b.sees(".rounds", "Changed nothing", "Failed", "Made edits")
	b.sees("#fix .del", "prices[0] + tax")
	b.inert()
}

func TestAQuestionIsAnsweredAndAnEditApplied(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	s.Commit("till.go", "package shop\n\nfunc Total(prices []int, tax int) int {\n\treturn prices[0] + tax\n}\n")
	s.serve().answer(func(c *modeltest.Call) {
		if c.Lens == "correctness" {
			c.Reply(`{"verdict": "needs_human", "decision": "May the list be empty?", "security": "none found",
				"data_integrity": "none found", "findings": [{"severity": "high",
				"category": "correctness", "file": "till.go", "line_start": 4, "line_end": 4, "title": "Crash", "detail": "It may be empty.",
				"evidence": "return prices[0] + tax", "suggestion": "if len(prices) == 0 {\n\treturn tax\n}",
				"replacement": "\tif len(prices) == 0 {\n\t\treturn tax\n\t}\n\treturn prices[0] + tax"}]}`)
		}
	})
	r := s.review()
	b := newBrowser(t)
	b.open(s.url + "reviews")
	b.sees(".rounds", "Needs a decision")
	b.seesOnce("May the list be empty?")
	b.click("[name=answer]")
	b.keys("Yes" + kb.Enter)
	b.sees("#questions", "Decided", ": Yes")
	assert.Lacks(t, b.text(".gate"), "question")

	b.openStored(s, r)
	b.sees("h1", "since answered")
	b.sees("#questions", "May the list be empty?", ": Yes")

	// The change view has the same finding, with its code and its tools.
	b.open(s.url + "reviews")
	b.click(".finding a")
	b.sees(".hunk .finding", "if len(prices) == 0 {\n\treturn tax\n}", "Suggested edit")
	b.shoot("finding")
	b.click("[data-post=apply] button")
	b.sees("#notices", "Edited till.go at line 4", "The change has moved")
	edited, _ := os.ReadFile(filepath.Join(s.Dir, "till.go"))
	assert.Contains(t, string(edited), "{\n\tif len(prices) == 0 {\n\t\treturn tax\n\t}\n\treturn prices[0] + tax\n}")
	b.open(s.url + "reviews")
	b.sees("#showing", "All your work")
	b.sees(".finding", "Crash")
	assert.Equal(t, "a second offer to apply it", b.text("[data-post=apply]"), "")
}
