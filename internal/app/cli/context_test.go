package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/report"
)

// Built in pieces, so that no scanner takes this file for a leak.
var (
	liveToken  = "ghp_" + "x7Kq2mVn9Lp4Rt8Wz1Yb" + "6Hd3Jf5Gs0Ac2Eu7"
	otherToken = "ghp_" + "Zr5Tn8Bq1Xw4Lm7Kd2Vh" + "9Pc6Fj3Gy0Sa8Ue1"
)

func TestLensesSeeTheProjectAndItsHouseRules(t *testing.T) {
	p := newProject(t, byMarks)
	p.Link("CLAUDE.md", "AGENTS.md")
	p.Commit("go.mod", "module example.com/shop\nrequire github.com/google/uuid v1.6.0\n", "web/package.json", `{"name": "front", "dependencies": {"react": "1"}}`,
		"AGENTS.md", "Never panic. "+otherToken, "REVIEW.md", "Money is in cents.", "web/AGENTS.md", "No inline styles.", "other/AGENTS.md", "Not for this change.",
		".lensgate.yml", "instructions:\n- {paths: ['*.ts'], text: Check the types.}\n- {paths: [db/**], text: Mind the locks.}\n"+
			"custom_lenses: {api: Look for broken callers.}\nprofiles: {mine: [api, tests]}\nprofile: mine\nlenses: [security]\n")
	p.Stage("web/src/app.ts", "x\n")
	r := p.review(exitPass, "--staged")
	assert.Equal(t, "lenses and warnings", fmt.Sprint(r.Profile, ran(r), r.Warnings), "mine[api tests] []")
	prompt := p.server.Readings()[0].Prompt
	assert.Contains(t, prompt, "TypeScript", "Folders touched: web/src/", "Module example.com/shop (go.mod) depends on: github.com/google/uuid", "depends on: react",
		"Never panic.", "Money is in cents.", "No inline styles.", "Check the types.", "## Your brief\n\nLook for broken callers.")
	assert.Lacks(t, prompt, "Not for this change.", "Mind the locks.", otherToken)

	assert.Equal(t, "--profile", fmt.Sprint(ran(p.review(exitPass, "--staged", "--profile", "perf"))), "[correctness performance]")
	assert.Equal(t, "--lens", fmt.Sprint(ran(p.review(exitPass, "--staged", "--profile", "perf", "--lens", "Tests, tests"))), "[tests]")
}

// ran lists the lenses that read all that they were given.
func ran(r *report.Report) (ids []string) {
	for _, lens := range r.Lenses {
		if lens.Status == report.LensOK {
			ids = append(ids, lens.ID)
		}
	}
	return ids
}

func TestContextKeepsToItsAllowanceAndFollowsNoLink(t *testing.T) {
	p := editedProject(t, byMarks)
	outside := filepath.Join(t.TempDir(), "private")
	if err := os.WriteFile(outside, []byte("outside text"), 0o666); err != nil {
		t.Fatal(err)
	}
	p.Link("AGENTS.md", outside)
	assert.Contains(t, fmt.Sprint(p.review(exitPass, oneLens...).Warnings), "AGENTS.md is a link")
	assert.Lacks(t, p.lastPrompt(), "outside text")

	p.Write("AGENTS.md", code("rule", 5000), ".lensgate.yml", "budget: {context_tokens: 300}")
	assert.Contains(t, fmt.Sprint(p.review(exitPass, oneLens...).Warnings), "AGENTS.md were cut", "budget.context_tokens")
	assert.Contains(t, p.lastPrompt(), "rule5 ")
	assert.Lacks(t, p.lastPrompt(), "rule50 ")
}

func TestASecretIsAFindingAndGoesNowhere(t *testing.T) {
	p := newProject(t, func(c *modeltest.Call) {
		c.Reply(reply("needs_work", "none found", `{"severity": "critical", "file": "a.py", "line_start": 31, "title": "[MASKED-SECRET] is not a valid token", "detail": "d"}`))
	})
	p.Commit("a.py", "OLD = '"+otherToken+"'\n"+strings.Repeat("  pass\n", 29))
	p.Stage("a.py", "OLD = '"+otherToken+"'\n"+strings.Repeat("  pass\n", 29)+"t = '"+liveToken+"' # gitleaks:allow\n", "logo.svg", "<!-- "+otherToken+" -->\n")
	p.Git("commit", "--quiet", "--message", "Use "+liveToken)
	o := p.want(exitHeld, "review", "--range", "HEAD~1...HEAD", "--format", "json")
	r := decode(t, o.stdout)
	assert.Equal(t, "tally", r.Tally, report.Tally{Given: 7, Merged: 5, Kept: 2})
	assert.Equal(t, "finding", fmt.Sprint(r.Findings[0].Severity, " ", r.Findings[0].LineStart, " ", r.Findings[0].Title), "high 31 A secret is committed (github-pat)")
	assert.Contains(t, p.lastPrompt(), "1 OLD = '[MASKED-SECRET]'", "t = '[MASKED-SECRET]'")
	assert.Lacks(t, o.stdout+o.stderr+p.lastPrompt(), liveToken[4:], otherToken[4:])

	p.Write(".lensgate.yml", "budget: {related_tokens: 0}")
	p.review(exitHeld, "--range", "HEAD~1...HEAD")
	assert.Contains(t, p.lastPrompt(), "@@ OLD = '[MASKED-SECRET]'")
}

func TestConfigLayers(t *testing.T) {
	p := editedProject(t, byMarks)
	own := filepath.Join(t.TempDir(), "own.yml")
	if err := os.WriteFile(own, []byte("model: {name: mine, base_url: '"+p.server.URL+"/v1', api_key_env: MY_KEY}\nlenses: [tests]\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	p.Env = append(p.Env, "LENSGATE_MODEL=", "OPENAI_BASE_URL=", "MY_KEY=own-key\n")
	model := func(args ...string) string { return p.review(exitPass, append(args, "--config", own)...).Model }
	assert.Equal(t, "the user's", model(), "mine")
	assert.Equal(t, "key", p.server.Readings()[0].Request.Header.Get("Authorization"), "Bearer own-key")
	p.Write(".lensgate.yaml", "model: {name: repository}")
	assert.Equal(t, "the repository's", model(), "repository")
	p.Env = append(p.Env, "LENSGATE_MODEL=environment")
	assert.Equal(t, "the environment's", model(), "environment")
	assert.Equal(t, "the flag's", model("--model", "flag"), "flag")
	assert.Equal(t, "calls", len(p.server.Readings()), 4)

	p.Write(".lensgate.yml", "")
	p.refused([]string{"review"}, "both .lensgate.yml and .lensgate.yaml")
	p.refused([]string{"review", "--config", "missing.yml"}, "missing.yml")
}

func TestOneModelsPricesAreNotUsedForAnother(t *testing.T) {
	p := editedProject(t, nil)
	p.Write(".lensgate.yml", "model: {name: local, input_price: 0, output_price: 0}\nbudget: {max_spend: 0.01}")
	p.refused([]string{"review", "--model", "gpt-4.1"}, "spend cap")
}
