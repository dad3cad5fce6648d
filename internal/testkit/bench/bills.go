package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"github.com/lensgate/lensgate/internal/model/catalogue"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/report"
)

var defaultModels = []string{catalogue.DefaultOpenAI, catalogue.DefaultAnthropic}

var together = []string{"--execution", "together"}

// provider returns a setup whose server answers late enough that calls which start together miss its cache.
func provider(model string) setup {
	return setup{model: model, latency: time.Second, remote: true}
}

// bills measures first reviews. The answers are scripted, so only the input's bill means anything.
func (b *bench) bills() {
	for _, model := range defaultModels {
		c := b.change(50, provider(model))
		_, calls := c.billedReview("--lens", "correctness", "--store", must(os.MkdirTemp(b.scratch, "")))
		printBill("one lens", calls)
		one := modeltest.Total(calls)
		c.server.ExpireCache()
		r, calls := c.billedReview()
		printBill("five lenses", calls)
		five := modeltest.Total(calls)
		b.row("  input bill of five lenses, over one lens's", five.InputUSD/one.InputUSD, 1, 1.9)
		b.row("  the report's cost over the bill", r.Usage.CostUSD/five.USD(), 0.999, 1.001)
		c.server.Close()

		if b.prAgent == "" {
			continue
		}
		c = b.change(5, provider(model))
		theirs := b.prAgentCalls(c, noTokenLimit)
		_, calls = c.billedReview()
		b.compare("a first review", calls, theirs, math.Inf(1))
		c.server.ExpireCache()
		_, calls = c.billedReview(together...)
		b.compare("a first review together", calls, theirs, 2)
		c.server.Close()
	}
}

func printBill(whose string, calls []*modeltest.Call) {
	bill := modeltest.Total(calls)
	fmt.Printf("  %s: %d calls, %d tokens in, of which %d read from the cache and %d written to it, $%.4f\n",
		whose, len(calls), bill.InputTokens, bill.CachedTokens, bill.WrittenTokens, bill.InputUSD)
}

// compare sets our bill beside PR-Agent's. Five lenses give five answers to its one, so
// it also shows the whole bill with every answer at the length that a dry run assumes.
func (b *bench) compare(what string, ours, theirs []*modeltest.Call, most float64) {
	printBill("lensgate", ours)
	printBill("PR-Agent", theirs)
	ourInput, theirInput := modeltest.Total(ours).InputUSD, modeltest.Total(theirs).InputUSD
	b.row("  input bill of "+what+", over PR-Agent's", ourInput/theirInput, 0, most)

	model, _ := catalogue.Lookup(ours[0].Body["model"].(string), "")
	answer := model.Price.Cost(0, 0, model.LikelyAnswerTokens)
	whole := (ourInput + answer*float64(len(ours))) / (theirInput + answer*float64(len(theirs)))
	b.row(fmt.Sprintf("  the same with answers of %d tokens", model.LikelyAnswerTokens), whole, 0, math.Inf(1))
}

// tenPushes reviews a change and nine edits of it, and returns the calls of each round.
func (b *bench) tenPushes(s setup, review func(*change) []*modeltest.Call) (rounds [][]*modeltest.Call) {
	c := b.change(50, s)
	defer c.server.Close()
	sources := c.sources()
	for push := range 10 {
		if push > 0 {
			c.push(sources[push*7%len(sources)]) // spread through the diff, and in no order
		}
		rounds = append(rounds, review(c))
	}
	return rounds
}

// pushes bills ten pushes twice: so close together that the provider's cache lasts, and so far apart that it does not.
func (b *bench) pushes() {
	if b.prAgent == "" {
		fmt.Println("pushes: left out, because it needs -pr-agent")
		return
	}
	for _, model := range append(defaultModels, automaticCaching) {
		theirs := b.tenPushes(setup{model: model}, func(c *change) []*modeltest.Call {
			return b.prAgentCalls(c, noTokenLimit)
		})
		for _, apart := range []bool{true, false} {
			b.comparePushes(model, apart, b.ourPushes(model, apart), billAgain(theirs, apart))
		}
		b.compare("ten pushes far apart, together", b.ourPushes(model, true, together...), billAgain(theirs, true), math.Inf(1))
	}

	c := b.change(300, setup{model: automaticCaching})
	defer c.server.Close()
	r := c.review(changeRange...)
	fmt.Printf("  by default lensgate sends %d of %d files (a rule skips the rest), and PR-Agent %d\n",
		r.Count(report.FileReviewed), len(r.Files), filesSent(b.prAgentCalls(c)))
}

func (b *bench) ourPushes(model string, apart bool, args ...string) []*modeltest.Call {
	rounds := b.tenPushes(provider(model), func(c *change) []*modeltest.Call {
		if apart {
			c.server.ExpireCache()
		}
		_, calls := c.billedReview(args...)
		return calls
	})
	return slices.Concat(rounds...)
}

func (b *bench) comparePushes(model string, apart bool, ours, theirs []*modeltest.Call) {
	what := "ten pushes in quick succession"
	if apart {
		what = "ten pushes far apart"
	}
	fmt.Printf("  PR-Agent reads %d files\n", filesSent(theirs[:1]))
	if model != automaticCaching {
		b.compare(what, ours, theirs, 0.3)
		return
	}
	b.compare(what, ours, theirs, math.Inf(1))
	uncached := func(calls []*modeltest.Call) int {
		bill := modeltest.Total(calls)
		return bill.InputTokens - bill.CachedTokens
	}
	b.row("  input outside a repeated prefix, over PR-Agent's", ratio(uncached(ours), uncached(theirs)), 0, 0.4)
}

// waiting times five lenses under the default scheduling: from the first call's arrival, and from the start.
func (b *bench) waiting() {
	const latency = 4 * time.Second
	for _, model := range defaultModels {
		c := b.change(5, setup{model: model, latency: latency, remote: true})
		start := time.Now()
		_, calls := c.billedReview()
		end := time.Now()
		what := fmt.Sprintf("  %d calls, in call times of %s", len(calls), latency)
		b.row(what, ratio(end.Sub(calls[0].Arrived), latency), 1, 2.3)
		b.row("  the whole command, with a cold index", ratio(end.Sub(start), latency), 1, 2.3)
		c.server.Close()
	}
}
