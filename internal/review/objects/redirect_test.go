package objects

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/lensgate/lensgate/internal/testkit/gittest"
)

func TestATokenIsNotSentWhereARedirectPoints(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("a", "a\n")
	backend := gittest.Handler(repo.Dir, func(_, _ string) bool { return true })
	var visits atomic.Int64
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		visits.Add(1)
		if r.Header.Get("Authorization") != "" {
			t.Errorf("%s %s has the token", r.Method, r.URL)
		}
		r.SetBasicAuth("anyone", "") // this host lets all in, so that the fetch goes on
		backend.ServeHTTP(w, r)
	}))
	defer other.Close()
	named := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, other.URL+r.URL.RequestURI(), http.StatusFound)
	}))
	defer named.Close()
	remote := Open(t.TempDir(), named.URL+"/.git", "a-token", nil)
	defer remote.Close()
	_, err := remote.Tip(t.Context(), "main")
	if visits.Load() == 0 && err == nil {
		t.Error("the fetch neither followed the redirect nor failed")
	}
}
