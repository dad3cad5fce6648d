package symbols

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/index/syntax"
)

// A Dangling is a reference in the head to something that only the base defines.
type Dangling struct {
	Link
	// Certain is set if the language leaves no other way for it to be defined.
	Certain bool
}

// inherent are members that every object has, in one language or another.
var inherent = strings.Fields(`toString equals hashCode clone ToString Equals GetHashCode to_s inspect hash fmt default from into to_string ` + syntax.Constructor)

// Dangling finds the references that resolve only with the removed symbols put back.
func (x *Index) Dangling(removed []Symbol) (found []Dangling) {
	if len(removed) == 0 {
		return nil
	}
	x.Base.open()
	edited := slices.DeleteFunc(slices.Clone(x.Head.Files()), func(f *File) bool { return x.Base.blobs[f.Path] == f.blob })
	removed = slices.DeleteFunc(slices.Clone(removed), func(s Symbol) bool {
		return !s.File.lang.Closed && (slices.Contains(inherent, lastPart(s.Name())) || x.mayLiveOn(s, edited))
	})
	restored, originals := x.restore(removed)
	barrels := x.restoreBarrels(restored)
	x.Head.mentions(spellings(removed), func(f *File, ref syntax.Ref) {
		now := f.evaluate(ref.Node)
		if now.found() || now.miss == elsewhere {
			return
		}
		for _, s := range restored.files[f.Path].evaluate(ref.Node).symbols {
			if was, ok := originals[s.Def]; ok {
				certain := now.miss == missing && !x.stillSpelt(was, was.File.Path, f)
				for _, barrel := range barrels[was.word()] {
					certain = certain && !x.stillSpelt(was, barrel, f)
				}
				found = append(found, Dangling{Link{f, int(ref.Line), was}, certain})
				return
			}
		}
	})
	return found
}

// mayLiveOn reports whether one of the edited files may still supply a removed symbol's
// name, in a way that the index does not follow.
func (x *Index) mayLiveOn(s Symbol, edited []*File) bool {
	lang, word := s.File.lang, s.word()
	if !lang.Overloads {
		return false
	}
	return slices.ContainsFunc(edited, func(f *File) bool {
		switch {
		case f.lang.Family != lang.Family:
			return false
		case f.home.name == s.File.home.name && f.lang.Extensible && f.lang.Nested && !lang.Extensible:
			// Java that became Kotlin: getName() is now a property, and a class may be a file.
			return bytes.Contains(bytes.ToLower(f.text()), []byte(strings.ToLower(accessor.ReplaceAllString(word, "$2"))))
		case f.Partial && f.Path == s.File.Path && x.stillSpelt(s, f.Path, nil):
			return true // the definition may be in the part that does not parse
		case lang.IgnoresCase:
			return slices.ContainsFunc(f.Symbols(), func(d Symbol) bool {
				return d.Kind != syntax.Value && d.Name() != s.Name() && strings.EqualFold(d.Name(), s.Name())
			})
		}
		return lang.Extensible && slices.ContainsFunc(f.Symbols(), func(d Symbol) bool { return d.word() == word && x.isNew(d) })
	})
}

var accessor = regexp.MustCompile(`^(get|set|is)(\p{Lu})`)

// isNew reports whether the base lacks a symbol of the head.
func (x *Index) isNew(s Symbol) bool {
	home := x.Base.spaces[s.File.home.spaceName]
	return home == nil || home.lookUp(s.Name()) == nil
}

// restore returns the head with the removed symbols put back.
func (x *Index) restore(removed []Symbol) (restored *View, originals map[*syntax.Def]Symbol) {
	restored = newView(x.Head.blobs, x.Head.listing)
	restored.open()
	ghosts, originals := map[*File]*File{}, map[*syntax.Def]Symbol{}
	for _, s := range removed {
		if ghosts[s.File] == nil {
			ghosts[s.File] = restored.addGhost(s.File)
		}
		originals[s.Def] = s
	}
	for _, s := range removed {
		home := ghosts[s.File].home
		home.lookUp("")
		home.defs[s.Name()] = append(home.defs[s.Name()], Symbol{ghosts[s.File], s.Def})
	}
	return restored, originals
}

// addGhost lets a file of the base resolve names in this view, to which it adds none.
func (v *View) addGhost(f *File) *File {
	ghost := v.add(f.Path, f.blob)
	ghost.home.files = ghost.home.files[:len(ghost.home.files)-1]
	return ghost
}

// restoreBarrels puts back the imports of each changed file that others can import through,
// since a rename usually edits the re-export too. It returns the files by the names that they lost.
func (x *Index) restoreBarrels(restored *View) map[string][]string {
	barrels := map[string][]string{}
	for _, f := range x.Base.Files() {
		if !f.lang.Reexports || x.Head.blobs[f.Path] == f.blob || x.Head.blobs[f.Path] == nil {
			continue
		}
		ghost := restored.addGhost(f)
		ghost.home.former = append(ghost.home.former, ghost)
		kept := x.Head.File(f.Path).boundNames()
		for name := range f.boundNames() {
			if !kept[name] {
				barrels[name] = append(barrels[name], f.Path)
			}
		}
	}
	return barrels
}

// boundNames returns the names that the file's imports bind.
func (f *File) boundNames() map[string]bool {
	names := map[string]bool{}
	for _, i := range f.unpacked().Imports {
		names[f.facts.Names[i.Name]] = true
	}
	return names
}

// stillSpelt reports whether a file that had a symbol still has its name, and so may
// define it in a way that the index does not follow.
func (x *Index) stillSpelt(s Symbol, file string, user *File) bool {
	f := x.Head.File(file)
	if f == nil || s.File.lang.Closed || !bytes.Contains(f.text(), []byte(s.word())) {
		return false
	}
	word := regexp.QuoteMeta(s.word())
	if f == user {
		word += `\b\s*[=:,)}\]]` // as it would be where it is bound
	} else {
		word += `\b`
	}
	return regexp.MustCompile(`\b` + word).Match(f.text())
}
