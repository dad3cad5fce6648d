package forge

import (
	"context"
	"errors"
	"time"
)

// A ReactionLock implements [Comments.Lock] for runs that share no store. The lock is our own
// reaction on the pull request, which a forge adds only if it is absent.
type ReactionLock struct {
	// Add says whether it added the reaction, and else how old that is by the forge's clock.
	Add func() (added bool, age time.Duration, err error)
	// Remove takes the reaction away. It is no error if it is gone.
	Remove func() error
}

// Take waits for the lock.
func (l ReactionLock) Take(ctx context.Context) (unlock func(), err error) {
	const (
		life       = 30 * time.Second // An older lock is taken to belong to a run that died.
		poll       = time.Second
		mostUnsure = 4
	)
	unsure := 0 // attempts whose answer was lost, and which may have taken the lock
	for start := time.Now(); time.Since(start) < 3*life; {
		added, age, err := l.Add()
		switch {
		case err != nil && (IsRefusal(err) || unsure == mostUnsure):
			return nil, err
		case err != nil:
			unsure++
			err = ctx.Err()
		case added || unsure > 0:
			return func() { _ = l.Remove() }, nil // If it cannot be removed, it expires.
		case age > life:
			err = l.Remove()
		default:
			err = Sleep(ctx, poll)
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, errors.New("other runs kept posting on the pull request")
}

// Sleep waits, unless the context ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
