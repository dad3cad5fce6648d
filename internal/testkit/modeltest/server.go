// Package modeltest is a scripted model server for tests and benchmarks. It speaks
// OpenAI's chat completions and responses, and Anthropic's messages, and it can bill
// as those providers do. Its answers say nothing about the quality of a review.
package modeltest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lensgate/lensgate/report"
)

// An API is a wire format, named by the end of its path.
type API string

// The APIs that the server speaks.
const (
	Chat      API = "/v1/chat/completions"
	Responses API = "/v1/responses"
	Messages  API = "/v1/messages"
)

// A Server answers each call with a script, and keeps the calls.
type Server struct {
	*httptest.Server
	script func(*Call)
	cache  *cache // nil unless it bills

	mu    sync.Mutex
	calls []*Call
}

// A Call is one request, and the means to answer it.
type Call struct {
	http.ResponseWriter
	Request *http.Request
	Arrived time.Time
	API     API
	Lens    string
	Nth     int // of this lens's calls, from 1
	Body    map[string]any
	Prompt  string // the plain text of every message
	Schema  string // that the reply must follow, if the request has one

	parts   []part
	answer  answer
	account *account // nil unless the server bills
}

// Start runs a server on loopback. Close it when done.
func Start(script func(*Call)) *Server {
	return start(&Server{script: script})
}

// StartBilling runs a server that also caches prompts, reports usage and charges as
// the provider of the model in each request does. It serves the models in [tariffs].
func StartBilling(script func(*Call)) *Server {
	return start(&Server{script: script, cache: &cache{}})
}

func start(s *Server) *Server {
	s.Server = httptest.NewServer(http.HandlerFunc(s.serve))
	return s
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	call := &Call{ResponseWriter: w, Request: r, Arrived: time.Now(), Lens: r.Header.Get("X-Lensgate-Call"), Nth: 1}
	for _, api := range []API{Chat, Responses, Messages} {
		if strings.HasSuffix(r.URL.Path, string(api)) {
			call.API = api
		}
	}
	err := json.NewDecoder(r.Body).Decode(&call.Body)
	if err != nil || call.API == "" {
		http.NotFound(w, r)
		return
	}
	call.readPrompt()
	if s.cache != nil && !call.openAccount(s.cache) {
		return
	}
	s.record(call)
	s.script(call)
	call.endAnswer()
}

func (s *Server) record(call *Call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, earlier := range s.calls {
		if earlier.Lens == call.Lens {
			call.Nth++
		}
	}
	s.calls = append(s.calls, call)
}

// Calls returns the calls so far.
func (s *Server) Calls() []*Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// Readings returns the calls so far, less the second checks and those whose words are only for people.
func (s *Server) Readings() []*Call {
	return slices.DeleteFunc(s.Calls(), func(c *Call) bool {
		return c.Lens == report.CheckLens || c.Lens == "summary" || c.Lens == "ask"
	})
}

// Of returns the calls so far of one lens, or of the check, summary or ask.
func (s *Server) Of(lens string) []*Call {
	return slices.DeleteFunc(s.Calls(), func(c *Call) bool { return c.Lens != lens })
}

// Bill returns what a billing server has charged so far.
func (s *Server) Bill() Bill { return Total(s.Calls()) }

// ExpireCache has a billing server forget every prompt, as a provider does after some minutes.
func (s *Server) ExpireCache() { s.cache.clear() }
