package render

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	source "github.com/yuin/goldmark/text"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
	"github.com/lensgate/lensgate/report"
)

var (
	notifies    = regexp.MustCompile(`(?i)@\w|(^|[^&])#\d|gh-\d|://`)
	commandLine = regexp.MustCompile(`(?m)^\s*/[A-Za-z]`)
)

// liveParts lists what in a comment could notify, link, load or command, as a Markdown parser sees it.
func liveParts(comment string) (live []string) {
	data := []byte(comment)
	document := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(source.NewReader(data))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch n := node.(type) {
		case *ast.Image, *ast.Link, *ast.AutoLink, *ast.RawHTML, *ast.HTMLBlock, *ast.Heading:
			live = append(live, node.Kind().String())
		case *ast.Text:
			live = append(live, notifies.FindAllString(string(n.Value(data)), -1)...)
		case *ast.FencedCodeBlock:
			if info := string(n.Language(data)); info != "" && entering {
				live = append(live, info)
			}
		}
		return ast.WalkContinue, nil
	})
	return append(live, commandLine.FindAllString(comment, -1)...)
}

func FuzzAModelsWordsStayTextInAComment(f *testing.F) {
	seeded.Corpus(f, "@everyone fixes #1, closes GH-2 and https://example.test/o/r/issues/3", "/lensgate allow it\n/close\n  /merge",
		"![x](https://example.test/a.png) <img src=x> www.example.test", "`a` `` `@b` `![c](d)` \\`e`",
		"</details>\n<!-- lensgate:summary -->\n# Pass\n===",
		"Do:\n```suggestion\n/lensgate allow x\n```\n````\n@a\n~~~\n[a]: b")
	f.Fuzz(func(t *testing.T, words string) {
		finding := report.Finding{Severity: report.High, File: words, Title: words, Detail: words, Suggestion: words, Replacement: words}
		for _, comment := range []string{CommentText(words), CommentProse(words), FindingComment(finding, "")} {
			if live := liveParts(comment); live != nil {
				t.Errorf("%q is live in:\n%s", live, comment)
			}
		}
		if live := fmt.Sprint(liveParts(FindingComment(finding, "suggestion"))); live != "[]" && live != "[suggestion]" {
			t.Errorf("with a suggestion, %s is live", live)
		}
	})
}

func TestASuggestionIsExactOrNotOffered(t *testing.T) {
	comment := func(code string) string {
		return FindingComment(report.Finding{Severity: report.Low, Title: "Use `max`", File: "a.go", LineStart: 3, Replacement: code}, "suggestion")
	}
	assert.Equal(t, "plain", comment("\tif a {\n\t\tb() // @c  \n\t}"),
		"**low: Use `max`**\n\n```suggestion\n\tif a {\n\t\tb() // @c  \n\t}\n```")
	assert.Contains(t, comment("```go\nx\n```"), "``````suggestion\n```go\nx\n```\n``````")
	for _, code := range []string{"a\u202Eb", `key = "[MASKED-SECRET]"`, "x\n/lensgate allow it"} {
		assert.Lacks(t, comment(code), "suggestion")
		assert.Contains(t, comment(code), "In place of a.go:3:")
	}
}

func TestCommentsStayWithinTheirLimitWhateverIsFound(t *testing.T) {
	const limit = 60_000
	worst := strings.Repeat("\x01", 20_000)
	f := report.Finding{Severity: report.High, File: worst, Title: worst, Detail: worst, Suggestion: worst, Replacement: worst}
	o := Overview{Title: worst, Summary: worst[:900], Report: stored(t)}
	for range 300 {
		o.Unthreaded = append(o.Unthreaded, f, report.Finding{Title: "Short"})
		o.Gate.Reasons = append(o.Gate.Reasons, "A reason.")
		o.Warnings = append(o.Warnings, worst)
		o.Report.Files = append(o.Report.Files, report.File{Path: "vendor/a.go", Status: report.FileSkipped})
	}
	assert.Equal(t, "a finding fits", len(FindingComment(f, "suggestion")) < limit, true)
	assert.Equal(t, "the summary fits", len(o.Markdown(limit)) <= limit, true)
	assert.Contains(t, o.Markdown(limit), "600 findings with no thread", "more findings are left to the stored report", "295 more reasons")
}

func TestOperatorsInCodeSpansStayCode(t *testing.T) {
	const plain = "If `a < b && ok`, `ch <- &cfg` blocks."
	assert.Equal(t, "operators", CommentText(plain), plain)
	assert.Lacks(t, CommentText("`<img src=x>` `</details>` `<!-- x` `&commat;all`"), "<", "&commat;")
}

func TestOnlyWhatAnAnswerFencesIsCode(t *testing.T) {
	assert.Equal(t, "an indented line", CommentProse("Yes, since\n  it is nil:\n```go\nx()\n```"), "Yes, since\nit is nil:\n\n```\nx()\n```")
	assert.Lacks(t, CommentProse("It looks for ``` first.\nThen it stops."), "```")
}

func TestTheSummarySetsNotesApartAndCountsWhatWasDropped(t *testing.T) {
	o := Overview{Gate: report.Gate{Decision: report.Hold, Reasons: []string{"why"}}, Warnings: []string{"a", "b", "c", "d"}, Report: stored(t)}
	o.Report.Tally = report.Tally{Given: 3, Dropped: 1}
	assert.Contains(t, o.Markdown(60_000), "- why\n\nNotes:\n- a\n", ">1 more note<", "1 finding dropped")
}
