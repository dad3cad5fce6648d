package gate

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lensgate/lensgate/report"
)

func (d *decider) checkFindings(tracked []report.TrackedFinding, now time.Time) {
	for _, t := range tracked {
		counts := !t.Automatic || d.policy.Mode == Separate
		if counts && t.Status == report.StatusOpen && t.Finding.Blocks() {
			d.checkBlocker(t, now)
		}
	}
	if d.Parked && d.holdsFor(report.CauseBlocker) {
		d.hold(report.Cause{Kind: report.CauseParked},
			"the change is parked, its fix rounds used up. Fix it by hand, or give direction: lensgate unpark TEXT")
	}
}

// checkBlocker holds for an open blocker, unless it is refuted or waived.
func (d *decider) checkBlocker(t report.TrackedFinding, now time.Time) {
	f := t.Finding
	cause := report.Cause{Kind: report.CauseBlocker, Finding: f.ID, Review: t.Review}
	what := fmt.Sprintf("%s finding %s%s: %s", f.Severity, f.ID, describePlace(f), asSentence(f.Title))
	if !f.Severity.Blocks() {
		what += fmt.Sprintf(" It blocks because block_at is %s here.", f.BlockAt)
	}
	waiver := slices.IndexFunc(d.Waivers, func(w report.Waiver) bool { return w.Covers(f, now) })
	switch {
	case f.Refuted():
		cause.ReleasedBy = report.ByRefutation
		d.note("%s Refuted by a second check: %s", what, asSentence(f.Check.Reason))
	case waiver >= 0:
		cause.ReleasedBy = report.ByWaiver
		d.note("%s Waived by %s: %s", what, d.Waivers[waiver].By, d.Waivers[waiver].Reason)
	default:
		if len(f.AlsoTitled) > 0 { // a waiver releases these too
			what += " Also reported as: " + asSentence(strings.Join(f.AlsoTitled, "; "))
		}
		waive := strings.Replace(d.policy.Ways.Waive, "ID", f.ID, 1)
		d.hold(cause, "%s%s Fix it and review again, or: %s", what, d.whyStillOpen(t, now), waive)
		return
	}
	d.released = append(d.released, cause)
}

// whyStillOpen explains a blocker that a person may have thought was dealt with.
func (d *decider) whyStillOpen(t report.TrackedFinding, now time.Time) string {
	why := d.whyNotWaived(t.Finding.ID, now)
	lenses := slices.DeleteFunc(slices.Clone(t.Awaiting), func(name string) bool { return name == report.CheckLens })
	if len(t.Awaiting) == 0 && !d.inLatestReport(t.Finding.ID) && t.Finding.Carried {
		lenses = blockingLenses(t.Finding)
	}
	switch {
	case len(lenses) > 0:
		why += fmt.Sprintf(" It is from review %s, and %s has not read that code again.", t.Review, strings.Join(lenses, ", "))
	case len(t.Awaiting) > 0:
		why += " It was refuted, but code that the check read has changed since."
	case t.Finding.Carried && len(blockingLenses(t.Finding)) > 0:
		readers := strings.Join(blockingLenses(t.Finding), " and ")
		why += fmt.Sprintf(" It stays open until it is fixed and read again by %s.", readers)
	}
	for _, o := range t.Finding.Origins {
		if t.Finding.Carried && o.Kind == report.FromLinter && o.Severity.Reaches(t.Finding.BlockAt) {
			why += fmt.Sprintf(" %s found it, so only new results in place of %s can clear it.", o.Name, o.Import)
		}
	}
	for _, lens := range lenses {
		if slices.Contains(d.policy.Known, lens) && !d.policy.hasLens(lens) {
			why += fmt.Sprintf(" The lens %s runs only when it is named (--lens %[1]s).", lens)
		}
	}
	return why
}

// whyNotWaived explains why a finding's latest waiver no longer covers it. It returns "" if there is none.
func (d *decider) whyNotWaived(id string, now time.Time) string {
	for _, w := range slices.Backward(d.Waivers) {
		if w.Finding != id {
			continue
		}
		if !w.InForce(now) {
			return " Its waiver has expired."
		}
		return " Its waiver has lapsed, since its code has changed or its severity has risen."
	}
	return ""
}

// blockingLenses returns the lenses that rated a finding as severe enough to block.
func blockingLenses(f report.Finding) (lenses []string) {
	if len(f.Origins) == 0 {
		return f.Lenses
	}
	for _, o := range f.Origins {
		if o.Kind != report.FromLinter && o.Severity.Reaches(f.BlockAt) {
			lenses = append(lenses, o.Name)
		}
	}
	return lenses
}

func (d *decider) inLatestReport(id string) bool {
	if len(d.Reviews) == 0 {
		return false
	}
	latest := d.Reviews[len(d.Reviews)-1]
	return slices.ContainsFunc(latest.Findings, func(f report.Finding) bool { return f.ID == id })
}
