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
	heartbeatInterval = 10 * time.Second
	// leaseTimeout is how long a holder may go without a heartbeat before it counts as dead.
	leaseTimeout = 90 * time.Second
	// PollInterval is how often a holder looks for a request to stop, and how often those who wait for it look for its end.
	PollInterval = 500 * time.Millisecond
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

// An endEvent closes a review or a fix, which then needs no report.
type endEvent interface {
	// endedID returns the id of the [Start] that it closes.
	endedID() string
}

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
		if state.Holder != nil {
			h := state.Holder
			return nil, fmt.Errorf("%w: %s %s of this change has been running since %s; "+
				"lensgate wait picks up its result, and lensgate stop ends it",
				ErrBusy, h.Kind, h.ID, h.Since.Local().Format(time.TimeOnly))
		}
		if len(state.unstored) > 0 {
			// Storing the failure also stops a holder that was only suspended from storing its own report later.
			err := j.save(ctx, state.unstored[0])
			if err != nil && !errors.Is(err, fs.ErrExist) {
				return nil, err
			}
			continue
		}
		err = j.seriesAt(j.prefix).create(ctx, record)
		if err == nil {
			return j.startLease(ctx, state, record.ID), nil
		}
		if !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
}

// startLease keeps a lease alive until it is released.
func (j *Journal) startLease(parent context.Context, state *State, id string) *Lease {
	ctx, cancel := context.WithCancelCause(parent)
	// The lease must outlive a cancellation, until the report is stored.
	storeCtx := context.WithoutCancel(parent)
	released := make(chan struct{})
	done := make(chan struct{})
	go func() {
		defer close(done)
		j.keepAlive(storeCtx, id, released, cancel)
	}()
	release := func() {
		close(released)
		<-done
		cancel(nil)
		j.cleanUpLease(storeCtx, id)
	}
	return &Lease{Context: ctx, State: state, release: release}
}

// keepAlive writes heartbeats until released is closed, and calls cancel if someone asks the holder to stop.
func (j *Journal) keepAlive(ctx context.Context, id string, released <-chan struct{}, cancel context.CancelCauseFunc) {
	beat := time.Tick(heartbeatInterval)
	poll := time.Tick(PollInterval)
	for {
		select {
		case now := <-beat:
			// If this write fails, the next may get through.
			_ = j.store.Put(ctx, beatKey(j.prefix, id), []byte(now.UTC().Format(time.RFC3339)))
		case <-poll:
			why, err := j.store.Get(ctx, stopKey(j.prefix, id))
			if err == nil {
				cancel(errors.New(string(why)))
			}
		case <-released:
			return
		}
	}
}

// cleanUpLease tells others that a lease is free. It ignores errors, since the lease runs out in any case.
func (j *Journal) cleanUpLease(ctx context.Context, id string) {
	if j.hasEnded(id) {
		_ = j.store.Delete(ctx, beatKey(j.prefix, id))
	} else {
		_ = j.store.Put(ctx, beatKey(j.prefix, id), []byte(releasedBeat))
	}
	_ = j.store.Delete(ctx, stopKey(j.prefix, id))
}

// releasedBeat is the last heartbeat of a holder that could not record its end. Its process
// may live on, and the next holder should not have to wait for the lease to run out.
const releasedBeat = "released"

// hasEnded reports whether a report or an event is known to have ended a lease.
func (j *Journal) hasEnded(id string) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	_, stored := j.reports[id]
	if stored {
		return true
	}
	return slices.ContainsFunc(j.seriesAt(j.prefix).entries, func(entry entry) bool {
		e, ok := entry.event.(endEvent)
		return ok && e.endedID() == id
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
	// If the heartbeat cannot be read, the holder is taken to have died, which holds the gate.
	data, _ := j.store.Get(ctx, beatKey(h.prefix, h.ID))
	return string(data) == releasedBeat
}

// isAlive reports whether a holder is still running. It asks the system about a process on this
// machine, which frees a change at once after a crash, and otherwise goes by the heartbeat.
func (j *Journal) isAlive(ctx context.Context, h Holder) bool {
	if h.process != nil && h.process.hasExited() {
		return false
	}
	data, err := j.store.Get(ctx, beatKey(h.prefix, h.ID))
	if string(data) == releasedBeat {
		return false
	}
	if time.Since(h.Since) < leaseTimeout {
		return true
	}
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist) // A store that is down is no sign that the holder died.
	}
	last, err := time.Parse(time.RFC3339, string(data))
	return err == nil && time.Since(last) < leaseTimeout
}
