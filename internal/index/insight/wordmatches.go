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

// A wordMatch is a line that has some of the words of the edits.
type wordMatch struct {
	line  int
	worth float64
	word  string // the one that is worth most
}

// offerWordMatches offers the code around the best of those lines.
func (g *collector) offerWordMatches() {
	const most, margin, longestWhole = 8, 9, 45
	src := g.file.head
	var taken []int
	for _, e := range g.file.findWordMatches(g.names) {
		if len(taken) == most {
			return
		}
		if slices.ContainsFunc(taken, func(line int) bool { return max(line-e.line, e.line-line) <= margin }) {
			continue
		}
		taken = append(taken, e.line)
		what := "also has " + e.word
		f := src.function(e.line)
		switch {
		case f.Def == nil:
			lines := src.withShortComments(between(e.line-margin, e.line+margin))
			g.offer(src.path, show(src.path, what, lines, src.line), e.worth, false)
		case f.End-f.Start <= longestWhole && !g.offered[f.Def]:
			g.offerBody(f, what, e.worth)
		default:
			g.offer(src.path, src.showAround(e.line, margin, what), e.worth, false)
		}
	}
}

// findWordMatches returns the best first. A word's worth is shared between the lines that have it.
func (e *editedFile) findWordMatches(known *nameSearch) []wordMatch {
	const shortestWord, mostLines = 5, 16
	worth := e.worthOfEditedNames()
	lines := map[string][]int{}
	for i, code := range e.head.withoutComments {
		for m := range mentions(code) {
			n := i + 1
			have := lines[m.word]
			isRecorded := len(have) > 0 && have[len(have)-1] == n
			if len(m.word) >= shortestWord && worth[m.word] > 0 && !e.shows(n) && !isRecorded {
				lines[m.word] = append(have, n)
			}
		}
	}
	byLine := map[int]wordMatch{}
	for _, word := range slices.Sorted(maps.Keys(lines)) {
		if len(lines[word]) > mostLines || slices.Contains(keywords, word) {
			continue
		}
		share := worthWordMatch * worth[word] * known.rarity(word) * repeatDiscount(len(lines[word])-1)
		for _, n := range lines[word] {
			if e.inShortBlock(n) || imports.MatchString(e.head.code(n)) {
				continue
			}
			match := byLine[n]
			if share > match.worth {
				match.word = word
			}
			byLine[n] = wordMatch{n, min(match.worth+share, worthWordMatch), match.word}
		}
	}
	bestFirst := func(a, b wordMatch) int { return cmp.Or(cmp.Compare(b.worth, a.worth), a.line-b.line) }
	return slices.SortedFunc(maps.Values(byLine), bestFirst)
}

// inShortBlock reports whether a line is in a block that the diff shows whole.
func (e *editedFile) inShortBlock(line int) bool {
	i, _ := slices.BinarySearchFunc(e.blocks, line, func(b block, line int) int { return cmp.Compare(b.last, line) })
	return i < len(e.blocks) && e.blocks[i].first <= line && e.blocks[i].last-e.blocks[i].first < longFunction
}
