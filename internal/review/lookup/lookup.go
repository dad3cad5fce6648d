// Package lookup runs what a lens or a second check asks to see, within the limits that they share.
package lookup

import (
	"fmt"
	"strings"

	"github.com/lensgate/lensgate/internal/review/calls"
	"github.com/lensgate/lensgate/internal/review/evidence"
	"github.com/lensgate/lensgate/lenses"
)

const (
	// MostRounds is how many times a model may look before it must answer.
	MostRounds = 3
	mostAtOnce = 4

	// RoundTokens allows for a request to look, and for the words that go around its results.
	RoundTokens = 400
	// leastResults is the fewest tokens of results that are worth another turn.
	leastResults = 300
)

// HasRoom reports whether a prompt of some size leaves room in its call for a round of lookups.
func HasRoom(sizer calls.Sizer, tokens int) bool {
	return sizer.Budget()-tokens-RoundTokens >= leastResults
}

// MostTokens is the room for the results of one round, such that a whole conversation fits one call.
func MostTokens(sizer calls.Sizer) int { return sizer.Budget() / (MostRounds + 1) }

// Run returns the lookups of one round that it ran, and their results, in about room tokens at most.
func Run(code *evidence.Code, sizer calls.Sizer, asked []lenses.Lookup, room int) (ran []lenses.Lookup, results []string) {
	ran = asked[:min(len(asked), mostAtOnce)]
	for _, l := range ran {
		results = append(results, cut(sizer, code.LookUp(l), min(room/len(ran), mostForOne(sizer))))
	}
	if len(asked) > len(ran) {
		results = append(results, fmt.Sprintf("(Only the first %d lookups were run.)", len(ran)))
	}
	return ran, results
}

// Fit cuts a text to the size of one lookup's result.
func Fit(sizer calls.Sizer, text string) string { return cut(sizer, text, mostForOne(sizer)) }

func mostForOne(sizer calls.Sizer) int { return MostTokens(sizer) / mostAtOnce }

// cut shortens a text to some tokens, at the end of a line.
func cut(sizer calls.Sizer, text string, tokens int) string {
	end := 0
	for line := range strings.Lines(text) {
		tokens -= sizer.Count(line)
		if tokens < 0 {
			return text[:end] + "(Cut here.)\n"
		}
		end += len(line)
	}
	return text
}
