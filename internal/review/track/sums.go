package track

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"sort"
)

// sums is a small set of texts, as sorted checksums. It is short because it is stored
// with every report.
type sums []byte

const sumSize = 4

func sumOf(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return sum[:sumSize]
}

func newSums(texts []string) sums {
	all := make([][]byte, len(texts))
	for i, text := range texts {
		all[i] = sumOf(text)
	}
	slices.SortFunc(all, bytes.Compare)
	return slices.Concat(slices.CompactFunc(all, bytes.Equal)...)
}

func (s sums) len() int { return len(s) / sumSize }

func (s sums) at(i int) []byte { return s[i*sumSize : (i+1)*sumSize] }

func (s sums) has(text string) bool { return s.hasSum(sumOf(text)) }

func (s sums) hasSum(sum []byte) bool {
	_, found := sort.Find(s.len(), func(i int) int { return bytes.Compare(sum, s.at(i)) })
	return found
}

// without returns the members that other lacks.
func (s sums) without(other sums) (rest sums) {
	for i := range s.len() {
		if !other.hasSum(s.at(i)) {
			rest = append(rest, s.at(i)...)
		}
	}
	return rest
}

// shared counts the members that other has too.
func (s sums) shared(other sums) int { return s.len() - s.without(other).len() }
