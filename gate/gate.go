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
	// LowHigh requires no review; the config calls it on_request. A review that someone
	// asks for can hold the gate, and an automatic one cannot.
	LowHigh Mode = "low_high"
	// Separate requires a whole review of the content to be accepted; the config calls it required.
	Separate Mode = "separate"
)

// A Policy is what a project asks of a change.
type Policy struct {
	Mode  Mode
	Never bool // never hold, but say what would have held

	// Lenses must each have read a file for it to count as read. If it is empty,
	// the built-in rules are enough.
	Lenses []string
	// Known lists the other lenses that can still be run. A lens in neither list no longer
	// exists, so a reading by Lenses clears the findings that it left open.
	Known []string

	// BlockAt is the least severity that holds. Empty means high.
	BlockAt report.Severity
	// Paths replace Lenses and BlockAt for some files. If several cover a file, the last one applies.
	Paths []PathPolicy

	// NeedsImport is set if a review is whole only when it has imported linters' results.
	NeedsImport bool

	// SignOff lists the tiers whose regions need a current sign-off. If it is not empty,
	// the region [report.OtherChanges] needs one too.
	SignOff []string

	// Ways has the commands that the reasons for a hold suggest.
	Ways Ways
}

// Ways names the commands that the reasons for a hold suggest as the next step. An empty
// field means the command for a terminal.
type Ways struct {
	Review   string // reviews the whole change
	Waive    string // waives a finding, whose id replaces "ID"
	Allow    string // overrides the gate
	Answer   string // answers a question
	Show     string // prints the review whose id follows it
	AddModel string // says how to get a model's review after one by the built-in rules alone
	SignOff  string // signs off a region, whose id replaces "ID"
	Declare  string // files a walkthrough
}

func (w Ways) withDefaults() Ways {
	return Ways{
		Review:   cmp.Or(w.Review, "lensgate review --range BASE...HEAD"),
		Waive:    cmp.Or(w.Waive, "lensgate waive ID --reason TEXT"),
		Allow:    cmp.Or(w.Allow, "lensgate gate --allow-review-issues --reason TEXT"),
		Answer:   cmp.Or(w.Answer, "lensgate answer TEXT"),
		Show:     cmp.Or(w.Show, "lensgate show"),
		SignOff:  cmp.Or(w.SignOff, "lensgate regions --region ID --sign-off"),
		Declare:  cmp.Or(w.Declare, "lensgate regions --declare FILE"),
		AddModel: cmp.Or(w.AddModel, "Set OPENAI_API_KEY or ANTHROPIC_API_KEY and review again"),
	}
}

// A Subject is the change as it is now.
type Subject struct {
	// Content, State and Aside mean what they do in [report.Change].
	Content, State string
	Aside          bool
	// BaseBranch, if set, is what the change merges into. A review made for another branch does not count.
	BaseBranch string
	// Files needs Path, OldPath, Digest and BaseBlob, and Status and Reason if skipped.
	Files []report.File
	// Regions is nil if no walkthrough is filed.
	Regions []report.Region

	// Tracked, if set, is the change's findings as they are on this content. It is used
	// only if the history still has TrackedReviews reviews, as it had when Tracked was worked out.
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

// An Override is a person's decision to accept one version of a change as it is.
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
	p.Ways = p.Ways.withDefaults()
	d := newDecider(p, s, h)
	d.checkQuestions()
	if len(s.Files) == 0 {
		d.passReason = "the change is empty"
	} else {
		d.checkFindings(h.Tracked(p, s), now)
		d.checkFailures()
		d.checkCoverage()
		d.checkUnlisted()
		d.checkImports()
		d.checkSignOffs()
	}
	d.release()
	d.noteIgnored()
	return d.decision()
}
