package action

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/githubtest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/internal/testkit/toolstest"
	"github.com/lensgate/lensgate/report"
)

type object = githubtest.Object

const (
	apiKey = "sk-test-0123456789-never-print-me"
	number = 7
	zeros  = "0000000000000000000000000000000000000000"
	bug    = "x // BUG correctness high: Broken\n"
)

var (
	binDir  string
	program = sync.OnceValues(func() (string, error) { return toolstest.Build(binDir, "action", "action") })
)

func TestMain(m *testing.M) {
	binDir, _ = os.MkdirTemp("", "lensgate-action")
	defer func() { _ = os.RemoveAll(binDir) }()
	m.Run()
}

// site is GitHub, a model server, and the runners that they hand jobs to.
type site struct {
	*githubtest.Server
	t     *testing.T
	model *modeltest.Server
	env   []string // for every job

	mu     sync.Mutex
	runs   int
	cache  map[string][]byte // by ref
	script func(*modeltest.Call)
	head   string
}

// newSite has files on main, and the author on a branch cut from it.
func newSite(t *testing.T, files ...string) *site {
	t.Parallel()
	s := &site{Server: githubtest.Start(t), t: t, cache: map[string][]byte{}}
	s.model = modeltest.Start(func(c *modeltest.Call) {
		s.mu.Lock()
		script := s.script
		s.mu.Unlock()
		if script != nil {
			script(c)
		}
		if !c.Answered() {
			c.Reply(modeltest.ByMarks(c.Lens, c.Prompt))
		}
	})
	t.Cleanup(s.model.Close)
	s.push(append([]string{"README.md", "# Shop\n", ".lensgate.yml", "profile: quick\n"}, files...)...)
	s.Author.Git("checkout", "--quiet", "-b", "topic")
	return s
}

// push commits files to the author's branch, and returns the push's event fields.
func (s *site) push(files ...string) object {
	s.t.Helper()
	before := s.Author.Git("for-each-ref", "--format=%(objectname)", "refs/remotes/origin/"+s.branch())
	s.head = s.Author.Commit(files...)
	s.Author.Git("push", "--quiet", "--force", "origin", "HEAD")
	return object{"ref": "refs/heads/" + s.branch(), "before": (strings.TrimSpace(before) + zeros)[:40], "after": s.head, "deleted": false, "commits": []object{}}
}

func (s *site) branch() string { return strings.TrimSpace(s.Author.Git("branch", "--show-current")) }

// propose pushes to the pull request, and returns that event's fields.
func (s *site) propose(files ...string) object {
	s.t.Helper()
	pushed := s.push(files...)
	s.Author.Git("push", "--quiet", "--force", "origin", fmt.Sprintf("HEAD:refs/pull/%d/head", number))
	pull := s.SetPull(number, object{
		"head": object{"sha": s.head, "repo": object{"pushed_at": time.Now().UTC().Format(time.RFC3339)}},
		"base": object{"sha": strings.TrimSpace(s.Author.Git("rev-parse", "main"))},
	})
	if pushed["before"] == zeros {
		return object{"action": "opened", "pull_request": pull}
	}
	return object{"action": "synchronize", "pull_request": pull, "before": pushed["before"], "after": s.head}
}

// again returns an event that asks about the pull request without moving it.
func (s *site) again(fields object) object {
	return object{"action": "labeled", "pull_request": s.SetPull(number, fields)}
}

// forget lets every cache and artifact expire.
func (s *site) forget() {
	clear(s.cache)
	s.Edit(func() { s.Artifacts = nil })
}

// A ran is what a job left behind.
type ran struct {
	exit         int
	log, summary string
	outputs      map[string]string
	report       *report.Report
	workspace    string
}

// checkout does what actions/checkout does by default: one commit, and the token
// left in git's config. For a pull request, that commit is GitHub's test merge.
func (s *site) checkout(event string, fields object) (dir, ref string) {
	git, origin, dir, ref := s.Author.Git, s.Dir(githubtest.Repository), s.t.TempDir(), "refs/heads/main"
	if event == "pull_request" {
		head := fields["pull_request"].(object)["head"].(object)["sha"].(string)
		merge := git("-C", origin, "commit-tree", "-p", "main", "-p", head, "-m", "Merge", strings.TrimSpace(git("-C", origin, "merge-tree", "--write-tree", "main", head)))
		ref = fmt.Sprintf("refs/pull/%d/merge", number)
		git("-C", origin, "update-ref", ref, strings.TrimSpace(merge))
	} else if pushed, ok := fields["ref"].(string); ok && git("-C", origin, "for-each-ref", pushed) != "" {
		ref = pushed
	}
	git("init", "--quiet", dir)
	git("-C", dir, "remote", "add", "origin", s.URL+"/"+githubtest.Repository)
	git("-C", dir, "config", "http."+s.URL+"/.extraheader", "AUTHORIZATION: basic "+base64.StdEncoding.EncodeToString([]byte("x-access-token:"+githubtest.ReadToken)))
	git("-C", dir, "fetch", "--quiet", "--depth=1", "origin", ref)
	git("-C", dir, "checkout", "--quiet", "FETCH_HEAD")
	return dir, ref
}

// run runs the built program as a job would, with the cache and artifact steps of
// action.yml around it, and expects an exit code.
func (s *site) run(exit int, event string, fields object, env ...string) ran {
	s.t.Helper()
	r := s.start(event, fields, env...)()
	if r.exit != exit {
		s.t.Fatalf("%s: exit %d, want %d\n%.4000s", event, r.exit, exit, r.log)
	}
	return r
}

func (s *site) start(event string, fields object, env ...string) (wait func() ran) {
	s.t.Helper()
	binary, err := program()
	s.must(err)
	temp := s.t.TempDir()
	workspace, ref := s.checkout(event, fields)
	payload, _ := json.Marshal(s.Payload(event, fields))
	s.must(os.WriteFile(filepath.Join(temp, "event.json"), payload, 0o666))
	cached, state := event != "issue_comment" && event != "pull_request_target", filepath.Join(temp, "lensgate", stateFile)
	if data := s.cache[ref]; cached && data != nil {
		s.must(os.MkdirAll(filepath.Dir(state), 0o777))
		s.must(os.WriteFile(state, data, 0o666))
	}

	s.runs++
	run, cmd := s.runs, exec.CommandContext(s.t.Context(), binary)
	var log strings.Builder
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.Env = workspace, &log, &log, slices.Concat(s.Author.Env, []string{
		"GITHUB_ACTIONS=true", "GITHUB_EVENT_NAME=" + event, "GITHUB_EVENT_PATH=" + temp + "/event.json", "GITHUB_REPOSITORY=" + githubtest.Repository,
		"GITHUB_SERVER_URL=" + s.URL, "GITHUB_API_URL=" + s.URL + "/api/v3", "GITHUB_WORKSPACE=" + workspace, "RUNNER_TEMP=" + temp, fmt.Sprint("GITHUB_RUN_ID=", run),
		"GITHUB_SHA=" + strings.TrimSpace(s.Author.Git("-C", workspace, "rev-parse", "HEAD")), "GITHUB_OUTPUT=" + temp + "/output", "GITHUB_STEP_SUMMARY=" + temp + "/summary",
		"INPUT_GITHUB_TOKEN=" + githubtest.Token, "INPUT_OPENAI_API_KEY=" + apiKey, "INPUT_OPENAI_BASE_URL=" + s.model.URL + "/v1", "INPUT_MODEL=gpt-4.1",
	}, s.env, env)
	s.must(cmd.Start())

	return func() ran {
		_ = cmd.Wait()
		r := ran{exit: cmd.ProcessState.ExitCode(), log: log.String(), summary: read(temp + "/summary"), outputs: map[string]string{}, workspace: workspace}
		for line := range strings.Lines(read(temp + "/output")) {
			name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
			r.outputs[name] = value
		}
		if r.outputs["report"] != "" {
			r.report, err = report.Decode([]byte(read(r.outputs["report"])))
			s.must(err)
		}
		if cached && r.outputs["state"] != "" {
			s.cache[ref] = []byte(read(state))
		}
		if r.outputs["artifact"] != "" {
			s.upload(run, r.outputs["artifact"], filepath.Join(temp, "lensgate"))
		}
		assert.Lacks(s.t, r.log+r.summary, apiKey, githubtest.Token, githubtest.ReadToken, toolstest.RaceReport)
		assert.Equal(s.t, "changes to the checkout", s.Author.Git("-C", workspace, "status", "--porcelain"), "")
		assert.Equal(s.t, "the summary fits", len(r.summary) <= 1<<20, true)
		return r
	}
}

func (s *site) upload(run int, name, dir string) {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	s.must(archive.AddFS(os.DirFS(dir)))
	s.must(archive.Close())
	s.Edit(func() {
		s.Artifacts = append(s.Artifacts, githubtest.Artifact{Run: run, Name: name, Zip: data.Bytes()})
	})
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func (r ran) files() string {
	var paths []string
	for _, f := range r.report.Files {
		paths = append(paths, f.Path)
	}
	return strings.Join(paths, " ")
}

// checked expects the newest check to have ended so, on the author's head.
func (s *site) checked(conclusion string, words ...string) {
	s.t.Helper()
	check := s.LastCheck()
	assert.Equal(s.t, "check", fmt.Sprint(check["name"], " ", check["head_sha"], " ", check["conclusion"]), "lensgate "+s.head+" "+conclusion)
	output, _ := check["output"].(object)
	assert.Contains(s.t, fmt.Sprint(output["summary"]), words...)
}

func (s *site) calls(want int) {
	s.t.Helper()
	assert.Equal(s.t, "model calls", len(s.model.Readings()), want)
}

func (s *site) lastPrompt() string {
	calls := s.model.Readings()
	return calls[len(calls)-1].Prompt
}
