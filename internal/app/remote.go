package app

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/forge/github"
)

// A Remote is the forge that a workspace's origin is on.
type Remote struct {
	Forge            forge.Forge
	Host, Repository string
	// Absent says why there is no Forge, and how to name one.
	Absent string
	// CommentCommand returns a shell command by which a person can comment. body has no quote in it.
	CommentCommand func(number int, body string) string
}

// Forge finds the forge of a repository from the environment and the address of origin.
func (w *Workspace) Forge(ctx context.Context, repository string) (Remote, error) {
	site, name := w.site(ctx)
	if name == "" {
		return w.onGitHub(ctx, repository)
	}
	r := Remote{Host: site.address().Host, Repository: name}
	if site.Token == "" {
		r.Absent = fmt.Sprintf("no forge is configured; set %s_TOKEN to see the pull request's threads", site.Prefix)
		return r, nil
	}
	client, cloneURL, err := site.Open(name)
	if err != nil {
		return r, err
	}
	r.Forge = client
	r.CommentCommand = func(number int, body string) string {
		if site.Kind == GitLab {
			return fmt.Sprintf("glab mr note %d --repo '%s' --message '%s'", number, cloneURL, body)
		}
		return fmt.Sprintf("tea comment --repo '%s' %d '%s'", name, number, body)
	}
	return r, nil
}

// site returns the site that origin is on, and the repository there. That is "" if it is on none.
func (w *Workspace) site(ctx context.Context) (site Site, repository string) {
	namesGitHub := w.Env.Get("GITHUB_TOKEN") != "" && w.Env.Get("GITHUB_REPOSITORY") != ""
	if w.Repo == nil || namesGitHub {
		return Site{}, ""
	}
	origin := w.Repo.Address(ctx)
	for _, candidate := range Sites(w.Env) {
		name := cmp.Or(w.Env.Get(candidate.Prefix+"_REPOSITORY"), candidate.repositoryAt(origin))
		if name != "" && (repository == "" || site.Token == "") {
			site, repository = candidate, name
		}
	}
	return site, repository
}

const otherForges = "for another forge, GITLAB_SERVER_URL and GITLAB_TOKEN, or GITEA_SERVER_URL and GITEA_TOKEN"

func (w *Workspace) onGitHub(ctx context.Context, repository string) (Remote, error) {
	api, token, named := w.Env.Get("GITHUB_API_URL"), w.Env.Get("GITHUB_TOKEN"), w.Env.Get("GITHUB_REPOSITORY")
	r := Remote{Repository: cmp.Or(named, repository)}
	switch {
	case token == "":
		r.Absent = "no forge is configured; set GITHUB_TOKEN to see the pull request's threads, or " + otherForges
	case w.Repo == nil || github.CheckName(r.Repository) != nil,
		api == "" && named == "" && !strings.Contains(w.Repo.Address(ctx), "github.com"):
		r.Absent = "origin is not on GitHub; set GITHUB_REPOSITORY, or GITHUB_API_URL for a server of your own, or " + otherForges
	}
	if r.Absent != "" {
		return r, nil
	}
	client, err := github.New(api, token, r.Repository)
	if err != nil {
		return r, err
	}
	r.Forge = client
	if address, err := url.Parse(github.CloneURL(api, "")); err == nil {
		r.Host = address.Host
	}
	r.CommentCommand = func(number int, body string) string {
		name := strings.TrimPrefix(r.Host+"/", "github.com/") + r.Repository
		return fmt.Sprintf("gh pr comment %d --repo '%s' --body '%s'", number, name, body)
	}
	return r, nil
}
