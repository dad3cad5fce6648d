package cli

import (
	"fmt"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

func TestTheRuleFilesOfOtherToolsAreHouseRules(t *testing.T) {
	p := newProject(t, byMarks)
	p.Commit(".github/copilot-instructions.md", "Prefer tables.", ".cursor/BUGBOT.md", "Mind the clock.", "web/.cursor/BUGBOT.md", "No inline styles.",
		"db/.cursor/BUGBOT.md", "Not for this change.", "web/.github/copilot-instructions.md", "Not at the root.", "web/app.txt", "a\n")
	p.Write("web/app.txt", "b\n")
	assert.Equal(t, "warnings", fmt.Sprint(p.review(exitPass, oneLens...).Warnings), "[]")
	assert.Contains(t, p.lastPrompt(), "Prefer tables.", "Mind the clock.", "from web/.cursor/BUGBOT.md:\nNo inline styles.")
	assert.Lacks(t, p.lastPrompt(), "Not for this change.", "Not at the root.")

	p.Write("db/.cursor/BUGBOT.md", "Edited.", ".lensgate.yml", "exclude: [.github]")
	warnings := fmt.Sprint(p.review(exitPass, oneLens...).Warnings)
	assert.Contains(t, warnings, "edits db/.cursor/BUGBOT.md, which steers reviews", ".github/copilot-instructions.md is excluded")
	assert.Lacks(t, p.lastPrompt(), "Prefer tables.")
}

func TestHouseRulesImportOnlyWhatMayBeSent(t *testing.T) {
	p := newProject(t, byMarks)
	p.Link("linked.md", "private/plans.md")
	p.Commit("CLAUDE.md", "@AGENTS.md @docs/style.md @private/plans.md @linked.md @./.env @.git/config @../up.md @~/own.md @logo.bin @gone.md\n"+
		"Ask @alice about @acme/money.",
		"AGENTS.md", "Never panic.", "docs/style.md", "Short names. "+otherToken+"\n@more.md", "docs/more.md", "Tabs. @style.md @../CLAUDE.md",
		"private/plans.md", "unsent plans", "logo.bin", "unsent\x00logo", ".gitignore", ".env\n", ".lensgate.yml", "exclude: [private]", "a.txt", "a\n")
	p.Write("a.txt", "b\n", ".env", "unsent settings")
	warnings := p.review(exitPass, oneLens...).Warnings
	for _, text := range []string{"Never panic.", "Short names.", "Tabs.", "Ask @alice"} {
		assert.Equal(t, "copies of "+text, strings.Count(p.lastPrompt(), text), 1)
	}
	assert.Contains(t, p.lastPrompt(), "from docs/more.md, imported by CLAUDE.md:")
	assert.Lacks(t, p.lastPrompt(), "unsent", "repositoryformatversion", otherToken)
	assert.Equal(t, "warnings", strings.ReplaceAll(strings.Join(warnings, "\n"), ", which was left out of the house rules", ""),
		`CLAUDE.md imports "private/plans.md": it is excluded
CLAUDE.md imports "linked.md": it is a link
CLAUDE.md imports "./.env": the repository has no such file
CLAUDE.md imports "../up.md": it is outside the repository
CLAUDE.md imports "~/own.md": it is outside the repository
CLAUDE.md imports "logo.bin": it is not text
CLAUDE.md imports "gone.md": the repository has no such file`)
}

func TestImportsKeepToTheirDepthAndTheAllowance(t *testing.T) {
	p := newProject(t, byMarks)
	files := []string{"AGENTS.md", "@long.md @1.md", "long.md", "Short for now.", "web/AGENTS.md", "No inline styles.", "web/a.txt", "a\n"}
	for n := 1; n <= 6; n++ {
		files = append(files, fmt.Sprintf("%d.md", n), fmt.Sprintf("Step %d. @%d.md", n, n+1))
	}
	p.Commit(files...)
	p.Write("web/a.txt", "b\n")
	assert.Contains(t, fmt.Sprint(p.review(exitPass, oneLens...).Warnings), `5.md imports "6.md"`, "more than 5 imports")
	assert.Contains(t, p.lastPrompt(), "Step 5.")
	assert.Lacks(t, p.lastPrompt(), "Step 6.")

	p.Commit("long.md", code("rule", 5000), ".lensgate.yml", "budget: {context_tokens: 300}")
	p.Write("web/a.txt", "c\n")
	assert.Contains(t, fmt.Sprint(p.review(exitPass, oneLens...).Warnings), "long.md, imported by AGENTS.md were cut", "budget.context_tokens")
	assert.Contains(t, p.lastPrompt(), "No inline styles.", "rule5 ")
	assert.Lacks(t, p.lastPrompt(), "rule50 ")
}

func TestAnEditToAnImportedFileSteersTheFilesThatItCovers(t *testing.T) {
	p := newProject(t, byMarks)
	p.Commit("a/AGENTS.md", "@../docs/style.md", "b/AGENTS.md", "@../docs/style.md", "docs/style.md", "@names.md", "docs/names.md", "Short names.",
		"a/x.txt", "1\n", "b/x.txt", "1\n", "c/x.txt", "1\n")
	p.Stage("a/x.txt", "in a\n", "b/x.txt", "in b\n", "c/x.txt", "in c\n")
	staged := append([]string{"--staged"}, oneLens...)
	p.push(exitPass, staged...)
	p.Write("docs/names.md", "Long names.")
	p.push(exitPass, staged...)
	assert.Contains(t, p.lastPrompt(), "imported by a/AGENTS.md, b/AGENTS.md:\nLong names.", "in a", "in b")
	assert.Lacks(t, p.lastPrompt(), "in c")

	p.Git("commit", "--quiet", "--message", "Edit")
	assert.Contains(t, fmt.Sprint(p.review(exitPass, "--model", "none").Warnings), "edits docs/names.md, which steers reviews")
}
