package gitea

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	api "code.gitea.io/sdk/gitea"

	"github.com/lensgate/lensgate/internal/forge"
)

// transport signs requests to one server, refuses all others, and waits out temporary faults.
type transport struct {
	server *url.URL
	token  string
}

var network = func() http.RoundTripper {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.ResponseHeaderTimeout = 5 * time.Minute // the server runs git for each remark of a review
	return t
}()

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	const attempts = 4
	if request.URL.Scheme != t.server.Scheme || request.URL.Host != t.server.Host {
		return nil, fmt.Errorf("the server redirects to %s://%s, which gets no token; if it has moved, set GITEA_SERVER_URL",
			request.URL.Scheme, request.URL.Host)
	}
	for attempt := 1; ; attempt++ {
		signed := request.Clone(request.Context())
		if t.token != "" {
			signed.Header.Set("Authorization", "token "+t.token)
		}
		if request.GetBody != nil {
			signed.Body, _ = request.GetBody() // it is in memory
		}
		response, err := network.RoundTrip(signed)
		wait, again := retryAfter(request, response, attempt)
		if !again || attempt == attempts {
			return response, err
		}
		if response != nil {
			_ = response.Body.Close()
		}
		if err := forge.Sleep(request.Context(), wait); err != nil {
			return nil, err
		}
	}
}

// retryAfter does not repeat a POST that may have been carried out.
func retryAfter(request *http.Request, response *http.Response, attempt int) (wait time.Duration, again bool) {
	const longest = 120 // seconds
	if response != nil && response.StatusCode == http.StatusTooManyRequests {
		seconds, err := strconv.Atoi(response.Header.Get("Retry-After"))
		if err != nil {
			seconds = 5 * attempt
		}
		return time.Duration(seconds) * time.Second, seconds <= longest
	}
	failed := response == nil || response.StatusCode >= http.StatusInternalServerError
	return 100 * time.Millisecond << attempt, failed && request.Method != http.MethodPost
}

// checkRedirect keeps a write from turning into a read that succeeds.
func checkRedirect(next *http.Request, earlier []*http.Request) error {
	const most = 5
	if next.Method != earlier[0].Method || len(earlier) > most {
		return errors.New("the server redirects this call; check its address, and the repository's name")
	}
	return nil
}

// A failure is an answer that is not a success.
type failure struct {
	status int
	cause  error
}

func (f failure) Error() string {
	return fmt.Sprintf("the server answered %d: %.300v", f.status, f.cause)
}

// Is marks the failures that trying again cannot mend. Gitea hides what a token may not see behind a 404.
func (f failure) Is(kind error) bool {
	switch f.status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusLocked:
		return kind == forge.ErrForbidden
	case http.StatusUnprocessableEntity, http.StatusMethodNotAllowed:
		return kind == forge.ErrRejected
	}
	return false
}

func classify(response *api.Response, err error) error {
	if err == nil || response == nil || response.StatusCode < http.StatusMultipleChoices {
		return err
	}
	return failure{response.StatusCode, err}
}

func statusOf(err error) int {
	var f failure
	if errors.As(err, &f) {
		return f.status
	}
	return 0
}

// ignoreNotFound is for a deletion, which has succeeded if there was nothing left to delete.
func ignoreNotFound(err error) error {
	if statusOf(err) == http.StatusNotFound {
		return nil
	}
	return err
}
