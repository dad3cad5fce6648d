package render

import (
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

func TestAUnitWithOnlySharedFilesIsNotListedAsEmpty(t *testing.T) {
	listing := Regions{Regions: []RegionRow{
		{Provenance: "merge", Commits: 2, Shared: []string{"a.go"}},
		{Lines: 3, Shared: []string{"a.go", "b.go"}},
	}}
	text := listing.Text(false, false)
	assert.Contains(t, text, "2 commits, 1 shared file, adds no line", "2 shared files, 3 lines written")
	assert.Lacks(t, text, "0 files")
}
