package lambda

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/forge/gitea"
	"github.com/lensgate/lensgate/internal/forge/github"
	"github.com/lensgate/lensgate/internal/forge/gitlab"
)

// A sender is the forge that a delivery says it is from.
type sender struct {
	kind    app.ForgeKind
	event   string // its name for what happened
	secret  string // the variable that has its webhooks' secret
	isValid func(body []byte, secret string) bool
	parse   func(event string, body []byte) (forge.Event, error)
}

// senderOf checks for GitHub last, since Gitea and Forgejo send its headers beside their own.
func senderOf(header http.Header) sender {
	event := gitea.EventName(header.Get)
	if event != "" {
		isValid := func(body []byte, secret string) bool { return gitea.ValidSignature(header.Get, body, secret) }
		return sender{app.Gitea, event, "GITEA_WEBHOOK_SECRET", isValid, gitea.ParseEvent}
	}
	event = header.Get(gitlab.EventHeader)
	if event != "" {
		isValid := func(body []byte, secret string) bool { return gitlab.ValidDelivery(header, body, secret, time.Now()) }
		return sender{app.GitLab, event, "GITLAB_WEBHOOK_SECRET", isValid, gitlab.ParseEvent}
	}
	isValid := func(body []byte, secret string) bool {
		return github.ValidSignature(header.Get("X-Hub-Signature-256"), body, secret)
	}
	return sender{app.GitHub, header.Get("X-GitHub-Event"), "GITHUB_WEBHOOK_SECRET", isValid, github.ParseEvent}
}

// refuse answers a genuine delivery that will not be served. GitLab switches a webhook off after
// a few errors, and a group's webhook would then stop for its other projects too.
func (s sender) refuse(status int, why error) (int, string) {
	if s.kind == app.GitLab {
		return http.StatusOK, "refused: " + why.Error()
	}
	return status, why.Error()
}

// A connection is one job's access to one repository.
type connection struct {
	client          app.Client
	cloneURL, token string
	// secondStatus is set where a check is expected, and the token may not make one.
	secondStatus bool
}

// A tokenFailure is a GitHub App's failure to get a token, which may be temporary.
type tokenFailure struct{ error }

// connect takes a repository's qualified name. The server is the deployment's, whatever a delivery said.
func (inv *invocation) connect(ctx context.Context, qualified string) (connection, error) {
	kind, repository, err := app.SplitRepository(qualified)
	if err != nil {
		return connection{}, err
	}
	if kind == app.GitHub {
		return inv.connectToGitHub(ctx, repository)
	}
	for _, site := range app.Sites(inv.env) {
		if site.Kind == kind && site.Token != "" {
			client, cloneURL, err := site.Open(repository)
			return connection{client: client, cloneURL: cloneURL, token: site.Token}, err
		}
	}
	return connection{}, fmt.Errorf("%s cannot be reached; set %s_SERVER_URL, and put %[2]s_TOKEN in the worker's secret",
		qualified, strings.ToUpper(string(kind)))
}

func (inv *invocation) connectToGitHub(ctx context.Context, repository string) (connection, error) {
	api, appID, token := inv.env.Get("GITHUB_API_URL"), inv.env.Get("GITHUB_APP_ID"), inv.env.Get("GITHUB_TOKEN")
	if appID != "" {
		var err error
		token, err = github.AppToken(ctx, api, appID, inv.env.Get("GITHUB_APP_PRIVATE_KEY"), repository)
		if err != nil {
			return connection{}, tokenFailure{err}
		}
	}
	client, err := github.New(api, token, repository)
	if err != nil {
		return connection{}, err
	}
	return connection{client: client, cloneURL: github.CloneURL(api, repository), token: token, secondStatus: appID == ""}, nil
}
