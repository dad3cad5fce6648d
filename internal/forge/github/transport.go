package github

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/lensgate/lensgate/internal/forge"
)

const (
	requestAttempts = 4
	longestBackoff  = 2 * time.Minute
	// unpacedWrites may be made at once. With one more each second, that stays within
	// the 80 a minute that GitHub allows.
	unpacedWrites = 20
)

// transport signs requests, and waits out rate limits and temporary faults.
type transport struct {
	host, token string
	network     http.RoundTripper
	writes      *rate.Limiter
	// limitedUntil is the Unix time at which a limit ends that was not waited out.
	limitedUntil atomic.Int64
}

var network = func() http.RoundTripper {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.ResponseHeaderTimeout = time.Minute
	return t
}()

func newTransport(host, token string) *transport {
	writes := rate.NewLimiter(rate.Every(time.Second), unpacedWrites)
	return &transport{host: host, token: token, network: network, writes: writes}
}

type onceKey struct{}

// onlyOnce marks a request that must not be repeated unless it is known to have been refused.
func onlyOnce(ctx context.Context) context.Context { return context.WithValue(ctx, onceKey{}, true) }

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	if request.Method != http.MethodGet {
		if err := t.writes.Wait(ctx); err != nil {
			return nil, err
		}
	}
	for attempt := 1; ; attempt++ {
		response, err := t.network.RoundTrip(t.sign(request))
		wait, limited := rateLimit(response, attempt)
		if !limited {
			failed := response == nil || response.StatusCode >= http.StatusInternalServerError
			if !failed || ctx.Value(onceKey{}) != nil {
				return response, err
			}
			wait = 100 * time.Millisecond << attempt
		}
		deadline, bounded := ctx.Deadline()
		if attempt == requestAttempts || wait > longestBackoff || bounded && time.Until(deadline) < wait {
			if limited {
				t.limitedUntil.Store(time.Now().Add(wait).Unix() + 1)
			}
			return response, err
		}
		if response != nil {
			_ = response.Body.Close()
		}
		if err := forge.Sleep(ctx, wait); err != nil {
			return nil, err
		}
	}
}

func (t *transport) sign(request *http.Request) *http.Request {
	signed := request.Clone(request.Context())
	if t.token != "" && request.URL.Host == t.host { // never to where a redirect points
		signed.Header.Set("Authorization", "Bearer "+t.token)
	}
	if request.GetBody != nil {
		signed.Body, _ = request.GetBody()
	}
	return signed
}

// rateLimit reports whether a request met a limit, and how long GitHub wants us to wait.
func rateLimit(response *http.Response, attempt int) (wait time.Duration, limited bool) {
	if response == nil || response.StatusCode != http.StatusForbidden && response.StatusCode != http.StatusTooManyRequests {
		return 0, false
	}
	seconds, err := strconv.Atoi(response.Header.Get("Retry-After"))
	if err == nil {
		return time.Duration(min(seconds, 1<<20)) * time.Second, true
	}
	reset, err := strconv.ParseInt(response.Header.Get("X-Ratelimit-Reset"), 10, 64)
	if err == nil && response.Header.Get("X-Ratelimit-Remaining") == "0" {
		return time.Until(time.Unix(reset+1, 0)), true
	}
	// A secondary limit may have no header. Only its message tells it from a missing permission.
	body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<16))
	_ = response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	limited = response.StatusCode == http.StatusTooManyRequests || mentionsRateLimit(string(body))
	return time.Duration(attempt) * time.Minute, limited
}

func mentionsRateLimit(message string) bool {
	message = strings.ToLower(message)
	return strings.Contains(message, "rate limit") || strings.Contains(message, "abuse detection") ||
		strings.Contains(message, "submitted too quickly")
}
