package calls

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	attempts       = 4
	silentAttempts = 2 // each takes a whole timeout
	longestWait    = 5 * time.Minute
)

// IsOutage reports whether a call failed although it was retried.
func IsOutage(err error) bool {
	var failed *Error
	return errors.As(err, &failed) && failed.Retry
}

// retry makes a call, and repeats it with growing pauses while its failure is worth retrying.
func (c *Caller) retry(ctx context.Context, model Model, call Call, tokens int, account *Totals) (Response, error) {
	pause := backoff.NewExponentialBackOff()
	pause.Multiplier = 2.5
	for attempt := 1; ; attempt++ {
		if err := c.health.await(ctx, model); err != nil {
			return Response{}, err
		}
		response, err := c.attempt(ctx, model, call, tokens, account)
		var failed *Error
		switch {
		case err != nil && ctx.Err() != nil:
			return response, context.Cause(ctx)
		case !errors.As(err, &failed):
			c.health.resetSilences(model)
			return response, err
		}
		if err := c.stopRetrying(model, failed, attempt); err != nil {
			return response, err
		}

		wait := cmp.Or(failed.After, pause.NextBackOff())
		c.Tell(fmt.Sprintf("%s: %s; trying again in %s", call.Lens, failed.Message, wait.Round(time.Second/10)))
		if failed.Limited {
			c.health.pauseAll(wait)
		}
		if err := sleep(ctx, wait); err != nil {
			return response, err
		}
	}
}

// stopRetrying returns the call's error, or nil if it is worth another attempt.
func (c *Caller) stopRetrying(model Model, failed *Error, attempt int) error {
	switch {
	case failed.Fatal:
		c.giveUp(model, failed)
		return failed
	case !failed.Retry:
		return failed
	case failed.After > longestWait:
		return fmt.Errorf("%w; it asks for a wait of %s, so try again then", failed, failed.After.Round(time.Second))
	case attempt == attempts || failed.Silent && attempt >= silentAttempts:
		err := fmt.Errorf("%w (tried %d times)", failed, attempt)
		if failed.Silent && c.health.countSilence(model) >= 2 {
			c.giveUp(model, err)
		}
		return err
	}
	return nil
}

// health is what one call has learnt of the servers that every other should know.
type health struct {
	mu        sync.Mutex
	notBefore time.Time        // after a rate limit
	silences  map[string]int   // by model: calls in a row that the server left hanging
	retired   map[string]error // models that can take no more calls
}

func newHealth() *health { return &health{silences: map[string]int{}, retired: map[string]error{}} }

// retire ends the use of a model, and reports whether any of all is left.
func (h *health) retire(model Model, why error, all []Model) (anyLeft bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.retired[model.Name] = why
	return slices.ContainsFunc(all, func(m Model) bool { return h.retired[m.Name] == nil })
}

// pauseAll makes every call wait.
func (h *health) pauseAll(wait time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	until := time.Now().Add(wait)
	if until.After(h.notBefore) {
		h.notBefore = until
	}
}

// countSilence records that a model left a call hanging, and returns how many in a row it has.
func (h *health) countSilence(model Model) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.silences[model.Name]++
	return h.silences[model.Name]
}

func (h *health) resetSilences(model Model) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.silences[model.Name] = 0
}

// await waits out a rate limit that any call has met.
func (h *health) await(ctx context.Context, model Model) error {
	for {
		h.mu.Lock()
		wait := time.Until(h.notBefore)
		retired := h.retired[model.Name]
		h.mu.Unlock()
		if wait <= 0 || retired != nil {
			return cmp.Or(context.Cause(ctx), retired)
		}
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}
