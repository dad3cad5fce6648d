package journal

import (
	"context"
	"crypto/rand"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/sourcegraph/conc/iter"

	"github.com/lensgate/lensgate/internal/state/store"
)

// answersPrefix says where a change's answers are kept. Each change has its own,
// so that no other change's text can have shaped them.
func answersPrefix(prefix string) string { return "answers/" + strings.TrimPrefix(prefix, "changes/") }

// answerTime is the layout of the time that starts an answer's name, so that names sort by time.
const answerTime = "20060102-150405.000000000"

// Keep implements pipeline.Memory.
func (j *Journal) Keep(ctx context.Context, record []byte) error {
	name := time.Now().UTC().Format(answerTime) + "-" + strings.ToLower(rand.Text()[:6]) + ".json"
	return j.store.Put(ctx, answersPrefix(j.prefix)+name, record)
}

// Recall implements pipeline.Memory, with the answers to the latest calls, oldest first.
func (j *Journal) Recall(ctx context.Context) ([][]byte, error) {
	const maxAnswers, readsAtOnce = 2000, 16
	keys, err := j.store.List(ctx, answersPrefix(j.prefix))
	if err != nil {
		return nil, err
	}
	former, err := j.formerNames(ctx)
	if err != nil {
		return nil, err
	}
	for prefix, until := range former {
		earlier, err := j.store.List(ctx, answersPrefix(prefix))
		if err != nil {
			return nil, err
		}
		for _, key := range earlier {
			if until.IsZero() || path.Base(key) < until.UTC().Format(answerTime) {
				keys = append(keys, key)
			}
		}
	}
	slices.SortFunc(keys, func(a, b string) int { return strings.Compare(path.Base(a), path.Base(b)) })
	keys = keys[max(len(keys)-maxAnswers, 0):]
	return iter.Mapper[string, []byte]{MaxGoroutines: readsAtOnce}.MapErr(keys, func(key *string) ([]byte, error) {
		return j.store.Get(ctx, *key)
	})
}

// formerNames returns the prefixes that the change had before it was renamed. With each goes the time
// at which another change first recorded an event there, or zero if none has.
func (j *Journal) formerNames(ctx context.Context) (map[string]time.Time, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	v, err := j.readView(ctx)
	if err != nil {
		return nil, err
	}
	former := map[string]time.Time{}
	for _, span := range v.history {
		s := j.seriesAt(j.siblingPrefix(span.Folder))
		switch {
		case s.prefix == j.prefix: // This is its present name.
		case span.Last < len(s.entries):
			former[s.prefix] = s.entries[span.Last].event.Stamped().At
		default:
			former[s.prefix] = time.Time{}
		}
	}
	return former, nil
}

// PruneAnswers removes every change's answers from before a time, and counts them.
func PruneAnswers(ctx context.Context, s store.Store, before time.Time, dryRun bool) (int, error) {
	keys, err := s.List(ctx, "answers/")
	if err != nil {
		return 0, err
	}
	cutoff := before.UTC().Format(answerTime)
	count := 0
	for _, key := range keys {
		if path.Base(key) >= cutoff {
			continue
		}
		count++
		if dryRun {
			continue
		}
		if err := s.Delete(ctx, key); err != nil {
			return count, err
		}
	}
	return count, nil
}

// IndexPrefix says where a repository's symbol index is cached.
func IndexPrefix(repository string) string { return "index/" + slug(strings.ToLower(repository)) + "/" }

// DeskPrefix says where one reader's marks and drafts on the change are kept.
func (j *Journal) DeskPrefix(user string) string {
	return "desks/" + strings.TrimPrefix(j.prefix, "changes/") + slug(user) + "/"
}
