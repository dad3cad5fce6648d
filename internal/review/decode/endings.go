package decode

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/lensgate/lensgate/diff"
)

// endings counts lines by how they end.
type endings struct{ lf, crlf int }

// describeEndings says what a change does to line endings, which a lens is not shown. It is ""
// for the usual change, whose lines end as the file's did.
func describeEndings(f *diff.File) string {
	var old, added endings
	for _, h := range f.Hunks {
		if strings.Contains(h.Body, "\x00") {
			return ""
		}
		for line := range strings.Lines(h.Body) {
			count := &old
			if line[0] == '+' {
				count = &added
			}
			if strings.HasSuffix(line, "\r\n") {
				count.crlf++
			} else {
				count.lf++
			}
		}
	}
	if old.crlf+added.crlf == 0 && (f.Added != 1 || f.Deleted != 1) {
		return ""
	}

	before, after := shownSide(f.Hunks, '+'), shownSide(f.Hunks, '-')
	toLF := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }
	gained := bytes.Count(after, []byte("\r\n")) - bytes.Count(before, []byte("\r\n"))
	// A last line that has no ending counts as LF here, so one such line proves nothing.
	switch sameText := bytes.Equal(toLF(before), toLF(after)); {
	case sameText && gained > 0:
		return fmt.Sprintf("only its line endings change, from LF to CRLF on %s", lineCount(gained))
	case sameText && gained < 0:
		return fmt.Sprintf("only its line endings change, from CRLF to LF on %s", lineCount(-gained))
	case sameText && bytes.Equal(before, after):
		return "only the line break at its end is added or removed"
	case sameText:
		return "only its line endings change, some to CRLF and some to LF"
	case added.crlf > 0 && old.crlf == 0 && old.lf > 1:
		return fmt.Sprintf("its lines ended in LF, and the change has %s with CRLF", lineCount(added.crlf))
	case added.lf > 1 && old.lf <= 1 && old.crlf > 0:
		return fmt.Sprintf("its lines ended in CRLF, and the change has %s with LF", lineCount(added.lf))
	case added.crlf > 0 && strings.HasPrefix(f.Hunks[0].Body, "+#!") && f.Hunks[0].NewStart == 1:
		return "its lines end in CRLF"
	}
	return ""
}

func lineCount(n int) string {
	if n == 1 {
		return "1 line"
	}
	return fmt.Sprintf("%d lines", n)
}
