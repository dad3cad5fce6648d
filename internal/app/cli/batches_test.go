package cli

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lensgate/lensgate/batching"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/report"
)

// largeProject has six staged files, of which two fit a call.
func largeProject(t *testing.T, script func(*modeltest.Call), config string) *project {
	p := newProject(t, script)
	p.Commit(".lensgate.yml", "budget:\n  call_tokens: 5000\n"+config)
	for i := range 6 {
		p.Write(fmt.Sprintf("pkg/f%d.go", i), code("v", 100)+fmt.Sprintf("use(%d) // BUG security medium: Problem number %[1]d\n", i))
	}
	p.Stage()
	return p
}

func TestASmallChangeIsOneCallPerLens(t *testing.T) {
	p := editedProject(t, byMarks)
	o := p.want(exitPass, "review", "--format", "json")
	r := decode(t, o.stdout)
	assert.Equal(t, "calls, batches, warnings", fmt.Sprint(len(p.server.Readings()), len(r.Plan.Batches), len(r.Warnings)), "5 1 0")
	assert.Equal(t, "stages", strings.Join(strings.FieldsFunc(stages(o.stderr), func(r rune) bool { return r == '\n' }), ", "),
		"[1/4] Collect diff, [2/4] Project context, [3/4] Review issues, [4/4] Generate report")
	shared, _, _ := strings.Cut(p.lastPrompt(), "## Your brief")
	for _, call := range p.server.Readings() {
		brief := "## Your brief\n\n" + strings.ToUpper(call.Lens[:1]) + call.Lens[1:] + ":"
		assert.Equal(t, "the prompt starts with the shared text", strings.HasPrefix(call.Prompt, shared+brief), true)
	}
	assert.Equal(t, "stored", p.want(0, "show", "--format", "json").stdout, o.stdout)
}

func stages(stderr string) (lines string) {
	for line := range strings.Lines(stderr) {
		if line[0] == '[' {
			lines += line
		}
	}
	return lines
}

func TestALargeChangeIsBatchedAndSynthesised(t *testing.T) {
	p := largeProject(t, byMarks, "  input_tokens: 6000\n")
	o := p.want(exitPass, "review", "--staged", "--format", "json")
	r, calls := decode(t, o.stdout), p.server.Readings()
	assert.Equal(t, "batches", fmt.Sprint(r.Plan.Batches[0].Files, len(r.Plan.Batches)), "[pkg/f0.go pkg/f1.go] 3")
	assert.Equal(t, "calls", fmt.Sprint(len(calls), r.Plan.Calls, r.Usage.Calls), "16 16 16")
	assert.Equal(t, "the envelope rose", r.Plan.Envelope.InputTokens, (r.Plan.InputTokens*6+4)/5)
	before, _, _ := strings.Cut(o.stderr, "[3/4]")
	assert.Contains(t, before, fmt.Sprintf("3 batches: 16 calls, about %d input tokens", r.Plan.InputTokens))
	for _, call := range calls {
		assert.Contains(t, call.Prompt, "pkg/f0.go (added)", "pkg/f5.go (added)")
		if n := batching.Tokens(call.Prompt); n > 5000 {
			t.Errorf("a prompt of %d tokens", n)
		}
	}
	assert.Equal(t, "last call", calls[15].Lens, "synthesis")
	assert.Contains(t, calls[15].Prompt, "medium | security | pkg/f3.go:101-101 | Problem number 3")
	assert.Lacks(t, calls[15].Prompt, "compute(")
	p.refused([]string{"review", "--staged", "--lens", "synthesis"}, `unknown lens "synthesis"`)
}

func TestBothExecutionsGiveTheSameReport(t *testing.T) {
	var together sync.WaitGroup
	together.Add(5)
	p := largeProject(t, func(c *modeltest.Call) {
		if c.Nth == 1 && c.Lens != "synthesis" { // the first run cannot go on until all five are in flight
			together.Done()
			together.Wait()
		}
		if c.Lens == "tests" && strings.Contains(c.Prompt, "### pkg/f2.go") {
			c.Fail(http.StatusForbidden, "", "no")
			return
		}
		byMarks(c)
	}, "")
	a, b := p.review(exitIncomplete, "--staged", "--execution", "parallel", "--store", t.TempDir()), p.review(exitIncomplete, "--staged")
	assert.Equal(t, "ledger", ledger(a), "pkg/f0.go reviewed, pkg/f1.go reviewed, pkg/f2.go failed, pkg/f3.go failed, pkg/f4.go reviewed, pkg/f5.go reviewed")
	assert.Equal(t, "findings", len(a.Findings), 6)
	assert.Contains(t, p.want(0, "show").stdout, "partial", "tests (failed)")
	a.ID, a.StartedAt, a.DurationMS, a.Gate.Reasons = b.ID, b.StartedAt, b.DurationMS, b.Gate.Reasons // the reasons name the id
	a.Gate.Causes[0].Review = b.ID
	for i := range a.Tracked { // each names its review, and its history the answers of that review
		a.Tracked[i].Review, a.Tracked[i].History = b.ID, b.Tracked[i].History
	}
	if !reflect.DeepEqual(a, b) {
		t.Errorf("parallel:\n%+v\nsequential:\n%+v", a, b)
	}
}

func TestAFailedSynthesisIsAFailedLens(t *testing.T) {
	p := largeProject(t, func(c *modeltest.Call) {
		if c.Lens == "synthesis" && c.Nth <= 2 {
			c.Reply("LGTM")
		} else {
			byMarks(c)
		}
	}, "")
	r := p.review(exitIncomplete, "--staged")
	assert.Equal(t, "synthesis", r.Lenses[5].ID+" "+string(r.Lenses[5].Status), "synthesis failed")
	p.review(exitIncomplete, "--staged", "pkg/f0.go")
	p.review(exitPass, "--staged")
}

func TestTheSpendCapRefusesBeforeAnyCall(t *testing.T) {
	p := largeProject(t, byMarks, "  max_spend: 0.05\n")
	worst := p.review(exitPass, "--staged", "--dry-run", "--max-spend", "100").Plan.MaxCostUSD
	p.refused([]string{"review", "--staged"}, "$0.05", fmt.Sprintf("$%.4f", worst), "max_spend")
	p.refused([]string{"review", "--staged", "--max-spend", "0"}, "cap of $0.00")
	p.refused([]string{"review", "--staged", "--max-spend", "-1"}, "zero or more")
	p.refused([]string{"review", "--staged", "--model", "home-made"}, "model.input_price", "model.output_price")
	assert.Contains(t, p.want(0, "history").stdout, "Nothing is recorded")

	p.Write(".lensgate.yml", "model: {input_price: 0, output_price: 0}\nbudget: {max_spend: 0}")
	p.review(exitPass, "--staged", "--model", "home-made")
}

func TestAFileOverTheCapGoesAloneAndOneOverTheWindowIsRefusedOrSplit(t *testing.T) {
	p := newProject(t, byMarks)
	big := code("big", 1500) + strings.Repeat("word ", 9000) + "\nend() // BUG correctness low: Last line\n"
	p.Stage("a.go", "a\n", "big.go", big, "c.go", "c\n")
	p.Write(".lensgate.yml", "budget: {call_tokens: 4000}")
	assert.Equal(t, "batches", fmt.Sprint(p.staged().Plan.Batches[1].Files), "[big.go]")

	const small = "model: {context_window: 6000, answer_tokens: 1000}\n"
	p.Write(".lensgate.yml", small)
	p.refused([]string{"review", "--staged"}, "big.go", "tokens", "6000", "exclude", "oversize: split")

	p.Write(".lensgate.yml", small+"oversize: split")
	before := len(p.server.Readings())
	r := p.staged()
	assert.Equal(t, "ledger", ledger(r), "a.go reviewed, big.go reviewed, c.go reviewed")
	assert.Equal(t, "line", r.Findings[0].LineStart, 1502)
	sent := ""
	for _, call := range p.server.Readings()[before:] {
		sent += call.Prompt
		if n := batching.Tokens(call.Prompt); n > 5000 {
			t.Errorf("a prompt of %d tokens", n)
		}
	}
	assert.Equal(t, "lines sent", strings.Count(sent, "= compute("), 1500)
}

func TestAVeryLargeCallGetsAnAdvisory(t *testing.T) {
	p := newProject(t, nil)
	p.Stage("a.go", code("a", 16_000))
	assert.Contains(t, fmt.Sprint(p.staged("--dry-run").Warnings), "512 KB")
}

func TestALongFileListIsFoldedAndSaysSo(t *testing.T) {
	p := newProject(t, byMarks)
	for i := range 300 {
		p.Write(fmt.Sprintf("services/s%d/handlers/file%d.go", i%3, i), fmt.Sprintln(i))
	}
	p.Stage()
	p.staged()
	assert.Contains(t, p.lastPrompt(), "\nservices/s2/handlers/file299.go (added)\n")
	p.Write(".lensgate.yml", "budget: {call_tokens: 4000}")
	assert.Equal(t, "read", p.staged().Count(report.FileReviewed), 300)
	assert.Contains(t, p.lastPrompt(), "folded by directory", `"services/s2/handlers/": 100`)
}

func TestADryRunNeedsNoKeyAndWritesTheExactPrompts(t *testing.T) {
	p := largeProject(t, byMarks, "")
	dir, env := t.TempDir(), p.Env
	p.Env = append(p.Env, "OPENAI_API_KEY=", "OPENAI_BASE_URL=")
	r := p.staged("--dry-run", "--prompts", dir)
	assert.Equal(t, "plan", fmt.Sprint(r.Count(report.FilePlanned), r.Plan.Calls, r.Verdict, len(p.server.Readings())), "6 40")
	if _, err := os.Stat(filepath.Join(p.Dir, ".git", "lensgate")); err == nil {
		t.Error("a dry run wrote to the store")
	}
	p.refused([]string{"review", "--staged"}, "needs a key", "OPENAI_API_KEY")

	p.Env = env
	p.staged()
	system, _ := os.ReadFile(filepath.Join(dir, "002-correctness.system.txt"))
	user, _ := os.ReadFile(filepath.Join(dir, "002-correctness.user.txt"))
	assert.Equal(t, "prompt", p.server.Readings()[1].Prompt, string(system)+"\n"+string(user)+"\n")

	again := slices.Concat([]string{"review", "--staged", "--prompts", t.TempDir()}, oneLens)
	assert.Contains(t, p.want(exitPass, again...).stderr, "no prompt was written", "--fresh")
	assert.Lacks(t, p.want(exitPass, append(again, "--fresh")...).stderr, "no prompt was written")
}

func TestTheTimeLimitEndsAReviewAsFailed(t *testing.T) {
	p := editedProject(t, func(c *modeltest.Call) { <-c.Request.Context().Done() })
	p.Write(".lensgate.yml", "budget: {wall_time: 1s}")
	assert.Contains(t, p.review(exitIncomplete).Failure, "budget.wall_time")
}
