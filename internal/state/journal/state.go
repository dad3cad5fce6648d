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
	Rounds    int               // how many automatic fix rounds the present cycle has had
	Direction string            // what a person told the fixer when the cycle began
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

// CountEvents returns how many events the change has. Unlike [Journal.Load] it decodes no report.
func (j *Journal) CountEvents(ctx context.Context) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	v, err := j.readView(ctx)
	if err != nil {
		return 0, err
	}
	return len(v.entries), nil
}

// load is Load under the lock. job is the queued job that is about to start a review, or "" if there is none.
func (j *Journal) load(ctx context.Context, job string) (*State, error) {
	v, err := j.readView(ctx)
	if err != nil {
		return nil, err
	}
	for {
		state, err := j.buildState(ctx, v, job)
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

// buildState applies a view's events, and then adds what came of each review and fix. job is as for load.
func (j *Journal) buildState(ctx context.Context, v *view, job string) (*State, error) {
	s, err := j.applyEvents(v.entries)
	if err != nil {
		return nil, err
	}
	if err := j.addOutcomes(ctx, s, v.ended, job); err != nil {
		return nil, err
	}
	return s, nil
}

// applyEvents decodes each event anew, so that the state shares nothing with the journal.
func (j *Journal) applyEvents(entries []entry) (*State, error) {
	s := &State{Regions: regions.Book{Marks: map[string]regions.Marks{}}}
	started := map[string]bool{}
	for _, entry := range entries {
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
		case endEvent:
			if !started[e.endedID()] {
				continue // It concerns a branch that had this name before.
			}
		case Renamed:
			if !e.movedAnything() {
				continue
			}
		}
		if j.isCounted == nil || j.isCounted(event) {
			event.apply(s)
		}
		s.Events = append(s.Events, event)
	}
	return s, nil
}

// addOutcomes adds the report of each review that has one, and the holder of the lease if there is any.
func (j *Journal) addOutcomes(ctx context.Context, s *State, ended map[string]bool, job string) error {
	lastOfJob := map[string]int{}
	for i, h := range s.starts {
		lastOfJob[h.job] = i
	}
	for i, h := range s.starts {
		h.retried = h.job != "" && (h.job == job || i < lastOfJob[h.job])
		if ended[h.ID] {
			delete(j.reports, h.ID)
			continue
		}
		if err := j.addOutcome(ctx, s, h, i == len(s.starts)-1); err != nil {
			return err
		}
		r := s.Latest()
		tracksFindings := r != nil && r.ID == h.ID && r.Tracked != nil && !r.Change.Aside
		if tracksFindings && i >= s.recoveredAfter {
			s.Recovered = nil // The review came after the recovery, so its report has the recovered findings.
		}
	}
	return nil
}

// addOutcome adds what came of a start that no event has ended. Only the last can be running.
func (j *Journal) addOutcome(ctx context.Context, s *State, h Holder, last bool) error {
	_, stored := j.reports[h.ID]
	// A process stores its report before it ends. Looking in the other order could take one that just finished for dead.
	alive := last && !stored && j.isAlive(ctx, h)
	if h.Review != nil {
		r, err := j.readReport(ctx, h)
		if err != nil {
			return err
		}
		if r == nil && !alive {
			// A job that gave up its lease and is being retried met a failure of the store, and did not die.
			onlyStoreFailed := h.retried && j.wasReleased(ctx, h)
			if !onlyStoreFailed {
				r = Failed(*h.Review, Died)
				s.unstored = append(s.unstored, r)
			}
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
