//go:build linux

package action

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
	"gopkg.in/yaml.v3"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/githubtest"
	"github.com/lensgate/lensgate/internal/testkit/gittest"
	"github.com/lensgate/lensgate/internal/testkit/toolstest"
)

const root = "../../.."

// documented returns the workflows in the manual.
func documented(t *testing.T) (workflows []string) {
	pages, _ := filepath.Glob(root + "/docs/*.md")
	for _, page := range append(pages, root+"/README.md") {
		for _, m := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(read(page), -1) {
			if strings.Contains(m[1], "\njobs:") {
				workflows = append(workflows, m[1])
			}
		}
	}
	if len(workflows) < 2 {
		t.Fatalf("found %d workflows in the manual", len(workflows))
	}
	return workflows
}

func TestWorkflowsAndScriptsPassTheirLinters(t *testing.T) {
	actionlint, shellcheck := toolstest.Path(t, "bin/actionlint"), toolstest.Path(t, "bin/shellcheck")
	workflows := documented(t)
	own, _ := filepath.Glob(root + "/.github/workflows/*")
	for _, file := range own {
		workflows = append(workflows, read(file))
	}
	lint := func(workflow string) string {
		// As a local action, its inputs are checked too.
		repo := gittest.New(t)
		repo.Write("action.yml", read(root+"/action.yml"), ".github/workflows/w.yml", strings.ReplaceAll(workflow, "lensgate/lensgate@main", "./"))
		cmd := exec.Command(actionlint, "-shellcheck", shellcheck)
		cmd.Dir = repo.Dir
		out, err := cmd.CombinedOutput()
		return fmt.Sprint(string(out), err)
	}
	for _, workflow := range workflows {
		assert.Equal(t, "actionlint", lint(workflow), "<nil>")
	}
	assert.Contains(t, lint(strings.Replace(workflows[0], "openai-api-key", "api-key", 1)), `input "api-key" is not defined`)
	cmd := exec.Command(shellcheck, ".ci/run", "scripts/action-binary", "scripts/build-lambda", "scripts/list-licences", "scripts/with-local-model", "scripts/with-test-tools")
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestInputsTravelByEnvironmentAndActionsArePinned(t *testing.T) {
	var action struct {
		Inputs map[string]any
		Runs   struct {
			Steps []struct {
				ID, Run, Uses string
				Env           map[string]string
			}
		}
	}
	if err := yaml.Unmarshal([]byte(read(root+"/action.yml")), &action); err != nil {
		t.Fatal(err)
	}
	var passed []string
	for _, step := range action.Runs.Steps {
		assert.Lacks(t, step.Run, "${{")
		assert.Equal(t, step.Uses+" is pinned", step.Uses == "" || regexp.MustCompile(`@[0-9a-f]{40}$`).MatchString(step.Uses), true)
		for name, value := range step.Env {
			passed = append(passed, name+"="+value)
		}
	}
	for name := range action.Inputs {
		assert.Equal(t, "input "+name, input(passed, name), "${{ inputs."+name+" }}")
		assert.Contains(t, read("inputs.go")+read("action.go"), `"`+name+`"`)
	}
}

func TestAReleaseBinaryIsUsedOnlyWithItsChecksum(t *testing.T) {
	asset := "lensgate-action_linux_" + runtime.GOARCH
	// Git's plainest protocol is a list of refs. v1.0.0 is annotated, and v6.6.6 is not.
	released, swapped, untagged := strings.Repeat("a", 40), strings.Repeat("b", 40), strings.Repeat("c", 40)
	refs := strings.Repeat("d", 40) + "\trefs/tags/v1.0.0\n" + released + "\trefs/tags/v1.0.0^{}\n" + swapped + "\trefs/tags/v6.6.6\n" +
		untagged + "\trefs/tags/nightly\n"
	releases := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch strings.TrimPrefix(r.URL.Path, "/lensgate/lensgate/releases/download/") {
		case "v1.0.0/checksums.txt", "v6.6.6/checksums.txt":
			_, _ = fmt.Fprintf(w, "%x  other\n%x  %s\n", sha256.Sum256(nil), sha256.Sum256([]byte("genuine")), asset)
		case "/lensgate/lensgate/info/refs":
			_, _ = fmt.Fprint(w, refs)
		case "v1.0.0/" + asset:
			_, _ = fmt.Fprint(w, "genuine")
		case "v6.6.6/" + asset:
			_, _ = fmt.Fprint(w, "swapped")
		default:
			http.NotFound(w, r)
		}
	}))
	defer releases.Close()
	for ref, want := range map[string]string{
		"v1.0.0": "0 genuine found", "v6.6.6": "2  ", "v2.0.0": "0  key", "main": "0  key",
		released: "0 genuine found", swapped: "2  ", untagged: "0  key",
	} {
		temp := t.TempDir()
		cmd := exec.Command(root+"/scripts/action-binary", "download")
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "RUNNER_TEMP=" + temp, "GITHUB_OUTPUT=" + temp + "/output", "GITHUB_REF=refs/heads/main",
			"GITHUB_SERVER_URL=" + releases.URL, "LENSGATE_REPOSITORY=lensgate/lensgate", "LENSGATE_REF=" + ref}
		_ = cmd.Run()
		next := regexp.MustCompile(`(?m)^(found|key)`).FindString(read(temp + "/output"))
		assert.Equal(t, ref, fmt.Sprint(cmd.ProcessState.ExitCode(), " ", read(temp+"/lensgate-bin/action"), " ", next), want)
	}
}

// isolated reports whether the test is in a network that has only loopback. If
// not, it runs the test again in one: act looks for the internet when it starts.
func isolated(t *testing.T) bool {
	if os.Getenv("ISOLATED") == "" {
		t.Parallel()
		cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), "ISOLATED=1")
		cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
		if os.Geteuid() != 0 {
			cmd.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
			cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
			cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
		}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
		return false
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err == nil {
		loopback, _ := unix.NewIfreq("lo")
		loopback.SetUint16(unix.IFF_UP)
		err = unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback)
	}
	if err != nil {
		t.Fatal(err)
	}
	return true
}

// TestTheDocumentedWorkflowsRunUnderAct runs action.yml's own steps.
func TestTheDocumentedWorkflowsRunUnderAct(t *testing.T) {
	act := toolstest.Path(t, "bin/act")
	if !isolated(t) {
		return
	}
	s, kept, workflows := newSite(t), t.TempDir(), documented(t)
	source, _ := filepath.Abs(root)
	goEnv, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	s.must(err)
	caches := strings.Fields(string(goEnv))

	job := func(workflow, event string, fields object) (log string, passed bool) {
		s.runs++
		dir := t.TempDir()
		payload, _ := json.Marshal(s.Payload(event, fields))
		workflow = strings.Replace(workflow, "- uses: lensgate", "- id: lensgate\n        uses: lensgate", 1) +
			"      - if: always()\n        run: echo \"decision=${{ steps.lensgate.outputs.decision }}, blockers=${{ steps.lensgate.outputs.blockers }}\"\n"
		s.must(os.WriteFile(dir+"/event.json", payload, 0o666))
		s.must(os.WriteFile(dir+"/workflow.yml", []byte(workflow), 0o666))
		args := []string{event, "--workflows", dir + "/workflow.yml", "--eventpath", dir + "/event.json", "--platform", "ubuntu-latest=-self-hosted",
			"--no-cache-server", "--container-daemon-socket", "-", "--action-cache-path", dir + "/actions", "--local-repository", "lensgate/lensgate@main=" + source,
			"--secret", "GITHUB_TOKEN=" + githubtest.Token, "--secret", "OPENAI_API_KEY=" + apiKey}
		for _, m := range regexp.MustCompile(`uses: actions/([\w-]+)\S*(@\w+)`).FindAllStringSubmatch(read(root+"/action.yml"), -1) {
			args = append(args, "--local-repository", "actions/"+m[1]+m[2]+"="+source+"/internal/app/action/testdata/stand-ins/"+m[1])
		}
		for _, variable := range []string{
			"GITHUB_API_URL=" + s.URL + "/api/v3", "GITHUB_SERVER_URL=" + s.URL, "GITHUB_REPOSITORY=" + githubtest.Repository, fmt.Sprint("GITHUB_RUN_ID=", s.runs),
			"OPENAI_BASE_URL=" + s.model.URL + "/v1", "STAND_IN_DIR=" + kept, "GOCACHE=" + caches[0], "GOMODCACHE=" + caches[1], "GOPROXY=off",
		} {
			args = append(args, "--env", variable)
		}
		cmd := exec.Command(act, args...)
		cmd.Dir, cmd.Env = s.Author.Dir, append(slices.Clone(s.Author.Env), "ACT_DISABLE_VERSION_CHECK=1", "DOCKER_HOST=unix://"+dir+"/none")
		out, err := cmd.CombinedOutput()
		return string(out), err == nil
	}

	// A push to the default branch builds it for every pull request, and reviews nothing.
	log, passed := job(workflows[0], "push", object{"ref": "refs/heads/main", "after": s.head, "deleted": false})
	assert.Contains(t, log, "Main Build lensgate", "only fills the cache")
	assert.Equal(t, "the job passed", passed, true)

	log, passed = job(workflows[0], "pull_request", s.propose("a.go", bug))
	assert.Contains(t, log, "decision=hold, blockers=1")
	assert.Lacks(t, log, "Main Build lensgate")
	s.gated("[pending failure]")
	s.posted(1, 1)
	assert.Equal(t, "the job passed", passed, false)
	s.checked("failure", "Broken")
	reports, _ := filepath.Glob(kept + "/artifacts/*/report/report.*")
	assert.Equal(t, "reports uploaded", len(reports), 3)

	// The build and the held review's state both come back from the cache.
	log, _ = job(workflows[0], "pull_request", s.again(nil))
	assert.Contains(t, log, "declared before")
	assert.Lacks(t, log, "Main Build lensgate")
	s.calls(1)

	s.SetPull(number, object{"head": object{"repo": object{"full_name": "stranger/shop"}}})
	log, passed = job(workflows[1], "pull_request_target", s.propose("a.go", "fine\n"))
	assert.Contains(t, log, "decision=pass, blockers=0")
	assert.Equal(t, "the job passed", passed, true)
	s.checked("success")
}
