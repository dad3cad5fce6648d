package ci_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/lensgate/lensgate/internal/app/cli"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/giteatest"
	"github.com/lensgate/lensgate/internal/testkit/gittest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/report"
)

const (
	apiKey = "sk-test-0123456789-never-print-me"
	gate   = "lensgate/gate"
	sound  = "package pay\n\nfunc Total(cents []int) (sum int) {\n\treturn sum\n}\n"
)

// broken has a defect on line 4.
var broken = strings.Replace(sound, "return sum", "return 0 // BUG correctness high: The total is always zero", 1)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A model believes the marks in the code, until it is made blind.
type model struct {
	*modeltest.Server
	blind atomic.Bool
}

func startModel(t *testing.T) *model {
	m := &model{}
	m.Server = modeltest.Start(func(c *modeltest.Call) {
		prompt := c.Prompt
		if m.blind.Load() {
			prompt = ""
		}
		c.Reply(modeltest.ByMarks(c.Lens, prompt))
	})
	t.Cleanup(m.Close)
	return m
}

func (m *model) env() []string {
	return []string{"OPENAI_BASE_URL=" + m.URL + "/v1", "LENSGATE_MODEL=gpt-4.1"}
}

// A ran is what a command left behind.
type ran struct {
	exit     int
	out, log string
}

// lensgate runs the program in a new home, as a new container would.
func lensgate(t *testing.T, env []string, args ...string) ran {
	var out, log strings.Builder
	env = slices.Concat(gittest.Identity(), []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}, env)
	exit := cli.Run(t.Context(), args, env, strings.NewReader(""), &out, &log)
	assert.Lacks(t, out.String()+log.String(), apiKey)
	return ran{exit, out.String(), log.String()}
}

func (r ran) exits(t *testing.T, want int) ran {
	t.Helper()
	if r.exit != want {
		t.Fatalf("exit %d, want %d\n%.2500s\n%.1200s", r.exit, want, r.log, r.out)
	}
	return r
}

func (r ran) report() *report.Report { return must(report.Decode([]byte(r.out))) }

// A site is a repository on a real Gitea, whose branch main requires our status and has the manual's workflow.
type site struct {
	*giteatest.Repo
	t      *testing.T
	model  *model
	runner *giteatest.Runner
	env    []string // for every job
}

func documentedWorkflow() string {
	page := must(os.ReadFile("../../../docs/gitea.md"))
	return string(regexp.MustCompile("(?s)```yaml\n(.*?)```").FindSubmatch(page)[1])
}

// newSite takes pairs of a text in the workflow and its replacement.
func newSite(t *testing.T, server *giteatest.Server, edits ...string) *site {
	workflow := strings.NewReplacer(edits...).Replace(documentedWorkflow())
	repo := server.NewRepo(t, ".gitea/workflows/lensgate.yml", workflow, ".lensgate.yml", "profile: quick\n", "pay.go", sound)
	s := &site{Repo: repo, t: t, model: startModel(t), runner: repo.NewRunner()}
	s.secret("OPENAI_API_KEY", apiKey)
	s.Protect(gate)
	return s
}

func (s *site) secret(name, value string) {
	s.Do(giteatest.Owner, "PUT /actions/secrets/"+name, giteatest.Object{"data": value}, nil)
}

// job runs the last step of the next job that the server hands out, and expects an exit code.
// It passes over those that the workflow's condition would.
func (s *site) job(exit int) ran {
	s.t.Helper()
	task := s.runner.Next()
	comment, _ := task.Context["event"].(giteatest.Object)["comment"].(giteatest.Object)
	if comment != nil && !strings.HasPrefix(comment["body"].(string), "/lensgate") {
		s.runner.End(task, true)
		return s.job(exit)
	}
	var workflow struct {
		Jobs map[string]struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	must(0, yaml.Unmarshal(task.Workflow, &workflow))
	steps := workflow.Jobs["review"].Steps
	step := steps[len(steps)-1]

	dir := s.t.TempDir()
	event := filepath.Join(dir, "event.json")
	must(0, os.WriteFile(event, must(json.Marshal(task.Context["event"])), 0o666))
	env := append(s.model.env(), "GITEA_ACTIONS=true", "GITHUB_ACTIONS=true", "GITHUB_EVENT_PATH="+event, "GITHUB_WORKSPACE="+dir)
	for _, name := range []string{"event_name", "repository", "server_url", "api_url", "sha", "run_number"} {
		env = append(env, fmt.Sprintf("GITHUB_%s=%s", strings.ToUpper(name), task.Context[name]))
	}
	for name, expression := range step.Env {
		env = append(env, name+"="+evaluate(expression, task))
	}
	args := slices.Concat([]string{"-C", dir}, strings.Fields(step.Run)[1:], []string{"--format", "json"})
	r := lensgate(s.t, append(env, s.env...), args...)
	s.runner.End(task, r.exit == 0)
	assert.Lacks(s.t, r.out+r.log, task.Context["token"].(string), s.Tokens[giteatest.Bot])
	return r.exits(s.t, exit)
}

// evaluate knows secrets, github.token, and || between them.
func evaluate(expression string, task *giteatest.Task) string {
	for term := range strings.SplitSeq(strings.Trim(expression, "${} "), " || ") {
		if term == "github.token" {
			return task.Context["token"].(string)
		}
		if value := task.Secrets[strings.TrimPrefix(term, "secrets.")]; value != "" {
			return value
		}
	}
	return ""
}

func (s *site) held(p *giteatest.Pull) {
	s.t.Helper()
	state, _ := p.Status(gate)
	assert.Equal(s.t, "the status", state, "failure")
	assert.Contains(s.t, p.Merge(), "405", "status checks")
}

func (s *site) merges(p *giteatest.Pull) {
	s.t.Helper()
	assert.Equal(s.t, "the refusal to merge", p.Merge(), "")
}

func (s *site) comments(p *giteatest.Pull) (bodies []string) {
	var listed []struct{ Body string }
	s.Do(giteatest.Owner, fmt.Sprintf("GET /issues/%d/comments", p.Number), nil, &listed)
	for _, comment := range listed {
		bodies = append(bodies, comment.Body)
	}
	return bodies
}

func (s *site) reactions(comment any) string {
	var listed []struct{ Content string }
	s.Do(giteatest.Owner, fmt.Sprintf("GET /issues/comments/%v/reactions", comment), nil, &listed)
	return fmt.Sprint(listed)
}
