package learn

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/lensgate/lensgate/internal/app/stats"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/report"
)

// A Kind is a kind of decision.
type Kind string

// The kinds of decision.
const (
	Waiver  Kind = "waiver"
	Dispute Kind = "dispute"
	Answer  Kind = "answer"
)

// A Decision is what someone said about one finding or question.
type Decision struct {
	Kind   Kind      `json:"kind"`
	Change string    `json:"change"`
	By     string    `json:"by"`
	At     time.Time `json:"at"`
	// Subject is the finding's title, or the question, and Reason what was said to it.
	Subject string `json:"subject"`
	Reason  string `json:"reason"`

	Finding  string          `json:"finding,omitempty"`
	File     string          `json:"file,omitempty"`
	Lens     string          `json:"lens,omitempty"`
	Severity report.Severity `json:"severity,omitempty"`
	Outcome  stats.Outcome   `json:"outcome,omitempty"`
}

// LeftOut counts the decisions that no rule is drawn from.
type LeftOut struct {
	// Fixed counts those about findings that were later fixed, and so were right.
	Fixed int `json:"fixed_later"`
	// Temporary counts the waivers that expire, since they only postpone a fix.
	Temporary int `json:"temporary"`
	// NoLens counts those about what a built-in rule or a linter found, since neither reads house rules.
	NoLens int `json:"not_from_a_lens"`
	// Unknown counts those about findings that no report lists any more.
	Unknown int `json:"unknown_finding"`
	// Rare counts those that have too few others like them.
	Rare int `json:"not_repeated"`
}

// A gatherer collects one decision for each finding or question.
type gatherer struct {
	all     []Decision
	leftOut LeftOut
	// seen keeps a decision from counting twice, since changes can share events after a rename.
	seen map[string]bool
}

func gather(stories []*journal.ChangeHistory, since time.Time) ([]Decision, LeftOut) {
	g := &gatherer{seen: map[string]bool{}}
	for _, story := range stats.LongestFirst(stories) {
		g.addChange(story, since)
	}
	slices.SortStableFunc(g.all, func(a, b Decision) int { return a.At.Compare(b.At) })
	return g.all, g.leftOut
}

// changeDecisions are the decisions in one change's events.
type changeDecisions struct {
	answers   []Decision
	byFinding map[string]Decision
	temporary map[string]bool // by finding: whether its waiver expires
	// questionKeys identifies each question in a way that is the same for every change that shares its event.
	questionKeys map[string]string
}

func readDecisions(story *journal.ChangeHistory) changeDecisions {
	s := changeDecisions{byFinding: map[string]Decision{}, temporary: map[string]bool{}, questionKeys: map[string]string{}}
	review := "" // the last one to have started
	addDisputes := func(at time.Time, by string, reasons map[string]string) {
		for id, reason := range reasons {
			// A dispute never replaces a waiver. Nor does a repeat count, since a forge gives every review all the disputes.
			earlier := s.byFinding[id]
			if earlier.Kind != Waiver && earlier.Reason != reason {
				s.byFinding[id] = Decision{Kind: Dispute, By: by, At: at, Finding: id, Reason: reason}
			}
		}
	}
	for _, event := range story.Events {
		switch e := event.(type) {
		case journal.ReviewStarted:
			review = e.ID
			addDisputes(e.At, "a comment", e.Disputes)
		case journal.FixEnded:
			addDisputes(e.At, "the fixer", e.Disputes)
		case journal.Waived:
			s.byFinding[e.Finding] = Decision{Kind: Waiver, By: e.By, At: e.At, Finding: e.Finding, Reason: e.Reason}
			s.temporary[e.Finding] = !e.Until.IsZero()
		case journal.Answered:
			s.answers = append(s.answers, Decision{Kind: Answer, By: e.By, At: e.At, Subject: e.Question, Reason: e.Text})
			s.questionKeys[e.Question] = fmt.Sprintf("%q %q", review, e.Question)
		}
	}
	return s
}

func (g *gatherer) addChange(story *journal.ChangeHistory, since time.Time) {
	s := readDecisions(story)
	for _, d := range s.answers {
		d.Change = story.Name
		isFirst := g.markSeen(s.questionKeys[d.Subject])
		if isFirst && !d.At.Before(since) {
			g.all = append(g.all, d)
		}
	}
	if len(s.byFinding) == 0 {
		return
	}
	fates := map[string]*stats.Fate{}
	for _, f := range stats.Fates(story) {
		fates[f.ID] = f
	}
	for _, id := range slices.Sorted(maps.Keys(s.byFinding)) {
		d, f := s.byFinding[id], fates[id]
		if d.At.Before(since) {
			continue
		}
		if f == nil {
			g.leftOut.Unknown++
			continue
		}
		if !g.markSeen(f.First.ID + " " + id) {
			continue
		}
		switch {
		case f.Outcome == stats.Fixed:
			g.leftOut.Fixed++
		case s.temporary[id]:
			g.leftOut.Temporary++
		case f.Origin().Kind != report.FromLens && f.Origin().Kind != report.FromSynthesis:
			g.leftOut.NoLens++
		default:
			d.Change = story.Name
			d.Subject = f.Title
			d.File = f.File
			d.Lens = f.Origin().Name
			d.Severity = f.Severity
			d.Outcome = f.Outcome
			g.all = append(g.all, d)
		}
	}
}

// markSeen records a key, and reports whether this is the first time.
func (g *gatherer) markSeen(key string) (isFirst bool) {
	isFirst = !g.seen[key]
	g.seen[key] = true
	return isFirst
}
