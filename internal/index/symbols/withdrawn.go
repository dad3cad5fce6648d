package symbols

import (
	"regexp"
	"slices"

	"github.com/lensgate/lensgate/internal/index/syntax"
)

// This file finds definitions that the head still has, but that no other file can import any more.

// withdrawn returns the definitions that lost their export, and those of a stub whose implementation is removed.
func (x *Index) withdrawn(removed []Symbol, edited []*File) map[*syntax.Def]Symbol {
	all := map[*syntax.Def]Symbol{}
	for _, f := range edited {
		for name := range x.unexported(f) {
			for _, s := range f.home.lookUp(name) {
				all[s.Def] = s
			}
		}
	}
	for _, old := range removed {
		now := x.Head.File(old.File.Path)
		if now == nil || now.isStub() {
			continue
		}
		for _, s := range now.home.lookUp(old.Name()) {
			if s.File.isStub() {
				all[s.Def] = old
			}
		}
	}
	return all
}

var stubPath = regexp.MustCompile(`\.(pyi|d\.[cm]?ts)$`)

// isStub reports whether a file only declares what another implements.
func (f *File) isStub() bool { return stubPath.MatchString(f.Path) }

// declaration matches the start of a JavaScript or TypeScript declaration, and captures its name.
const declaration = `(?:(?:declare|async|abstract|const)\s+)*` +
	`(?:function[\s*]+|(?:class|const|let|var|interface|type|enum|namespace)\s+)([\w$]+)`

var (
	plainDeclaration    = regexp.MustCompile(`(?m)^(?:export\s+default\s+)?` + declaration)
	exportedDeclaration = regexp.MustCompile(`\bexport\s+` + declaration)
	exportList          = regexp.MustCompile(`\bexport\s*(?:type\s*)?\{([^}]*)`)
	listedName          = regexp.MustCompile(`([\w$]+)(\s+as\s)?`)
	commonJS            = regexp.MustCompile(`\bexports\b|\bexport\s*=`)
)

// unexported returns the names that an ES module of the head declares, and exported only in the base.
func (x *Index) unexported(now *File) map[string]bool {
	before := x.Base.File(now.Path)
	if now.lang.Family != "javascript" || before == nil || before.blob == now.blob || now.isStub() {
		return nil
	}
	code := now.code()
	if commonJS.Match(code) {
		return nil
	}
	was, is := exportedNames(before.code()), exportedNames(code)
	names := map[string]bool{}
	for _, m := range plainDeclaration.FindAllSubmatch(code, -1) {
		if name := string(m[1]); was[name] && !is[name] {
			names[name] = true
		}
	}
	return names
}

func exportedNames(code []byte) map[string]bool {
	names := map[string]bool{}
	for _, m := range exportedDeclaration.FindAllSubmatch(code, -1) {
		names[string(m[1])] = true
	}
	for _, list := range exportList.FindAllSubmatch(code, -1) {
		for _, m := range listedName.FindAllSubmatch(list[1], -1) {
			if m[2] == nil {
				names[string(m[1])] = true
			}
		}
	}
	return names
}

// importable returns the definitions of a name that other files can import from a space.
func (v *View) importable(s *space, name string) []Symbol {
	if len(v.withdrawn) == 0 {
		return s.lookUp(name)
	}
	return slices.DeleteFunc(slices.Clone(s.lookUp(name)), func(d Symbol) bool { return v.withdrawn[d.Def].Def != nil })
}
