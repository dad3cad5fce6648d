package symbols

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/index/layout"
	"github.com/lensgate/lensgate/internal/index/syntax"
)

// This file finds reasons to think that a name which the index misses is still supplied.
// It goes by the text, and a wrong match costs only certainty.

// isScript reports whether a file's language lets a module make up its names as it runs.
func (f *File) isScript() bool { return f.lang.Family == "javascript" || f.lang.Family == "python" }

// mayBeSupplied reports whether a reference in the head may still find the name that a file of the base had.
func (c *comparison) mayBeSupplied(user *File, n syntax.Node, from *File) bool {
	if !user.isScript() {
		return false
	}
	name := user.facts.Names[n.Name]
	start := user.home
	if n.Op == syntax.Member {
		start = user.evaluate(n.Of).space
	}
	for _, f := range filesReexportedBy(start) {
		// A file that keeps the name to itself spells it, but supplies nothing.
		if f.hasDynamicExports() || (c.stillMentions(name, f.Path, user) && !c.unexported(f)[name]) {
			return true
		}
	}
	if user.lang.Family == "javascript" {
		return c.isAugmented(name) || c.entryMayHaveMoved(name, from, c.edited)
	}
	return c.Head.pythonLayout().Pins(user.Path, from.Path) || c.moduleMayStillExist(from)
}

// filesReexportedBy returns the files of a module, and of every module that it re-exports whole.
func filesReexportedBy(start *space) (files []*File) {
	seen := map[*space]bool{nil: true}
	for queue := []*space{start}; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		if seen[s] {
			continue
		}
		seen[s] = true
		for _, f := range s.files {
			files = append(files, f)
			for _, i := range f.unpacked().Imports {
				if i.Name == 0 || slices.Contains(f.lang.Exports, f.facts.Names[i.Name]) {
					queue = append(queue, f.evaluate(i.Node).space)
				}
			}
		}
	}
	return files
}

// hasDynamicExports reports whether a file can give its module names that it does not spell.
func (f *File) hasDynamicExports() bool {
	if f.dynamic == nil {
		matched := dynamicExports[f.lang.Family].Match(f.code())
		f.dynamic = &matched
	}
	return *f.dynamic
}

var dynamicExports = map[string]*regexp.Regexp{
	"javascript": regexp.MustCompile(`[(,]\s*(module\.)?exports\s*[,)]|\bexports\s*\[|\bexport\s*=|` +
		`\bexports\s*=\s*(new\b|\{((?s:.*),)?\s*\.\.\.)`),
	"python": regexp.MustCompile(`(?m)(^|[,(]|\bimport|\bas)\s*__getattr__\b|\bsys\.modules\[__name__\]|\bglobals\(\)|` +
		`^(exec\(|(locals|vars)\(\))|\b(extend_path|declare_namespace)\(`),
}

var (
	slashComment = regexp.MustCompile(`(?m)^[ \t]*(//.*|/\*(?s:.*?)\*/)`)
	hashComment  = regexp.MustCompile(`(?m)^[ \t]*#.*`)
	typeComment  = regexp.MustCompile(`@(typedef|callback)\b`)
)

// code returns the text without the comments that start a line. One that follows
// code stays, since it takes a parser to tell it from a string.
func (f *File) code() []byte {
	text := bytes.TrimPrefix(f.text(), []byte("\ufeff"))
	if f.lang.Family == "python" {
		return hashComment.ReplaceAll(text, nil)
	}
	return slashComment.ReplaceAllFunc(text, func(comment []byte) []byte {
		if typeComment.Match(comment) {
			return comment // JSDoc defines a type
		}
		return nil
	})
}

// stillMentions reports whether a file of the head has a name, and so may define it in a
// way that the index does not follow.
func (x *Index) stillMentions(name, file string, user *File) bool {
	f := x.Head.File(file)
	if f == nil || !bytes.Contains(f.text(), []byte(name)) {
		return false
	}
	word := regexp.QuoteMeta(name)
	// None of these defines the name: "name as other", the path of an import, and Python's list of public names.
	const others = `\bfrom\s+('[^'\n]*'|"[^"\n]*"|[\w.]+ import\b)|\b__all__\s*=\s*[\[(][^\])]*`
	text := regexp.MustCompile(`\b`+word+`\s+as\s|`+others).ReplaceAll(f.code(), nil)
	if f == user {
		word += `\b\s*[=:,)}\]]` // as it would be where it is bound
	} else {
		word += `\b`
	}
	return regexp.MustCompile(`\b` + word).Match(text)
}

var augmentation = regexp.MustCompile(`\bdeclare\s+module\s+['"]`)

// isAugmented reports whether a "declare module" block, in an edited file or a declaration file, may add a name.
func (c *comparison) isAugmented(name string) bool {
	if c.augmentations == nil {
		c.augmentations = []byte{}
		for _, f := range c.Head.Files() {
			if !f.isStub() && c.Base.blobs[f.Path] == f.blob {
				continue
			}
			if at := augmentation.FindIndex(f.text()); at != nil {
				c.augmentations = append(c.augmentations, f.text()[at[0]:]...)
			}
		}
	}
	return regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\b`).Match(c.augmentations)
}

// entryMayHaveMoved reports whether a name moved within a package whose manifest changed
// too. The build may now start from the name's new file.
func (x *Index) entryMayHaveMoved(name string, from *File, edited []*File) bool {
	for dir := range layout.Upward(path.Dir(from.Path)) {
		manifest := path.Join(dir, "package.json")
		if !x.Head.Has(manifest) {
			continue
		}
		prefix := strings.TrimSuffix(manifest, "package.json")
		moved := slices.ContainsFunc(edited, func(f *File) bool {
			return f.Path != from.Path && strings.HasPrefix(f.Path, prefix) && f.home.lookUp(name) != nil
		})
		return moved && !bytes.Equal(x.Base.listing.Read(manifest), x.Head.listing.Read(manifest))
	}
	return false
}

// moduleMayStillExist reports whether a Python module that was deleted may now be built or installed.
func (x *Index) moduleMayStillExist(old *File) bool {
	if x.Head.Has(old.Path) {
		return false
	}
	for dir := range layout.Upward(path.Dir(old.home.name)) {
		if parent := x.Head.spaces[spaceName{old.lang.Family, dir}]; parent != nil {
			if len(parent.files) == 0 {
				return true // any distribution can add to a namespace package
			}
			break
		}
	}
	// It may be made from a file of its name: x.pyx, x.py.in, or x.proto for x_pb2.py.
	stem, _, _ := strings.Cut(old.home.name, "_pb2")
	sources := x.Head.listing.matching(func(name string) bool { return strings.HasPrefix(name, stem+".") && !x.Base.Has(name) })
	return len(sources) > 0 || layout.IsIgnored(x.Head.listing, old.Path)
}
