// Package asserttest has the assertions that many packages' tests share.
package asserttest

import (
	"strings"
	"testing"
	"time"
)

// Equal reports a difference.
func Equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// Contains reports each word that text lacks.
func Contains(t testing.TB, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("missing %q in:\n%.9000s", word, text)
		}
	}
}

// Lacks reports each word that text has.
func Lacks(t testing.TB, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if strings.Contains(text, word) {
			t.Errorf("found %q in:\n%.9000s", word, text)
		}
	}
}

// Eventually waits for a condition, and reports whether it came true. It gives up after a time that only a hang would take.
func Eventually(condition func() bool) bool {
	deadline := time.Now().Add(2 * time.Minute)
	for time.Now().Before(deadline) {
		if condition() {
			return true
		}
		time.Sleep(10 * time.Millisecond)
	}
	return false
}
