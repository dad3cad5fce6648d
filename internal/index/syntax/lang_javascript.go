//go:build cgo

package syntax

import (
	"bytes"
	"strings"

	sitter "github.com/smacker/go-tree-sitter"
	js "github.com/smacker/go-tree-sitter/javascript"
	"github.com/smacker/go-tree-sitter/typescript/tsx"
	"github.com/smacker/go-tree-sitter/typescript/typescript"
)

func javascript() []*Language {
	dialect := func(language func() *sitter.Language, extensions, queries string) *Language {
		g := grammar{language: language, queries: strings.Fields(queries), constructor: "constructor", prepare: blankTypeOnly}
		return &Language{
			Extensions: strings.Fields(extensions), Family: "javascript", Reexports: true, Exports: []string{"exports", "module"},
			parse:  g.parser(),
			Home:   func(file, _ string) string { return strings.TrimSuffix(withoutExtension(file), ".d") },
			Locate: locateJavaScript,
		}
	}
	return []*Language{
		dialect(js.GetLanguage, ".js .jsx .mjs .cjs", "ecmascript javascript jsx"),
		dialect(typescript.GetLanguage, ".ts .mts .cts", "ecmascript typescript"),
		dialect(tsx.GetLanguage, ".tsx", "ecmascript typescript jsx"),
	}
}

// blankTypeOnly rewrites a re-export of types, which is newer than the grammar and common in index files.
func blankTypeOnly(source []byte) []byte {
	return bytes.ReplaceAll(source, []byte("export type *"), []byte("export      *"))
}

func locateJavaScript(repo Layout, file, _, spec string) ([]string, bool) {
	// What is not found may be a file of another kind, or one that a build makes.
	return []string{repo.JavaScriptModule(file, spec)}, false
}
