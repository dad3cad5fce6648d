//go:build unix

package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/githubtest"
)

func shop(t *testing.T) *project {
	p := newProject(t, byMarks).branch("till.go", "package a\n\nfunc Total(a int) {}\n", "idle.go", "package a\n\nvar idle = Total\n", ".lensgate.yml", "profile: quick")
	p.Commit("till.go", "package a\n\nfunc Total(a, b int) {} // BUG correctness high: Overflows \x1b]0;owned\a\n", "pay.go", "package a\n\nfunc Pay() { Total(1, 2) }\n")
	return p
}

// discussed opens a pull request with a thread on till.go, and one on a file that is not here.
func (p *project) discussed() (hub *githubtest.Server, thread string) {
	hub = githubtest.Start(p.t)
	p.Git("remote", "add", "origin", hub.URL+"/"+githubtest.Repository)
	p.Env = append(p.Env, "GITHUB_API_URL="+hub.URL+"/api/v3", "GITHUB_TOKEN="+githubtest.UserToken)
	hub.SetPull(7, githubtest.Object{"head": githubtest.Object{"sha": strings.TrimSpace(p.Git("rev-parse", "HEAD"))}})
	id := hub.Remark(githubtest.Object{"path": "till.go", "line": 1, "diff_hunk": "@@ -1 +1 @@\n package a", "body": "Why two?\n::error::\x1b]0;owned\a ```"})
	hub.Remark(githubtest.Object{"path": "gone.go", "diff_hunk": "@@ -1 +1 @@\n+func Gone()", "body": "Stale remark"})
	return hub, fmt.Sprint(id)
}

// screen is the viewer on a pseudo-terminal.
type screen struct {
	t      *testing.T
	cmd    *exec.Cmd
	tty    *os.File
	mu     sync.Mutex
	output strings.Builder
	rows   uint16
}

func (s *screen) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.output.Write(data)
}

func (p *project) view(args ...string) *screen {
	s := &screen{t: p.t, cmd: p.process(append([]string{"diff", "--range", "main...HEAD"}, args...)...), rows: 30}
	s.cmd.Env = append(s.cmd.Env, "TERM=xterm")
	var err error
	if s.tty, err = pty.StartWithSize(s.cmd, &pty.Winsize{Rows: s.rows, Cols: 120}); err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() { _, _ = s.cmd.Process.Kill(), s.tty.Close() })
	go func() { _, _ = io.Copy(s, s.tty) }()
	return s
}

// press types keys and waits for words. The viewer draws only what changes, so the
// window is resized meanwhile, which draws it all.
func (s *screen) press(keys string, words ...string) {
	s.t.Helper()
	_, _ = s.tty.WriteString(keys)
	for _, word := range words {
		tries, shown := 0, ""
		if !assert.Eventually(func() bool {
			if tries++; tries%20 == 0 {
				s.rows ^= 1
				_ = pty.Setsize(s.tty, &pty.Winsize{Rows: s.rows, Cols: 120})
			}
			s.mu.Lock()
			defer s.mu.Unlock()
			shown = s.output.String()
			return strings.Contains(strings.Join(strings.Fields(ansi.Strip(shown)), ""), strings.ReplaceAll(word, " ", ""))
		}) {
			s.t.Fatalf("never showed %q:\n%s", word, ansi.Strip(shown))
		}
		assert.Lacks(s.t, shown, "\x1b]0;owned")
	}
}

func (s *screen) quit() {
	s.press("q")
	if err := s.cmd.Wait(); err != nil {
		s.t.Error(err)
	}
}

func TestTheViewerWalksTheOrderAndItsMarksCount(t *testing.T) {
	p := shop(t)
	p.push(exitHeld, topic...)
	s := p.view()
	s.press("", "Step 1 of 2 · 0 of 2 hunks read", "till.go:1-3", "was: func Total(a int)", "HIGH Overflows")
	s.press("v", "Step 2 of 2 · 1 of 2 hunks read", "uses Total, defined in step 1")
	s.press("[", "[read] till.go")
	s.quit()

	unread := append(slices.Clone(topic), "--unread")
	l := p.listing(unread...)
	assert.Equal(t, "unread", fmt.Sprint(l.Unread, len(l.Files), steps(l.Order)), "1 of 2 hunks unread 12 pay.go: uses Total, defined in step 1\n-\n")
	p.stdin = fmt.Sprintf("refs/heads/topic %s refs/heads/topic %040d\n", strings.TrimSpace(p.Git("rev-parse", "HEAD")), 0)
	assert.Contains(t, p.want(exitHeld, "pre-push").stderr, "1 of 2 hunks unread")
	s = p.view("--unread")
	s.press("", "Step 1 of 1", "pay.go")
	s.quit()
	p.Commit("till.go", "package b\n\nfunc Total(a, b int) {} // BUG correctness high: Overflows \x1b]0;owned\a\n")
	assert.Equal(t, "after an edit beside it", p.listing(unread...).Unread.Unread, 2)

	broken := p.want(0, append([]string{"--store", filepath.Join(p.Dir, "till.go"), "diff", "--format", "json"}, unread...)...)
	assert.Contains(t, broken.stderr+broken.stdout, "the read state is unknown", `"read_state": "unknown"`, `"unread": 0`)
	p.refused([]string{"diff", "--thread", "1"}, "no forge is configured")
}

func TestThreadsAreShownAtATerminalAndKeptAsANote(t *testing.T) {
	p := shop(t)
	_, thread := p.discussed()
	list := append([]string{"diff", "--threads"}, topic...)
	assert.Contains(t, p.want(0, list...).stdout, "thread "+thread+" on till.go:1, new", "on gone.go, outdated, new")
	s := p.view("--thread", thread)
	s.press("", "Why two?")
	s.press("e", "Stale remark", "+func Gone()")
	s.quit()
	assert.Lacks(t, p.want(0, list...).stdout, ", new")

	detail := p.want(0, "diff", "--thread", thread).stdout
	assert.Contains(t, detail, "author wrote:\n> Why two?\n> \\::error::", "till.go:1-3", "Total is used in 2 files [idle.go pay.go]", "Not measured: its findings", "Not measured: test coverage")
	assert.Contains(t, p.want(0, "diff", "--thread", "5001").stdout, "+func Gone()", "Not measured: what it reaches")
	p.refused([]string{"diff", "--thread", "9"}, "has no thread 9")

	p.want(0, "notes", "capture")
	note, _ := os.ReadFile(filepath.Join(p.Dir, "notes", "pull-7.md"))
	assert.Contains(t, string(note), "---\nfiles:\n    - gone.go\n    - till.go\n", "## till.go:1", "``````\nWhy two?")
	p.refused([]string{"notes", "capture"}, "exists and was left alone")
}

func TestAnHTMLReportShowsOnlyTheDiffThatWasReviewed(t *testing.T) {
	p := editedProject(t, byMarks)
	const row = `<div class="row add"`
	assert.Contains(t, p.want(exitPass, "review", "--format", "html").stdout, "<!doctype html>", row)
	p.stdin = p.Git("diff")
	p.Commit()
	assert.Contains(t, p.want(0, "show", "--format", "html").stdout, row)
	p.Write("a.go", "package a\n\nvar x = 3\n")
	later := p.want(0, "show", "--format", "html").stdout
	assert.Contains(t, later, "The text of 1 file is not shown")
	assert.Lacks(t, later, row)
	assert.Contains(t, p.want(exitPass, "review", "--patch", "-", "--format", "html").stdout, row)
}

func (p *project) agent() func(tool, arguments string) string {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(p.t.Context(), &mcp.CommandTransport{Command: p.process("mcp")}, nil)
	if err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() { _ = session.Close() })
	return func(tool, arguments string) string {
		if tool == "" {
			var names []string
			for tool, err := range session.Tools(p.t.Context(), nil) {
				if err != nil {
					p.t.Fatal(err)
				}
				names = append(names, tool.Name)
			}
			return strings.Join(names, " ")
		}
		result, err := session.CallTool(p.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage("{" + arguments + "}")})
		if err != nil {
			return "error: " + err.Error()
		}
		return map[bool]string{true: "error: "}[result.IsError] + result.Content[0].(*mcp.TextContent).Text
	}
}

func TestAnAgentReviewsReadsAndDrafts(t *testing.T) {
	p := shop(t)
	p.Commit("key.py", "token = '"+otherToken+"'\n")
	call := p.agent()
	assert.Equal(t, "tools", call("", ""), "declare_walkthrough diff draft_remark gate order outline_thread regions report review threads wait")
	assert.Contains(t, call("report", ""), "error: topic has no such review")
	assert.Contains(t, call("review", `"dry_run": true`), `"calls":1`)
	assert.Contains(t, call("review", ""), `"status":"running"`)
	assert.Contains(t, call("wait", ""), `"verdict":"needs_work"`, "Overflows")
	assert.Contains(t, call("gate", `"range": "main...HEAD"`), `"decision":"hold"`)
	assert.Contains(t, call("review", `"staged": true`), "error: nothing to review")

	assert.Contains(t, call("declare_walkthrough", `"groups": [{"title": "A", "files": ["*.go"]}, {"title": "B", "files": ["pay.go"]}]`), "error: ", `both "A" and "B"`)
	assert.Contains(t, call("declare_walkthrough", `"groups": [{"title": "The till", "tier": "core", "files": ["till.go"]}]`), `"id":"other-changes"`)
	assert.Contains(t, call("regions", `"limit": 1`), `"id":"the-till"`, `"truncated":true`)
	assert.Contains(t, call("regions", `"provenance": true`), `"own":2`)
	scoped := call("diff", `"region": "the-till"`)
	assert.Contains(t, scoped, "+func Total(a, b int)", "scoped to the region")
	assert.Lacks(t, scoped, "Pay")
	whole := call("diff", `"offset": 1`) + call("order", "")
	assert.Contains(t, whole, "[MASKED-SECRET]", `"placed":3`)
	assert.Lacks(t, whole, otherToken)

	assert.Contains(t, call("threads", ""), "no forge is configured")
	assert.Contains(t, call("draft_remark", `"file": "pay.go", "line": 3, "body": "Name the 2."`), `"author":"agent"`)
	for _, arguments := range []string{`"body": "x", "author": "person"`, `"body": "x", "reply_to": 1`, `"body": "x", "file": "pay.go", "line": 90`} {
		assert.Contains(t, call("draft_remark", arguments), "error: ")
	}
}

func TestAnAgentsOutlineReachesTheConsoleAndNoFile(t *testing.T) {
	p := shop(t)
	hub, thread := p.discussed()
	serve := p.process("serve")
	out, _ := serve.StdoutPipe()
	if err := serve.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = serve.Process.Signal(os.Interrupt), serve.Wait() })
	url, _ := bufio.NewReader(out).ReadString('\n')
	changes := func() string {
		response, err := http.Get(strings.TrimSpace(url) + "changes")
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = response.Body.Close() }()
		page, _ := io.ReadAll(response.Body)
		return string(page)
	}
	assert.Contains(t, changes(), "Why two?")

	call := p.agent()
	assert.Contains(t, call("threads", `"id": `+thread), "idle.go", "test coverage")
	assert.Contains(t, call("outline_thread", `"thread": `+thread+`, "topics": ["`+strings.Repeat("x", 61)+`"]`), "error: ", "a person types the reply")
	assert.Contains(t, call("outline_thread", `"thread": `+thread+`, "topics": ["a", "b", "c", "d", "e", "f"]`), "error: ")
	assert.Contains(t, call("outline_thread", `"thread": `+thread+`, "topics": ["Tax is separate"]`), `"shown_in_console":true`)
	call("draft_remark", `"file": "pay.go", "body": "Name the 2."`)
	assert.Contains(t, changes(), "Tax is separate", "draft by an agent")
	assert.Equal(t, "found on disk", exec.Command("grep", "-rq", "Tax is separate", p.Dir).Run() == nil, false)
	hub.Edit(func() { assert.Equal(t, "posted", len(hub.Remarks)+len(hub.Reviews), 2) })
}
