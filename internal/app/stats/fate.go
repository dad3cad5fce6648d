package stats

import (
	"slices"
	"time"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/report"
)

// An Outcome is what became of a finding. Each finding has exactly one.
type Outcome string

// The outcomes, in the order in which they are tried. The last three together are "left".
const (
	Refuted    Outcome = "refuted"
	Fixed      Outcome = "fixed"
	Waived     Outcome = "waived"
	Overridden Outcome = "overridden"
	Open       Outcome = "open"
	Withdrawn  Outcome = "withdrawn" // its lens dropped it, though the code was as before
	Absent     Outcome = "absent"    // its code is no part of the last review, which did not call it fixed
)

// A Fate is a finding, as it was last listed, with what became of it.
type Fate struct {
	report.Finding
	Outcome Outcome
	// First is the review that first listed it.
	First *report.Report

	status  report.Status
	last    *report.Report
	blocked bool // whether it caused a hold, or would have but for a waiver or a refutation
	// reportedFixed is set once a review has told the author that it is fixed, and until it comes back.
	reportedFixed bool
}

// Origin returns the one reviewer that a finding is credited to: the first of those that rated it worst.
func (f *Fate) Origin() report.Origin {
	i := slices.IndexFunc(f.Origins, func(o report.Origin) bool { return o.Severity == f.Severity })
	if i >= 0 {
		return f.Origins[i]
	}
	if len(f.Origins) > 0 {
		return f.Origins[0]
	}
	// The first release recorded only names.
	switch {
	case len(f.Lenses) == 0:
		return report.Origin{Kind: report.FromLens, Name: "(unknown)"}
	case f.Lenses[0] == report.RulesLens:
		return report.Origin{Kind: report.FromRule, Name: report.RulesLens}
	}
	return report.Origin{Kind: report.FromLens, Name: f.Lenses[0]}
}

// Fates returns each finding of a change once, in the order in which they were found.
func Fates(story *journal.ChangeHistory) []*Fate {
	list := &fateList{byID: map[string]*Fate{}}
	var untracked []*report.Report
	for _, r := range story.Reviews {
		// A report keeps only so many closed findings, so the last one does not have them all.
		for _, t := range r.Tracked {
			list.record(r, t.Finding, t.Status)
		}
		if r.Tracked == nil && len(r.Files) > 0 {
			untracked = append(untracked, r)
			for _, f := range r.Findings {
				list.record(r, f, report.StatusOpen)
			}
		}
	}
	list.closeByLedgers(untracked)
	list.addRecovered(story)

	decided := decisionsOf(story)
	for _, f := range list.all {
		f.Outcome = decided.outcome(f)
	}
	return list.all
}

type fateList struct {
	all  []*Fate
	byID map[string]*Fate
}

// record notes the state in which a review left a finding.
func (l *fateList) record(r *report.Report, finding report.Finding, status report.Status) {
	f := l.byID[finding.ID]
	switch {
	case f == nil:
		f = &Fate{First: r}
		l.byID[finding.ID] = f
		l.all = append(l.all, f)
	case r.Change.Aside && !f.last.Change.Aside:
		return // A review of a patch file or an old range does not change what became of the branch's own findings.
	case status != report.StatusOpen:
		finding.Check = f.Check // A report drops the check of a finding that is not open.
	}
	f.Finding = finding
	f.status = status
	f.last = r
	f.reportedFixed = status != report.StatusOpen && (f.reportedFixed || listsAsFixed(r, finding.ID))
	f.blocked = isBlockerIn(r, finding)
}

func listsAsFixed(r *report.Report, id string) bool {
	return r.Since != nil && slices.ContainsFunc(r.Since.Fixed, func(fixed report.Fixed) bool { return fixed.ID == id })
}

// isBlockerIn reports whether a review took a finding for a blocker, released or not.
func isBlockerIn(r *report.Report, finding report.Finding) bool {
	namesFinding := func(c report.Cause) bool { return c.Finding == finding.ID }
	if slices.ContainsFunc(r.Gate.Causes, namesFinding) || slices.ContainsFunc(r.Gate.Released, namesFinding) {
		return true
	}
	// The first release's reports list no causes.
	return r.Tracked == nil && finding.Blocks()
}

// closeByLedgers settles the findings of the first release, whose reports track none.
func (l *fateList) closeByLedgers(reviews []*report.Report) {
	reviews = slices.DeleteFunc(reviews, func(r *report.Report) bool { return r.Change.Aside })
	if len(reviews) == 0 {
		return
	}
	var policy gate.Policy
	for _, f := range l.all {
		policy.Lenses = append(policy.Lenses, f.Lenses...)
	}
	last := reviews[len(reviews)-1]
	subject := gate.Subject{Content: last.Change.Content, State: last.Change.State, Files: last.Files}
	history := gate.History{Reviews: reviews}
	for _, t := range history.Tracked(policy, subject) {
		f := l.byID[t.Finding.ID]
		if f.last.Tracked != nil || t.Status == report.StatusOpen {
			continue
		}
		f.status = report.StatusFixed
		if digestOf(f.last, f.File) == digestOf(last, f.File) {
			f.status = report.StatusWithdrawn
		}
	}
}

// digestOf identifies what a review saw of a file, or of the whole change if it has no such file.
func digestOf(r *report.Report, file string) string {
	i := slices.IndexFunc(r.Files, func(f report.File) bool { return f.Path == file })
	if i >= 0 {
		return r.Files[i].Digest
	}
	return r.Change.Content
}

// addRecovered adds the blockers that are known only from a forge's check, their report being lost.
func (l *fateList) addRecovered(story *journal.ChangeHistory) {
	for _, event := range story.Events {
		e, ok := event.(journal.Recovered)
		if !ok {
			continue
		}
		for _, t := range e.Findings {
			if l.byID[t.Finding.ID] == nil {
				l.record(&report.Report{ID: e.Review, StartedAt: e.At}, t.Finding, t.Status)
			}
		}
	}
}

// decisions are what people decided about one change.
type decisions struct {
	waivers   map[string]report.Waiver // the last, by finding
	overrides []journal.Allowed
}

func decisionsOf(story *journal.ChangeHistory) decisions {
	d := decisions{waivers: map[string]report.Waiver{}}
	// Without a journal, the reports still have the waivers that were in force.
	for _, r := range story.Reviews {
		for _, w := range r.Waivers {
			d.waivers[w.Finding] = w
		}
	}
	for _, event := range story.Events {
		switch e := event.(type) {
		case journal.Waived:
			d.waivers[e.Finding] = e.Waiver
		case journal.Allowed:
			d.overrides = append(d.overrides, e)
		}
	}
	return d
}

func (d decisions) outcome(f *Fate) Outcome {
	switch {
	case f.Refuted():
		return Refuted // A false alarm is not fixed by a later edit of its code.
	case f.status == report.StatusFixed, f.status == report.StatusAbsent && f.reportedFixed:
		return Fixed // Taking an edit back, or a file out, is a fix too.
	case d.waives(f):
		return Waived
	case f.blocked && slices.ContainsFunc(d.overrides, func(o journal.Allowed) bool { return overrideCovers(o, f.last) }):
		return Overridden
	case f.status == report.StatusWithdrawn:
		return Withdrawn
	case f.status == report.StatusAbsent:
		return Absent
	}
	return Open
}

// waives reports whether a waiver covered the finding at the time of the change's last review,
// so that a waiver which expires after the merge still counts.
func (d decisions) waives(f *Fate) bool {
	w, ok := d.waivers[f.ID]
	if !ok {
		return false
	}
	finding := f.Finding
	if f.status != report.StatusOpen {
		finding.LapsedWaiver = "" // The waiver lapsed only because its code is gone.
	}
	return w.Covers(finding, later(w.At, f.last.StartedAt))
}

// overrideCovers reports whether an override was for a review's content, or for later content that nobody reviewed.
func overrideCovers(o journal.Allowed, r *report.Report) bool {
	return o.Content == r.Change.Content || o.At.After(endOf(r))
}

func endOf(r *report.Report) time.Time {
	return r.StartedAt.Add(time.Duration(r.DurationMS) * time.Millisecond)
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
