// Package layout reads a repository's manifests to tell which of its modules an import
// means. A module is named by its path without an extension. Where the manifests leave
// it open, or one of them cannot be read, the answer is none.
package layout

import (
	"iter"
	"path"
	"strings"

	"github.com/lensgate/lensgate/internal/review/typed"
)

// A Repository is one side of a change.
type Repository interface {
	// Has reports whether a file is there.
	Has(file string) bool
	// Manifests lists the files for which [IsManifest] is true, by path.
	Manifests() []string
	// Read returns nothing for a file that is not there, or cannot be read.
	Read(file string) []byte
}

// IsManifest reports whether a file marks its folder as a JavaScript or Python project.
func IsManifest(file string) bool {
	switch path.Base(file) {
	case "package.json", "pyproject.toml", "setup.cfg", "setup.py":
		return true
	}
	return false
}

func readText(repo Repository, file string) string { return typed.Text(repo.Read(file)) }

// Upward yields a folder and each one above it, ending with ".".
func Upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		at := dir
		for yield(at) && at != path.Dir(at) {
			at = path.Dir(at)
		}
	}
}

// within reports whether a path is a folder or lies below it.
func within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// relative returns a path as seen from a folder that it lies below.
func relative(name, dir string) string { return strings.TrimPrefix(name, dir+"/") }
