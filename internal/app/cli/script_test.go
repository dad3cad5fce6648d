package cli

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/browsertest"
	"github.com/lensgate/lensgate/internal/testkit/gittest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
)

var chromium browsertest.Browser

func TestMain(m *testing.M) {
	testscript.Main(suite{m}, map[string]func(){"lensgate": func() { os.Exit(Main()) }})
}

// A suite closes the browser after the tests, since testscript.Main never returns.
type suite struct{ *testing.M }

func (s suite) Run() int {
	defer chromium.Close()
	return s.M.Run()
}

// TestScripts runs the transcripts in testdata/script. Each starts in $WORK/repo,
// on the branch topic, cut from a first commit on main of the files under repo/.
//
// The model answers by modeltest.ByMarks. It fails a lens while $WORK/fail-LENS
// exists, and hangs while $WORK/hang-LENS does. The last lens's prompt is in $WORK/prompt.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			server := modeltest.Start(func(c *modeltest.Call) { answerByFiles(env.WorkDir, c) })
			env.Defer(server.Close)
			env.Values["server"] = server
			env.Cd = filepath.Join(env.WorkDir, "repo")
			env.Vars = append(append(env.Vars, gittest.Identity()...),
				"HOME="+env.WorkDir, "OPENAI_BASE_URL="+server.URL+"/v1", "LENSGATE_MODEL=gpt-4.1")
			return startRepository(env)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "calls": calls, "write": write, "commit": commit, "capture": capture, "await": await,
		},
	})
}

func startRepository(env *testscript.Env) error {
	if err := os.MkdirAll(env.Cd, 0o777); err != nil {
		return err
	}
	cmd := exec.Command("sh", "-c", "git init -q -b main && git add -A && git commit -q --allow-empty -m First && git checkout -q -b topic")
	cmd.Dir, cmd.Env = env.Cd, append(gittest.Quick(), env.Vars...)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func answerByFiles(dir string, c *modeltest.Call) {
	if c.Lens != "check" {
		_ = os.WriteFile(filepath.Join(dir, "prompt"), []byte(c.Prompt), 0o666)
	}
	for exists(filepath.Join(dir, "hang-"+c.Lens)) && c.Request.Context().Err() == nil {
		_ = os.WriteFile(filepath.Join(dir, "hanging"), nil, 0o666)
		time.Sleep(10 * time.Millisecond)
	}
	if exists(filepath.Join(dir, "fail-"+c.Lens)) {
		c.Fail(http.StatusForbidden, "", "scripted failure")
		return
	}
	byMarks(c)
}

// exits CODE COMMAND... runs a command, which must end with that code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit %d, want %s", code, args[0])
	}
}

// calls N checks how many calls the model has had in all.
func calls(ts *testscript.TestScript, _ bool, args []string) {
	if n := len(ts.Value("server").(*modeltest.Server).Readings()); strconv.Itoa(n) != args[0] {
		ts.Fatalf("%d calls, want %s", n, args[0])
	}
}

// write FILE LINE... replaces a file.
func write(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(args[0])), 0o777))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Join(args[1:], "\n")+"\n"), 0o666))
}

// commit [FILE LINE...] writes a file, and commits everything.
func commit(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) > 0 {
		write(ts, false, args)
	}
	ts.Check(ts.Exec("sh", "-c", "git add -A && git commit -q -m Work"))
}

// capture NAME REGEXP sets a variable to the first group matched in stdout.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	m := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if m == nil {
		ts.Fatalf("no match for %s", args[1])
	}
	ts.Setenv(args[0], m[1])
}

// await FILE waits for a file to exist.
func await(ts *testscript.TestScript, _ bool, args []string) {
	if !assert.Eventually(func() bool { return exists(ts.MkAbs(args[0])) }) {
		ts.Fatalf("%s never appeared", args[0])
	}
}
