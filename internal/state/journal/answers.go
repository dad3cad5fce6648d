package journal

import (
	"context"
	"crypto/rand"
	"path"
	"strings"
	"time"

	"github.com/sourcegraph/conc/iter"

	"github.com/lensgate/lensgate/internal/state/store"
)

// Answers belong to their change, so that no other change's text can have shaped them.
func (j *Journal) answersPrefix() string {
	return "answers/" + strings.TrimPrefix(j.prefix, "changes/")
}

const answerTime = "20060102-150405.000000000"

// Keep implements pipeline.Memory.
func (j *Journal) Keep(ctx context.Context, record []byte) error {
	return j.store.Put(ctx, j.answersPrefix()+time.Now().UTC().Format(answerTime)+"-"+strings.ToLower(rand.Text()[:6])+".json", record)
}

// Recall implements pipeline.Memory, with the answers to the latest calls.
func (j *Journal) Recall(ctx context.Context) ([][]byte, error) {
	const most, atOnce = 2000, 16
	keys, err := j.store.List(ctx, j.answersPrefix())
	if err != nil {
		return nil, err
	}
	return iter.Mapper[string, []byte]{MaxGoroutines: atOnce}.MapErr(keys[max(len(keys)-most, 0):], func(key *string) ([]byte, error) {
		return j.store.Get(ctx, *key)
	})
}

// PruneAnswers removes every change's answers from before a time, and counts them.
func PruneAnswers(ctx context.Context, s store.Store, before time.Time, dryRun bool) (n int, err error) {
	keys, err := s.List(ctx, "answers/")
	for _, key := range keys {
		if err == nil && path.Base(key) < before.UTC().Format(answerTime) {
			if n++; !dryRun {
				err = s.Delete(ctx, key)
			}
		}
	}
	return n, err
}

// IndexPrefix says where a repository's symbol index is cached.
func IndexPrefix(repository string) string { return "index/" + slug(strings.ToLower(repository)) + "/" }

// DeskPrefix says where one reader's marks and drafts on the change are kept.
func (j *Journal) DeskPrefix(user string) string {
	return "desks/" + strings.TrimPrefix(j.prefix, "changes/") + slug(user) + "/"
}
