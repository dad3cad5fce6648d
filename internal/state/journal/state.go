package journal

import (
	"context"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/review/regions"
	"github.com/lensgate/lensgate/report"
)

// State is what a change's events add up to. It shares nothing with the journal or
// with another State, so a caller may change it.
type State struct {
	gate.History
	Events Events

	Holder    *Holder   // the review or fix that is running
	Mode      gate.Mode // set for this change alone
	Closed    bool
	Rounds    int               // of automatic fixing, in the present cycle
	Direction string            // given when the cycle began
	Disputes  map[string]string // from the last fix
	Regions   regions.Book

	starts   []Holder         // of every review and fix, oldest first
	unstored []*report.Report // of reviews whose process died
	// recoveredAfter is how many of starts came before the findings were recovered.
	recoveredAfter int
}

// Died is the failure of a review whose process was killed.
const Died = "its process ended without storing a report"

// Load reads the journal. It writes nothing: a review whose process has died is
// shown as failed here, and stored as such by whoever next takes the lease.
func (j *Journal) Load(ctx context.Context) (*State, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.load(ctx, "")
}

// load reads the journal for a queued job that is about to start a review, or for "".
func (j *Journal) load(ctx context.Context, job string) (*State, error) {
	v, err := j.readView(ctx)
	if err != nil {
		return nil, err
	}
	for {
		state, err := j.addUp(ctx, v, job)
		if err != nil || len(state.unstored) == 0 {
			return state, err
		}
		// A report is also missing if its review was withdrawn or pruned a moment ago.
		again, err := j.readView(ctx)
		if err != nil {
			return nil, err
		}
		if len(again.ended) == len(v.ended) && len(again.entries) == len(v.entries) {
			return state, nil
		}
		v = again
	}
}

func (j *Journal) addUp(ctx context.Context, v *view, job string) (*State, error) {
	s := &State{Regions: regions.Book{Marks: map[string]regions.Marks{}}}
	started := map[string]bool{}
	for _, entry := range v.entries {
		event, err := decode(entry.data)
		if err != nil {
			return nil, err
		}
		switch e := event.(type) {
		case Start:
			h := e.holder()
			h.prefix = entry.prefix
			s.starts = append(s.starts, h)
			started[h.ID] = true
		case end:
			if !started[e.ends()] {
				continue // It concerns a branch that had this name before.
			}
		case Renamed:
			if !e.movedAnything() {
				continue
			}
		}
		if j.counts == nil || j.counts(event) {
			event.apply(s)
		}
		s.Events = append(s.Events, event)
	}
	lastOfJob := map[string]int{}
	for i, h := range s.starts {
		lastOfJob[h.job] = i
	}
	for i, h := range s.starts {
		h.retried = h.job != "" && (h.job == job || i < lastOfJob[h.job])
		if v.ended[h.ID] {
			delete(j.reports, h.ID)
			continue
		}
		if err := j.addOutcome(ctx, s, h, i == len(s.starts)-1); err != nil {
			return nil, err
		}
		if r := s.Latest(); i >= s.recoveredAfter && r != nil && r.ID == h.ID && r.Tracked != nil && !r.Change.Aside {
			s.Recovered = nil // that review took them up
		}
	}
	return s, nil
}

// addOutcome adds what came of a start that no event has ended. Only the last can be running.
func (j *Journal) addOutcome(ctx context.Context, s *State, h Holder, last bool) error {
	_, stored := j.reports[h.ID]
	// Life first, report second: a process stores its report before it goes.
	alive := last && !stored && j.alive(ctx, h)
	if h.Review != nil {
		r, err := j.readReport(ctx, h)
		if err != nil {
			return err
		}
		if r == nil && !alive && (!h.retried || !j.wasReleased(ctx, h)) {
			r = Failed(*h.Review, Died)
			s.unstored = append(s.unstored, r)
		}
		if r != nil {
			s.Reviews = append(s.Reviews, r)
			return nil
		}
	}
	if alive {
		s.Holder = &h
		s.Running = h.ID
	}
	return nil
}

// Latest returns the last review that has ended, or nil.
func (s *State) Latest() *report.Report {
	if len(s.Reviews) == 0 {
		return nil
	}
	return s.Reviews[len(s.Reviews)-1]
}
