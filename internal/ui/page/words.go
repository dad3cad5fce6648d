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
		pairUp(rows[i:end], firstAdded-i)
		i = max(end, i+1)
	}
}

// pairUp gives each deleted row of one edit the most alike of the next few added rows, and keeps their order.
func pairUp(rows []Row, firstAdded int) {
	const lookahead, leastAlike = 8, 0.5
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
		best, most := 0, 0.0
		for added := next; added < min(next+lookahead, len(rows)); added++ {
			if alike := likeness(words[old], words[added]); alike > most {
				best, most = added, alike
			}
		}
		// A row that fits one of the next deleted rows better is left for that.
		for later := old + 1; later < min(old+lookahead, firstAdded) && most >= leastAlike; later++ {
			if likeness(words[later], words[best]) > most {
				most = 0
			}
		}
		if most >= leastAlike {
			rows[old].partner = best - old
			rows[old].changed, rows[best].changed = differences(words[old], words[best])
			next = best + 1
		}
	}
}

// likeness is the share of two lines' text, from 0 to 1, that is in words which both have. Spaces do not count.
func likeness(a, b []string) float64 {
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
	spell := func(words []string) (spelt []rune) {
		for _, w := range words {
			if letters[w] == 0 {
				letters[w] = rune(len(letters) + 1)
			}
			spelt = append(spelt, letters[w])
		}
		return spelt
	}
	old, now := wordMarker{words: before}, wordMarker{words: after}
	for _, d := range diffmatchpatch.New().DiffMainRunes(spell(before), spell(after), false) {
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

func (m *wordMarker) take(count int, isChanged bool) {
	start := m.at
	for _, w := range m.words[:count] {
		m.at += len(w)
	}
	m.words = m.words[count:]
	last := len(m.changed) - 1
	switch {
	case !isChanged:
	case last >= 0 && start-m.changed[last].end <= 1: // One space or stop between two changes is only noise.
		m.changed[last].end = m.at
	default:
		m.changed = append(m.changed, span{start, m.at})
	}
}
