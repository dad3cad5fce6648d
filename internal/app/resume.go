package app

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/lensgate/lensgate/internal/store"
	"github.com/lensgate/lensgate/pipeline"
)

// ErrPaused means that a review ran out of time, and can go on where it stopped.
// A context may also end with it as its cause.
var ErrPaused = errors.New("the review ran out of time")

// Resume lets one job's review be spread over several processes. Each answer is
// stored under a digest of its call, so that making the same plan again pays for
// no finished call.
type Resume struct {
	Store store.Store
	Job   string // the same for each delivery and each continuation
	Day   string // when the job began; old answers are pruned by it
	// Until is when to start no more calls. If zero, the review is never paused.
	Until time.Time
}

// PausedBy reports whether err is a lack of time, in a job that may continue. A
// nil Resume never pauses.
func (r *Resume) PausedBy(err error) bool {
	return r != nil && !r.Until.IsZero() && errors.Is(err, ErrPaused)
}

// replayer is a model that remembers.
type replayer struct {
	*Resume
	model pipeline.Model
	info  pipeline.ModelInfo

	mu       sync.Mutex
	paused   bool
	replayed float64 // US dollars, paid by an earlier process
}

func (r *replayer) Complete(ctx context.Context, call pipeline.Call) (response pipeline.Response, err error) {
	request, _ := json.Marshal([]any{r.Job, r.info.Name, r.info.Effort, call})
	key := fmt.Sprintf("answers/%s/%x.json", r.Day, sha256.Sum256(request))
	if data, err := r.Store.Get(ctx, key); err == nil && json.Unmarshal(data, &response) == nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		if price := r.info.Price; price != nil && response.InputTokens > 0 {
			r.replayed += price.Cost(response.InputTokens, min(response.CachedInputTokens, response.InputTokens), response.OutputTokens)
		}
		return response, nil
	}
	if !r.Until.IsZero() && time.Now().After(r.Until) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.paused = true
		// Not fatal: a call that is under way beside this one should finish.
		return response, &pipeline.CallError{Message: ErrPaused.Error(), Free: true}
	}
	if response, err = r.model.Complete(ctx, call); err == nil {
		data, _ := json.Marshal(response)
		_ = r.Store.Put(context.WithoutCancel(ctx), key, data) // losing it costs one call
	}
	return response, err
}
