package cli

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

// fingerprint identifies every file of the work tree and of git's directory, apart from lensgate's own.
func (p *project) fingerprint() string {
	sum := sha256.New()
	err := filepath.WalkDir(p.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && strings.HasPrefix(entry.Name(), "lensgate") {
			return filepath.SkipDir
		}
		data, _ := os.ReadFile(path) // A folder has only its name.
		_, err = fmt.Fprintf(sum, "%s %q\n", path, data)
		return err
	})
	if err != nil {
		p.t.Fatal(err)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func TestWorkIsWhatACommitOfEverythingWouldBe(t *testing.T) {
	for name, setUp := range map[string][]string{
		"plain":             {"status"},
		"a split index":     {"config", "core.splitIndex", "true"},
		"an index of v4":    {"update-index", "--index-version", "4"},
		"converted endings": {"config", "core.autocrlf", "input"},
		"no file modes":     {"config", "core.fileMode", "false"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, byMarks)
			p.Git(setUp...)
			p.Commit(".gitignore", "*.log\n", "moved.txt", code("m", 20), "edited.txt", "1\n", "gone.txt", "x\n",
				"folder", "a file so far\n", "forgotten.txt", "kept\n")
			p.Git(setUp...)
			p.Git("checkout", "-q", "-b", "topic")
			p.Commit("committed.txt", "c\n")
			p.Stage("staged.txt", "s\n", "edited.txt", "2\n")
			p.Git("rm", "-q", "--cached", "forgotten.txt")
			for _, file := range []string{"moved.txt", "gone.txt", "folder"} {
				assert.Equal(t, "removing", os.Remove(filepath.Join(p.Dir, file)), nil)
			}
			p.Write("edited.txt", "3\n", "new/named.txt", code("m", 21), "ä b.txt", "one\r\ntwo\r\n", "empty.txt", "",
				"folder/inside.txt", "i\n", "run.sh", "true\n", "debug.log", "ignored\n", "intended.txt", "n\n")
			p.Git("add", "-N", "intended.txt")
			p.Link("link", "edited.txt")
			p.Write(".git/hooks/post-index-change", "#!/bin/sh\ntouch .git/hook-ran\n")
			for _, file := range []string{"run.sh", ".git/hooks/post-index-change"} {
				assert.Equal(t, "chmod", os.Chmod(filepath.Join(p.Dir, file), 0o755), nil)
			}

			before := p.fingerprint()
			work := p.push(exitPass, "--work", "--lens", "tests")
			assert.Equal(t, "the repository", p.fingerprint(), before)
			assert.Equal(t, "files", strings.ReplaceAll(ledger(work), " reviewed", ""), "committed.txt, edited.txt, empty.txt, folder, "+
				"folder/inside.txt, gone.txt, intended.txt, link, new/named.txt, run.sh, staged.txt, ä b.txt")

			p.Commit()
			committed := p.push(exitPass, "--range", "main...HEAD", "--dry-run")
			assert.Equal(t, "content", work.Change.Content, committed.Change.Content)
			assert.Equal(t, "state", work.Change.State, committed.Change.State)
			assert.Lacks(t, p.want(exitPass, "gate").stdout, "stored answers")
		})
	}
}

func TestWorkNamesWhatItDoesNotTakeIn(t *testing.T) {
	p := newProject(t, byMarks) // It has no commit, and no index.
	p.Write("a.txt", "a\n", ".env", "PASSWORD=plain-words\n", "nested/b.txt", "b\n")
	p.Git("init", "-q", "nested")
	r := p.push(exitPass, "--work", "--store", "store")
	assert.Equal(t, "files", ledger(r), "a.txt reviewed")
	assert.Equal(t, "untracked", fmt.Sprint(r.Scope.Untracked), "[.env nested/]")
	assert.Contains(t, fmt.Sprint(r.Warnings), "left out: .env, nested/")
	assert.Lacks(t, fmt.Sprint(r.Warnings), "--work")
	assert.Lacks(t, p.lastPrompt(), "plain-words")
	assert.Equal(t, "files, with the store written", ledger(p.push(exitPass, "--work", "--store", "store")), "a.txt reused")
	p.refused([]string{"review", "--work", "--staged"}, "work", "staged")
}

func TestWorkOnATrunkWithNoRemoteCountsBeforeAndAfterItsCommit(t *testing.T) {
	p := newProject(t, byMarks)
	p.Commit("old.txt", "old\n")
	p.Write("new.txt", "x // BUG correctness high: Broken\n")
	assert.Equal(t, "files", ledger(p.push(exitHeld, "--work")), "new.txt reviewed")
	p.want(exitHeld, "gate")
	p.Commit()
	p.want(exitHeld, "gate")
	p.Write("new.txt", "fixed\n")
	p.push(exitPass, "--work")
	p.Commit()
	p.want(exitPass, "gate")
}

func TestAnAgentIsToldWhatItsReviewLeavesOut(t *testing.T) {
	p := newProject(t, byMarks)
	p.Commit("a.txt", "1\n")
	p.Git("checkout", "-q", "-b", "topic")
	p.Write("new.txt", "x // BUG correctness high: Broken\n")
	call := p.agent()
	assert.Contains(t, call("review", ""), "error: nothing to review", "leaves out work in new.txt")
	p.Commit("new.txt", "fine\n")
	p.Write("newer.txt", "x // BUG correctness high: Broken\n")
	assert.Contains(t, call("review", ""), `"status":"running"`, "leaves out work in newer.txt")
	assert.Contains(t, call("wait", ""), `"verdict":"clean"`, "leaves out work in newer.txt")
	assert.Contains(t, call("gate", ""), `"decision":"pass"`, "leaves out work in newer.txt")
	assert.Contains(t, p.want(exitPass, "history").stdout, "by an agent")

	assert.Lacks(t, call("review", `"work": true`), "leaves out")
	assert.Contains(t, call("wait", ""), `"verdict":"needs_work"`)
	assert.Contains(t, call("gate", ""), `"kind":"blocker"`)
	assert.Lacks(t, call("gate", ""), "other content")
	assert.Contains(t, call("review", `"work": true, "staged": true`), "error: ")
}

func TestAReportIsBriefOnlyForAClientThatAsksOrUsesWork(t *testing.T) {
	p := newProject(t, byMarks)
	p.Commit()
	for i, lens := range []string{"correctness", "security", "performance", "tests"} {
		p.Write(fmt.Sprintf("f%d.txt", i), "x // BUG "+lens+" high: The "+lens+" of this line is in doubt\n")
	}
	p.push(exitHeld, "--work")
	transport := &mcp.CommandTransport{Command: p.process("mcp")}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = session.Close() }()
	ask := func(arguments string) string {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "wait", Arguments: json.RawMessage(arguments)})
		if err != nil {
			t.Fatal(err)
		}
		text := result.Content[0].(*mcp.TextContent).Text
		var parsed any
		assert.Equal(t, "parsing the text", json.Unmarshal([]byte(text), &parsed), nil)
		assert.Equal(t, "the text is the structured result", reflect.DeepEqual(parsed, result.StructuredContent), true)
		return text
	}

	whole := ask(`{}`)
	assert.Contains(t, whole, `"digest"`, `"anchor"`, `"origins"`, `"read_by"`, `"content"`)
	brief := ask(`{"brief": true}`)
	t.Logf("the whole report has %d bytes, and the brief one %d", len(whole), len(brief))
	assert.Contains(t, brief, `"verdict":"needs_work"`, `"path":"f3.txt"`, `"line_start":1`, `"evidence":"x`, `"cost_usd"`, `"warnings"`)
	assert.Lacks(t, brief, `"digest"`)
	assert.Equal(t, "after a brief call", ask(`{}`), whole)
	assert.Equal(t, "with work", ask(`{"work": true}`), brief)
	assert.Equal(t, "after a call with work", ask(`{}`), brief)
	assert.Equal(t, "on request", ask(`{"brief": false}`), whole)
}
