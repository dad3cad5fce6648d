package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/state/store"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// A countingStore counts its requests, and can fail them.
type countingStore struct {
	store.Store
	lists, gets atomic.Int32
	err         error
	saved       int
}

func (s *countingStore) List(ctx context.Context, prefix string) ([]string, error) {
	s.lists.Add(1)
	if s.err != nil {
		return nil, s.err
	}
	return s.Store.List(ctx, prefix)
}

func (s *countingStore) Get(ctx context.Context, key string) ([]byte, error) {
	s.gets.Add(1)
	return s.Store.Get(ctx, key)
}

func (s *countingStore) save(t *testing.T, daysAgo int, r any) {
	t.Helper()
	s.saved++
	id := fmt.Sprintf("%s-%06d", time.Now().UTC().AddDate(0, 0, -daysAgo).Format("20060102"), s.saved)
	data, err := json.Marshal(r)
	if err = errors.Join(err, s.Put(t.Context(), journal.ReportKey(id), data)); err != nil {
		t.Fatal(err)
	}
}

// likelyAnswer returns the tokens, and the number of reviews that they come from.
func likelyAnswer(t *testing.T, s store.Store) [2]int {
	req := pipeline.Request{
		Lenses: lenses.Builtin(), Model: pipeline.ModelInfo{Name: "m", AnswerTokens: 9000, LikelyAnswerTokens: 3000},
	}
	(&AnswerLengths{Store: s}).Apply(t.Context(), &req)
	return [2]int{req.Model.LikelyAnswerTokens, req.Model.LikelyFromReviews}
}

func TestTheUsualAnswerComesFromReviewsByThatModelAlone(t *testing.T) {
	s := &countingStore{Store: store.Disk(t.TempDir())}
	long := report.Usage{Calls: 1, OutputTokens: 8000}
	for _, other := range []any{
		report.Report{Model: "other", Usage: long},
		report.Report{Model: "m", Effort: "high", Usage: long},
		report.Report{Model: "m", Verdict: report.Failed, Usage: long},
		report.Report{Model: "m", Lenses: []report.Lens{{Fallback: "other"}}, Usage: long},
		report.Report{Model: "m", Usage: report.Usage{Calls: 1, OutputTokens: 8000, Estimated: true}},
		report.Report{Model: "m"},
		"not a report",
	} {
		s.save(t, 0, other)
	}
	s.save(t, 200, report.Report{Model: "m", Usage: long})
	assert.Equal(t, "with none", likelyAnswer(t, s), [2]int{3000, 0})

	s.save(t, 0, report.Report{Model: "m", Usage: report.Usage{Calls: 4, OutputTokens: 1000}})
	s.save(t, 60, report.Report{Model: "m", Usage: report.Usage{Calls: 1, OutputTokens: 1000}})
	assert.Equal(t, "with two", likelyAnswer(t, s), [2]int{400, 2})

	s.err = errors.New("access denied")
	assert.Equal(t, "from a store that fails", likelyAnswer(t, s), [2]int{3000, 0})
}

func TestABusyStoreIsAskedOnlyForItsLatestReports(t *testing.T) {
	s := &countingStore{Store: store.Disk(t.TempDir())}
	for i := range 2 * latestReports {
		s.save(t, 1, report.Report{Model: "m", Usage: report.Usage{Calls: 1, OutputTokens: 100 + 400*(i/latestReports)}})
	}
	assert.Equal(t, "answer", likelyAnswer(t, s), [2]int{500, latestReports})
	assert.Equal(t, "lists and gets", [2]int32{s.lists.Load(), s.gets.Load()}, [2]int32{2, latestReports})
}
