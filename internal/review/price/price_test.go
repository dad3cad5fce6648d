package price

import (
	"fmt"
	"testing"
	"time"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/internal/review/calls"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/report"
)

// perToken is a price of one dollar for each token, so that costs can be checked by eye.
const perToken = 1e6

// newOptions plans two calls of 100 tokens. Each costs 100 for its prompt, and from 160 to 400 for its answer.
func newOptions(maxSpend *float64) Options {
	model := calls.Model{
		Name: "main", Window: 10000, AnswerTokens: 200, LeastAnswerTokens: 80,
		Price: &batching.Price{Input: perToken, CachedInput: perToken / 10, Output: 2 * perToken},
	}
	return Options{
		Calls:  []Call{{Lens: "bugs", Tokens: 100}, {Lens: "security", Tokens: 100}},
		Models: calls.Models{Main: model}, Sizer: calls.Sizer{CallTokens: 200}, Limits: batching.Limits{MaxSpend: maxSpend},
	}
}

func admit(t *testing.T, o Options) *Estimate {
	t.Helper()
	e, err := New(o)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestACapShortensAnswersUntilTheShortestDoNotFit(t *testing.T) {
	for _, test := range []struct {
		maxSpend, worst float64
		answer          int
	}{{2000, 1000, 200}, {1000, 1000, 200}, {760, 760, 140}, {763, 760, 140}, {520, 520, 80}} {
		o := newOptions(&test.maxSpend)
		e := admit(t, o)
		assert.Equal(t, "the worst case", e.Summary().MaxCostUSD, test.worst)
		assert.Equal(t, "the least cap", e.Summary().LeastCapUSD, 520)
		assert.Equal(t, "the answer limit", o.Models.Main.AnswerLimit(100, e.Allowance().AnswerShare), test.answer)
		assert.Equal(t, "a bound beside the cap", e.Allowance().Bound, nil)
	}
	_, err := New(newOptions(new(519.0)))
	assert.Contains(t, fmt.Sprint(err), "refused before any call", "spend cap")
}

func TestAReviewOverItsInputTokensIsRefused(t *testing.T) {
	o := newOptions(nil)
	o.Limits.InputTokens = 199
	_, err := New(o)
	assert.Contains(t, fmt.Sprint(err), "200 input tokens")
}

func TestACapNeedsThePriceOfEveryModel(t *testing.T) {
	o := newOptions(new(1000.0))
	o.Models.Fallback = &calls.Model{Name: "spare"}
	_, err := New(o)
	assert.Contains(t, fmt.Sprint(err), "the price of spare is not known")
	o.Limits.MaxSpend = nil
	assert.Equal(t, "priced", admit(t, o).Summary().Priced, false)
	assert.Equal(t, "priced without it", admit(t, newOptions(nil)).Summary().Priced, true)
}

func TestASharedCapLowersTheCapAndNeverRaisesIt(t *testing.T) {
	e := admit(t, newOptions(nil))
	for _, step := range [][2]float64{{900, 900}, {950, 900}, {600, 600}} {
		e.Limit(step[0])
		assert.Equal(t, "the cap", *e.Allowance().Limits.MaxSpend, step[1])
	}
	assert.Equal(t, "the bound stays", *e.Allowance().Bound, 1200)
	e.Limit(1)
	assert.Equal(t, "the worst case is never shown below the least", e.Summary().MaxCostUSD, 520)
}

func TestTheWorstCaseCountsTheDearestWayToMakeEachCall(t *testing.T) {
	dear := calls.Model{Window: 10000, AnswerTokens: 200, Price: &batching.Price{Input: 10 * perToken}}
	for _, test := range []struct {
		name  string
		alter func(*Options)
		want  float64
	}{
		{"a dearer fallback", func(o *Options) { o.Models.Fallback = &dear }, 2000},
		{"a free fallback", func(o *Options) { o.Models.Fallback = &calls.Model{Price: &batching.Price{}} }, 1000},
		{"a lens's own model", func(o *Options) { o.Models.ByLens = map[string]calls.Model{"bugs": dear} }, 1500},
		{"a write to the cache", func(o *Options) {
			o.Models.Main.CacheWritePrice = 2 * perToken
			o.Calls[0].Shared = 1
		}, 1100},
		{"checks by the main model", func(o *Options) { o.Checks = true }, 1000},
		{"checks by their own model", func(o *Options) {
			o.Checks = true
			o.Models.ByLens = map[string]calls.Model{report.CheckLens: dear}
		}, 1500},
		{"that model, and no checks", func(o *Options) {
			o.Models.ByLens = map[string]calls.Model{report.CheckLens: dear}
		}, 1000},
		{"that model, and no calls", func(o *Options) {
			o.Checks = true
			o.Calls = nil
			o.Models.ByLens = map[string]calls.Model{report.CheckLens: dear}
		}, 0},
	} {
		o := newOptions(nil)
		test.alter(&o)
		assert.Equal(t, test.name, admit(t, o).Summary().MaxCostUSD, test.want)
	}
}

func TestTheLikelyCostCountsTheCacheOnlyForALongEnoughPrefix(t *testing.T) {
	for leastCached, want := range map[int]float64{0: 240, 51: 240, 50: 240 + 50 - 45} {
		o := newOptions(nil)
		o.Calls = []Call{{Tokens: 100, Shared: 50}, {Tokens: 100, Shared: 50, Repeat: true}}
		o.Models.Main.LeastCachedTokens = leastCached
		o.Models.Main.CacheWritePrice = 2 * perToken
		o.Models.Main.LikelyFromReviews = 7
		plan := admit(t, o).Summary()
		assert.Equal(t, fmt.Sprint("caching from ", leastCached), plan.LikelyCostUSD, want)
		assert.Equal(t, "the reviews that it rests on", plan.LikelyFromReviews, 7)
	}
}

func TestWithNoCapTheBoundIsTwiceTheWorstCase(t *testing.T) {
	o := newOptions(nil)
	a := admit(t, o).Allowance()
	assert.Equal(t, "the bound", *a.Bound, 2000)
	assert.Equal(t, "planned calls", len(a.Planned), 2)
	assert.Equal(t, "kept for each check", a.BoundPerCheck, 0)
	o.Together = true
	assert.Equal(t, "kept for each check, when lenses share calls", admit(t, o).Allowance().BoundPerCheck, 900)
	o.Calls = nil
	assert.Equal(t, "with only a check to make", *admit(t, o).Allowance().Bound, 900)

	o = newOptions(nil)
	o.Models.Main.Price = nil
	assert.Equal(t, "at a usual price", *admit(t, o).Allowance().Bound, 0.0072)
	o.Models.Main.Price = &batching.Price{}
	assert.Equal(t, "for a free model", admit(t, o).Allowance().Bound, nil)
}

func TestSeveralBatchesRaiseTheLimitsThatAreSetAndTooLow(t *testing.T) {
	for _, test := range []struct {
		given, want report.Envelope
		warnings    int
	}{
		{report.Envelope{}, report.Envelope{}, 0},
		{report.Envelope{InputTokens: 1, ResponseBytes: 1, WallSeconds: 1},
			report.Envelope{InputTokens: 240, ResponseBytes: 768, WallSeconds: 5}, 3},
		{report.Envelope{InputTokens: 240, ResponseBytes: 999, WallSeconds: 9},
			report.Envelope{InputTokens: 240, ResponseBytes: 999, WallSeconds: 9}, 0},
	} {
		o := newOptions(nil)
		o.Batched = true
		o.Limits = batching.Limits{InputTokens: test.given.InputTokens, ResponseBytes: test.given.ResponseBytes}
		o.WallTime = time.Duration(test.given.WallSeconds) * time.Second
		warnings := 0
		o.Warn = func(string, ...any) { warnings++ }
		assert.Equal(t, "the limits", admit(t, o).Summary().Envelope, test.want)
		assert.Equal(t, "warnings", warnings, test.warnings)
	}
}

func TestTheWorstCaseIsNeverShownAboveTheCap(t *testing.T) {
	// Writes to the cache would pass the cap, so the calls will be made without them.
	o := newOptions(new(520.0))
	o.Models.Main.CacheWritePrice = 2 * perToken
	o.Calls[0].Shared = 1
	assert.Equal(t, "the worst case", admit(t, o).Summary().MaxCostUSD, 520)
}
