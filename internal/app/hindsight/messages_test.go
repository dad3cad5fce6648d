package hindsight

import (
	"fmt"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

func TestWhatAMessageSaysOfACommit(t *testing.T) {
	for message, want := range map[string]string{
		"Stop the leak\n\nFixes: abc1234 (\"Add a pool\")":                    "abc1234 named",
		"Fix a regression from\ncommit abc1234.":                              "abc1234 named",
		"Fix it. Introduced last month in `abc1234`":                          "abc1234 named",
		"Broken by https://example.com/team/shop/commit/abc1234":              "abc1234 named",
		"Commit abc1234 accidentally broke paging":                            "abc1234 named",
		"Fix paging (#20)\n\nRegressed in #12.":                               "#20 mentioned, #12 named",
		"A bug was introduced in https://example.com/team/shop/pull/12":       "#12 named",
		"Fix the count\n\nFollow-up to abc1234":                               "abc1234 followed up",
		"Revert \"Add a\"\n\nThis reverts commit abc1234. It loses the order": "abc1234 reverted",
		"Revert \"Add a pool of workers\"\n\nThis reverts commit abc1234.":    "abc1234 reverted with no reason",
		"Add the rest\n\nFollow-up to abc1234":                                "abc1234 mentioned",
		"Expose the option that was introduced in abc1234":                    "abc1234 mentioned",
		"Fixes #12":                  "#12 mentioned",
		"Fixes other/project#12":     "",
		"Fix it, as abc123 once did": "",
	} {
		var got []string
		for _, ref := range references(message) {
			got = append(got, fmt.Sprint(ref.to, " ", ref.basis()))
		}
		assert.Equal(t, message, strings.Join(got, ", "), want)
	}
}

func TestCodeIsToldFromComments(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"a.go", "x := 1 // one\n// two\nget(\"http://a\")", `x:=1||get("http://a")`},
		{"a.c", " * above\n */\n/* one\n two */ f();\n*p = 1;\n#if A", "|||f();|*p=1;|#ifA"},
		{"a.py", "  \"\"\"One\n  two\"\"\"\n  x = 7 // 2 # half", "||  x=7//2"},
	} {
		reader := newCodeReader(c.file)
		var got []string
		for line := range strings.SplitSeq(c.text, "\n") {
			got = append(got, reader.next(line))
		}
		assert.Equal(t, c.file, strings.Join(got, "|"), c.want)
	}
}

func FuzzMessages(f *testing.F) {
	seeded.Corpus(f, "Fixes: abc1234 (\"a\")\nRegressed in https://h/o/n/pull/12, #3", "This reverts commit abc1234. /* a */ \"\"\" # b")
	f.Fuzz(func(t *testing.T, text string) {
		for _, ref := range references(text) {
			if !strings.Contains(text, strings.TrimPrefix(ref.to, "#")) || ref.basis() == Blamed {
				t.Errorf("%q is %s", ref.to, ref.basis())
			}
		}
		for _, file := range []string{"a.c", "a.py"} {
			if code := newCodeReader(file).next(text); len(code) > len(text) {
				t.Errorf("%q grew to %q", text, code)
			}
		}
	})
}

func TestACrashIsNeverATrivialFix(t *testing.T) {
	if !IsFix("Fix crash when formatting a price") || IsFix("Fix formatting") {
		t.Error("only the first is a fix")
	}
}
