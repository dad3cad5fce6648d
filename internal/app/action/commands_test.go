package action

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lensgate/lensgate/internal/app/cli"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/githubtest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/internal/testkit/toolstest"
)

func (s *site) say(exit int, body string) ran {
	s.t.Helper()
	return s.run(exit, "issue_comment", s.Comment(number, "maintainer", body))
}

func (s *site) replies(script func(*modeltest.Call)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = script
}

func TestAWaiverUpdatesTheCheckAndOutlivesTheCache(t *testing.T) {
	s := newSite(t)
	id := s.run(1, "pull_request", s.propose("a.go", "x // BUG correctness high: Nil dereference\n")).report.Findings[0].ID
	assert.Contains(t, s.say(1, "/lensgate waive "+id).summary, "needs a reason")
	assert.Contains(t, s.say(1, "/lensgate waive 00000000 why").summary, "no single finding")
	assert.Contains(t, s.say(1, "/lensgate approve").summary, "the commands are")
	s.say(0, "/lensgate waive `"+id+"` it cannot be nil here\r\n\r\nThanks!")
	s.checked("success", "Waived by maintainer: it cannot be nil here")
	s.calls(1)

	// The cache is gone, history is rewritten, the line has moved and the model has other words.
	s.forget()
	s.replies(func(c *modeltest.Call) {
		c.Prompt = strings.Replace(c.Prompt, "Nil dereference", "The pointer may be nil", 1)
	})
	s.Author.Git("reset", "--quiet", "--hard", "main")
	s.run(0, "pull_request", s.propose("a.go", "first\nx // BUG correctness high: Nil dereference\n"))
	s.checked("success", "The pointer may be nil", "Waived by maintainer")

	s.run(1, "pull_request", s.propose("a.go", "first\ny // BUG correctness high: Nil dereference\n"))
}

func TestABlockerOutlivesTheCacheThoughTheLensIsSilent(t *testing.T) {
	s := newSite(t)
	id := s.run(1, "pull_request", s.propose("a.go", bug)).report.Findings[0].ID
	s.replies(func(c *modeltest.Call) { c.Prompt = strings.ReplaceAll(c.Prompt, "BUG", "bug") })
	for _, push := range []struct {
		file, text string
		exit       int
	}{{"b.go", "b\n", 1}, {"b.go", "c\n", 1}, {"a.go", "fixed\n", 0}, {"a.go", bug, 1}} {
		s.forget()
		r := s.run(push.exit, "pull_request", s.propose(push.file, push.text)).report
		if push.exit == 1 {
			assert.Equal(t, "the blocker", r.Findings[0].ID, id)
		}
	}
}

func TestDecisionsAreRebuiltFromCommentsWhoseRunNeverCame(t *testing.T) {
	s := newSite(t)
	id := s.run(1, "pull_request", s.propose("a.go", bug)).report.Findings[0].ID
	for range 120 { // more than a page
		s.Comment(number, "author", "Chatter.")
	}
	s.Comment(number, "maintainer", "/lensgate waive "+id+" words put in their mouth")
	s.Edit(func() { s.Comments[120]["updated_at"] = time.Now().Add(time.Hour).UTC().Format(time.RFC3339) })
	s.run(1, "pull_request", s.again(nil))

	s.Comment(number, "maintainer", "/lensgate waive "+id+" it is known")
	s.forget()
	s.Edit(func() { s.Checks = nil })
	s.run(0, "pull_request", s.propose("b.go", "b\n"))
	s.checked("success", "Waived by maintainer: it is known")
}

func TestAnOverrideCoversTheContentThatItsAuthorSaw(t *testing.T) {
	s := newSite(t)
	s.run(1, "pull_request", s.propose("a.go", bug))
	s.say(0, "/lensgate allow the release cannot wait")
	s.checked("success", "maintainer allowed this content", "the release cannot wait")
	s.forget()
	s.run(0, "pull_request", s.again(nil))

	s.forget()
	s.run(1, "pull_request", s.propose("b.go", "b\n"))
	s.run(1, "pull_request", s.again(nil))

	// A push slips in between a comment and its run.
	comment := s.Comment(number, "maintainer", "/lensgate allow this is fine")
	comment["comment"].(object)["created_at"] = time.Now().Add(-time.Minute).UTC().Format(time.RFC3339)
	s.propose("c.go", "smuggled\n")
	assert.Contains(t, s.run(1, "issue_comment", comment).summary, "the head moved after the comment")
}

func TestAnOverrideThatWaitedIsNotForAHeadThatCameBack(t *testing.T) {
	s := newSite(t)
	ago := func(d time.Duration) string { return time.Now().Add(-d).UTC().Format(time.RFC3339) }
	s.run(1, "pull_request", s.propose("a.go", bug))
	s.Comment(number, "maintainer", "/lensgate allow what I see now is harmless")
	s.Edit(func() {
		s.Checks[0]["started_at"] = ago(time.Hour)
		s.Comments[0]["created_at"] = ago(time.Minute)
		s.Comments[0]["updated_at"] = s.Comments[0]["created_at"]
	})
	for _, event := range []string{"head_ref_force_pushed", "base_ref_changed"} {
		s.Edit(func() { s.IssueEvents = []object{{"event": event, "created_at": ago(0)}} })
		s.run(1, "pull_request", s.again(nil))
	}

	// The head was taken back before the comment, so that a plain push could restore it.
	s.Edit(func() {
		s.IssueEvents = []object{{"event": "head_ref_force_pushed", "created_at": ago(2 * time.Minute)}}
	})
	s.Pushed("author", "topic")
	s.run(1, "pull_request", s.again(nil))

	s.Edit(func() { s.Activity = nil })
	s.Pushed("author", "another")
	s.run(0, "pull_request", s.again(nil))
}

func TestCommandsNeedWriteAccess(t *testing.T) {
	s := newSite(t)
	s.run(1, "pull_request", s.propose("a.go", bug))
	for _, who := range []string{"reader", "stranger"} {
		r := s.run(0, "issue_comment", s.Comment(number, who, "/lensgate allow trust me\n/lensgate review"))
		assert.Contains(t, r.log, who+" has no write access")
		assert.Equal(t, "decision", r.outputs["decision"], "")
	}
	s.checked("failure")
	assert.Contains(t, s.run(1, "pull_request", s.again(nil)).log, "ignored the commands of reader")
	s.calls(1)
}

func TestAQuestionOutlivesTheCacheUntilItIsAnswered(t *testing.T) {
	s := newSite(t)
	s.run(1, "pull_request", s.propose("a.go", "ASK: May the old rows go?\n"))
	s.forget()
	s.run(1, "pull_request", s.propose("a.go", "fine\n"))
	s.checked("failure", "May the old rows go?", "/lensgate answer")
	s.say(0, "/lensgate answer Yes, they are backed up.")
	s.forget()
	s.run(0, "pull_request", s.propose("b.go", "b\n"))
	assert.Contains(t, s.lastPrompt(), "A person decided: Yes, they are backed up.")
}

func TestAStaleCacheCannotUndoALaterReview(t *testing.T) {
	s := newSite(t)
	s.run(0, "pull_request", s.propose("a.go", "x // BUG overlooked high: Broken\n"))
	s.replies(func(c *modeltest.Call) { c.Lens = strings.Replace(c.Lens, "correctness", "overlooked", 1) })
	s.say(1, "/lensgate review fresh") // this run cannot write the cache
	stale := s.cache["refs/pull/7/merge"]
	s.run(1, "pull_request", s.again(nil))
	s.calls(2)

	// Nor can an artifact that is not the one that the check vouches for.
	s.cache["refs/pull/7/merge"] = stale
	s.Edit(func() { s.Artifacts[2].Zip = s.Artifacts[0].Zip })
	assert.Contains(t, s.run(1, "pull_request", s.again(nil)).log, "not what the check recorded")
	s.calls(3)
}

func TestARefusalHoldsUntilAPersonOrATrialLetsItThrough(t *testing.T) {
	s := newSite(t)
	s.env = []string{"INPUT_MAX_SPEND=0.001"}
	s.run(2, "pull_request", s.propose("a.go", bug))
	s.checked("failure", "spend cap", "/lensgate allow")
	s.run(0, "pull_request", s.again(nil), "INPUT_GATE=never")
	s.checked("success", "gate: never", "spend cap")
	s.say(0, "/lensgate allow it is only data")
	s.calls(0)
	assert.Contains(t, s.run(2, "pull_request", s.again(nil), "INPUT_APPROVE=perhaps").log, "input approve")
}

func TestInModeLowHighOnlyAReviewByHandGates(t *testing.T) {
	s := newSite(t, ".lensgate.yml", "profile: quick\nreview: {mode: low_high}")
	s.run(0, "pull_request", s.propose("a.go", bug))
	s.calls(0)
	s.say(1, "/lensgate review")
	s.forget()
	s.run(1, "pull_request", s.again(nil))
}

func TestABucketHoldsTheStateAndALaptopCanReadIt(t *testing.T) {
	s := newSite(t)
	s.env = append(toolstest.S3(t), "INPUT_STORE=s3://reviews/ci")
	r := s.run(1, "pull_request", s.propose("a.go", bug))
	s.forget()
	s.say(0, "/lensgate waive "+r.report.Findings[0].ID+" it is known")
	s.calls(1)
	assert.Equal(t, "state in the cache", len(s.cache), 0)

	s.Author.Git("remote", "set-url", "origin", "git@example.com:"+githubtest.Repository+".git")
	for args, want := range map[string]string{"history --change #7": "by maintainer: it is known", "show " + r.report.ID: "Broken", "doctor": "s3://reviews/ci/"} {
		var out strings.Builder
		exit := cli.Run(t.Context(), append([]string{"-C", s.Author.Dir, "--store", "s3://reviews/ci"}, strings.Fields(args)...), append(s.Author.Env, s.env...), nil, &out, &out)
		assert.Contains(t, fmt.Sprint("exit ", exit, "\n", out.String()), "exit 0", want)
	}
}
