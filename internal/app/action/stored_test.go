package action

import (
	"fmt"
	"path/filepath"
	"strconv"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/report"
)

// These folders hold what the Action left on GitHub, and are never rewritten. In each, the first push of
// storedPull was reviewed, waived.go was waived, the question was answered, and the second push was reviewed.
const (
	// pullV1 has the first release's check runs, and the packed store of its last artifact.
	pullV1 = "testdata/pull-v1"
	// pullWithThreads has check runs that list their blockers, and the marked comments. A person
	// asked about open.go in its thread, and got a reply.
	pullWithThreads = "testdata/pull-threads"
)

// storedPull makes the first push, with the commit ids that the fixtures name.
func storedPull(t *testing.T) (s *site, opened object) {
	s = newSite(t)
	s.Author.FixDates()
	s.Author.Git("commit", "--quiet", "--amend", "--reset-author", "--no-edit")
	s.Author.Git("branch", "--force", "main")
	s.Author.Git("push", "--quiet", "--force", "origin", "main")
	return s, s.propose(
		"open.go", "a() // BUG correctness high: Still broken\n",
		"waived.go", "b() // BUG correctness high: Known flaw\n",
		"ask.txt", "ASK: May the old rows go?\n")
}

// restoredPull makes both pushes, and gives GitHub what a fixture holds apart from its artifacts.
func restoredPull(t *testing.T, fixture string) *site {
	s, _ := storedPull(t)
	s.propose("ask.txt", "settled\n")
	s.Restore(filepath.Join(fixture, "github.json"))
	s.runs = 10 // New runs must not take the ids of the stored ones.
	return s
}

// overlookEverything keeps a lens from finding a blocker again, so that only its record can hold the gate.
func overlookEverything(c *modeltest.Call) { c.Reply(modeltest.ByMarks(c.Lens, "")) }

func blockedFiles(r *report.Report) string {
	var files []string
	for _, f := range r.Findings {
		if f.Holds() {
			files = append(files, f.File)
		}
	}
	return fmt.Sprint(files)
}

func TestTheFirstReleasesArtifactStillHoldsItsBlocker(t *testing.T) {
	s := restoredPull(t, pullV1)
	artifacts, err := filepath.Glob(pullV1 + "/artifacts/*/*") // The folders are named RUN/ARTIFACT.
	s.must(err)
	run, err := strconv.Atoi(filepath.Base(filepath.Dir(artifacts[0])))
	s.must(err)
	s.upload(run, filepath.Base(artifacts[0]), artifacts[0])

	s.replies(overlookEverything)
	r := s.run(1, "pull_request", s.propose("more.txt", "more\n"))
	assert.Equal(t, "blocked files", blockedFiles(r.report), "[open.go]")
	s.checked("failure", "Still broken", "Waived by maintainer: it is known")
}

func TestStoredCheckRunsKeepAWaiverAndAnAnswer(t *testing.T) {
	for _, fixture := range []string{pullV1, pullWithThreads} {
		t.Run(filepath.Base(fixture), func(t *testing.T) {
			s := restoredPull(t, fixture)
			s.Edit(func() { s.Comments, s.Remarks = nil, nil }) // The decisions could be rebuilt from these.
			s.run(0, "pull_request", s.propose("open.go", "fine()\n"))
			s.checked("success", "Known flaw", "Waived by maintainer: it is known")
			assert.Contains(t, s.lastPrompt(), "A person decided: Yes, they are backed up.")
		})
	}
}

func TestAStoredBlockerKeepsItsThreadUntilItIsFixed(t *testing.T) {
	s := restoredPull(t, pullWithThreads)
	s.env = []string{"INPUT_COMMENTS=true"}
	countPosts := func() string {
		return fmt.Sprint(len(s.ours(&s.Reviews, "")), len(s.ours(&s.Remarks, "")), len(s.ours(&s.Comments, "")))
	}
	stored := countPosts()

	s.replies(overlookEverything)
	r := s.run(1, "pull_request", s.again(nil))
	assert.Equal(t, "blocked files", blockedFiles(r.report), "[open.go]")
	assert.Equal(t, "reviews, remarks and comments", countPosts(), stored)
	assert.Equal(t, "calls for a summary or a reply", len(s.model.Of("summary"))+len(s.model.Of("ask")), 0)

	s.replies(nil)
	s.run(0, "pull_request", s.propose("open.go", "fine()\n"))
	assert.Contains(t, body(s.thread("Still broken")), "**Fixed** at "+s.head[:7])
	assert.Contains(t, s.summary(), "Gate: pass")
}
