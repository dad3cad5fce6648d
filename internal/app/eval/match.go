package eval

import (
	"slices"

	"github.com/lensgate/lensgate/report"
)

// slack is how many lines a finding may be from its label, and widest how many it may
// span: one that covers a whole file has not found anything in it.
const (
	// lineTolerance is how many lines a finding may be from its label.
	lineTolerance = 2
	// maxFindingSpan is how many of a finding's lines count. One that covers a whole file has not located anything.
	maxFindingSpan = 20
)

// A pair is a label and a finding that may be of one defect.
type pair struct {
	Label   int `json:"label"`
	Finding int `json:"finding"`
}

// pairByLocation pairs each label with every finding that is at one of its places.
func pairByLocation(labels []Label, findings []report.Finding) (pairs []pair) {
	for i, l := range labels {
		for j, f := range findings {
			if slices.ContainsFunc(l.Places, func(p Place) bool { return p.has(f) }) {
				pairs = append(pairs, pair{i, j})
			}
		}
	}
	return pairs
}

func (p Place) has(f report.Finding) bool {
	if f.File != p.File {
		return false
	}
	if p.First == 0 {
		return true // The place is the whole file.
	}
	last := min(max(f.LineEnd, f.LineStart), f.LineStart+maxFindingSpan)
	return f.LineStart > 0 && f.LineStart <= p.Last+lineTolerance && p.First <= last+lineTolerance
}

// assign picks as many of the pairs as it can, with no label or finding in two of them: a maximum bipartite matching.
// It returns each finding's label, or -1. So a second finding of one defect counts against precision.
func assign(pairs []pair, labels, findings int) []int {
	labelOf := make([]int, findings)
	for i := range labelOf {
		labelOf[i] = -1
	}
	// place finds a finding for a label. It takes one from another label if that label can be placed again.
	var place func(label int, tried map[int]bool) bool
	place = func(label int, tried map[int]bool) bool {
		for _, p := range pairs {
			if p.Label != label || tried[p.Finding] {
				continue
			}
			tried[p.Finding] = true
			otherLabel := labelOf[p.Finding]
			if otherLabel < 0 || place(otherLabel, tried) {
				labelOf[p.Finding] = label
				return true
			}
		}
		return false
	}
	for label := range labels {
		place(label, map[int]bool{})
	}
	return labelOf
}
