//go:build cgo

package syntax

import grammarOf "github.com/smacker/go-tree-sitter/ruby"

// Any Ruby file can reopen any class, so a project is one space.
func ruby() *Language {
	g := grammar{language: grammarOf.GetLanguage, queries: []string{"ruby"}, constructor: "initialize", creator: "new"}
	return &Language{
		Extensions: []string{".rb", ".rake"}, Family: "ruby", ImplicitSelf: true,
		parse: g.parser(),
		Home:  func(_, _ string) string { return "." },
	}
}
