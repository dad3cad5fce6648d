// Package order puts the hunks of a change in the order in which to read them. It
// is a pure function of what each hunk defines and uses.
package order

import (
	"cmp"
	"slices"

	"github.com/lensgate/lensgate/report"
)

// A Hunk is one hunk, and what is known of it.
type Hunk struct {
	// Placement needs a Reason only if something keeps the hunk from being ranked.
	report.Placement
	Defines, Uses, Implements []Symbol
	Signatures                []report.Signature
	Test, Generated           bool
}

// A Symbol is a thing that hunks define and use.
type Symbol struct {
	ID, Name string
	Reach    int // how many files refer to it
}

// Of returns the reading order of the hunks, which does not depend on the order in which they are given.
// noHunk lists the changed files that have none.
func Of(hunks []Hunk, noHunk []string) *report.Order {
	byPlace := func(a, b Hunk) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Index-b.Index) }
	hunks = slices.SortedFunc(slices.Values(hunks), byPlace)
	g := newGraph(hunks)
	o := &report.Order{
		Groups: []report.Group{},
		Count:  report.OrderCount{Hunks: len(hunks), NoHunk: slices.Sorted(slices.Values(noHunk))},
	}
	step := make([]int, len(hunks)) // the number of each hunk's step
	number := 0
	add := func(kind report.GroupKind, title string, steps [][]int) {
		group := report.Group{Kind: kind, Title: title}
		for _, members := range steps {
			number++
			for _, h := range members {
				step[h] = number
			}
		}
		for _, members := range steps {
			s := report.Step{Number: step[members[0]]}
			for i, h := range members {
				placed := hunks[h].Placement
				placed.Reason = cmp.Or(placed.Reason, g.reason(h, step, members[:i]))
				s.Hunks = append(s.Hunks, placed)
				s.Signatures = append(s.Signatures, hunks[h].Signatures...)
			}
			group.Steps = append(group.Steps, s)
			o.Count.Placed += len(members)
		}
		if len(steps) > 0 {
			o.Groups = append(o.Groups, group)
		}
	}

	for _, group := range g.groups() {
		steps := g.steps(group)
		add(report.Linked, g.title(steps), steps)
	}
	var generated, unranked [][]int
	for h, hunk := range hunks {
		if hunk.Generated {
			generated = g.appendStep(generated, []int{h})
		} else if !g.isRanked(h) {
			unranked = g.appendStep(unranked, []int{h})
		}
	}
	add(report.Generated, string(report.Generated), generated)
	add(report.Unranked, string(report.Unranked), unranked)
	return o
}

// appendStep adds a step, or lengthens the last one if both are within one file.
func (g *graph) appendStep(steps [][]int, next []int) [][]int {
	elsewhere := func(h int) bool { return g.hunks[h].File != g.hunks[next[0]].File }
	spansFiles := slices.ContainsFunc(next, elsewhere)
	last := len(steps) - 1
	if last >= 0 && !spansFiles && !elsewhere(steps[last][0]) && !g.spansFiles[steps[last][0]] {
		steps[last] = append(steps[last], next...)
		return steps
	}
	g.spansFiles[next[0]] = spansFiles
	return append(steps, slices.Clone(next))
}

// title names the symbol that most of a group's hunks depend on.
func (g *graph) title(steps [][]int) string {
	count := map[string]int{}
	var best Symbol
	for _, h := range slices.Concat(steps...) {
		for _, e := range g.after[h] {
			count[e.symbol.ID]++
			if count[e.symbol.ID] > count[best.ID] {
				best = e.symbol
			}
		}
	}
	if best.Name == "" {
		return g.hunks[steps[0][0]].Defines[0].Name
	}
	return best.Name
}
