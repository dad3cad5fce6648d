package calls

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

func TestAFailureIsRetriedOnlyAsOftenAsItsKindAllows(t *testing.T) {
	for _, test := range []struct {
		failed   Error
		attempts int
		halts    bool
	}{
		{Error{}, 1, false},
		{Error{Fatal: true, Retry: true}, 1, true},
		{Error{Retry: true}, 4, false},
		{Error{Retry: true, Silent: true}, 2, false},
		{Error{Retry: true, After: longestWait}, 4, false},
		{Error{Retry: true, After: longestWait + 1}, 1, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			c := newTestCaller(Allowance{}, failure(test.failed))
			assert.Contains(t, fmt.Sprint(c.converse(oneTurn())), "it broke")
			assert.Equal(t, fmt.Sprintf("attempts at %+v", test), len(c.sent), test.attempts)
			assert.Equal(t, fmt.Sprintf("halted at %+v", test), c.halted != nil, test.halts)
		})
	}
}

func TestTwoCallsInARowThatAreLeftHangingEndTheReview(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		silent := failure(Error{Retry: true, Silent: true})
		c := newTestCaller(Allowance{}, silent, silent, used(100, 10), silent)
		for call := 1; call <= 5; call++ {
			_ = c.converse(oneTurn())
			assert.Equal(t, fmt.Sprint("halted after call ", call), c.halted != nil, call >= 4)
		}
		assert.Equal(t, "attempts, with none for the last call", len(c.sent), 7)
	})
}

func TestOnlyARateLimitMakesOtherCallsWait(t *testing.T) {
	for limited, want := range map[bool]time.Duration{true: time.Minute, false: 0} {
		synctest.Test(t, func(t *testing.T) {
			c := newTestCaller(Allowance{}, failure(Error{Retry: true, Limited: limited, After: time.Minute}), used(100, 10))
			ctx, cancel := context.WithCancel(t.Context())
			c.Tell = func(string) { cancel() }
			start := time.Now()
			assert.Equal(t, "the call that met it", c.Converse(ctx, oneTurn(), &c.account), context.Canceled)
			assert.Equal(t, "the next call", c.converse(oneTurn()), nil)
			assert.Equal(t, "its wait", time.Since(start), want)
		})
	}
}

func TestTheFallbackTakesOverOnlyWhereItCanHelp(t *testing.T) {
	for _, test := range []struct {
		name     string
		fallback string
		window   int
		err      error
		want     string
	}{
		{"a bad reply", "spare", 308, errors.New("bad"), "spare"},
		{"a good reply", "spare", 308, nil, ""},
		{"a final error", "spare", 308, NoFallback(errors.New("bad")), ""},
		{"the same model", "main", 308, errors.New("bad"), ""},
		{"too small a window", "spare", 307, errors.New("bad"), ""},
	} {
		c := newTestCaller(Allowance{}, used(100, 10))
		c.Models.Fallback = new(testModel(test.fallback))
		c.Models.Fallback.Window = test.window
		conversation := oneTurn()
		conversation.Respond = func(int, Response) (string, error) {
			if len(c.sent) == 1 {
				return "", test.err
			}
			return "", nil
		}
		_ = c.converse(conversation)
		assert.Equal(t, test.name, c.account.Fallback, test.want)
	}
}

func TestAfterAnOutageLaterCallsGoStraightToTheFallback(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		down := failure(Error{Retry: true})
		c := newTestCaller(Allowance{}, down, down, down, down, used(100, 10))
		c.Models.Fallback = new(testModel("spare"))
		assert.Equal(t, "the first call", c.converse(oneTurn()), nil)
		assert.Equal(t, "the second call", c.converse(oneTurn()), nil)
		assert.Equal(t, "its model", c.sent[5].Model, "spare")
		assert.Equal(t, "halted", c.halted, nil)
	})
}

func TestAReplyGoesIntoTheNextTurnOnlyIfItFits(t *testing.T) {
	const turnTokens = 2 + 2*messageTokens
	ceiling := newTestCaller(Allowance{}).Sizer.Ceiling()
	for _, test := range []struct {
		tokens, mostTokens int
		want               string
	}{
		{ceiling - turnTokens, 0, "[{user prompt} {assistant a} {user b}]"},
		{ceiling - turnTokens + 1, 0, "[{user prompt\nb}]"},
		{ceiling, ceiling + turnTokens, "[{user prompt} {assistant a} {user b}]"},
		{ceiling, ceiling + turnTokens - 1, "[{user prompt}]"},
	} {
		c := newTestCaller(Allowance{}, outcome{response: Response{Text: "a"}})
		conversation := oneTurn()
		conversation.Tokens = test.tokens
		conversation.MostTokens = test.mostTokens
		conversation.Respond = func(turn int, _ Response) (string, error) {
			if turn == 1 {
				return "b", nil
			}
			return "", nil
		}
		err := c.converse(conversation)
		assert.Equal(t, "the last call", fmt.Sprint(c.sent[len(c.sent)-1].Messages[1:]), test.want)
		assert.Equal(t, "the first call", c.sent[0].Messages[1].Content, "prompt")
		assert.Equal(t, "it failed", err != nil, len(c.sent) == 1)
	}
}

func TestACacheThatServesUnderHalfOfTheRepeatsIsWarnedOf(t *testing.T) {
	// Half of each prompt is shared, which is 50 tokens.
	for _, test := range []struct {
		leastCached int
		cached      []int
		want        int
	}{
		{40, []int{0}, 0}, {40, []int{0, 24}, 1}, {40, []int{0, 25, 0}, 0}, {40, []int{0, 25, 0, 0}, 1},
		{41, []int{0, 0}, 0}, {0, []int{0, 0}, 0},
	} {
		var script []outcome
		for _, cached := range test.cached {
			script = append(script, outcome{response: Response{InputTokens: 100, CachedInputTokens: cached}})
		}
		c := newTestCaller(Allowance{}, script...)
		c.Models.Main.LeastCachedTokens = test.leastCached
		conversation := oneTurn()
		conversation.Call = Call{Messages: Opening("ab", "cdefgh"), SharedBytes: 2}
		for range script {
			_ = c.converse(conversation)
		}
		assert.Equal(t, fmt.Sprintf("warnings at %+v", test), len(c.Warnings()), test.want)
	}
}

func TestWhatCameOfAFailedCallIsStillRead(t *testing.T) {
	broken := failure(Error{})
	broken.response.Text = "half"
	var read Response
	conversation := oneTurn()
	conversation.Respond = func(_ int, reply Response) (string, error) {
		read = reply
		return "", nil
	}
	assert.Contains(t, fmt.Sprint(newTestCaller(Allowance{}, broken).converse(conversation)), "it broke")
	assert.Equal(t, "the reply", read, Response{Text: "half", Problem: "it broke"})
}

func TestEachDoesAllTheWorkInOrderBeforeItReturns(t *testing.T) {
	var done []int
	newTestCaller(Allowance{}).Each(3, func(i int) { done = append(done, i) })
	assert.Equal(t, "the work", fmt.Sprint(done), "[0 1 2]")
}
