//go:build cgo

package syntax

import (
	"strings"

	grammarOf "github.com/smacker/go-tree-sitter/java"
)

func java() *Language {
	return &Language{
		Extensions: []string{".java"}, Family: "java", ImplicitSelf: true, Overloads: true, Nested: true,
		parse: grammar{language: grammarOf.GetLanguage, queries: []string{"java"}}.parser(),
		Home:  declaredHome,
		Root:  func(_ Layout, _, _, name string) string { return name },
	}
}

func declaredHome(_, declared string) string {
	if declared == "" {
		return "."
	}
	return strings.NewReplacer(".", "/", `\`, "/").Replace(declared)
}
