package gate

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lensgate/lensgate/report"
)

// hearing gathers the grounds for one decision.
type hearing struct {
	History
	policy  Policy
	subject Subject
	now     time.Time
	files   map[string]report.File   // the subject's files that no rule skips
	ledgers []map[string]report.File // one for each review

	holds  []hold
	notes  []string
	passed string // the reason given if nothing holds
}

type hold struct {
	kind holdKind
	text string
}

// From failure on, a hold means that there is no whole, current review.
type holdKind int

const (
	blocker holdKind = iota
	question
	parked
	unsigned
	failure
	unreviewed
)

func newHearing(p Policy, s Subject, h History, now time.Time) *hearing {
	c := &hearing{History: h, policy: p, subject: s, now: now, files: readable(s.Files)}
	for _, r := range h.Reviews {
		c.ledgers = append(c.ledgers, readable(r.Files))
	}
	return c
}

func (c *hearing) hold(kind holdKind, format string, args ...any) {
	c.holds = append(c.holds, hold{kind, fmt.Sprintf(format, args...)})
}

func (c *hearing) note(format string, args ...any) {
	c.notes = append(c.notes, fmt.Sprintf(format, args...))
}

func (c *hearing) weigh() {
	for _, q := range c.OpenQuestions() {
		c.hold(question, "a person must decide: %s Record the answer: %s", sentence(q), c.policy.Ways.Answer)
	}
	if len(c.subject.Files) == 0 {
		c.passed = "the change is empty"
		return
	}
	c.weighFindings()
	c.weighFailures()
	c.weighCoverage()
	c.weighSignOffs()
}

func (c *hearing) weighSignOffs() {
	tiers, ways := c.policy.SignOff, c.policy.Ways
	if len(tiers) == 0 || c.subject.Aside {
		return
	}
	if c.subject.Regions == nil {
		c.hold(unsigned, "regions of tier %s need a sign-off, and no walkthrough is filed. File one: %s", strings.Join(tiers, ", "), ways.Declare)
	}
	for _, r := range c.subject.Regions {
		way := strings.Replace(ways.SignOff, "ID", r.ID, 1)
		switch {
		case len(r.Files) == 0 || !slices.Contains(tiers, r.Tier) && r.ID != report.OtherChanges:
		case r.SignOff == nil:
			c.hold(unsigned, "region %s is not signed off. Read it, then: %s", r.ID, way)
		case r.SignOff.Stale:
			c.hold(unsigned, "region %s has changed since it was signed off. Read it again, then: %s", r.ID, way)
		}
	}
}

func (c *hearing) weighFindings() {
	seen, before := map[string]bool{}, len(c.holds)
	for i, r := range slices.Backward(c.Reviews) {
		for _, f := range r.Findings {
			if !f.Severity.Blocks() || seen[f.ID] || c.readSince(i, f.File, f.Lenses) {
				continue
			}
			seen[f.ID] = true
			what := fmt.Sprintf("%s finding %s%s: %s", f.Severity, f.ID, place(f), sentence(f.Title))
			if f.Refuted() {
				c.note("%s Refuted by a second check: %s", what, sentence(f.Check.Reason))
				continue
			}
			waived := slices.IndexFunc(c.Waivers, func(w report.Waiver) bool { return w.Finding == f.ID && w.InForce(c.now) })
			if waived >= 0 {
				c.note("%s Waived by %s: %s", what, c.Waivers[waived].By, c.Waivers[waived].Reason)
				continue
			}
			if f.Carried {
				what += " Its code has not changed, and no lens said that it is fixed."
			}
			if i < len(c.Reviews)-1 {
				what += fmt.Sprintf(" It is from review %s, and %s has not read that code again.", r.ID, strings.Join(c.needed(f.Lenses), ", "))
			}
			c.hold(blocker, "%s Fix it and review again, or: %s", what, strings.Replace(c.policy.Ways.Waive, "ID", f.ID, 1))
		}
	}
	if c.Parked && len(c.holds) > before {
		c.hold(parked, "the change is parked, its fix rounds used up. Fix it by hand, or give direction: lensgate unpark TEXT")
	}
}

// weighFailures holds for the latest failed review that later ones did not make up for.
func (c *hearing) weighFailures() {
	for i, r := range slices.Backward(c.Reviews) {
		if r.Verdict != report.Failed || c.madeUpFor(i) {
			continue
		}
		why := r.Failure
		for _, lens := range r.Lenses {
			if why == "" && lens.Status == report.LensFailed {
				why = "lens " + lens.ID + ": " + lens.Error
			}
		}
		c.hold(failure, "review %s failed: %s Review again, or: %s", r.ID, sentence(why), c.policy.Ways.Allow)
		return
	}
}

func (c *hearing) weighCoverage() {
	ways, required := c.policy.Ways, c.policy.Mode == Separate
	c.passed = "no finding above medium is open"
	if c.Running != "" {
		c.hold(unreviewed, "review %s is still running. Wait for it: lensgate wait", c.Running)
		return
	}
	if len(c.Reviews) == 0 {
		c.passed = "no review is required in mode " + string(LowHigh)
		if required {
			c.hold(unreviewed, "a review is due and none has run. Start one: %s", ways.Review)
		}
		return
	}
	if slices.ContainsFunc(c.holds, func(h hold) bool { return h.kind == failure }) {
		return // what it left unread goes without saying
	}
	if latest := c.Reviews[len(c.Reviews)-1]; !c.current(latest) {
		c.hold(unreviewed, "the latest review, %s, was of other content. Commit what was reviewed, or review this content: %s", latest.ID, ways.Review)
		return
	}
	if len(c.files) == 0 {
		c.passed = "nothing was read: a rule skips every file (" + skipRules(c.subject.Files) + ")"
		return
	}
	paths, lenses := c.unread()
	if len(paths) == 0 {
		return
	}
	what := fmt.Sprintf("%s not read by %s", some(paths), strings.Join(lenses, ", "))
	switch {
	case !required:
		c.note("%s", what)
	case c.Reviews[len(c.Reviews)-1].Model == report.NoModel:
		c.hold(unreviewed, "no model read the change: %s. %s, or: %s", what, ways.AddModel, ways.Allow)
	default:
		c.hold(unreviewed, "%s. Review the whole change: %s", what, ways.Review)
	}
}
