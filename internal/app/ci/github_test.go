package ci_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/githubtest"
)

func TestOnGitHubItDoesWhatTheActionDoes(t *testing.T) {
	const number = 7
	s, m := githubtest.Start(t), startModel(t)
	base := s.Author.Commit(".lensgate.yml", "profile: quick\n", "pay.go", sound)
	s.Author.Git("checkout", "--quiet", "-b", "topic")
	head := s.Author.Commit("pay.go", broken)
	s.Author.Git("push", "--quiet", "origin", "main", "topic")
	pull := s.SetPull(number, githubtest.Object{"head": githubtest.Object{"sha": head}, "base": githubtest.Object{"sha": base}})
	payload := must(json.Marshal(s.Payload("pull_request", githubtest.Object{"action": "opened", "pull_request": pull})))

	job := func(exit int, args ...string) (r ran, outputs string) {
		dir := t.TempDir()
		must(0, os.WriteFile(filepath.Join(dir, "event"), payload, 0o666))
		env := append(m.env(), "OPENAI_API_KEY="+apiKey, "GITHUB_ACTIONS=true", "GITHUB_TOKEN="+githubtest.Token, "RUNNER_TEMP="+dir,
			"GITHUB_EVENT_NAME=pull_request", "GITHUB_EVENT_PATH="+dir+"/event", "GITHUB_OUTPUT="+dir+"/output",
			"GITHUB_REPOSITORY="+githubtest.Repository, "GITHUB_SERVER_URL="+s.URL, "GITHUB_API_URL="+s.URL+"/api/v3")
		r = lensgate(t, env, append([]string{"-C", dir, "ci"}, args...)...).exits(t, exit)
		return r, string(must(os.ReadFile(dir + "/output")))
	}
	r, outputs := job(1)
	assert.Contains(t, r.out, "The total is always zero")
	assert.Contains(t, outputs, "decision=hold\n", "blockers=1\n")
	assert.Equal(t, "the check", fmt.Sprint(s.LastCheck()["conclusion"]), "failure")

	readings := len(m.Readings())
	job(1)
	assert.Equal(t, "readings, on a second runner", len(m.Readings()), readings)

	r, _ = job(2, "--gate", "nevr", "--format", "json")
	var printed struct{ Gate struct{ Decision string } }
	must(0, json.Unmarshal([]byte(r.out), &printed))
	states, _ := s.States(head, gate)
	assert.Equal(t, "a wrong flag", fmt.Sprint(printed.Gate.Decision, len(states), states[len(states)-1]), "hold6failure")
}
