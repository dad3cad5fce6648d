//go:build cgo

package syntax

import (
	"path"
	"strings"

	grammarOf "github.com/smacker/go-tree-sitter/python"
)

func python() *Language {
	return &Language{
		Extensions: []string{".py", ".pyi"}, Family: "python", Nested: true, Reexports: true,
		parse:  grammar{language: grammarOf.GetLanguage, queries: []string{"python"}, constructor: "__init__"}.parser(),
		Home:   func(file, _ string) string { return strings.TrimSuffix(withoutExtension(file), "/__init__") },
		Locate: locatePython,
		Builtins: strings.Fields(`abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr
			classmethod compile complex delattr dict dir divmod enumerate eval exec exit filter float format frozenset
			getattr globals hasattr hash help hex id input int isinstance issubclass iter len list locals map max
			memoryview min next object oct open ord pow print property quit range repr reversed round set setattr slice
			sorted staticmethod str sum super tuple type vars zip`),
	}
}

func locatePython(repo Layout, file, _, spec string) ([]string, bool) {
	name := strings.TrimLeft(spec, ".")
	below := strings.ReplaceAll(name, ".", "/")
	if dots := len(spec) - len(name); dots > 0 {
		return []string{path.Join(path.Dir(file), strings.Repeat("../", dots-1), below)}, true
	}
	modules := repo.PythonModules(file, spec)
	return modules, len(modules) > 0
}
