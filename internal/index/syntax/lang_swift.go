//go:build cgo

package syntax

import grammarOf "github.com/smacker/go-tree-sitter/swift"

// Only a build knows which files make up a Swift module, so a project is one space.
func swift() *Language {
	g := grammar{language: grammarOf.GetLanguage, queries: []string{"swift"}, creator: "init", qualifiedNames: true}
	return &Language{
		Extensions: []string{".swift"}, Family: "swift", ImplicitSelf: true, Overloads: true, Unique: true, Extensible: true,
		parse: g.parser(),
		Home:  func(_, _ string) string { return "." },
	}
}
