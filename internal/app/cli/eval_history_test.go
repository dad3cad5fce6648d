package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/app/eval"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
)

// fixedLater makes a history with one clean commit and one defect, whose id it returns. All
// that comes after the defect has the word FUTURE in it.
func fixedLater(p *project) string {
	const divide = "package shop\n\nfunc Share(n int) int {\n\treturn Total() / n // BUG correctness high: Divides by zero\n}\n"
	p.Env = append(p.Env, "GIT_COMMITTER_DATE=1600000000 +0000")
	p.work("First", "REVIEW.md", "The rules of the PAST.\n", "total.go", "package shop\n\nfunc Total() int { return PAST }\n")
	p.work("Add a table", "table.go", "package shop\n\n"+code("table", 9))
	p.work("Share the total", "share.go", divide)
	defect := strings.TrimSpace(p.Git("rev-parse", "HEAD"))

	p.Env = append(p.Env, "GIT_COMMITTER_DATE=1700000000 +0000")
	p.work("FUTURE work", "REVIEW.md", "The rules of the FUTURE.\n", "later.go", "package shop\n\nvar FUTURE = Share(0) + Total()\n",
		"total.go", "package shop\n\nfunc Total() int { return FUTURE }\n")
	p.work("Guard the FUTURE\n\nFixes: "+defect[:12]+"\nSigned-off-by: Someone <someone@example.com>",
		"share.go", "package shop\n\n// FUTURE\nfunc Share(n int) int {\n\treturn Total() / max(n, 1)\n}\n")
	return defect
}

func (p *project) read(name string) string {
	p.t.Helper()
	data, err := os.ReadFile(filepath.Join(p.Dir, name))
	if err != nil {
		p.t.Fatal(err)
	}
	return string(data)
}

func TestEvalDrawsCasesFromHistory(t *testing.T) {
	p := newProject(t, byMarks)
	defect := fixedLater(p)
	r := asJSON[eval.Result](p, 0, "eval", "--from-history", "3", "--lens", "correctness")
	assert.Equal(t, "scores", fmt.Sprint(r.Scored, " ", figures(r.Configs[0].Scores[0])), "2 all 1.00 1.00 0.00")
	assert.Contains(t, r.Labelled+fmt.Sprint(r.Notes), "a heuristic from history", "only 2 of the 3 cases were found in 5 commits")

	keyed := p.Env
	p.Env = append(p.Env, "OPENAI_API_KEY=", "OPENAI_BASE_URL=", "LENSGATE_MODEL=")
	save := []string{"eval", "--from-history", "3", "--save", "sets/cases.yml"}
	assert.Contains(t, p.want(0, save...).stdout, "Wrote 2 cases", "1 clean, 1 named", "heuristic")
	saved := p.read("sets/cases.yml")
	assert.Contains(t, saved, "repository: ..\n", "commit: "+defect, "file: share.go", `lines: "4"`, "Guard the FUTURE")
	assert.Lacks(t, saved, "someone@example.com")
	p.want(0, save...) // it writes the very same again

	p.Env = keyed
	p.Git("clone", "-q", "--bare", ".", "sets/bare.git")
	p.Write("sets/cases.yml", strings.NewReplacer(`"4"`, `"1"`, "repository: ..", "repository: bare.git").Replace(saved))
	p.refused(save, "is there already")
	r = asJSON[eval.Result](p, 0, "eval", "sets/cases.yml", "--lens", "correctness")
	assert.Equal(t, "with the label moved", figures(r.Configs[0].Scores[0])+" "+r.Labelled, "all 0.00 0.00 0.00 labelled by a heuristic from history")
}

func TestEvalSaysWhatAHistoryOrACaseLacks(t *testing.T) {
	p := newProject(t, byMarks)
	p.refused([]string{"eval", "--from-history", "3"}, "no commit")
	defect := fixedLater(p)
	p.Git("clone", "-q", "--depth", "2", "file://"+p.Dir, "shallow")
	p.refused([]string{"-C", filepath.Join(p.Dir, "shallow"), "eval", "--from-history", "3"}, "shallow clone", "--unshallow", "only 0 of the 3")
	p.refused([]string{"eval", "--from-history", "0"}, "from 1 to")
	p.refused([]string{"eval", "--from-history", "3", "cases.yml"}, "either cases.yml or --from-history")
	p.refused([]string{"eval", "--save", "cases.yml"}, "--from-history")
	p.refused([]string{"eval", "--exchange", ""}, "the name is empty")
	p.refused([]string{"eval", "--case", "none"}, `no case named "none"`)

	p.Write("cases.yml", strings.ReplaceAll(`
- {name: a, repository: gone, commit: ID}
- {name: b, repository: shallow, commit: ID}
- {name: c, repository: shallow, commit: HEAD~1}
- {name: d, repository: ., commit: ID, expect: [{file: later.go}]}
- {name: e, repository: ., commit: ID, expect: [{file: share.go, lines: 40}]}
- {name: f, repository: ., commit: ID, expect: [{says: It divides.}]}`, "ID", defect))
	assert.Contains(t, p.want(exitIncomplete, "eval", "cases.yml").stdout, "0 of 6 cases", "not at hand", "is not a commit there",
		"has no parent", `"later.go", which the commit does not have`, "line 40", "only --judge can match it")
}

func TestTheReviewOfAnOldCommitSeesNothingLater(t *testing.T) {
	p := newProject(t, func(c *modeltest.Call) {
		if c.Lens != "check" || strings.Contains(c.Prompt, `"verdict": "look"}`) {
			byMarks(c)
			return
		}
		c.Reply(`{"lookups": [{"tool": "search", "query": "package shop"}, {"tool": "search", "query": "Share("},
			{"tool": "read", "path": "total.go"}, {"tool": "symbol", "query": "Total"}], "verdict": "look"}`)
	})
	defect := fixedLater(p)
	p.Git("notes", "add", "-m", "A FUTURE note", defect)
	p.Git("branch", "FUTURE-branch", defect)
	p.Git("checkout", "-q", "-b", "FUTURE-topic")
	p.work("More of the FUTURE", "more.go", "package shop\n\nvar a = Total() // BUG correctness high: FUTURE finding\n")
	p.want(exitHeld, "review", "--range", "main...HEAD")
	p.want(exitHeld, "review", "--range", defect+"~1..."+defect)
	p.Stage("staged.go", "package shop\n\nvar FUTURE2 = Share(1)\n", "AGENTS.md", "FUTURE rules.\n")
	p.Write("cases.yml", fmt.Sprintf("- {name: FUTURE-name, note: FUTURE, repository: ., commit: %s, expect: [{file: share.go, says: FUTURE}]}", defect))

	for _, cases := range []string{"cases.yml", "--from-history=1"} {
		before := len(p.server.Calls())
		r := asJSON[eval.Result](p, 0, "eval", cases, "--lens", "correctness")
		var sent []string
		for _, call := range p.server.Calls()[before:] {
			sent = append(sent, call.Prompt)
		}
		assert.Equal(t, "calls: a lens, and two turns of a check", len(sent), 3)
		assert.Contains(t, sent[0], "The rules of the PAST", "Share the total")
		assert.Contains(t, sent[2], "return PAST", "table.go")
		assert.Lacks(t, strings.Join(sent, ""), "FUTURE", "later.go", "more.go", "staged.go", defect[:7], r.Configs[0].Outcomes[0].Case)
	}

	p.Write(".lensgate.yml", "instructions: [{paths: ['*.go'], text: Mind divisions.}]")
	assert.Contains(t, p.want(0, "eval", "cases.yml", "--model", "none").stdout, "the config's instructions are today's")
}
