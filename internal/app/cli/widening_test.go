package cli

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
)

// statements returns lines that call name0, name1 and so on.
func statements(indent, name string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "%s%s%d()\n", indent, name, i)
	}
	return b.String()
}

// padding makes a Go file too long to be shown whole.
var padding = "\nfunc padding() {\n" + statements("\t", "pad", 210) + "}\n"

// shown returns one block of the last prompt, without its tags.
func (p *project) shown(block string) string {
	m := regexp.MustCompile(`(?s)<` + block + `-\d+>\n(.*)</` + block).FindStringSubmatch(p.lastPrompt())
	if m == nil {
		return ""
	}
	return m[1]
}

// twoEdits is a file whose function Long has two values that are far apart.
func twoEdits(first, second int) string {
	return fmt.Sprintf("package a\n\n// Long is long.\nfunc Long() {\n%s\tone(%d)\n%s\ttwo(%d)\n%s}\n%s",
		statements("\t", "top", 8), first, statements("\t", "mid", 20), second, statements("\t", "end", 8), padding)
}

func TestAChangedFunctionIsShownWholeAndInOnePiece(t *testing.T) {
	p := newProject(t, saying("low", "a.go", 5, "Early", "top0()"))
	p.Commit("a.go", twoEdits(1, 2), ".gitattributes", "*.go text\n")
	p.Write("a.go", twoEdits(3, 4))
	r := p.review(exitPass, oneLens...)
	whole := p.shown("code-diff")
	assert.Equal(t, "hunks", strings.Count(whole, "@@"), 1)
	assert.Contains(t, whole, "@@\n3 // Long is long.\n4 func Long() {\n5 \ttop0()\n", "-\tone(1)\n13+\tone(3)\n", "24 \tmid10()", "34+\ttwo(4)", "43 }\n")
	assert.Lacks(t, whole+p.shown("related-code"), "padding", "@@ [part of")
	assert.Equal(t, "the finding is outside git's diff", r.Findings[0].OutsideDiff, true)

	p.Write("a.go", strings.ReplaceAll(twoEdits(3, 4), "\n", "\r\n"))
	p.review(exitPass, oneLens...)
	assert.Equal(t, "with CRLF", p.shown("code-diff"), whole)
}

func TestWhatEarnsAFunction(t *testing.T) {
	before := strings.Replace(twoEdits(1, 2), "mid5()\n", "mid5() // why\n\t/*\n\told\n\t*/\n", 1)
	for name, c := range map[string]struct {
		from, to string
		whole    bool
	}{
		"a new comment":      {"\tmid9()\n", "\t// note\n\tmid9()\n", false},
		"a trailing comment": {"// why", "// because", false},
		"inside a comment":   {"old", "new", false},
		"a blank line":       {"\tmid9()\n", "\n\tmid9()\n", false},
		"a removed line":     {"\tmid9()\n", "", true},
		"the last line":      {"\tend7()\n", "", true},
		"code commented out": {"\tmid9()\n", "\t// mid9()\n", true},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, byMarks)
			p.Commit("a.go", before)
			p.Write("a.go", strings.Replace(before, c.from, c.to, 1))
			p.review(exitPass, oneLens...)
			assert.Equal(t, "whole", strings.Contains(p.lastPrompt(), "top0()"), c.whole)
		})
	}
}

func TestASmallFileIsWholeAndAHugeFunctionIsNot(t *testing.T) {
	p := newProject(t, byMarks)
	small := "package a\n\nconst limit = 3\n\nfunc other() {\n" + statements("\t", "x", 12) + "}\n\nfunc Small() { s(1) }\n"
	huge := "package a\n\nfunc Huge() {\n" + statements("\t", "h", 400) + "}\n"
	p.Commit("small.go", small, "huge.go", huge)
	p.Write("small.go", strings.Replace(small, "s(1)", "s(2)", 1), "huge.go", strings.Replace(huge, "h200()", "h200(1)", 1))
	p.review(exitPass, oneLens...)
	assert.Contains(t, p.shown("code-diff"), "3 const limit = 3", "@@ [part of lines 3-404] func Huge() {\n126 \th122()", "h278()\n###")
}

func TestOtherLanguagesAreWidenedByIndentation(t *testing.T) {
	p := newProject(t, byMarks)
	lua := "function before()\n" + statements("  ", "b", 210) + "end\n\nfunction pay(n)\n" + statements("  ", "first", 9) +
		"  if n then\n    charge(1)\n  end\n" + statements("  ", "last", 9) + "end\n\nfunction after()\nend\n"
	p.Commit("a.lua", lua)
	p.Write("a.lua", strings.Replace(lua, "charge(1)", "charge(2)", 1))
	p.review(exitPass, oneLens...)
	assert.Contains(t, p.shown("code-diff"), "@@\n214 function pay(n)\n", "last8()\n236 end\n")
	assert.Lacks(t, p.lastPrompt(), "b209", "function after")
}

func TestWidenedLinesAndBodiesAreMasked(t *testing.T) {
	p := newProject(t, byMarks)
	text := strings.Replace(twoEdits(1, 2), "top0()", `login("`+otherToken+`")`, 1)
	keyLine := strings.Repeat("MIIEvQIBADANBgkqhkiG9w0B", 2)
	key := "`-----BEGIN PRIVATE" + " KEY-----\n" + strings.Repeat(keyLine+"\n", 90) + "-----END PRIVATE" + " KEY-----`"
	p.Commit("a.go", text, "b.go", "package a\n\nfunc one(n int) {\n\tuse(\""+liveToken+"\", "+key+")\n}\n")
	p.Write("a.go", strings.Replace(text, "one(1)", "one(3)", 1))
	p.review(exitPass, oneLens...)
	assert.Contains(t, p.lastPrompt(), `login("[MASKED-SECRET]")`, `use("[MASKED-SECRET]"`, "more lines")
	assert.Lacks(t, p.lastPrompt(), otherToken, liveToken, keyLine)
}

func TestWideningNeverDividesOrRefusesAChange(t *testing.T) {
	p := newProject(t, byMarks)
	p.Commit("a.go", twoEdits(1, 2), "b/b.go", twoEdits(1, 2))
	p.Write("a.go", twoEdits(3, 4), "b/b.go", twoEdits(3, 4), ".lensgate.yml", "budget: {related_tokens: 0}")
	plain := p.review(exitPass, oneLens...).Plan.Batches[0].Tokens
	for _, spare := range []int{0, 20, 100, 200, 300} {
		p.Write(".lensgate.yml", fmt.Sprintf("budget: {call_tokens: %d}", plain+spare))
		batches := p.review(exitPass, oneLens...).Plan.Batches
		if len(batches) != 1 || batches[0].Tokens > plain+spare {
			t.Errorf("with %d tokens to spare: %+v", spare, batches)
		}
	}
}

func TestAPatchIsWidenedOnlyFromTheTextThatItIsOf(t *testing.T) {
	p := newProject(t, byMarks)
	p.Commit("a.go", twoEdits(1, 2))
	p.Commit("a.go", twoEdits(3, 4))
	p.Commit("a.go", strings.Replace(twoEdits(3, 4), "\ttop1()\n", "", 1))
	review := func(patch string) string {
		p.stdin = patch + "\n"
		p.review(exitPass, "--patch", "-", "--lens", "correctness")
		return p.shown("code-diff")
	}
	assert.Lacks(t, review(p.Git("format-patch", "--stdout", "HEAD~2")), "mid10")
	assert.Lacks(t, review(p.Git("diff", "--unified=0", "HEAD~1")), "top3")
	patch := p.Git("diff", "HEAD~2", "HEAD~1")
	p.Commit("a.go", "package a\n\nfunc Other() {\n"+statements("\t", "stranger", 60)+"}\n")
	assert.Lacks(t, review(patch), "stranger")
}

func TestACutCommitMessageSaysSo(t *testing.T) {
	p := editedProject(t, byMarks)
	for words, cut := range map[int]bool{300: false, 3000: true} {
		p.Write("a.go", fmt.Sprintf("package a\n\nvar x = %d\n", words))
		p.Git("commit", "--quiet", "--all", "--message", "Subject\n\n"+strings.Repeat("word ", words)+"END")
		p.review(exitPass, "--range", "HEAD~1...HEAD", "--lens", "correctness")
		assert.Equal(t, "cut", strings.Contains(p.lastPrompt(), "This message is cut"), cut)
		assert.Equal(t, "whole", strings.Contains(p.lastPrompt(), "word END"), !cut)
	}
}

func TestAChangeToAnyLineOfAUsedDefinitionHasTheFileReadAgain(t *testing.T) {
	long := "package a\n\nfunc Limit() int {\n" + statements("\t", "step", 90) + "\treturn 10\n}\n"
	for name, c := range map[string][2]string{
		"a value":              {"package a\n\nvar Limit = map[string]int{\n\t\"max\": 10,\n}\n", `Limit["max"]`},
		"a very long function": {long, "Limit()"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, byMarks).branch("limit.go", c[0])
			p.Commit("use.go", "package a\n\nfunc Share(n int) int { return n / "+c[1]+" }\n")
			p.push(exitPass, topicByOneLens...)
			p.rebase("limit.go", strings.NewReplacer("10,", "0,", "return 10", "return 0").Replace(c[0]))
			assert.Equal(t, "ledger", ledger(p.push(exitPass, topicByOneLens...)), "use.go reviewed")
		})
	}
}

func TestNoMoreThanItsDiffIsSentOfAFileOfCredentials(t *testing.T) {
	const password = "hunter2horse"
	env := "DB_PASSWORD=" + password + "\n" + statements("", "OPTION", 20)
	p := newProject(t, func(c *modeltest.Call) {
		if strings.Contains(c.Prompt, results) {
			byMarks(c)
		} else {
			c.Reply(`{"verdict": "look", "lookups": [{"tool": "read", "path": ".env.production"}, {"tool": "search", "query": "DB_"}]}`)
		}
	}).branch(".env.production", env, ".env.example", "DB_PASSWORD=\n", "AGENTS.md", "See @.env.production\n")
	p.Commit(".env.production", env+"DEBUG=1\n")
	r := p.push(exitPass, topicByOneLens...)
	assert.Contains(t, p.lastPrompt(), "+DEBUG=1", "## .env.example")
	assert.Lacks(t, p.lastPrompt(), password)
	assert.Contains(t, fmt.Sprint(r.Warnings), "it holds credentials")
}
