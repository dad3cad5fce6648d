package toolstest

import (
	"iter"
	"net/http"
	"sync/atomic"
	"testing"
)

// A FaultInjector injects a fault into HTTP servers. In each round of a test, it has Answer reply to one request in their place.
type FaultInjector struct {
	Answer func(http.ResponseWriter)
	left   atomic.Int64 // requests to go until the fault
}

// Wrap counts a server's requests among the round's.
func (s *FaultInjector) Wrap(server http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.left.Add(-1) == 0 {
			s.Answer(w)
			return
		}
		server.ServeHTTP(w, r)
	})
}

// Rounds spoils the first request, then the second and so on, until a round has too
// few to be spoilt. That must take more than least rounds.
func (s *FaultInjector) Rounds(t testing.TB, least int) iter.Seq[int] {
	return func(yield func(int) bool) {
		round := 0
		for s.left.Load() <= 0 {
			round++
			s.left.Store(int64(round))
			if !yield(round) {
				return
			}
		}
		if round <= least {
			t.Errorf("only %d requests were made", round-1)
		}
	}
}
