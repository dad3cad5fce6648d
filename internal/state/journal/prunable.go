package journal

import (
	"slices"
	"strings"

	"github.com/lensgate/lensgate/report"
)

// prunable returns the ids of the reviews that the gate has no more use for. The
// reviews are those of one change, oldest first, and so is the result.
func prunable(reviews []*report.Report) []string {
	var ids []string
	// An automatic review does not make good one that a person asked for.
	all, byHand := newLaterReviews(), newLaterReviews()
	for _, r := range slices.Backward(reviews) {
		later := byHand
		if r.Automatic {
			later = all
		}
		if r.Change.Aside || len(r.Questions) == 0 && later.supersede(r, reviews[len(reviews)-1]) {
			ids = append(ids, r.ID)
		}
		if r.Change.Aside || r.Verdict == report.Failed {
			continue
		}
		all.add(r)
		if !r.Automatic {
			byHand.add(r)
		}
	}
	slices.Reverse(ids)
	return ids
}

// laterReviews sums up the reviews after some point, so that none is looked at twice.
type laterReviews struct {
	contents map[string]bool
	// lenses has, by base, each distinct list of lenses that read a whole range.
	lenses map[string]map[string][]string
}

func newLaterReviews() laterReviews {
	return laterReviews{contents: map[string]bool{}, lenses: map[string]map[string][]string{}}
}

func (l laterReviews) add(r *report.Report) {
	l.contents[r.Change.Content] = true
	if r.Change.Source != "range" || len(r.Scope.LeftOut) > 0 {
		return
	}
	var ran []string
	for _, lens := range r.Lenses {
		ran = append(ran, lens.ID)
	}
	if l.lenses[r.Change.Base] == nil {
		l.lenses[r.Change.Base] = map[string][]string{}
	}
	l.lenses[r.Change.Base][strings.Join(ran, " ")] = ran
}

// supersede reports whether r found nothing in content that is gone, or whether all
// its lenses have since read the whole range.
func (l laterReviews) supersede(r, latest *report.Report) bool {
	blocks := slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Severity.Blocks() })
	otherContent := len(l.contents) > 1 || len(l.contents) == 1 && !l.contents[r.Change.Content]
	if r.Verdict != report.Failed && !blocks && otherContent && r.Change.Content != latest.Change.Content {
		return true
	}
	for _, ran := range l.lenses[r.Change.Base] {
		missed := func(lens report.Lens) bool {
			return lens.ID != report.SynthesisLens && !slices.Contains(ran, lens.ID)
		}
		if !slices.ContainsFunc(r.Lenses, missed) {
			return true
		}
	}
	return false
}
