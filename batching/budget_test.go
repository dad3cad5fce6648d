package batching

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

func TestCachedTokensArePricedAsAPartOfTheInput(t *testing.T) {
	price := Price{Input: 2, CachedInput: 0.5, Output: 8}
	assert.Equal(t, "cost", price.Cost(3_000_000, 1_000_000, 500_000), 4+0.5+4)
}

func TestALimitCanBeReachedButNotExceeded(t *testing.T) {
	tenth := 0.1 // A variable, so that the sum below has a rounding error.
	limits := Limits{MaxSpend: new(0.3), InputTokens: 100, ResponseBytes: 50}
	assert.Equal(t, "at each limit", limits.Check(Amount{tenth + 0.2, 100, 50}), nil)
	assert.Equal(t, "with no limits", Limits{}.Check(Amount{1e6, 1e9, 1e9}), nil)
	assert.Equal(t, "a free call under a cap of zero", Limits{MaxSpend: new(0.0)}.Check(Amount{InputTokens: 9}), nil)

	assert.Contains(t, fmt.Sprint(limits.Check(Amount{USD: 0.3001})), "$0.3001", "cap of $0.30 ", "budget.max_spend")
	assert.Contains(t, fmt.Sprint(limits.Check(Amount{InputTokens: 101})), "101", "budget.input_tokens")
	assert.Contains(t, fmt.Sprint(limits.Check(Amount{ResponseBytes: 51})), "51", "budget.response_bytes")
	assert.Contains(t, fmt.Sprint(Limits{MaxSpend: new(0.004)}.Check(Amount{USD: 1})), "cap of $0.004 ")
}

func TestABudgetCountsWhatIsSpentAndWhatIsStillReserved(t *testing.T) {
	for name, amount := range map[string]func(int) Amount{
		"dollars": func(n int) Amount { return Amount{USD: float64(n)} },
		"tokens":  func(n int) Amount { return Amount{InputTokens: n} },
		"bytes":   func(n int) Amount { return Amount{ResponseBytes: n} },
	} {
		synctest.Test(t, func(t *testing.T) {
			budget := NewBudget(Limits{MaxSpend: new(10.0), InputTokens: 10, ResponseBytes: 10})
			// With a context that has ended, a reservation that would wait returns its cause instead.
			errWouldWait := errors.New("it would wait")
			ctx, cancel := context.WithCancelCause(t.Context())
			cancel(errWouldWait)
			reserve := func(n int) func(Amount) {
				settle, err := budget.Reserve(ctx, amount(n))
				if err != nil {
					t.Fatalf("%s: reserving %d: %v", name, n, err)
				}
				return settle
			}

			settleFirst := reserve(6)
			reserve(3)
			_, err := budget.Reserve(ctx, amount(2))
			assert.Equal(t, name+", with 9 reserved", err, errWouldWait)

			settleFirst(amount(2))
			_, err = budget.Reserve(ctx, amount(9))
			assert.Contains(t, fmt.Sprint(err), "11", "(budget.")
			_, err = budget.Reserve(ctx, amount(6))
			assert.Equal(t, name+", with 2 spent and 3 reserved", err, errWouldWait)
			reserve(5)
		})
	}
}
