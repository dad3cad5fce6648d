package journal

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"
)

const (
	heartbeat = 10 * time.Second
	leaseLife = 90 * time.Second // without a heartbeat, after which the holder counts as dead
	// Poll is how often a holder looks for a stop, and others for its end.
	Poll = 500 * time.Millisecond
)

// ErrBusy means that another review or fix holds the change.
var ErrBusy = errors.New("busy")

// A Lease is the sole right to review or fix a change.
type Lease struct {
	// Context ends when the lease's parent does, or someone calls [Journal.Stop].
	Context context.Context
	// State is the change as it was when the lease was taken.
	State   *State
	release func()
}

// Acquire records the start of a review or a fix, unless one is running. The
// caller ends it with a report or an event, and then calls [Lease.Release].
func (j *Journal) Acquire(ctx context.Context, start Event) (*Lease, error) {
	start.Process = thisProcess()
	for {
		state, err := j.Load(ctx)
		if err != nil {
			return nil, err
		}
		if h := state.Holder; h != nil {
			return nil, fmt.Errorf("%w: %s %s of this change has been running since %s; lensgate wait picks up its result, and lensgate stop ends it",
				ErrBusy, h.Kind, h.ID, h.At.Local().Format(time.TimeOnly))
		}
		if len(state.unstored) > 0 {
			// This also fences off a holder that was only asleep: it cannot store now.
			if err := j.Save(ctx, state.unstored[0]); err != nil && !errors.Is(err, fs.ErrExist) {
				return nil, fmt.Errorf("write to the store: %w", err)
			}
			continue
		}
		switch err := j.write(ctx, len(state.Events)+1, start); {
		case err == nil:
			return j.hold(ctx, state, start.ID), nil
		case !errors.Is(err, fs.ErrExist):
			return nil, err
		}
	}
}

func (j *Journal) hold(parent context.Context, state *State, id string) *Lease {
	ctx, cancel := context.WithCancelCause(parent)
	keep := context.WithoutCancel(parent) // the lease must outlive a stop, until the report is stored
	released, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		beat, poll := time.Tick(heartbeat), time.Tick(Poll)
		for {
			select {
			case now := <-beat:
				_ = j.store.Put(keep, j.beatKey(id), []byte(now.UTC().Format(time.RFC3339))) // the next may get through
			case <-poll:
				if why, err := j.store.Get(keep, j.stopKey(id)); err == nil {
					cancel(errors.New(string(why)))
				}
			case <-released:
				return
			}
		}
	}()
	return &Lease{Context: ctx, State: state, release: func() {
		close(released)
		<-done
		cancel(nil)
		_ = j.store.Delete(keep, j.beatKey(id))
		_ = j.store.Delete(keep, j.stopKey(id))
	}}
}

// Release stops the heartbeat.
func (l *Lease) Release() { l.release() }

// Stop asks the holder of a lease to end.
func (j *Journal) Stop(ctx context.Context, id, why string) error {
	return j.store.Put(ctx, j.stopKey(id), []byte(why))
}

func (j *Journal) beatKey(id string) string { return j.prefix + "leases/" + id + ".beat" }
func (j *Journal) stopKey(id string) string { return j.prefix + "leases/" + id + ".stop" }

// alive asks the system about a process on this machine, which frees a change at
// once after a crash, and otherwise goes by the heartbeat.
func (j *Journal) alive(ctx context.Context, start Event) bool {
	if start.Process != nil && start.Process.gone() {
		return false
	}
	if time.Since(start.At) < leaseLife {
		return true
	}
	data, err := j.store.Get(ctx, j.beatKey(start.ID))
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist) // a store that is down says nothing of the holder
	}
	last, err := time.Parse(time.RFC3339, string(data))
	return err == nil && time.Since(last) < leaseLife
}
