package cli

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/report"
)

var topic = []string{"--range", "main...HEAD"}

// branch commits pairs to main, and starts the branch topic.
func (p *project) branch(pairs ...string) *project {
	p.Commit(pairs...)
	p.Git("checkout", "-q", "-b", "topic")
	return p
}

// rebase moves main on by a commit of pairs, and the branch with it.
func (p *project) rebase(pairs ...string) {
	p.Git("checkout", "-q", "main")
	p.Commit(pairs...)
	p.Git("checkout", "-q", "topic")
	p.Git("rebase", "-q", "main")
}

// switchable is a script that a test can replace.
type switchable struct {
	atomic.Pointer[func(*modeltest.Call)]
}

func (s *switchable) set(script func(*modeltest.Call)) { s.Store(&script) }

func (s *switchable) answer(c *modeltest.Call) {
	if script := s.Load(); script != nil {
		(*script)(c)
	} else {
		byMarks(c)
	}
}

// saying has the correctness lens give one finding, and lets every finding stand.
func saying(severity, file string, line int, title, evidence string) func(*modeltest.Call) {
	return func(c *modeltest.Call) {
		if c.Lens != "correctness" {
			byMarks(c)
			return
		}
		c.Reply(fmt.Sprintf(`{"verdict": "needs_work", "security": "none", "data_integrity": "none", "findings": [{"severity": %q, "file": %q, "line_start": %d,
			"line_end": %[3]d, "title": %q, "detail": "It fails.", "evidence": %q, "suggestion": "Guard it."}]}`, severity, file, line, title, evidence))
	}
}

func TestOnlyWhatChangedIsReadAgain(t *testing.T) {
	p := newProject(t, byMarks).branch("lib.go", "package a\n\nfunc Lib(a int) {}\n", "use.go", "package a\n", "long.txt", code("old", 40), "docs/AGENTS.md", "Be brief.",
		".lensgate.yml", "lenses: [correctness, api]\ncustom_lenses: {api: Mind callers.}")
	p.Commit("use.go", "package a\n\nfunc Use() { Lib(1) }\n", "long.txt", code("old", 40)+"x // BUG correctness medium: Late\n", "docs/a.md", "a\n")
	push := func(what string, calls int, want string, args ...string) *report.Report {
		t.Helper()
		dry := p.push(exitPass, slices.Concat(topic, args, []string{"--dry-run"})...)
		r := p.push(exitPass, slices.Concat(topic, args)...)
		assert.Equal(t, what, fmt.Sprint(dry.Plan.Calls, r.Usage.Calls, " ", ledger(r)), fmt.Sprint(calls, calls, " ", want))
		return r
	}
	const none = "docs/a.md reused, long.txt reused, use.go reused"
	const all = "docs/a.md reviewed, long.txt reviewed, use.go reviewed"
	first := push("first", 2, all)
	push("again", 0, none)
	p.rebase("long.txt", code("new", 10)+code("old", 40))
	moved := push("rebased", 0, none).Findings[0]
	assert.Equal(t, "moved", fmt.Sprint(moved.ID, moved.LineStart), fmt.Sprint(first.Findings[0].ID, 51))

	p.Commit("docs/a.md", "b\n")
	push("one edit", 2, "docs/a.md reviewed, long.txt reused, use.go reused")
	assert.Lacks(t, p.lastPrompt(), "Lib(1)")
	p.rebase("lib.go", "package a\n\nfunc Lib(a string) {}\n")
	push("a callee's signature", 2, "docs/a.md reused, long.txt reused, use.go reviewed")
	p.rebase("docs/AGENTS.md", "Be kind.")
	push("house rules", 2, "docs/a.md reviewed, long.txt reused, use.go reused")
	p.rebase(".lensgate.yml", "lenses: [correctness, api]\ncustom_lenses: {api: Mind all callers.}")
	assert.Equal(t, "reused by", fmt.Sprint(push("a brief", 1, all).Files[0].ReusedBy), "[correctness]")
	push("a model", 2, all, "--model", "gpt-4o")
	push("an effort", 2, all, "--effort", "high")
	push("fresh", 2, all, "--fresh")
}

func TestOnlyFailedCallsAreMadeAgain(t *testing.T) {
	var s switchable
	p := newProject(t, s.answer).branch(".lensgate.yml", "budget: {call_tokens: 4000}")
	p.Commit("a.txt", code("a", 130), "b.txt", code("b", 130))
	s.set(func(c *modeltest.Call) {
		if c.Lens == "tests" && c.Nth == 2 {
			c.Fail(http.StatusForbidden, "", "no")
		} else {
			byMarks(c)
		}
	})
	assert.Equal(t, "first", p.push(exitIncomplete, topic...).Usage.Calls, 11)
	r := p.push(exitPass, topic...)
	assert.Equal(t, "second", fmt.Sprint(r.Usage.Calls, r.Plan.Batches[0].Lenses, ledger(r)), "1 [tests]a.txt reused, b.txt reviewed")
	assert.Equal(t, "third", p.push(exitPass, topic...).Plan.Calls, 0)
}

func TestABlockerOfNoOneFileIsNeitherLostNorKeptForEver(t *testing.T) {
	var s switchable
	p := newProject(t, s.answer).branch()
	p.Commit("a.txt", "a\n", "b.txt", "log(token)\n")
	s.set(func(c *modeltest.Call) {
		c.Reply(strings.Replace(modeltest.ByMarks(c.Lens, ""), `"security":"none found"`, `"security":"the token is written to the log"`, 1))
	})
	args := slices.Concat(topic, oneLens)
	p.push(exitHeld, args...)
	s.set(byMarks)
	assert.Equal(t, "again", ledger(p.push(exitHeld, args...)), "a.txt reused, b.txt reused")
	p.Commit("b.txt", "log(name)\n")
	assert.Equal(t, "fixed", ledger(p.push(exitPass, args...)), "a.txt reviewed, b.txt reviewed")
}

func TestTenPushes(t *testing.T) {
	p := newProject(t, byMarks).branch("base.txt", code("base", 30))
	const crash, leak, slow = "run(a) // BUG correctness high: Crash on empty input\n", "log(b) // BUG security high: Token leak\n", "loop(c) // BUG performance medium: Slow loop\n"
	titles, ids := map[string]string{}, map[string]string{}
	push := func(what string, exit int, want string) {
		t.Helper()
		r := p.push(exit, topic...)
		for _, f := range r.Findings {
			word := strings.Fields(f.Title)[0]
			if titles[f.ID] = word; ids[word] != "" && ids[word] != f.ID {
				t.Errorf("%s: %s has a new id", what, word)
			}
			ids[word] = f.ID
		}
		if r.Since == nil {
			r.Since = &report.Since{}
		}
		var fixed []string
		for _, f := range r.Since.Fixed {
			fixed = append(fixed, f.ID)
		}
		var lists [3][]string
		for i, list := range [][]string{r.Since.New, r.Since.Open, fixed} {
			for _, id := range list {
				lists[i] = append(lists[i], titles[id])
			}
			slices.Sort(lists[i])
		}
		assert.Equal(t, what+": new, open, fixed", fmt.Sprint(lists), want)
	}
	p.Commit("a.txt", code("a", 5)+crash, "base.txt", code("base", 30)+leak)
	push("first", exitHeld, "[[] [] []]")
	p.Commit("c.txt", slow)
	push("more work", exitHeld, "[[Slow] [Crash Token] []]")
	p.Commit("a.txt", code("top", 10)+code("a", 5)+crash)
	push("lines above", exitHeld, "[[] [Crash Slow Token] []]")
	p.rebase("base.txt", code("early", 7)+code("base", 30))
	push("rebase", exitHeld, "[[] [Crash Slow Token] []]")
	p.Git("mv", "a.txt", "renamed.txt")
	p.Commit()
	push("rename", exitHeld, "[[] [Crash Slow Token] []]")
	p.Commit("renamed.txt", code("top", 10)+code("a", 5)+"guard(a)\n")
	push("fix", exitHeld, "[[] [Slow Token] [Crash]]")
	p.want(0, "waive", ids["Token"], "--reason", "it is a public token")
	p.Commit("base.txt", "first\n"+code("early", 7)+code("base", 30)+leak, "c.txt", "quick(c)\n")
	push("waive", exitPass, "[[] [Token] [Slow]]")
	assert.Contains(t, p.server.Readings()[len(p.server.Readings())-4].Prompt, ids["Token"], "waived by a person: it is a public token")
	p.Commit("renamed.txt", code("top", 10)+code("a", 5)+crash)
	push("regress", exitHeld, "[[Crash] [Token] []]")
	p.Commit("renamed.txt", "fine\n", "base.txt", code("early", 7)+code("base", 30)+strings.Replace(leak, "log(b)", "log(b, c)", 1))
	push("the waived line is edited", exitHeld, "[[] [Token] [Crash]]")
	p.Commit("base.txt", code("early", 7)+code("base", 30)+"log()\n")
	push("done", exitPass, "[[] [] [Token]]")
}

func TestALensMustAccountForAnOpenBlocker(t *testing.T) {
	var s switchable
	p := newProject(t, s.answer).branch()
	p.Commit("a.txt", code("a", 20))
	s.set(saying("high", "a.txt", 10, "Nil dereference", "var a9 ="))
	id := p.push(exitHeld, topic...).Findings[0].ID
	resolving := func(c *modeltest.Call) {
		c.Reply(strings.Replace(modeltest.ByMarks(c.Lens, ""), "{", `{"resolved": ["`+id+`"], `, 1))
	}

	for _, script := range []func(*modeltest.Call){byMarks, resolving, saying("low", "a.txt", 10, "Nil dereference", "var a9 =")} {
		s.set(script)
		f := p.review(exitHeld, topic...).Findings[0]
		assert.Equal(t, "--fresh", fmt.Sprint(f.ID, f.Carried, f.Severity), fmt.Sprint(id, true, report.High))
	}
	s.set(byMarks)
	p.Commit("a.txt", "elsewhere\n"+code("a", 20))
	assert.Equal(t, "silence", p.push(exitHeld, topic...).Findings[0].LineStart, 11)
	assert.Contains(t, p.server.Readings()[len(p.server.Readings())-5].Prompt, id+" | high | a.txt | Nil dereference", "advice: Guard it. | open")
	p.push(exitHeld, topic...)

	s.set(resolving)
	p.Commit("a.txt", "guard\n"+code("a", 20))
	assert.Equal(t, "resolved", p.push(exitPass, topic...).Since.Fixed[0].ID, id)
	s.set(byMarks)
	p.Commit("a.txt", "guard()\n"+code("a", 20))
	p.push(exitPass, topic...)
	assert.Contains(t, p.server.Readings()[len(p.server.Readings())-5].Prompt, "advice: Guard it. | fixed since")
}

func TestNewMinorRemarksOnPassedLinesAreFolded(t *testing.T) {
	var s switchable
	p := newProject(t, s.answer).branch()
	p.Commit("a.txt", code("a", 9))
	p.push(exitPass, topic...)
	for i, c := range []struct {
		severity, evidence, want string
		exit                     int
	}{
		{"medium", "var a2 =", "clean 0 1", exitPass},
		{"medium", "var more1 =", "needs_work 1 0", exitPass},
		{"high", "var a2 =", "needs_work 1 0", exitHeld},
	} {
		s.set(saying(c.severity, "a.txt", 3, "Could be better", c.evidence))
		p.Commit("a.txt", code("a", 9)+code("more", i+1))
		for range 2 { // and the same when it is reused
			r := p.push(c.exit, topic...)
			assert.Equal(t, c.severity+" "+c.evidence, fmt.Sprint(r.Verdict, " ", len(r.Findings), len(r.Folded)), c.want)
			assert.Equal(t, "tally", r.Tally.Kept+r.Tally.Folded, r.Tally.Given)
		}
	}
}

func TestAQuoteIsMatchedAgainstItsFile(t *testing.T) {
	var s switchable
	p := newProject(t, s.answer)
	p.Commit("a.txt", code("a", 60)+"gone()\n", "other.txt", "untouched()\n")
	p.Write("a.txt", code("a", 60)+"twice()\nonce( 1,\n  2)\ntwice()\n")
	for _, c := range []struct {
		severity, file string
		line           int
		evidence, want string
	}{
		{"medium", "a.txt", 60, "once(1, ", "62 false false"},
		{"medium", "a.txt", 0, "62+once( 1,\n63+  2)", "62 false false"},
		{"medium", "a.txt", 62, "`twice()`", "62 false false"},
		{"medium", "a.txt", 61, "-gone()", "61 false false"},
		{"medium", "a.txt", 5, "var a2 = compute(...)", "3 true false"},
		{"medium", "other.txt", 1, "untouched()", "1 true false"},
		{"medium", "a.txt", 61, "invented()", "dropped 1"},
		{"medium", "nowhere.txt", 1, "", "dropped 1"},
		{"high", "a.txt", 61, "invented()", "61 false true"},
	} {
		s.set(saying(c.severity, c.file, c.line, "Wrong", c.evidence))
		r := p.review(map[string]int{"high": exitHeld}[c.severity], "--store", t.TempDir(), "--lens", "correctness")
		got := fmt.Sprint("dropped ", r.Tally.Dropped)
		for _, f := range r.Findings {
			got = fmt.Sprint(f.LineStart, f.OutsideDiff, f.Unverified)
		}
		assert.Equal(t, c.evidence, got, c.want)
	}
}

// doubted has a blocker that says that limit is never defined, and a check that follows a script.
func doubted(t *testing.T, check func(c *modeltest.Call, turn int)) *project {
	p := newProject(t, func(c *modeltest.Call) {
		if c.Lens == report.CheckLens {
			check(c, len(c.Body["messages"].([]any))/2)
		} else {
			saying("high", "a.go", 3, "limit is never defined", "return limit")(c)
		}
	}).branch("b.go", "package a\n\n// All is well.\nconst limit = 3\n\nvar key = \""+otherToken+"\"\n", ".gitignore", ".env", "private.txt", "limit unsent", ".lensgate.yml", "exclude: [private.txt]")
	p.Commit("a.go", "package a\n\nfunc F() int { return limit }\n", ".env", "limit unsent")
	return p
}

func refutation(file, quote string) string {
	return fmt.Sprintf(`{"verdict": "refuted", "reason": "It is defined.", "file": %q, "line": 1, "quote": %q}`, file, quote)
}

func TestTheSecondCheckLooksAndRefutes(t *testing.T) {
	p := doubted(t, func(c *modeltest.Call, turn int) {
		c.Reply([]string{
			`{"verdict": "look", "lookups": [{"tool": "read", "path": ".env"}, {"tool": "read", "path": ".git/config"}, {"tool": "read", "path": "../x"}, {"tool": "read", "path": "private.txt"}]}`,
			`{"verdict": "look", "lookups": [{"tool": "symbol", "query": "limit"}, {"tool": "search", "query": "limit"}, {"tool": "read", "path": "b.go"}, {"tool": "search", "query": "` + otherToken[:12] + `"}]}`,
			refutation("b.go", "const limit = 3"),
		}[turn-1])
	})
	p.Git("reset", "-q", "--soft", "main")
	p.Git("reset", "-q")
	p.Git("add", "-N", "a.go") // the work tree is the head, with all that lies about in it
	r := p.push(exitPass)
	assert.Equal(t, "check", *r.Findings[0].Check, report.Check{Result: report.Refuted, Reason: "It is defined.", File: "b.go", Line: 4, Quote: "const limit = 3"})
	assert.Equal(t, "verdict and calls", fmt.Sprint(r.Verdict, r.Usage.Calls), "clean8")
	seen := p.server.Calls()[7].Prompt
	assert.Contains(t, seen, "## b.go: defines limit\n4 const limit = 3", "## a.go\n3 func F()", "[MASKED-SECRET]")
	assert.Lacks(t, seen, "unsent", "repositoryformatversion", otherToken)
	assert.Equal(t, "refusals", strings.Count(seen, "cannot be read"), 4)
	assert.Contains(t, p.want(exitPass, "show").stdout, "Second check: refuted. It is defined.", "Refuted by a second check")

	assert.Equal(t, "again", p.push(exitPass).Usage.Calls, 0)
	p.Write("b.go", "package a\n")
	assert.Equal(t, "once its ground is gone", p.push(exitHeld).Blockers()[0].Check.Result, report.Stands)
}

func TestAFindingStandsUnlessItIsRefutedByRealCode(t *testing.T) {
	for want, reply := range map[string]string{
		"stands: a refutation was rejected: the code that it cites does not exist":  refutation("b.go", "var limit = 9"),
		"stands: a refutation was rejected: the code that it cites does not exist ": refutation(".env", "limit unsent"),
		"stands: a refutation was rejected: it cites only a comment":                refutation("b.go", "All is well"),
		"failed: it came to no conclusion in 4 turns":                               `{"verdict": "look", "lookups": [{"tool": "delete"}]}`,
		`failed: its verdict was "clean", not look, stands or refuted`:              modeltest.Clean,
	} {
		t.Run(want, func(t *testing.T) {
			r := doubted(t, func(c *modeltest.Call, _ int) { c.Reply(reply) }).push(exitHeld, topic...)
			assert.Equal(t, "check", string(r.Findings[0].Check.Result)+": "+r.Findings[0].Check.Reason, strings.TrimSpace(want))
		})
	}
}

func TestTheSecondCheckIsInsideTheSpendCap(t *testing.T) {
	p := doubted(t, func(c *modeltest.Call, _ int) { c.Reply(refutation("b.go", "const limit = 3")) })
	args := append(slices.Clone(topic), "--lens", "correctness")
	worst := p.push(exitPass, append(args, "--dry-run")...).Plan.MaxCostUSD
	r := p.push(exitHeld, append(args, "--max-spend", fmt.Sprint(worst))...)
	assert.Contains(t, r.Findings[0].Check.Reason, "spend cap")
	assert.Equal(t, "calls", len(p.server.Calls()), 1)
	assert.Equal(t, "with room, only the check", p.push(exitPass, args...).Usage.Calls, 1)
}

func manyBatches(p *project, config string) {
	p.branch(".lensgate.yml", "budget: {call_tokens: 4000}\n"+config)
	for i := range 6 {
		p.Write(fmt.Sprint(i, ".txt"), code(fmt.Sprint("f", i), 110))
	}
	p.Commit()
}

func TestConcurrencySpreadsBatchesAndWarmsEachFirst(t *testing.T) {
	var inFlight, most atomic.Int32
	var once sync.Once
	full := make(chan struct{})
	p := newProject(t, func(c *modeltest.Call) {
		n := inFlight.Add(1)
		if most.Store(max(most.Load(), n)); n == 3 {
			once.Do(func() { close(full) })
		}
		<-full
		inFlight.Add(-1)
		byMarks(c)
	})
	manyBatches(p, "concurrency: 3\nlenses: [correctness, tests]")
	assert.Equal(t, "calls", p.push(exitPass, topic...).Usage.Calls, 13)
	assert.Equal(t, "at once", most.Load(), 3)
	for _, call := range p.server.Calls()[:3] {
		assert.Equal(t, "the first round", call.Lens, "correctness")
	}
}

func TestARateLimitHoldsEveryCall(t *testing.T) {
	var limited atomic.Pointer[time.Time]
	var early, seen atomic.Int32
	second := make(chan struct{})
	p := newProject(t, func(c *modeltest.Call) {
		switch seen.Add(1) {
		case 1:
			<-second
			until := time.Now().Add(2 * time.Second)
			limited.Store(&until)
			c.Header().Set("Retry-After", "2")
			c.Fail(http.StatusTooManyRequests, "", "slow down")
			return
		case 2:
			close(second)
			time.Sleep(time.Second) // for the refusal to arrive first
		default:
			if time.Now().Before(*limited.Load()) {
				early.Add(1)
			}
		}
		byMarks(c)
	})
	manyBatches(p, "lenses: [tests]")
	p.push(exitPass, append(topic, "--concurrency", "2")...)
	assert.Equal(t, "calls made during the wait", early.Load(), 0)
}

func TestALensCanHaveItsOwnModelAndAFallbackIsNamed(t *testing.T) {
	p := newProject(t, func(c *modeltest.Call) {
		if c.Body["model"] == "gpt-4.1" {
			c.Fail(http.StatusNotFound, "model_not_found", "retired")
		} else {
			byMarks(c)
		}
	}).branch(".lensgate.yml", "lenses: [correctness, security, tests]\nmodel: {per_lens: {Security: gpt-4o}, fallback: gpt-4.1-mini}")
	p.Commit("a.txt", "x\n")
	for _, calls := range []int{4, 0} {
		r := p.push(exitPass, topic...)
		assert.Equal(t, "lenses", fmt.Sprint(r.Usage.Calls, r.Lenses), fmt.Sprint(calls, " [{correctness ok   gpt-4.1-mini} {security ok  gpt-4o } {tests ok   gpt-4.1-mini}]"))
		assert.Contains(t, fmt.Sprint(r.Warnings), "the fallback model gpt-4.1-mini answered for gpt-4.1")
	}
}

func TestAReplyCutOffIsAskedAgainOnASmallerBatch(t *testing.T) {
	heading := regexp.MustCompile(`(?m)^### `)
	p := newProject(t, func(c *modeltest.Call) {
		if len(heading.FindAllString(c.Prompt, -1)) > 2 {
			c.Chunk(`{"findings": [`, "length")
		} else {
			byMarks(c)
		}
	}).branch()
	p.Commit("a", "1\n", "b", "2\n", "c", "3\n", "d", "x // BUG tests medium: Found\n")
	r := p.push(exitPass, append(topic, "--lens", "tests")...)
	assert.Equal(t, "review", fmt.Sprint(r.Usage.Calls, r.Count(report.FileReviewed), len(r.Findings)), "3 4 1")
}
