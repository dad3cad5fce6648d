// Package github reads GitHub's events and talks to its REST API. It knows
// GitHub's limits, and nothing of reviews. Only a [Voice] can post a comment.
package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	api "github.com/google/go-github/v60/github"
)

// GitHub's limits. Text is counted in bytes, to be safe.
const (
	MaxText         = 65_535  // a check's summary or text; a description
	MaxJobSummary   = 1 << 20 // for one step
	MaxLogNotes     = 10      // annotations of one level, from one step's log
	maxAnnotations  = 50      // in one request
	maxTitle        = 255
	perPage         = 100
	longestBackoff  = 2 * time.Minute
	requestAttempts = 4
)

// A Client works on one repository.
type Client struct {
	api         *api.Client
	owner, name string
}

var repositoryName = regexp.MustCompile(`^([A-Za-z0-9][\w-]{0,99})/([\w.-]{1,100})$`)

// CheckName returns an error unless repository is of the form owner/name.
func CheckName(repository string) error {
	if m := repositoryName.FindStringSubmatch(repository); m == nil || strings.Trim(m[2], ".") == "" {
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
	c := &Client{api: api.NewClient(&http.Client{Transport: &transport{host: base.Host, token: token}})}
	c.api.BaseURL, c.api.UserAgent = base, "lensgate"
	c.owner, c.name, _ = strings.Cut(repository, "/")
	return c, nil
}

// CloneURL returns a repository's git address on the server that apiURL belongs to.
func CloneURL(apiURL, repository string) string {
	server := strings.TrimSuffix(strings.TrimRight(cmp.Or(apiURL, defaultAPI), "/"), "/api/v3")
	return strings.Replace(server, "://api.", "://", 1) + "/" + repository
}

// transport signs requests, and waits out rate limits and passing faults.
type transport struct{ host, token string }

var network = func() http.RoundTripper {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.ResponseHeaderTimeout = time.Minute
	return t
}()

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	for attempt := 1; ; attempt++ {
		signed := request.Clone(request.Context())
		if t.token != "" && request.URL.Host == t.host { // never to where a redirect points
			signed.Header.Set("Authorization", "Bearer "+t.token)
		}
		if request.GetBody != nil {
			signed.Body, _ = request.GetBody()
		}
		response, err := network.RoundTrip(signed)
		wait, again := backoff(response, attempt)
		again = again && (request.Context().Value(once{}) == nil || response != nil && response.StatusCode < http.StatusInternalServerError)
		if !again || attempt == requestAttempts || wait > longestBackoff {
			return response, err
		}
		if response != nil {
			_, _ = io.CopyN(io.Discard, response.Body, 1<<16)
			_ = response.Body.Close()
		}
		select {
		case <-time.After(wait):
		case <-request.Context().Done():
			return nil, context.Cause(request.Context())
		}
	}
}

func backoff(response *http.Response, attempt int) (wait time.Duration, again bool) {
	wait = 100 * time.Millisecond << attempt
	if response == nil {
		return wait, true
	}
	limited := response.StatusCode == http.StatusForbidden || response.StatusCode == http.StatusTooManyRequests
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil && limited {
		return time.Duration(min(seconds, 1<<20)) * time.Second, true
	}
	if reset, err := strconv.ParseInt(response.Header.Get("X-Ratelimit-Reset"), 10, 64); err == nil && limited && response.Header.Get("X-Ratelimit-Remaining") == "0" {
		return time.Until(time.Unix(reset+1, 0)), true
	}
	return wait, response.StatusCode >= http.StatusInternalServerError || response.StatusCode == http.StatusTooManyRequests
}

// all follows a listing through its pages.
func all[T any](list func(api.ListOptions) ([]T, *api.Response, error)) ([]T, error) {
	var items []T
	for options := (api.ListOptions{PerPage: perPage}); ; {
		page, response, err := list(options)
		if err != nil {
			return nil, err
		}
		if items = append(items, page...); response.NextPage <= options.Page {
			return items, nil
		}
		options.Page = response.NextPage
	}
}

func statusOf(err error) int {
	var refusal *api.ErrorResponse
	if errors.As(err, &refusal) && refusal.Response != nil {
		return refusal.Response.StatusCode
	}
	return 0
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

// Login returns the user that the token acts for, or "" for an App's token.
func (c *Client) Login(ctx context.Context) string {
	user, _, _ := c.api.Users.Get(ctx, "")
	return user.GetLogin()
}
