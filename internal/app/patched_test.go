package app

import (
	"strings"
	"testing"

	"github.com/lensgate/lensgate/diff"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

// oneFile is a tree in which every name has the same text.
type oneFile string

func (oneFile) Paths() ([]string, error) { return nil, nil }

func (f oneFile) Read(_ string, limit int) ([]byte, error) {
	return []byte(f[:min(len(f), limit)]), nil
}

// Callers take a result that is shorter than their limit for the whole file.
func TestASideOfAPatchIsCutOnlyAtTheCallersLimit(t *testing.T) {
	rest := strings.Repeat(strings.Repeat("x", 1023)+"\n", diff.MaxSize/1024+1)
	before, after := "removed\nkept\n"+rest, "kept\n"+rest
	const body = "-removed\n kept\n"
	file := &diff.File{Path: "a.txt", Kind: diff.Modified, Size: len(body), Hunks: []diff.Hunk{{OldStart: 1, NewStart: 1, Body: body}}}
	for _, stored := range []string{before, after} {
		base, head := patchedTrees(oneFile(stored), []*diff.File{file})
		for _, limit := range []int{diff.MaxSize, 2 * diff.MaxSize} {
			check := func(what string, side diff.Tree, whole string) {
				data, err := side.Read(file.Path, limit)
				assert.Equal(t, "error", err, nil)
				assert.Equal(t, "bytes "+what, len(data), min(len(whole), limit))
				assert.Equal(t, "the text "+what+" is the file's", strings.HasPrefix(whole, string(data)), true)
			}
			check("before the patch", base, before)
			check("after the patch", head, after)
		}
	}
}
