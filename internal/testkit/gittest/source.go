package gittest

import (
	"errors"
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// WriteGoSource writes files of Go's standard library, for a diff of about size bytes.
func (r *Repo) WriteGoSource(size int) { r.must(CopyGoSource(r.Dir, size)) }

// CopyGoSource is WriteGoSource for any folder.
func CopyGoSource(dir string, size int) error {
	root := filepath.Join(build.Default.GOROOT, "src")
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		text, err := os.ReadFile(filepath.Join(root, path))
		// Leave out what a rule would skip, and what could not fit a model's window.
		if len(text) > 200_000 || strings.Contains(string(text), "DO NOT EDIT") {
			return err
		}
		size -= len(text) + strings.Count(string(text), "\n") // A diff adds a sign to each line.
		if size < 0 {
			return fs.SkipAll
		}
		target := filepath.Join(dir, path)
		return errors.Join(err, os.MkdirAll(filepath.Dir(target), 0o777), os.WriteFile(target, text, 0o666))
	})
	if err == nil && size > 0 {
		err = fmt.Errorf("%d bytes short", size)
	}
	return err
}
