//go:build cgo

package syntax

import grammarOf "github.com/smacker/go-tree-sitter/php"

// PHP has no overloads. Overloads is set all the same, so that a method is told from a property with the same name.
func php() *Language {
	return &Language{
		Extensions: []string{".php"}, Family: "php", Nested: true, Overloads: true, IgnoresCase: true,
		parse:  grammar{language: grammarOf.GetLanguage, queries: []string{"php"}, constructor: "__construct"}.parser(),
		Home:   declaredHome,
		Locate: locateAbsolute,
		Around: func(string) []string { return []string{"."} }, // functions and constants fall back on the global ones
	}
}
