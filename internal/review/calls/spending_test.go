package calls

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/lensgate/lensgate/batching"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/report"
)

// testModel costs one dollar for each token, and two for one that is written to the cache.
func testModel(name string) Model {
	return Model{
		Name: name, Window: 10000, AnswerTokens: 200, LeastAnswerTokens: 80,
		Price: &batching.Price{Input: 1e6, Output: 1e6}, CacheWritePrice: 2e6,
	}
}

// A testCaller is a caller whose model gives scripted outcomes, and then repeats the last.
type testCaller struct {
	*Caller
	account Totals
	sent    []Call
	halted  error
}

type outcome struct {
	response Response
	err      error
}

func used(input, output int) outcome {
	return outcome{response: Response{InputTokens: input, OutputTokens: output}}
}

func failure(e Error) outcome {
	e.Message = "it broke"
	return outcome{err: &e}
}

func newTestCaller(allowance Allowance, script ...outcome) *testCaller {
	c := &testCaller{}
	models := Models{Main: testModel("main")}
	allowance.AnswerShare = 1
	c.Caller = New(Options{
		Models: models, Sizer: NewSizer(models, 1000), Allowance: allowance,
		Halt: func(why error) { c.halted = why }, Tell: func(string) {},
		Send: func(_ context.Context, call Call) (Response, error) {
			next := script[min(len(c.sent), len(script)-1)]
			c.sent = append(c.sent, call)
			return next.response, next.err
		},
	})
	return c
}

func capped(usd float64) Allowance { return Allowance{Limits: batching.Limits{MaxSpend: &usd}} }

// oneTurn is a conversation of one turn, with a prompt of 100 tokens.
func oneTurn() Conversation {
	return Conversation{
		Call: Call{Messages: Opening("rules", "prompt")}, Tokens: 100,
		Respond: func(int, Response) (string, error) { return "", nil },
	}
}

func (c *testCaller) converse(conversation Conversation) error {
	return c.Converse(context.Background(), conversation, &c.account)
}

func TestACallGivesUpItsLongAnswerAndThenItsCachingBeforeItIsRefused(t *testing.T) {
	for _, test := range []struct {
		allowance Allowance
		want      string
	}{
		{capped(400), "200 3"}, {capped(399), "80 3"}, {capped(279), "80 0"}, {capped(179), "spend cap"},
		{Allowance{Bound: new(280.0)}, "80 3"}, {Allowance{Bound: new(279.0)}, "40 3"},
		{Allowance{Bound: new(239.0)}, "40 0"}, {Allowance{Bound: new(139.0)}, "twice its planned worst case"},
	} {
		c := newTestCaller(test.allowance, used(100, 10))
		conversation := oneTurn()
		conversation.Call.SharedBytes = 3
		err := c.converse(conversation)
		assert.Equal(t, test.want+": warned", len(c.Warnings()) > 0, errors.Is(err, errBound))
		if err != nil {
			assert.Contains(t, err.Error(), "no room", test.want)
			assert.Equal(t, "calls sent", len(c.sent), 0)
			continue
		}
		assert.Equal(t, "answer limit and shared bytes", fmt.Sprint(c.sent[0].AnswerTokens, c.sent[0].SharedBytes), test.want)
	}
}

func TestEveryLimitCountsWhatEarlierCallsTook(t *testing.T) {
	for name, allowance := range map[string]Allowance{
		"the cap": capped(399), "the bound": {Bound: new(359.0)},
		"input tokens":   {Limits: batching.Limits{InputTokens: 299}},
		"response bytes": {Limits: batching.Limits{ResponseBytes: 9}},
	} {
		c := newTestCaller(allowance, outcome{response: Response{Text: "hello", InputTokens: 100, OutputTokens: 10}})
		assert.Equal(t, name+": the first call", c.converse(oneTurn()), nil)
		assert.Equal(t, name+": the second call", c.converse(oneTurn()), nil)
		assert.Equal(t, name+": the third is refused", errors.Is(c.converse(oneTurn()), errNoRoom), true)
	}
}

func TestACallThatTheBoundRefusesKeepsNothingUnderTheCap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		allowance := capped(300)
		allowance.Bound = new(200.0)
		assert.Equal(t, "the shorter call", newTestCaller(allowance, used(100, 10)).converse(oneTurn()), nil)
	})
}

func TestARefusalNamesTheFailureThatUsedTheMoney(t *testing.T) {
	cutOff := outcome{response: Response{InputTokens: 100, OutputTokens: 200, Problem: "it broke"}}
	for _, first := range []outcome{failure(Error{}), cutOff} {
		c := newTestCaller(capped(300), first)
		_ = c.converse(oneTurn())
		assert.Contains(t, fmt.Sprint(c.converse(oneTurn())), "no room", "after a call failed (it broke)")
	}
	c := newTestCaller(capped(300), failure(Error{Free: true}), used(100, 200))
	_ = c.converse(oneTurn())
	_ = c.converse(oneTurn())
	assert.Lacks(t, c.converse(oneTurn()).Error(), "it broke")
}

func TestTheBoundCountsAFailureOnlyAsFarAsItsCostIsKnown(t *testing.T) {
	counted := failure(Error{})
	counted.response = Response{InputTokens: 100, OutputTokens: 200}
	for first, refused := range map[outcome]bool{failure(Error{}): false, counted: true} {
		c := newTestCaller(Allowance{Bound: new(300.0)}, first, used(100, 10))
		_ = c.converse(oneTurn())
		assert.Equal(t, "the next call is refused", c.converse(oneTurn()) != nil, refused)
	}
}

func TestUsageIsTheServersCountOrElseAnEstimateThatErrsHigh(t *testing.T) {
	const text = "one two three"
	written := Sizer{}.Count(text)
	for _, test := range []struct {
		name    string
		outcome outcome
		want    report.Usage
	}{
		{"counted", used(90, 10), report.Usage{InputTokens: 90, OutputTokens: 10, CostUSD: 100}},
		{"one token", outcome{response: Response{Text: "a", InputTokens: 90, OutputTokens: 1}},
			report.Usage{InputTokens: 90, OutputTokens: 1, CostUSD: 91}},
		{"counted before the answer", outcome{response: Response{Text: text, InputTokens: 90, OutputTokens: 1}},
			report.Usage{InputTokens: 90, OutputTokens: written, CostUSD: float64(90 + written), Estimated: true}},
		{"more cached than sent", outcome{response: Response{InputTokens: 90, CachedInputTokens: 60, CacheWriteTokens: 60}},
			report.Usage{InputTokens: 90, CachedInputTokens: 60, CacheWriteTokens: 30, CostUSD: 60}},
		{"not counted", outcome{response: Response{Text: text}},
			report.Usage{InputTokens: 100, OutputTokens: written, CostUSD: float64(100 + written), Estimated: true}},
		{"cut off", outcome{response: Response{CutOff: true}},
			report.Usage{InputTokens: 100, OutputTokens: 200, CostUSD: 300, Estimated: true}},
		{"failed", failure(Error{}), report.Usage{InputTokens: 100, OutputTokens: 200, CostUSD: 300, Estimated: true}},
		{"never taken", failure(Error{Free: true}), report.Usage{}},
	} {
		c := newTestCaller(Allowance{}, test.outcome)
		var told report.Usage
		c.Used = func(u report.Usage) { told = u }
		_ = c.converse(oneTurn())
		test.want.Calls = 1
		assert.Equal(t, test.name, c.account.Usage, test.want)
		assert.Equal(t, test.name+": told", told, test.want)
		assert.Equal(t, test.name+": warnings", len(c.account.Warnings), 0)

		c.Models.Main.Price = nil
		_ = c.converse(oneTurn())
		assert.Equal(t, test.name+": with no price", c.account.Usage.CostUnknown, test.want.InputTokens > 0)
	}
}

func TestAServerThatTakesMoreThanWasReservedIsWarnedOf(t *testing.T) {
	for taken, want := range map[outcome]string{used(101, 200): "model.token_margin", used(100, 201): "model.answer_tokens"} {
		c := newTestCaller(Allowance{}, taken)
		assert.Equal(t, "the call", c.converse(oneTurn()), nil)
		assert.Equal(t, "warnings", len(c.account.Warnings), 1)
		assert.Contains(t, c.account.Warnings[0], want)
	}
}

func TestAPromptThatTheServerCountedFarShortFails(t *testing.T) {
	for counted, truncated := range map[int]bool{0: false, 55: true, 56: false} {
		c := newTestCaller(Allowance{}, used(counted, 10))
		c.Sizer.Tightest.TokenMargin = 0.25
		conversation := oneTurn()
		conversation.Call.Messages = Opening("", strings.Repeat("word", 100))
		assert.Equal(t, fmt.Sprint(counted, " of 80 tokens"), c.converse(conversation) != nil, truncated)
	}
}

func TestFurtherTurnsNeverTakeTheRoomOfAPlannedCall(t *testing.T) {
	// Each allowance has room for three turns of 100 tokens.
	for name, allowance := range map[string]Allowance{
		"the cap": capped(540), "the bound": {Bound: new(420.0)}, "input tokens": {Limits: batching.Limits{InputTokens: 300}},
	} {
		allowance.Planned = []PlannedCall{{testModel("main"), 100}, {testModel("main"), 100}}
		c := newTestCaller(allowance, used(100, 80))
		first := c.Reservation("bugs", 100)
		unplanned := c.Reservation("bugs", 0)
		assert.Equal(t, name+": a token too many", first.Keep(100, 101), false)
		assert.Equal(t, name+": all that is free", first.Keep(100, 100), true)
		assert.Equal(t, name+": what another holds", unplanned.Keep(1), false)
		first.Release()
		assert.Equal(t, name+": what it released", unplanned.Keep(100, 100), true)
		assert.Equal(t, name+": a call", c.converse(oneTurn()), nil)
		assert.Equal(t, name+": what was spent", unplanned.Keep(100, 100), false)
		assert.Equal(t, name+": another call", c.converse(oneTurn()), nil)
		_ = c.converse(oneTurn())
		assert.Equal(t, name+": nothing always fits", unplanned.Keep(), true)
	}
}

func TestASpareTurnIsKeptUnderTheCapAndNotUnderTheBound(t *testing.T) {
	for _, test := range []struct {
		allowance Allowance
		want      bool
	}{{capped(450), true}, {capped(449), false}, {Allowance{Bound: new(190.0)}, true}} {
		got := newTestCaller(test.allowance).Reservation("bugs", 0).KeepWithSpare(10, 100)
		assert.Equal(t, "it fits", got, test.want)
	}
}

func TestTheBoundIsRaisedOnlyIfItLeavesTheChecksTooLittle(t *testing.T) {
	// The first call leaves 600 of the bound, and each call takes 300.
	for checks, wantCalls := range map[int]int{1: 3, 2: 3, 3: 4} {
		c := newTestCaller(Allowance{Bound: new(900.0), BoundPerCheck: 300}, used(100, 200))
		_ = c.converse(oneTurn())
		c.MakeRoomForChecks(checks)
		for range 5 {
			_ = c.converse(oneTurn())
		}
		assert.Equal(t, fmt.Sprint("calls, with room for ", checks), len(c.sent), wantCalls)
	}
}

func TestPromptsAreSizedForTheModelWithTheLeastRoom(t *testing.T) {
	small := Model{Window: 1000, AnswerTokens: 200, LeastAnswerTokens: 80}
	main := testModel("main")
	main.TokenMargin = 1
	models := Models{Main: main, ByLens: map[string]Model{"bugs": small}}
	s := NewSizer(models, 5000)
	assert.Equal(t, "the budget", s.Budget(), 920-followUpTokens)
	assert.Equal(t, "a smaller budget", NewSizer(models, 500).Budget(), 500)
	assert.Equal(t, "a call", s.CountCall(Call{Schema: "a", Messages: Opening("b", "c")}), 6+2*messageTokens)
	assert.Equal(t, "a turn", s.CountTurn("a", "b"), 4+2*messageTokens)
	assert.Equal(t, "the answer to a long prompt", small.AnswerLimit(900, 1), 100)
}

func TestTheBoundCountsEstimatedUsageOfAModelWithNoPrice(t *testing.T) {
	// At the usual price a prompt costs $0.0002, and the shortest answer $0.00032.
	c := newTestCaller(Allowance{Bound: new(0.0007)}, outcome{})
	c.Models.Main.Price = nil
	assert.Equal(t, "the first call", c.converse(oneTurn()), nil)
	assert.Equal(t, "the second is refused", errors.Is(c.converse(oneTurn()), errBound), true)
}
