package insight

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// This file gathers the other places in a changed file that have the rare words of
// its edits. It needs no index, so it serves every language, and local names too.

// keywords are long enough to pass for names, in one language or another.
var keywords = strings.Fields(`abstract assert async await break catch class const continue default defer error except export
	extends false final finally float foreach function import instanceof interface match private protected public raise range
	return sizeof static string struct super switch throw typeof undefined unless unsigned while yield False`)

// An echo is a place that has some of the words of the edits.
type echo struct {
	line  int
	worth float64
	word  string // the one that is worth most
}

// echoes offers the code around the best of those places.
func (g *gathering) echoes() {
	const most, margin, longestWhole = 8, 9, 45
	src := g.file.head
	var taken []int
	for _, e := range g.file.findEchoes(g.names) {
		if len(taken) == most {
			return
		}
		if slices.ContainsFunc(taken, func(line int) bool { return max(line-e.line, e.line-line) <= margin }) {
			continue
		}
		taken = append(taken, e.line)
		what := "also has " + e.word
		switch f := src.function(e.line); {
		case f.Def == nil:
			g.offer(src.path, show(src.path, what, src.withShortComments(between(e.line-margin, e.line+margin)), src.line), e.worth, false)
		case f.End-f.Start <= longestWhole && !g.offered[f.Def]:
			g.offerBody(f, what, e.worth)
		default:
			g.offer(src.path, src.showAround(e.line, margin, what), e.worth, false)
		}
	}
}

// findEchoes returns the best first. A word's worth is shared between the lines that have it.
func (e *edited) findEchoes(known *names) []echo {
	const shortestWord, mostLines = 5, 16
	worth := e.worthOfEditedNames()
	lines := map[string][]int{}
	for i, code := range e.head.bare {
		for m := range mentions(code) {
			have := lines[m.word]
			if len(m.word) >= shortestWord && worth[m.word] > 0 && !e.shows(i+1) && !slices.Contains(have[max(len(have)-1, 0):], i+1) {
				lines[m.word] = append(have, i+1)
			}
		}
	}
	byLine := map[int]echo{}
	for _, word := range slices.Sorted(maps.Keys(lines)) {
		if len(lines[word]) > mostLines || slices.Contains(keywords, word) {
			continue
		}
		share := worthEcho * worth[word] * known.rarity(word) * fading(len(lines[word])-1)
		for _, n := range lines[word] {
			if e.inShortBlock(n) || imports.MatchString(e.head.code(n)) {
				continue
			}
			known := byLine[n]
			if share > known.worth {
				known.word = word
			}
			byLine[n] = echo{n, min(known.worth+share, worthEcho), known.word}
		}
	}
	return slices.SortedFunc(maps.Values(byLine), func(a, b echo) int { return cmp.Or(cmp.Compare(b.worth, a.worth), a.line-b.line) })
}

// inShortBlock reports whether a line is in a block that the diff shows whole.
func (e *edited) inShortBlock(line int) bool {
	i, _ := slices.BinarySearchFunc(e.blocks, line, func(b block, line int) int { return cmp.Compare(b.last, line) })
	return i < len(e.blocks) && e.blocks[i].first <= line && e.blocks[i].last-e.blocks[i].first < longFunction
}
