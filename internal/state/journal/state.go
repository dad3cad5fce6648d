package journal

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/review/regions"
	"github.com/lensgate/lensgate/report"
)

// State is what a change's events add up to.
type State struct {
	gate.History
	Events []Event

	Holder    *Event    // the review or fix that is running
	Mode      gate.Mode // set for this change alone
	Closed    bool
	Rounds    int               // of automatic fixing, in the present cycle
	Direction string            // given when the cycle began
	Disputes  map[string]string // from the last fix
	Regions   regions.Book

	unstored []*report.Report // of reviews whose process died
}

// Died is the failure of a review whose process was killed.
const Died = "its process ended without storing a report"

// Load reads the journal. It writes nothing: a review whose process has died is
// shown as failed here, and stored as such by whoever next takes the lease.
func (j *Journal) Load(ctx context.Context) (*State, error) {
	events, err := j.events(ctx)
	if err != nil {
		return nil, err
	}
	s := &State{Events: events, Regions: regions.Book{Marks: map[string]regions.Marks{}}}
	ended := map[string]bool{}
	lastLease := -1
	for i, e := range events {
		s.apply(e)
		switch e.Kind {
		case Withdrawn, FixEnded, Pruned:
			ended[e.ID] = true
		case ReviewStarted, FixStarted:
			lastLease = i
		}
	}
	for i, e := range events {
		if ended[e.ID] || e.Kind != ReviewStarted && e.Kind != FixStarted {
			continue
		}
		// Life first, report second: a process stores its report before it goes.
		alive := i == lastLease && j.alive(ctx, e)
		if e.Kind == ReviewStarted {
			if alive, err = j.loadReview(ctx, s, e, alive); err != nil {
				return nil, err
			}
		}
		if alive {
			s.Holder, s.Running = &events[i], e.ID
		}
	}
	return s, nil
}

func (j *Journal) loadReview(ctx context.Context, s *State, e Event, alive bool) (running bool, err error) {
	data, err := j.store.Get(ctx, ReportKey(e.ID))
	switch {
	case errors.Is(err, fs.ErrNotExist) && alive:
		return true, nil
	case errors.Is(err, fs.ErrNotExist):
		r := Failed(*e.Review, Died)
		s.Reviews, s.unstored = append(s.Reviews, r), append(s.unstored, r)
		return false, nil
	case err != nil:
		return false, fmt.Errorf("read the store: %w", err)
	}
	r, err := report.Decode(data)
	if err != nil {
		r = Failed(*e.Review, fmt.Sprintf("%s cannot be read: %v", j.store.Locate(ReportKey(e.ID)), err))
	}
	s.Reviews = append(s.Reviews, r)
	return false, nil
}

func (s *State) apply(e Event) {
	switch e.Kind {
	case Waived:
		// A second waiver replaces the first, so that its term can be shortened.
		s.Waivers = slices.DeleteFunc(s.Waivers, func(w report.Waiver) bool { return w.Finding == e.Finding })
		s.Waivers = append(s.Waivers, report.Waiver{Finding: e.Finding, Title: e.Title, File: e.File, Anchor: e.Anchor, Reason: e.Text, By: e.By, At: e.At, Until: e.Until})
	case Allowed:
		s.Overrides = append(s.Overrides, gate.Override{Content: e.Content, Reason: e.Text, By: e.By, At: e.At})
	case Asked:
		s.Asked = append(s.Asked, e.Question)
	case Answered:
		s.Answers = append(s.Answers, gate.Answer{Question: e.Question, Text: e.Text, By: e.By})
	case ModeSet:
		s.Mode = e.Mode
	case Closed, Reopened:
		s.Closed = e.Kind == Closed
	case FixStarted:
		s.Rounds = e.Round
	case FixEnded:
		s.Disputes = e.Disputes
	case Parked:
		s.Parked = true
	case Unparked, Settled:
		s.Parked, s.Rounds, s.Direction = false, 0, e.Text
	case Declared:
		s.Regions.Groups, s.Regions.Source, s.Regions.Refusal = e.Groups, e.Content, ""
	case Oversized:
		s.Regions.Source, s.Regions.Refusal = e.Content, e.Text
	case Named, Owned, SignedOff, Unsigned:
		s.Regions.Marks[e.Region] = marked(s.Regions.Marks[e.Region], e)
	}
}

func marked(m regions.Marks, e Event) regions.Marks {
	switch e.Kind {
	case Named:
		m.Name = e.Text
	case Owned:
		m.Owner, m.OwnerBy = e.Text, e.By
	case SignedOff:
		m.SignOff = &report.SignOff{By: e.By, At: e.At, Hash: e.Content}
	default:
		m.SignOff = nil
	}
	return m
}

// Latest returns the last review that has ended, or nil.
func (s *State) Latest() *report.Report {
	if len(s.Reviews) == 0 {
		return nil
	}
	return s.Reviews[len(s.Reviews)-1]
}
