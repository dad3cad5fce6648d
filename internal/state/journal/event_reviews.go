package journal

import (
	"fmt"
	"maps"
	"slices"

	"github.com/lensgate/lensgate/report"
)

// ReviewStarted takes the lease for a review. A review's end is no event: its report
// is the record.
type ReviewStarted struct {
	Stamp
	ID      string
	Review  *report.Report // the outline of the report that is stored if the process dies
	Job     string         // the queued job that it is for
	Process *Process
	// Disputes has the objections that people made on a forge, by finding.
	Disputes map[string]string
}

// Kind implements [Event].
func (ReviewStarted) Kind() string { return "review" }

// Describe implements [Event].
func (e ReviewStarted) Describe() string { return "review " + e.ID + " started" }

func (e *ReviewStarted) bind(c codec) {
	e.Stamp.bind(c)
	link(c, &e.ID, &c.ID)
	link(c, &e.Review, &c.Review)
	link(c, &e.Job, &c.Job)
	link(c, &e.Disputes, &c.Disputes)
	link(c, &e.Process, &c.Process)
}

func (ReviewStarted) apply(*State) {}

func (e ReviewStarted) holder() Holder {
	return Holder{Kind: e.Kind(), ID: e.ID, Since: e.At, Review: e.Review, process: e.Process, job: e.Job}
}

// Withdrawn ends a review that was refused, declined, or paused to go on under another id.
type Withdrawn struct {
	Stamp
	ID string
}

// Kind implements [Event].
func (Withdrawn) Kind() string { return "withdrawn" }

// Describe implements [Event].
func (e Withdrawn) Describe() string { return "review " + e.ID + " was withdrawn" }

func (e *Withdrawn) bind(c codec) {
	e.Stamp.bind(c)
	link(c, &e.ID, &c.ID)
}

func (Withdrawn) apply(*State) {}

func (e Withdrawn) endedID() string { return e.ID }

// Pruned says that a review's report was removed on purpose.
type Pruned struct {
	Stamp
	ID string
	// Review is what statistics need of the report. Earlier releases did not keep it.
	Review *report.Report
}

// Kind implements [Event].
func (Pruned) Kind() string { return "pruned" }

// Describe implements [Event].
func (e Pruned) Describe() string { return "the report of review " + e.ID + " was pruned" }

func (e *Pruned) bind(c codec) {
	e.Stamp.bind(c)
	link(c, &e.ID, &c.ID)
	link(c, &e.Review, &c.Review)
}

func (Pruned) apply(*State) {}

func (e Pruned) endedID() string { return e.ID }

// FixStarted takes the lease for a run of the fixer.
type FixStarted struct {
	Stamp
	ID      string
	Round   int // 0 if a person asked for it
	Process *Process
}

// Kind implements [Event].
func (FixStarted) Kind() string { return "fix" }

// Describe implements [Event].
func (e FixStarted) Describe() string {
	if e.Round == 0 {
		return "fix started"
	}
	return fmt.Sprintf("fix round %d started", e.Round)
}

func (e *FixStarted) bind(c codec) {
	e.Stamp.bind(c)
	link(c, &e.ID, &c.ID)
	link(c, &e.Round, &c.Round)
	link(c, &e.Process, &c.Process)
}

func (e FixStarted) apply(s *State) { s.Rounds = e.Round }

func (e FixStarted) holder() Holder {
	return Holder{Kind: e.Kind(), ID: e.ID, Since: e.At, process: e.Process}
}

// FixEnded ends a run of the fixer.
type FixEnded struct {
	Stamp
	ID       string
	Round    int
	Failure  string            // why it ended early, if it did
	Disputes map[string]string // the fixer's reasons, by finding
	// Before and After are git's trees of the work tree around the run, or "" if they are not known.
	Before, After string
}

// Kind implements [Event].
func (FixEnded) Kind() string { return "fix_ended" }

// Describe implements [Event].
func (e FixEnded) Describe() string {
	line := phrase(fmt.Sprintf("fix round %d ended", e.Round), "", e.Failure)
	for _, id := range slices.Sorted(maps.Keys(e.Disputes)) {
		line += fmt.Sprintf("; disputes %s: %s", id, e.Disputes[id])
	}
	return line
}

func (e *FixEnded) bind(c codec) {
	e.Stamp.bind(c)
	link(c, &e.ID, &c.ID)
	link(c, &e.Round, &c.Round)
	link(c, &e.Failure, &c.Text)
	link(c, &e.Before, &c.Before)
	link(c, &e.After, &c.After)
	link(c, &e.Disputes, &c.Disputes)
}

func (e FixEnded) apply(s *State) { s.Disputes = e.Disputes }

func (e FixEnded) endedID() string { return e.ID }

// Parked says that the automatic fix rounds are used up.
type Parked struct{ Stamp }

// Kind implements [Event].
func (Parked) Kind() string { return "parked" }

// Describe implements [Event].
func (Parked) Describe() string { return "parked: the fix rounds are used up" }

func (Parked) apply(s *State) { s.Parked = true }

// Unparked starts the fix rounds anew, with a person's direction.
type Unparked struct {
	Stamp
	Direction string
}

// Kind implements [Event].
func (Unparked) Kind() string { return "unparked" }

// Describe implements [Event].
func (e Unparked) Describe() string { return phrase("unparked", e.By, e.Direction) }

func (e *Unparked) bind(c codec) {
	e.Stamp.bind(c)
	link(c, &e.Direction, &c.Text)
}

func (e Unparked) apply(s *State) { s.startRounds(e.Direction) }

// Settled says that the fix rounds ended with no blocker left.
type Settled struct{ Stamp }

// Kind implements [Event].
func (Settled) Kind() string { return "settled" }

// Describe implements [Event].
func (Settled) Describe() string { return "the fix rounds ended with no blocker left" }

func (Settled) apply(s *State) { s.startRounds("") }

func (s *State) startRounds(direction string) {
	s.Parked = false
	s.Rounds = 0
	s.Direction = direction
}
