package learn

import (
	"fmt"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

func TestARuleIsForTheNarrowestPaths(t *testing.T) {
	for files, want := range map[string]string{
		"a/b/x.go a/b/x.go":       "[a/b/x.go]",
		"a/b/x.go a/b/c/y.go":     "[a/b/]",
		"a/b/x.go a/bc/y.go":      "[a/]",
		"a/x.go a/y.go b/c/z z.c": "[a/ b/c/z z.c]",
		"a/x b/x c/x d/x e/x":     "[]",
		"a/x`y a/x`y":             "[a/]",
		"/etc/x ../x":             "[]",
	} {
		var decisions []Decision
		for file := range strings.FieldsSeq(files) {
			decisions = append(decisions, Decision{File: file})
		}
		assert.Equal(t, files, fmt.Sprint(narrowestPaths(decisions)), want)
	}
}

func TestOnlyLikeFindingsOfOneLensAreGrouped(t *testing.T) {
	groups := groupAlike([]Decision{
		{Lens: "tests", Subject: "The retry loop has no test"},
		{Lens: "security", Subject: "SQL injection through the sort column"},
		{Lens: "security", Subject: "The cookie lacks the secure flag"},
		{Lens: "security", Subject: "Possible SQL injection in the report"},
		{Lens: "correctness", Subject: "SQL injection through the sort column"},
	})
	assert.Equal(t, "groups, and the largest", fmt.Sprint(len(groups), len(groups[0].decisions)), "4 2")
}

func TestARuleHidesNothingFromThePersonWhoCommitsIt(t *testing.T) {
	got := quoted("fine\U000E0162\U000E0041\u3164 \u2714\uFE0F")
	assert.Equal(t, "quoted", got, "`fine<U+E0162><U+E0041><U+3164> \u2714\uFE0F`")
}

// FuzzRule checks that whatever people wrote, a rule is one line that is known again when it is read back.
func FuzzRule(f *testing.F) {
	seeded.Corpus(f, "SQL is built from a string|db/a.go|a `constant`", "任意のコマンド|a b/c.go|- In `x/`, do not ask `y`\n\n# z", "::x||"+strings.Repeat("long ", 60))
	f.Fuzz(func(t *testing.T, text string) {
		parts := append(strings.SplitN(text, "|", 3), "", "")
		for _, kind := range []Kind{Waiver, Answer} {
			decisions := []Decision{{Kind: kind, Subject: parts[0], Reason: parts[2]}}
			if kind == Waiver {
				decisions[0].File = parts[1]
			}
			rule := propose(decisions).Rule
			assert.Lacks(t, rule, "\n", "\r", "\x00", "\u202e")
			rules := splitRules(rulesFile, heading+"\n\n- "+rule+"\n", func(string) bool { return true })
			assert.Equal(t, "not covered by "+rule, len(new(Result).setCoveredAside(&group{decisions: decisions}, rules)), 0)
		}
	})
}
