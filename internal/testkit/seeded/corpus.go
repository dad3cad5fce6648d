package seeded

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// Corpus gives a fuzz target its examples, and the same few hundred mutations of them
// on every run. So go test is a short seeded fuzz run, and go test -fuzz goes further.
func Corpus(f *testing.F, examples ...string) {
	const mutations = 300
	oddTokens := strings.Split("\n|\r\n|\x00|\xff|\t|-1|0|99999999999999999999|null|[]|{}|\"|\\|:|,|*|&a|@@|```|<|\u202e", "|")
	random := rand.New(rand.NewPCG(1, 1))
	for _, example := range examples {
		f.Add(example)
	}
	for range mutations {
		text := examples[random.IntN(len(examples))]
		for range 1 + random.IntN(3) {
			from := random.IntN(len(text) + 1)
			to := min(from+random.IntN(12), len(text))
			other := examples[random.IntN(len(examples))]
			start := random.IntN(len(other) + 1)
			replacements := []string{
				"",
				oddTokens[random.IntN(len(oddTokens))],
				other[start:min(start+20, len(other))],
				text[from:to] + text[from:to],
			}
			text = text[:from] + replacements[random.IntN(len(replacements))] + text[to:]
		}
		f.Add(text)
	}
}
