package render

import (
	"fmt"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/report"
)

func withFix(t *testing.T, fix string) (*report.Report, map[string]string) {
	r := stored(t)
	r.Findings = r.Findings[:1]
	r.Findings[0].Suggestion = fix
	message := sarifFinding(r.Findings[0])
	return r, map[string]string{
		"text": rendered(t, r, "text"), "markdown": rendered(t, r, "markdown"), "brief": Brief(r, r.Findings, ""),
		"annotation": Remark(r, r.Findings[0]), "sarif": fmt.Sprint(message["text"]), "sarif markdown": fmt.Sprint(message["markdown"]),
	}
}

func TestAFixOfSeveralLinesIsShownAsCode(t *testing.T) {
	const fix = "    if a < b:\n\n        return  a_b\n\tdone()"
	r, shown := withFix(t, "\n"+fix+"\r\n")
	assert.Contains(t, shown["text"], "  Fix:\n  |     if a < b:\n  | \n  |         return  a_b\n  |     done()\n")
	assert.Contains(t, shown["markdown"], "**Fix:**\n\n```\n"+fix+"\n```\n")
	assert.Contains(t, shown["brief"], "Suggestion:\n\n```\n"+fix+"\n```\n")
	assert.Contains(t, shown["annotation"], "Fix:\n"+fix+"\n")
	assert.Contains(t, shown["sarif"], "\n\n"+fix)
	assert.Contains(t, shown["sarif markdown"], "```\n"+fix+"\n```")
	assert.Contains(t, rendered(t, r, "sarif"), `\n        return  a_b\n`)
}

func TestAFixIsDividedAtItsOwnFences(t *testing.T) {
	for fix, want := range map[string]string{
		"":                                 "[]",
		"Use `i < n`.\n":                   "[{Use `i < n`. false}]",
		"```go\n\tx()\n```":                "[{\tx() true}]",
		"Say:\n````\n```\n  a\n````\nDone": "[{Say: false} {```\n  a true} {Done false}]",
		"Say:\n```\n  cut off":             "[{Say: false} {  cut off true}]",
		"s = '''\n  a\n```\n'''":           "[{s = '''\n  a true} {''' true}]",
	} {
		assert.Equal(t, fix, fmt.Sprint(FixParts(fix)), want)
	}
}

func TestTheCodeOfAFixIsInert(t *testing.T) {
	_, shown := withFix(t, "a\n  ::error::x\n  \x1b[2J\u202e ##[error]y\rz\n  x ``` y\n```\nb\n```\n# <script> @everyone")
	for format, text := range shown {
		assert.Lacks(t, text, "\x1b", "\u202e", "##[", "\r")
		assert.Contains(t, text, `  \`)
		for line := range strings.Lines(text) {
			if strings.HasPrefix(strings.TrimSpace(line), "::") {
				t.Errorf("%s has a workflow command: %s", format, line)
			}
		}
	}
	assert.Contains(t, shown["markdown"], "``````\na\n  \\::error::x\n", "x ``` y\n``````\n", "&lt;script&gt; @&#8203;everyone")
	assert.Contains(t, shown["brief"], "\n\\# <script>")
}
