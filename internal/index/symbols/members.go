package symbols

import (
	"slices"

	"github.com/lensgate/lensgate/internal/index/syntax"
)

// This file follows types: their members, results and elements.

// typed returns the i-th of what a definition holds or returns.
func (s Symbol) typed(i int) thing {
	if i >= len(s.Types) {
		return thing{}
	}
	return s.File.evaluate(s.Types[i])
}

func (f *File) member(of thing, name string, n syntax.Node) thing {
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

func (s *search) in(of thing) thing {
	f := s.from
	defer f.view.ascend()
	switch {
	case !f.view.descend():
		return thing{}
	case s.seenSpaces[of.space]:
		return thing{miss: missing}
	case of.space != nil:
		if s.seenSpaces == nil {
			s.seenSpaces = map[*space]bool{}
		}
		s.seenSpaces[of.space] = true
		return f.inSpace(of.space, s.name, s.node, s)
	case len(of.symbols) == 0:
		return thing{miss: of.miss}
	case slices.Contains(s.seen, of.symbols[0].Def):
		return thing{miss: missing}
	}
	owner := of.symbols[0]
	s.seen = append(s.seen, owner.Def)

	var own thing
	if !of.super {
		if own = s.own(owner); own.found() && !s.wrongArity(own) {
			return own
		}
	}
	why := unsure
	if f.lang.Closed && !slices.ContainsFunc(owner.File.home.files, func(f *File) bool { return f.Problem != "" || f.Partial }) {
		why = missing
	}
	for _, parent := range owner.parents() {
		t := s.in(thing{symbols: parent.symbols, space: parent.space})
		if t.found() && (!own.found() || !s.wrongArity(t)) {
			return t
		}
		why = min(why, t.miss)
	}
	if own.found() && why != elsewhere {
		return own // a call that fits nothing is of the one function with its name
	}
	return thing{miss: why}
}

func (s *search) own(owner Symbol) thing {
	f, name := s.from, owner.Name()+"."+s.name
	t := f.choose(owner.File.home.lookUp(name), s.node)
	if !t.found() && f.home != owner.File.home && f.imported(owner.word()).is(owner) {
		t = f.choose(f.home.lookUp(owner.word()+"."+s.name), s.node) // the file that uses it may extend it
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
func (s *search) importedExtension(owner Symbol) thing {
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
			if t := f.choose(pkg.lookUp(owner.word()+"."+s.name), s.node); t.found() {
				return t
			}
		}
	}
	return thing{}
}

func (t thing) is(s Symbol) bool { return len(t.symbols) > 0 && t.symbols[0] == s }

// exports reports whether a value stands for its whole module.
func (f *File) exports(s Symbol) bool {
	return slices.ContainsFunc(f.lang.Exports, func(object string) bool { return f.imported(object).is(s) })
}

func (s *search) wrongArity(t thing) bool {
	return s.from.lang.Overloads && len(t.symbols) == 1 && t.symbols[0].Kind == syntax.Function &&
		t.symbols[0].Params >= 0 && t.symbols[0].Params != int32(s.node.Called)-1
}

// parents returns where else a symbol's members come from: a value's type, a type's bases.
func (s Symbol) parents() (all []thing) {
	if !s.isType() {
		return []thing{s.held()}
	}
	for _, part := range s.File.home.lookUp(s.Name()) {
		for _, node := range slices.Concat(part.Types, part.Bases) {
			if parent := part.File.evaluate(node); part.isType() && parent.file == nil {
				all = append(all, parent)
			}
		}
	}
	return all
}

// held returns the type of a value. Of several assignments, the first that can be followed counts.
func (s Symbol) held() thing {
	if t := s.typed(0); t.found() || s.Kind != syntax.Value {
		return t
	}
	for _, other := range s.File.home.lookUp(s.Name()) {
		if t := other.typed(0); t.found() && other.File == s.File {
			return t
		}
	}
	return thing{}
}

// underlying follows values and named types as far as they lead.
func underlying(t thing) thing {
	for range deepest {
		if len(t.symbols) == 0 || t.symbols[0].Kind == syntax.Function || t.symbols[0].isType() && len(t.symbols[0].Types) == 0 {
			break
		}
		t = t.symbols[0].held()
	}
	return t
}

func result(callee thing, i int) thing {
	switch end := underlying(callee); {
	case end.file != nil && end.node.Op == syntax.Lambda && i == 0:
		return end.file.evaluate(end.node.Of)
	case len(end.symbols) > 0 && end.symbols[0].Kind == syntax.Function:
		return end.symbols[0].typed(i)
	case i > 0:
	case callee.file != nil, len(callee.symbols) > 0 && callee.symbols[0].isType():
		return callee // a conversion, or a new instance
	}
	return thing{}
}

func (f *File) element(of thing, n syntax.Node) thing {
	generic := n.Op == syntax.Element && (n.Type || f.lang.Closed)
	switch end := underlying(of); {
	case end.file != nil && end.node.Op == syntax.List && n.Op == syntax.Key:
		return end.file.evaluate(end.node.Name)
	case end.file != nil && end.node.Op == syntax.List:
		return end.file.evaluate(end.node.Of)
	case generic && len(end.symbols) > 0:
		return of
	}
	return thing{}
}
