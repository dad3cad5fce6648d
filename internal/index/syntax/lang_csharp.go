//go:build cgo

package syntax

import (
	"path"

	grammarOf "github.com/smacker/go-tree-sitter/csharp"
)

func csharp() *Language {
	return &Language{
		Extensions: []string{".cs"}, Family: "csharp", ImplicitSelf: true, Overloads: true, Nested: true,
		parse: grammar{language: grammarOf.GetLanguage, queries: []string{"csharp"}}.parser(),
		Home:  declaredHome,
		Around: func(home string) (outer []string) {
			for home != "." && home != "/" {
				home = path.Dir(home)
				outer = append(outer, home)
			}
			return outer
		},
	}
}
