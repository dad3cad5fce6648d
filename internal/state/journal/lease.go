package journal

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/lensgate/lensgate/report"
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

// A Start is an event that takes the lease: [ReviewStarted] or [FixStarted].
type Start interface {
	Event
	holder() Holder
}

// An end is an event after which a start needs no report.
type end interface{ ends() string }

// A Holder is the review or the fix that has the lease.
type Holder struct {
	Kind, ID string
	Since    time.Time
	Review   *report.Report // its outline; nil for a fix

	process *Process
	job     string
	// retried is set if its job has started again. If it also let go of the lease, and
	// did not die, then it was the store that failed, and not the review.
	retried bool
	prefix  string // where it began, which a rename of its branch does not change
}

// Acquire records the start of a review or a fix, unless one is running. The
// caller ends it with a report or an event, and then calls [Lease.Release].
func (j *Journal) Acquire(ctx context.Context, start Start) (*Lease, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.prepareToWrite(ctx); err != nil {
		return nil, err
	}
	record := Encode(start)
	record.Process = thisProcess()
	for {
		state, err := j.load(ctx, record.Job)
		if err != nil {
			return nil, err
		}
		if h := state.Holder; h != nil {
			return nil, fmt.Errorf("%w: %s %s of this change has been running since %s; "+
				"lensgate wait picks up its result, and lensgate stop ends it",
				ErrBusy, h.Kind, h.ID, h.Since.Local().Format(time.TimeOnly))
		}
		if len(state.unstored) > 0 {
			// This also fences off a holder that was only asleep: it cannot store now.
			if err := j.save(ctx, state.unstored[0]); err != nil && !errors.Is(err, fs.ErrExist) {
				return nil, err
			}
			continue
		}
		err = j.seriesAt(j.prefix).create(ctx, record)
		if err == nil {
			return j.hold(ctx, state, record.ID), nil
		}
		if !errors.Is(err, fs.ErrExist) {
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
				_ = j.store.Put(keep, beatKey(j.prefix, id), []byte(now.UTC().Format(time.RFC3339))) // the next may get through
			case <-poll:
				if why, err := j.store.Get(keep, stopKey(j.prefix, id)); err == nil {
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
		if j.concluded(id) {
			_ = j.store.Delete(keep, beatKey(j.prefix, id))
		} else {
			_ = j.store.Put(keep, beatKey(j.prefix, id), []byte(letGo)) // or the lease runs out
		}
		_ = j.store.Delete(keep, stopKey(j.prefix, id))
	}}
}

// letGo is the last heartbeat of a holder that could not record its end. Its process
// may live on, and the next holder should not have to wait for the lease to run out.
const letGo = "released"

// concluded reports whether a report or an event is known to have ended a lease.
func (j *Journal) concluded(id string) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	if _, stored := j.reports[id]; stored {
		return true
	}
	return slices.ContainsFunc(j.seriesAt(j.prefix).entries, func(entry entry) bool {
		e, ok := entry.event.(end)
		return ok && e.ends() == id
	})
}

// Release stops the heartbeat.
func (l *Lease) Release() { l.release() }

// Stop asks the holder of a lease to end.
func (j *Journal) Stop(ctx context.Context, h *Holder, why string) error {
	return j.store.Put(ctx, stopKey(h.prefix, h.ID), []byte(why))
}

func beatKey(prefix, id string) string { return prefix + "leases/" + id + ".beat" }
func stopKey(prefix, id string) string { return prefix + "leases/" + id + ".stop" }

func (j *Journal) wasReleased(ctx context.Context, h Holder) bool {
	data, _ := j.store.Get(ctx, beatKey(h.prefix, h.ID)) // In doubt it died, which holds.
	return string(data) == letGo
}

// alive asks the system about a process on this machine, which frees a change at
// once after a crash, and otherwise goes by the heartbeat.
func (j *Journal) alive(ctx context.Context, h Holder) bool {
	if h.process != nil && h.process.gone() {
		return false
	}
	data, err := j.store.Get(ctx, beatKey(h.prefix, h.ID))
	if string(data) == letGo {
		return false
	}
	if time.Since(h.Since) < leaseLife {
		return true
	}
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist) // a store that is down says nothing of the holder
	}
	last, err := time.Parse(time.RFC3339, string(data))
	return err == nil && time.Since(last) < leaseLife
}
