package app

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/forge/gitea"
	"github.com/lensgate/lensgate/internal/forge/github"
	"github.com/lensgate/lensgate/internal/forge/gitlab"
)

// A ForgeKind is the software of a code host.
type ForgeKind string

// The kinds of forge. Their values are stored, in the names of repositories.
const (
	GitHub ForgeKind = ""
	GitLab ForgeKind = "gitlab"
	Gitea  ForgeKind = "gitea" // or Forgejo
)

// Qualify returns the name by which a store knows a repository, such as "gitlab:group/name",
// so that equal names on different forges do not mix. GitHub's have no prefix.
func (k ForgeKind) Qualify(repository string) string {
	if k == GitHub {
		return repository
	}
	return string(k) + ":" + repository
}

// SplitRepository undoes [ForgeKind.Qualify], and checks the name by its forge's rules.
func SplitRepository(qualified string) (kind ForgeKind, repository string, err error) {
	for kind, check := range map[ForgeKind]func(string) error{GitLab: gitlab.CheckName, Gitea: gitea.CheckName} {
		if repository, ok := strings.CutPrefix(qualified, kind.Qualify("")); ok {
			return kind, repository, check(repository)
		}
	}
	return GitHub, qualified, github.CheckName(qualified)
}

// A Site is a server of GitLab, Gitea or Forgejo, with the token that is for it. Both come from
// the user, and never from a repository, a remote's address or a webhook.
type Site struct {
	Kind          ForgeKind
	Server, Token string
	// Prefix starts the names of its variables, as in GITLAB_TOKEN.
	Prefix string
}

// knownSites lists the sites that variables can name, each with its default address if it has one.
func knownSites(env Env) []Site {
	// GITLAB_TOKEN is also that of GitLab's own tool, whose server is in GITLAB_HOST.
	host := env.Get("GITLAB_HOST")
	if host != "" && !strings.Contains(host, "://") {
		host = "https://" + host
	}
	return []Site{
		{Kind: GitLab, Prefix: "GITLAB", Server: cmp.Or(host, env.Get("CI_SERVER_URL"), gitlab.DefaultServer)},
		{Kind: Gitea, Prefix: "GITEA"},
		{Kind: Gitea, Prefix: "FORGEJO"},
	}
}

// Sites returns the sites that have an address.
func Sites(env Env) []Site {
	var sites []Site
	for _, site := range knownSites(env) {
		site.Server = strings.TrimSpace(cmp.Or(env.Get(site.Prefix+"_SERVER_URL"), site.Server))
		site.Token = strings.TrimSpace(env.Get(site.Prefix + "_TOKEN"))
		if site.Server != "" {
			sites = append(sites, site)
		}
	}
	return sites
}

// A Client is all that an entry point needs of any forge.
type Client interface {
	forge.Forge
	forge.Comparer
	// File returns a file's content at ref, or on the default branch if ref is "".
	File(ctx context.Context, path, ref string) ([]byte, error)
}

// Open returns a client for a repository, and its git address.
func (s Site) Open(repository string) (client Client, cloneURL string, err error) {
	if s.Kind == Gitea {
		client, err := gitea.New(s.Server, s.Token, repository)
		if err != nil {
			return nil, "", err
		}
		return client, gitea.CloneURL(s.Server, repository), nil
	}
	project, err := gitlab.New(s.Server, gitlab.Token{Secret: s.Token}, repository)
	if err != nil {
		return nil, "", fmt.Errorf("%s_SERVER_URL, or the project: %w", s.Prefix, err)
	}
	return project, project.CloneURL(), nil
}

// address returns the site's own address, even if it was given that of its API. It is empty if that is no URL.
func (s Site) address() *url.URL {
	server, err := url.Parse(strings.TrimRight(s.Server, "/"))
	if err != nil {
		return &url.URL{}
	}
	server.Path = strings.TrimSuffix(strings.TrimSuffix(server.Path, "/api/v4"), "/api/v1")
	return server
}

// repositoryAt returns the repository that a git address names on this site, or "" if it is elsewhere.
func (s Site) repositoryAt(gitAddress string) string {
	if host, path, ok := strings.Cut(gitAddress, ":"); ok && !strings.HasPrefix(path, "//") { // as in git@host:group/name
		gitAddress = "ssh://" + host + "/" + strings.TrimPrefix(path, "/")
	}
	server := s.address()
	origin, err := url.Parse(gitAddress)
	if err != nil || origin.Host == "" || !strings.EqualFold(origin.Hostname(), server.Hostname()) {
		return ""
	}
	path := origin.Path
	if strings.HasPrefix(origin.Scheme, "http") { // SSH has a port of its own, and no sub-path
		var below bool
		path, below = strings.CutPrefix(path, server.Path+"/")
		if !below || unusualPort(origin) != unusualPort(server) {
			return ""
		}
	}
	return strings.TrimSuffix(strings.Trim(path, "/"), ".git")
}

func unusualPort(u *url.URL) string {
	if port := u.Port(); port != "80" && port != "443" {
		return port
	}
	return ""
}
