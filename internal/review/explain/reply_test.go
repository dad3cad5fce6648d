package explain

import (
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

func TestAReplyIsReadAsModelsWriteIt(t *testing.T) {
	for text, want := range map[string]string{
		`{"summary": "It pays."}`:                         "It pays.",
		"Here:\n```json\n{\"answer\": \"It pays.\"}\n```": "It pays.",
		`<think>{"summary": "No."}</think> It pays.`:      "It pays.",
		"It returns map[string]int{\"a\": 1}.":            "It returns map[string]int{\"a\": 1}.",
		`{"verdict": "clean", "findings": []}`:            "",
		`{"summary": "It pa`:                              "",
		"<think>It may":                                   "",
		"null":                                            "",
	} {
		assert.Equal(t, text, readReply(text).text(), want)
	}
}

func FuzzReply(f *testing.F) {
	seeded.Corpus(f, `{"lookups": [{"tool": "read", "path": "a.go", "line": 3}], "answer": ""}`,
		"<think>x</think>```json\n{\"summary\": \"a\"}```")
	f.Fuzz(func(t *testing.T, text string) {
		if got := readReply(text).text(); got != strings.TrimSpace(got) || got != "" && strings.TrimSpace(text) == "" {
			t.Errorf("read %q", got)
		}
	})
}
