package project

import (
	"io/fs"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

func TestAnImportIsAnAtSignInProse(t *testing.T) {
	for text, want := range map[string]string{
		"@a.md":                                     "a.md",
		"See @README, then (@docs/b.md).":           "README|docs/b.md",
		"# @a.md\n- **@b.md**\n> @c/__init__.md":    "a.md|b.md|c/__init__.md",
		`@my\ notes.md @a.md#naming`:                "my notes.md|a.md",
		"Write to bob@a.md or first_@b.md":          "",
		"`@a.md` and `` x @b.md ``":                 "",
		"```\n@a.md\n```\n~~~\n@b.md\n~~~\n@c.md":   "c.md",
		"Text.\n\n    @a.md\n\n<!-- @b.md -->\n@ .": "",
	} {
		assert.Equal(t, text, strings.Join(importsIn("CLAUDE.md", text), "|"), want)
	}
	assert.Equal(t, "imports in source code", len(importsIn("a.py", "@decorator\ndef f(): pass")), 0)
}

func FuzzNoImportLeavesTheRepository(f *testing.F) {
	seeded.Corpus(f, "@a.md @../../b.md `@c` @/etc/d\n```\n@~/e\n```\n* [@f\\ g](h) @./../..")
	f.Fuzz(func(t *testing.T, text string) {
		for _, written := range importsIn("docs/CLAUDE.md", text) {
			if file, inside := importTarget("docs/CLAUDE.md", written); inside && !fs.ValidPath(file) {
				t.Errorf("%q leads to %q", written, file)
			}
		}
	})
}
