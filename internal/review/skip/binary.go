package skip

import (
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/index/language"
)

// isBinary goes by a file's content and name, and never by git's own test. One NUL byte or one line
// of .gitattributes makes git call a file binary, and the change can supply either.
func isBinary(f *diff.File) bool {
	if f.Opaque {
		return f.Size == 0
	}
	const sample = 64 << 10
	before, after := sideText(f.Hunks, '+', sample), sideText(f.Hunks, '-', sample)
	switch {
	case strings.HasPrefix(before, "\x00GITCRYPT"):
		return true // the other side is plain text that was meant to stay secret
	case language.Of(f.Path) != "":
		return false
	case strings.HasPrefix(before, "version https://git-lfs"):
		return looksBinary(after)
	}
	binaryOrAbsent := func(text string) bool { return text == "" || looksBinary(text) }
	return binaryOrAbsent(before) && binaryOrAbsent(after) && before+after != ""
}

// looksBinary reports whether a sample has a NUL byte, and at least one control byte in a hundred.
func looksBinary(sample string) bool {
	if !strings.Contains(sample, "\x00") || strings.HasPrefix(sample, "#!") {
		return false
	}
	controls := 0
	for _, c := range []byte(sample) {
		if c < '\t' || c > '\r' && c < ' ' {
			controls++
		}
	}
	return controls*100 >= len(sample)
}
