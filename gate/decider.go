package gate

import (
	"fmt"
	"slices"
	"time"

	"github.com/lensgate/lensgate/report"
)

// A decider gathers the grounds for one decision.
type decider struct {
	History // with only the reviews that count
	policy  Policy
	subject Subject
	ignored []*report.Report         // automatic reviews, in a mode that does not count them
	files   map[string]report.File   // the subject's files that no rule skips
	ledgers []map[string]report.File // one for each review

	holds    []hold
	released []report.Cause
	notes    []string
	passed   string // the reason given if nothing holds
}

// A hold is a cause with its sentence.
type hold struct {
	report.Cause
	text string
}

func newDecider(p Policy, s Subject, h History) *decider {
	d := &decider{History: h, policy: p, subject: s, files: readable(s.Files)}
	d.Reviews = nil
	for _, r := range h.Reviews {
		switch {
		case !bearsOn(r, s):
		case r.Automatic && p.Mode != Separate:
			d.ignored = append(d.ignored, r)
		default:
			d.Reviews = append(d.Reviews, r)
			d.ledgers = append(d.ledgers, readable(r.Files))
		}
	}
	return d
}

// bearsOn reports whether a review was of the change's own work, or of this very content.
func bearsOn(r *report.Report, s Subject) bool {
	return !r.Change.Aside && !s.Aside || r.Change.Content == s.Content
}

func (d *decider) hold(cause report.Cause, format string, args ...any) {
	d.holds = append(d.holds, hold{cause, fmt.Sprintf(format, args...)})
}

func (d *decider) note(format string, args ...any) {
	d.notes = append(d.notes, fmt.Sprintf(format, args...))
}

func (d *decider) holdsFor(kind report.CauseKind) bool {
	return slices.ContainsFunc(d.holds, func(h hold) bool { return h.Kind == kind })
}

// release lifts the holds that a person or the policy chose to pass over.
func (d *decider) release() {
	if len(d.holds) == 0 {
		return
	}
	see := ""
	if n := len(d.Reviews); n > 0 {
		see = fmt.Sprintf("; see: %s %s", d.policy.Ways.Show, d.Reviews[n-1].ID)
	}
	if d.policy.Never {
		d.note("gate: never passes over %s%s", d.summary(d.lift(report.ByNever)), see)
		d.passed = "the gate is switched off (gate: never)"
		return
	}
	for _, o := range slices.Backward(d.Overrides) {
		if o.Content != d.subject.Content {
			continue
		}
		if lifted := d.lift(report.ByOverride); len(lifted) > 0 {
			d.note("%s allowed this content on %s (%s), passing over %s%s",
				o.By, o.At.Format(time.DateOnly), o.Reason, d.summary(lifted), see)
		}
		d.passed = "a person allowed this content"
		return
	}
}

// lift takes away the holds that a release covers, and returns them. An override does
// not cover a question, which needs its answer.
func (d *decider) lift(by report.Release) (lifted []hold) {
	var left []hold
	for _, h := range d.holds {
		if by == report.ByOverride && h.Kind == report.CauseQuestion {
			left = append(left, h)
			continue
		}
		h.ReleasedBy = by
		lifted = append(lifted, h)
		d.released = append(d.released, h.Cause)
	}
	d.holds = left
	return lifted
}

func (d *decider) noteIgnored() {
	if len(d.ignored) == 0 {
		return
	}
	if last := d.ignored[len(d.ignored)-1]; last.Verdict != report.Clean {
		d.note("mode %s passes over an automatic review that ended %s; see: %s %s",
			LowHigh, last.Verdict, d.policy.Ways.Show, last.ID)
	}
}

func (d *decider) decision() report.Gate {
	g := report.Gate{Decision: report.Hold, Notes: d.notes, Released: d.released}
	if len(d.holds) == 0 {
		g.Decision, g.Reasons = report.Pass, []string{d.passed}
	}
	for _, h := range d.holds {
		g.Reasons = append(g.Reasons, h.text)
		g.Causes = append(g.Causes, h.Cause)
	}
	g.Incomplete = d.holdsFor(report.CauseFailed) || d.holdsFor(report.CauseUnreviewed)
	return g
}
