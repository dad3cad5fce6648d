package order

import (
	"cmp"
	"slices"
)

// graph has an edge from each hunk to those that must come after it. Hunks are
// known by their place in a list sorted by file.
type graph struct {
	hunks         []Hunk
	before, after [][]edge
	spansFiles    map[int]bool // the first hunks of steps that span files
}

type edge struct {
	hunk   int
	kind   relation
	symbol Symbol
}

type relation int

const (
	implements relation = iota
	uses
	shares // both change one symbol, and neither need come first
)

func newGraph(hunks []Hunk) *graph {
	g := &graph{hunks: hunks, before: make([][]edge, len(hunks)), after: make([][]edge, len(hunks)), spansFiles: map[int]bool{}}
	definers := map[string][]int{}
	for h := range hunks {
		hunk := &hunks[h]
		if hunk.Generated || hunk.Reason != "" {
			hunk.Defines = nil
			hunk.Uses = nil
			hunk.Implements = nil
		}
		for _, s := range hunk.Defines {
			definers[s.ID] = append(definers[s.ID], h)
		}
	}
	for h, hunk := range hunks {
		linked := map[int]bool{h: true}
		link := func(from int, kind relation, s Symbol) {
			if !linked[from] {
				linked[from] = true
				g.before[h] = append(g.before[h], edge{from, kind, s})
				g.after[from] = append(g.after[from], edge{h, kind, s})
			}
		}
		linkDefiners := func(kind relation, symbols []Symbol) {
			for _, s := range symbols {
				if slices.Contains(definers[s.ID], h) {
					continue // recursion orders nothing
				}
				for _, from := range definers[s.ID] {
					link(from, kind, s)
				}
			}
		}
		linkDefiners(implements, hunk.Implements)
		linkDefiners(uses, hunk.Uses)
		for _, s := range hunk.Defines {
			if i := slices.Index(definers[s.ID], h); i > 0 {
				link(definers[s.ID][i-1], shares, s)
			}
		}
	}
	return g
}

// isRanked reports whether the index knows anything that places a hunk.
func (g *graph) isRanked(h int) bool { return len(g.hunks[h].Defines)+len(g.before[h]) > 0 }

// groups returns the sets of linked hunks: larger ones first, then those that reach further.
func (g *graph) groups() [][]int {
	type group struct {
		members []int
		reach   int
		code    int // 1 if any member is not a test
	}
	var groups []group
	seen := make([]bool, len(g.hunks))
	for start := range g.hunks {
		if seen[start] || !g.isRanked(start) {
			continue
		}
		found := group{members: []int{start}}
		counted := map[string]bool{}
		seen[start] = true
		for i := 0; i < len(found.members); i++ {
			h := found.members[i]
			for _, e := range slices.Concat(g.before[h], g.after[h]) {
				if !seen[e.hunk] {
					seen[e.hunk] = true
					found.members = append(found.members, e.hunk)
				}
			}
			for _, s := range g.hunks[h].Defines {
				if !counted[s.ID] {
					counted[s.ID] = true
					found.reach += s.Reach
				}
			}
			if !g.hunks[h].Test {
				found.code = 1
			}
		}
		slices.Sort(found.members)
		groups = append(groups, found)
	}
	slices.SortStableFunc(groups, func(a, b group) int {
		return cmp.Or(len(b.members)-len(a.members), b.reach-a.reach, b.code-a.code)
	})
	all := make([][]int, len(groups))
	for i, found := range groups {
		all[i] = found.members
	}
	return all
}

// steps sorts a group so that nothing precedes what it needs. Of what could come
// next it prefers code to tests, and then the file that is being read.
func (g *graph) steps(group []int) (steps [][]int) {
	cycles, cycleOf := g.cycles(group)
	waiting := make([]int, len(cycles)) // for each cycle, the edges into it from those that are not yet placed
	forEachDependent := func(c int, visit func(next int)) {
		for _, h := range cycles[c] {
			for _, e := range g.after[h] {
				if e.kind != shares && cycleOf[e.hunk] != c {
					visit(cycleOf[e.hunk])
				}
			}
		}
	}
	for c := range cycles {
		forEachDependent(c, func(next int) { waiting[next]++ })
	}
	var ready []int
	for c := range cycles {
		if waiting[c] == 0 {
			ready = append(ready, c)
		}
	}
	file := ""
	for len(ready) > 0 {
		cost := func(c int) (n int) {
			first := &g.hunks[cycles[c][0]]
			if first.Test {
				n = 2
			}
			if first.File != file {
				n++
			}
			return n
		}
		c := slices.MinFunc(ready, func(a, b int) int { return cmp.Or(cost(a)-cost(b), cycles[a][0]-cycles[b][0]) })
		ready = slices.DeleteFunc(ready, func(other int) bool { return other == c })
		steps = g.appendStep(steps, cycles[c])
		file = g.hunks[cycles[c][0]].File
		forEachDependent(c, func(next int) {
			waiting[next]--
			if waiting[next] == 0 {
				ready = append(ready, next)
			}
		})
	}
	return steps
}

// cycles finds the sets of hunks that use each other, by Tarjan's algorithm.
func (g *graph) cycles(group []int) (cycles [][]int, cycleOf map[int]int) {
	cycleOf = map[int]int{}
	found := map[int]int{} // when each hunk was first visited, counted from 1
	var stack []int
	var visit func(h int) int
	visit = func(h int) int {
		found[h] = len(found) + 1
		low := found[h]
		base := len(stack)
		stack = append(stack, h)
		for _, e := range g.after[h] {
			_, done := cycleOf[e.hunk]
			switch {
			case e.kind == shares || done:
			case found[e.hunk] == 0:
				low = min(low, visit(e.hunk))
			default:
				low = min(low, found[e.hunk])
			}
		}
		if low == found[h] {
			for _, member := range stack[base:] {
				cycleOf[member] = len(cycles)
			}
			cycles = append(cycles, slices.Sorted(slices.Values(stack[base:])))
			stack = stack[:base]
		}
		return low
	}
	for _, h := range group {
		if found[h] == 0 {
			visit(h)
		}
	}
	return cycles, cycleOf
}
