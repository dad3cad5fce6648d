package config

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestTheManualListsEveryKeyAndItsExampleLoads(t *testing.T) {
	page, err := os.ReadFile("../../../docs/config.md")
	if err != nil {
		t.Fatal(err)
	}
	for key := range (&loader{Config: defaults()}).keys() {
		if !regexp.MustCompile(`(?m)^\|[^|]*` + "`" + key + "`").Match(page) {
			t.Errorf("docs/config.md has no row for %s", key)
		}
	}
	_, example, _ := strings.Cut(string(page), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	if c, err := load(example); err != nil || c.Profile == "" {
		t.Errorf("the example: %v", err)
	}
}
