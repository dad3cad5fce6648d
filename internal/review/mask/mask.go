// Package mask hides secrets in text.
package mask

import (
	"cmp"
	"slices"
	"strings"
)

// Mark stands for a secret. The lenses' instructions explain it to the model.
const Mark = "[MASKED-SECRET]"

// Of replaces each secret wherever it occurs, not only where it was found.
func Of(secrets []string) *strings.Replacer {
	// Longest first, so that a secret which starts with another goes whole.
	secrets = slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	var pairs []string
	for _, secret := range slices.Compact(secrets) {
		pairs = append(pairs, secret, Mark)
	}
	return strings.NewReplacer(pairs...)
}
