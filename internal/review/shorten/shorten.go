// Package shorten cuts texts and lists to length, and shows that it did.
package shorten

import (
	"fmt"
	"strings"
)

// Text cuts text to about n bytes.
func Text(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return strings.ToValidUTF8(text[:n], "") + "…"
}

// List names the first few of some things.
func List(names []string) string {
	const most = 10
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
