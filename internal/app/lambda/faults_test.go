package lambda

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/toolstest"
	"github.com/lensgate/lensgate/report"
)

// The calls are to GitHub's API and git, to the queue, and for the secret.
func TestAFaultAtAnyNetworkCallLosesNoReportAndPassesNothing(t *testing.T) {
	f := newFleet(t, byMarks)
	f.repository(shop, quick)
	spoiler := &toolstest.FaultInjector{Answer: func(w http.ResponseWriter) { http.Error(w, `{"message": "injected fault"}`, http.StatusBadRequest) }}
	f.Config.Handler = spoiler.Wrap(f.Config.Handler)
	moto, err := url.Parse(toolstest.Getenv(f.env)("AWS_ENDPOINT_URL"))
	f.must(err)
	proxy := httptest.NewServer(spoiler.Wrap(httputil.NewSingleHostReverseProxy(moto)))
	t.Cleanup(proxy.Close)
	fn := f.function("AWS_ENDPOINT_URL_SQS="+proxy.URL, "AWS_ENDPOINT_URL_SECRETS_MANAGER="+proxy.URL)

	for n := range spoiler.Rounds(t, 10) {
		calls, opened := len(f.model.Readings()), f.propose(shop, n, "a.go", bug, "b.txt", fmt.Sprintln(n))
		var response struct{ StatusCode int }
		if err := fn.invoke(webhook("pull_request", opened), &response); err != nil || response.StatusCode != http.StatusAccepted { // GitHub shows the failure, and offers this
			assert.Equal(t, "a second delivery", fn.deliver("pull_request", opened, nil), http.StatusAccepted)
		}
		fn.drain()
		found := slices.ContainsFunc(f.state(shop, n).Reviews, func(r *report.Report) bool { return len(r.Blockers()) == 1 })
		assert.Equal(t, fmt.Sprint("a stored report, at request ", n), found, len(f.model.Readings()) > calls)
		f.Edit(func() {
			for _, check := range f.Checks {
				assert.Lacks(t, fmt.Sprint(check["conclusion"]), "success", "neutral", "skipped")
			}
		})
	}
	f.checked("failure", "Broken")
}
