package console

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/githubtest"
	"github.com/lensgate/lensgate/internal/ui/desk"
)

// isWrite leaves out GraphQL's queries, which are posted too.
func isWrite(r *http.Request) bool {
	return r.Method == http.MethodPost && !strings.HasSuffix(r.URL.Path, "graphql")
}

// visible returns a posted body without its hidden keys.
func visible(posted object) string {
	body, _ := posted["body"].(string)
	text, _, _ := strings.Cut(body, "<!-- lensgate:sent ")
	return strings.TrimSpace(text)
}

// push gives the forge both branches, so that it checks each remark's lines.
func (s *site) push() *site {
	s.Git("push", "-q", "--force", s.hub.Dir(githubtest.Repository), "main", "topic")
	tip := func(branch string) object { return object{"sha": strings.TrimSpace(s.Git("rev-parse", branch))} }
	s.hub.SetPull(pullNumber, object{"head": tip("topic"), "base": tip("main")})
	return s
}

func (s *site) draft(given desk.Draft) {
	snapshot, err := s.desk.Snapshot(s.t.Context())
	s.must(err)
	_, err = s.desk.AddDraft(s.t.Context(), snapshot, desk.Person, given)
	s.must(err)
}

// posted lists the forge's reviews, and then its remarks.
func (s *site) posted() string {
	var lines []string
	s.hub.Edit(func() {
		for _, review := range s.hub.Reviews {
			lines = append(lines, strings.TrimSpace(fmt.Sprint(review["event"], " ", visible(review))))
		}
		for _, remark := range s.hub.Remarks {
			place := fmt.Sprint(remark["path"], " ", remark["side"], " ", remark["start_line"], "-", remark["line"])
			if remark["in_reply_to_id"] != nil {
				place = "reply"
			}
			lines = append(lines, strings.Replace(place, "<nil>-", "", 1)+": "+visible(remark))
		}
	})
	return strings.Join(lines, "\n")
}

// withDrafts has a thread, and drafts of a remark and of a reply.
func withDrafts(t *testing.T) *site {
	s := newSite(t, "").hosted("author").push()
	thread := s.hub.Remark(object{"path": "pay.go", "line": 3, "diff_hunk": payHunk, "body": "Why?"})
	s.serve().draft(desk.Draft{File: "till.go", Line: 4, Body: "Guard this"})
	s.draft(desk.Draft{ReplyTo: int64(thread), Body: "Because"})
	return s
}

const sentOnce = "REQUEST_CHANGES Not yet\npay.go RIGHT 3: Why?\ntill.go RIGHT 4: Guard this\nreply: Because"

// fillBox opens the send box, and asks for changes.
func (b *browser) fillBox() {
	b.t.Helper()
	b.keys("s")
	b.click("#box [value=REQUEST_CHANGES]")
	b.click("#box textarea")
	b.keys("Not yet")
}

// keep types into the remark that is being written, and keeps it.
func (b *browser) keep(text string) {
	b.t.Helper()
	b.until(`document.activeElement.name`, "body")
	b.keys(text)
	b.do(chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(kb.ModifierCtrl)))
	b.counts(".composer", 0)
}

// refuse has the forge answer with an error whenever a condition holds.
func (s *site) refuse(when func(*http.Request) bool) {
	s.hub.Edit(func() {
		s.hub.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
			isRefused := when(r)
			if isRefused {
				http.Error(w, `{"message": "not now"}`, http.StatusConflict)
			}
			return isRefused
		}
	})
}

func TestNothingIsSentTwice(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)

	b.run(t, "a lost answer is made up for by asking the forge", func(t *testing.T) {
		s := withDrafts(t)
		s.hub.Edit(func() { s.hub.Lose = isWrite })
		b.open(s.url + "changes")
		b.fillBox()
		b.click("#box .main")
		b.sees("#sent", "with 2 drafts")
		assert.Equal(t, "on the forge", s.posted(), sentOnce)

		b.keys(kb.Escape)
		b.sees("#steps .thread", "Guard this", "Because")
		b.counts("#steps .draft", 0)
		assert.Lacks(t, b.text("main"), "lensgate:sent")
		b.counts(".chip.new", 0)
	})

	b.run(t, "a forge that cannot be asked is asked after a restart", func(t *testing.T) {
		s := withDrafts(t)
		var isDown atomic.Bool
		s.hub.Edit(func() {
			s.hub.Lose = func(r *http.Request) bool { return isWrite(r) && isDown.CompareAndSwap(false, true) }
		})
		s.refuse(func(*http.Request) bool { return isDown.Load() })
		b.open(s.url)
		b.fillBox()
		b.click("#box .main")
		b.sees("#box .error", "answer was lost", "sending again is safe")
		b.click("#box .main:enabled")
		b.sees("#box .error", "nothing more was sent")
		b.counts("#box .main:enabled", 1)

		s.refuse(func(*http.Request) bool { return false })
		b.open(s.serve().url)
		b.keys("s")
		b.sees("#box", "did reach the forge", "Because")
		assert.Lacks(t, b.text("#box"), "Guard this")
		b.click("#box .main")
		b.sees("#sent", "with 1 draft")
		assert.Equal(t, "on the forge", s.posted(), sentOnce)
	})

	b.run(t, "what was edited after a lost answer goes only once the person is told", func(t *testing.T) {
		s := withDrafts(t)
		var isDown atomic.Bool
		s.hub.Edit(func() {
			s.hub.Lose = func(r *http.Request) bool { return isWrite(r) && isDown.CompareAndSwap(false, true) }
		})
		s.refuse(func(*http.Request) bool { return isDown.Load() })
		b.open(s.url + "changes")
		b.fillBox()
		b.click("#box .main")
		b.sees("#box .error", "answer was lost")
		b.counts("#box .main:enabled", 1)
		b.click("#box a[href*=draft]")
		b.sees(".draft.lit", "Guard this")
		b.click(".draft.lit [data-do=edit]")
		b.keep(", please")
		b.keys("s")
		b.click("#box textarea")
		b.keys(", sorry")

		s.refuse(func(*http.Request) bool { return false })
		b.click("#box .main")
		b.sees("#box .error", "the forge has an earlier wording")
		b.sees("#box .draft .banner", "An earlier wording of this did")
		b.sees("#box footer .banner", "An earlier wording of this summary")
		assert.Equal(t, "on the forge", s.posted(), strings.TrimSuffix(sentOnce, "\nreply: Because"))
		b.click("#box .main:enabled")
		b.sees("#sent", "with 2 drafts")
		assert.Contains(t, s.posted(), "COMMENT Not yet, sorry", "till.go RIGHT 4: Guard this, please")
	})

	b.run(t, "a failed reply does not send the summary again", func(t *testing.T) {
		s := withDrafts(t)
		s.refuse(func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/replies") })
		b.open(s.url + "changes")
		b.fillBox()
		form := b.eval(`new URLSearchParams(new FormData(document.querySelector("#box form"))).toString()`)
		b.click("#box .main")
		b.sees("#box .error", "1 of 2 drafts were sent")
		b.counts("#box .draft", 1)
		s.refuse(func(*http.Request) bool { return false })
		b.click("#box .main:enabled")
		b.sees("#sent", "with 1 draft")
		// The box as it first was, which another tab may still have.
		b.eval(fmt.Sprintf(`fetch("send", {method: "POST", body: new URLSearchParams(%q)}).then(r => window.answered = r.status)`, form))
		b.until(`window.answered`, "200")
		assert.Equal(t, "on the forge", s.posted(), sentOnce)
	})

	b.run(t, "the box keeps its verdict, and shows its error", func(t *testing.T) {
		s := withDrafts(t)
		for i := range 6 {
			s.draft(desk.Draft{File: "pay.go", Line: 1, Body: fmt.Sprint("Remark ", i)})
		}
		s.refuse(isWrite)
		b.open(s.url + "changes")
		b.fillBox()
		b.keys(kb.Escape)
		b.counts("dialog[open]", 0)
		b.keys("s")
		b.until(`document.querySelector("#box :checked").value + " " + document.querySelector("#box textarea").value`, "REQUEST_CHANGES Not yet")
		b.click("#box .main")
		b.counts("#box .main:enabled", 1)
		b.sees("#box .error", "0 of 8 drafts")
		b.inSight("#box .error")
		b.shoot("send-failed")
	})

	b.run(t, "a key works before the browser has taken the focus from the closed box", func(t *testing.T) {
		b.open(withDrafts(t).url + "changes")
		b.fillBox()
		b.eval(`document.querySelector("#box").close();
			document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key: "s", bubbles: true}))`)
		b.counts("dialog[open]", 1)
	})

	b.run(t, "a forge that hangs holds up no key", func(t *testing.T) {
		s := withDrafts(t)
		b.open(s.url + "changes")
		b.fillBox()
		hanging, release := make(chan struct{}), make(chan struct{})
		var isFirst atomic.Bool
		s.refuse(func(r *http.Request) bool {
			if isFirst.CompareAndSwap(false, true) {
				close(hanging)
			}
			select {
			case <-release:
			case <-r.Context().Done():
			case <-t.Context().Done(): // A server does not notice that a client has gone until it has read the body.
			}
			return false
		})
		b.click("#box .main")
		receive(t, "a request to the forge", hanging)
		b.keys(kb.Escape + "v")
		b.isAt("pay.go")
		b.keys("s")
		b.sees("#box .main", "Sending")
		b.keys(kb.Escape)
		close(release)
		b.sees("#notices", "Sent to pull request 7")
		assert.Equal(t, "on the forge", s.posted(), sentOnce)
	})
}

func TestARemarkStaysOnItsCode(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)

	b.run(t, "through an edit, after lines were added above it", func(t *testing.T) {
		s := newSite(t, "").hosted("author").serve()
		s.draft(desk.Draft{File: "pay.go", Line: 3, Body: "Why nil?"})
		s.draft(desk.Draft{File: "pay_test.go", Line: 3, Body: "It checks nothing"})
		s.Commit("pay.go", "package shop\n\nvar one = 1\nvar two = 2\n\nfunc Pay() int { return Total(nil, 2) }\n",
			"pay_test.go", "package shop\n\nfunc TestOther() {}\n")
		b.open(s.push().url + "changes")
		b.sees(`[data-file="pay.go"] [data-new="6"] + .said`, "on line 6", "Why nil?")
		b.sees(`[data-file="pay_test.go"] > .said`, "line 3 of an earlier version", "func TestPay()")
		for _, file := range []string{"pay.go", "pay_test.go"} {
			b.click(fmt.Sprintf(`[data-file=%q] [data-do=edit]`, file))
			b.keep(" Really.")
		}
		b.keys("s")
		b.click("#box .main")
		b.sees("#sent", "with 2 drafts")
		assert.Equal(t, "on the forge", s.posted(), "COMMENT On `pay_test.go`, line 3:\n\n```\nfunc TestPay() { Pay() }\n```\n\nIt checks nothing Really.\n"+
			"pay.go RIGHT 6: Why nil? Really.")
	})

	b.run(t, "one on no file of the change can still be reached and edited", func(t *testing.T) {
		s := newSite(t, "").hosted("author").serve()
		s.draft(desk.Draft{Body: "Of it all"})
		b.open(s.url)
		b.keys("s")
		b.click("#box a[href*=draft]")
		b.sees("#loose .draft.lit", "Of it all")
		b.click(".draft.lit [data-do=edit]")
		b.keep(", again")
		b.sees("#loose .draft", "Of it all, again")
	})

	b.run(t, "on deleted lines, ranges and expanded lines", func(t *testing.T) {
		s := newSite(t, "")
		s.inBase("list.txt", numbered(30, nil))
		s.Commit("list.txt", numbered(30, map[int]string{2: "second"}))
		b.open(s.hosted("author").push().serve().url + "changes")
		b.click(`[data-file="till.go"] .del[data-old="3"] button`)
		b.sees(".composer", "On old line 3")
		b.eval(`{const e = document.querySelector('[data-file="till.go"] .del[data-old="4"] button');
			for (const type of ["mousedown", "mouseup"]) e.dispatchEvent(new MouseEvent(type, {bubbles: true, shiftKey: true}))}`)
		b.sees(".composer", "On old lines 3-4")
		assert.Contains(t, b.eval(`location.search`), "file=till.go&line=3&end=4&side=old")
		b.shoot("range")
		b.keep("Was simpler")

		b.open(s.url + "changes?file=pay.go&line=1&end=3")
		b.counts(".row.lit", 3)
		b.eval(`document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "c", bubbles: true}))`) // The driver would type it too.
		b.keep("All of this")
		b.click(`[data-file="list.txt"] .gap button`)
		b.click(`[data-file="list.txt"] [data-new="20"] button`)
		b.keep("Far from the edit")
		b.keys("s")
		b.sees("#box", "the forge's diff does not show these lines")
		b.click("#box .main")
		b.sees("#sent", "with 3 drafts")
		assert.Equal(t, "on the forge", s.posted(), "COMMENT On `list.txt`, line 20:\n\n```\nrow 20\n```\n\nFar from the edit\n"+
			"till.go LEFT 3-4: Was simpler\npay.go RIGHT 1-3: All of this")
	})
}
