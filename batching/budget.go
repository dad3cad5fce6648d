package batching

import (
	"context"
	"fmt"
	"sync"
)

// A Price is a model's charge in US dollars per million tokens.
type Price struct{ Input, CachedInput, Output float64 }

// Cost prices a call. Cached tokens are a part of the input.
func (p Price) Cost(input, cached, output int) float64 {
	return (float64(input-cached)*p.Input + float64(cached)*p.CachedInput + float64(output)*p.Output) / 1e6
}

// An Amount is what one call, or a whole review, consumes.
type Amount struct {
	USD           float64
	InputTokens   int
	ResponseBytes int
}

func (a Amount) plus(b Amount) Amount {
	return Amount{a.USD + b.USD, a.InputTokens + b.InputTokens, a.ResponseBytes + b.ResponseBytes}
}

func (a Amount) minus(b Amount) Amount {
	return Amount{a.USD - b.USD, a.InputTokens - b.InputTokens, a.ResponseBytes - b.ResponseBytes}
}

// Limits bound a review. A nil or zero field is no bound; a spend cap of zero
// allows only what is free.
type Limits struct {
	MaxSpend      *float64
	InputTokens   int
	ResponseBytes int
}

// Check returns an error naming the limit that total would exceed.
func (l Limits) Check(total Amount) error {
	const rounding = 1e-9 // so that an error in a floating-point sum does not exceed a cap
	switch {
	case l.MaxSpend != nil && total.USD > *l.MaxSpend+rounding:
		return fmt.Errorf("the worst case of $%.4f passes the spend cap of $%s (budget.max_spend, --max-spend)",
			total.USD, formatDollars(*l.MaxSpend))
	case l.InputTokens > 0 && total.InputTokens > l.InputTokens:
		return fmt.Errorf("%d input tokens pass the limit of %d (budget.input_tokens)", total.InputTokens, l.InputTokens)
	case l.ResponseBytes > 0 && total.ResponseBytes > l.ResponseBytes:
		return fmt.Errorf("%d bytes of replies pass the limit of %d (budget.response_bytes)",
			total.ResponseBytes, l.ResponseBytes)
	}
	return nil
}

// formatDollars shows a figure as it was typed, with cents at least.
func formatDollars(usd float64) string {
	cents := fmt.Sprintf("%.2f", usd)
	if fmt.Sprintf("%.10f", usd) == cents+"00000000" {
		return cents
	}
	return fmt.Sprint(usd)
}

// A Budget enforces [Limits] on concurrent calls.
type Budget struct {
	limits Limits

	mu       sync.Mutex
	spent    Amount
	reserved Amount
	inFlight int
	settled  chan struct{} // closed and replaced whenever a call settles
}

// NewBudget returns a budget with nothing spent.
func NewBudget(limits Limits) *Budget {
	return &Budget{limits: limits, settled: make(chan struct{})}
}

// Reserve sets aside a call's worst case, and must be called before the request
// is sent. The caller must call settle once with what the call really took.
//
// If only other calls' reservations are in the way it waits for them, so that a
// parallel review affords whatever a sequential one would.
func (b *Budget) Reserve(ctx context.Context, worst Amount) (settle func(Amount), err error) {
	for {
		b.mu.Lock()
		after := b.spent.plus(worst)
		if err := b.limits.Check(after); err != nil {
			b.mu.Unlock()
			return nil, err
		}
		if b.inFlight == 0 || b.limits.Check(after.plus(b.reserved)) == nil {
			b.reserved = b.reserved.plus(worst)
			b.inFlight++
			b.mu.Unlock()
			return func(actual Amount) { b.settle(worst, actual) }, nil
		}
		settled := b.settled
		b.mu.Unlock()

		select {
		case <-settled:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func (b *Budget) settle(worst, actual Amount) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.reserved = b.reserved.minus(worst)
	b.spent = b.spent.plus(actual)
	b.inFlight--
	close(b.settled)
	b.settled = make(chan struct{})
}
