package gittest

import (
	"bytes"
	"io"
	"net/http"
	"net/http/cgi"
	"os/exec"
)

// Handler serves the repositories under root over HTTP, to a client with one credential that is allowed.
func Handler(root string, allowed func(user, token string) bool) http.Handler {
	program, _ := exec.LookPath("git")
	backend := &cgi.Handler{
		Path: program, Args: []string{"http-backend"}, Stderr: io.Discard,
		Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"},
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, token, _ := r.BasicAuth()
		if len(r.Header.Values("Authorization")) != 1 || !allowed(user, token) {
			http.Error(w, "one good credential is needed", http.StatusForbidden)
			return
		}
		body, _ := io.ReadAll(r.Body) // CGI cannot take a chunked request
		r.Body = io.NopCloser(bytes.NewReader(body))
		r.ContentLength = int64(len(body))
		r.TransferEncoding = nil
		backend.ServeHTTP(w, r)
	})
}
