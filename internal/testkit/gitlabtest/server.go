// Package gitlabtest stands in for GitLab on loopback: its API, and real git remotes over HTTP.
//
// It refuses what GitLab's source refuses, and carries out quick actions so that a test can
// see them. No package carries GitLab's OpenAPI description, so it is held to the types of
// GitLab's own client instead: a parameter or a field that those lack fails the test, and
// each answer is one of them.
package gitlabtest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/lensgate/lensgate/internal/testkit/gittest"
)

// The project that is served, which is in a nested group, and its accounts and tokens.
const (
	Project   = "example/team/shop.v2"
	ProjectID = 42
	// ForkID is a project in which no token has a role.
	ForkID = 43

	Bot    = "project_42_bot_0a1b"
	Writer = "maintainer"
	Reader = "reporter"
	// Blocked has the role Developer, and may not sign in.
	Blocked = "blocked"

	Token     = "glpat-api-token-never-print"
	ReadToken = "glpat-read-api-token-never-print"
	JobToken  = "glcbt-job-token-never-print"
)

// subPath is where the server is mounted, as a self-managed one may be.
const subPath = "/gitlab"

var logins = []string{Bot, Writer, Reader, Blocked, "stranger"}

func userID(login string) int64 { return int64(slices.Index(logins, login) + 1) }

func user(login string) *api.BasicUser {
	return &api.BasicUser{ID: userID(login), Username: login, State: "active"}
}

// A Server is one GitLab. Use Edit to read or change its fields.
type Server struct {
	URL    string
	Author *gittest.Repo // a clone to make commits in, with the server as origin

	MergeRequests map[int]*MergeRequest
	Pipelines     []*Pipeline
	Pushes        []api.ContributionEvent // newest first
	LabelEvents   []api.LabelEvent
	Uploads       map[string][]byte
	// Ran lists the quick actions that were carried out.
	Ran []string
	// Intercept sees each API request first, and says whether it answered it.
	Intercept func(http.ResponseWriter, *http.Request) bool
	// LoseWrite, if positive, counts down the writes. The one that ends it is carried out, and answered with an error.
	LoseWrite int
	// Conflicts is how many of the next statuses meet another update.
	Conflicts int
	// Undisplayable names files that have hunks, and yet take no comment on a line.
	Undisplayable []string

	t          testing.TB
	root       string
	storageURL string
	mu         sync.Mutex
	lastID     int64
	clock      time.Time
}

// Start runs a server until the test ends.
func Start(t testing.TB) *Server {
	s := &Server{t: t, root: t.TempDir(), Author: gittest.New(t), MergeRequests: map[int]*MergeRequest{}, lastID: 1000}
	s.Author.InitServed(s.Dir())
	s.Author.Git("remote", "add", "origin", s.Dir())

	mux := http.NewServeMux()
	for pattern, route := range s.routes() {
		method, path, _ := strings.Cut(pattern, " ")
		mux.HandleFunc(method+" "+subPath+"/api"+path, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, route) })
	}
	mux.Handle(subPath+"/"+Project+".git/", http.StripPrefix(subPath, gittest.Handler(s.root, mayFetch)))
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("a request that lensgate should never make: %s %s", r.Method, r.URL)
		http.NotFound(w, r)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	storage := httptest.NewServer(http.HandlerFunc(s.storage))
	t.Cleanup(storage.Close)
	s.URL, s.storageURL, s.Uploads = server.URL+subPath, storage.URL, map[string][]byte{}
	return s
}

// mayFetch takes a job's token only under GitLab's own name for it.
func mayFetch(name, token string) bool {
	return token == Token || token == ReadToken || token == JobToken && name == "gitlab-ci-token"
}

// Dir is where the repository is kept.
func (s *Server) Dir() string { return filepath.Join(s.root, Project+".git") }

func (s *Server) git(args ...string) string {
	return s.Author.Git(append([]string{"-C", s.Dir()}, args...)...)
}

// Edit runs f with the server to itself.
func (s *Server) Edit(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

func (s *Server) newID() int64 {
	s.lastID++
	return s.lastID
}

// now has GitLab's precision, and never gives one time twice.
func (s *Server) now() *time.Time {
	next := time.Now().UTC().Truncate(time.Millisecond)
	if !next.After(s.clock) {
		next = s.clock.Add(time.Millisecond)
	}
	s.clock = next
	return &next
}

// A call is one request with a good token.
type call struct {
	*http.Request
	header  http.Header // of the answer
	project int64
	mr      *MergeRequest
}

// A route returns a status and a value.
type route struct {
	handle func(call, []byte) (int, any)
	// forJobs is set if a job's token may call it.
	forJobs bool
}

func (r route) alsoForJobs() route {
	r.forJobs = true
	return r
}

// takes makes a route whose query and body may have only the fields of Options.
func takes[Options any](s *Server, handle func(call, Options) (int, any)) route {
	return route{handle: func(c call, body []byte) (int, any) {
		var options Options
		for name := range c.URL.Query() {
			if !hasParameter(reflect.TypeOf(options), name) {
				return s.refuse("%s: unknown parameter %q", c.Pattern, name)
			}
		}
		decoder := json.NewDecoder(bytes.NewReader(body))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&options); err != nil && len(body) > 0 {
			return s.refuse("%s: %v", c.Pattern, err)
		}
		return handle(c, options)
	}}
}

func hasParameter(options reflect.Type, name string) bool {
	return slices.ContainsFunc(reflect.VisibleFields(options), func(field reflect.StructField) bool {
		tag, _, _ := strings.Cut(field.Tag.Get("url"), ",")
		return tag == name
	})
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request, route route) {
	var intercept func(http.ResponseWriter, *http.Request) bool
	s.Edit(func() { intercept = s.Intercept })
	if intercept != nil && intercept(w, r) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	status, value := s.answer(call{Request: r, header: w.Header()}, route)
	if isWrite(r) && s.LoseWrite > 0 {
		s.LoseWrite--
		if s.LoseWrite == 0 {
			status, value = failure(http.StatusBadGateway, "Bad Gateway")
		}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	if raw, ok := value.([]byte); ok {
		_, _ = w.Write(raw)
	} else if value != nil {
		_ = json.NewEncoder(w).Encode(value)
	}
}

func isWrite(r *http.Request) bool {
	return r.Method != http.MethodGet && !strings.HasSuffix(r.URL.Path, "/graphql")
}

func (s *Server) answer(c call, route route) (int, any) {
	token := strings.TrimPrefix(c.Header.Get("Authorization"), "Bearer ")
	isJob := c.Header.Get("Job-Token") == JobToken
	c.project = map[string]int64{"": ProjectID, Project: ProjectID, "42": ProjectID, "43": ForkID}[c.PathValue("project")]
	c.mr = s.MergeRequests[int(c.number("iid"))]
	switch {
	case token != Token && token != ReadToken && (!isJob || !route.forJobs):
		return failure(http.StatusUnauthorized, "401 Unauthorized")
	case isWrite(c.Request) && token == ReadToken:
		return http.StatusForbidden, map[string]string{"error": "insufficient_scope"}
	case c.project == 0:
		return notFound("Project")
	case c.project == ForkID && isWrite(c.Request):
		return failure(http.StatusForbidden, "403 Forbidden")
	case c.PathValue("iid") != "" && c.mr == nil:
		return notFound("Merge Request")
	}
	body, _ := io.ReadAll(c.Body)
	return route.handle(c, body)
}

func failure(status int, message string) (int, any) {
	return status, map[string]string{"message": message}
}

func notFound(what string) (int, any) { return failure(http.StatusNotFound, "404 "+what+" Not Found") }

// refuse fails the test as well as the request.
func (s *Server) refuse(format string, args ...any) (int, any) {
	s.t.Errorf("GitLab would refuse this: "+format, args...)
	return failure(http.StatusBadRequest, fmt.Sprintf(format, args...))
}

func (c call) number(name string) int64 {
	n, _ := strconv.ParseInt(c.PathValue(name), 10, 64)
	return n
}

// page answers with the part of a list that was asked for.
func page[T any](c call, items []T) (int, any) {
	size, err := strconv.Atoi(c.FormValue("per_page"))
	if err != nil {
		size = 20
	}
	size = min(size, 100)
	number, _ := strconv.Atoi(c.FormValue("page"))
	start := min(max(number-1, 0)*size, len(items))
	end := min(start+size, len(items))
	if end < len(items) {
		c.header.Set("X-Next-Page", strconv.Itoa(max(number, 1)+1))
	}
	return http.StatusOK, append([]T{}, items[start:end]...)
}

func value[T any](pointer *T) (v T) {
	if pointer != nil {
		v = *pointer
	}
	return v
}
