package journal

import (
	"slices"

	"github.com/lensgate/lensgate/report"
)

// prunable returns the ids of the reviews that the gate has no more use for. The
// reviews are those of one change, oldest first, and so is the result.
func prunable(reviews []*report.Report) []string {
	own := slices.DeleteFunc(slices.Clone(reviews), func(r *report.Report) bool { return r.Change.Aside })
	byHand := slices.DeleteFunc(slices.Clone(own), func(r *report.Report) bool { return r.Automatic })
	// The mode can change, and one of the two counts only the reviews by hand.
	needed := map[string]bool{}
	keepForCoverage(own, needed)
	keepForCoverage(byHand, needed)
	keepForFindings(own, needed)

	var ids []string
	for _, r := range reviews {
		// A patch counts for a branch that has the same content.
		counts := r.Change.Aside && len(own) > 0 && r.Change.Content == own[len(own)-1].Change.Content
		if !needed[r.ID] && !counts && (len(r.Questions) == 0 || r.Change.Aside) {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

// keepForCoverage keeps the reviews of the latest content. A review that leaves a debt is
// kept too, with all those after it, which may pay it off, unless one of the latest content does.
func keepForCoverage(reviews []*report.Report, needed map[string]bool) {
	if len(reviews) == 0 {
		return
	}
	latest := reviews[len(reviews)-1].Change
	readWholeBy, ownCommits := map[string]bool{}, map[string]bool{}
	for _, r := range reviews {
		for _, commit := range r.Change.Commits {
			ownCommits[commit] = true
		}
	}
	from, tracked := len(reviews)-1, false
	for i, r := range slices.Backward(reviews) {
		// Until a report tracks the findings, those of the first release are open or not by the ledgers.
		owes := r.Verdict == report.Failed || !tracked && r.Tracked == nil && hasBlocker(r)
		if owes && !paidOff(r, readWholeBy) {
			from = i
		}
		tracked = tracked || r.Tracked != nil
		if r.Change.Content != latest.Content && (r.Change.State == "" || r.Change.State != latest.State) {
			continue
		}
		needed[r.ID] = true
		// A range that starts at one of the change's own commits is only the end of it.
		whole := r.Change.Source == "range" && len(r.Scope.LeftOut) == 0 && !ownCommits[r.Change.Base]
		if whole && r.Verdict != report.Failed {
			readWholeBy[report.RulesLens] = true
			for _, lens := range r.Lenses {
				readWholeBy[lens.ID] = true
			}
		}
	}
	for _, r := range reviews[from:] {
		needed[r.ID] = true
	}
}

func hasBlocker(r *report.Report) bool {
	return slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Severity.Blocks() })
}

// paidOff reports whether all a review's lenses have since read the whole change.
func paidOff(r *report.Report, readWholeBy map[string]bool) bool {
	missed := func(lens report.Lens) bool { return lens.ID != report.SynthesisLens && !readWholeBy[lens.ID] }
	return readWholeBy[report.RulesLens] && !slices.ContainsFunc(r.Lenses, missed)
}

// keepForFindings keeps the report that tracks the findings, and those that the gate
// points to for the open blockers.
func keepForFindings(reviews []*report.Report, needed map[string]bool) {
	for _, r := range slices.Backward(reviews) {
		if r.Tracked == nil {
			continue
		}
		needed[r.ID] = true
		for _, t := range r.Tracked {
			if t.Status == report.StatusOpen && t.Finding.Serious() {
				needed[t.Review] = true
			}
		}
		return
	}
}
