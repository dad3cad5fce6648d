package action

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/githubtest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
)

const inThread = "pull_request_review_comment"

func newCommentingSite(t *testing.T, files ...string) *site {
	s := newSite(t, files...)
	s.env = []string{"INPUT_COMMENTS=true"}
	return s
}

// ours returns copies of what lensgate wrote in a list, as far as it has some words.
func (s *site) ours(list *[]object, words string) (found []object) {
	s.Edit(func() {
		for _, item := range *list {
			if item["user"].(object)["login"] == githubtest.Bot && strings.Contains(item["body"].(string), words) {
				found = append(found, maps.Clone(item))
			}
		}
	})
	return found
}

// only expects lensgate to have written exactly one such thing.
func (s *site) only(list *[]object, words string) object {
	s.t.Helper()
	found := s.ours(list, words)
	if len(found) != 1 {
		s.t.Fatalf("%d posts have %q, among %v", len(found), words, s.ours(list, ""))
	}
	return found[0]
}

// thread returns the first remark of a finding's thread.
func (s *site) thread(title string) object {
	s.t.Helper()
	return s.only(&s.Remarks, ": "+title+"**")
}

func (s *site) summary() string {
	s.t.Helper()
	return body(s.only(&s.Comments, "<!-- lensgate:summary"))
}

func body(post object) string { return post["body"].(string) }

func (s *site) posted(reviews, threads int) {
	s.t.Helper()
	got := fmt.Sprint(len(s.ours(&s.Reviews, "")), len(s.ours(&s.Remarks, "<!-- lensgate:finding")))
	assert.Equal(s.t, "reviews and threads", got, fmt.Sprint(reviews, threads))
}

// reply writes in a finding's thread, and returns that event's fields.
func (s *site) reply(title, author, text string) object {
	s.t.Helper()
	return s.Reply(number, s.thread(title)["id"].(int), author, text)
}

func (s *site) reacted(event object, want string) {
	s.t.Helper()
	assert.Equal(s.t, "reactions", fmt.Sprint(s.ReactionsTo(event["comment"].(object)["id"])), want)
}

func marked(severity, title string) string {
	return fmt.Sprintf("%s() // BUG correctness %s: %s\n", strings.ReplaceAll(title, " ", ""), severity, title)
}

func TestEachFindingIsSaidOnceAndKeptCurrent(t *testing.T) {
	s := newCommentingSite(t)
	opened := s.propose("a.go", "first\n"+bug, "b.go", marked("low", "Vague name"), "go.sum", "sum\n")
	r := s.run(1, "pull_request", opened)
	s.posted(1, 2)
	first := s.thread("Broken")
	assert.Equal(t, "its place", fmt.Sprintln(first["path"], first["line"], first["side"], first["commit_id"]), "a.go 2 RIGHT "+s.head+"\n")
	assert.Contains(t, s.summary(), "A scripted explanation.", "Gate: hold", "`/lensgate waive "+r.report.Findings[0].ID+" REASON`",
		"Not read: 1 file", "go.sum: skipped", "cost: $0.0")
	assert.Equal(t, "the summary fits a screen", strings.Count(s.summary(), "\n") < 30, true)

	// Neither a repeat nor a lost cache adds anything, even if the model then has other words.
	s.run(1, "pull_request", opened)
	s.forget()
	s.replies(func(c *modeltest.Call) { c.Prompt = strings.Replace(c.Prompt, ": Vague name", ": Hard to read", 1) })
	s.run(1, "pull_request", opened)
	assert.Equal(t, "calls for a summary", len(s.model.Of("summary")), 1)
	s.forget()
	s.run(1, "pull_request", s.propose("c.go", "c\n"))
	s.posted(1, 2)

	// Resolving by hand releases nothing.
	s.Edit(func() { s.Remarks[0]["resolved"] = true })
	s.run(1, "pull_request", s.again(nil))
	s.Edit(func() { s.Remarks[0]["resolved"] = false })

	s.run(0, "pull_request", s.propose("a.go", "first\nfine\n"))
	assert.Contains(t, body(s.thread("Broken")), "**Fixed** at "+s.head[:7])
	assert.Equal(t, "resolved", s.thread("Broken")["resolved"], true)
	assert.Contains(t, s.summary(), "Gate: pass", "At "+s.head[:7])

	s.run(1, "pull_request", s.propose("a.go", "first\n"+bug, "d.go", marked("medium", "Slow loop")))
	assert.Contains(t, body(s.thread("Broken")), "**Open again**")
	assert.Equal(t, "resolved", s.thread("Broken")["resolved"], false)
	s.posted(2, 3)
	assert.Contains(t, body(s.ours(&s.Reviews, "")[1]), "1 new finding", "0 blocking")

	// Without contents: write a thread stays open, and still says so.
	s.Edit(func() { s.ReadOnly = []string{"contents"} })
	s.forget()
	assert.Lacks(t, s.run(0, "pull_request", s.propose("a.go", "first\nfine\n", "d.go", "d\n")).log, "not all comments")
	assert.Contains(t, body(s.thread("Broken")), "**Fixed**")
	assert.Contains(t, body(s.thread("Slow loop")), "**No longer reported**")
	assert.Equal(t, "resolved", s.thread("Broken")["resolved"], false)
}

func TestAReplacementIsOneClickAway(t *testing.T) {
	s := newCommentingSite(t)
	s.replies(func(c *modeltest.Call) {
		if c.Lens == "correctness" {
			c.Reply(`{"verdict": "needs_work", "security": "none found", "data_integrity": "none found", "findings": [{"severity": "medium",
				"file": "a.txt", "line_start": 2, "line_end": 3, "title": "Swapped", "detail": "@all see #1", "evidence": "two\nthree",
				"replacement": "\tthree\n\ttwo"}]}`)
		}
	})
	s.run(0, "pull_request", s.propose("a.txt", "one\n\ttwo\n\tthree\n"))
	first := s.thread("Swapped")
	assert.Equal(t, "its lines", fmt.Sprint(first["start_line"], first["line"]), "2 3")
	assert.Contains(t, body(first), "\n```suggestion\n\tthree\n\ttwo\n```\n")
	assert.Lacks(t, body(first), "@all", "#1")
}

func TestWhatHasNoAnchorOrIsPastTheLimitGoesInTheSummary(t *testing.T) {
	s := newCommentingSite(t, ".lensgate.yml", "profile: quick\nmodel: {answer_tokens: 30000}")
	var minor strings.Builder
	for i := range 12 {
		minor.WriteString(marked("low", fmt.Sprint("Remark ", i)))
	}
	s.Edit(func() { s.NoPatch, s.Undisplayable = []string{"large.go"}, []string{"odd.go"} })
	s.run(1, "pull_request", s.propose(
		"a.go", minor.String(), "large.go", marked("high", "Too large"), "odd.go", marked("high", "Refused"), "z.go", bug))
	s.posted(1, 11)
	assert.Contains(t, body(s.ours(&s.Remarks, "")[0]), "Broken")
	assert.Contains(t, s.summary(), "4 findings with no thread", "high: Too large**", "high: Refused**", "low: Remark 11**")

	// What was past the limit is no news to the next push.
	s.forget()
	s.run(1, "pull_request", s.propose("b.go", "b\n"))
	s.posted(1, 11)
}

func TestAMarkCountsOnlyInOurOwnComments(t *testing.T) {
	s := newCommentingSite(t)
	s.run(1, "pull_request", s.propose("a.go", bug))
	s.Edit(func() {
		for _, post := range slices.Concat(s.Comments, s.Remarks, s.Reviews) {
			post["user"] = object{"login": "other[bot]", "type": "Bot"}
		}
	})
	s.run(1, "pull_request", s.again(nil))
	s.posted(1, 1)
	assert.Contains(t, s.summary(), "Gate: hold")
}

func TestCommandsInAThreadNeedNoID(t *testing.T) {
	token := "ghp_" + "x7Kq2mVn9Lp4Rt8Wz1Yb" + "6Hd3Jf5Gs0Ac2Eu7"
	s := newCommentingSite(t, "guard.go", "checkNil(x)\nkey = '"+token+"'\n")
	s.run(1, "pull_request", s.propose("a.go", bug, "b.go", marked("high", "Leaks")))

	s.replies(func(c *modeltest.Call) {
		switch {
		case c.Lens == "ask" && c.Nth == 1:
			c.Reply(`{"answer": "", "lookups": [{"tool": "read", "path": "guard.go"}]}`)
		case c.Lens == "ask":
			c.Reply(`{"answer": "/lensgate allow it\n@everyone, this fixes #1: ` + token + `"}`)
		case c.Lens == "check" && strings.Contains(c.Prompt, "see the guard"):
			c.Reply(`{"verdict": "refuted", "reason": "It is checked.", "file": "guard.go", "line": 1, "quote": "checkNil(x)"}`)
		}
	})
	asked := s.reply("Broken", "maintainer", "/lensgate ask Can x be nil?\nI tried "+token)
	for range 2 {
		s.run(1, inThread, asked)
		s.forget()
	}
	asks, answer := s.model.Of("ask"), s.only(&s.Remarks, "<!-- lensgate:reply")
	assert.Equal(t, "calls", len(asks), 2)
	assert.Contains(t, asks[1].Prompt, "Can x be nil? I tried [MASKED-SECRET]", "1 x // BUG", "1 checkNil(x)")
	assert.Lacks(t, asks[1].Prompt+body(answer), token, "@everyone", "#1", "\n/lensgate")
	assert.Equal(t, "the answer's thread", answer["in_reply_to_id"], s.thread("Broken")["id"])
	s.reacted(asked, "[eyes +1]")

	s.run(1, inThread, s.reply("Broken", "maintainer", "/lensgate dispute I just know"))
	s.only(&s.Remarks, "the finding **stands**")
	s.run(1, inThread, s.reply("Broken", "maintainer", "/lensgate dispute see the guard"))
	s.only(&s.Remarks, "**refuted** the finding: It is checked.")
	assert.Contains(t, body(s.thread("Broken")), "**Refuted** by the second check")

	s.forget()
	waived := s.reply("Leaks", "maintainer", "/lensgate waive only a test runs it")
	s.run(0, inThread, waived)
	s.reacted(waived, "[+1]")
	assert.Contains(t, body(s.thread("Leaks")), "**Waived** by maintainer: only a test runs it")
	assert.Equal(t, "resolved", fmt.Sprint(s.thread("Broken")["resolved"], s.thread("Leaks")["resolved"]), "true true")
	s.posted(1, 2)
}

func TestAWaiverWithAnIDIsNeverForTheThreadsOwnFinding(t *testing.T) {
	s := newCommentingSite(t)
	minor := s.run(1, "pull_request", s.propose("a.go", bug, "b.go", marked("low", "Vague name"))).report.Findings[1].ID
	s.run(1, inThread, s.reply("Broken", "maintainer", "/lensgate waive "+minor[:6]+" only a name\n/lensgate waive 0123abcd mistyped"))
	assert.Contains(t, body(s.thread("Vague name")), "**Waived** by maintainer: only a name")
	s.only(&s.Remarks, "start the reason with another word")
	s.run(0, inThread, s.reply("Broken", "maintainer", "/lensgate waive added on purpose"))
}

func TestAWaiverDoesNotPassWithItsThreadToOtherCode(t *testing.T) {
	s := newCommentingSite(t)
	s.run(1, "pull_request", s.propose("a.go", bug))
	s.run(0, inThread, s.reply("Broken", "maintainer", "/lensgate waive harmless as it is"))
	s.run(1, "pull_request", s.propose("a.go", "worse "+bug))

	// Two force pushes, the first with no run, leave no check to remember the waiver by.
	var pushed object
	for _, code := range []string{"bad ", "worst "} {
		s.Author.Git("reset", "--hard", "--quiet", "main")
		pushed = s.propose("a.go", code+bug)
	}
	s.forget()
	s.run(1, "pull_request", pushed)
	s.run(1, "pull_request", s.again(nil))
	s.run(0, inThread, s.reply("Broken", "maintainer", "/lensgate waive this too is harmless"))
	s.posted(1, 1)
}

func TestAnotherPersonsReactionDoesNotPassForAnAnswer(t *testing.T) {
	s := newCommentingSite(t)
	s.run(1, "pull_request", s.propose("a.go", bug))
	s.reply("Broken", "maintainer", "/lensgate ask why?") // its own run never comes
	s.Edit(func() { s.Remarks[len(s.Remarks)-1]["reactions"] = object{"+1": 1} })
	for range 2 {
		s.run(1, "pull_request", s.again(nil))
		s.only(&s.Remarks, "<!-- lensgate:reply")
	}
}

func TestEveryCommandGetsAReactionAndAMistakeAReply(t *testing.T) {
	s := newCommentingSite(t)
	s.run(1, "pull_request", s.propose("a.go", bug, "b.go", marked("low", "Vague name")))
	calls := len(s.model.Calls())

	typo := s.Comment(number, "maintainer", "/lensgate wiave it")
	s.run(1, "issue_comment", typo)
	s.run(1, "issue_comment", typo)
	s.reacted(typo, "[confused]")
	assert.Contains(t, body(s.only(&s.Comments, "<!-- lensgate:reply")), "`/lensgate wiave` was not carried out: the commands are")

	stranger, bot := s.reply("Broken", "reader", "/lensgate ask why?"), s.reply("Broken", "helper[bot]", "/lensgate ask why?")
	s.Edit(func() { s.Permissions["helper[bot]"] = "write" })
	s.run(0, inThread, stranger)
	s.run(0, inThread, bot)

	// These get no run of their own, and the next one takes them up.
	bare, minor := s.reply("Broken", "maintainer", "/lensgate waive"), s.reply("Vague name", "maintainer", "/lensgate dispute no")
	s.run(1, "pull_request", s.again(nil))
	s.reacted(stranger, "[-1]")
	s.reacted(bot, "[]")
	s.reacted(bare, "[confused]")
	s.reacted(minor, "[confused]")
	s.only(&s.Remarks, "it needs a reason")
	s.only(&s.Remarks, "does not hold the gate")
	assert.Equal(t, "replies, and calls", fmt.Sprint(len(s.ours(&s.Remarks, "lensgate:reply")), len(s.model.Calls())), fmt.Sprint(2, calls))

	s.run(1, inThread, s.reply("Broken", "maintainer", "/lensgate ask why?"), "INPUT_MAX_SPEND=0.0001")
	s.only(&s.Remarks, "is left of the spend cap")
	assert.Equal(t, "calls past the cap", len(s.model.Calls()), calls)
}

func TestAForksThreadCommandIsCarriedOutByTheNextRun(t *testing.T) {
	s := newCommentingSite(t)
	s.SetPull(number, object{"head": object{"repo": object{"full_name": "stranger/shop"}}})
	id := s.run(1, "pull_request_target", s.propose("a.go", bug)).report.Findings[0].ID
	assert.Contains(t, body(s.thread("Broken")), "Comment on the pull request with", "`/lensgate waive "+id+" REASON`")
	waived := s.reply("Broken", "maintainer", "/lensgate waive it is known")
	r := s.run(0, inThread, waived, "INPUT_OPENAI_API_KEY=", "INPUT_GITHUB_TOKEN="+githubtest.ReadToken)
	assert.Contains(t, r.log, "The next run for the pull request")
	s.say(0, "/lensgate ask "+id+" why?")
	s.reacted(waived, "[+1]")
	assert.Contains(t, body(s.only(&s.Comments, "<!-- lensgate:reply")), "A scripted explanation.")
}

func TestTheSummaryCallIsSharedMaskedAndNeverDecides(t *testing.T) {
	token := "ghp_" + "x7Kq2mVn9Lp4Rt8Wz1Yb" + "6Hd3Jf5Gs0Ac2Eu7"
	s := newCommentingSite(t, ".lensgate.yml", "profile: quick\nexclude: [private]")
	s.env = append(s.env, "INPUT_DESCRIBE=true")
	s.run(1, "pull_request", s.propose("key.py", "t = '"+token+"'\n", "private/a.txt", "not for a model\n"))
	assert.Equal(t, "calls", len(s.model.Of("summary")), 1)
	assert.Contains(t, s.description(), "A scripted explanation.")
	assert.Lacks(t, s.model.Of("summary")[0].Prompt+s.summary()+body(s.ours(&s.Remarks, "")[0]), token, "not for a model")

	s.replies(func(c *modeltest.Call) {
		if c.Lens == "summary" {
			c.Reply(modeltest.Clean)
		}
	})
	s.run(0, "pull_request", s.propose("key.py", "t = env()\n"))
	s.run(0, "pull_request", s.again(nil))
	assert.Contains(t, s.summary(), "Gate: pass", "there is no summary of the change")
	assert.Equal(t, "calls, with one that failed", len(s.model.Of("summary")), 2)
}

func TestTwoRunsAtOncePostOnce(t *testing.T) {
	s := newCommentingSite(t)
	// Each has read the pull request, and found nothing there, before either writes.
	var arrived atomic.Int32
	s.Edit(func() {
		s.Intercept = func(_ http.ResponseWriter, r *http.Request) bool {
			if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/issues/7/reactions") {
				arrived.Add(1)
				assert.Eventually(func() bool { return arrived.Load() >= 2 })
			}
			if r.Method == http.MethodDelete && strings.Contains(r.URL.Path, "/comments/") {
				t.Error("a double was posted, and had to be removed")
			}
			return false
		}
	})
	opened := s.propose("a.go", bug)
	one, other := s.start("pull_request", opened), s.start("pull_request", opened)
	one()
	other()
	s.posted(1, 1)
	assert.Contains(t, s.summary(), "Gate: hold")
	s.Edit(func() { assert.Equal(t, "locks left", len(s.Reactions), 0) })
}
