package pipeline

import (
	"cmp"
	"slices"
	"strings"
)

// maskedSecret is explained to the model in the lenses' instructions.
const maskedSecret = "[MASKED-SECRET]"

// masker replaces each secret wherever it occurs, not only where it was found.
func masker(secrets []string) *strings.Replacer {
	// Longest first, so that a secret which starts with another goes whole.
	secrets = slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	var pairs []string
	for _, secret := range slices.Compact(secrets) {
		pairs = append(pairs, secret, maskedSecret)
	}
	return strings.NewReplacer(pairs...)
}

// scanAndMask is for text from outside the diff, which may hold secrets of its own.
func (p *Plan) scanAndMask(text string) string {
	return p.mask.Replace(masker(p.req.Rules.Secrets(text)).Replace(text))
}
