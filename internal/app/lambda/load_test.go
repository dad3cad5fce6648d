//go:build linux

package lambda

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/state/spend"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/report"
)

func TestLoad(t *testing.T) {
	const changes, repositories, workers, dailyCap = 200, 20, 8, 4.0
	var (
		mu       sync.Mutex
		random   = rand.New(rand.NewPCG(1, 2))
		seen     = map[string]bool{}
		billed   float64
		failed   int
		killed   atomic.Int32
		fleetFns []*function
	)
	f := newFleet(t, func(c *modeltest.Call) {
		mu.Lock()
		defer mu.Unlock()
		first := !seen[c.Prompt]
		if seen[c.Prompt] = true; first && len(seen)%5 == 0 {
			failed++
			c.Header().Set("Retry-After-Ms", "20")
			c.Fail(http.StatusInternalServerError, "", "oops")
			return
		}
		// Any worker, and so at any point of its job; but not the same message over and
		// over, which rightly ends as a failed review.
		if victim := fleetFns[random.IntN(workers)]; random.IntN(20) == 0 && !victim.retrying.Load() && victim.kill() {
			killed.Add(1)
		}
		reply := modeltest.ByMarks(c.Lens, c.Prompt)
		billed += batching.Price{Input: 2, Output: 8}.Cost(batching.Tokens(c.Prompt), 0, batching.Tokens(reply))
		c.Reply(reply)
	})
	name := func(number int) string { return fmt.Sprint("example/r", number%repositories) }
	for i := range repositories {
		f.repository(name(i), "profile: security\nmodel: {answer_tokens: 500}\n")
	}
	for range workers {
		fleetFns = append(fleetFns, f.function(fmt.Sprint("LENSGATE_DAILY_CAP=", dailyCap), "GOMAXPROCS=1"))
	}
	for number := 1; number <= changes; number++ {
		payload := f.propose(name(number), number, "a.go", fmt.Sprint(number, map[bool]string{true: bug, false: "\n"}[number%2 == 0]))
		for range 1 + map[bool]int{true: 1}[number%10 == 0] {
			assert.Equal(t, "queued", fleetFns[0].deliver("pull_request", payload, nil), http.StatusAccepted)
		}
	}

	var wg sync.WaitGroup
	for _, fn := range fleetFns {
		wg.Go(func() { fn.drain() })
	}
	wg.Wait()
	left, err := f.sqs.GetQueueAttributes(t.Context(), &sqs.GetQueueAttributesInput{QueueUrl: f.queue, AttributeNames: []types.QueueAttributeName{"All"}})
	f.must(err)
	assert.Equal(t, "messages left", left.Attributes["ApproximateNumberOfMessages"]+left.Attributes["ApproximateNumberOfMessagesNotVisible"], "00")

	conclusions, died := map[any]any{}, 0
	f.Edit(func() {
		for _, check := range f.Checks { // the newest of a commit is the one that counts
			conclusions[check["head_sha"]] = check["conclusion"]
		}
	})
	for number := 1; number <= changes; number++ {
		var final []report.Verdict
		state := f.state(name(number), number)
		for _, r := range state.Reviews {
			if r.Failure == journal.Died {
				died++
			} else {
				final = append(final, r.Verdict)
			}
		}
		got := fmt.Sprint(final, " ", state.Running, conclusions[f.SetPull(number, nil)["head"].(object)["sha"]])
		assert.Equal(t, fmt.Sprint("change ", number), got, map[bool]string{true: "[needs_work] failure", false: "[clean] success"}[number%2 == 0])
	}

	rows, err := (&spend.Accounts{Store: f.store}).Usage(t.Context(), time.Now().UTC().Format("2006-01"))
	f.must(err)
	accounted := 0.0
	for _, row := range rows {
		accounted += row.CostUSD + row.ReservedUSD
	}
	if billed > accounted+1e-6 || accounted > dailyCap || died == 0 {
		t.Error("the accounts are wrong, or no review was killed")
	}
	t.Logf("%d calls, %d failed once; %d kills, %d of them in a review; billed $%.2f, accounted $%.2f, cap $%.2f",
		len(f.model.Readings()), failed, killed.Load(), died, billed, accounted, dailyCap)
}
