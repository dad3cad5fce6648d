//go:build cgo

package syntax

import grammarOf "github.com/smacker/go-tree-sitter/kotlin"

// Kotlin shares its packages with Java.
func kotlin() *Language {
	return &Language{
		Extensions: []string{".kt"}, Family: "java", ImplicitSelf: true, Overloads: true, Nested: true, Extensible: true,
		parse:  grammar{language: grammarOf.GetLanguage, queries: []string{"kotlin"}, qualifiedNames: true}.parser(),
		Home:   declaredHome,
		Locate: locateAbsolute,
		Root:   func(_ Layout, _, _, name string) string { return name },
	}
}
