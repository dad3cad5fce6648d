package hosted

import (
	"io"
	"os"
	"path/filepath"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/forge"
)

// ImportSARIF has a CI job's review take in other tools' results, from files that are named
// from the job's checkout. Once any are named, the gate holds until a review has had them.
//
// A job for a comment, or for a pull request chosen by hand, has checked out other code than
// the change, so its files are not read. The findings of the change's own job stand.
func (h *Host) ImportSARIF(event forge.Event, checkout string, names []string) error {
	h.needsImport = len(names) > 0
	if event.Ignored != "" || event.Kind == forge.Commented || event.Kind == forge.Requested && event.Number != 0 {
		return nil
	}
	root, err := filepath.Abs(checkout)
	if err != nil {
		return err
	}
	h.sarif, err = app.ReadSARIF(root, root, names)
	for i := range h.sarif {
		h.sarif[i].Checkout = func(path string) []byte { return readInside(root, path) }
	}
	return err
}

// readInside returns nil for a file that cannot be read, and follows no link out of the checkout.
func readInside(root, path string) []byte {
	const largest = 2 << 20
	f, err := os.OpenInRoot(root, filepath.FromSlash(path))
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	data, _ := io.ReadAll(io.LimitReader(f, largest))
	return data
}
