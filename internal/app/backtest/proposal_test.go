package backtest

import (
	"strings"
	"testing"

	"github.com/lensgate/lensgate/diff"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

const twoHunks = "--- a/REVIEW.md\n+++ b/REVIEW.md\n@@ -1,2 +1,3 @@\n a\n+new\n b\n@@ -4,2 +5,1 @@\n d\n-e\n"

func TestAPatchAppliesWhereItsLinesAre(t *testing.T) {
	files, err := diff.Parse(strings.NewReader(twoHunks), nil)
	assert.Equal(t, "parsing", err, nil)
	for before, want := range map[string]string{
		"a\nb\nc\nd\ne\n":          "a\nnew\nb\nc\nd\n",
		"top\na\nb\nc\nd\ne":       "top\na\nnew\nb\nc\nd\n",
		"d\ne\na\nb\nc\nd\ne\nf\n": "d\ne\na\nnew\nb\nc\nd\nf\n",
		"a\nb\nc\nd\n":             "",
		"":                         "",
	} {
		got, fits := applyHunks(before, files[0].Hunks)
		assert.Equal(t, before, got, want)
		assert.Equal(t, "it fits", fits, want != "")
	}
}

func FuzzApplyHunks(f *testing.F) {
	seeded.Corpus(f, twoHunks, "--- /dev/null\n+++ b/REVIEW.md\n@@ -0,0 +1 @@\n+a\n")
	f.Fuzz(func(t *testing.T, patch string) {
		files, _ := diff.Parse(strings.NewReader(patch), nil)
		for _, file := range files {
			if got, fits := applyHunks("a\nb\nc\nd\ne\n", file.Hunks); fits {
				assert.Equal(t, "lines", strings.Count(got, "\n"), 5+file.Added-file.Deleted)
			}
		}
	})
}
