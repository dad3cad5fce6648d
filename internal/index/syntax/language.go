package syntax

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/lensgate/lensgate/internal/index/language"
)

// A Language says how to read a kind of file, and how its names find each other.
//
// A space is the set of files that share their top-level names: a Go package, a
// Python module, all of a C project. Spaces are named like paths.
type Language struct {
	Extensions []string
	// Family is the same for languages that can import each other.
	Family string
	parse  parserFuncs
	// dialects has the languages that a file can turn out to be in, by what its facts declare.
	dialects map[string]*Language

	// Home returns the space of a file that declares a package, which may be "".
	Home func(file, declared string) string
	// Locate returns the spaces that an import path can mean, likeliest first, and
	// whether it must mean one in this repository.
	Locate func(repo Layout, file, home, spec string) (spaces []string, inside bool)
	// Around, if set, returns the other spaces whose names a file sees.
	Around func(home string) []string
	// Root, if set, returns the space that a bare name stands for, or "".
	Root func(repo Layout, file, home, name string) string

	ImplicitSelf bool // a method sees its type's members by their bare names
	Overloads    bool // functions of one name are told apart by their arguments
	Nested       bool // a space is a member of the one above it
	Reexports    bool // what a file imports can be imported from it
	Unique       bool // two files that define one name mean different things
	Extensible   bool // a function can be called like a member of a type that does not hold it
	IgnoresCase  bool // in the names of types and functions
	// Exports names the objects whose members a module offers as its own.
	Exports []string
	// Closed is set if a type has no members but those written in it and its bases.
	Closed bool
	// Builtins lists the names that need no definition. Where it is empty there are
	// too many to list, and so a bare name is never known to be undefined.
	Builtins []string
}

// parserFuncs are the two uses of a language's parser: to read a file's facts, and to count its syntax errors.
type parserFuncs struct {
	facts  func(source []byte) *Facts
	errors func(source []byte) (count int, err error)
}

// A Layout tells a language how a repository is arranged.
type Layout interface {
	Has(file string) bool
	// Packages maps the names given by manifests (go.mod, Cargo.toml) to their folders.
	Packages(manifest string) map[string]string
	// JavaScriptModule returns the space that an import means, or "".
	JavaScriptModule(file, spec string) string
	// PythonModules returns the spaces that an absolute import can mean, likeliest first.
	PythonModules(file, spec string) []string
}

var languages = sync.OnceValue(func() []*Language { return append(grammars(), golang()) })

// For returns the language of a file, or nil if this build cannot read it.
func For(file string) *Language {
	extension := path.Ext(file)
	for _, l := range languages() {
		if slices.Contains(l.Extensions, extension) {
			return l
		}
	}
	return nil
}

// Dialect returns the language that a file proved to be in: for a .h file, C or C++.
func (l *Language) Dialect(facts Packed) *Language {
	if l.dialects == nil {
		return l
	}
	return cmp.Or(l.dialects[facts.Summary().Package], l)
}

// Lacks reports whether a file would be read by a build with cgo, but not by this one.
func Lacks(file string) bool {
	needCgo := strings.Fields("C C# C++ Java JavaScript Kotlin PHP Python Ruby Rust Swift TypeScript")
	return !TreeSitter && slices.Contains(needCgo, language.Of(file)) && path.Ext(file) != ".kts"
}

// LargestFile is the size past which a file is not read.
const LargestFile = 1 << 20

// Read returns the facts of a file.
func (l *Language) Read(source []byte) *Facts {
	const longestMeanLine = 400
	lines := bytes.Count(source, []byte("\n")) + 1
	switch {
	case len(source) > LargestFile:
		return unreadFacts("over 1 MB")
	case len(source) > 10*longestMeanLine && len(source)/lines > longestMeanLine:
		return unreadFacts("minified")
	case bytes.IndexByte(source, 0) >= 0:
		return unreadFacts("not UTF-8 text")
	}
	facts := l.parse.facts(source)
	if facts.Partial && len(facts.Defs) == 0 {
		return unreadFacts(unparseable)
	}
	slices.SortStableFunc(facts.Refs, func(a, b Ref) int { return int(a.Line - b.Line) })
	return facts
}

const unparseable = "it does not parse"

func unreadFacts(why string) *Facts {
	b := newBuilder()
	b.Problem = why
	return &b.Facts
}

func withoutExtension(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }
