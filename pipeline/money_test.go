package pipeline

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lensgate/lensgate/batching"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// reasoningRequest has five lenses read some files with a model that reasons, and charges for cache writes.
func reasoningRequest(files int) Request {
	text := ""
	for i := range files {
		text += added(fmt.Sprint("f", i), slices.Repeat([]string{fmt.Sprint("x = compute(a, b) + ", i)}, 100)...)
	}
	req := request(text)
	req.Lenses, req.SecondCheck = lenses.Builtin(), true
	req.Model = ModelInfo{
		Name: "m", Window: 272_000, AnswerTokens: 32_000, LeastAnswerTokens: 16_000, LikelyAnswerTokens: 1000,
		Price: &batching.Price{Input: 2, CachedInput: 0.2, Output: 10}, CacheWritePrice: 2.5, LeastCachedTokens: 1024,
	}
	return req
}

func summary(t *testing.T, req Request) report.Plan {
	t.Helper()
	plan, err := NewPlan(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return plan.Summary()
}

func promptTokens(call Call) (n int) {
	for _, m := range call.Messages {
		n += batching.Tokens(m.Content)
	}
	return n
}

func onlyReasons(_ context.Context, call Call) (Response, error) {
	return Response{CutOff: true, Problem: "cut off (model.answer_tokens)", InputTokens: promptTokens(call), OutputTokens: call.AnswerTokens}, nil
}

func TestWithNoCapAReviewStopsAtTwiceItsWorstCase(t *testing.T) {
	for _, concurrency := range []int{1, 5} {
		req := reasoningRequest(16)
		req.Concurrency = concurrency
		r := review(t, req, onlyReasons)
		if r.Verdict != report.Failed || r.Usage.CostUSD > 2*r.Plan.MaxCostUSD || r.Usage.CostUSD < 1.5*r.Plan.MaxCostUSD {
			t.Errorf("%s, for $%v against a worst case of $%v", r.Verdict, r.Usage.CostUSD, r.Plan.MaxCostUSD)
		}
		for _, lens := range r.Lenses {
			assert.Contains(t, lens.Error, "model.answer_tokens")
		}
		assert.Contains(t, fmt.Sprint(r.Warnings), "twice its planned worst case", "--max-spend")

		req.Model.Price = nil
		unpriced := review(t, req, onlyReasons)
		if !unpriced.Usage.CostUnknown || unpriced.Usage.OutputTokens > 2*5*32_000+unpriced.Plan.InputTokens {
			t.Errorf("with no price: %+v", unpriced.Usage)
		}
	}
}

func TestChecksAndTheirLookupsCountTowardsThatBound(t *testing.T) {
	req := reasoningRequest(0)
	req.Source = patch{text: added("a", "x // BUG correctness high: One", "", "", "", "", "y // BUG correctness high: Other")}
	req.Lenses = req.Lenses[:1]
	r := review(t, req, func(ctx context.Context, call Call) (Response, error) {
		if call.Lens != report.CheckLens {
			return byMarks(ctx, call)
		}
		look := `{"verdict": "look", "lookups": [{"tool": "search", "query": "x"}]}`
		return Response{Text: look, InputTokens: promptTokens(call), OutputTokens: call.AnswerTokens}, nil
	})
	if r.Usage.CostUSD > 2*r.Plan.MaxCostUSD || len(r.Blockers()) != 2 {
		t.Errorf("%d blockers, for $%v against a worst case of $%v", len(r.Blockers()), r.Usage.CostUSD, r.Plan.MaxCostUSD)
	}
	assert.Contains(t, r.Findings[1].Check.Reason, "twice its planned worst case")
}

func TestACapShortensTheAnswerLimitBeforeItRefuses(t *testing.T) {
	req := reasoningRequest(4)
	open := summary(t, req)
	// This is what a model with only the shorter limit, and no charge for writes, would plan.
	plain := req
	plain.Model.AnswerTokens, plain.Model.CacheWritePrice = 16_000, 0
	assert.Equal(t, "the least cap", open.LeastCapUSD, summary(t, plain).MaxCostUSD)
	if open.LikelyCostUSD <= 0 || open.LikelyCostUSD > open.LeastCapUSD/5 {
		t.Errorf("%+v", open)
	}

	middle := (open.LeastCapUSD + open.MaxCostUSD) / 2
	for limit, want := range map[float64][2]int{open.LeastCapUSD: {16_000, 16_000}, middle: {20_000, 28_000}, open.MaxCostUSD: {32_000, 32_000}} {
		req.Budget.MaxSpend = &limit
		r := review(t, req, func(_ context.Context, call Call) (Response, error) {
			if call.AnswerTokens < want[0] || call.AnswerTokens > want[1] {
				t.Errorf("under a cap of $%v the answer's limit is %d", limit, call.AnswerTokens)
			}
			return Response{Text: modeltest.Clean, InputTokens: promptTokens(call), OutputTokens: call.AnswerTokens}, nil
		})
		if r.Verdict != report.Clean || r.Usage.CostUSD > limit || r.Plan.MaxCostUSD > limit {
			t.Errorf("under a cap of $%v: %s, %+v, %+v", limit, r.Verdict, r.Usage, r.Lenses)
		}
	}
	tooLow := open.LeastCapUSD * 0.99
	req.Budget.MaxSpend = &tooLow
	if _, err := NewPlan(t.Context(), req); err == nil {
		t.Error("a cap below the least admitted the review")
	}
}

func TestALongPromptShortensTheAnswerLimitToFitTheWindow(t *testing.T) {
	req := reasoningRequest(4)
	req.Model.Window = 24_000
	r := review(t, req, func(_ context.Context, call Call) (Response, error) {
		if promptTokens(call)+call.AnswerTokens > 24_000 || call.AnswerTokens < 16_000 {
			t.Errorf("a prompt of %d tokens has an answer of %d", promptTokens(call), call.AnswerTokens)
		}
		return Response{Text: modeltest.Clean}, nil
	})
	assert.Equal(t, "verdict", r.Verdict, report.Clean)
}

func TestCacheWritesArePricedAndAMissedCacheIsNamed(t *testing.T) {
	for _, works := range []bool{true, false} {
		var prefixes []string
		want := 0.0
		r := review(t, reasoningRequest(4), func(_ context.Context, call Call) (Response, error) {
			prefixes = append(prefixes, call.Messages[1].Content[:call.SharedBytes])
			response := Response{Text: modeltest.Clean, InputTokens: promptTokens(call), CacheWriteTokens: 4000, OutputTokens: 30}
			price := 2.5
			if works && len(prefixes) > 1 {
				response.CacheWriteTokens, response.CachedInputTokens, price = 0, 4000, 0.2
			}
			want += (4000*price + float64(response.InputTokens-4000)*2 + 30*10) / 1e6
			return response, nil
		})
		assert.Contains(t, prefixes[0], "compute(a, b) + 3")
		assert.Equal(t, "distinct prefixes", len(slices.Compact(prefixes)), 1)
		assert.Equal(t, "the cost is the bill", math.Abs(r.Usage.CostUSD-want) < 1e-8, true)
		assert.Equal(t, "warned", strings.Contains(fmt.Sprint(r.Warnings), "cache served 0 of the 4 calls"), !works)
	}
}

func TestARaisedLimitIsNamed(t *testing.T) {
	req := reasoningRequest(4)
	req.Budget.CallTokens, req.Budget.InputTokens, req.Budget.WallTime = 3000, 100, 24*time.Hour
	warnings := fmt.Sprint(review(t, req, byMarks).Warnings)
	assert.Contains(t, warnings, "budget.input_tokens was raised from 100")
	assert.Lacks(t, warnings, "wall_time")
}

// The clock here is simulated, so the test counts call times and measures nothing.
func TestTheFirstCallGoesAloneAndTheRestTogether(t *testing.T) {
	req := reasoningRequest(4)
	req.Concurrency, req.WarmCache = 5, true
	plan, err := NewPlan(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		var starts []time.Duration
		begin := time.Now()
		_, err := plan.Run(t.Context(), modelFunc(func(ctx context.Context, call Call) (Response, error) {
			mu.Lock()
			starts = append(starts, time.Since(begin))
			mu.Unlock()
			time.Sleep(time.Minute)
			return byMarks(ctx, call)
		}), storeFunc(func(*report.Report) error { return nil }))
		assert.Equal(t, "starts", fmt.Sprint(starts, err), "[0s 1m0s 1m0s 1m0s 1m0s] <nil>")
	})
}
