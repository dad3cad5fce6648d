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
	// The change's mode may be switched later, and one of the two modes counts only the reviews that a person asked for.
	needed := map[string]bool{}
	keepForCoverage(own, needed)
	keepForCoverage(byHand, needed)
	keepForFindings(own, needed)

	var ids []string
	for _, r := range reviews {
		// A review of a patch counts for a branch that has the same content.
		standsForBranch := r.Change.Aside && len(own) > 0 && r.Change.Content == own[len(own)-1].Change.Content
		hasQuestions := !r.Change.Aside && len(r.Questions) > 0
		if !needed[r.ID] && !standsForBranch && !hasQuestions {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

// keepForCoverage keeps the reviews of the latest content. It also keeps a review that still holds the gate,
// and all those after it, which may make up for it. That is needless once the latest content has been read whole.
func keepForCoverage(reviews []*report.Report, needed map[string]bool) {
	if len(reviews) == 0 {
		return
	}
	latest := reviews[len(reviews)-1].Change
	readWholeBy := map[string]bool{} // the lenses that have read all of the latest content
	ownCommits := map[string]bool{}
	for _, r := range reviews {
		for _, commit := range r.Change.Commits {
			ownCommits[commit] = true
		}
	}
	keepFrom := len(reviews) - 1
	trackedLater := false
	for i, r := range slices.Backward(reviews) {
		// Until a later report tracks a blocker of the first release, only the ledgers say whether it is open.
		hasUntrackedBlocker := !trackedLater && r.Tracked == nil && hasBlocker(r)
		mayHold := r.Verdict == report.Failed || hasUntrackedBlocker
		if mayHold && !isSuperseded(r, readWholeBy) {
			keepFrom = i
		}
		trackedLater = trackedLater || r.Tracked != nil
		sameTree := r.Change.State != "" && r.Change.State == latest.State
		if r.Change.Content != latest.Content && !sameTree {
			continue
		}
		needed[r.ID] = true
		// A range that starts at one of the change's own commits covers only the last part of the change.
		whole := r.Change.Source == "range" && len(r.Scope.LeftOut) == 0 && !ownCommits[r.Change.Base]
		if whole && r.Verdict != report.Failed {
			readWholeBy[report.RulesLens] = true
			for _, lens := range r.Lenses {
				readWholeBy[lens.ID] = true
			}
		}
	}
	for _, r := range reviews[keepFrom:] {
		needed[r.ID] = true
	}
}

func hasBlocker(r *report.Report) bool {
	return slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Severity.Blocks() })
}

// isSuperseded reports whether all a review's lenses have since read the whole change.
func isSuperseded(r *report.Report, readWholeBy map[string]bool) bool {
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
