// Package mask hides secrets in text.
package mask

import (
	"cmp"
	"slices"
	"strings"
)

// Mark stands for a secret. The lenses' instructions explain it to the model.
const Mark = "[MASKED-SECRET]"

// Of returns a replacer that masks each secret wherever it occurs, not only where it was found.
func Of(secrets []string) *strings.Replacer {
	// Longest first, so that a secret which starts with a shorter one is masked whole.
	secrets = slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	var pairs []string
	for _, secret := range slices.Compact(secrets) {
		pairs = append(pairs, secret, Mark)
	}
	return strings.NewReplacer(pairs...)
}

// A Masker hides the secrets of one change.
type Masker struct {
	known *strings.Replacer
	find  func(text string) []string
}

// New returns a masker of the secrets in a diff. find returns those of any other text.
func New(known []string, find func(text string) []string) Masker { return Masker{Of(known), find} }

// Known masks the diff's secrets.
func (m Masker) Known(text string) string { return m.known.Replace(text) }

// Any masks the diff's secrets and any others that it finds. It is for text from outside the diff.
func (m Masker) Any(text string) string { return m.Known(Of(m.find(text)).Replace(text)) }

// Each is [Masker.Any] for many short texts, which it scans as one.
func (m Masker) Each(texts []*string) {
	var all strings.Builder
	for _, text := range texts {
		if *text != "" {
			all.WriteString(*text + "\n")
		}
	}
	own := Of(m.find(all.String()))
	for _, text := range texts {
		*text = m.Known(own.Replace(*text))
	}
}
