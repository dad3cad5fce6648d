// Package gitea is the forge Gitea, and its fork Forgejo: it reads their events and talks to
// their API. It knows their limits, and nothing of what lensgate finds.
package gitea

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	api "code.gitea.io/sdk/gitea"

	"github.com/lensgate/lensgate/internal/forge"
)

const (
	// maxText is what a text column holds on MySQL, the smallest of Gitea's databases.
	maxText       = 65_535
	maxStatusText = 255
	perPage       = 50 // a server's default limit
)

// A Client works on one repository.
type Client struct {
	server      string
	http        *http.Client
	owner, name string

	mu   sync.Mutex
	user *api.User         // the token's, once it is known
	kept map[string]string // the texts of our own statuses, by commit and address
}

var _ interface {
	forge.Forge
	forge.Recorder
	forge.HeadLister
	forge.Timeline
	forge.Comparer
} = (*Client)(nil)

var repositoryName = regexp.MustCompile(`^(\w[\w.-]{0,99})/([\w.-]{1,100})$`)

// CheckName returns an error unless repository is of the form owner/name.
func CheckName(repository string) error {
	m := repositoryName.FindStringSubmatch(repository)
	if m == nil || strings.Trim(m[2], ".") == "" {
		return fmt.Errorf("%q is not a repository of the form owner/name", repository)
	}
	return nil
}

// New returns a client. serverURL is the address of the site, or of its API.
func New(serverURL, token, repository string) (*Client, error) {
	if err := CheckName(repository); err != nil {
		return nil, err
	}
	server, err := url.Parse(siteOf(serverURL))
	if err != nil || server.Host == "" || server.User != nil || server.Scheme != "https" && server.Scheme != "http" {
		return nil, fmt.Errorf("the server's address must be a URL such as https://gitea.example.com, " +
			"with no password; set GITEA_SERVER_URL")
	}
	c := &Client{server: server.String(), kept: map[string]string{}}
	c.http = &http.Client{Transport: &transport{server: server, token: token}, CheckRedirect: checkRedirect}
	c.owner, c.name, _ = strings.Cut(repository, "/")
	return c, nil
}

func siteOf(serverURL string) string {
	return strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(serverURL), "/"), "/api/v1")
}

// CloneURL returns a repository's git address. A payload has one too, which is not to be trusted with a token.
func CloneURL(serverURL, repository string) string {
	return siteOf(serverURL) + "/" + repository + ".git"
}

// sdk returns a client for one call, since the SDK keeps the context in its client.
func (c *Client) sdk(ctx context.Context) *api.Client {
	// With no version to check, making it asks the server nothing, and cannot fail.
	client, _ := api.NewClient(c.server,
		api.SetGiteaVersion(""), api.SetHTTPClient(c.http), api.SetContext(ctx), api.SetUserAgent("lensgate"))
	return client
}

// open reads a path below the repository's, where the SDK lacks a parameter or would hold a large answer whole.
func (c *Client) open(ctx context.Context, path string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.server+"/api/v1/repos/"+c.owner+"/"+c.name+path, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "lensgate")
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		defer func() { _ = response.Body.Close() }()
		text, _ := io.ReadAll(io.LimitReader(response.Body, 300))
		return nil, classify(&api.Response{Response: response}, fmt.Errorf("%s", strings.TrimSpace(string(text))))
	}
	return response.Body, nil
}

func (c *Client) get(ctx context.Context, path string, into any) error {
	body, err := c.open(ctx, path)
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	return json.NewDecoder(body).Decode(into)
}

// listAll follows a listing to its first empty page. Not every listing has links, and a server may
// give fewer items than were asked for. An item that moved to the next page meanwhile is listed once.
func listAll[T any](id func(T) int64, list func(api.ListOptions) ([]T, error)) ([]T, error) {
	var items []T
	seen := map[int64]bool{}
	for page := 1; ; page++ {
		listed, err := list(api.ListOptions{Page: page, PageSize: perPage})
		if err != nil {
			return nil, err
		}
		before := len(items)
		for _, item := range listed {
			if !seen[id(item)] {
				seen[id(item)] = true
				items = append(items, item)
			}
		}
		if len(items) == before {
			return items, nil
		}
	}
}

// checked passes on a call's value, with its error classified.
func checked[T any](value T, response *api.Response, err error) (T, error) {
	return value, classify(response, err)
}

// errorOf returns the classified error of a call whose value is not needed.
func errorOf[T any](_ T, response *api.Response, err error) error { return classify(response, err) }

// File returns a file's content at ref, or on the default branch if ref is "".
func (c *Client) File(ctx context.Context, path, ref string) ([]byte, error) {
	data, err := checked(c.sdk(ctx).GetFile(c.owner, c.name, ref, path))
	if err != nil {
		return nil, err
	}
	return data, nil
}

// MaxText implements [forge.Forge].
func (*Client) MaxText() int { return maxText }
