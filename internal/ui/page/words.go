package page

import (
	"regexp"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// A span is some bytes of a line.
type span struct{ start, end int }

// Each space is a word of its own, so that only the part of an indent that was added or removed is marked.
var word = regexp.MustCompile(`[\pL\pM\pN_]+|\s|.`)

// markChangedWords finds the added row that each deleted row became, and the words in which the two differ.
func markChangedWords(rows []Row) {
	for i := 0; i < len(rows); {
		firstAdded, end := editAt(rows, i)
		pairRows(rows[i:end], firstAdded-i)
		i = max(end, i+1)
	}
}

// pairRows gives each deleted row of one edit the most similar of the next few added rows, and keeps their order.
func pairRows(rows []Row, firstAdded int) {
	const lookahead, minSimilarity = 8, 0.5
	if firstAdded == 0 || firstAdded == len(rows) {
		return
	}
	words := make([][]string, len(rows))
	for i, row := range rows {
		if len(row.text) <= longestLine {
			words[i] = word.FindAllString(row.text, -1)
		}
	}
	next := firstAdded
	for old := range firstAdded {
		best, bestScore := 0, 0.0
		for added := next; added < min(next+lookahead, len(rows)); added++ {
			score := similarity(words[old], words[added])
			if score > bestScore {
				best, bestScore = added, score
			}
		}
		// A row that fits one of the next deleted rows better is left for that.
		for later := old + 1; later < min(old+lookahead, firstAdded) && bestScore >= minSimilarity; later++ {
			if similarity(words[later], words[best]) > bestScore {
				bestScore = 0
			}
		}
		if bestScore >= minSimilarity {
			rows[old].partner = best - old
			rows[old].changed, rows[best].changed = differences(words[old], words[best])
			next = best + 1
		}
	}
}

// similarity is the share of two lines' text, from 0 to 1, that is in words which both have. Spaces do not count.
func similarity(a, b []string) float64 {
	unmatched := map[string]int{}
	shared, total := 0, 0
	for _, w := range a {
		unmatched[w]++
		total += len(strings.TrimSpace(w))
	}
	for _, w := range b {
		size := len(strings.TrimSpace(w))
		total += size
		if unmatched[w] > 0 {
			unmatched[w]--
			shared += 2 * size
		}
	}
	return float64(shared) / float64(max(total, 1))
}

// differences returns the parts of each line that the other lacks.
func differences(before, after []string) (deleted, added []span) {
	// The library compares characters, so each word is given one.
	letters := map[string]rune{}
	encode := func(words []string) (encoded []rune) {
		for _, w := range words {
			if letters[w] == 0 {
				letters[w] = rune(len(letters) + 1)
			}
			encoded = append(encoded, letters[w])
		}
		return encoded
	}
	old, now := wordMarker{words: before}, wordMarker{words: after}
	for _, d := range diffmatchpatch.New().DiffMainRunes(encode(before), encode(after), false) {
		count := len([]rune(d.Text))
		if d.Type != diffmatchpatch.DiffInsert {
			old.take(count, d.Type == diffmatchpatch.DiffDelete)
		}
		if d.Type != diffmatchpatch.DiffDelete {
			now.take(count, d.Type == diffmatchpatch.DiffInsert)
		}
	}
	return old.changed, now.changed
}

// A wordMarker walks a line's words, and notes where the changed ones are.
type wordMarker struct {
	words   []string
	at      int
	changed []span
}

// take moves past some words, and notes their bytes if they have changed.
func (m *wordMarker) take(count int, isChanged bool) {
	start := m.at
	for _, w := range m.words[:count] {
		m.at += len(w)
	}
	m.words = m.words[count:]
	last := len(m.changed) - 1
	switch {
	case !isChanged:
	case last >= 0 && start-m.changed[last].end <= 1: // Changes with one byte between them read better as one.
		m.changed[last].end = m.at
	default:
		m.changed = append(m.changed, span{start, m.at})
	}
}
