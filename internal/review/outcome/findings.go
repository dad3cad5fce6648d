package outcome

import (
	"cmp"
	"slices"

	"github.com/lensgate/lensgate/internal/review/track"
	"github.com/lensgate/lensgate/report"
)

// ListFindings gives a report the open findings that its review reported. It adds the open blockers that were not
// reported again, if the review covered their file and ran their reviewer. reaches says whether it ran a reviewer.
// rep already has the tally of merging, and this completes it.
func ListFindings(rep *report.Report, result track.Result, reaches func(report.Origin) bool) {
	leftOut := map[string]bool{}
	for _, file := range rep.Scope.LeftOut {
		leftOut[file] = true
	}
	rep.Findings, rep.Tracked = []report.Finding{}, result.Tracked
	for i, t := range rep.Tracked {
		f, reported := result.Reported[t.Finding.ID]
		if !reported {
			f = t.Finding
			isOpenBlocker := t.Status == report.StatusOpen && f.Serious()
			carried := isOpenBlocker && !leftOut[f.File] && slices.ContainsFunc(f.Origins, reaches)
			if !carried {
				continue
			}
			rep.Tally.Given++
		}
		rep.Tracked[i].Automatic = t.Automatic && rep.Automatic
		if f.Late {
			rep.Folded = append(rep.Folded, f)
		} else {
			rep.Findings = append(rep.Findings, f)
		}
	}
	slices.SortStableFunc(rep.Findings, worstFirst)
	slices.SortStableFunc(rep.Folded, worstFirst)

	t := &rep.Tally
	t.Kept, t.Folded = len(rep.Findings), len(rep.Folded)
	t.Merged = t.Given - t.Filtered - t.Dropped - t.Folded - t.Kept
}

// NoteUnlisted records for each file the worst severity of the findings that were reported
// and not kept, so that the gate can tell if a later threshold takes one in.
func NoteUnlisted(files []report.File, given, kept []report.Finding) {
	keptTitles := map[[2]string]bool{}
	for _, f := range kept {
		for _, title := range append([]string{f.Title}, f.AlsoTitled...) {
			keptTitles[[2]string{f.File, title}] = true
		}
	}
	worst := map[string]report.Severity{}
	for _, f := range given {
		if f.Serious() || keptTitles[[2]string{f.File, f.Title}] {
			continue
		}
		if f.Severity.Reaches(cmp.Or(worst[f.File], report.Nit)) {
			worst[f.File] = f.Severity
		}
	}
	for i := range files {
		files[i].Unlisted = worst[files[i].Path]
	}
}

func worstFirst(a, b report.Finding) int {
	return cmp.Or(
		slices.Index(report.Severities(), a.Severity)-slices.Index(report.Severities(), b.Severity),
		cmp.Compare(a.File, b.File), a.LineStart-b.LineStart, a.LineEnd-b.LineEnd, cmp.Compare(a.Title, b.Title),
	)
}

// WasCommitted reports whether a finding was open in some review of commits alone.
func WasCommitted(reviews []*report.Report, id string) bool {
	isOpen := func(t report.TrackedFinding) bool { return t.Finding.ID == id && t.Status == report.StatusOpen }
	isListed := func(f report.Finding) bool { return f.ID == id } // The first release's reports track nothing.
	return slices.ContainsFunc(reviews, func(r *report.Report) bool {
		isOfCommits := r.Change.Source == "range" || r.Change.Head != ""
		return isOfCommits && (slices.ContainsFunc(r.Tracked, isOpen) || slices.ContainsFunc(r.Findings, isListed))
	})
}

// Since compares a report's tracked findings with those that an earlier review left.
// A finding whose code is absent is not called fixed if that code may only be out of the review's sight.
func Since(earlier string, before, now []report.TrackedFinding, mayBeOutOfSight func(id string) bool) *report.Since {
	isOpen := func(t report.TrackedFinding) bool { return t.Status == report.StatusOpen && !t.Finding.Late }
	wasOpen := map[string]bool{}
	for _, t := range before {
		wasOpen[t.Finding.ID] = isOpen(t)
	}
	since := &report.Since{Review: earlier}
	now = slices.SortedStableFunc(slices.Values(now), func(a, b report.TrackedFinding) int {
		return worstFirst(a.Finding, b.Finding)
	})
	for _, t := range now {
		f := t.Finding
		former := report.Fixed{ID: f.ID, File: f.File, Title: f.Title}
		switch {
		case isOpen(t) && wasOpen[f.ID]:
			since.Open = append(since.Open, f.ID)
		case isOpen(t):
			since.New = append(since.New, f.ID)
		case !wasOpen[f.ID]:
		case t.Status == report.StatusWithdrawn:
			since.Withdrawn = append(since.Withdrawn, former)
		case t.Status == report.StatusFixed, t.Status == report.StatusAbsent && !mayBeOutOfSight(f.ID):
			since.Fixed = append(since.Fixed, former)
		}
	}
	return since
}

// Baseline returns the position of the review that a new one is compared with, or -1. That
// is the last of the change's own work from the same base, or else the last of any.
func Baseline(reviews []*report.Report, now report.Change) int {
	last := -1
	for i, r := range slices.Backward(reviews) {
		if r.Change.Aside || len(r.Files) == 0 {
			continue
		}
		if r.Change.Base == now.Base {
			return i
		}
		last = max(last, i)
	}
	return last
}
