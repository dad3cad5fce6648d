package gittest

import (
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// WriteGoSource writes files of Go's standard library, for a diff of about size bytes.
func (r *Repo) WriteGoSource(size int) {
	root := filepath.Join(build.Default.GOROOT, "src")
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		text, err := os.ReadFile(filepath.Join(root, path))
		// Nothing that a rule would skip, or that could not fit a window.
		if len(text) > 200_000 || strings.Contains(string(text), "DO NOT EDIT") {
			return err
		}
		if size -= len(text) + strings.Count(string(text), "\n"); size < 0 {
			return fs.SkipAll
		}
		r.Write(path, string(text))
		return err
	})
	if err != nil || size > 0 {
		r.t.Fatalf("%d bytes short: %v", size, err)
	}
}
