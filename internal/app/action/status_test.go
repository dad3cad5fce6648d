package action

import (
	"fmt"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
)

// gated expects the status of the author's head to have had these states, and at last these words.
func (s *site) gated(want string, words ...string) {
	s.t.Helper()
	states, text := s.States(s.head, "lensgate/gate")
	assert.Equal(s.t, "the status", fmt.Sprint(states), want)
	assert.Contains(s.t, text, words...)
}

func TestTheStatusIsPendingAndThenFinalOnEveryPath(t *testing.T) {
	s := newSite(t, ".lensgate.yml", "profile: quick\ngithub: {skip_drafts: true, skip_labels: [skip]}")
	s.run(1, "pull_request", s.propose("a.go", bug))
	s.gated("[pending failure]", "hold (needs_work: 1 finding, 1 blocking)")
	s.say(0, "/lensgate allow it cannot wait 🙂")
	s.gated("[pending failure pending success]", "overridden by maintainer (1 finding, 1 blocking)")
	s.checked("success", "## lensgate: overridden by maintainer")
	assert.Lacks(t, fmt.Sprint(s.LastCheck()["output"]), "needs_work")

	s.run(2, "pull_request", s.propose("b.go", "b\n"), "INPUT_COMMENTS=perhaps", "INPUT_GATE=never")
	s.gated("[pending failure]", "not reviewed")
	s.checked("failure", "input comments")
	s.run(2, "pull_request", s.propose("b.go", "c\n"), "INPUT_STORE=ftp://nowhere")
	s.gated("[pending failure]")

	s.SetPull(number, object{"draft": true})
	s.run(0, "pull_request", s.propose("b.go", "d\n"))
	s.gated("[pending failure]", "it is a draft")
	s.run(0, "pull_request", s.again(object{"draft": false, "labels": []object{{"name": "skip"}}}))
	s.gated("[pending failure pending success]", "has the label")
}

func TestAWorkflowThatMayNotSetTheStatusIsWarnedAndWorksAsBefore(t *testing.T) {
	s := newSite(t)
	s.Edit(func() { s.ReadOnly = []string{"statuses"} })
	assert.Contains(t, s.run(0, "pull_request", s.propose("a.go", "fine\n")).log, "warning: the commit status lensgate/gate was not set")
	s.checked("success", "statuses: write")
	s.gated("[]")
}

// hold keeps the first reading waiting until release is called.
func (s *site) hold() (release func()) {
	released := make(chan struct{})
	s.replies(func(c *modeltest.Call) {
		if c.Nth == 1 && c.Lens == "correctness" {
			select {
			case <-released:
			case <-c.Request.Context().Done():
			}
		}
	})
	return func() { close(released) }
}

func TestASlowRunDoesNotUndoALaterRunsStatus(t *testing.T) {
	s := newCommentingSite(t)
	s.propose("a.go", "first\n")
	release := s.hold()
	slow := s.start("pull_request", s.propose("a.go", bug))
	assert.Equal(t, "the slow run is under way", assert.Eventually(func() bool { return len(s.model.Readings()) == 1 }), true)
	s.say(0, "/lensgate allow it cannot wait")
	release()
	slow()
	s.gated("[pending pending success success]", "overridden by maintainer")
	assert.Contains(t, s.summary(), "overridden by maintainer (1 finding, 1 blocking)")
	s.posted(1, 1)
}

func TestAPassWaitsForALaterRunThatMayHold(t *testing.T) {
	s := newSite(t)
	s.replies(func(*modeltest.Call) {
		s.Edit(func() {
			s.Checks = append(s.Checks, object{"id": 2, "name": "lensgate", "head_sha": s.head, "app": s.Checks[0]["app"]})
		})
	})
	s.run(0, "pull_request", s.propose("a.go", "fine\n"))
	s.gated("[pending]")
}

func TestAPassDoesNotHideTheBlockerOfARunThatOverlapsIt(t *testing.T) {
	s := newCommentingSite(t)
	opened := s.propose("a.go", bug)
	first, second := make(chan struct{}), make(chan struct{})
	s.replies(func(c *modeltest.Call) {
		switch {
		case c.Lens == "correctness" && c.Nth == 1:
			<-first
		case c.Lens == "correctness":
			c.Reply(modeltest.Clean)
		case c.Lens == "summary" && c.Nth == 1:
			close(first)
			<-second
		}
	})
	finds := s.start("pull_request", opened)
	assert.Equal(t, "the first run is under way", assert.Eventually(func() bool { return len(s.model.Readings()) == 1 }), true)
	misses := s.start("pull_request", s.again(nil))
	finds()
	close(second)
	assert.Equal(t, "exit code", misses().exit, 1)
	s.gated("[pending pending failure failure]")
	assert.Contains(t, s.summary(), "Gate: hold", "Broken")
	assert.Lacks(t, body(s.thread("Broken")), "No longer reported")
}

// proposeOverABug makes a head that is clean against the branch other, and not against main.
func (s *site) proposeOverABug() object {
	s.push("a.go", bug)
	s.Author.Git("push", "--quiet", "origin", "HEAD:refs/heads/other")
	return s.propose("b.go", "fine\n")
}

func TestAPassForAnOldBaseDoesNotUndoAHoldInASharedStore(t *testing.T) {
	s := newCommentingSite(t)
	s.env = append(s.env, "INPUT_STORE="+t.TempDir())
	s.proposeOverABug()
	released := make(chan struct{})
	s.replies(func(c *modeltest.Call) {
		if c.Lens == "summary" && c.Nth == 1 {
			<-released
		}
	})
	slow := s.start("pull_request", s.again(object{"base": object{"ref": "other"}}))
	assert.Equal(t, "the slow run has its verdict", assert.Eventually(func() bool { return len(s.model.Of("summary")) == 1 }), true)
	s.start("pull_request", s.again(object{"base": object{"ref": "main"}}))()
	close(released)
	slow()
	s.gated("[pending pending failure failure]")
	assert.Contains(t, s.summary(), "Gate: hold")
}

func TestASecondPullRequestDoesNotPassTheHeadOfOneThatIsHeld(t *testing.T) {
	s := newSite(t)
	s.run(1, "pull_request", s.proposeOverABug())
	twin := object{"action": "opened", "pull_request": s.SetPull(8, object{"head": object{"sha": s.head}, "base": object{"ref": "other"}})}
	s.run(0, "pull_request", twin)
	s.gated("[pending failure pending failure]", "pull request 7 has the same commit")
	s.SetPull(number, object{"state": "closed"})
	s.run(0, "pull_request", twin)
	s.gated("[pending failure pending failure pending success]")
}

func TestABuildOnlyRunDoesNothingElse(t *testing.T) {
	s := newSite(t)
	assert.Contains(t, s.run(0, "push", s.push("a.go", bug), "INPUT_BUILD_ONLY=true").log, "only fills the cache")
	s.gated("[]")
	s.calls(0)
	s.run(2, "pull_request", s.propose("b.go", "b\n"), "INPUT_BUILD_ONLY=perhaps")
	s.gated("[pending failure]")
	s.checked("failure", "input build-only")
}

func TestTheInputExecutionHasTheLensesReadTogether(t *testing.T) {
	s := newSite(t, ".lensgate.yml", "lenses: [correctness, security]")
	s.replies(func(c *modeltest.Call) {
		if c.Lens != "together" && c.Lens != "check" {
			t.Errorf("a call was made for %s alone", c.Lens)
		}
	})
	s.run(1, "pull_request", s.propose("a.go", bug), "INPUT_EXECUTION=Together")
	s.gated("[pending failure]", "1 blocking")
}
