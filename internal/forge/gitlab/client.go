// Package gitlab is the forge GitLab: it reads its webhooks and its pipelines' variables, and
// talks to its API. A merge request is a [forge.Pull], a note a remark, and a discussion of
// lines a thread.
//
// Requests, answers and errors are the types of GitLab's own client. Its constructor is not
// used, since that links all of its services, which add 5 MB to each program.
package gitlab

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/lensgate/lensgate/internal/forge"
)

// DefaultServer is the address of GitLab's own service.
const DefaultServer = "https://gitlab.com"

// maxText is a tenth of what GitLab takes, which leaves room for what sending adds.
const maxText = 100_000

// A Token is a credential.
type Token struct {
	Secret string
	// OfJob is set for CI_JOB_TOKEN, which can read little and write nothing.
	OfJob bool
}

// A Client works on one project.
type Client struct {
	// Pipeline, if set, takes every status. Otherwise the client looks for the one that counts.
	Pipeline *Pipeline

	server  string
	project string
	token   Token
	// transport is nil for the default one.
	transport http.RoundTripper

	limitedUntil atomic.Int64 // the Unix time at which a rate limit ends that was not waited out
	statusDenied atomic.Bool
	account      atomic.Pointer[api.BasicUser]
	lastNumber   atomic.Int64 // of the merge request that was read last, whose pipelines have the statuses
	mergedHeads  sync.Map     // from a test merge to the head in it
	discussions  sync.Map     // from a thread's id to its discussion's
}

var _ interface {
	forge.Forge
	forge.Comparer
	forge.Recorder
	forge.HeadLister
	forge.Timeline
} = (*Client)(nil)

var projectPath = regexp.MustCompile(`^\w[\w.-]*(/[\w.][\w.-]*){1,21}$`)

// CheckName returns an error unless project is a whole path, such as group/subgroup/name.
func CheckName(project string) error {
	onlyDots := func(part string) bool { return strings.Trim(part, ".") == "" }
	if !projectPath.MatchString(project) || slices.ContainsFunc(strings.Split(project, "/"), onlyDots) {
		return fmt.Errorf("%.300q is not a project's path, such as group/name or group/subgroup/name", project)
	}
	return nil
}

// Server returns the address of a GitLab, given that or the address of its API. "" means gitlab.com.
func Server(address string) (string, error) {
	server := strings.TrimRight(cmp.Or(strings.TrimSpace(address), DefaultServer), "/")
	server = strings.TrimSuffix(server, "/api/v4")
	u, err := url.Parse(server)
	isWebAddress := err == nil && u.Host != "" && (u.Scheme == "https" || u.Scheme == "http")
	if !isWebAddress || u.User != nil || strings.ContainsAny(server, "?#") {
		// The address is not repeated, since it may hold a password.
		return "", fmt.Errorf("GitLab's address must be a URL with no user in it, such as %s or https://example.com/gitlab",
			DefaultServer)
	}
	return server, nil
}

// New returns a client. address is as for [Server].
func New(address string, token Token, project string) (*Client, error) {
	if err := CheckName(project); err != nil {
		return nil, err
	}
	server, err := Server(address)
	if err != nil {
		return nil, err
	}
	token.Secret = strings.TrimSpace(token.Secret)
	return &Client{server: server, project: project, token: token}, nil
}

// CloneURL returns the project's git address.
func (c *Client) CloneURL() string { return c.server + "/" + c.project + ".git" }

// path returns the API's path of something in the project.
func (c *Client) path(format string, args ...any) string {
	return "v4/projects/" + api.PathEscape(c.project) + "/" + fmt.Sprintf(format, args...)
}

// MaxText implements [forge.Forge].
func (*Client) MaxText() int { return maxText }

// LimitedFor returns how long a rate limit that could not be waited out has yet to last.
func (c *Client) LimitedFor() time.Duration {
	return max(time.Until(time.Unix(c.limitedUntil.Load(), 0)), 0)
}

// Self implements [forge.Forge].
func (c *Client) Self(ctx context.Context) string {
	user, _ := c.self(ctx) // a job's token is not told
	return user.Username
}

func (c *Client) self(ctx context.Context) (api.BasicUser, error) {
	known := c.account.Load()
	if known != nil {
		return *known, nil
	}
	user, err := get[api.BasicUser](ctx, c, "v4/user", nil)
	if err == nil {
		c.account.Store(&user)
	}
	return user, err
}

// CanWrite implements [forge.Forge]. It takes the role Developer, in the project or in a group above it.
func (c *Client) CanWrite(ctx context.Context, login string) (bool, error) {
	role, err := c.role(ctx, login)
	return role >= api.DeveloperPermissions, err
}

// role returns a user's role in the project.
func (c *Client) role(ctx context.Context, login string) (api.AccessLevelValue, error) {
	user, err := c.findUser(ctx, login)
	if err != nil || user == 0 {
		return api.NoPermissions, err
	}
	return c.roleAt(ctx, c.path("members/all/%d", user))
}

// botName matches the accounts that GitLab makes for tokens and for services.
var botName = regexp.MustCompile(`^((project|group)_\d+_bot|service_account_)`)

// File returns a file's content at ref, or on the default branch if ref is "".
func (c *Client) File(ctx context.Context, path, ref string) ([]byte, error) {
	query := url.Values{"ref": {cmp.Or(ref, "HEAD")}}
	raw := c.path("repository/files/%s/raw", api.PathEscape(path))
	answer, err := c.send(ctx, request{method: http.MethodGet, path: raw, query: query})
	return answer.body, err
}

// Compare implements [forge.Comparer]. It lists the newest hundred commits.
func (c *Client) Compare(ctx context.Context, base, head string) (fork string, commits []forge.Commit, err error) {
	common, err := get[api.Commit](ctx, c, c.path("repository/merge_base"), url.Values{"refs[]": {base, head}})
	if isAnswer(err, http.StatusNotFound, "Merge Base") {
		return "", nil, nil
	}
	if err != nil {
		return "", nil, err
	}
	if !forge.IsCommit(common.ID) {
		return "", nil, fmt.Errorf("GitLab's answer has no merge base for %.12s and %.12s", base, head)
	}
	query := url.Values{"ref_name": {base + ".." + head}, "per_page": {perPage}}
	listed, err := get[[]api.Commit](ctx, c, c.path("repository/commits"), query)
	for _, commit := range slices.Backward(listed) {
		commits = append(commits, forge.Commit{ID: commit.ID, Message: commit.Message})
	}
	return common.ID, commits, err
}
