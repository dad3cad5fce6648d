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
	// Fixed are about findings that were then fixed, and so were right.
	Fixed int `json:"fixed_later"`
	// Temporary waivers have an end, and so put a fix off.
	Temporary int `json:"temporary"`
	// NoLens are about what a built-in rule or a linter found, and those read no house rules.
	NoLens int `json:"not_from_a_lens"`
	// Unknown are about findings that no report lists any more.
	Unknown int `json:"unknown_finding"`
	// Rare have too few others like them.
	Rare int `json:"not_repeated"`
}

// A gatherer collects one decision for each finding or question.
type gatherer struct {
	all     []Decision
	leftOut LeftOut
	// Changes can share events after a rename, and none may count twice.
	seen map[string]bool
}

func gather(stories []*journal.Story, since time.Time) ([]Decision, LeftOut) {
	g := &gatherer{seen: map[string]bool{}}
	for _, story := range stats.FullestFirst(stories) {
		g.addChange(story, since)
	}
	slices.SortStableFunc(g.all, func(a, b Decision) int { return a.At.Compare(b.At) })
	return g.all, g.leftOut
}

// said is what one change's events say.
type said struct {
	answers   []Decision
	byFinding map[string]Decision
	temporary map[string]bool
	keys      map[string]string // by question: the same in each change that shares the event
}

func readEvents(story *journal.Story) said {
	s := said{byFinding: map[string]Decision{}, temporary: map[string]bool{}, keys: map[string]string{}}
	review := "" // the last one to have started
	dispute := func(at time.Time, by string, reasons map[string]string) {
		for id, reason := range reasons {
			// A forge tells every review of every dispute, and a waiver is the stronger word.
			if earlier := s.byFinding[id]; earlier.Kind != Waiver && earlier.Reason != reason {
				s.byFinding[id] = Decision{Kind: Dispute, By: by, At: at, Finding: id, Reason: reason}
			}
		}
	}
	for _, event := range story.Events {
		switch e := event.(type) {
		case journal.ReviewStarted:
			review = e.ID
			dispute(e.At, "a comment", e.Disputes)
		case journal.FixEnded:
			dispute(e.At, "the fixer", e.Disputes)
		case journal.Waived:
			s.byFinding[e.Finding] = Decision{Kind: Waiver, By: e.By, At: e.At, Finding: e.Finding, Reason: e.Reason}
			s.temporary[e.Finding] = !e.Until.IsZero()
		case journal.Answered:
			s.answers = append(s.answers, Decision{Kind: Answer, By: e.By, At: e.At, Subject: e.Question, Reason: e.Text})
			s.keys[e.Question] = fmt.Sprintf("%q %q", review, e.Question)
		}
	}
	return s
}

func (g *gatherer) addChange(story *journal.Story, since time.Time) {
	s := readEvents(story)
	for _, d := range s.answers {
		d.Change = story.Name
		if g.isNew(s.keys[d.Subject]) && !d.At.Before(since) {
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
		switch {
		case d.At.Before(since):
		case f == nil:
			g.leftOut.Unknown++
		case !g.isNew(f.First.ID + " " + id):
		case f.Outcome == stats.Fixed:
			g.leftOut.Fixed++
		case s.temporary[id]:
			g.leftOut.Temporary++
		case f.Origin().Kind != report.FromLens && f.Origin().Kind != report.FromSynthesis:
			g.leftOut.NoLens++
		default:
			d.Change, d.Subject, d.File = story.Name, f.Title, f.File
			d.Lens, d.Severity, d.Outcome = f.Origin().Name, f.Severity, f.Outcome
			g.all = append(g.all, d)
		}
	}
}

func (g *gatherer) isNew(key string) bool {
	was := g.seen[key]
	g.seen[key] = true
	return !was
}
