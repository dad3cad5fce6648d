package journal

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lensgate/lensgate/internal/state/store"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/report"
)

// countingStore counts the records that a store returns, by key, and the keys that it lists.
type countingStore struct {
	store.Store
	beforeGet func(key string) // may be nil

	mu     sync.Mutex
	reads  map[string]int
	listed int
}

func counting(s store.Store) *countingStore { return &countingStore{Store: s, reads: map[string]int{}} }

func (s *countingStore) Get(ctx context.Context, key string) ([]byte, error) {
	if s.beforeGet != nil {
		s.beforeGet(key)
	}
	data, err := s.Store.Get(ctx, key)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil {
		s.reads[key]++
	}
	return data, err
}

func (s *countingStore) List(ctx context.Context, prefix string) ([]string, error) {
	keys, err := s.Store.List(ctx, prefix)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listed += len(keys)
	return keys, err
}

func must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// addReviews records clean reviews, each of other content.
func addReviews(t testing.TB, j *Journal, ids ...string) {
	t.Helper()
	for _, id := range ids {
		r := clean(id)
		r.Change.Content = id
		r.Findings = []report.Finding{{ID: "f", Severity: report.Low}}
		must(t, j.Append(t.Context(), started(id)), j.Save(t.Context(), r))
	}
}

// reviewsOf lists a change's reviews, with a mark on each that failed.
func reviewsOf(t *testing.T, j *Journal) string {
	t.Helper()
	state, err := j.Load(t.Context())
	must(t, err)
	var ids []string
	for _, r := range state.Reviews {
		if r.Verdict == report.Failed {
			r.ID += "!"
		}
		ids = append(ids, r.ID)
	}
	return strings.Join(ids, " ")
}

func TestEachRecordIsReadOnce(t *testing.T) {
	disk, ctx := store.Disk(t.TempDir()), t.Context()
	other := Open(disk, "", "topic")
	addReviews(t, other, "a", "b", "c")
	s := counting(disk)
	j := Open(s, "", "topic")

	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			_, err := j.Load(ctx)
			assert.Equal(t, "error", errors.Join(err, j.Append(ctx, Parked{})), nil)
		})
	}
	wg.Wait()
	addReviews(t, other, "d")
	lease, err := j.Acquire(ctx, started("e"))
	must(t, err, j.Save(ctx, clean("e")))
	lease.Release()
	assert.Equal(t, "reviews", reviewsOf(t, j), "a b c d e")
	assert.Equal(t, "records: the four starts and reports that it did not write", len(s.reads), 8)
	for key, n := range s.reads {
		assert.Equal(t, "reads of "+key, n, 1)
	}

	listed := s.listed
	must(t, other.Append(ctx, Closed{}), j.Append(ctx, Reopened{}), j.Append(ctx, Settled{}))
	assert.Equal(t, "keys listed to append", s.listed, listed)
	assert.Equal(t, "records, with the one that took its number", len(s.reads), 9)
}

func TestChangingAStateChangesNoOther(t *testing.T) {
	j, ctx := Open(store.Disk(t.TempDir()), "", "topic"), t.Context()
	addReviews(t, j, "a")
	must(t, j.Append(ctx, FixStarted{ID: "f"}), j.Append(ctx, FixEnded{ID: "f", Disputes: map[string]string{"f": "no"}}))
	first, err := j.Load(ctx)
	must(t, err)
	first.Latest().Findings[0].Waived = true
	first.Disputes["f"] = "yes"
	second, err := j.Load(ctx)
	must(t, err)
	assert.Equal(t, "waived and disputed", fmt.Sprint(second.Latest().Findings[0].Waived, second.Disputes), "false map[f:no]")
}

func TestAReportThatIsStoredOrPrunedElsewhereIsNoticed(t *testing.T) {
	disk, ctx := store.Disk(t.TempDir()), t.Context()
	j, other := Open(disk, "", "topic"), Open(disk, "", "topic")
	addReviews(t, other, "a")
	must(t, other.Append(ctx, started("b")))
	assert.Equal(t, "while b runs", reviewsOf(t, j), "a")
	must(t, other.Save(ctx, clean("b")))
	assert.Equal(t, "once it is stored", reviewsOf(t, j), "a b")
	_, err := Prune(ctx, []*Journal{other}, time.Now(), false)
	must(t, err)
	assert.Equal(t, "once a is pruned", reviewsOf(t, j), "b")
}

func TestAReportThatIsPrunedDuringALoadIsNoCrash(t *testing.T) {
	disk := store.Disk(t.TempDir())
	other := Open(disk, "", "topic")
	addReviews(t, other, "a", "b")
	s := counting(disk)
	s.beforeGet = func(key string) {
		if key == ReportKey("a") {
			_, err := Prune(t.Context(), []*Journal{other}, time.Now(), false)
			must(t, err)
		}
	}
	assert.Equal(t, "reviews", reviewsOf(t, Open(s, "", "topic")), "b")
}
