package symbols

import (
	"slices"

	"github.com/lensgate/lensgate/internal/index/syntax"
)

// This file follows types: their members, results and elements.

// typeAt returns the type of a function's i-th result or, with 0, the type of a value.
func (s Symbol) typeAt(i int) meaning {
	if i >= len(s.Types) {
		return meaning{}
	}
	return s.File.evaluate(s.Types[i])
}

func (f *File) member(of meaning, name string, n syntax.Node) meaning {
	return (&search{from: f, name: name, node: n}).in(of)
}

// A search looks for a member in a type and all that it inherits from, each once.
type search struct {
	from *File
	name string
	node syntax.Node
	seen []*syntax.Def
	// Modules that import each other whole would otherwise be searched along every path between them.
	seenSpaces map[*space]bool
}

// in looks for the member in a type or a space, and then in what that inherits from.
func (s *search) in(of meaning) meaning {
	f := s.from
	defer f.view.ascend()
	switch {
	case !f.view.descend():
		return meaning{}
	case s.seenSpaces[of.space]:
		return meaning{miss: missing}
	case of.space != nil:
		if s.seenSpaces == nil {
			s.seenSpaces = map[*space]bool{}
		}
		s.seenSpaces[of.space] = true
		return f.inSpace(of.space, s.name, s.node, s)
	case len(of.symbols) == 0:
		return meaning{miss: of.miss}
	case slices.Contains(s.seen, of.symbols[0].Def):
		return meaning{miss: missing}
	}
	owner := of.symbols[0]
	s.seen = append(s.seen, owner.Def)

	var own meaning
	if !of.super {
		own = s.ownMember(owner)
		if own.found() && !s.hasWrongArity(own) {
			return own
		}
	}
	why := unsure
	isIncomplete := func(f *File) bool { return f.Problem != "" || f.Partial }
	if f.lang.Closed && !slices.ContainsFunc(owner.File.home.files, isIncomplete) {
		why = missing
	}
	for _, parent := range owner.parents() {
		t := s.in(meaning{symbols: parent.symbols, space: parent.space})
		if t.found() && (!own.found() || !s.hasWrongArity(t)) {
			return t
		}
		why = min(why, t.miss)
	}
	if own.found() && why != elsewhere {
		return own // no overload fits the call, so it means the one function with its name
	}
	return meaning{miss: why}
}

// ownMember looks for the member in a type and its extensions, but not in its bases.
func (s *search) ownMember(owner Symbol) meaning {
	f := s.from
	t := f.choose(owner.File.home.lookUp(owner.Name()+"."+s.name), s.node)
	if !t.found() && f.home != owner.File.home && f.imported(owner.Word()).is(owner) {
		t = f.choose(f.home.lookUp(owner.Word()+"."+s.name), s.node) // the file that uses it may extend it
	}
	if !t.found() && f.lang.Extensible && f.lang.Nested && owner.isType() {
		return s.importedExtension(owner)
	}
	if !t.found() && f.lang.Exports != nil && !owner.isType() && owner.File != f && owner.File.exports(owner) {
		return f.inSpace(owner.File.home, s.name, s.node, nil)
	}
	return t
}

// importedExtension finds a Kotlin extension of a type in a package that the file imports it from.
func (s *search) importedExtension(owner Symbol) meaning {
	f := s.from
	for _, i := range f.facts.Imports {
		from := i.Node
		if i.Name != 0 {
			from = f.facts.Nodes[i.Node].Of
		}
		if i.Name != 0 && f.facts.Names[i.Name] != s.name {
			continue
		}
		if pkg := f.evaluate(from).space; pkg != nil {
			if t := f.choose(pkg.lookUp(owner.Word()+"."+s.name), s.node); t.found() {
				return t
			}
		}
	}
	return meaning{}
}

func (t meaning) is(s Symbol) bool { return len(t.symbols) > 0 && t.symbols[0] == s }

// exports reports whether a value stands for its whole module.
func (f *File) exports(s Symbol) bool {
	return slices.ContainsFunc(f.lang.Exports, func(object string) bool { return f.imported(object).is(s) })
}

func (s *search) hasWrongArity(t meaning) bool {
	return s.from.lang.Overloads && len(t.symbols) == 1 && t.symbols[0].Kind == syntax.Function &&
		t.symbols[0].cannotTakeArguments(s.node)
}

// parents returns where else a symbol's members come from: a value's type, a type's bases.
func (s Symbol) parents() (all []meaning) {
	if !s.isType() {
		return []meaning{s.valueType()}
	}
	for _, part := range s.File.home.lookUp(s.Name()) {
		for _, node := range slices.Concat(part.Types, part.Bases) {
			parent := part.File.evaluate(node)
			if part.isType() && parent.file == nil {
				all = append(all, parent)
			}
		}
	}
	return all
}

// valueType returns the type of a value. Of several assignments, the first that can be followed counts.
func (s Symbol) valueType() meaning {
	if t := s.typeAt(0); t.found() || s.Kind != syntax.Value {
		return t
	}
	for _, other := range s.File.home.lookUp(s.Name()) {
		if t := other.typeAt(0); t.found() && other.File == s.File {
			return t
		}
	}
	return meaning{}
}

// underlying follows values and named types as far as they lead.
func underlying(t meaning) meaning {
	for range deepest {
		if len(t.symbols) == 0 {
			break
		}
		s := t.symbols[0]
		standsForNothing := s.isType() && len(s.Types) == 0
		if s.Kind == syntax.Function || standsForNothing {
			break
		}
		t = s.valueType()
	}
	return t
}

// resultOfCall returns the type of the i-th result of a call.
func resultOfCall(callee meaning, i int) meaning {
	end := underlying(callee)
	switch {
	case end.file != nil && end.node.Op == syntax.Lambda && i == 0:
		return end.file.evaluate(end.node.Of)
	case len(end.symbols) > 0 && end.symbols[0].Kind == syntax.Function:
		return end.symbols[0].typeAt(i)
	case i > 0:
	case callee.file != nil, len(callee.symbols) > 0 && callee.symbols[0].isType():
		return callee // a conversion, or a new instance
	}
	return meaning{}
}

// element returns the type of a container's elements or keys. For a generic with type arguments, it returns the generic.
func (f *File) element(of meaning, n syntax.Node) meaning {
	generic := n.Op == syntax.Element && (n.Type || f.lang.Closed)
	end := underlying(of)
	switch {
	case end.file != nil && end.node.Op == syntax.List && n.Op == syntax.Key:
		return end.file.evaluate(end.node.Name)
	case end.file != nil && end.node.Op == syntax.List:
		return end.file.evaluate(end.node.Of)
	case generic && len(end.symbols) > 0:
		return of
	}
	return meaning{}
}
