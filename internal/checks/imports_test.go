// Package checks tests the project as a whole: who may import whom, and what it promises.
package checks

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/lensgate/lensgate/"

// mayImport lists, for each package that is restricted, all of ours that it may
// depend on, directly or not.
var mayImport = map[string]string{
	"diff":     "",
	"report":   "",
	"batching": "",
	"gate":     "report",
	"lenses":   "diff report",
	"pipeline": "batching diff gate lenses report internal/index/language " + inReview(
		"abridge answers calls check collect decode digest evidence linediff linters lookup mask outcome plan price "+
			"project read remind rules shorten skip track typed"),
	"internal/review/track":      "diff lenses report " + inReview("digest shorten"),
	"internal/review/calls":      "batching report " + inReview("digest"),
	"internal/state/store":       "internal/state/cloud",
	"internal/forge":             "",
	"internal/forge/github":      "internal/forge",
	"internal/forge/gitea":       "diff internal/forge",
	"internal/forge/gitlab":      "internal/forge",
	"internal/testkit/forgetest": "internal/forge internal/testkit/asserttest",
	"internal/index/order":       "diff report",
	"internal/index/syntax":      "internal/index/language",
	"internal/index/symbols":     "diff internal/index/language internal/index/layout internal/index/syntax internal/review/typed",
	"internal/index/layout":      "internal/review/typed",
	"internal/review/rules":      "diff report",
	"internal/ui/render":         "diff report",
}

func inReview(names string) string { return strings.ReplaceAll(" "+names, " ", " internal/review/") }

func forTests(name string) bool {
	return strings.HasPrefix(name, "internal/testkit/")
}

func TestTheImportGraph(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		name := strings.TrimPrefix(fields[0], module)
		allowed, restricted := mayImport[name]
		if restricted {
			checked++
		}
		for _, dep := range fields[1:] {
			dep, ours := strings.CutPrefix(dep, module)
			switch {
			case ours && restricted && !slices.Contains(strings.Fields(allowed), dep):
				t.Errorf("%s depends on %s", name, dep)
			case ours && forTests(dep) && !forTests(name):
				t.Errorf("%s depends on %s, which is for tests", name, dep)
			}
		}
	}
	if checked != len(mayImport) {
		t.Errorf("found %d of %d packages", checked, len(mayImport))
	}
}

// Only app and the entry points choose a forge. All else goes through package forge.
func TestNoForgeIsKnownByNameBelowTheDoors(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		for _, name := range []string{"github", "gitlab", "gitea"} {
			if !strings.HasPrefix(fields[0], module+"internal/app") && slices.Contains(fields[1:], module+"internal/forge/"+name) {
				t.Errorf("%s imports the client of %s", fields[0], name)
			}
		}
	}
}
