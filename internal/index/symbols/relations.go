package symbols

import (
	"cmp"
	"slices"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/index/syntax"
)

// Implements maps each of the symbols to those among them that it implements,
// extends or overrides.
func Implements(symbols []Symbol) map[Symbol][]Symbol {
	byID := map[ID]Symbol{}
	goMethods := map[string][]Symbol{}
	for _, s := range symbols {
		byID[s.ID()] = s
		if s.Shape != 0 && !s.Stub {
			goMethods[s.Word()] = append(goMethods[s.Word()], s)
		}
	}
	result := map[Symbol][]Symbol{}
	add := func(s, base Symbol) {
		if base, ok := byID[base.ID()]; ok && base.ID() != s.ID() && !slices.Contains(result[s], base) {
			result[s] = append(result[s], base)
		}
	}
	for _, s := range symbols {
		switch {
		case s.File.lang.Closed && s.Kind == syntax.Interface:
			for _, method := range s.methods() {
				for _, candidate := range goMethods[method.Word()] {
					if owner := candidate.owner(); owner.found() && satisfies(owner, s) {
						add(candidate, method)
						add(candidate, s)
					}
				}
			}
		case s.File.lang.Closed:
		case s.isType():
			for _, base := range s.Bases {
				for _, parent := range s.File.evaluate(base).symbols {
					add(s, parent)
				}
			}
		case s.Kind == syntax.Function && lastPart(s.Name()) != syntax.Constructor:
			owner := s.owner()
			owner.super = true
			call := syntax.Node{Called: uint8(max(s.Params, 0)) + 1}
			for _, base := range s.File.member(owner, s.Word(), call).symbols {
				add(s, base)
			}
		}
	}
	return result
}

func (s Symbol) owner() meaning { return meaning{symbols: s.File.home.lookUp(outerPart(s.Name()))} }

// methods lists those written in an interface.
func (s Symbol) methods() []Symbol {
	return slices.DeleteFunc(s.File.Symbols(), func(m Symbol) bool {
		return m.Kind != syntax.Function || outerPart(m.Name()) != s.Name()
	})
}

// satisfies reports whether a Go type has each method written in an interface.
func satisfies(t meaning, iface Symbol) bool {
	return !slices.ContainsFunc(iface.methods(), func(want Symbol) bool {
		have := t.symbols[0].File.member(t, want.Word(), syntax.Node{}).symbols
		return len(have) == 0 || have[0].Shape != want.Shape
	})
}

// An Edit is what a change did to one symbol's declaration. Old is zero for an
// added symbol, and New for a removed one.
type Edit struct{ Old, New Symbol }

// Edits compares the declarations on the two sides of a file.
func (x *Index) Edits(f *diff.File) (edits []Edit) {
	before := x.Base.File(cmp.Or(f.OldPath, f.Path))
	after := x.Head.File(f.Path)
	if f.Kind == diff.Copied {
		before = nil
	}
	notIndexed := after == nil && f.Kind != diff.Deleted
	notRead := after != nil && after.Problem != ""
	if notIndexed || notRead {
		return nil // what it defines now is not known
	}
	olds, news := declarations(before), declarations(after)
	unmatched := func(side, other map[string][]Symbol, name string) []Symbol {
		return slices.DeleteFunc(slices.Clone(side[name]), func(s Symbol) bool {
			return slices.ContainsFunc(other[name], func(o Symbol) bool { return o.Sum == s.Sum && o.ID() == s.ID() })
		})
	}
	for name := range news {
		gone := unmatched(olds, news, name)
		for i, s := range unmatched(news, olds, name) {
			edit := Edit{New: s}
			if i < len(gone) && gone[i].ID() == s.ID() {
				edit.Old = gone[i]
			}
			edits = append(edits, edit)
		}
	}
	for name, all := range olds {
		if len(news[name]) == 0 || news[name][0].ID() != all[0].ID() {
			edits = append(edits, Edit{Old: all[0]})
		}
	}
	slices.SortFunc(edits, func(a, b Edit) int {
		x, y := cmp.Or(a.New, a.Old), cmp.Or(b.New, b.Old)
		return cmp.Or(int(x.From-y.From), cmp.Compare(x.Name(), y.Name()), cmp.Compare(a.sortRank(), b.sortRank()))
	})
	return edits
}

// sortRank puts a removal before any other edit.
func (e Edit) sortRank() int {
	if e.New.Def == nil {
		return 0
	}
	return 1
}

// declarations returns a file's definitions by name. It keeps only the first assignment of a value.
func declarations(f *File) map[string][]Symbol {
	byName := map[string][]Symbol{}
	if f == nil {
		return byName
	}
	for _, s := range f.Symbols() {
		isReassignment := s.Kind == syntax.Value && len(byName[s.Name()]) > 0
		if !s.isExtension() && !isReassignment {
			byName[s.Name()] = append(byName[s.Name()], s)
		}
	}
	return byName
}
