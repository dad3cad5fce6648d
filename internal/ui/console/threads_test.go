package console

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/githubtest"
)

const payHunk = "@@ -0,0 +1,3 @@\n+package shop\n+\n+func Pay() int { return Total(nil, 2) }"

func TestEveryThreadHasAPlace(t *testing.T) {
	t.Parallel()
	s := newSite(t, "").hosted("author")
	onHunk := s.hub.Remark(object{"path": "pay.go", "line": 9, "diff_hunk": payHunk, "body": "Why **nil**? " + hostile + " [link](javascript:owned=1) ![a cat](https://images.example/cat.png)"})
	s.hub.Remark(object{"in_reply_to_id": onHunk, "body": "A reply", "user": object{"login": hostile}})
	s.hub.Remark(object{"path": "pay.go", "diff_hunk": "@@ -1 +1 @@\n+func Old()", "body": "Outdated"})
	s.hub.Remark(object{"path": "go.sum", "line": 1, "diff_hunk": "@@ -0,0 +1 @@\n+x", "body": "On a folded file"})
	s.hub.Remark(object{"path": hostile, "line": 1, "body": "On a file that is not here"})
	s.hub.Edit(func() {
		s.hub.Comments = append(s.hub.Comments, object{"id": 1, "pull": pullNumber, "user": object{"login": "author"}, "body": "Ready for a look " + hostile})
	})
	s.serve().review()
	b := newBrowser(t)
	b.open(s.url)
	b.sees("main", "Add tax "+hostile, "4 threads", "4 new")
	b.inert()
	assert.Equal(t, "an outline is taken", PassOutline(s.desk, int64(onHunk), []string{"Say why " + hostile[:30]}), true)

	b.open(s.url + "changes")
	b.sees(".code .thread", "Why nil? "+hostile+" link [image: a cat]", "A reply", "An agent's outline", "Say why <img")
	assert.Contains(t, b.eval(`document.querySelector(".code .thread").parentNode.previousSibling.innerText`), "func Pay()")
	b.sees(".hunk > .said .thread", "outdated", "+func Old()")
	b.click("#side a[href*=comments]")
	b.sees("#general", "1 general comment", "Ready for a look "+hostile)
	b.click("#elsewhere summary")
	b.sees("#elsewhere", "On a folded file", "On a file that is not here")
	b.inert()
	b.eval(`document.querySelector(".code .thread").scrollIntoView({block: "end"})`)
	b.shoot("changes")
	b.await("the thread to be marked as seen", func() bool {
		return !s.desk.PlaceThreads(t.Context(), s.desk.LastConversation(), nil)[0].New
	})

	s.hub.Remark(object{"in_reply_to_id": onHunk, "body": "One more"})
	b.sees("#notices", "New remark by author on pay.go")
	b.sees(".code .thread", "new", "One more")
	b.sees("#general", "Ready for a look")
	b.sees("#side-threads", "Why nil?")
	b.do(chromedp.EmulateViewport(375, 800))
	b.inert()
	b.shoot("changes-phone")
}

func TestDraftsGoAsOneBatchAndOutliveAFailure(t *testing.T) {
	t.Parallel()
	s := newSite(t, "").hosted("author")
	thread := s.hub.Remark(object{"path": "pay.go", "line": 3, "diff_hunk": payHunk, "body": "Why?"})
	s.Commit("pay_test.go", "package shop\n\n// Not pushed.\nfunc TestPay() { Pay() }\n")
	s.serve().review()
	b := newBrowser(t)
	b.open(s.url + "changes")
	draft := func(button, text string, count int) {
		t.Helper()
		b.click(button)
		b.sees(".composer", "Write")
		b.keys(text)
		b.click(".composer [data-do=preview]")
		b.sees(".composer .prose", strings.Trim(text, "* "))
		b.inert()
		b.click(".composer .main")
		b.counts(".composer", 0)
		b.sees("#drafts", fmt.Sprint(count, " draft"))
	}
	draft("[data-do=seed]", " Please", 1)
	draft("[data-do=edit]", " guard it.", 1)
	draft("[data-do=reply]", "**Because**", 2)
	draft(`[data-file="pay_test.go"] [data-new="3"] button`, "On a line that the forge lacks", 3)
	draft(`[data-file="pay.go"] header [data-do=remark]`, "Second thoughts", 4)

	b.click("#drafts")
	b.sees("#box", fmt.Sprintf("pull request 7 of %s on %s", githubtest.Repository, strings.TrimPrefix(s.hub.URL, "http://")), "Nothing here is sent", "till.go, line 4", "goes in the summary, because the pull request does not have these lines", "a reply to author", "“Why?”")
	b.shoot("send")
	b.click("#box .draft:last-of-type [data-do=discard]")
	b.sees("#drafts", "3 drafts")
	posts := 0
	s.hub.Edit(func() {
		s.hub.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
			if isWrite(r) {
				s.hub.Edit(func() { posts++ })
				http.Error(w, `{"message": "down"}`, http.StatusBadGateway)
			}
			return isWrite(r)
		}
	})
	b.click("#box [value=APPROVE]")
	b.click("#box .main")
	b.sees("#box .error", "0 of 3 drafts were sent, and the rest are kept")
	s.hub.Edit(func() {
		s.hub.Intercept = nil
		assert.Equal(t, "attempts", posts, 1)
	})
	b.click("#box .main:enabled")
	b.sees("#sent", "Sent to pull request 7, with 3 drafts.")
	b.sees("#drafts", "0 drafts")
	s.hub.Edit(func() {
		assert.Equal(t, "review", fmt.Sprint(len(s.hub.Reviews), s.hub.Reviews[0]["event"], visible(s.hub.Reviews[0])),
			"1APPROVEOn `pay_test.go`, line 3:\n\n```\n// Not pushed.\n```\n\nOn a line that the forge lacks")
		remark, reply := s.hub.Remarks[1], s.hub.Remarks[2]
		assert.Contains(t, fmt.Sprint(remark["path"], ":", remark["line"], remark["body"]), "till.go:4**Crash", "Please guard it.")
		assert.Equal(t, "reply", fmt.Sprint(len(s.hub.Remarks), reply["in_reply_to_id"], visible(reply)), fmt.Sprint(3, thread, "**Because**"))
	})
}

func TestAnApprovalOfYourOwnOrOfNobodysIsAComment(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	for author, why := range map[string]string{githubtest.Person: "this is your own pull request", "ghost": "it is not known who opened"} {
		s := newSite(t, "").hosted(author).serve()
		b.open(s.url)
		b.keys("s")
		b.sees("#box", "it goes as a comment, because "+why)
		b.click("#box [value=APPROVE]")
		b.click("#box textarea")
		b.keys("Good")
		b.click("#box .main")
		b.sees("#sent", "It went as a comment")
		s.hub.Edit(func() { assert.Equal(t, "event", s.hub.Reviews[0]["event"], any("COMMENT")) })
	}
}

func TestAMergeWhileReadingIsReportedOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t, "").hosted("author")
	s.hub.Remark(object{"path": "pay.go", "line": 3, "diff_hunk": payHunk, "body": "Why?"})
	b := newBrowser(t)
	b.open(s.serve().url)
	b.click("#reading button")
	b.sees("#reading", "gh pr comment 7 --repo", "maintainer is reading this now")
	s.hub.SetPull(pullNumber, object{"state": "closed", "merged_at": time.Now().UTC().Format(time.RFC3339)})
	b.sees("#notices", "merged while you were reading", "lensgate notes capture")
	b.sees("#reading", "Mark as being read")
	b.click("#reading button")
	b.sees("#reading .error", "has been merged")
	assert.Equal(t, "notices, again", len(s.desk.Notices(t.Context(), s.desk.LastConversation())), 0)
}
