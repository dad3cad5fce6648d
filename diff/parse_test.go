package diff

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

const sample = `diff --git a/a.go b/a.go
index 1111111..2222222 100644
--- a/a.go
+++ b/a.go
@@ -3,3 +3,4 @@ func f() {
 one
-two
+2
+2.5
 three
\ No newline at end of file
diff --git "a/caf\351" "b/caf\351"
old mode 100644
new mode 100755
diff --git a/old name b/new name
similarity index 100%
rename from old name
rename to new name
--- plain.c.orig	2026-01-01 10:00:00.000000000 +0000
+++ plain.c	2026-01-01 10:00:01.000000000 +0000
@@ -1 +1 @@
-a
+b
Binary files old/x.png and new/x.png differ
`

func TestParseNumbersLinesAndNamesFiles(t *testing.T) {
	files, err := Parse(strings.NewReader(sample), nil)
	if err != nil {
		t.Fatal(err)
	}
	got := ""
	for _, f := range files {
		got += fmt.Sprintf("%s<%s %s;", f.Path, f.OldPath, f.Kind)
	}
	for line := range files[0].Hunks[0].Lines() {
		got += fmt.Sprintf(" %d,%d%c%s", line.Old, line.New, line.Op, line.Text)
	}
	const want = `a.go< modified;caf\xE9< modified;new name<old name renamed;plain.c< modified;x.png< modified; 3,3 one 4,4-two 5,4+2 5,5+2.5 5,6 three`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAPatchCutInsideAHunkIsNeverRead(t *testing.T) {
	lines := strings.SplitAfter(sample, "\n")
	for n := 1; n < 10; n++ {
		if _, err := Parse(strings.NewReader(strings.Join(lines[:n], "")), nil); err == nil {
			t.Errorf("the first %d lines were taken for a whole patch", n)
		}
	}
}

func TestContentFollowsTheEditsAndNotTheirWrapping(t *testing.T) {
	content := func(patch string) string {
		files, err := Parse(strings.NewReader(patch), func(f *File) error {
			f.Hunks = nil
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		return (&Change{Files: files}).Content()
	}
	if content(sample) != content("Subject: hello\r\n\r\n"+strings.ReplaceAll(sample, "\n", "\r\n")) {
		t.Error("a mail header and CRLF changed the content")
	}
	if content(sample) == content(strings.Replace(sample, "+2.5", "+2.6", 1)) {
		t.Error("another edit has the same content")
	}
}

func FuzzParse(f *testing.F) {
	seeded.Corpus(f,
		sample,
		sample+sample,
		"\xff\xfed\x00i\x00",
	)
	f.Fuzz(func(t *testing.T, patch string) {
		files, err := Parse(strings.NewReader(patch), nil)
		if err != nil {
			return
		}
		seen := map[string]bool{}
		for _, file := range files {
			count := map[byte]int{}
			for _, h := range file.Hunks {
				for line := range h.Lines() {
					count[line.Op]++
				}
			}
			if file.Path == "" || seen[file.Path] || !utf8.ValidString(file.Path) || count['+'] != file.Added || count['-'] != file.Deleted {
				t.Errorf("inconsistent file %+v", file)
			}
			seen[file.Path] = true
		}
	})
}
