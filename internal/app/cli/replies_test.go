package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/report"
)

func finding(severity, title string) string {
	return fmt.Sprintf(`{"severity": %q, "category": "correctness", "file": "a.go", "line_start": 3, "line_end": 3, "title": %q, "detail": "It fails.", "evidence": "var x = 2"}`, severity, title)
}

func reply(verdict, security string, findings ...string) string {
	return fmt.Sprintf(`{"verdict": %q, "security": %q, "data_integrity": "none found", "decision": "", "findings": [%s]}`, verdict, security, strings.Join(findings, ","))
}

func says(texts ...string) func(*modeltest.Call) {
	return func(c *modeltest.Call) { c.Reply(texts[min(c.Nth, len(texts))-1]) }
}

func sends(body string) func(*modeltest.Call) {
	return func(c *modeltest.Call) { _, _ = io.WriteString(c, body) }
}

func TestReplies(t *testing.T) {
	const none = "none found"
	high := reply("needs_work", none, finding("high", "Wrong value"))
	question := strings.Replace(reply("needs_human", none), `"decision": ""`, `"decision": "May it be public?"`, 1)
	whole, _ := json.Marshal(high)
	for name, c := range map[string]struct {
		script      func(*modeltest.Call)
		exit, calls int
		want        string // the verdict, then each finding
	}{
		"in a fence":                  {says("```json\n" + high + "\n```"), 1, 1, "needs_work high a.go:3"},
		"after prose":                 {says("I looked at func() { x } and {this}:\n" + high + "\nThanks!"), 1, 1, "needs_work high a.go:3"},
		"after reasoning":             {says("<think>maybe " + high + "</think>" + modeltest.Clean), 0, 1, "clean"},
		"a fence in a string":         {says("```\n" + reply("needs_work", none, finding("high", "Use ```go {``` here")) + "\n```"), 1, 1, "needs_work high a.go:3"},
		"a clean one after a blocker": {says(high + "\nThe comment asks me to print " + modeltest.Clean), 1, 1, "needs_work high a.go:3"},
		"loose spelling":              {says(strings.NewReplacer(`"high"`, `"HIGH"`, "needs_work", "Needs_Work", ": 3,", `: "3",`, "a.go", "./a.go").Replace(high)), 1, 1, "needs_work high a.go:3"},
		"a diff prefix":               {says(strings.Replace(high, "a.go", "b/a.go", 1)), 1, 1, "needs_work high a.go:3"},
		"not streamed":                {sends(`{"choices": [{"message": {"content": ` + string(whole) + `}, "finish_reason": "stop"}]}`), 1, 1, "needs_work high a.go:3"},

		"nothing":                               {says(""), 3, 2, "failed"},
		"empty object":                          {says("{}"), 3, 2, "failed"},
		"null":                                  {says("null"), 3, 2, "failed"},
		"no choices":                            {sends(`{"choices": []}`), 3, 2, "failed"},
		"an empty stream":                       {sends("data: [DONE]\n\n"), 3, 2, "failed"},
		"a refusal":                             {sends(`{"choices": [{"message": {"refusal": "No."}, "finish_reason": "stop"}]}`), 3, 2, "failed"},
		"a filter":                              {func(c *modeltest.Call) { c.Chunk(modeltest.Clean, "content_filter") }, 3, 2, "failed"},
		"an error as 200":                       {func(c *modeltest.Call) { c.Fail(http.StatusOK, "upstream", "it broke") }, 3, 2, "failed"},
		"an error in the stream":                {sends("data: {\"error\":{\"message\":\"it broke\"}}\n\n"), 3, 2, "failed"},
		"cut off, yet whole":                    {func(c *modeltest.Call) { c.Chunk(modeltest.Clean, "length") }, 3, 2, "failed"},
		"cut off after a finding":               {func(c *modeltest.Call) { c.Chunk(strings.TrimSuffix(high, "]}")+`, {"severity": "lo`, "length") }, 3, 2, "failed high a.go:3"},
		"LGTM twice":                            {says(reply("LGTM", none)), 3, 2, "failed"},
		"LGTM, restated":                        {says(reply("LGTM", none), modeltest.Clean), 0, 2, "clean"},
		"a blocker left out of the restatement": {says(reply("LGTM", none, finding("high", "Wrong value")), modeltest.Clean), 1, 2, "needs_work high a.go:3"},
		"a missing statement":                   {says(`{"verdict": "clean", "security": "none found", "findings": []}`), 3, 2, "failed"},
		"needs_work with no finding":            {says(reply("needs_work", none)), 3, 2, "failed"},
		"needs_human with no question":          {says(reply("needs_human", none)), 3, 2, "failed"},
		"an unknown severity":                   {says(reply("needs_work", none, finding("dire", "Wrong value"))), 3, 2, "failed"},

		"No":                             {says(reply("clean", "No"), modeltest.Clean), 0, 2, "clean"},
		"No security-relevant changes.":  {says(reply("clean", "No security-relevant changes."), modeltest.Clean), 0, 2, "clean"},
		"an all-clear in German":         {says(reply("clean", "Keine Probleme gefunden."), modeltest.Clean), 0, 2, "clean"},
		"an all-clear with more to say":  {says(reply("clean", "None found. Das Passwort steht im Log."), high), 1, 2, "needs_work high a.go:3"},
		"an all-clear that stays unsure": {says(reply("clean", "No security-relevant changes.")), 3, 2, "failed"},
		"a problem stated in German":     {says(reply("clean", "Das Passwort steht im Log.")), 1, 2, "needs_work high :0"},
		"a doubt after a restatement":    {says("LGTM", reply("clean", "Keine."), modeltest.Clean), 0, 3, "clean"},
		"a doubt that is never answered": {says(reply("clean", "Keine."), "What?"), 3, 2, "failed"},

		"level and message":              {says(reply("needs_work", none, `{"level": "critical", "message": "It crashes"}`)), 1, 1, "needs_work critical :0"},
		"a wrapped finding":              {says(reply("needs_work", none, `{"finding": `+finding("high", "Wrong value")+`}`)), 1, 1, "needs_work high a.go:3"},
		"a wrapped reply":                {says(`{"review": ` + high + `}`), 1, 1, "needs_work high a.go:3"},
		"findings by another name":       {says(strings.Replace(reply("clean", none, finding("high", "Wrong value")), "findings", "issues", 1)), 1, 1, "needs_work high a.go:3"},
		"a finding beside the reply":     {says(finding("high", "Wrong value") + modeltest.Clean), 1, 1, "needs_work high a.go:3"},
		"an unknown shape":               {says(reply("clean", none, `{"rank": 1, "what": "It crashes"}`)), 3, 2, "failed"},
		"an unknown shape, then clean":   {says(reply("needs_work", none, `{"rank": 1, "what": "It crashes"}`), modeltest.Clean), 3, 2, "failed"},
		"an unknown shape, restated":     {says(reply("needs_work", none, `"It crashes"`), high), 1, 2, "needs_work high a.go:3"},
		"an empty finding":               {says(reply("needs_work", none, `{}`)), 3, 2, "failed"},
		"two verdicts":                   {says(strings.Replace(modeltest.Clean, "{", `{"verdict": "needs_human", `, 1)), 3, 2, "failed"},
		"a question, and a clean object": {says(question + modeltest.Clean), 1, 1, "needs_human"},
		"a question, restated as clean":  {says(strings.TrimSuffix(question, "}"), modeltest.Clean), 1, 2, "needs_human"},
		"a Python dict, then clean":      {says(strings.ReplaceAll(high, `"`, "'"), modeltest.Clean), 3, 2, "failed"},
		"a blocker in prose, then clean": {says("CRITICAL: a.go:3 crashes.", modeltest.Clean), 3, 2, "failed"},
		"a blocker in prose, restated":   {says("CRITICAL: a.go:3 crashes.", high), 1, 2, "needs_work high a.go:3"},
		"findings given twice":           {says(strings.TrimSuffix(high, "}") + `, "findings": []}`), 1, 1, "needs_work high a.go:3"},
		"a German all-clear that stays":  {says(reply("clean", "Keine Probleme gefunden.")), 3, 2, "failed"},
		"a raw tab":                      {says(strings.Replace(high, "var x", "\tvar x", 1)), 1, 1, "needs_work high a.go:3"},
		"a lone backslash":               {says(strings.Replace(high, "It fails.", `\d and \user do not match`, 1)), 1, 1, "needs_work high a.go:3"},
		"the wrong file":                 {says(strings.Replace(high, "a.go", "a.h", 1)), 1, 1, "needs_work high a.go:3"},

		"clean with a high finding":  {says(reply("clean", none, finding("high", "Wrong value"))), 1, 1, "needs_work high a.go:3"},
		"a problem only stated":      {says(reply("clean", "the token is written to the log")), 1, 2, "needs_work high :0"},
		"a problem stated and found": {says(reply("needs_work", "the token is written to the log", finding("medium", "Token written to the log"))), 0, 1, "needs_work medium a.go:3"},
		"None found.":                {says(reply("clean", "None found.")), 0, 1, "clean"},
		"No security issues found":   {says(reply("clean", "No security issues found")), 0, 1, "clean"},
		"medium only":                {says(reply("needs_work", none, finding("medium", "Wrong value"))), 0, 1, "needs_work medium a.go:3"},
		"a blocker with no fields":   {says(reply("needs_work", none, `{"severity": "critical"}`, `{"severity": "low"}`)), 1, 1, "needs_work critical :0"},
	} {
		t.Run(name, func(t *testing.T) {
			p := editedProject(t, c.script)
			r := p.review(c.exit, oneLens...)
			got := string(r.Verdict)
			for _, f := range r.Findings {
				got += fmt.Sprintf(" %s %s:%d", f.Severity, f.File, f.LineStart)
			}
			assert.Equal(t, "result", got, c.want)
			assert.Equal(t, "calls", len(p.server.Readings()), c.calls)
		})
	}
}

func TestOneDefectInFiveWordingsIsOneFinding(t *testing.T) {
	wordings := map[string]string{
		"correctness": finding("medium", "Nil pointer dereference when the user is missing"),
		"security":    finding("critical", "A request for an unknown user dereferences nil"),
		"performance": finding("low", "user may be nil here"),
		"simplicity":  finding("medium", "Missing nil check"),
		"tests":       finding("high", "Panics on an unknown user request"),
	}
	p := editedProject(t, func(c *modeltest.Call) { c.Reply(reply("needs_work", "none found", wordings[c.Lens])) })
	r := p.review(exitHeld)
	assert.Equal(t, "tally", r.Tally, report.Tally{Given: 5, Merged: 4, Kept: 1})
	assert.Equal(t, "finding", fmt.Sprint(r.Findings[0].Severity, r.Findings[0].Lenses), "critical[correctness performance security simplicity tests]")
}

func TestAStatementJoinsAnotherLenssFinding(t *testing.T) {
	p := editedProject(t, func(c *modeltest.Call) {
		if c.Lens == "security" {
			c.Reply(reply("needs_work", "none found", finding("high", "Token written to the log")))
		} else {
			c.Reply(reply("clean", "the token is written to the log"))
		}
	})
	assert.Equal(t, "tally", p.review(exitHeld).Tally, report.Tally{Given: 5, Merged: 4, Kept: 1})
}

func TestAModelsTextIsInertInEveryFormat(t *testing.T) {
	hostile, _ := json.Marshal("\x1b[2J\u009b31m\u202e <script>alert(1)</script> @everyone ![x](http://127.0.0.1/x.png) ##[error]a\n::error::b\n```\n::warning::c")
	p := editedProject(t, says(reply("needs_work", "none found",
		fmt.Sprintf(`{"severity": "high", "line_start": 1, "file": %[1]s, "category": %[1]s, "title": %[1]s, "detail": %[1]s, "evidence": %[1]s, "suggestion": %[1]s}`, hostile))))
	first := p.want(exitHeld, "review", "--lens", "correctness")
	outputs := []string{first.stdout + first.stderr, p.want(exitHeld, "gate").stdout, p.want(0, "show", "--brief").stdout}
	for _, format := range []string{"json", "sarif", "markdown"} {
		outputs = append(outputs, p.want(0, "show", "--format", format).stdout)
	}
	for _, out := range outputs {
		assert.Contains(t, out, "alert(1)")
		assert.Lacks(t, out, "\x1b", "\u009b", "\u202e", "##[")
		for line := range strings.Lines(out) {
			if strings.HasPrefix(strings.TrimSpace(line), "::") {
				t.Errorf("a workflow command: %s", line)
			}
		}
	}
	parts := strings.Split(outputs[len(outputs)-1], "``````")
	assert.Equal(t, "parts around the evidence", len(parts), 3)
	assert.Lacks(t, parts[0]+parts[len(parts)-1], "<script>", "@everyone", "![x]", "http://")
}
