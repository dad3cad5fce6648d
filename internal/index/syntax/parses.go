package syntax

import (
	"errors"
	"go/parser"
	"go/scanner"
	"go/token"
)

// Parses reports whether an edit leaves a file with no more syntax errors than it
// had. The two are compared because a grammar may reject valid code that the edit
// did not touch. It is true for a language that this build does not index, and
// false if either text takes too long to parse.
func Parses(path string, before, after []byte) bool {
	lang := For(path)
	if lang == nil {
		return true
	}
	now, err := lang.parse.errors(after)
	if err != nil {
		return false
	}
	if now == 0 {
		return true
	}
	had, err := lang.parse.errors(before)
	return err == nil && now <= had
}

func countGoErrors(source []byte) (int, error) {
	_, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution|parser.AllErrors)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		return len(list), nil
	}
	return 0, err
}
