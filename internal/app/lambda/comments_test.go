//go:build linux

package lambda

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lensgate/lensgate/internal/state/spend"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
)

func (f *fleet) head(number int) string {
	return f.SetPull(number, nil)["head"].(object)["sha"].(string)
}

func (f *fleet) gated(number int, want string) {
	f.t.Helper()
	states, _ := f.States(f.head(number), "lensgate/gate")
	assert.Equal(f.t, "the status", strings.Join(states[max(len(states)-2, 0):], " "), want)
}

func TestCommentsArePostedOnceAndCountAgainstTheCaps(t *testing.T) {
	f := newFleet(t, byMarks)
	f.repository(shop, quick)
	fn, other := f.function("LENSGATE_COMMENTS=true"), f.function("LENSGATE_COMMENTS=true")
	twice := func(event string, payload []byte) {
		var wg sync.WaitGroup
		for _, worker := range []*function{fn, other} {
			worker.deliver(event, payload, nil)
			wg.Go(func() { worker.poll() })
		}
		wg.Wait()
		fn.drain()
	}
	posts := func() (counts string) {
		f.Edit(func() { counts = fmt.Sprint(len(f.Reviews), len(f.Remarks), len(f.Comments)) })
		return counts
	}
	twice("pull_request", f.propose(shop, 7, "a.go", bug))
	states, _ := f.States(f.head(7), "lensgate/gate")
	assert.Equal(t, "the status", states[len(states)-1], "failure")
	assert.Equal(t, "reviews, remarks, comments", posts(), "1 1 1")

	var thread int
	f.Edit(func() { thread = f.Remarks[0]["id"].(int) })
	const inThread = "pull_request_review_comment"
	twice(inThread, f.payload(inThread, f.Reply(7, thread, "maintainer", "/lensgate ask why?")))
	assert.Equal(t, "with a question and its answer", posts(), "1 3 1")
	assert.Equal(t, "summaries and answers paid for", fmt.Sprint(len(f.model.Of("summary")), len(f.model.Of("ask"))), "1 1")
	rows, err := (&spend.Accounts{Store: f.store}).Usage(t.Context(), time.Now().UTC().Format("2006-01"))
	f.must(err)
	assert.Equal(t, "the accounts have more than the review, and nothing reserved",
		rows[0].CostUSD > f.state(shop, 7).Reviews[0].Usage.CostUSD && rows[0].ReservedUSD == 0, true)

	fn.deliver(inThread, f.payload(inThread, f.Reply(7, thread, "maintainer", "/lensgate ask and why not?")), nil)
	f.function("LENSGATE_COMMENTS=true", "LENSGATE_DAILY_CAP=0.001").drain()
	f.Edit(func() { assert.Contains(t, fmt.Sprint(f.Remarks[4]["body"]), "daily spend cap") })

	// Comments that keep failing are tried again, and never fail the review.
	f.Edit(func() {
		f.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
			if r.Method == http.MethodPatch && strings.Contains(r.URL.Path, "/comments/") {
				http.Error(w, `{"message": "injected fault"}`, http.StatusBadRequest)
				return true
			}
			return false
		}
	})
	fn.deliver(inThread, f.payload(inThread, f.Reply(7, thread, "maintainer", "/lensgate waive it is known")), nil)
	assert.Equal(t, "attempts", fn.drain(), attempts)
	f.gated(7, "pending success")
}

func TestReRunReviewsAgainWhatFailed(t *testing.T) {
	var mended atomic.Bool
	f := newFleet(t, func(c *modeltest.Call) {
		if !mended.Load() {
			c.Fail(http.StatusUnauthorized, "invalid_api_key", "no such key")
			return
		}
		byMarks(c)
	})
	f.repository(shop, quick)
	fn := f.function()
	fn.deliver("pull_request", f.propose(shop, 7, "a.go", "a\n"), nil)
	f.function("LENSGATE_DAILY_CAP=lots").drain()
	f.checked("failure", "is not a sum")

	// As for a fork, GitHub names neither the branch nor the pull request.
	suite := object{"head_sha": f.head(7), "head_branch": nil, "pull_requests": []object{}}
	fn.deliver("check_suite", f.payload("check_suite", object{"action": "rerequested", "check_suite": suite}), nil)
	fn.drain()
	f.checked("failure", "FAILED REVIEW")

	mended.Store(true)
	run := object{"head_sha": f.head(7), "check_suite": suite}
	created := f.payload("check_run", object{"action": "created", "check_run": run})
	assert.Equal(t, "any other action", fn.deliver("check_run", created, nil), http.StatusOK)
	fn.deliver("check_run", f.payload("check_run", object{"action": "rerequested", "check_run": run}), nil)
	fn.drain()
	f.checked("success")
	f.gated(7, "pending success")
}

func TestAnInvocationThatIsRepeatedWhileItRunsPaysOnce(t *testing.T) {
	release := make(chan struct{})
	f := newFleet(t, func(c *modeltest.Call) {
		select {
		case <-release:
		case <-c.Request.Context().Done():
		}
		byMarks(c)
	})
	f.repository(shop, quick)
	f.propose(shop, 7, "a.go", "a\n")
	request := object{"repository": shop, "pull_request": 7, "fresh": true}
	var answers [2]answer
	var wg sync.WaitGroup
	workers := []*function{f.function(), f.function()}
	for i, fn := range workers {
		wg.Go(func() { assert.Equal(t, "error", fn.invoke(request, &answers[i]), nil) })
		assert.Equal(t, "it is under way", assert.Eventually(func() bool {
			states, _ := f.States(f.head(7), "lensgate/gate")
			return len(states) > i
		}), true)
	}
	close(release)
	wg.Wait()
	assert.Equal(t, "the second's review", answers[1].ID, answers[0].ID)
	assert.Equal(t, "calls", len(f.model.Readings()), 1)
}
