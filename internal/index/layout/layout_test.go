package layout

import (
	"slices"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

// What imports resolve to is tested with the index, in ../symbols/testdata.

// everyManifest is a repository whose manifests all have one text.
type everyManifest string

func (everyManifest) Has(file string) bool {
	return strings.Count(file, "/") < 2 && !strings.HasSuffix(file, "__init__.py")
}

func (e everyManifest) Read(string) []byte { return []byte(e) }
func (everyManifest) Manifests() []string {
	return []string{"a/package.json", "a/setup.cfg", "package.json"}
}

func FuzzAManifestOfAnyTextResolvesOnlyToModulesThatExist(f *testing.F) {
	seeded.Corpus(f,
		`{"name": "a", "workspaces": ["*"], "exports": {".": {"import": ["./dist/b.js"]}, "./*": "./*"}, "imports": {"#b": "a/b"}}`,
		`{"extends": ["./tsconfig", "a/b"], /* c */ "compilerOptions": {"baseUrl": "..", "paths": {"*": ["a/*"],}}, "include": ["[a"]}`,
		`{"dependencies": {"a": "workspace:../a@*"}, "main": "../..", "references": [{"path": "."}]}`,
		"[project]\nname = 'a'\ndependencies = ['b']\n[tool.setuptools]\npackage-dir = {a = 'src'}\n",
		"[options]\npackage_dir =\n  a.b = c\nsetup(name='a', package_dir={'': 'b'}, install_requires=['c'])",
		"packages: ['a', '!b']\noverrides: {a: 'link:a'}",
	)
	modules := []string{"a/b", "a/src/b", "a/index", "b"}
	exists := func(name string) bool { return slices.Contains(modules, name) }
	f.Fuzz(func(t *testing.T, text string) {
		javascript, python := NewJavaScript(everyManifest(text), exists), NewPython(everyManifest(text), exists)
		for _, spec := range []string{"", "a", "a/b", "@", "#b", "..", "./b"} {
			if module := javascript.Resolve("a/main.ts", spec); module != "" && !exists(module) {
				t.Errorf("%q means %q", spec, module)
			}
		}
		for _, module := range python.Resolve("a/main.py", "b") {
			if !exists(module) {
				t.Errorf("b means %q", module)
			}
		}
	})
}
