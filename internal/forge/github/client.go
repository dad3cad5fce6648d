// Package github is the forge GitHub: it reads its events and talks to its APIs. It knows
// GitHub's limits, and nothing of what lensgate finds.
package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	api "github.com/google/go-github/v60/github"

	"github.com/lensgate/lensgate/internal/forge"
)

// GitHub's limits. Text is counted in bytes, to be safe.
const (
	MaxText        = 65_535  // a check's summary or text; a description; a comment
	MaxJobSummary  = 1 << 20 // for one step
	MaxLogNotes    = 10      // annotations of one level, from one step's log
	maxAnnotations = 50      // in one request
	maxTitle       = 255
	perPage        = 100
	maxStatusText  = 140
)

// A Client works on one repository.
type Client struct {
	api         *api.Client
	transport   *transport
	owner, name string
}

var _ interface {
	forge.Forge
	forge.Checker
	forge.Timeline
	forge.Comparer
} = (*Client)(nil)

var repositoryName = regexp.MustCompile(`^([A-Za-z0-9][\w-]{0,99})/([\w.-]{1,100})$`)

// CheckName returns an error unless repository is of the form owner/name.
func CheckName(repository string) error {
	m := repositoryName.FindStringSubmatch(repository)
	if m == nil || strings.Trim(m[2], ".") == "" {
		return fmt.Errorf("%q is not a repository of the form owner/name", repository)
	}
	return nil
}

// defaultAPI is the address of github.com's API.
const defaultAPI = "https://api.github.com"

// New returns a client. apiURL is GITHUB_API_URL, and may be "".
func New(apiURL, token, repository string) (*Client, error) {
	if err := CheckName(repository); err != nil {
		return nil, err
	}
	base, err := url.Parse(strings.TrimRight(cmp.Or(apiURL, defaultAPI), "/") + "/")
	if err != nil || base.Host == "" {
		return nil, fmt.Errorf("GITHUB_API_URL %q is not a URL such as https://github.example.com/api/v3", apiURL)
	}
	c := &Client{transport: newTransport(base.Host, token)}
	c.api = api.NewClient(&http.Client{Transport: c.transport})
	c.api.BaseURL, c.api.UserAgent = base, "lensgate"
	c.owner, c.name, _ = strings.Cut(repository, "/")
	return c, nil
}

// CloneURL returns a repository's git address on the server that apiURL belongs to.
func CloneURL(apiURL, repository string) string {
	server := strings.TrimSuffix(strings.TrimRight(cmp.Or(apiURL, defaultAPI), "/"), "/api/v3")
	return strings.Replace(server, "://api.", "://", 1) + "/" + repository
}

// listAll follows a listing through its pages.
func listAll[T any](list func(api.ListOptions) ([]T, *api.Response, error)) ([]T, error) {
	var items []T
	options := api.ListOptions{PerPage: perPage}
	for {
		page, response, err := list(options)
		if err != nil {
			return nil, err
		}
		items = append(items, page...)
		if response.NextPage <= options.Page {
			return items, nil
		}
		options.Page = response.NextPage
	}
}

func statusOf(err error) int {
	var answer *api.ErrorResponse
	if errors.As(err, &answer) && answer.Response != nil {
		return answer.Response.StatusCode
	}
	return 0
}

// A refusal is an error of GitHub's, with the kind that package forge knows it by.
type refusal struct {
	error
	kind error
}

func (r refusal) Unwrap() []error { return []error{r.error, r.kind} }

// classify marks the errors of a write that trying again cannot mend.
func classify(err error) error {
	status := statusOf(err)
	switch {
	case status == 0 || mentionsRateLimit(err.Error()):
		return err
	case status == http.StatusForbidden || status == http.StatusNotFound:
		return refusal{err, forge.ErrForbidden}
	case status == http.StatusUnprocessableEntity:
		return refusal{err, forge.ErrRejected}
	}
	return err
}

// File returns a file's content at ref, or on the default branch if ref is "".
func (c *Client) File(ctx context.Context, path, ref string) ([]byte, error) {
	file, _, _, err := c.api.Repositories.GetContents(ctx, c.owner, c.name, path, &api.RepositoryContentGetOptions{Ref: ref})
	if err != nil {
		return nil, err
	}
	if file == nil {
		return nil, fmt.Errorf("%s is a directory", path)
	}
	text, err := file.GetContent()
	return []byte(text), err
}

// Self implements [forge.Forge]. Only GraphQL tells an App's token its login.
func (c *Client) Self(ctx context.Context) string {
	user, _, err := c.api.Users.Get(ctx, "")
	if err == nil {
		return user.GetLogin()
	}
	var answer struct{ Viewer struct{ Login string } }
	err = c.graphQL(ctx, `query { viewer { login } }`, nil, &answer)
	if err != nil || !strings.HasSuffix(answer.Viewer.Login, "[bot]") {
		return ""
	}
	return answer.Viewer.Login
}

// CanWrite implements [forge.Forge]. A comment's author_association is not a permission.
func (c *Client) CanWrite(ctx context.Context, login string) (bool, error) {
	level, _, err := c.api.Repositories.GetPermissionLevel(ctx, c.owner, c.name, login)
	if statusOf(err) == http.StatusNotFound {
		return false, nil
	}
	return level.GetPermission() == "admin" || level.GetPermission() == "write", err
}

// MaxText implements [forge.Forge].
func (*Client) MaxText() int { return MaxText }

// LimitedFor returns how long a rate limit that could not be waited out has yet to last.
func (c *Client) LimitedFor() time.Duration {
	return max(time.Until(time.Unix(c.transport.limitedUntil.Load(), 0)), 0)
}
