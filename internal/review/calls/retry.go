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

func (c *Caller) retry(ctx context.Context, model Model, call Call, tokens int, account *Account) (Response, error) {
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
			c.health.countSilence(model, false)
			return response, err
		}
		if err := c.stopRetrying(model, failed, attempt); err != nil {
			return response, err
		}

		wait := cmp.Or(failed.After, pause.NextBackOff())
		c.Tell(fmt.Sprintf("%s: %s; trying again in %s", call.Lens, failed.Message, wait.Round(time.Second/10)))
		if failed.Limited {
			c.health.holdAll(wait)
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
		if failed.Silent && c.health.countSilence(model, true) >= 2 {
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

// holdAll makes every call wait.
func (h *health) holdAll(wait time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if until := time.Now().Add(wait); until.After(h.notBefore) {
		h.notBefore = until
	}
}

// countSilence returns how many calls in a row a model has now left hanging.
func (h *health) countSilence(model Model, silent bool) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.silences[model.Name]++
	if !silent {
		h.silences[model.Name] = 0
	}
	return h.silences[model.Name]
}

// await waits out a rate limit that any call has met.
func (h *health) await(ctx context.Context, model Model) error {
	for {
		h.mu.Lock()
		wait, retired := time.Until(h.notBefore), h.retired[model.Name]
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
