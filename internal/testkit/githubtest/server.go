// Package githubtest stands in for GitHub on loopback: its REST API, with each
// request checked against GitHub's published description and limits, and real git
// remotes over HTTP.
package githubtest

import (
	"bytes"
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/lensgate/lensgate/internal/testkit/gittest"
)

// The repository that is served by default, and the tokens that the server knows.
const (
	Repository = "example/shop"
	Token      = "ghs_workflow-token-never-print"
	ReadToken  = "ghs_read-only-token-never-print" // a fork's
	UserToken  = "ghp_personal-token-never-print"
)

// A Server is laid out as GitHub Enterprise Server is: git at the root, and the API
// under /api/v3. Use Edit to read or change its fields.
type Server struct {
	*httptest.Server
	Author *gittest.Repo // a clone to make commits in, with the server as origin
	t      testing.TB
	root   string

	mu          sync.Mutex
	Pulls       map[int]Object
	Comments    []Object
	Remarks     []Object // review comments
	Checks      []Object
	Reviews     []Object
	Artifacts   []Artifact
	Statuses    []Object
	Reactions   []Object // each with the path of what it is on, as "on"
	AppKey      *rsa.PublicKey
	Permissions map[string]string
	Activity    []Object // of branches, oldest first
	IssueEvents []Object
	Teams       map[string][]string // the members of each "organisation/team" that the token can see
	Files       map[string]string   // "owner/name/path"
	// Intercept sees each API request first, and says whether it answered it.
	Intercept func(http.ResponseWriter, *http.Request) bool
	// Lose says whether the answer to a request is lost, after it has been carried out.
	Lose func(*http.Request) bool
	// ReadOnly names the permissions that Token lacks for writing: checks, statuses,
	// pull-requests or contents.
	ReadOnly []string
	// Undisplayable names files that have hunks, and yet take no comment.
	Undisplayable []string
	// NoPatch names files that are listed without their hunks, as large ones are.
	NoPatch []string
	// Rejections counts the reviews that were refused for a cause that a client cannot foresee.
	Rejections int

	lastID int
}

// An Artifact is a workflow run's upload.
type Artifact struct {
	Run  int
	Name string
	Zip  []byte
}

// Start runs a server until the test ends.
func Start(t testing.TB) *Server {
	s := &Server{
		t: t, Pulls: map[int]Object{}, Files: map[string]string{},
		Permissions: map[string]string{"maintainer": "write", "reader": "read"},
	}
	routes := s.routes()
	load(t, slices.Collect(maps.Keys(routes)))
	s.root, s.Author = t.TempDir(), gittest.New(t)
	s.Author.Git("remote", "add", "origin", s.Create(Repository))

	api := http.NewServeMux()
	for pattern, handle := range routes {
		api.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, handle) })
	}
	api.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("a request that lensgate should never make: %s %s", r.Method, r.URL)
		http.NotFound(w, r)
	})
	mux := http.NewServeMux()
	mux.Handle("/api/v3/", http.StripPrefix("/api/v3", api))
	mux.HandleFunc("POST /api/graphql", func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, s.graphQL) })
	mux.HandleFunc("/storage/{id}", s.storage)
	mux.Handle("/", gittest.Handler(s.root, mayFetch))
	s.Server = httptest.NewServer(mux)
	t.Cleanup(s.Close)
	return s
}

// Create makes an empty repository, and returns its directory.
func (s *Server) Create(repository string) string {
	s.Author.InitServed(s.Dir(repository))
	return s.Dir(repository)
}

// Dir is where a repository is kept.
func (s *Server) Dir(repository string) string { return filepath.Join(s.root, repository) }

// Edit runs f with the server to itself.
func (s *Server) Edit(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

func mayFetch(_, token string) bool {
	return slices.Contains([]string{Token, ReadToken, UserToken}, token)
}

// A call is one valid request.
type call struct {
	http.ResponseWriter
	*http.Request
	body Object
}

// A handler returns a status and a value.
type handler func(call) (int, any)

func (s *Server) serve(w http.ResponseWriter, r *http.Request, handle handler) {
	var intercept func(http.ResponseWriter, *http.Request) bool
	s.Edit(func() { intercept = s.Intercept })
	if intercept != nil && intercept(w, r) {
		return
	}
	data, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(data))
	c := call{ResponseWriter: w, Request: r}
	_ = json.Unmarshal(data, &c.body)

	s.mu.Lock()
	defer s.mu.Unlock()
	var status int
	var value any
	token := c.token()
	err := validate(r, c.body)
	switch {
	case err != nil:
		status, value = s.refuse("%s: %.300v", r.Pattern, err)
	case !slices.Contains([]string{Token, ReadToken, UserToken}, token) && !strings.Contains(r.Pattern, "installation"):
		status, value = http.StatusUnauthorized, Object{"message": "Bad credentials"}
	case r.Method != http.MethodGet && !isGraphQL(r) && !s.mayWrite(c, permissionFor(r)):
		status, value = http.StatusForbidden, Object{"message": "Resource not accessible by integration"}
	default:
		status, value = handle(c)
	}
	if s.Lose != nil && s.Lose(r) {
		status, value = http.StatusBadGateway, Object{"message": "Server Error"}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value)
}

func permissionFor(r *http.Request) string {
	switch {
	case strings.Contains(r.Pattern, "/check-runs"):
		return "checks"
	case strings.Contains(r.Pattern, "/statuses/"):
		return "statuses"
	case strings.Contains(r.Pattern, "/pulls/"), strings.Contains(r.Pattern, "/issues/"):
		return "pull-requests"
	}
	return ""
}

func (s *Server) mayWrite(c call, permission string) bool {
	return c.token() != ReadToken && (c.token() != Token || !slices.Contains(s.ReadOnly, permission))
}

func (c call) token() string {
	return strings.TrimPrefix(c.Request.Header.Get("Authorization"), "Bearer ")
}

// refuse fails the test as well as the request.
func (s *Server) refuse(format string, args ...any) (int, any) {
	s.t.Errorf("GitHub would refuse this: "+format, args...)
	return http.StatusUnprocessableEntity, Object{"message": fmt.Sprintf(format, args...)}
}

func (c call) number(name string) int {
	n, _ := strconv.Atoi(c.PathValue(name))
	return n
}

// page returns the part of a list that was asked for, with a link to the next.
func (c call) page(items []Object) []Object {
	query := c.URL.Query()
	size, _ := strconv.Atoi(query.Get("per_page"))
	number, _ := strconv.Atoi(query.Get("page"))
	size = min(size, 100)
	number = max(number, 1)
	if size == 0 {
		size = 30
	}
	if number*size < len(items) {
		query.Set("page", strconv.Itoa(number+1))
		next := fmt.Sprintf(`<http://%s/api/v3%s?%s>; rel="next"`, c.Host, c.URL.Path, query.Encode())
		c.ResponseWriter.Header().Set("Link", next)
	}
	return append([]Object{}, items[min((number-1)*size, len(items)):min(number*size, len(items))]...)
}
