package forge

import (
	"fmt"
	"testing"
	"unicode/utf8"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

func TestOnlyTheLinesThatOpenACommentAreCommands(t *testing.T) {
	for body, want := range map[string]string{
		"\uFEFF/Lensgate WAIVE ab12  safe\r\n\r\n/lensgate review\r\nThanks.\r\n/lensgate allow x": "[{waive ab12 safe} {review }]",
		"/lensgate ask\nWhy is\n\nthat so?":                        "[{ask Why is that so?}]",
		"/lensgate ask Would this do?\n/lensgate allow it is fine": "[{ask Would this do?} {allow it is fine}]",
		"/lensgate ask Would\n```\n/lensgate allow x\n```\ndo?":    "[{ask Would ``` /lensgate allow x ``` do?}]",
		"> /lensgate allow x":                                      "[]",
		"/lensgate":                                                "[{ }]",
	} {
		assert.Equal(t, body, fmt.Sprint(parseCommands(body)), want)
	}
}

func FuzzCommands(f *testing.F) {
	seeded.Corpus(f, "/lensgate waive ab12 größe\n/lensgate ask why\nnot?", "text\n/lensgate allow x")
	f.Fuzz(func(t *testing.T, body string) {
		for _, c := range parseCommands(body) {
			if len(c.Rest) > 1000 || !utf8.ValidString(c.Rest) {
				t.Errorf("read %+v", c)
			}
		}
	})
}
