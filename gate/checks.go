package gate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/report"
)

func (d *decider) checkQuestions() {
	for _, q := range d.OpenQuestions() {
		d.hold(report.Cause{Kind: report.CauseQuestion},
			"a person must decide: %s Record the answer: %s", asSentence(q), d.policy.Ways.Answer)
	}
}

// checkFailures holds for the latest failed review that later ones did not make up for.
func (d *decider) checkFailures() {
	for i, r := range slices.Backward(d.Reviews) {
		if r.Verdict != report.Failed || d.isMadeUpFor(i) {
			continue
		}
		why := r.Failure
		for _, lens := range r.Lenses {
			if why == "" && lens.Status == report.LensFailed {
				why = "lens " + lens.ID + ": " + lens.Error
			}
		}
		cause := report.Cause{Kind: report.CauseFailed, Review: r.ID}
		d.hold(cause, "review %s failed: %s Review again, or: %s", r.ID, asSentence(why), d.policy.Ways.Allow)
		return
	}
}

// checkCoverage holds if a review is running, is missing, was of other content or left
// files unread, as far as the mode requires. It also sets the reason for a pass.
func (d *decider) checkCoverage() {
	ways, required := d.policy.Ways, d.policy.Mode == Separate
	cause := report.Cause{Kind: report.CauseUnreviewed}
	d.passReason = "no " + d.blockerNoun(1) + " is open"
	if d.Running != "" {
		cause.Review = d.Running
		d.hold(cause, "review %s is still running. Wait for it: lensgate wait", d.Running)
		return
	}
	if len(d.Reviews) == 0 {
		d.passReason = "no review is required in mode " + string(LowHigh)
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
	if !d.isCurrent(latest) {
		d.hold(cause, "the latest review, %s, was of other content. Commit what was reviewed, or review this content: %s",
			latest.ID, ways.Review)
		return
	}
	if len(d.files) == 0 {
		d.passReason = "nothing was read: a rule skips every file (" + skipRules(d.subject.Files) + ")"
		return
	}
	paths, lenses := d.unread()
	if len(paths) == 0 {
		return
	}
	what := fmt.Sprintf("%s not read by %s", pathsWithVerb(paths), strings.Join(lenses, ", "))
	switch {
	case !required:
		d.note("%s", what)
	case latest.Model == report.NoModel:
		d.hold(cause, "no model read the change: %s. %s, or: %s", what, ways.AddModel, ways.Allow)
	default:
		d.hold(cause, "%s. Review the whole change: %s", what, ways.Review)
	}
}

// checkUnlisted holds if the threshold has been lowered to take in a finding that a review
// left out of its report, and so is not tracked.
func (d *decider) checkUnlisted() {
	if d.isIncomplete() {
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
				"Review again, which reuses the stored answers: %s", pathsWithVerb(paths), d.policy.Ways.Review)
	}
}

// checkImports adds a note for each linter whose results were imported only for other content.
// It holds if a required review must have linters' results, and this content has none.
func (d *decider) checkImports() {
	if len(d.Reviews) == 0 || len(d.files) == 0 || d.isIncomplete() {
		return
	}
	upToDate := map[string]bool{} // by tool
	anyUpToDate := false
	for _, r := range d.Reviews {
		for _, imported := range r.Imports {
			upToDate[imported.Tool] = upToDate[imported.Tool] || d.isCurrent(r)
			anyUpToDate = anyUpToDate || d.isCurrent(r)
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

// checkSignOffs holds for each region that needs a sign-off and has no current one.
func (d *decider) checkSignOffs() {
	tiers, ways := d.policy.SignOff, d.policy.Ways
	if len(tiers) == 0 || d.subject.Aside {
		return
	}
	if d.subject.Regions == nil {
		d.hold(report.Cause{Kind: report.CauseUnsigned},
			"regions of tier %s need a sign-off, and no walkthrough is filed. File one: %s",
			strings.Join(tiers, ", "), ways.Declare)
	}
	for _, r := range d.subject.Regions {
		needsSignOff := slices.Contains(tiers, r.Tier) || r.ID == report.OtherChanges
		if len(r.Files) == 0 || !needsSignOff {
			continue
		}
		cause := report.Cause{Kind: report.CauseUnsigned, Region: r.ID}
		signOff := strings.Replace(ways.SignOff, "ID", r.ID, 1)
		switch {
		case r.SignOff == nil:
			d.hold(cause, "region %s is not signed off. Read it, then: %s", r.ID, signOff)
		case r.SignOff.Stale:
			d.hold(cause, "region %s has changed since it was signed off. Read it again, then: %s", r.ID, signOff)
		}
	}
}
