//go:build cgo

package syntax

import (
	"bytes"
	"regexp"
	"strings"

	grammarOf "github.com/smacker/go-tree-sitter/cpp"
)

// C++ shares its one space with C, and its namespaces are definitions in that space.
func cpp() *Language {
	g := grammar{language: grammarOf.GetLanguage, queries: []string{"cpp"}, qualifiedNames: true, cpp: true, prepare: blankMacros}
	return &Language{
		Extensions: strings.Fields(".cc .cpp .cxx .hh .hpp .hxx"), Family: "c",
		ImplicitSelf: true, Overloads: true, Unique: true, Extensible: true,
		parse:  g.parser(),
		Home:   func(_, _ string) string { return "." },
		Locate: locateAbsolute,
	}
}

var onlyInCpp = regexp.MustCompile(`(?m)^\s*(namespace\s*[\w{]|class\s+\w|template\s*<|` +
	`using\s+\w+\s*[\w=:]|(public|protected|private):)|\bstd::`)

// header reads a .h file as C or as C++, by what is in it.
func header(c, cpp *Language) *Language {
	const cppHeader = "C++"
	// parsesAsCpp is for a header that has no plain sign of C++, and does not parse as C.
	parsesAsCpp := func(source []byte) bool {
		if !bytes.Equal(source, blankMacros(source)) {
			return false // it would parse only because its macros are blanked
		}
		count, err := cpp.parse.errors(source)
		return err == nil && count == 0
	}
	h := *c
	h.Extensions = []string{".h"}
	h.dialects = map[string]*Language{cppHeader: cpp}
	h.parse.facts = func(source []byte) *Facts {
		if !onlyInCpp.Match(source) {
			facts := c.parse.facts(source)
			if !facts.Partial || !parsesAsCpp(source) {
				return facts
			}
		}
		facts := cpp.parse.facts(source)
		facts.Package = cppHeader
		return facts
	}
	h.parse.errors = func(source []byte) (int, error) {
		if onlyInCpp.Match(source) {
			return cpp.parse.errors(source)
		}
		count, err := c.parse.errors(source)
		if count > 0 && parsesAsCpp(source) {
			return 0, nil
		}
		return count, err
	}
	return &h
}

// annotations match, in their first group, macros that stand where the grammar allows no name.
var annotations = []*regexp.Regexp{
	regexp.MustCompile(`\b(?:class|struct) +([A-Z][A-Z0-9_]+(?:\([^()\n]*\))?) +[A-Z_]\w*\s*(?:final\s*)?[:{]`),
	regexp.MustCompile(`(?m)^[ \t]*(?:extern +)?([A-Z][A-Z0-9_]*_(?:EXPORT|API))\b`),
	regexp.MustCompile(`[\w)]\s+([A-Z_]*(?:GUARDED_BY|LOCKS_REQUIRED|LOCKS_EXCLUDED)\([^()\n]*\))\s*[;{=]`),
	regexp.MustCompile(`(?m)^[ \t]*(Q_OBJECT|[A-Z_]*(?:(?:BEGIN|END)_NAMESPACE|NAMESPACE_(?:BEGIN|END)))[ \t\r]*$`),
}

// blankMacros overwrites annotations with spaces, so that nothing else moves.
func blankMacros(source []byte) []byte {
	blanked := bytes.Clone(source)
	for _, annotation := range annotations {
		for _, at := range annotation.FindAllSubmatchIndex(source, -1) {
			copy(blanked[at[2]:], bytes.Repeat([]byte(" "), at[3]-at[2]))
		}
	}
	return blanked
}
