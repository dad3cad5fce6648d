package collect

import (
	"errors"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lensgate/lensgate/diff"
)

// Within returns the test for a file being inside some paths. With none, every file is.
func Within(paths []string) func(*diff.File) bool {
	return func(f *diff.File) bool {
		coversFile := func(p string) bool { return covers(p, f.Path) || covers(p, f.OldPath) }
		return len(paths) == 0 || slices.ContainsFunc(paths, coversFile)
	}
}

// covers reports whether a path names a file or a folder above it. The path is a glob only
// if it has * or ?, since brackets are common in names such as [id].tsx.
func covers(path, file string) bool {
	if file == "" {
		return false
	}
	if path == "." || path == file || strings.HasPrefix(file, path+"/") {
		return true
	}
	return strings.ContainsAny(path, "*?") && doublestar.MatchUnvalidated(path, file)
}

// Unchanged returns the paths in which nothing changed. One that names no file at all is an error.
func (c *Change) Unchanged(paths []string) (unchanged []string, err error) {
	for _, p := range paths {
		if slices.ContainsFunc(c.Files, Within([]string{p})) {
			continue
		}
		known := slices.Clone(c.Untracked)
		if c.Head != nil {
			inHead, err := c.Head.Paths()
			if err != nil {
				return nil, err
			}
			known = append(known, inHead...)
		}
		if p != "." && !slices.ContainsFunc(known, func(file string) bool { return covers(p, file) }) {
			return nil, errors.New("no file matches the path " + p + "; check its spelling, " +
				"or leave it out to review the whole change")
		}
		unchanged = append(unchanged, p)
	}
	return unchanged, nil
}
