package journal

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"strings"
	"time"

	"github.com/lensgate/lensgate/report"
)

// An Explanation is what a model wrote for a person. Like an answer, it is only a cache.
type Explanation struct {
	// Key identifies all that it depends on.
	Key     string       `json:"key"`
	Text    string       `json:"text,omitempty"`
	Failure string       `json:"failure,omitempty"` // why there is no text
	Usage   report.Usage `json:"usage"`
}

// ExplanationTime is the longest that making an [Explanation] may take.
const ExplanationTime = 2 * time.Minute

// explanationKey puts an explanation among the answers, so that [PruneAnswers] removes it too.
// Its name starts with "0-", which sorts before any time, so it is removed whatever the cutoff.
func (j *Journal) explanationKey(key string) string {
	return "answers/explanations/" + strings.TrimPrefix(j.prefix, "changes/") + "0-" + key + ".json"
}

// AwaitExplanation returns a stored explanation, and waits for one that another process is
// making. If ok is false, the caller is to make it, and then to call [Journal.KeepExplanation].
func (j *Journal) AwaitExplanation(ctx context.Context, key string) (e Explanation, ok bool) {
	// Until it is made, its record holds only the time at which that began.
	var record struct {
		Explanation
		Began time.Time `json:"began"`
	}
	record.Began = time.Now()
	claim, _ := json.Marshal(record)
	err := j.store.Create(ctx, j.explanationKey(key), claim)
	if !errors.Is(err, fs.ErrExist) {
		return e, false
	}
	for {
		data, err := j.store.Get(ctx, j.explanationKey(key))
		if err != nil || json.Unmarshal(data, &record) != nil {
			return e, false
		}
		if record.Key == key {
			return record.Explanation, true
		}
		if ctx.Err() != nil || time.Since(record.Began) > ExplanationTime {
			return e, false
		}
		time.Sleep(PollInterval)
	}
}

// KeepExplanation stores an explanation, or the failure to make one.
func (j *Journal) KeepExplanation(ctx context.Context, e Explanation) error {
	data, err := json.Marshal(e)
	if err != nil {
		return err
	}
	return j.store.Put(ctx, j.explanationKey(e.Key), data)
}
