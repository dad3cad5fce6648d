package decode

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
)

// endings counts lines by how they end. cr is those that have a CR in their midst.
type endings struct{ lf, crlf, cr int }

// countEndings counts the lines that were there, and those that are added. The last line of
// each side does not count as LF, since a hunk gives that ending to a line that has none.
func countEndings(hunks []diff.Hunk) (old, added endings) {
	var lastOld, lastNew *endings // where each side's latest line was counted as LF
	for _, h := range hunks {
		for line := range strings.Lines(h.Body) {
			count := &old
			if line[0] == '+' {
				count = &added
			}
			text, isCRLF := strings.CutSuffix(line, "\r\n")
			switch {
			case strings.Contains(strings.TrimRight(text, "\r\n"), "\r"):
				count.cr++
				count = nil
			case isCRLF:
				count.crlf++
				count = nil
			default:
				count.lf++
			}
			switch line[0] {
			case '+':
				lastNew = count
			case '-':
				lastOld = count
			default:
				lastOld, lastNew = count, nil
			}
		}
	}
	for _, count := range []*endings{lastOld, lastNew} {
		if count != nil {
			count.lf--
		}
	}
	return old, added
}

// isShellScript reports whether a Unix program will run the file, and so take a CR for part of a word.
func isShellScript(f *diff.File) bool {
	hasShebang := strings.HasPrefix(f.Hunks[0].Body, "+#!") && f.Hunks[0].NewStart == 1
	return hasShebang || slices.Contains([]string{".sh", ".bash", ".zsh"}, path.Ext(f.Path))
}

// describeEndings says what a change does to line endings, which a lens is not shown. It is ""
// for the usual change, whose lines end as the file's did.
func describeEndings(f *diff.File) string {
	if slices.ContainsFunc(f.Hunks, func(h diff.Hunk) bool { return strings.Contains(h.Body, "\x00") }) {
		return ""
	}
	old, added := countEndings(f.Hunks)
	if added.cr > 0 && old.cr == 0 {
		return "it gains CR alone, which some programs take for a line ending and git does not"
	}
	if old.crlf+added.crlf == 0 && (f.Added != 1 || f.Deleted != 1) {
		return ""
	}

	before, after := shownSide(f.Hunks, '+'), shownSide(f.Hunks, '-')
	toLF := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }
	gained := bytes.Count(after, []byte("\r\n")) - bytes.Count(before, []byte("\r\n"))
	sameText := bytes.Equal(toLF(before), toLF(after))
	switch {
	case sameText && gained > 0:
		return fmt.Sprintf("only its line endings change, from LF to CRLF on %s", lineCount(gained))
	case sameText && gained < 0:
		return fmt.Sprintf("only its line endings change, from CRLF to LF on %s", lineCount(-gained))
	case sameText && bytes.Equal(before, after):
		return "only the line break at its end is added or removed"
	case sameText:
		return "only its line endings change, some to CRLF and some to LF"
	case added.crlf > 0 && old.crlf == 0 && old.lf > 0:
		return fmt.Sprintf("its lines ended in LF, and the change has %s with CRLF", lineCount(added.crlf))
	case added.lf > 0 && old.lf == 0 && old.crlf > 0:
		return fmt.Sprintf("its lines ended in CRLF, and the change has %s with LF", lineCount(f.Added-added.crlf-added.cr))
	case added.crlf > 0 && isShellScript(f):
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
