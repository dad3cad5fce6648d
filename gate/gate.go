// Package gate decides whether a change may be accepted. [Decide] is a pure
// function of a policy, the change as it is now, and its history.
package gate

import (
	"cmp"
	"fmt"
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
	// Files needs Path, Digest and BaseBlob, and Status and Reason if skipped.
	Files []report.File
	// Regions is nil if no walkthrough is filed.
	Regions []report.Region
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
		AddModel: cmp.Or(p.Ways.AddModel, "Set OPENAI_API_KEY and review again"),
	}
	var counted, ignored []*report.Report
	for _, r := range h.Reviews {
		switch {
		case (r.Change.Aside || s.Aside) && r.Change.Content != s.Content:
		case r.Automatic && p.Mode != Separate:
			ignored = append(ignored, r)
		default:
			counted = append(counted, r)
		}
	}
	h.Reviews = counted

	c := newHearing(p, s, h, now)
	c.weigh()
	c.release()
	if n := len(ignored); n > 0 && ignored[n-1].Verdict != report.Clean {
		c.note("mode %s passes over an automatic review that ended %s; see: %s %s", LowHigh, ignored[n-1].Verdict, p.Ways.Show, ignored[n-1].ID)
	}
	return c.decision()
}

// release lifts the holds that a person or the policy chose to pass over.
func (c *hearing) release() {
	if len(c.holds) == 0 {
		return
	}
	see := ""
	if n := len(c.Reviews); n > 0 {
		see = fmt.Sprintf("; see: %s %s", c.policy.Ways.Show, c.Reviews[n-1].ID)
	}
	if c.policy.Never {
		c.note("gate: never passes over %s%s", summary(c.holds), see)
		c.holds, c.passed = nil, "the gate is switched off (gate: never)"
		return
	}
	for _, o := range slices.Backward(c.Overrides) {
		if o.Content != c.subject.Content {
			continue
		}
		// A question wants its answer, not a shrug.
		isQuestion := func(h hold) bool { return h.kind == question }
		if lifted := slices.DeleteFunc(slices.Clone(c.holds), isQuestion); len(lifted) > 0 {
			c.note("%s allowed this content on %s (%s), passing over %s%s", o.By, o.At.Format(time.DateOnly), o.Reason, summary(lifted), see)
		}
		c.holds = slices.DeleteFunc(c.holds, func(h hold) bool { return !isQuestion(h) })
		c.passed = "a person allowed this content"
		return
	}
}

func (c *hearing) decision() report.Gate {
	if len(c.holds) == 0 {
		return report.Gate{Decision: report.Pass, Reasons: []string{c.passed}, Notes: c.notes}
	}
	g := report.Gate{Decision: report.Hold, Notes: c.notes}
	for _, h := range c.holds {
		g.Reasons = append(g.Reasons, h.text)
		g.Incomplete = g.Incomplete || h.kind >= failure
	}
	return g
}
