package gitlab

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/lensgate/lensgate/internal/forge"
)

const (
	perPage         = "100"
	requestAttempts = 4
	longestBackoff  = 2 * time.Minute
	longestRequest  = 2 * time.Minute
	largestAnswer   = 128 << 20
)

// A request is one call of the API. Its path is below /api/.
type request struct {
	method, path string
	query        url.Values
	body         any
	// once is set if it must not be repeated unless it is known to have been refused.
	once bool
	// download is set if the answer is a file, which GitLab may keep on another host.
	download bool
}

// An encoded body is ready to be sent. Only a file, which GitLab does not read, comes to [Client.send] as one.
type encoded struct {
	contentType string
	data        []byte
}

type answer struct {
	header http.Header
	body   []byte
}

var errRedirected = errors.New("GitLab sent the request on to another address, " +
	"to which the token is not given; use that address")

// checkRedirect keeps the token on GitLab's own host, and keeps a write from turning into a read that succeeds.
func (r request) checkRedirect(next *http.Request, earlier []*http.Request) error {
	const most = 5
	first := earlier[0].URL
	leaves := next.URL.Scheme != first.Scheme || next.URL.Host != first.Host
	if r.method != http.MethodGet || leaves && !r.download || len(earlier) > most {
		return errRedirected
	}
	if leaves {
		next.Header = http.Header{}
	}
	return nil
}

// Trust adds authorities, in PEM, to the system's. A runner gives its jobs those that it trusts for its server.
func (c *Client) Trust(certificates []byte) {
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	roots.AppendCertsFromPEM(certificates)
	c.transport = &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{RootCAs: roots}}
}

// send makes every request to GitLab. It waits out rate limits and temporary faults.
func (c *Client) send(ctx context.Context, r request) (answer, error) {
	body, isFile := r.body.(encoded)
	if !isFile && r.body != nil {
		data, err := encodeWithoutQuickActions(r.body)
		if err != nil {
			return answer{}, err
		}
		body = encoded{"application/json", data}
	}
	for attempt := 1; ; attempt++ {
		got, err := c.sendOnce(ctx, r, body)
		status := statusOf(err)
		wait := 100 * time.Millisecond << attempt
		isPermanent := status != 0 && status < http.StatusInternalServerError || errors.Is(err, errRedirected)
		switch {
		case status == http.StatusTooManyRequests:
			wait = limitWait(got.header)
		case status == http.StatusConflict && !r.once: // another update of the same thing is under way
		case err == nil || r.once || isPermanent:
			return got, classify(err)
		}
		deadline, bounded := ctx.Deadline()
		if attempt == requestAttempts || wait > longestBackoff || bounded && time.Until(deadline) < wait {
			if status == http.StatusTooManyRequests {
				c.limitedUntil.Store(time.Now().Add(wait).Unix() + 1)
			}
			return got, err
		}
		if err := forge.Sleep(ctx, wait); err != nil {
			return got, err
		}
	}
}

func (c *Client) sendOnce(ctx context.Context, r request, body encoded) (answer, error) {
	sent, err := http.NewRequestWithContext(ctx, r.method, c.server+"/api/"+r.path, bytes.NewReader(body.data))
	if err != nil {
		return answer{}, err
	}
	sent.URL.RawQuery = r.query.Encode()
	sent.Header.Set("User-Agent", "lensgate")
	if body.data != nil {
		sent.Header.Set("Content-Type", body.contentType)
	}
	if c.token.OfJob {
		sent.Header.Set("Job-Token", c.token.Secret)
	} else if c.token.Secret != "" {
		sent.Header.Set("Authorization", "Bearer "+c.token.Secret)
	}
	network := http.Client{Transport: c.transport, Timeout: longestRequest, CheckRedirect: r.checkRedirect}
	response, err := network.Do(sent)
	if err != nil {
		return answer{}, err
	}
	defer func() { _ = response.Body.Close() }()
	got := answer{header: response.Header}
	got.body, err = io.ReadAll(io.LimitReader(response.Body, largestAnswer))
	if err != nil || response.StatusCode < http.StatusMultipleChoices {
		return got, err
	}
	// The client's own check drops the message of a 404, which is how GitLab tells several things.
	message := strings.Join(strings.Fields(fmt.Sprintf("%.300s", got.body)), " ")
	return got, &api.ErrorResponse{StatusCode: response.StatusCode, Response: response, Message: message}
}

// limitWait returns how long GitLab wants us to wait. A limit on notes names no time, and lasts a minute.
func limitWait(header http.Header) time.Duration {
	seconds, err := strconv.Atoi(header.Get("Retry-After"))
	if err == nil {
		return time.Duration(min(seconds, 1<<20)) * time.Second
	}
	return time.Minute
}

func statusOf(err error) int {
	if failure, ok := errors.AsType[*api.ErrorResponse](err); ok {
		return failure.StatusCode
	}
	return 0
}

// isAnswer reports whether GitLab answered with a status, and a message that has some words.
func isAnswer(err error, status int, words string) bool {
	return statusOf(err) == status && strings.Contains(err.Error(), words)
}

// classify marks the errors that trying again cannot mend. GitLab hides what a token may not see behind a 404.
func classify(err error) error {
	switch statusOf(err) {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound:
		return fmt.Errorf("%w: %w", forge.ErrForbidden, err)
	case http.StatusBadRequest, http.StatusMethodNotAllowed, http.StatusConflict, http.StatusUnprocessableEntity:
		return fmt.Errorf("%w: %w", forge.ErrRejected, err)
	}
	return err
}

// call sends a request, and decodes its answer.
func call[T any](ctx context.Context, c *Client, r request) (value T, header http.Header, err error) {
	got, err := c.send(ctx, r)
	if err != nil {
		return value, got.header, err
	}
	if err := json.Unmarshal(got.body, &value); err != nil {
		return value, got.header, fmt.Errorf("the answer to %s %s/api/%s is not GitLab's: %w", r.method, c.server, r.path, err)
	}
	return value, got.header, nil
}

func get[T any](ctx context.Context, c *Client, path string, query url.Values) (T, error) {
	value, _, err := call[T](ctx, c, request{method: http.MethodGet, path: path, query: query})
	return value, err
}

// list follows a listing through its pages.
func list[T any](ctx context.Context, c *Client, path string, filter url.Values) ([]T, error) {
	var items []T
	for page := 1; ; {
		query := url.Values{"per_page": {perPage}, "page": {strconv.Itoa(page)}}
		maps.Copy(query, filter)
		some, header, err := call[[]T](ctx, c, request{method: http.MethodGet, path: path, query: query})
		if err != nil {
			return nil, err
		}
		items = append(items, some...)
		next, _ := strconv.Atoi(header.Get("X-Next-Page")) // the last page has none
		if next <= page {
			return items, nil
		}
		page = next
	}
}

// write makes a change that does no harm if it is made twice.
func (c *Client) write(ctx context.Context, method, path string, body any) error {
	_, err := c.send(ctx, request{method: method, path: path, body: body})
	return err
}

// create adds something, and does not try again after a lost answer.
func create[T any](ctx context.Context, c *Client, path string, body any) (T, error) {
	value, _, err := call[T](ctx, c, request{method: http.MethodPost, path: path, body: body, once: true})
	return value, err
}

// remove deletes something. It is no error if that is already gone.
func (c *Client) remove(ctx context.Context, path string) error {
	err := c.write(ctx, http.MethodDelete, path, nil)
	if statusOf(err) == http.StatusNotFound {
		return nil
	}
	return err
}
