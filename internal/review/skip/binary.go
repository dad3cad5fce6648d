package skip

import (
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/index/language"
)

// binary judges by content and name, never by git's own test: one NUL byte or
// one line of .gitattributes would pass that, and the change can supply either.
func binary(f *diff.File) bool {
	if f.Opaque {
		return f.Size == 0
	}
	const sample = 64 << 10
	before, after := side(f.Hunks, '+', sample), side(f.Hunks, '-', sample)
	switch {
	case strings.HasPrefix(before, "\x00GITCRYPT"):
		return true // the other side is plain text that was meant to stay secret
	case language.Of(f.Path) != "":
		return false
	case strings.HasPrefix(before, "version https://git-lfs"):
		return notText(after)
	}
	return (before == "" || notText(before)) && (after == "" || notText(after)) && before+after != ""
}

// notText wants a NUL byte, and control bytes throughout.
func notText(sample string) bool {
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
