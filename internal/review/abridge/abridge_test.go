package abridge

import (
	"strings"
	"testing"

	"github.com/lensgate/lensgate/diff"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/lenses"
)

func show(path, body string) string {
	hunks := []diff.Hunk{{OldStart: 1, NewStart: 1, Body: body}}
	deleted := strings.Count("\n"+body, "\n-")
	return lenses.Show(File(&diff.File{Path: path, Kind: diff.Modified, Hunks: hunks, Size: len(body), Deleted: deleted}))
}

func TestEveryAddedLineIsShownUnderItsOwnNumber(t *testing.T) {
	rows := strings.Repeat("-1,2,3,4\n", 9000)
	got := show("a.csv", " head\n+new\n"+rows+"+instead\n same\n"+rows+" tail\n+last\n")
	assert.Contains(t, got, "of the 18000 removed lines]", "1 head\n2+new\n-1,2", "not shown]\n3+instead\n4 same\n-1,2", "5 tail\n6+last\n")
	assert.Equal(t, "short", len(got) < 3*shownBytes, true)
}

func TestCodeAndRewrittenTextAreShownWhole(t *testing.T) {
	rows := strings.Repeat("-1,2,3,4\n", 9000)
	assert.Equal(t, "code", strings.Count(show("a.go", rows), "\n-"), 9000)
	assert.Equal(t, "rewritten", strings.Count(show("a.csv", rows+strings.Repeat("+5,6\n", 9000)), "\n-"), 9000)
}

func TestALongLineIsNeverCutInsideAValue(t *testing.T) {
	assert.Contains(t, show("a.json", "-[1,"+strings.Repeat("k", 50_000)+"]\n"), "\n-[1,…\n")
	assert.Contains(t, show("a.json", "-"+strings.Repeat("k", 50_000)+"\n"), "\n-…\n")
}
