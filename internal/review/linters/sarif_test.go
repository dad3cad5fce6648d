package linters_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/review/linters"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

// The samples are what golangci-lint 2.15, ruff 0.17 and ESLint 10.17 wrote about the files in
// linters_test.go, each run in its own subfolder. The root is renamed, and ruff's help texts are left out.
func sample(t testing.TB, name string) string {
	data, err := os.ReadFile(filepath.Join("testdata", name+".sarif"))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// logOf returns a log of the tool "lint". more has further members of its driver and its run.
func logOf(driver, more string, results ...string) string {
	return fmt.Sprintf(`{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint" %s}} %s, "results": [%s]}]}`,
		driver, more, strings.Join(results, ","))
}

func resultAt(uri string, line int, more string) string {
	return fmt.Sprintf(`{"ruleId": "R1", "message": {"text": "Bad"}, "locations": [{"physicalLocation":
		{"artifactLocation": {"uri": %q}, "region": {"startLine": %d}}}] %s}`, uri, line, more)
}

func TestABrokenFileIsNeverACleanOne(t *testing.T) {
	whole := sample(t, "eslint")
	for text, want := range map[string]string{
		" \n":                                  "it is empty",
		whole[:len(whole)/2]:                   "cut off",
		whole + whole[:len(whole)/2]:           "cut off",
		"> npm run lint\n" + whole:             "not JSON",
		`[{"filePath": "a.js"}]`:               "not SARIF",
		`{"Issues": []}`:                       "no SARIF runs",
		"null":                                 "no SARIF runs",
		`{"version": "1.0.0", "runs": []}`:     "only SARIF 2.1.0",
		`{"runs": [{"results": []}]}`:          "does not name its tool",
		sample(t, "eslint-failed"):             "ESLint says that it failed (Parsing error",
		sample(t, "golangci-lint-failed"):      "none of its linters ran",
		strings.Repeat(" ", linters.MaxSize+1): "over 50 MB",

		`{"runs": [{"tool": {"driver": {"name": "lint"}}}]}`:     "no list of results",
		logOf("", "", resultAt("a.go", 1, `, "level": "fatal"`)): `has the level "fatal"`,
	} {
		if _, err := linters.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}

func TestALevelIsTheResultsOwnOrElseItsRules(t *testing.T) {
	const rules = `, "rules": [{"id": "R0", "defaultConfiguration": {"level": "note"}}, {"id": "R1", "defaultConfiguration": {"level": "error"}}]`
	const override = `, "invocations": [{"ruleConfigurationOverrides": [{"descriptor": {"index": 1}, "configuration": {"level": "note"}}]}]`
	for _, c := range []struct{ driver, run, result, want string }{
		{"", "", "", "medium"},
		{rules, "", "", "high"},
		{rules, "", `, "ruleIndex": 0`, "high"},
		{rules, "", `, "ruleIndex": 7`, "high"},
		{rules, "", `, "ruleId": "", "ruleIndex": 0`, "low"},
		{rules, "", `, "level": "Warning"`, "medium"},
		{rules, "", `, "kind": "informational"`, "nit"},
		{rules, override, "", "low"},
		{`}, "extensions": [{"name": "pack"` + rules + `}], "x": {"y": 1`, "", "", "high"},
		{rules, "", `, "suppressions": []`, "high"},
		{rules, "", `, "suppressions": [{"status": "rejected"}]`, "high"},
		{rules, "", `, "suppressions": [{"status": "underReview"}]`, "high"},
		{rules, "", `, "suppressions": [{"kind": "inSource"}]`, "suppressed"},
		{rules, "", `, "kind": "pass"`, "suppressed"},
		{rules, "", `, "baselineState": "absent"`, "suppressed"},
	} {
		runs, err := linters.Parse([]byte(logOf(c.driver, c.run, resultAt("a.go", 1, c.result))))
		if err != nil {
			t.Fatal(err)
		}
		got := "suppressed"
		if runs[0].Suppressed == 0 {
			got = string(runs[0].Results[0].Severity)
		}
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestAMessageMayBeItsRulesWithArguments(t *testing.T) {
	runs, err := linters.Parse([]byte(logOf(`, "rules": [{"id": "R1", "messageStrings": {"m": {"text": "{0} is not {{used}}"}}}]`, "",
		`{"ruleId": "R1", "message": {"id": "m", "arguments": ["x"]}}`)))
	if err != nil {
		t.Fatal(err)
	}
	assert.Equal(t, "message", runs[0].Results[0].Message, "x is not {used}")
}

func FuzzParse(f *testing.F) {
	seeded.Corpus(f, sample(f, "golangci-lint-stdout"), sample(f, "ruff"), logOf("",
		`, "originalUriBaseIds": {"A": {"uri": "a/", "uriBaseId": "A"}}, "artifacts": [{"location": {"uri": "C:\\x", "uriBaseId": "A"}}]`,
		`{"ruleIndex": 0, "locations": [{"physicalLocation": {"artifactLocation": {"index": 0}}}]}`))
	code := shop(f)
	f.Fuzz(func(t *testing.T, text string) {
		runs, err := linters.Parse([]byte(text))
		if (err == nil) != (len(runs) > 0) {
			t.Fatalf("%+v, %v", runs, err)
		}
		if err != nil {
			return
		}
		for _, f := range take(t, code, linters.Log{Root: "/builds/shop"}, text).Findings {
			if f.Severity == "" || f.Title == "" || f.LineEnd < f.LineStart || code.Change.File(f.File) == nil {
				t.Errorf("%+v", f)
			}
		}
	})
}
