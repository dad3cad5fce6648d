// Package asserttest has the assertions that the tests of every door use.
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

// Eventually gives up after a time that only a hang would take.
func Eventually(condition func() bool) bool {
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if condition() {
			return true
		}
	}
	return false
}
