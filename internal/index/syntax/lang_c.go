//go:build cgo

package syntax

import grammarOf "github.com/smacker/go-tree-sitter/c"

// The linker joins a C project's names whatever is included, so it is one space.
func c() *Language {
	return &Language{
		Extensions: []string{".c"}, Family: "c", Unique: true,
		parse: grammar{language: grammarOf.GetLanguage, queries: []string{"c"}}.parser(),
		Home:  func(_, _ string) string { return "." },
	}
}
