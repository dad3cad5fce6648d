package syntax

import (
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

const indented = "def f(u):\n    \"\"\"Doc:\n  (\n\"\"\"\n    if u:  # (\n        g(u,\n  '(')\n    wipe(u)\n    return \\\n  1\n"

func TestPythonDoesNotParseWithWrongIndentation(t *testing.T) {
	if n := indentationErrors([]byte(indented)); n != 0 {
		t.Fatalf("%d errors in sound code", n)
	}
	for line, want := range map[string]bool{
		"        wipe(u)": true, "    if u:\n      wipe(u)": true,
		"          wipe(u)": false, "  wipe(u)": false, "\twipe(u)": false, "    if u:\n    wipe(u)": false,
	} {
		if got := Parses("a.py", []byte(indented), []byte(strings.Replace(indented, "    wipe(u)", line, 1))); got != want {
			t.Errorf("%q parses: %v", line, got)
		}
	}
}

func FuzzIndentationErrors(f *testing.F) {
	seeded.Corpus(f, indented)
	f.Fuzz(func(t *testing.T, text string) {
		if n := indentationErrors([]byte(text)); n > strings.Count(text, "\n")+2 {
			t.Errorf("%d errors, which is more than it has lines", n)
		}
	})
}
