package gate

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/lensgate/lensgate/report"
)

func (d *decider) weighQuestions() {
	for _, q := range d.OpenQuestions() {
		d.hold(report.Cause{Kind: report.CauseQuestion}, "a person must decide: %s Record the answer: %s", sentence(q), d.policy.Ways.Answer)
	}
}

func (d *decider) weighFindings(tracked []report.TrackedFinding, now time.Time) {
	for _, t := range tracked {
		counts := !t.Automatic || d.policy.Mode == Separate
		if counts && t.Status == report.StatusOpen && t.Finding.Blocks() {
			d.weighBlocker(t, now)
		}
	}
	if d.Parked && d.holdsFor(report.CauseBlocker) {
		d.hold(report.Cause{Kind: report.CauseParked},
			"the change is parked, its fix rounds used up. Fix it by hand, or give direction: lensgate unpark TEXT")
	}
}

func (d *decider) weighBlocker(t report.TrackedFinding, now time.Time) {
	f := t.Finding
	cause := report.Cause{Kind: report.CauseBlocker, Finding: f.ID, Review: t.Review}
	what := fmt.Sprintf("%s finding %s%s: %s", f.Severity, f.ID, place(f), sentence(f.Title))
	if !f.Severity.Blocks() {
		what += fmt.Sprintf(" It blocks because block_at is %s here.", f.BlockAt)
	}
	waiver := slices.IndexFunc(d.Waivers, func(w report.Waiver) bool { return w.Covers(f, now) })
	switch {
	case f.Refuted():
		cause.ReleasedBy = report.ByRefutation
		d.note("%s Refuted by a second check: %s", what, sentence(f.Check.Reason))
	case waiver >= 0:
		cause.ReleasedBy = report.ByWaiver
		d.note("%s Waived by %s: %s", what, d.Waivers[waiver].By, d.Waivers[waiver].Reason)
	default:
		if len(f.AlsoTitled) > 0 { // a waiver releases these too
			what += " Also reported as: " + sentence(strings.Join(f.AlsoTitled, "; "))
		}
		waive := strings.Replace(d.policy.Ways.Waive, "ID", f.ID, 1)
		d.hold(cause, "%s%s Fix it and review again, or: %s", what, d.whyStillOpen(t, now), waive)
		return
	}
	d.released = append(d.released, cause)
}

// whyStillOpen explains a blocker that a person may have thought was dealt with.
func (d *decider) whyStillOpen(t report.TrackedFinding, now time.Time) string {
	why := ""
	for _, w := range d.Waivers {
		switch {
		case w.Finding != t.Finding.ID:
		case !w.InForce(now):
			why = " Its waiver has expired."
		default:
			why = " Its waiver has lapsed, since its code has changed or its severity has risen."
		}
	}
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
		why += fmt.Sprintf(" It stays open until it is fixed and read again by %s.", strings.Join(blockingLenses(t.Finding), " and "))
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
	return len(d.Reviews) > 0 && slices.ContainsFunc(d.Reviews[len(d.Reviews)-1].Findings, func(f report.Finding) bool { return f.ID == id })
}

// weighFailures holds for the latest failed review that later ones did not make up for.
func (d *decider) weighFailures() {
	for i, r := range slices.Backward(d.Reviews) {
		if r.Verdict != report.Failed || d.madeUpFor(i) {
			continue
		}
		why := r.Failure
		for _, lens := range r.Lenses {
			if why == "" && lens.Status == report.LensFailed {
				why = "lens " + lens.ID + ": " + lens.Error
			}
		}
		cause := report.Cause{Kind: report.CauseFailed, Review: r.ID}
		d.hold(cause, "review %s failed: %s Review again, or: %s", r.ID, sentence(why), d.policy.Ways.Allow)
		return
	}
}

func (d *decider) weighCoverage() {
	ways, required := d.policy.Ways, d.policy.Mode == Separate
	cause := report.Cause{Kind: report.CauseUnreviewed}
	d.passed = "no " + d.blockers(1) + " is open"
	if d.Running != "" {
		cause.Review = d.Running
		d.hold(cause, "review %s is still running. Wait for it: lensgate wait", d.Running)
		return
	}
	if len(d.Reviews) == 0 {
		d.passed = "no review is required in mode " + string(LowHigh)
		if required {
			d.hold(cause, "a review is due and none has run. Start one: %s", ways.Review)
		}
		return
	}
	if d.holdsFor(report.CauseFailed) {
		return // the failure explains whatever is unread
	}
	latest := d.Reviews[len(d.Reviews)-1]
	cause.Review = latest.ID
	if !d.current(latest) {
		d.hold(cause, "the latest review, %s, was of other content. Commit what was reviewed, or review this content: %s",
			latest.ID, ways.Review)
		return
	}
	if len(d.files) == 0 {
		d.passed = "nothing was read: a rule skips every file (" + skipRules(d.subject.Files) + ")"
		return
	}
	paths, lenses := d.unread()
	if len(paths) == 0 {
		return
	}
	what := fmt.Sprintf("%s not read by %s", some(paths), strings.Join(lenses, ", "))
	switch {
	case !required:
		d.note("%s", what)
	case latest.Model == report.NoModel:
		d.hold(cause, "no model read the change: %s. %s, or: %s", what, ways.AddModel, ways.Allow)
	default:
		d.hold(cause, "%s. Review the whole change: %s", what, ways.Review)
	}
}

// weighUnlisted holds if the threshold has been lowered to take in a finding that a review
// left out of its report, and so is not tracked.
func (d *decider) weighUnlisted() {
	if d.holdsFor(report.CauseFailed) || d.holdsFor(report.CauseUnreviewed) {
		return
	}
	var paths []string
	for path := range d.files {
		if d.hidesBlocker(path) {
			paths = append(paths, path)
		}
	}
	if len(paths) > 0 {
		slices.Sort(paths)
		d.hold(report.Cause{Kind: report.CauseUnreviewed},
			"%s reviewed under a milder block_at, which left out a finding that now blocks. "+
				"Review again, which reuses the stored answers: %s", some(paths), d.policy.Ways.Review)
	}
}

// weighImports says so if linters have had their say on other content only, and holds if
// their results are a part of a required review.
func (d *decider) weighImports() {
	if len(d.Reviews) == 0 || len(d.files) == 0 || d.holdsFor(report.CauseFailed) || d.holdsFor(report.CauseUnreviewed) {
		return
	}
	upToDate := map[string]bool{} // by tool
	anyUpToDate := false
	for _, r := range d.Reviews {
		for _, taken := range r.Imports {
			upToDate[taken.Tool] = upToDate[taken.Tool] || d.current(r)
			anyUpToDate = anyUpToDate || d.current(r)
		}
	}
	if d.policy.NeedsImport && d.policy.Mode == Separate && !anyUpToDate {
		d.hold(report.Cause{Kind: report.CauseUnreviewed},
			"no review of this content has had the linters' results. Run the change's own job again, or: %s", d.policy.Ways.Allow)
		return
	}
	maps.DeleteFunc(upToDate, func(_ string, current bool) bool { return current })
	if len(upToDate) > 0 {
		d.note("the results of %s were imported for earlier content only", strings.Join(slices.Sorted(maps.Keys(upToDate)), ", "))
	}
}

func (d *decider) weighSignOffs() {
	tiers, ways := d.policy.SignOff, d.policy.Ways
	if len(tiers) == 0 || d.subject.Aside {
		return
	}
	if d.subject.Regions == nil {
		d.hold(report.Cause{Kind: report.CauseUnsigned},
			"regions of tier %s need a sign-off, and no walkthrough is filed. File one: %s", strings.Join(tiers, ", "), ways.Declare)
	}
	for _, r := range d.subject.Regions {
		cause := report.Cause{Kind: report.CauseUnsigned, Region: r.ID}
		signOff := strings.Replace(ways.SignOff, "ID", r.ID, 1)
		switch {
		case len(r.Files) == 0 || !slices.Contains(tiers, r.Tier) && r.ID != report.OtherChanges:
		case r.SignOff == nil:
			d.hold(cause, "region %s is not signed off. Read it, then: %s", r.ID, signOff)
		case r.SignOff.Stale:
			d.hold(cause, "region %s has changed since it was signed off. Read it again, then: %s", r.ID, signOff)
		}
	}
}
