// Package modeltest is a scripted OpenAI-compatible server for tests and
// benchmarks. Its answers say nothing about the quality of a review.
package modeltest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/report"
)

// Clean is the reply of a lens that found nothing.
const Clean = `{"findings": [], "security": "none found", "data_integrity": "none found", "verdict": "clean", "decision": ""}`

// Stands is the reply of a second check that refutes nothing.
const Stands = `{"reason": "Scripted.", "lookups": [], "file": "", "line": 0, "quote": "", "verdict": "stands"}`

// A Server answers each call with a script, and keeps the calls.
type Server struct {
	*httptest.Server
	mu    sync.Mutex
	calls []*Call
}

// A Call is one request, and the means to answer it.
type Call struct {
	http.ResponseWriter
	Request *http.Request
	Lens    string
	Nth     int // of this lens's calls, from 1
	Body    map[string]any
	Prompt  string // every message
}

// Start runs a server on loopback. Close it when done.
func Start(script func(*Call)) *Server {
	s := &Server{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		call := &Call{ResponseWriter: w, Request: r, Lens: r.Header.Get("X-Lensgate-Call"), Nth: 1}
		if err := json.NewDecoder(r.Body).Decode(&call.Body); err != nil || !strings.HasSuffix(r.URL.Path, "/v1/chat/completions") {
			http.NotFound(w, r)
			return
		}
		messages, _ := call.Body["messages"].([]any)
		for _, m := range messages {
			call.Prompt += fmt.Sprintln(m.(map[string]any)["content"])
		}
		s.mu.Lock()
		for _, earlier := range s.calls {
			if earlier.Lens == call.Lens {
				call.Nth++
			}
		}
		s.calls = append(s.calls, call)
		s.mu.Unlock()
		script(call)
	}))
	return s
}

// Calls returns the calls so far.
func (s *Server) Calls() []*Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// Readings returns the calls so far, less the second checks.
func (s *Server) Readings() []*Call {
	return slices.DeleteFunc(s.Calls(), func(c *Call) bool { return c.Lens == report.CheckLens })
}

// Reply streams a whole answer, with true token counts.
func (c *Call) Reply(text string) {
	c.Chunk(text, "stop")
	c.Usage(batching.Tokens(c.Prompt), batching.Tokens(text))
}

// Chunk streams a piece of an answer. finish may be "".
func (c *Call) Chunk(text, finish string) {
	c.Event(map[string]any{"choices": []any{map[string]any{"delta": map[string]string{"content": text}, "finish_reason": finish}}})
}

// Usage streams the token counts.
func (c *Call) Usage(input, output int) {
	c.Event(map[string]any{"choices": []any{}, "usage": map[string]int{"prompt_tokens": input, "completion_tokens": output}})
}

// Event streams any value.
func (c *Call) Event(value any) {
	data, _ := json.Marshal(value)
	c.Header().Set("Content-Type", "text/event-stream")
	_, _ = fmt.Fprintf(c, "data: %s\n\n", data)
	_ = http.NewResponseController(c.ResponseWriter).Flush()
}

// Fail answers with an error in OpenAI's form.
func (c *Call) Fail(status int, code, message string) {
	c.WriteHeader(status)
	_ = json.NewEncoder(c).Encode(map[string]any{"error": map[string]string{"code": code, "message": message}})
}

var (
	heading = regexp.MustCompile(`^### (.*) \(\w`)
	marked  = regexp.MustCompile(`^(\d+)\+(.*BUG (\w+) (\w+): (.*))`)
	asks    = regexp.MustCompile(`^\d+\+.*ASK: (.*)`)
)

// ByMarks returns the reply of a model that believes comments. An added line with
// "BUG lens severity: title" is a finding of that lens, and one with "ASK:
// question" is a question for a person.
//
// Every finding stands its second check.
func ByMarks(lens, prompt string) string {
	if lens == report.CheckLens {
		return Stands
	}
	findings, verdict, question, file := []report.Finding{}, report.Clean, "", ""
	for line := range strings.SplitSeq(prompt, "\n") {
		if m := heading.FindStringSubmatch(line); m != nil {
			file = m[1]
		} else if m := marked.FindStringSubmatch(line); m != nil && m[3] == lens {
			n, _ := strconv.Atoi(m[1])
			verdict = report.NeedsWork
			findings = append(findings, report.Finding{
				Severity: report.Severity(m[4]), Category: lens, File: file, LineStart: n, LineEnd: n, Title: m[5], Detail: "Scripted.", Evidence: m[2],
			})
		} else if m := asks.FindStringSubmatch(line); m != nil {
			question = m[1]
		}
	}
	if question != "" {
		verdict = report.NeedsHuman
	}
	data, _ := json.Marshal(map[string]any{"findings": findings, "security": "none found", "data_integrity": "none found", "verdict": verdict, "decision": question})
	return string(data)
}
