package symbols

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/index/layout"
)

// This file reads how one side of a change is arranged. None of it is cached between
// reviews, so a link follows an edit to a manifest alone.

// A listing is all the files of one side, indexed or not. It is a [layout.Repository].
type listing struct {
	tree      diff.Tree // may be nil
	files     map[string]bool
	manifests []string
}

// listSides lists the files before and after a change. ids has the files of the base, but may lack those that changed.
func listSides(base, head diff.Tree, ids map[string]string, changed []*diff.File) (before, after *listing) {
	before = &listing{tree: base, files: make(map[string]bool, len(ids))}
	after = &listing{tree: head, files: make(map[string]bool, len(ids))}
	for name := range ids {
		before.files[name] = true
		after.files[name] = true
	}
	for _, f := range changed {
		switch f.Kind {
		case diff.Added, diff.Copied:
		case diff.Renamed:
			before.files[f.OldPath] = true
			delete(after.files, f.OldPath)
		default:
			before.files[f.Path] = true
			delete(after.files, f.Path)
		}
	}
	for _, f := range changed {
		if f.Kind != diff.Deleted {
			after.files[f.Path] = true
		}
	}
	return before, after
}

func (l *listing) Has(name string) bool { return l.files[name] }

func (l *listing) Read(name string) []byte {
	const longest = 1 << 20
	if l.tree == nil || !l.files[name] {
		return nil
	}
	text, _ := l.tree.Read(name, longest) // without its manifest, an import has no link
	return text
}

func (l *listing) Manifests() []string {
	if l.manifests == nil {
		l.manifests = l.matching(layout.IsManifest)
	}
	return l.manifests
}

// matching lists the repository's own files that pass a test, by path.
func (l *listing) matching(wanted func(name string) bool) []string {
	names := []string{}
	for name := range l.files {
		if wanted(name) && !isVendored(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Has implements [syntax.Layout].
func (v *View) Has(name string) bool { return v.listing.Has(name) }

func (v *View) hasSpace(family string) func(name string) bool {
	return func(name string) bool { return v.spaces[spaceName{family, name}] != nil }
}

// JavaScriptModule implements [syntax.Layout].
func (v *View) JavaScriptModule(file, spec string) string {
	if v.javascript == nil {
		v.javascript = layout.NewJavaScript(v.listing, v.hasSpace("javascript"))
	}
	return v.javascript.Resolve(file, spec)
}

// PythonModules implements [syntax.Layout].
func (v *View) PythonModules(file, spec string) []string {
	return v.pythonLayout().Resolve(file, spec)
}

func (v *View) pythonLayout() *layout.Python {
	if v.python == nil {
		v.python = layout.NewPython(v.listing, v.hasSpace("python"))
	}
	return v.python
}

var packageName = map[string]*regexp.Regexp{
	"go.mod":     regexp.MustCompile(`(?m)^\s*module\s+"?([^\s"]+)`),
	"Cargo.toml": regexp.MustCompile(`(?m)^\[package\][^\[]*?^name\s*=\s*"([^"]+)"`),
}

// Packages implements [syntax.Layout].
func (v *View) Packages(manifest string) map[string]string {
	if found, ok := v.packages[manifest]; ok {
		return found
	}
	found := map[string]string{}
	for _, name := range v.listing.matching(func(name string) bool { return path.Base(name) == manifest }) {
		m := packageName[manifest].FindSubmatch(v.listing.Read(name))
		if m == nil {
			continue
		}
		declared := string(m[1])
		if manifest == "Cargo.toml" {
			declared = strings.ReplaceAll(declared, "-", "_")
		}
		// Of two with one name, the deeper is a fixture or an example.
		other, taken := found[declared]
		if !taken || len(path.Dir(name)) < len(other) {
			found[declared] = path.Dir(name)
		}
	}
	if v.packages == nil {
		v.packages = map[string]map[string]string{}
	}
	v.packages[manifest] = found
	return found
}
