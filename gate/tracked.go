package gate

import (
	"slices"

	"github.com/lensgate/lensgate/report"
)

// Tracked returns the findings that matter to the subject: s.Tracked if that is up to date,
// and otherwise those of the latest report that tracks findings, which includes the findings
// of all reports before it. Their BlockAt follows p, whichever policy they were found under.
func (h History) Tracked(p Policy, s Subject) []report.TrackedFinding {
	thresholds := p.Thresholds(s.Files)
	withThresholds := func(tracked []report.TrackedFinding) []report.TrackedFinding {
		tracked = slices.Clone(tracked)
		for i := range tracked {
			tracked[i].Finding.BlockAt = thresholds(tracked[i].Finding.File)
		}
		return tracked
	}
	if s.Tracked != nil && s.TrackedReviews == len(h.Reviews) {
		return withThresholds(s.Tracked)
	}
	// Every review counts here. Whether an automatic one gates is decided for each finding.
	p.Mode = Separate
	d := newDecider(p, s, h)

	latest := -1
	for i, r := range d.Reviews {
		if r.Tracked != nil && r.Change.Aside == s.Aside {
			latest = i
		}
	}
	var tracked []report.TrackedFinding
	if latest >= 0 {
		tracked = withThresholds(d.Reviews[latest].Tracked)
	}
	tracked = overlay(tracked, withThresholds(d.trackFromLedgers(latest+1)), startsBlocking)
	// A patch with this very content was reviewed apart from the branch's own work.
	for _, r := range d.Reviews {
		if r.Change.Aside != s.Aside {
			tracked = overlay(tracked, withThresholds(r.Tracked), startsBlocking)
		}
	}
	if !s.Aside {
		always := func(_, _ report.TrackedFinding) bool { return true }
		tracked = overlay(tracked, withThresholds(h.Recovered), always)
	}
	return tracked
}

// overlay adds later findings to a copy of earlier ones. If both lists have a finding with
// the same id, the later one is taken only if replaces says so.
func overlay(
	earlier, later []report.TrackedFinding, replaces func(was, now report.TrackedFinding) bool,
) []report.TrackedFinding {
	if len(later) == 0 {
		return earlier
	}
	all := slices.Clone(earlier)
	position := map[string]int{}
	for i, t := range all {
		position[t.Finding.ID] = i
	}
	for _, t := range later {
		i, known := position[t.Finding.ID]
		if !known {
			all = append(all, t)
		} else if replaces(all[i], t) {
			all[i] = t
		}
	}
	return all
}

// startsBlocking reports whether the later form of a finding holds where the earlier did not.
func startsBlocking(was, now report.TrackedFinding) bool {
	blocks := func(t report.TrackedFinding) bool {
		return t.Status == report.StatusOpen && t.Finding.Blocks()
	}
	return blocks(now) && !blocks(was)
}

// trackFromLedgers works out the findings of reports that do not track any, as those of the first
// release do not. It starts at the review with the index first. By that release's rule, a
// finding is open until each of its lenses has read its file again.
func (d *decider) trackFromLedgers(first int) (tracked []report.TrackedFinding) {
	position := map[string]int{}
	for i := len(d.Reviews) - 1; i >= first; i-- {
		r := d.Reviews[i]
		if r.Tracked != nil {
			continue
		}
		for _, f := range slices.Concat(r.Findings, r.Folded) {
			t := report.TrackedFinding{
				Finding: f, Status: report.StatusOpen, Review: r.ID, Automatic: r.Automatic, HasBlocked: f.Severity.Blocks(),
			}
			if d.readSince(i, f.File, f.Lenses) {
				t.Status = report.StatusFixed
			} else if i < len(d.Reviews)-1 {
				t.Awaiting = d.neededLenses(f.Lenses)
			}
			at, known := position[f.ID]
			switch {
			case !known:
				position[f.ID] = len(tracked)
				tracked = append(tracked, t)
			case startsBlocking(tracked[at], t):
				tracked[at] = t
			case !r.Automatic:
				tracked[at].Automatic = false
			}
		}
	}
	return tracked
}
