package order

import (
	"cmp"
	"fmt"
	"slices"
)

// reason says what placed a hunk. above is the hunks before it in its step.
func (g *graph) reason(h int, step, above []int) string {
	hunk := g.hunks[h]
	where := func(other int) string {
		switch {
		case step[other] != step[h]:
			return fmt.Sprint("in step ", step[other])
		case slices.Contains(above, other):
			return "above"
		}
		return "below"
	}
	needs := func(edges []edge) []edge {
		return slices.DeleteFunc(slices.Clone(edges), func(e edge) bool { return e.kind == shares })
	}
	if before := needs(g.before[h]); len(before) > 0 {
		// What it implements comes before what it uses. Among those, the latest is the one that decided its place.
		e := slices.MaxFunc(before, func(a, b edge) int { return cmp.Or(int(b.kind-a.kind), step[a.hunk]-step[b.hunk]) })
		verb := "uses"
		at := where(e.hunk)
		if e.kind == implements {
			verb = "implements"
		} else if hunk.Test && !g.hunks[e.hunk].Test {
			verb = "tests"
		}
		if at == "below" {
			at += "; each needs the other"
		}
		return fmt.Sprintf("%s %s, defined %s", verb, e.symbol.Name, at)
	}
	if after := needs(g.after[h]); len(after) > 0 {
		e := slices.MinFunc(after, func(a, b edge) int { return step[a.hunk] - step[b.hunk] })
		verb := "used"
		if e.kind == implements {
			verb = "implemented"
		}
		return fmt.Sprintf("defines %s, %s %s", e.symbol.Name, verb, where(e.hunk))
	}
	if others := slices.Concat(g.before[h], g.after[h]); len(others) > 0 {
		return fmt.Sprintf("changes %s, as does a hunk %s", others[0].symbol.Name, where(others[0].hunk))
	}
	if len(hunk.Defines) > 0 {
		return fmt.Sprintf("defines %s, which no other hunk uses", hunk.Defines[0].Name)
	}
	return "it defines and uses no changed symbol"
}
