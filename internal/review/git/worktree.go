package git

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path"

	"github.com/lensgate/lensgate/diff"
)

// workTree is the files on disk.
type workTree struct {
	root  string
	paths func() ([]string, error)
}

// Files returns the work tree, or HEAD's tree in a bare repository.
func (r *Repo) Files(ctx context.Context) diff.Tree {
	if r.Root == "" {
		return r.tree(ctx, "HEAD")
	}
	return workTree{r.Root, r.index(ctx).Paths}
}

// Folder returns a plain directory as a tree that lists nothing.
func Folder(dir string) diff.Tree {
	return workTree{dir, func() ([]string, error) { return nil, nil }}
}

func (t workTree) Paths() ([]string, error) { return t.paths() }

func (t workTree) Read(name string, limit int) ([]byte, error) {
	if !fs.ValidPath(name) {
		return nil, fs.ErrNotExist
	}
	root, err := os.OpenRoot(t.root) // a second guard: nothing outside it can be opened
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := root.Lstat(dir); err != nil || !info.IsDir() {
			return nil, fs.ErrNotExist
		}
	}
	info, err := root.Lstat(name)
	switch {
	case err != nil:
		return nil, err
	case info.Mode()&fs.ModeSymlink != 0:
		return nil, diff.ErrLink
	case !info.Mode().IsRegular():
		return nil, fs.ErrNotExist
	}
	file, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, int64(limit)))
}

// InSubfolders lists the files below the root that have one of the names and are not ignored.
func (r *Repo) InSubfolders(ctx context.Context, names ...string) ([]string, error) {
	args := []string{"ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate", "--"}
	for _, name := range names {
		args = append(args, ":(glob)*/**/"+name)
	}
	return r.runForList(ctx, args...)
}
