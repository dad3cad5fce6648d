package app

import (
	"slices"
	"testing"

	"github.com/lensgate/lensgate/internal/forge"
)

func TestEverySitesTokenIsKeptFromCommands(t *testing.T) {
	for _, site := range knownSites(nil) {
		if name := site.Prefix + "_TOKEN"; !slices.Contains(forge.TokenVariables(), name) {
			t.Errorf("forge.TokenVariables lacks %s, so a fix or a test command would inherit it", name)
		}
	}
}
