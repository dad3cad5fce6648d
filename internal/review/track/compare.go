package track

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// This file compares a text with another version of it. A nil text is an empty one.

// code returns the lines that are neither blank nor comments.
func (x *text) code() []string {
	if x == nil {
		return nil
	}
	return codeIn(x.lines)
}

// linesNotIn returns the lines of code of which another version has fewer.
func (x *text) linesNotIn(other *text) (lines []string) {
	left := map[string]int{}
	for _, line := range other.code() {
		left[line]++
	}
	for _, line := range x.code() {
		left[line]--
		if left[line] < 0 {
			lines = append(lines, line)
		}
	}
	return lines
}

// pairTexts returns the lines of code from first to last, and each two of them that are
// neighbours, with their indentation. The ends of the file count as lines, so that an
// insertion there separates a pair too.
func (x *text) pairTexts(first, last int) (lines, pairs []string) {
	previous := ""
	hasPrevious := first <= 1
	for n := max(first, 1); n <= min(last, len(x.lines)); n++ {
		if !isCode(x.lines[n-1]) {
			continue
		}
		line := fmt.Sprint(x.indents[n-1], " ", x.lines[n-1])
		if hasPrevious {
			pairs = append(pairs, previous+"\n"+line)
		}
		lines = append(lines, x.lines[n-1])
		previous = line
		hasPrevious = true
	}
	if last >= len(x.lines) {
		pairs = append(pairs, previous+"\n")
	}
	return lines, pairs
}

func (x *text) pairs(first, last int) checksums {
	_, pairs := x.pairTexts(first, last)
	return newChecksums(pairs)
}

func (x *text) allPairs() checksums {
	if x == nil {
		return nil
	}
	if x.all == nil {
		x.all = x.pairs(1, len(x.lines))
	}
	return x.all
}

// linesOutside returns the lines of code that form a known pair with neither of their neighbours.
func (x *text) linesOutside(known checksums) (outside []string) {
	if x == nil {
		return nil
	}
	lines, pairs := x.pairTexts(1, len(x.lines))
	for i, line := range lines {
		if !slices.ContainsFunc(pairs[i:i+2], known.has) {
			outside = append(outside, line)
		}
	}
	return outside
}

var token = regexp.MustCompile(`[\pL\pN_]+|\S`)

func (x *text) tokenCounts() map[string]int {
	counts := map[string]int{}
	for _, found := range token.FindAllString(strings.Join(x.code(), "\n"), -1) {
		counts[found]++
	}
	return counts
}
