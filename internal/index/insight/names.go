package insight

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/index/symbols"
	"github.com/lensgate/lensgate/internal/index/syntax"
)

// byName ends the heading of an excerpt that the index has no link to.
const byName = "matched by name"

// A nameSearch finds code by its spelling. It knows the words in and around a change's edits.
type nameSearch struct {
	files   map[string][]*symbols.File
	defined map[*symbols.File]map[string][]symbols.Symbol
}

// isSmall is false for a change that has no room for what a search would find.
func (s *study) isSmall() bool {
	const mostFiles, mostBytes = 40, 300 << 10
	return s.filesRead <= mostFiles && s.bytesRead <= mostBytes
}

// namesOfChange returns nil unless the change is small.
func (s *study) namesOfChange() *nameSearch {
	if s.names != nil || !s.isSmall() {
		return s.names
	}
	words := map[string]bool{}
	for _, c := range s.sorted {
		if c.after != nil && s.editsOf(c) != nil {
			s.editsOf(c).addWords(words)
		}
	}
	s.names = &nameSearch{files: s.Head.FilesWith(words), defined: map[*symbols.File]map[string][]symbols.Symbol{}}
	return s.names
}

func (e *editedFile) addWords(words map[string]bool) {
	lines := slices.Clone(e.added)
	for _, b := range e.blocks {
		lines = append(lines, e.linesNearEdits(b)...)
		if b.function.Def != nil {
			for _, word := range append(counterparts(b.function.Word()), b.function.Word()) {
				words[word] = true
			}
		}
	}
	for _, code := range append(e.head.codeOf(lines), e.removedCode...) {
		for m := range mentions(code) {
			words[m.word] = true
		}
	}
}

func (src *source) codeOf(lines []int) []string {
	code := make([]string, len(lines))
	for i, n := range lines {
		code[i] = src.code(n)
	}
	return code
}

// rarity is 1 for a name that few files have. One that is all over the project, such as
// its logger's, says little about any one change.
func (n *nameSearch) rarity(word string) float64 {
	const few = 12
	if n == nil {
		return 1
	}
	return math.Sqrt(few / float64(max(len(n.files[word]), few)))
}

// filesWith returns the files in from's language that have a word, nearest first, up to a limit.
func (n *nameSearch) filesWith(word string, from *symbols.File, most int) []*symbols.File {
	files := slices.DeleteFunc(slices.Clone(n.files[word]), func(f *symbols.File) bool { return !f.SameFamily(from) })
	nearestFirst(files, from, func(f *symbols.File) *symbols.File { return f })
	return files[:min(len(files), most)]
}

// definitions returns what is defined with a word as its name, nearest first. Tests are left out, but for from itself.
func (n *nameSearch) definitions(word string, from *symbols.File) (found []symbols.Symbol) {
	const mostFiles = 150
	for _, f := range n.filesWith(word, from, mostFiles) {
		if f != from && isTestSupport(f.Path) {
			continue
		}
		if n.defined[f] == nil {
			n.defined[f] = map[string][]symbols.Symbol{}
			for _, d := range f.Symbols() {
				if d.Kind != syntax.Namespace && !strings.HasSuffix(d.Name(), syntax.Constructor) {
					n.defined[f][d.Word()] = append(n.defined[f][d.Word()], d)
				}
			}
		}
		found = append(found, n.defined[f][word]...)
	}
	return found
}

// isTestSupport reports whether a file is a test, or is otherwise no part of the product.
func isTestSupport(file string) bool {
	name := strings.ToLower(file)
	has := func(word string) bool { return strings.Contains(name, word) }
	return symbols.IsTest(file) || slices.ContainsFunc([]string{"mock", "fake", "dummy", "benchmarks/", "examples/"}, has)
}

// sameFolder is the nearness of two files in one folder.
const sameFolder = 0.85

// nearness is 1 for the same file, and less the further apart two files are. A test is far from what is not one.
func nearness(from, to *symbols.File) float64 {
	near := 0.7
	here, there := path.Dir(from.Path), path.Dir(to.Path)
	switch {
	case from == to:
		return 1
	case here == there:
		near = sameFolder
	case path.Dir(here) == path.Dir(there), path.Dir(here) == there, here == path.Dir(there):
		near = 0.75
	}
	if isTestSupport(to.Path) && !isTestSupport(from.Path) {
		return near / 3
	}
	return near
}

func nearestFirst[T any](items []T, from *symbols.File, fileOf func(T) *symbols.File) {
	near := map[*symbols.File]float64{}
	for _, item := range items {
		if f := fileOf(item); near[f] == 0 {
			near[f] = nearness(from, f)
		}
	}
	slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(near[fileOf(b)], near[fileOf(a)]) })
}

func hasBody(d symbols.Symbol) bool { return d.Kind == syntax.Function && !d.Stub }

// keep returns the items that are wanted, and leaves the list as it is.
func keep[T any](all []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !wanted(item) })
}
