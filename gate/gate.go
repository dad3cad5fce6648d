// Package gate decides whether a change may be accepted. [Decide] is a pure
// function of a policy, the change as it is now, and its history.
package gate

import (
	"cmp"
	"slices"
	"time"

	"github.com/lensgate/lensgate/report"
)

// A Mode says who reviews a change.
type Mode string

const (
	// LowHigh leaves the review to the writer. Only reviews asked for by hand gate.
	LowHigh Mode = "low_high"
	// Separate requires a whole review of the content to be accepted.
	Separate Mode = "separate"
)

// A Policy is what a project asks of a change.
type Policy struct {
	Mode  Mode
	Never bool // never hold, but say what would have held

	// Lenses must each have read a file for it to count as read. If it is empty,
	// the built-in rules are enough.
	Lenses []string
	// Known lists the other lenses that can still be run. What a lens outside
	// both lists left open, Lenses can clear.
	Known []string

	// BlockAt is the least severity that holds. Empty means high.
	BlockAt report.Severity
	// Paths take the place of Lenses and BlockAt for some files. The last that covers a file counts.
	Paths []PathPolicy

	// NeedsImport is set if a whole review also takes in other tools' results.
	NeedsImport bool

	// SignOff lists the tiers whose regions need a current sign-off. With any, so do
	// the files that no group claims.
	SignOff []string

	Ways Ways
}

// Ways names the commands that a reason offers as its way out. An empty field
// means the terminal's command. AddModel follows a review by the rules alone.
type Ways struct{ Review, Waive, Allow, Answer, Show, AddModel, SignOff, Declare string }

// A Subject is the change as it is now.
type Subject struct {
	Content, State string
	Aside          bool
	// BaseBranch, if set, is what the change merges into. A reading made for another branch does not count.
	BaseBranch string
	// Files needs Path, OldPath, Digest and BaseBlob, and Status and Reason if skipped.
	Files []report.File
	// Regions is nil if no walkthrough is filed.
	Regions []report.Region

	// Tracked, if set, is the change's findings as they are on this content. It was
	// worked out from a history of TrackedReviews reviews, and counts only with that one.
	Tracked        []report.TrackedFinding
	TrackedReviews int
}

// History is all that has been recorded about a change.
type History struct {
	Reviews   []*report.Report // oldest first
	Waivers   []report.Waiver
	Overrides []Override
	Answers   []Answer
	Asked     []string // questions of reviews whose reports are lost
	Running   string   // the id of a review that has not ended
	Parked    bool     // the automatic fix rounds are used up
	// Recovered has what is known of the findings of a later review, whose report is lost.
	Recovered []report.TrackedFinding
}

// An Override is a person's decision to accept one content as it stands.
type Override struct {
	Content, Reason, By string
	At                  time.Time
}

// An Answer is a person's reply to the question of a needs_human review.
type Answer struct{ Question, Text, By string }

// OpenQuestions returns what reviews have asked and nobody has answered.
func (h History) OpenQuestions() []string {
	var open []string
	asked := slices.Clone(h.Asked)
	for _, r := range h.Reviews {
		asked = append(asked, r.Questions...)
	}
	for _, q := range asked {
		answered := slices.ContainsFunc(h.Answers, func(a Answer) bool { return a.Question == q })
		if !answered && !slices.Contains(open, q) {
			open = append(open, q)
		}
	}
	return open
}

// Decide says whether the subject may be accepted at the given time.
func Decide(p Policy, s Subject, h History, now time.Time) report.Gate {
	p.Ways = Ways{
		Review:   cmp.Or(p.Ways.Review, "lensgate review --range BASE...HEAD"),
		Waive:    cmp.Or(p.Ways.Waive, "lensgate waive ID --reason TEXT"),
		Allow:    cmp.Or(p.Ways.Allow, "lensgate gate --allow-review-issues --reason TEXT"),
		Answer:   cmp.Or(p.Ways.Answer, "lensgate answer TEXT"),
		Show:     cmp.Or(p.Ways.Show, "lensgate show"),
		SignOff:  cmp.Or(p.Ways.SignOff, "lensgate regions --region ID --sign-off"),
		Declare:  cmp.Or(p.Ways.Declare, "lensgate regions --declare FILE"),
		AddModel: cmp.Or(p.Ways.AddModel, "Set OPENAI_API_KEY or ANTHROPIC_API_KEY and review again"),
	}
	d := newDecider(p, s, h)
	d.weighQuestions()
	if len(s.Files) == 0 {
		d.passed = "the change is empty"
	} else {
		d.weighFindings(h.Tracked(p, s), now)
		d.weighFailures()
		d.weighCoverage()
		d.weighUnlisted()
		d.weighImports()
		d.weighSignOffs()
	}
	d.release()
	d.noteIgnored()
	return d.decision()
}
