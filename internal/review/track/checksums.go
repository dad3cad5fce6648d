package track

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"sort"
)

// checksums is a set of texts, kept as their sorted checksums. Those are short because the set
// is stored with every report.
type checksums []byte

const sumSize = 4

func sumOf(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return sum[:sumSize]
}

func newChecksums(texts []string) checksums {
	all := make([][]byte, len(texts))
	for i, text := range texts {
		all[i] = sumOf(text)
	}
	slices.SortFunc(all, bytes.Compare)
	return slices.Concat(slices.CompactFunc(all, bytes.Equal)...)
}

func (s checksums) len() int { return len(s) / sumSize }

func (s checksums) at(i int) []byte { return s[i*sumSize : (i+1)*sumSize] }

func (s checksums) has(text string) bool { return s.hasSum(sumOf(text)) }

func (s checksums) hasSum(sum []byte) bool {
	_, found := sort.Find(s.len(), func(i int) int { return bytes.Compare(sum, s.at(i)) })
	return found
}

// with returns the set with one more member.
func (s checksums) with(text string) checksums {
	sum := sumOf(text)
	i, found := sort.Find(s.len(), func(i int) int { return bytes.Compare(sum, s.at(i)) })
	if found {
		return s
	}
	return slices.Concat(s[:i*sumSize], sum, s[i*sumSize:])
}

// without returns the members that other lacks.
func (s checksums) without(other checksums) (rest checksums) {
	for i := range s.len() {
		if !other.hasSum(s.at(i)) {
			rest = append(rest, s.at(i)...)
		}
	}
	return rest
}

// shared counts the members that other has too.
func (s checksums) shared(other checksums) int { return s.len() - s.without(other).len() }
