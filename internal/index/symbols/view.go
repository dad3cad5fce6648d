package symbols

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/index/layout"
	"github.com/lensgate/lensgate/internal/index/syntax"
)

// A View is the code on one side of a change.
type View struct {
	blobs   map[string]*blob
	listing *listing

	files   map[string]*File
	sorted  []*File
	spaces  map[spaceName]*space
	globals []*File // those with an import that applies to other files
	depth   int     // of the evaluation that is under way
	// withdrawn has the definitions that cannot be imported. See [Index.withdrawn].
	withdrawn map[*syntax.Def]Symbol

	// These are read from the manifests when they are first needed.
	packages   map[string]map[string]string
	javascript *layout.JavaScript
	python     *layout.Python
}

// A File is one indexed file of a view.
type File struct {
	Path string
	syntax.Summary

	*blob
	view   *View
	home   *space
	isTest bool       // known only where it decides a link
	memo   []*meaning // the meaning of each node, once it is evaluated
	source []byte
	lines  []string
	// dynamic remembers the answer of [File.hasDynamicExports].
	dynamic *bool
}

type spaceName struct{ family, name string }

// A space is the files that share their top-level names.
type space struct {
	spaceName
	lang  *syntax.Language
	files []*File
	defs  map[string][]Symbol
	// former has earlier versions of its files, whose imports count last. See [Index.Dangling].
	former []*File
}

func newView(blobs map[string]*blob, files *listing) *View {
	return &View{blobs: blobs, listing: files}
}

// open sorts the files into spaces, when the view is first used.
func (v *View) open() {
	if v.files != nil {
		return
	}
	v.files = make(map[string]*File, len(v.blobs))
	v.spaces = map[spaceName]*space{}
	for _, name := range slices.Sorted(maps.Keys(v.blobs)) {
		v.files[name] = v.add(name, v.blobs[name])
		v.sorted = append(v.sorted, v.files[name])
	}
}

func (v *View) add(name string, b *blob) *File {
	f := &File{Path: name, Summary: b.packed.Summary(), blob: b, view: v}
	f.isTest = b.lang.Unique && IsTest(name)
	f.home = v.makeSpace(b.lang, b.lang.Home(name, f.Package))
	f.home.files = append(f.home.files, f)
	if f.Global {
		v.globals = append(v.globals, f)
	}
	return f
}

func (v *View) makeSpace(lang *syntax.Language, name string) *space {
	key := spaceName{lang.Family, name}
	if v.spaces[key] == nil {
		v.spaces[key] = &space{spaceName: key, lang: lang}
		if lang.Nested {
			v.makeSpace(lang, path.Dir(name))
		}
	}
	return v.spaces[key]
}

// File returns nil for a file that is not indexed.
func (v *View) File(name string) *File {
	v.open()
	return v.files[name]
}

// Files returns every indexed file, by path.
func (v *View) Files() []*File {
	v.open()
	return v.sorted
}

func (f *File) unpacked() *syntax.Facts {
	if f.facts == nil {
		f.facts = f.packed.Facts()
	}
	return f.facts
}

// lookUp returns the definitions of a qualified name.
func (s *space) lookUp(name string) []Symbol {
	s.indexDefinitions()
	return s.defs[name]
}

// indexDefinitions fills defs, when it is first needed.
func (s *space) indexDefinitions() {
	if s.defs != nil {
		return
	}
	s.defs = map[string][]Symbol{}
	for _, f := range s.files {
		for _, d := range f.Symbols() {
			s.defs[d.Name()] = append(s.defs[d.Name()], d)
		}
	}
}

// text is empty if the file can no longer be read.
func (f *File) text() []byte {
	if f.source == nil {
		text, _ := f.read()
		f.source = append([]byte{}, text...)
	}
	return f.source
}

// Line returns a line of the file, counted from 1, or "".
func (f *File) Line(n int) string {
	if f.lines == nil {
		f.lines = strings.Split(string(f.text()), "\n")
	}
	if n < 1 || n > len(f.lines) {
		return ""
	}
	return strings.TrimSuffix(f.lines[n-1], "\r")
}

var testPath = regexp.MustCompile(`(^|/)(tests?|specs?|__tests__|testdata)/|(^|/)(test_[^/]*|conftest|tests?)\.\w+$|` +
	`[._-](test|spec)s?\.\w+$|Tests?\.(java|cs|kt|php|swift)$|(^|/)Tests/.*\.(php|swift)$`)

// IsTest reports whether a path is that of a test, by the usual conventions.
func IsTest(name string) bool { return testPath.MatchString(name) }
