package config

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/review/regions"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

const cleanWalkthrough = `groups:
  - title: The retry path 🙂
    tier: core
    files: [src/retry/, "*.go"]
    snippets: [docs/a.md:3-9]
`

func walk(text string) string {
	groups, err := Walkthrough(File{Name: "w.yml", Data: []byte(text)})
	if err == nil {
		groups, _, err = regions.Resolve(groups, []string{"a.go", "docs/a.md", "src/b.go", "src/retry/c.go"})
	}
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(groups[0].ID, groups[0].Tier, groups[0].Files, groups[0].Snippets)
}

func TestAWalkthroughIsTheSameHoweverItIsTyped(t *testing.T) {
	change := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanWalkthrough) }
	for _, text := range []string{
		cleanWalkthrough, "\uFEFF" + change("\n", "\r\n"), "```yaml\n" + cleanWalkthrough + "```\n", change("groups:\n", ""),
		change("title", "Title", "core", "Core"), change("src/retry/", `.\src\retry`), change("src/retry/", "/src/retry/**"), change(`[src/retry/, "*.go"]`, "src/retry, *.go"),
		change("docs/a.md:3-9", "'docs/a.md#L3-L9'"), change("docs/a.md:3-9", "{file: docs/a.md, lines: [3, 9]}"), change("docs/a.md:3-9", "{path: ./docs/a.md, start: 3, end: 9}"),
		"{\n\t\"groups\": [{\"title\": \"The retry path \\ud83d\\ude42\", \"tier\": \"core\",\n\t\t\"files\": [\"src\\/retry\", \"*.go\"], \"snippets\": [\"docs/a.md:3-9\"]}]}",
	} {
		assert.Equal(t, text, walk(text), "the-retry-pathcore[src/retry/c.go a.go docs/a.md] [{docs/a.md 3 9 }]")
	}
}

func TestAMistakeInAWalkthroughIsNamedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      `w.yml:1: want "groups:"`,
		"group:\n- title: A":                    `w.yml:1:1: unknown key "group"; choose from groups`,
		"- title: A\n  tier: main":              `w.yml:2:9: tier: unknown tier "main"; choose from core, tests`,
		"- title: A\n  files: [*.go]":           `w.yml:2: not valid YAML`,
		"- files: [a.go]":                       "w.yml:1:3: a group needs a title",
		"- title: A":                            `w.yml:1:3: the group "A" needs files`,
		"- {title: A, snippets: ['a.go:9-3']}":  "w.yml:1:25: a snippet needs",
		"- {title: A, snippets: ['b.go:3']}":    "w.yml:1: a snippet of \"A\" is in b.go, which is not a changed file",
		"- {title: Other changes, files: a.go}": "is kept for",
		"- {title: A b, files: a.go}\n- {title: a-B, files: docs}":  `w.yml:2: the titles "A b" and "a-B" give one id`,
		"- {title: A, files: src}\n- {title: B, files: ['**/c.*']}": `w.yml:2: both "A" and "B" claim src/retry/c.go`,
	} {
		assert.Contains(t, walk(text), want)
	}
}

func TestADescriptionsWalkthroughIsFoundAmongItsOtherBlocks(t *testing.T) {
	const other = "Text.\r\n```yaml\ngroups:\n- name: alerts\n```\n````md\n```lensgate\n```\n````\n"
	_, found := WalkthroughIn(other)
	assert.Equal(t, "found in other blocks", found, false)
	file, _ := WalkthroughIn(other + "~~~lensgate\n- title: A\n~~~")
	assert.Contains(t, walk(string(file.Data)), "w.yml:11:3")
	file, _ = WalkthroughIn(other + "```yaml\n" + cleanWalkthrough + "```")
	assert.Contains(t, walk(string(file.Data)), "the-retry-path")
}

func FuzzWalkthrough(f *testing.F) {
	seeded.Corpus(f,
		cleanWalkthrough,
		"```lensgate\n[{\"title\": \"a\", \"snippets\": {\"file\": \"a.go\", \"lines\": \"1\"}, \"summary\": [\"x\"]}]\n```",
	)
	f.Fuzz(func(t *testing.T, text string) {
		file, _ := WalkthroughIn(text)
		for _, result := range []string{walk(text), walk(string(file.Data))} {
			if !strings.HasPrefix(result, "w.yml") && !strings.Contains(result, "past the cap") && !strings.HasSuffix(result, "]") {
				t.Errorf("neither groups nor an error that says where: %s", result)
			}
		}
	})
}
