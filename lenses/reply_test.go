package lenses

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/report"
)

const (
	high = `{"severity": "high", "file": "a.go", "title": "Crash"}`
	low  = `{"severity": "low", "file": "a.go", "title": "Typo"}`
	read = `"lookups": [{"tool": "read", "path": "a.go"}]`
)

// answer makes a reply with a verdict, two all-clears and any further members.
func answer(verdict string, members ...string) string {
	start := fmt.Sprintf(`{"verdict": %q, "security": "none", "data_integrity": "none"`, verdict)
	return strings.Join(append([]string{start}, members...), ", ") + "}"
}

func findings(list ...string) string { return `"findings": [` + strings.Join(list, ", ") + "]" }

// outline reads a reply, and lists what it held: the verdict, the findings' titles, and so on.
func outline(text string) (string, error) {
	reply, err := ReadReply(text)
	parts := []string{string(reply.Verdict), reply.Question}
	for _, f := range reply.Findings {
		parts = append(parts, f.Title)
	}
	for _, l := range reply.Lookups {
		parts = append(parts, "lookup:"+l.Path)
	}
	for _, s := range reply.Doubtful {
		parts = append(parts, "doubt:"+s.Category)
	}
	for _, id := range reply.Resolved {
		parts = append(parts, "resolved:"+id)
	}
	if reply.Unreadable != 0 {
		parts = append(parts, fmt.Sprint("unreadable:", reply.Unreadable))
	}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " "), err
}

func TestAnUntidyReplyIsReadWhole(t *testing.T) {
	clean, blocked := answer("clean"), answer("needs_work", findings(high))
	question := answer("needs_human", `"decision": "Public?"`)
	doubtful := strings.Replace(clean, "none", "No.", 1)
	for name, c := range map[string]struct{ text, want string }{
		"after reasoning":          {"\n<think>" + blocked + "</think>" + clean, "clean"},
		"after prose with braces":  {"In f() { x } and {1}: " + blocked, "needs_work Crash"},
		"wrapped three times":      {`{"a": {"b": {"c": ` + blocked + `}}}`, "needs_work Crash"},
		"one finding for a list":   {answer("needs_work", `"finding": `+high), "needs_work Crash"},
		"a wrapped finding":        {answer("needs_work", findings(`{"finding": `+high+`}`)), "needs_work Crash"},
		"two lists":                {answer("needs_work", findings(high), `"issues": [`+low+`]`), "needs_work Crash Typo"},
		"under another name":       {answer("clean", `"notes": [`+low+`, 1]`), "clean Typo"},
		"deep in another member":   {answer("clean", `"a": {"b": {"c": {"d": `+high+`}}}`), "clean Crash"},
		"a level and a message":    {answer("clean", `"note": {"level": "high", "message": "Crash"}`), "clean Crash"},
		"a quoted log record":      {`{"level": "error", "message": "Failed"} {"level": "high"} {"title": "T"}` + clean, "clean"},
		"blank findings":           {answer("clean", findings(`{}`, `null`, `"None."`, `{"title": "", "line": 0}`)), "clean"},
		"a raw tab at the start":   {"{\"note\": \"\t\", " + clean[1:], "clean"},
		"a raw tab in the middle":  {answer("clean", "\"note\": \"\t\"", `"a": 1, "b": 2`), "clean"},
		"a raw tab at the end":     {answer("clean", "\"note\": \"\t\""), "clean"},
		"a member repeated":        {answer("clean", `"verdict": "clean"`), "clean"},
		"a finding beside it":      {high + clean, "clean Crash"},
		"an earlier blocker":       {answer("needs_work", findings(high, low)) + clean, "clean Crash"},
		"an earlier question":      {question + clean, "needs_human Public?"},
		"an earlier doubt":         {doubtful + clean, "clean doubt:security"},
		"a question":               {question, "needs_human Public?"},
		"a decision with no need":  {answer("clean", `"decision": "Merge it"`), "clean"},
		"clean, with a lookup":     {answer("clean", read), "clean lookup:a.go"},
		"needs work, and a lookup": {answer("needs_work", findings(high), read), "needs_work Crash"},
		"resolved findings":        {answer("clean", `"resolved": ["0123abcd", "no id"]`), "clean resolved:0123abcd"},
	} {
		got, err := outline(c.text)
		assert.Equal(t, name, got, c.want)
		assert.Equal(t, name+": error", err, nil)
	}
}

func TestAnIncompleteReplyHasNoVerdictAndKeepsWhatItFound(t *testing.T) {
	clean := answer("clean", `"resolved": ["0123abcd"]`)
	const ratedTwice = `{"severity": "high", "severity": "low"}`
	cutOff := `{"findings": [` + high
	for name, c := range map[string]struct{ text, problem, want string }{
		"empty":                   {" \n", "was empty", ""},
		"endless reasoning":       {`<think>"severity": "high"` + clean, "no JSON object", ""},
		"a blocker in prose":      {"CRITICAL: it crashes", "no JSON object", "unreadable:1"},
		"a blocker beside it":     {"HIGH: it crashes" + answer("LGTM"), `"LGTM"`, "unreadable:1"},
		"cut after a finding":     {cutOff, "cut off", "Crash"},
		"cut inside a finding":    {cutOff + `, {"severity": "lo`, "cut off", "Crash unreadable:1"},
		"cut inside another item": {cutOff + `, "lo`, "cut off", "Crash"},
		"a raw tab, and cut":      {strings.Replace(cutOff, "Crash", "Crash\t", 1), "cut off", "Crash"},
		"wrapped four times":      {`{"a": {"b": {"c": {"d": ` + clean + `}}}}`, "no JSON object", ""},
		"a finding too deep":      {answer("clean", `"a": `+strings.Repeat(`{"b": `, 9)+high+strings.Repeat("}", 9)), "a severity", "unreadable:1"},
		"a list after the reply":  {clean + "{" + findings() + "}", "the verdict was", ""},
		"no closing brace":        {strings.TrimSuffix(clean, "}"), "cut off", ""},
		"two verdicts":            {answer("clean", `"verdict": "needs_work"`, `"security": "none"`), "malformed", ""},
		"no security":             {`{"verdict": "clean", "data_integrity": "none"}`, "statement was missing", ""},
		"no data integrity":       {`{"verdict": "clean", "security": "none"}`, "statement was missing", ""},
		"an unknown severity":     {answer("clean", findings(`{"severity": "dire"}`, low)), "a severity", "Typo unreadable:1"},
		"two severities":          {answer("clean", findings(ratedTwice)), "a severity", "unreadable:1"},
		"prose for a finding":     {answer("clean", findings(`"It crashes"`, `7`)), "a severity", "unreadable:2"},
		"no finding":              {answer("needs_work"), "no finding", ""},
		"no question":             {answer("needs_human"), "no question", "unreadable:1"},
		"an empty draft":          {answer("needs_work") + clean, "second object", "unreadable:1"},
		"a lookup":                {answer("look", read), "gave no answer", "lookup:a.go"},
		"a lookup of nothing":     {answer("look"), "at nothing", ""},
		"a lookup, then answers":  {answer("look", read) + clean + clean, "gave no answer", "lookup:a.go"},
		"a lookup, then a fault":  {answer("clean", read) + answer("LGTM"), `"LGTM"`, ""},
	} {
		got, err := outline(c.text)
		assert.Equal(t, name, got, c.want)
		assert.Contains(t, name+": "+fmt.Sprint(err), c.problem)
	}
}

func TestCodeThatIsQuotedWithoutEscapesIsKept(t *testing.T) {
	finding := "{\"severity\": \"high\", \"evidence\": \"\tif x { // \\d \\\"q\\\" \\u00e9\n\t}}}\n\"}"
	text := `A 5" disk: ` + answer("needs_work", findings(finding), "\n\"note\": \"\t\"") + ` 5" ` + answer("clean")
	reply, err := ReadReply(text)
	if err != nil || len(reply.Findings) != 1 {
		t.Fatalf("%+v, %v", reply, err)
	}
	assert.Equal(t, "evidence", reply.Findings[0].Evidence, "\tif x { // \\d \"q\" é\n\t}}}")
}

func TestEscapingChangesOnlyTheStringsOfObjects(t *testing.T) {
	text := "\"\t {\"a\": {\"b\": \"{ \t\"},\n\"c\": \"\t\"} \"\t"
	assert.Equal(t, "escaped", escapeStrings(text), "\"\t {\"a\": {\"b\": \"{ \\u0009\"},\n\"c\": \"\\u0009\"} \"\t")
}

func TestAFindingsFieldsAreReadInAnyUsualForm(t *testing.T) {
	for members, want := range map[string]report.Finding{
		`"line": "L12-14"`:                       {LineStart: 12, LineEnd: 14},
		`"lineStart": 9, "Line-End": 3`:          {LineStart: 9, LineEnd: 9},
		`"title": " ", "summary": ["A", "B"]`:    {Title: "A\nB"},
		`"evidence": "  x  ", "fix": "\n a\n b"`: {Evidence: "x", Suggestion: " a\n b"},
		`"replacement": "\ta\r\n\tb\r\n"`:        {Replacement: "\ta\n\tb"},
		`"replacement": ["\ta", "b "]`:           {Replacement: "\ta\nb "},
		`"replacement": " \n"`:                   {},
		`"replacement": {"a": 1}`:                {},
		`"repeats": "#0123ABCD"`:                 {Repeats: "0123abcd"},
	} {
		want.Severity = report.High
		got, ok := readFinding([]byte(`{"severity": "Major", ` + members + `}`))
		if !ok || !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", members, got, want)
		}
	}
}

func TestOnlyAFindingAboutTheSameProblemCoversAStatement(t *testing.T) {
	const title = `"title": "The token is written to the log"`
	for finding, covered := range map[string]bool{
		`"severity": "high", "category": "security", "title": "Other"`:                        true,
		`"severity": "high", "category": "tests", "title": "Other"`:                           false,
		`"severity": "high", ` + title:                                                        true,
		`"severity": "low", "file": "a.go", ` + title:                                         true,
		`"severity": "low", ` + title:                                                         false,
		`"severity": "low", "file": "a.go", "detail": "The token is written to the log"`:      false,
		`"severity": "low", "file": "a", "title": "Token in a log", "evidence": "log(token)"`: true,
	} {
		text := answer("needs_work", findings("{"+finding+"}"))
		reply, _ := ReadReply(strings.Replace(text, "none", "the token is written to the log", 1))
		assert.Equal(t, finding, len(reply.Doubtful) == 0, covered)
	}
}

func TestTheSecondCheckRefutesOnlyInAWholeReplyWithAReason(t *testing.T) {
	const refuted = `{"verdict": "Refuted", "reason": "Guarded", "file": "a.go", "line": "L3", "quote": "if ok"}`
	for text, want := range map[string]string{
		refuted:                           "&{refuted Guarded a.go 3 if ok} [] <nil>",
		refuted + `{"verdict": "stands"}`: "&{stands   0 } [] <nil>",
		`{"verdict": "needs_work", "reason": "R"}`: "&{stands R  0 } [] <nil>",

		`{"verdict": "look", ` + read + `}`:                           "<nil> [{read a.go  0}] <nil>",
		`{"verdict": "look", "lookups": {"tool": "Read", "line": 3}}`: "<nil> [{read   3}] <nil>",

		`{"verdict": "look", "lookups": "a.go"}`: "<nil> [] it asked to look, but at nothing",
		`{"verdict": "refuted"}`:                 "<nil> [] its refutation gave no reason",
		`{"verdict": "clean"}`:                   `<nil> [] its verdict was "clean", not look, stands or refuted`,
		strings.TrimSuffix(refuted, "}"):         "<nil> [] its reply held no whole JSON object with a verdict",
	} {
		assert.Equal(t, text, fmt.Sprint(ReadCheck(text)), want)
	}
}

func TestTheLastLookupResultsAskForADecision(t *testing.T) {
	assert.Contains(t, CheckResults([]string{"a"}, true), "last lookup")
	assert.Lacks(t, CheckResults([]string{"a"}, false), "last lookup")
}
