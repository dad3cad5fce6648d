package journal

import (
	"fmt"
	"testing"
	"time"

	"github.com/lensgate/lensgate/internal/state/store"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

// longChange returns a store with one change of many reviews, all but the last prunable.
func longChange(t testing.TB, reviews int) store.Store {
	s := store.Disk(t.TempDir())
	j := Open(s, "", "topic")
	for i := range reviews {
		addReviews(t, j, fmt.Sprint("r", i))
	}
	return s
}

func pruneAll(t testing.TB, s store.Store) []string {
	journals, err := AllInStore(t.Context(), s, "", nil)
	must(t, err)
	ids, err := Prune(t.Context(), journals, time.Now(), false)
	must(t, err)
	return ids
}

// traffic is the records read and the keys listed.
func (s *countingStore) traffic() int {
	total := s.listed
	for _, n := range s.reads {
		total += n
	}
	return total
}

func TestPruningReadsAndListsAFixedAmountForEachReview(t *testing.T) {
	for _, reviews := range []int{10, 80} {
		s := counting(longChange(t, reviews))
		assert.Equal(t, "pruned", len(pruneAll(t, s)), reviews-1)
		assert.Equal(t, "two listings, an event and a report for each", s.traffic(), 4*reviews)
	}
}

// BenchmarkPrune shows that the cost for each review does not grow with their number.
func BenchmarkPrune(b *testing.B) {
	for _, reviews := range []int{250, 1000, 4000} {
		b.Run(fmt.Sprint(reviews), func(b *testing.B) {
			var s *countingStore
			for b.Loop() {
				b.StopTimer()
				s = counting(longChange(b, reviews))
				b.StartTimer()
				pruneAll(b, s)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*reviews), "µs/review")
			b.ReportMetric(float64(s.traffic())/float64(reviews), "reads/review")
		})
	}
}
