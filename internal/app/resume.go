package app

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/lensgate/lensgate/pipeline"
)

// ErrPaused means that a review ran out of time, and can go on where it stopped.
// A context may also end with it as its cause.
var ErrPaused = errors.New("the review ran out of time")

// Resume lets one job's review be spread over several processes. Answers are stored
// as they come, so making the plan again pays for no finished call.
type Resume struct {
	Job string // the same for each delivery and each continuation
	// Until is when to start no more calls. If zero, the review is never paused.
	Until time.Time
}

// PausedBy reports whether err is a lack of time, in a job that may continue. A
// nil Resume never pauses.
func (r *Resume) PausedBy(err error) bool {
	return r != nil && !r.Until.IsZero() && errors.Is(err, ErrPaused)
}

// pausingModel is a model that starts no call once a job's time is up.
type pausingModel struct {
	pipeline.Model
	resume *Resume
	paused atomic.Bool
}

func (t *pausingModel) Complete(ctx context.Context, call pipeline.Call) (pipeline.Response, error) {
	if r := t.resume; r != nil && !r.Until.IsZero() && time.Now().After(r.Until) {
		t.paused.Store(true)
		// Not fatal: a call that is under way beside this one should finish.
		return pipeline.Response{}, &pipeline.CallError{Message: ErrPaused.Error(), Free: true}
	}
	return t.Model.Complete(ctx, call)
}
