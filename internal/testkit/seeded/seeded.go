// Package seeded runs property tests with a fixed seed, so that they cannot flake.
package seeded

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// Check is [rapid.Check]. Pass -rapid.seed=N and -rapid.checks=N to go further.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	seed := flag.Lookup("rapid.seed")
	if seed.Value.String() == "0" {
		if err := seed.Value.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}
