package linters_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/collect"
	"github.com/lensgate/lensgate/internal/review/evidence"
	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/internal/review/linters"
	"github.com/lensgate/lensgate/internal/review/mask"
	"github.com/lensgate/lensgate/internal/review/rules"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/gittest"
)

const (
	oldGo, newGo = "package pay\n\nimport \"os\"\n\nfunc Old() {\n\tos.Remove(\"old\")\n}\n", "\nfunc New() {\n\tos.Remove(\"new\")\n}\n"
	oldPy, newPy = "import os\n", "import sys\nimport json  # noqa: F401\n"
	oldJS        = "var old = 1;\n"
	newJS        = "var unused = 2;\nif (old == 3) { old = 4; }\ndebugger; // eslint-disable-line no-debugger\nvar stale;\n"
)

// shop returns a change that adds lines to three old files, and adds three files.
func shop(t testing.TB) *evidence.Code {
	r := gittest.New(t)
	r.Commit("svc/pay/pay.go", oldGo, "py/my jobs/run.py", oldPy, "web/src/é x/app.js", oldJS, "main.go", "a\n", "tool/main.go", "a\n")
	r.Commit("svc/pay/pay.go", oldGo+newGo, "py/my jobs/run.py", oldPy+newPy, "web/src/é x/app.js", oldJS+newJS,
		"svc/main.go", "a\n", "100%41.go", "a\n",
		"a.ipynb", "{\n\"cells\": [{\"cell_type\": \"code\", \"source\": [\"print(y)\"]}]\n}\n")
	repo, err := git.Open(t.Context(), r.Dir, r.Env)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(repo.Close)
	source := repo.Commits(repo.Commit(t.Context(), "HEAD~1"), repo.Commit(t.Context(), "HEAD"))
	all := func(*diff.File) bool { return true }
	change, err := collect.From(t.Context(), source.Collect, collect.Options{Wanted: all, Watched: all})
	if err != nil {
		t.Fatal(err)
	}
	return evidence.New(change, mask.New(nil, rules.Builtin{}.Secrets), nil, nil)
}

func take(t *testing.T, code *evidence.Code, log linters.Log, text string) linters.Import {
	t.Helper()
	runs, err := linters.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	log.Runs, log.Name = runs, "x.sarif"
	imports, err := linters.Take([]linters.Log{log}, code, []string{"security"})
	if err != nil {
		t.Fatal(err)
	}
	got := imports[0]
	assert.Equal(t, "results", got.Kept+got.Elsewhere+got.Suppressed+got.Unplaced, got.Results)
	return got
}

func places(taken linters.Import) string {
	var all []string
	for _, f := range taken.Findings {
		all = append(all, fmt.Sprintf("%s:%d", f.File, f.LineStart))
	}
	return strings.Join(all, " ")
}

func TestRealToolsResultsAreKeptOnChangedLines(t *testing.T) {
	code := shop(t)
	const errcheck = "high svc/pay/pay.go:10 [golangci-lint] errcheck: Error return value of `os.Remove` is not checked | os.Remove(\"new\")\n"
	for name, want := range map[string]string{
		"golangci-lint":        errcheck,
		"golangci-lint-stdout": errcheck,
		"ruff":                 "high py/my jobs/run.py:2 [ruff] F401: `sys` imported but unused | import sys\n",
		"eslint": "high web/src/é x/app.js:2 [ESLint] no-unused-vars: 'unused' is assigned a value but never used. | var unused = 2;\n" +
			"high web/src/é x/app.js:5 [ESLint] no-unused-vars: 'stale' is defined but never used. | var stale;\n" +
			"medium web/src/é x/app.js:3 [ESLint] eqeqeq: Expected '===' and instead saw '=='. | if (old == 3) { old = 4; }\n",
	} {
		for _, root := range []string{"/builds/shop", "/home/someone/else"} {
			taken, got := take(t, code, linters.Log{Root: root}, sample(t, name)), ""
			for _, f := range taken.Findings {
				got += fmt.Sprintf("%s %s:%d %s %s | %s\n", f.Severity, f.File, f.LineStart, f.Lenses, f.Title, f.Evidence)
			}
			assert.Equal(t, name, got, want)
			assert.Equal(t, "warnings", len(taken.Warnings), 0)
		}
	}
}

func TestAPathIsPlacedOrWarnedOf(t *testing.T) {
	code := shop(t)
	const pay, bases = "svc/pay/pay.go:10", `, "originalUriBaseIds": {"S": {"uri": "svc/", "uriBaseId": "R"}, "R": {"uri": "file:///ci/"}}`
	for _, c := range []struct {
		uri           string
		line          int
		folder        string
		want, warning string
	}{
		{uri: "./svc/pay/pay.go", line: 10, want: pay},
		{uri: `svc\pay\pay.go`, line: 10, want: pay},
		{uri: `D:\a\shop\svc\pay\pay.go`, line: 10, want: pay},
		{uri: "file:///D:/a/shop/svc/pay/pay.go", line: 10, want: pay},
		{uri: "file://localhost/repo/svc/pay/pay.go", line: 10, want: pay},
		{uri: "../svc/pay/pay.go", line: 10, want: pay},
		{uri: "svc/pay/pay.go", line: 6},
		{uri: "svc/pay/pay.go", want: "svc/pay/pay.go:0"},
		{uri: "100%41.go", line: 1, want: "100%41.go:1"},
		{uri: "100%2541.go", line: 1, want: "100%41.go:1"},
		{uri: "main.go", line: 1, folder: "svc", want: "svc/main.go:1"},
		{uri: "/repo/node_modules/main.go", line: 1},
		{uri: "main.go", line: 1, warning: "main.go and not svc/main.go"},
		{uri: "/src/pay.go", line: 10, want: pay, warning: "took: /src/pay.go to be svc/pay/pay.go"},
		{uri: "other/pay.go", line: 10, warning: "1 result(s) are in no file of the repository, and were left out: other/pay.go (medium: Bad)"},
		{uri: "", warning: "no location"},
		{uri: "svc/pay/pay.go", line: 90, warning: "other code than is reviewed"},
	} {
		taken := take(t, code, linters.Log{Root: "/repo", Folders: []string{c.folder}}, logOf("", "", resultAt(c.uri, c.line, "")))
		warnings := strings.Join(taken.Warnings, "\n")
		if places(taken) != c.want || !strings.Contains(warnings, c.warning) || (warnings == "") != (c.warning == "") {
			t.Errorf("%+v: got %q, %q", c, places(taken), warnings)
		}
	}
	based := strings.Replace(resultAt("main.go", 1, ""), `{"uri"`, `{"uriBaseId": "S", "uri"`, 1)
	assert.Equal(t, "places", places(take(t, code, linters.Log{}, logOf("", bases, based))), "svc/main.go:1")
	// The other path shows that the tool did not run at the root.
	both := logOf("", "", resultAt("main.go", 1, ""), resultAt("pay/pay.go", 6, ""))
	assert.Equal(t, "places", places(take(t, code, linters.Log{}, both)), "svc/main.go:1")
}

func TestResultsOnAMergeWithANewerBaseAreMovedBack(t *testing.T) {
	code := shop(t)
	checkout := func(text string) linters.Log {
		return linters.Log{Checkout: func(path string) []byte { return map[string][]byte{"svc/pay/pay.go": []byte(text)}[path] }}
	}
	merged := checkout(oldGo + "\nfunc Newer() {\n\tos.Remove(\"newer\")\n}\n" + newGo)
	taken := take(t, code, merged, logOf("", "", resultAt("svc/pay/pay.go", 10, ""), resultAt("svc/pay/pay.go", 14, "")))
	assert.Equal(t, "places", places(taken), "svc/pay/pay.go:10")
	assert.Equal(t, "elsewhere", taken.Elsewhere, 1)
	assert.Contains(t, take(t, code, checkout(oldGo), logOf("", "")).Warnings[0], "other code than is reviewed")
}

func TestAToolsTextIsMaskedAndItsNameIsNoLenss(t *testing.T) {
	secret := "ghp_" + "R8kq2LmZx7Vb4NcT1yWd9HsJ6fPa3UeG5oXi"
	text := logOf("", "", resultAt("svc/main.go", 1, ""), resultAt("nowhere.go", 1, ""))
	text = strings.NewReplacer("Bad", "Found "+secret, `"lint"`, `"Security"`).Replace(text)
	taken := take(t, shop(t), linters.Log{}, text)
	assert.Equal(t, "title", taken.Findings[0].Title, "R1: Found "+mask.Mark)
	assert.Equal(t, "tool", taken.Tool, "Security (linter)")
	assert.Lacks(t, fmt.Sprint(taken), secret)
}

func TestAFloodIsCountedAndStillBlocks(t *testing.T) {
	const mostKept = 300
	var results []string
	for range mostKept + 5 {
		results = append(results, resultAt("svc/main.go", 1, ""), resultAt("svc/main.go", 1, `, "level": "error"`))
	}
	findings := take(t, shop(t), linters.Log{}, logOf("", "", results...)).Findings
	assert.Equal(t, "findings", len(findings), mostKept+1)
	assert.Contains(t, findings[mostKept].Title, "310 more results")
	assert.Equal(t, "blocks", findings[mostKept].Blocks(), true)
}

func TestAFileThatRuffCannotParseBlocksWhereverTheErrorIs(t *testing.T) {
	text := logOf("", "", resultAt("py/my jobs/run.py", 1, ""))
	text = strings.NewReplacer(`"lint"`, `"ruff"`, "R1", "invalid-syntax").Replace(text)
	assert.Equal(t, "places", places(take(t, shop(t), linters.Log{}, text)), "py/my jobs/run.py:1")
}

func TestACheckoutThatLacksANewFileIsOtherCode(t *testing.T) {
	log := linters.Log{Checkout: func(path string) []byte { return map[string][]byte{"svc/main.go": {}}[path] }}
	assert.Equal(t, "foreign", fmt.Sprint(take(t, shop(t), log, logOf("", "")).Foreign), "[svc/main.go]")
}

func TestRuffsResultsInANotebookAreAboutTheWholeFile(t *testing.T) {
	text := strings.Replace(logOf("", "", resultAt("a.ipynb", 1, "")), `"lint"`, `"ruff"`, 1)
	assert.Equal(t, "places", places(take(t, shop(t), linters.Log{}, text)), "a.ipynb:0")
}
