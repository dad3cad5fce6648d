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
	var done []string
	for _, name := range names {
		full := name
		if !filepath.IsAbs(name) {
			full = filepath.Join(dir, name)
		}
		if slices.Contains(done, full) {
			continue
		}
		done = append(done, full)

		file := pipeline.SARIF{Name: diff.Text(filepath.Base(full)), Root: root}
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
		if file.Data, err = readResults(full); err != nil {
			return nil, fmt.Errorf("cannot import %s: %w", name, err)
		}
		if err := file.Check(rules.Builtin{}); err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// ReadSARIF reads files that were named on the command line.
func (w *Workspace) ReadSARIF(names []string) ([]pipeline.SARIF, error) {
	var full []string
	for _, name := range names {
		full = append(full, w.Path(name))
	}
	return ReadSARIF(w.Root(), w.Dir, full)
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
