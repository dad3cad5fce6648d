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
	olds, news := slices.Collect(bytes.Lines(before)), slices.Collect(bytes.Lines(after))
	keptOld, keptNew := make([]bool, len(olds)), make([]bool, len(news))
	if !replace {
		markCommon(olds, news, keptOld, keptNew)
	}
	same := func(i, j int) bool { return i < len(olds) && j < len(news) && keptOld[i] && keptNew[j] }

	for i, j := 0, 0; ; {
		skipped := 0
		for ; same(i, j); i, j = i+1, j+1 {
			skipped++
		}
		if i == len(olds) && j == len(news) {
			return hunks
		}
		i, j = i-min(skipped, contextLines), j-min(skipped, contextLines)

		// A hunk runs on until more unchanged lines follow than two contexts would show.
		endOld, endNew, quiet := i, j, 0
		for (endOld < len(olds) || endNew < len(news)) && quiet <= 2*contextLines {
			switch {
			case same(endOld, endNew):
				endOld, endNew, quiet = endOld+1, endNew+1, quiet+1
			case endOld < len(olds) && !keptOld[endOld]:
				endOld, quiet = endOld+1, 0
			default:
				endNew, quiet = endNew+1, 0
			}
		}
		endOld, endNew = endOld-max(quiet-contextLines, 0), endNew-max(quiet-contextLines, 0)

		h := diff.Hunk{OldStart: min(i+1, endOld), NewStart: min(j+1, endNew), Section: enclosing(olds[:i])}
		b := &strings.Builder{}
		for i < endOld || j < endNew {
			switch {
			case same(i, j):
				writeLine(b, ' ', olds[i])
				i, j = i+1, j+1
			case i < endOld && !keptOld[i]:
				writeLine(b, '-', olds[i])
				i++
			default:
				writeLine(b, '+', news[j])
				j++
			}
		}
		h.Body = b.String()
		hunks = append(hunks, h)
	}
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
		if c := line[0] | ' '; 'a' <= c && c <= 'z' || line[0] == '_' || line[0] == '$' {
			return string(bytes.TrimSpace(line[:min(len(line), longest)]))
		}
	}
	return ""
}

// markCommon marks a longest common subsequence of lines. Lines that only one side
// has are left out of the search, which makes a rewritten file cheap.
func markCommon(olds, news [][]byte, keptOld, keptNew []bool) {
	symbols, next := make(map[string]rune, len(olds)), rune(0)
	for _, line := range olds {
		symbols[string(line)] = 0
	}
	var a, b []rune
	var oldAt, newAt []int
	for j, line := range news {
		symbol, shared := symbols[string(line)]
		if shared && symbol == 0 && next < utf8.MaxRune {
			for next++; utf16.IsSurrogate(next); {
				next++
			}
			symbol, symbols[string(line)] = next, next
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
	if differ.DiffTimeout = 0; len(a)+len(b) > exactUpTo {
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
