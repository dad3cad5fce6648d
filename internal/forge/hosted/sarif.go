package hosted

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/forge"
)

// ImportSARIF has a CI job's review take in other tools' results, from files that are named
// from the job's workspace. Once any are named, the gate holds until a review has had them.
//
// A job for a comment, or for a pull request chosen by hand, has checked out other code than
// the change, so its files are not read. The findings of the change's own job stand.
func (h *Host) ImportSARIF(event forge.Event, workspace string, names []string) error {
	h.needsImport = len(names) > 0
	if event.Ignored != "" || event.Kind == forge.Commented || event.Kind == forge.Requested && event.Number != 0 {
		return nil
	}
	workspace, err := filepath.Abs(workspace)
	if err != nil {
		return err
	}
	root := findCheckout(workspace)
	h.sarif, err = app.ReadSARIF(cmp.Or(root, workspace), workspace, names)
	for i := range h.sarif {
		h.sarif[i].Root = root
		if root != "" {
			h.sarif[i].Checkout = func(path string) []byte { return app.ReadCheckedOut(root, path) }
		}
	}
	return err
}

// findCheckout returns the workspace if that is a checkout, or else the only one in its folders, or else "".
func findCheckout(workspace string) string {
	if _, err := os.Lstat(filepath.Join(workspace, ".git")); err == nil {
		return workspace
	}
	found, _ := fs.Glob(os.DirFS(workspace), "*/.git") // the pattern is sound
	if len(found) != 1 {
		return ""
	}
	return filepath.Join(workspace, filepath.Dir(found[0]))
}
