package gate

import (
	"fmt"
	"slices"
	"time"

	"github.com/lensgate/lensgate/report"
)

// A decider collects the holds and notes of one decision.
type decider struct {
	History // with only the reviews that count
	policy  Policy
	subject Subject
	ignored []*report.Report         // automatic reviews, in a mode that does not count them
	files   map[string]report.File   // the subject's files that no rule skips
	ledgers []map[string]report.File // for each review, its files that no rule skipped

	holds      []hold
	released   []report.Cause
	notes      []string
	passReason string // the reason given if nothing holds
}

// A hold is a cause for holding the gate, with the sentence that explains it.
type hold struct {
	report.Cause
	text string
}

func newDecider(p Policy, s Subject, h History) *decider {
	d := &decider{History: h, policy: p, subject: s, files: unskippedByPath(s.Files)}
	d.Reviews = nil
	for _, r := range h.Reviews {
		if !isRelevant(r, s) {
			continue
		}
		if r.Automatic && p.Mode != Separate {
			d.ignored = append(d.ignored, r)
			continue
		}
		d.Reviews = append(d.Reviews, r)
		d.ledgers = append(d.ledgers, unskippedByPath(r.Files))
	}
	return d
}

// isRelevant reports whether a review matters to the subject: either both are the branch's
// own work, or the review was of exactly this content.
func isRelevant(r *report.Report, s Subject) bool {
	bothOwnWork := !r.Change.Aside && !s.Aside
	return bothOwnWork || r.Change.Content == s.Content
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

// isIncomplete reports whether the gate already holds for lack of a whole, current review.
func (d *decider) isIncomplete() bool {
	return d.holdsFor(report.CauseFailed) || d.holdsFor(report.CauseUnreviewed)
}

// release lifts the holds that an override or the policy "gate: never" covers.
func (d *decider) release() {
	if len(d.holds) == 0 {
		return
	}
	see := ""
	if n := len(d.Reviews); n > 0 {
		see = fmt.Sprintf("; see: %s %s", d.policy.Ways.Show, d.Reviews[n-1].ID)
	}
	if d.policy.Never {
		d.note("gate: never passes over %s%s", d.summarize(d.lift(report.ByNever)), see)
		d.passReason = "the gate is switched off (gate: never)"
		return
	}
	for _, o := range slices.Backward(d.Overrides) {
		if o.Content != d.subject.Content {
			continue
		}
		if lifted := d.lift(report.ByOverride); len(lifted) > 0 {
			d.note("%s allowed this content on %s (%s), passing over %s%s",
				o.By, o.At.Format(time.DateOnly), o.Reason, d.summarize(lifted), see)
		}
		d.passReason = "a person allowed this content"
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

// noteIgnored adds a note if the latest automatic review, which this mode ignores, was not clean.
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
		g.Decision = report.Pass
		g.Reasons = []string{d.passReason}
	}
	for _, h := range d.holds {
		g.Reasons = append(g.Reasons, h.text)
		g.Causes = append(g.Causes, h.Cause)
	}
	g.Incomplete = d.isIncomplete()
	return g
}
