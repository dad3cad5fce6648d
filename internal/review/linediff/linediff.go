// Package linediff compares two texts line by line, as git diff does.
package linediff

import (
	"bytes"
	"slices"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/lensgate/lensgate/diff"
)

const contextLines = 3

// Hunks returns what turns one text into another. With replace, no line is kept.
func Hunks(before, after []byte, replace bool) (hunks []diff.Hunk) {
	c := comparison{olds: slices.Collect(bytes.Lines(before)), news: slices.Collect(bytes.Lines(after))}
	c.keptOld, c.keptNew = make([]bool, len(c.olds)), make([]bool, len(c.news))
	if !replace {
		markCommon(c.olds, c.news, c.keptOld, c.keptNew)
	}
	i, j := 0, 0
	for {
		skipped := 0
		for c.isUnchanged(i, j) {
			i, j = i+1, j+1
			skipped++
		}
		if i == len(c.olds) && j == len(c.news) {
			return hunks
		}
		leading := min(skipped, contextLines)
		i, j = i-leading, j-leading
		endOld, endNew := c.hunkEnd(i, j)
		hunks = append(hunks, c.hunk(i, j, endOld, endNew))
		i, j = endOld, endNew
	}
}

// A comparison is the lines of two texts, with those marked that both keep.
// In its methods, i is an index of the old lines and j of the new.
type comparison struct {
	olds, news       [][]byte
	keptOld, keptNew []bool
}

func (c *comparison) isUnchanged(i, j int) bool {
	return i < len(c.olds) && j < len(c.news) && c.keptOld[i] && c.keptNew[j]
}

// hunkEnd returns the end of the hunk that starts at i and j. A hunk runs on until
// more unchanged lines follow than two contexts would show.
func (c *comparison) hunkEnd(i, j int) (endOld, endNew int) {
	unchanged := 0 // lines since the last changed one
	for (i < len(c.olds) || j < len(c.news)) && unchanged <= 2*contextLines {
		switch {
		case c.isUnchanged(i, j):
			i, j = i+1, j+1
			unchanged++
		case i < len(c.olds) && !c.keptOld[i]:
			i++
			unchanged = 0
		default:
			j++
			unchanged = 0
		}
	}
	surplus := max(unchanged-contextLines, 0)
	return i - surplus, j - surplus
}

func (c *comparison) hunk(i, j, endOld, endNew int) diff.Hunk {
	h := diff.Hunk{OldStart: min(i+1, endOld), NewStart: min(j+1, endNew), Section: enclosing(c.olds[:i])}
	b := &strings.Builder{}
	for i < endOld || j < endNew {
		switch {
		case c.isUnchanged(i, j):
			writeLine(b, ' ', c.olds[i])
			i, j = i+1, j+1
		case i < endOld && !c.keptOld[i]:
			writeLine(b, '-', c.olds[i])
			i++
		default:
			writeLine(b, '+', c.news[j])
			j++
		}
	}
	h.Body = b.String()
	return h
}

func writeLine(b *strings.Builder, marker byte, line []byte) {
	b.WriteByte(marker)
	b.Write(bytes.TrimSuffix(line, []byte("\n")))
	b.WriteByte('\n')
}

// enclosing guesses the declaration above a hunk: the last line to start with a letter.
func enclosing(above [][]byte) string {
	const reach, longest = 2000, 80
	for _, line := range slices.Backward(above[max(len(above)-reach, 0):]) {
		first := line[0]
		isLetter := 'a' <= first && first <= 'z' || 'A' <= first && first <= 'Z'
		if isLetter || first == '_' || first == '$' {
			return string(bytes.TrimSpace(line[:min(len(line), longest)]))
		}
	}
	return ""
}

// markCommon marks a longest common subsequence of lines. Lines that only one side
// has are left out of the search, which makes a rewritten file cheap.
func markCommon(olds, news [][]byte, keptOld, keptNew []bool) {
	// The library compares runes, so each line that both sides have gets a rune of its own. 0 means that it has none.
	symbols := make(map[string]rune, len(olds))
	var last rune
	for _, line := range olds {
		symbols[string(line)] = 0
	}
	var a, b []rune
	var oldAt, newAt []int // the line that each rune of a and b stands for
	for j, line := range news {
		symbol, shared := symbols[string(line)]
		if shared && symbol == 0 && last < utf8.MaxRune {
			last++
			for utf16.IsSurrogate(last) {
				last++
			}
			symbol = last
			symbols[string(line)] = symbol
		}
		if symbol != 0 {
			b, newAt = append(b, symbol), append(newAt, j)
		}
	}
	for i, line := range olds {
		if symbol := symbols[string(line)]; symbol != 0 {
			a, oldAt = append(a, symbol), append(oldAt, i)
		}
	}

	const exactUpTo = 30_000 // lines; the search is quadratic at worst
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0
	if len(a)+len(b) > exactUpTo {
		differ.DiffTimeout = 5 * time.Second // after which it settles for a longer diff
	}
	for _, d := range differ.DiffMainRunes(a, b, false) {
		for range utf8.RuneCountInString(d.Text) {
			if d.Type == diffmatchpatch.DiffEqual {
				keptOld[oldAt[0]], keptNew[newAt[0]] = true, true
			}
			if d.Type != diffmatchpatch.DiffInsert {
				oldAt = oldAt[1:]
			}
			if d.Type != diffmatchpatch.DiffDelete {
				newAt = newAt[1:]
			}
		}
	}
}
