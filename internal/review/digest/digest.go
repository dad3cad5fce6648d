// Package digest identifies texts. Stored reports and answers hold its results, so
// they must never change.
package digest

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
)

// Long returns a digest that is long enough that no author can find two texts with the same one.
func Long(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(h, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(h.Sum(nil)[:16])
}

// Short is the first half of [Long].
func Short(parts ...string) string { return Long(parts...)[:16] }

// Unnumbered drops the numbers that lead a text's lines, so that code which only moved
// has the same digest.
func Unnumbered(text string) string {
	var b strings.Builder
	b.Grow(len(text))
	for line := range strings.Lines(text) {
		b.WriteString(strings.TrimLeft(line, "0123456789"))
	}
	return b.String()
}
