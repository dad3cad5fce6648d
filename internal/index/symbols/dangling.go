package symbols

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/index/syntax"
)

// A Dangling is a reference in the head to something that only the base defines.
type Dangling struct {
	Link
	// Name is what is gone, and File where from: the definition, or a re-export of it.
	Name, File string
	// Certain is set if the language leaves no other way for it to be defined, and the use needs it.
	Certain bool
}

// universalMembers are those that every object has, in one language or another.
var universalMembers = strings.Fields(`toString equals hashCode clone ToString Equals GetHashCode to_s inspect hash fmt
	default from into to_string ` + syntax.Constructor)

// Dangling finds the references that resolve only with the removed symbols, and the
// removed exports and re-exports, put back.
func (x *Index) Dangling(removed []Symbol) (found []Dangling) {
	x.Base.open()
	edited := slices.DeleteFunc(slices.Clone(x.Head.Files()), func(f *File) bool { return x.Base.blobs[f.Path] == f.blob })
	removed = slices.DeleteFunc(slices.Clone(removed), func(s Symbol) bool {
		return !s.File.lang.Closed && (slices.Contains(universalMembers, lastPart(s.Name())) || x.mayStillBeDefined(s, edited))
	})
	words := spellings(removed)
	var reexporters []*File // the base's versions of the files that may have lost a re-export
	for _, f := range edited {
		lost := x.lostImports(f)
		if len(lost) > 0 {
			reexporters = append(reexporters, x.Base.File(f.Path))
			maps.Copy(words, lost)
		}
	}
	withdrawn := x.withdrawn(removed, edited)
	for _, s := range withdrawn {
		words[s.Word()] = true
	}
	delete(words, "")
	if len(words) == 0 {
		return nil
	}
	c := &comparison{Index: x, edited: edited, current: x.Head, tolerant: map[fileName]bool{}}
	if len(withdrawn) > 0 {
		c.current = newView(x.Head.blobs, x.Head.listing)
		c.current.withdrawn = withdrawn
	}
	c.restored, c.originals = x.restore(removed, reexporters)
	x.Head.visitMentions(words, func(f *File, ref syntax.Ref) {
		if d := c.check(f, ref); d.Name != "" {
			found = append(found, d)
		}
	})
	return found
}

// lostImports returns the names that others could import through a file, but perhaps no longer
// can. "" stands for an import of every name, which may be of another module now.
func (x *Index) lostImports(now *File) map[string]bool {
	before := x.Base.File(now.Path)
	if before == nil || !now.lang.Reexports || now.Problem != "" {
		return nil
	}
	lost := map[string]bool{}
	for _, i := range before.unpacked().Imports {
		lost[before.facts.Names[i.Name]] = true
	}
	kept := map[string]bool{}
	for _, i := range now.unpacked().Imports {
		if i.Name != 0 {
			delete(lost, now.facts.Names[i.Name])
		} else if s := now.evaluate(i.Node).space; s != nil {
			kept[s.name] = true
		}
	}
	for _, i := range before.facts.Imports {
		if i.Name != 0 || !now.isScript() {
			continue
		}
		if s := before.evaluate(i.Node).space; s != nil && !kept[s.name] {
			addNames(lost, filesReexportedBy(s))
		}
	}
	return lost
}

// addNames adds the names that files define or import.
func addNames(names map[string]bool, files []*File) {
	for _, f := range files {
		for _, s := range f.Symbols() {
			names[s.Name()] = true
		}
		for _, i := range f.facts.Imports {
			names[f.facts.Names[i.Name]] = true
		}
	}
}

// mayStillBeDefined reports whether one of the edited files may still supply a removed symbol's
// name, in a way that the index does not follow.
func (x *Index) mayStillBeDefined(s Symbol, edited []*File) bool {
	lang, word := s.File.lang, s.Word()
	if !lang.Overloads {
		return false
	}
	return slices.ContainsFunc(edited, func(f *File) bool {
		switch {
		case f.lang.Family != lang.Family:
			return false
		case f.home.name == s.File.home.name && f.lang.Extensible && f.lang.Nested && !lang.Extensible:
			// Java that became Kotlin: getName() is now a property, and a class may be a file.
			property := strings.ToLower(accessor.ReplaceAllString(word, "$2"))
			return bytes.Contains(bytes.ToLower(f.text()), []byte(property))
		case f.Partial && f.Path == s.File.Path && x.stillMentions(word, f.Path, nil):
			return true // the definition may be in the part that does not parse
		case lang.IgnoresCase:
			return slices.ContainsFunc(f.Symbols(), func(d Symbol) bool {
				return d.Kind != syntax.Value && d.Name() != s.Name() && strings.EqualFold(d.Name(), s.Name())
			})
		}
		return lang.Extensible && slices.ContainsFunc(f.Symbols(), func(d Symbol) bool { return d.Word() == word && x.isNew(d) })
	})
}

var accessor = regexp.MustCompile(`^(get|set|is)(\p{Lu})`)

// isNew reports whether the base lacks a symbol of the head.
func (x *Index) isNew(s Symbol) bool {
	home := x.Base.spaces[s.File.home.spaceName]
	return home == nil || home.lookUp(s.Name()) == nil
}

// restore returns the head with the removed symbols put back, and with the imports that some files had in the base.
func (x *Index) restore(removed []Symbol, reexporters []*File) (restored *View, originals map[*syntax.Def]Symbol) {
	restored = newView(x.Head.blobs, x.Head.listing)
	restored.open()
	detachedFiles := map[*File]*File{}
	originals = map[*syntax.Def]Symbol{}
	for _, s := range removed {
		if detachedFiles[s.File] == nil {
			detachedFiles[s.File] = restored.addDetached(s.File)
		}
		originals[s.Def] = s
	}
	for _, s := range removed {
		home := detachedFiles[s.File].home
		home.indexDefinitions()
		home.defs[s.Name()] = append(home.defs[s.Name()], Symbol{detachedFiles[s.File], s.Def})
	}
	for _, f := range reexporters {
		detached := restored.addDetached(f)
		detached.home.former = append(detached.home.former, detached)
	}
	return restored, originals
}

// addDetached returns a copy of another view's file that resolves its names in this view. The copy is
// not among the files of its space, so no other file can see what it defines.
func (v *View) addDetached(f *File) *File {
	detached := v.add(f.Path, f.blob)
	detached.home.files = detached.home.files[:len(detached.home.files)-1]
	return detached
}
