package github

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lensgate/lensgate/internal/forge"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

type answerFunc func() *http.Response

func (f answerFunc) RoundTrip(r *http.Request) (*http.Response, error) {
	response := f()
	response.Request = r
	return response, nil
}

// scripted returns a client that never reaches a network. Its first request gets one answer, and the rest succeed.
func scripted(status int, retryAfter, message string) (client *Client, requests *int) {
	client, _ = New("http://127.0.0.1", "token", "acme/shop")
	requests = new(int)
	client.transport.network = answerFunc(func() *http.Response {
		response := &http.Response{StatusCode: http.StatusCreated, Header: http.Header{}, Body: io.NopCloser(strings.NewReader("{}"))}
		*requests++
		if *requests == 1 {
			response.StatusCode, response.Body = status, io.NopCloser(strings.NewReader(`{"message": "`+message+`"}`))
			response.Header.Set("Retry-After", retryAfter)
		}
		return response
	})
	return client, requests
}

// The clock is synctest's, so nothing really waits.
func TestRateLimitsAreWaitedOutAndMissingRightsAreNot(t *testing.T) {
	const secondary = "You have exceeded a secondary rate limit"
	for _, c := range []struct {
		status                    int
		retryAfter, message, want string
	}{
		{403, "", secondary, "2 requests, 1m0s, failed false, forbidden false, left 0s"},
		{429, "", "Slow down", "2 requests, 1m0s, failed false, forbidden false, left 0s"},
		{403, "7", secondary, "2 requests, 7s, failed false, forbidden false, left 0s"},
		{403, "600", secondary, "1 requests, 0s, failed true, forbidden false, left 10m1s"},
		{403, "", "Resource not accessible by integration", "1 requests, 0s, failed true, forbidden true, left 0s"},
	} {
		synctest.Test(t, func(t *testing.T) {
			client, requests := scripted(c.status, c.retryAfter, c.message)
			start := time.Now()
			err := client.AddComment(t.Context(), 7, "Hello.")
			assert.Equal(t, fmt.Sprint(c.status, c.retryAfter), fmt.Sprintf("%d requests, %s, failed %t, forbidden %t, left %s",
				*requests, time.Since(start), err != nil, errors.Is(err, forge.ErrForbidden), client.LimitedFor()), c.want)
		})
	}
}

func TestWritesStayUnderEightyAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, requests := scripted(http.StatusCreated, "", "")
		start := time.Now()
		for *requests <= 80 {
			_ = client.AddComment(t.Context(), 7, "Hello.")
		}
		assert.Equal(t, "the 81st waited for the next minute", time.Since(start) > time.Minute, true)
	})
}

func FuzzHunks(f *testing.F) {
	seeded.Corpus(f, "@@ -1 +1 @@\n-a\n+b", "@@ -0,0 +1,2 @@ func f()\n+@@ -5,5 +5,5 @@\n+b\n@@ -9,3 +12,0 @@\n")
	f.Fuzz(func(t *testing.T, patch string) {
		for _, h := range hunksOf(patch) {
			if h.New.First < 0 || h.New.Last < h.New.First-1 || h.Old.First < 0 || h.Old.Last < h.Old.First-1 {
				t.Errorf("read %+v", h)
			}
		}
	})
}
