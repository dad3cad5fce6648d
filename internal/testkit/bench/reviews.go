package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/lensgate/lensgate/internal/testkit/modeltest"
)

// cost measures how much is sent, and how much of that is sent again.
func (b *bench) cost() {
	for _, size := range []int{5, 50, 300} {
		c := b.change(size, setup{model: automaticCaching})
		first, calls := c.billedReview()
		bill := modeltest.Total(calls)
		b.row("  share of input that repeats an earlier call's prefix", ratio(bill.CachedTokens, bill.InputTokens), 0.7, 1)
		b.row("  planned over sent input", ratio(first.Plan.InputTokens, bill.InputTokens), 1, 1.05)
		calls = slices.DeleteFunc(calls, func(call *modeltest.Call) bool { return call.Lens != "correctness" })
		most := 1.6
		if size < 50 {
			most = math.Inf(1) // the instructions outweigh a small diff
		}
		promptTokens := modeltest.Total(calls).InputTokens
		b.row("  one lens's prompts over the plain diff", ratio(promptTokens, c.plainDiffTokens(first)), 1, most)
		b.row("  calls for the same content again", float64(c.review(changeRange...).Usage.Calls), 0, 0)
		b.row("  calls after a clean rebase", float64(c.callsAfterRebase()), 0, 0)
		if size == 50 {
			b.onePush(c, bill.InputTokens)
		}
		c.server.Close()
	}
}

// callsAfterRebase takes the change as one commit, because a history with merges does not replay.
func (c *change) callsAfterRebase() int {
	tip := c.git("rev-parse", "topic")
	defer c.git("reset", "--quiet", "--hard", tip)
	c.git("checkout", "--quiet", "-B", "moved", "main")
	check(os.WriteFile(filepath.Join(c.dir, "moved-on.txt"), []byte("The base has moved.\n"), 0o666))
	c.git("add", "moved-on.txt")
	c.git("commit", "--quiet", "--message", "Move on")
	c.git("checkout", "--quiet", "-B", "topic", c.git("commit-tree", "-p", "main", "-m", "The change", tip+"^{tree}"))
	c.git("rebase", "--quiet", "moved")
	return c.review("--range", "moved...topic").Usage.Calls
}

// onePush edits each source file in turn.
func (b *bench) onePush(c *change, firstTokens int) {
	c.review(changeRange...)
	sources := c.sources()
	mean, worst := 0.0, 0.0
	for _, name := range sources {
		c.push(name)
		_, calls := c.billedReview()
		share := ratio(modeltest.Total(calls).InputTokens, firstTokens)
		mean += share / float64(len(sources))
		worst = max(worst, share)
	}
	what := fmt.Sprintf("  a push that edits one file, over the first review (mean of %d; worst %.3f)", len(sources), worst)
	b.row(what, mean, 0, 0.1)
}

// wallTime compares the time of a review with the least that its calls could take.
func (b *bench) wallTime() {
	const latency = 2 * time.Second
	runs := []struct{ files, concurrency int }{{5, 1}, {50, 1}, {50, 2}, {300, 4}, {300, 8}}
	for _, run := range runs {
		c := b.change(run.files, setup{model: automaticCaching, latency: latency})
		start := time.Now()
		r, _ := c.billedReview("--concurrency", strconv.Itoa(run.concurrency))
		took := time.Since(start)
		// Synthesis cannot start before the lenses end.
		synthesis := len(r.Lenses) - 5
		lensCalls := r.Usage.Calls - synthesis
		rounds := (lensCalls+run.concurrency-1)/run.concurrency + synthesis
		what := fmt.Sprintf("  wall time over the ideal: %d calls, %d at once, a cold index", r.Usage.Calls, run.concurrency)
		b.row(what, ratio(took, time.Duration(rounds)*latency), 1, 1.15)
		c.server.Close()
	}
}
