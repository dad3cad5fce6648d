package hosted

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/lensgate/lensgate/internal/forge"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

func TestResultsAreReadAgainstACheckoutInAFolderOfTheWorkspace(t *testing.T) {
	workspace := t.TempDir()
	results := &fstest.MapFile{Data: []byte(`{"runs": [{"tool": {"driver": {"name": "vet"}}, "results": []}]}`)}
	files := fstest.MapFS{
		"src/.git/HEAD": {}, "src/a.go": {Data: []byte("a")}, "go/out.sarif": results, "tools/out.sarif": results,
	}
	if err := os.CopyFS(workspace, files); err != nil {
		t.Fatal(err)
	}
	var h Host
	names := []string{"go/out.sarif", "tools/out.sarif"}
	if err := h.ImportSARIF(forge.Event{Kind: forge.Proposed}, workspace, names); err != nil {
		t.Fatal(err)
	}
	assert.Equal(t, "root", h.sarif[0].Root, filepath.Join(workspace, "src"))
	assert.Equal(t, "text", string(h.sarif[0].Checkout("a.go")), "a")
	assert.Equal(t, "names", h.sarif[0].Name+" "+h.sarif[1].Name, "go/out.sarif tools/out.sarif")
}
