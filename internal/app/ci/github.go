package ci

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/forge/github"
)

// GitHubStateFile is where the action keeps its store: in the step's folder, the cache and the artifact.
const GitHubStateFile = "state/store.json.gz"

// A GitHubStep is a step of GitHub Actions, which runs either the action or lensgate ci.
type GitHubStep struct {
	// Dir is for all that it writes: outside the checkout, where no commit can plant a file.
	Dir string
	// Artifact is a name for that folder. Names must differ between the jobs and attempts of one run.
	Artifact string

	env app.Env
}

// NewGitHubStep returns the step that has some environment.
func NewGitHubStep(env app.Env) *GitHubStep {
	dir := filepath.Join(cmp.Or(env.Get("RUNNER_TEMP"), os.TempDir()), "lensgate")
	return &GitHubStep{Dir: dir, Artifact: "lensgate-" + strings.ToLower(rand.Text()[:8]), env: env}
}

// GitHub is the [System] of GitHub Actions.
func GitHub(_ context.Context, env app.Env) (*Job, error) {
	if env.Get("GITHUB_ACTIONS") != "true" {
		return nil, nil
	}
	job, _, err := NewGitHubStep(env).Open()
	return job, err
}

// Open reads the step's event, and returns its job, with the forge's client.
func (s *GitHubStep) Open() (*Job, *github.Client, error) {
	env := s.env
	payload, err := os.ReadFile(env.Get("GITHUB_EVENT_PATH"))
	if err != nil {
		return nil, nil, fmt.Errorf("read GITHUB_EVENT_PATH: %w", err)
	}
	event, err := github.ParseEvent(env.Get("GITHUB_EVENT_NAME"), payload)
	if err != nil {
		return nil, nil, err
	}
	event.Repository = cmp.Or(env.Get("GITHUB_REPOSITORY"), event.Repository)
	if event.Kind == forge.Requested {
		event.Head = cmp.Or(forge.CommitOrNone(env.Get("GITHUB_SHA")), event.Head)
	}
	client, err := github.New(env.Get("GITHUB_API_URL"), env.Get("GITHUB_TOKEN"), event.Repository)
	if err != nil {
		return nil, nil, err
	}
	job := &Job{
		Name: "GitHub Actions", Event: event, Forge: client, Secretless: true, Scratch: s.Dir, Finish: s.HandOver,
		CloneURL:   github.CloneURL(cmp.Or(env.Get("GITHUB_SERVER_URL"), env.Get("GITHUB_API_URL")), event.Repository),
		CloneToken: env.Get("GITHUB_TOKEN"), Checkout: env.Get("GITHUB_WORKSPACE"),
	}
	server, id := env.Get("GITHUB_SERVER_URL"), env.Get("GITHUB_RUN_ID")
	if server != "" && id != "" {
		job.DetailsURL = server + "/" + event.Repository + "/actions/runs/" + id
	}
	return job, client, nil
}
