//go:build unix

package cli

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/report"
)

// commandProject has no key and no model's name. Its command keeps each prompt in a
// folder, under the call's number, and prints the reply of that number or else the last.
func commandProject(t *testing.T, replies ...string) (p *project, folder string) {
	p, folder = editedProject(t, nil), t.TempDir()
	files := map[string]string{
		"last": replies[len(replies)-1],
		"model": `#!/bin/sh
cd "$(dirname "$0")" && echo "$LENSGATE_CALL $*" >>calls
n=$(grep -c '' calls)
cat >"prompt$n"
cat "reply$n" 2>/dev/null || cat last`,
	}
	for i, text := range replies {
		files["reply"+strconv.Itoa(i+1)] = text
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	p.Env = append(p.Env, "OPENAI_API_KEY=", "LENSGATE_MODEL=")
	// Through the shell, since a file that a parallel test's fork still has open cannot be run.
	p.ownConfig("model: {api: command, command: [sh, " + folder + "/model, --quiet]}")
	return p, folder
}

func readText(t *testing.T, folder, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestACommandReviewsThroughRestatingAndTheSecondCheck(t *testing.T) {
	look := strings.NewReplacer(
		`"stands"`, `"look"`, "[]", `[{"tool": "read_old", "path": "a.go", "query": "", "line": 1}]`,
	).Replace(modeltest.Stands)
	blocker := reply("needs_work", "none found", finding("high", "Wrong value"))
	p, folder := commandProject(t, "Looks wrong to me.", blocker, look, modeltest.Stands)

	r := p.review(exitHeld, oneLens...)
	assert.Equal(t, "model", r.Model, "command:sh")
	assert.Equal(t, "check", r.Findings[0].Check.Result, report.Stands)
	assert.Equal(t, "calls and their arguments", readText(t, folder, "calls"),
		"correctness --quiet\ncorrectness --quiet\ncheck --quiet\ncheck --quiet\n")
	assert.Contains(t, readText(t, folder, "prompt1"), "var x = 2", `"data_integrity"`)
	assert.Contains(t, readText(t, folder, "prompt2"), "var x = 2", "## Your earlier reply\n\nLooks wrong to me.")
	assert.Contains(t, readText(t, folder, "prompt4"), look, "## The response to your reply")
	assert.Equal(t, "requests to a server", len(p.server.Calls()), 0)
}

func TestACommandsCostIsUnknownWhateverItIsCalled(t *testing.T) {
	p, _ := commandProject(t, modeltest.Clean)
	for _, name := range []string{"", "gpt-4.1"} {
		p.Env = append(p.Env, "LENSGATE_MODEL="+name)
		assert.Equal(t, "priced", p.review(exitPass, oneLens...).Plan.Priced, false)
		assert.Lacks(t, p.want(exitPass, "review", "--fresh").stdout, "$0")
		p.refused([]string{"review", "--fresh", "--max-spend", "5"}, "is not known", "model.input_price")
	}
	p.Write(".lensgate.yml", "model: {input_price: 0, output_price: 0}")
	p.review(exitPass, "--max-spend", "0")
}

func TestACommandIsNeverFoundInTheRepository(t *testing.T) {
	p := editedProject(t, nil)
	marker := filepath.Join(t.TempDir(), "ran")
	p.Write("bin/planted", "#!/bin/sh\n: >"+marker)
	if err := os.Chmod(filepath.Join(p.Dir, "bin/planted"), 0o777); err != nil {
		t.Fatal(err)
	}
	link := filepath.Join(t.TempDir(), "bin")
	if err := os.Symlink(p.Dir+"/bin", link); err != nil {
		t.Fatal(err)
	}
	p.Env = append(p.Env, "PATH="+strings.Join([]string{"bin", "", p.Dir + "/bin", link, os.Getenv("PATH")}, ":"))

	for command, want := range map[string]string{
		"[planted]":      "not on the PATH outside the repository",
		"[bin/planted]":  "a relative path",
		"planted":        "cannot be run",
		"./bin/planted":  "cannot be run",
		"[env, planted]": "cannot be run",
	} {
		p.ownConfig("model: {command: " + command + "}")
		o := p.run("review", "--lens", "correctness")
		assert.Contains(t, o.stdout+o.stderr, want)
	}
	p.Env = append(p.Env, "TMPDIR="+p.Dir+"/bin")
	p.refused([]string{"review"}, "TMPDIR")
	if _, err := os.Stat(marker); err == nil {
		t.Error("the repository's program ran")
	}
}

func TestAnotherCommandOfTheSameNameReadsAgain(t *testing.T) {
	p, folder := commandProject(t, modeltest.Clean)
	calls := func() int {
		return decode(t, p.want(exitPass, "review", "--lens", "correctness", "--format", "json").stdout).Usage.Calls
	}
	assert.Equal(t, "first and again", [2]int{calls(), calls()}, [2]int{1, 0})
	p.ownConfig("model: {api: command, command: [sh, " + folder + "/model, --larger]}")
	assert.Equal(t, "with other arguments", calls(), 1)
}
