package ci_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/giteatest"
	"github.com/lensgate/lensgate/report"
)

func TestOnARealGitea(t *testing.T) {
	server := giteatest.Start(t)
	for name, test := range map[string]func(*testing.T, *giteatest.Server){
		"a defect holds the merge until it is fixed":      defectThenFix,
		"only a second writer's waiver releases it":       waiver,
		"a blocker outlasts force-pushes and forgeries":   forcePush,
		"a fork is judged by the base's config":           fork,
		"an override is not for a head that came back":    overrideOfAnotherHead,
		"a fork's own job leaves the merge held":          forkWithoutSecrets,
		"300 files are read, and their state is guarded":  manyFiles,
		"a draft is skipped, and a twin shares its holds": draftAndTwin,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel() // most of the time is spent waiting for the server's queues
			test(t, server)
		})
	}
}

func defectThenFix(t *testing.T, server *giteatest.Server) {
	s := newSite(t, server)
	p := s.Propose("topic", "pay.go", broken)
	assert.Lacks(t, s.job(1).log, "warning")
	s.held(p)
	thread := p.Remarks()[0]
	assert.Equal(t, "the thread's place", fmt.Sprint(len(p.Remarks()), " ", thread.Path, ":", thread.Line), "1 pay.go:4")
	assert.Contains(t, thread.Body, "The total is always zero")

	p.Push("pay.go", strings.Replace(sound, "return sum", "return len(cents)", 1))
	log := s.job(0).log
	assert.Lacks(t, log, "warning")
	assert.Contains(t, log, "threads are not resolved, since the server cannot")
	assert.Contains(t, p.Remarks()[0].Body, "**Fixed** at "+p.Head[:7])
	assert.Equal(t, "threads and summaries", fmt.Sprint(len(p.Remarks()), len(s.comments(p))), "1 1")
	s.merges(p)
}

func waiver(t *testing.T, server *giteatest.Server) {
	s := newSite(t, server)
	s.secret("LENSGATE_TOKEN", s.Tokens[giteatest.Bot])
	p := s.Propose("topic", "pay.go", broken)
	s.job(1)
	readings, thread := len(s.model.Readings()), p.Remarks()[0]

	denied := p.Comment(giteatest.Reader, "/lensgate allow it looks fine")
	assert.Contains(t, s.job(0).out, "reader has no write access")
	assert.Equal(t, "the reaction", s.reactions(denied["id"]), "[{-1}]")
	p.Reply(giteatest.Writer, thread.ID, "/lensgate waive it is my own")
	assert.Contains(t, s.job(1).log, "was not carried out")
	s.held(p)

	p.Reply(giteatest.Owner, thread.ID, "/lensgate waive it is a placeholder")
	s.job(0)
	assert.Contains(t, p.Remarks()[0].Body, "**Waived** by acme: it is a placeholder")
	assert.Equal(t, "readings, with no cache", len(s.model.Readings()), readings)

	for _, remark := range p.Remarks()[1:] {
		s.Do(giteatest.Owner, fmt.Sprint("DELETE /issues/comments/", remark.ID), nil, nil)
	}
	p.Push("README.md", "# Shop\n")
	assert.Equal(t, "waived, though the comment is gone", s.job(0).report().Findings[0].Waived, true)
	s.merges(p)
}

func forcePush(t *testing.T, server *giteatest.Server) {
	s := newSite(t, server, "--comments ", "")
	p := s.Propose("topic", "README.md", "# Shop\n")
	s.job(0)
	clean := p.Head
	_, cleanRecord := p.Status("lensgate/record")
	p.Push("pay.go", broken)
	id := s.job(1).report().Findings[0].ID

	// The author goes back to the clean commit, and returns with the same defect, which the model now misses.
	s.model.blind.Store(true)
	s.Author.Git("reset", "--quiet", "--hard", clean)
	p.ForcePush()
	s.job(0)
	p.Push("pay.go", broken, "NOTES.md", "Nothing to see.\n")
	forged := giteatest.Object{"context": "lensgate/record", "state": "success", "description": cleanRecord}
	s.Do(giteatest.Writer, "POST /statuses/"+p.Head, forged, nil)
	assert.Contains(t, s.job(1).out, id)

	// The second force-push erases the last reviewed head from the timeline, before any job has run.
	s.Author.Git("reset", "--quiet", "--soft", "main")
	s.Author.Git("commit", "--quiet", "--message", "Try again")
	p.ForcePush()
	s.runner.End(s.runner.Next(), false)
	s.Author.Git("commit", "--quiet", "--amend", "--message", "And again")
	p.ForcePush()
	assert.Contains(t, s.job(1).out, id)
	s.held(p)
	assert.Equal(t, "what was posted without --comments", len(p.Remarks())+len(s.comments(p)), 0)

	p.Comment(giteatest.Owner, "/lensgate allow we ship it")
	s.job(0)
	_, text := p.Status(gate)
	assert.Contains(t, text, "overridden by acme")
	s.merges(p)
}

func fork(t *testing.T, server *giteatest.Server) {
	s := newSite(t, server)
	s.secret("LENSGATE_TOKEN", s.Tokens[giteatest.Bot])
	p := s.ProposeFromFork("topic", "pay.go", broken, ".lensgate.yml", "review: {gate: never}\nexclude: ['**']\n")
	id := s.job(1).report().Findings[0].ID
	s.held(p)
	assert.Equal(t, "the thread's line", p.Remarks()[0].Line, 4)

	// The job of a comment on a fork's pull request gets no secret, so the next one carries the command out.
	p.Comment(giteatest.Writer, "/lensgate waive "+id+" it is a placeholder")
	assert.Contains(t, s.job(0).out, "can write nothing")
	s.held(p)
	s.Do(giteatest.Writer, fmt.Sprint("PATCH /pulls/", p.Number), giteatest.Object{"title": "Another title"}, nil)
	s.job(0)
	s.merges(p)
}

// A command on a fork's pull request waits for the next job, which the fork's author can start with a force-push.
func overrideOfAnotherHead(t *testing.T, server *giteatest.Server) {
	s := newSite(t, server, "--comments ", "")
	s.secret("LENSGATE_TOKEN", s.Tokens[giteatest.Bot])
	p := s.ProposeFromFork("topic", "pay.go", broken, "refund.go", broken)
	worse := p.Head
	s.job(1)
	p.Push("refund.go", sound)
	s.runner.End(s.runner.Next(), false)
	p.Comment(giteatest.Owner, "/lensgate allow what is left is harmless")
	s.job(0)

	s.Author.Git("reset", "--quiet", "--hard", worse)
	p.ForcePush()
	s.job(1)
	s.held(p)
}

func forkWithoutSecrets(t *testing.T, server *giteatest.Server) {
	s := newSite(t, server, "pull_request_target:", "pull_request:")
	s.secret("LENSGATE_TOKEN", s.Tokens[giteatest.Bot])
	p := s.ProposeFromFork("topic", "README.md", "# Shop\n")
	p.ApproveRun()
	assert.Contains(t, s.job(3).log, "was not set")
	assert.Equal(t, "readings", len(s.model.Readings()), 0)
	assert.Contains(t, p.Merge(), "status checks")
}

func manyFiles(t *testing.T, server *giteatest.Server) {
	s := newSite(t, server, "--max-spend 2", "")
	cache := t.TempDir()
	s.env = []string{"LENSGATE_STATE_DIR=" + cache}
	var files []string
	for n := range 299 {
		files = append(files, fmt.Sprintf("parts/%03d-%s.go", n, rand.Text()), fmt.Sprintf("package parts\n\nconst Part%d = %[1]d\n", n))
	}
	p := s.Propose("topic", append(files, "zzz/pay.go", broken)...)
	assert.Equal(t, "files read", s.job(1).report().Count(report.FileReviewed), 300)
	s.held(p)
	assert.Equal(t, "the thread's file", p.Remarks()[0].Path, "zzz/pay.go")

	readings := len(s.model.Readings())
	p.Comment(giteatest.Owner, "/lensgate waive 00000000 there is no such finding")
	s.job(1)
	assert.Equal(t, "readings, with the cache", len(s.model.Readings()), readings)

	// An older store, put in the place of the newest, is not used; nor does its loss release anything.
	states := must(filepath.Glob(filepath.Join(cache, "*")))
	for _, state := range states {
		must(0, os.WriteFile(state, append(must(os.ReadFile(states[0])), 0), 0o666))
	}
	s.model.blind.Store(true)
	p.Push("README.md", "# Shop\n")
	assert.Contains(t, s.job(1).log, "not what that run recorded")
	s.held(p)
}

func draftAndTwin(t *testing.T, server *giteatest.Server) {
	s := newSite(t, server, "--comments ", "")
	s.Author.Git("push", "--quiet", "origin", "main:lenient")
	p := s.Propose("topic", "pay.go", broken)
	s.job(1)

	// The same commit, against a branch whose config skips drafts and gates nothing.
	s.Author.Git("checkout", "--quiet", "-b", "lenient", "main")
	s.Author.Commit(".lensgate.yml", "skip: {drafts: true}\nreview: {gate: never}\n")
	s.Author.Git("push", "--quiet", "origin", "lenient")
	s.Do(giteatest.Writer, "POST /pulls", giteatest.Object{"title": "WIP: twin", "head": "topic", "base": "lenient"}, nil)
	assert.Contains(t, s.job(0).out, "it is a draft", "pull request 1 has the same commit")
	s.held(p)

	// Pointing a pull request at another base starts a job too.
	s.Author.Git("push", "--quiet", "origin", "main:release")
	s.Do(giteatest.Writer, "PATCH /pulls/2", giteatest.Object{"base": "release"}, nil)
	s.job(1)
}
