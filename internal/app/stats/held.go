package stats

import (
	"slices"
	"time"

	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/report"
)

// A hold is all the time that the gate held one change.
type hold struct {
	began time.Time     // zero if it never did
	total time.Duration // of the holds that have ended
	state holdState
}

type holdState int

const (
	released holdState = iota
	stillHeld
	givenUp // closed while it was held
)

// A holdClock times a change's holds from its events. Each runs from the end of a review
// that holds until the review or the decision that removes its last cause.
type holdClock struct {
	hold
	since  time.Time // when the present hold began
	review *report.Report
	causes []report.Cause
}

func holdOf(story *journal.ChangeHistory) hold {
	clock := &holdClock{}
	reviews := map[string]*report.Report{}
	for _, r := range story.Reviews {
		if story.Lost[r.ID] != 0 || r.Change.Aside {
			continue
		}
		reviews[r.ID] = r
		if story.Orphaned {
			clock.applyReview(r)
		}
	}
	for _, event := range story.Events {
		start, isStart := event.(journal.ReviewStarted)
		if isStart && reviews[start.ID] != nil {
			clock.applyReview(reviews[start.ID])
		} else if clock.state == stillHeld {
			clock.applyDecision(event)
		}
	}
	return clock.hold
}

func (c *holdClock) applyReview(r *report.Report) {
	c.review = r
	c.causes = causesOf(r)
	holds := r.Gate.Decision == report.Hold
	switch {
	case holds && c.state != stillHeld:
		c.state = stillHeld
		c.since = endOf(r)
		if c.began.IsZero() {
			c.began = c.since
		}
	case !holds && c.state == stillHeld:
		c.release(endOf(r))
	}
}

// applyDecision removes the causes that a person's decision lifts, and ends the hold if none is left.
func (c *holdClock) applyDecision(event journal.Event) {
	var lifts func(report.Cause) bool
	switch e := event.(type) {
	case journal.Waived:
		lifts = func(cause report.Cause) bool { return cause.Finding == e.Finding }
	case journal.Allowed:
		lifts = func(cause report.Cause) bool {
			return cause.Kind != report.CauseQuestion && overrideCovers(e, c.review)
		}
	case journal.Answered:
		lifts = func(cause report.Cause) bool { return cause.Kind == report.CauseQuestion }
	case journal.SignedOff:
		lifts = func(cause report.Cause) bool {
			return cause.Kind == report.CauseUnsigned && (cause.Region == e.Region || cause.Region == "")
		}
	case journal.Closed:
		c.state = givenUp
		return
	default:
		return
	}
	c.causes = slices.DeleteFunc(c.causes, lifts)
	// A parked change is held only while it also has a blocker.
	if !slices.ContainsFunc(c.causes, func(cause report.Cause) bool { return cause.Kind != report.CauseParked }) {
		c.release(event.Stamped().At)
	}
}

func (c *holdClock) release(at time.Time) {
	c.total += max(at.Sub(c.since), 0)
	c.state = released
}

// causesOf returns why a review holds. For a report of the first release, which lists no causes, it works them out.
func causesOf(r *report.Report) []report.Cause {
	causes := slices.Clone(r.Gate.Causes)
	if len(causes) > 0 {
		return causes
	}
	for _, f := range r.Blockers() {
		causes = append(causes, report.Cause{Kind: report.CauseBlocker, Finding: f.ID})
	}
	if len(r.Questions) > 0 {
		causes = append(causes, report.Cause{Kind: report.CauseQuestion})
	}
	if len(causes) == 0 || r.Verdict == report.Failed {
		causes = append(causes, report.Cause{Kind: report.CauseUnreviewed})
	}
	return causes
}

// Held says how long changes were held. Changes is Released + StillHeld + GivenUp. The
// times are of the released ones, since a branch that was abandoned is held for ever.
type Held struct {
	Changes   int `json:"changes"`
	Released  int `json:"released"`
	StillHeld int `json:"still_held"`
	GivenUp   int `json:"given_up"`

	MedianSeconds float64 `json:"median_seconds"`
	P90Seconds    float64 `json:"p90_seconds"`
	TotalSeconds  float64 `json:"total_seconds"`

	times []time.Duration
}

func (h *Held) add(one hold) {
	h.Changes++
	switch one.state {
	case stillHeld:
		h.StillHeld++
	case givenUp:
		h.GivenUp++
	case released:
		h.Released++
		h.TotalSeconds += one.total.Seconds()
		h.times = append(h.times, one.total)
	}
}

func (h *Held) finish() {
	n := len(h.times)
	if n == 0 {
		return
	}
	slices.Sort(h.times)
	h.MedianSeconds = (h.times[(n-1)/2] + h.times[n/2]).Seconds() / 2
	h.P90Seconds = h.times[(9*n+9)/10-1].Seconds() // by the nearest rank
}
