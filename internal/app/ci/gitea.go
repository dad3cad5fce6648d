package ci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/forge/gitea"
)

// Gitea is the [System] of Gitea Actions and Forgejo Actions.
func Gitea(ctx context.Context, env app.Env) (*Job, error) {
	name := "Gitea Actions"
	switch {
	case env.Get("FORGEJO_ACTIONS") == "true":
		name = "Forgejo Actions"
	case env.Get("GITEA_ACTIONS") != "true":
		return nil, nil
	}
	// Their runners give a variable under one or more of these names. The first is the user's to set.
	get := func(variable string) string {
		return cmp.Or(env.Get("GITEA_"+variable), env.Get("FORGEJO_"+variable), env.Get("GITHUB_"+variable))
	}
	payload, err := os.ReadFile(get("EVENT_PATH"))
	if err != nil {
		return nil, fmt.Errorf("read GITHUB_EVENT_PATH: %w", err)
	}
	event, err := gitea.ParseEvent(get("EVENT_NAME"), payload)
	if err != nil {
		return nil, err
	}
	event.Repository = cmp.Or(get("REPOSITORY"), event.Repository)
	if event.Kind == forge.Requested {
		event.Head = forge.CommitOrNone(get("SHA"))
	}
	server, token := cmp.Or(get("SERVER_URL"), get("API_URL")), get("TOKEN")
	client, err := gitea.New(server, token, event.Repository)
	if err != nil {
		return nil, err
	}
	if token == "" && event.Ignored == "" {
		return nil, errors.New("there is no token for the server; " +
			"give the step GITEA_TOKEN: ${{ secrets.LENSGATE_TOKEN || github.token }}")
	}
	if event.Kind == forge.Commented && event.Ignored == "" {
		// Unlike on GitHub, any comment on a fork's pull request starts a job without secrets.
		pull, err := client.Pull(ctx, event.Number)
		event.NoSecrets = err == nil && pull.Fork // The host meets any error again, and reports it.
	}
	cloneURL := gitea.CloneURL(server, event.Repository)
	event.Repository = app.Gitea.Qualify(event.Repository)
	job := &Job{
		Name: name, Event: event, Forge: client, Secretless: true,
		CloneURL: cloneURL, CloneToken: token, Checkout: get("WORKSPACE"),
	}
	run := get("RUN_NUMBER")
	if run != "" {
		job.DetailsURL = strings.TrimSuffix(job.CloneURL, ".git") + "/actions/runs/" + run
	}
	return job, nil
}
