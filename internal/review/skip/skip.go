// Package skip holds the named rules by which a changed file goes unread. They
// are few and certain, and a change cannot bring an existing file under one.
package skip

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lensgate/lensgate/diff"
)

// Rules decides which files of one change are skipped.
type Rules struct {
	Exclude []string // globs from config
	// Base is the old side, and Attributes has the .gitattributes files. Either may be nil.
	Base, Attributes diff.Tree
	// Untrusted stops a new file from declaring itself generated.
	Untrusted bool

	attributes map[string][]attributeLine // by directory
}

// Reason returns "rule: detail" for a file that is skipped, and "" otherwise.
func (r *Rules) Reason(f *diff.File) string {
	oldPath := cmp.Or(f.OldPath, f.Path)
	// Moving a file into a skipped place must not hide the edit made on the way.
	if reason := r.reasonByPath(f.Path); reason != "" && r.reasonByPath(oldPath) != "" {
		return reason
	}
	if isBinary(f) {
		return "binary: not text"
	}
	if r.isGenerated(f, oldPath) {
		return "generated: its header says so"
	}
	return ""
}

var (
	lockFiles = strings.Fields(`package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock
		go.sum go.work.sum Cargo.lock Gemfile.lock composer.lock poetry.lock Pipfile.lock uv.lock pdm.lock pixi.lock
		packages.lock.json gradle.lockfile mix.lock pubspec.lock Podfile.lock Package.resolved flake.lock .terraform.lock.hcl`)
	generatedSuffixes = []string{".min.js", ".min.css", ".js.map", ".css.map"}
)

func (r *Rules) reasonByPath(file string) string {
	for _, pattern := range r.Exclude {
		if Match(pattern, file) {
			return "excluded: matches " + pattern
		}
	}
	if slices.Contains(lockFiles, path.Base(file)) {
		return "lock: written by a package manager"
	}
	// An attribute, set or unset, is the project's own choice, so it overrides the conventions below.
	vendored, stated := r.attribute(file, "linguist-vendored")
	switch {
	case vendored:
		return "vendored: linguist-vendored in .gitattributes"
	case !stated && strings.HasPrefix(file, "vendor/"): // Deeper down, a "vendor" folder is often the project's own code.
		return "vendored: under vendor/"
	case !stated && strings.Contains("/"+file, "/node_modules/"):
		return "vendored: under node_modules/"
	}
	generated, stated := r.attribute(file, "linguist-generated")
	switch {
	case generated:
		return "generated: linguist-generated in .gitattributes"
	case !stated && slices.ContainsFunc(generatedSuffixes, func(s string) bool { return strings.HasSuffix(file, s) }):
		return "generated: minified, or a source map"
	}
	return ""
}

// MatchAny reports whether any of the patterns matches the file, as [Match] does.
func MatchAny(patterns []string, file string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return Match(pattern, file) })
}

// Match reports whether a config glob covers a file. As in .gitignore, a
// pattern without a slash applies at any depth, and a directory covers all
// that is in it.
func Match(pattern, file string) bool {
	pattern = strings.TrimSuffix(pattern, "/")
	for ; file != "." && file != "/"; file = path.Dir(file) {
		if matchFile(pattern, file) {
			return true
		}
	}
	return false
}

func matchFile(pattern, file string) bool {
	if !strings.Contains(pattern, "/") {
		file = path.Base(file)
	}
	pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
	return pattern == file || doublestar.MatchUnvalidated(pattern, file)
}

// sideText joins up to limit bytes of the lines that lack the given marker.
func sideText(hunks []diff.Hunk, without byte, limit int) string {
	var b strings.Builder
	for _, h := range hunks {
		for line := range h.Lines() {
			if b.Len() >= limit {
				return b.String()
			}
			if line.Op != without {
				b.WriteString(line.Text[:min(len(line.Text), limit-b.Len())] + "\n")
			}
		}
	}
	return b.String()
}
