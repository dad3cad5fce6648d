package app

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/linters"
	"github.com/lensgate/lensgate/internal/review/rules"
	"github.com/lensgate/lensgate/pipeline"
)

// ReadSARIF reads files of other tools' results, named from the folder dir, for a review of
// the repository at root. One that is missing or cannot be used is an error.
func ReadSARIF(root, dir string, names []string) (files []pipeline.SARIF, err error) {
	all := fullNames(dir, names)
	for _, full := range all {
		file := pipeline.SARIF{Name: diff.Text(distinctEnding(full, all)), Root: root}
		if inside, ok := within(root, full); ok {
			file.Name, file.Folders = inside, []string{path.Dir(inside)}
		}
		// Results that are written at the root say less about where the tool ran than the working folder does.
		if inside, ok := within(root, dir); ok {
			file.Folders = append(slices.DeleteFunc(file.Folders, func(folder string) bool { return folder == "." }), inside)
		}
		for slices.ContainsFunc(files, func(other pipeline.SARIF) bool { return other.Name == file.Name }) {
			file.Name += "+"
		}
		file.Data, err = readResults(full)
		if err != nil {
			return nil, fmt.Errorf("cannot import %s: %w", full, err)
		}
		if err := file.Check(rules.Builtin{}); err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// fullNames returns the absolute path of each file, once.
func fullNames(dir string, names []string) (all []string) {
	for _, name := range names {
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		name = filepath.Clean(name)
		if !slices.Contains(all, name) {
			all = append(all, name)
		}
	}
	return all
}

// distinctEnding returns a file's name, after its folder's if another file has that name too.
func distinctEnding(full string, all []string) string {
	name := filepath.Base(full)
	if slices.ContainsFunc(all, func(other string) bool { return other != full && filepath.Base(other) == name }) {
		return filepath.Base(filepath.Dir(full)) + "/" + name
	}
	return name
}

// ReadSARIF reads files that were named on the command line. A tool reads the work tree, which
// may have edits that the review leaves out. A file there is as the tool saw it unless it is newer than the results.
func (w *Workspace) ReadSARIF(names []string) ([]pipeline.SARIF, error) {
	var full []string
	for _, name := range names {
		full = append(full, w.Path(name))
	}
	full = fullNames(w.Dir, full)
	files, err := ReadSARIF(w.Root(), w.Dir, full)
	for i := range files {
		files[i].Checkout = func(path string) []byte {
			if w.Repo == nil || !isOlder(filepath.Join(w.Root(), filepath.FromSlash(path)), full[i]) {
				return nil
			}
			return ReadCheckedOut(w.Root(), path)
		}
	}
	return files, err
}

// isOlder reports whether two files exist, and the first was last written before the second.
func isOlder(name, other string) bool {
	first, err := os.Lstat(name)
	second, otherErr := os.Stat(other)
	return err == nil && otherErr == nil && first.ModTime().Before(second.ModTime())
}

// ReadCheckedOut returns a file as [pipeline.SARIF] wants it of a checkout. It reads only plain
// files, and follows no link out of the checkout.
func ReadCheckedOut(root, path string) []byte {
	const largest = 2 << 20
	checkout, err := os.OpenRoot(root)
	if err != nil {
		return nil
	}
	defer func() { _ = checkout.Close() }()
	info, err := checkout.Lstat(filepath.FromSlash(path))
	if errors.Is(err, fs.ErrNotExist) {
		return []byte{}
	}
	if err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return nil
	}
	data, _ := fs.ReadFile(checkout.FS(), path) // it is nil if the file cannot be opened
	return data
}

func within(root, name string) (inside string, ok bool) {
	inside, err := filepath.Rel(root, name)
	return diff.Text(filepath.ToSlash(inside)), err == nil && filepath.IsLocal(inside)
}

// readResults reads no more than it takes to tell that a file is too large.
func readResults(name string) ([]byte, error) {
	f, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("there is no such file; see that the tool ran, and where it writes its results")
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return io.ReadAll(io.LimitReader(f, linters.MaxSize+1))
}
