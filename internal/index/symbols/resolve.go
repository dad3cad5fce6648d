package symbols

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/index/syntax"
)

// A thing is what an expression means: some definitions of one symbol, a space, a
// container or function type, or nothing.
type thing struct {
	symbols []Symbol
	space   *space
	file    *File // with node, a List or a Lambda
	node    syntax.Node
	super   bool // the bases of symbols
	miss    miss
	through *File // the former file whose import led here, if one did
}

// A miss says why a name was not found.
type miss uint8

const (
	elsewhere miss = iota // it may well be defined where the index cannot see
	unsure                // it is nowhere that the index looked, but the language has other ways
	missing               // it is not defined
)

func (t thing) found() bool { return t.symbols != nil || t.space != nil || t.file != nil }

// deepest stops cycles of imports, aliases and inheritance.
const deepest = 48

func (v *View) descend() bool { v.depth++; return v.depth < deepest }
func (v *View) ascend()       { v.depth-- }

func (f *File) evaluate(node int32) thing {
	if f.memo == nil {
		f.memo = make([]*thing, len(f.unpacked().Nodes))
	}
	if known := f.memo[node]; known != nil {
		return *known
	}
	defer f.view.ascend()
	if !f.view.descend() {
		return thing{}
	}
	result := &thing{}
	f.memo[node] = result // what is defined by itself is unknown
	*result = f.expression(f.facts.Nodes[node])
	return *result
}

func (f *File) expression(n syntax.Node) thing {
	names := f.facts.Names
	switch n.Op {
	case syntax.Free:
		return f.free(names[n.Name], names[n.Of], n)
	case syntax.Self:
		if t := f.choose(f.home.lookUp(names[n.Name]), n); t.found() {
			return t
		}
		return f.extended(names[n.Name])
	case syntax.Module:
		return f.module(names[n.Name])
	case syntax.Member:
		return f.selection(n)
	case syntax.Result:
		return result(f.evaluate(n.Of), int(n.Name))
	case syntax.Element, syntax.Key:
		return f.element(f.evaluate(n.Of), n)
	case syntax.List, syntax.Lambda:
		return thing{file: f, node: n}
	case syntax.Bases:
		return thing{symbols: f.evaluate(n.Of).symbols, super: true}
	}
	return thing{}
}

// selection finds a member. The modules of a namespace package may lie in several folders.
func (f *File) selection(n syntax.Node) thing {
	name, outer := f.facts.Names[n.Name], f.facts.Nodes[n.Of]
	of := f.evaluate(n.Of)
	t := f.member(of, name, n)
	isFolder := of.symbols == nil && (of.space == nil || len(of.space.files) == 0)
	if !t.found() && f.lang.Nested && outer.Op == syntax.Module && isFolder && !strings.HasPrefix(f.facts.Names[outer.Name], ".") {
		if inner := f.module(f.facts.Names[outer.Name] + "." + name); inner.found() {
			return inner
		}
	}
	return t
}

// extended finds the type that a file adds members to, but does not define.
func (f *File) extended(name string) thing {
	if t := f.imported(lastPart(name)); t.found() || !f.lang.Extensible {
		return t
	}
	for _, whole := range f.wholeImports() {
		if t := f.member(whole, lastPart(name), syntax.Node{Type: true}); t.found() {
			return t
		}
	}
	return thing{}
}

// imported returns what an import binds a name to.
func (f *File) imported(name string) thing {
	for _, i := range f.facts.Imports {
		if f.facts.Names[i.Name] == name {
			return f.evaluate(i.Node)
		}
	}
	return thing{}
}

func (f *File) module(spec string) thing {
	if f.lang.Locate == nil {
		return thing{}
	}
	candidates, inside := f.lang.Locate(f.view, f.Path, f.home.name, spec)
	for _, name := range candidates {
		if s := f.view.spaces[spaceName{f.lang.Family, name}]; s != nil {
			return thing{space: s}
		}
	}
	if inside {
		return thing{miss: missing}
	}
	return thing{miss: unsure}
}

// free looks for a bare name: in the types around it, in its own space, in what it
// imports whole, and last among spaces.
func (f *File) free(name, within string, n syntax.Node) thing {
	why := missing
	try := func(t thing) bool {
		why = min(why, t.miss)
		return t.found()
	}
	for outer := within; outer != ""; outer = outerPart(outer) {
		owners := f.home.lookUp(outer)
		if owners == nil && f.lang.Extensible {
			owners = f.extended(outer).symbols
		}
		switch {
		case len(owners) == 0:
		case f.lang.ImplicitSelf:
			if t := f.member(thing{symbols: owners}, name, n); try(t) {
				return t
			}
		case owners[0].Kind == syntax.Namespace && !owners[0].Stub:
			if name == "super" {
				return thing{space: f.home}
			}
			if t := f.choose(f.home.lookUp(outer+"."+name), n); t.found() {
				return t
			}
		}
	}
	if t := f.inSpace(f.home, name, n, nil); try(t) {
		return t
	}
	for _, whole := range f.wholeImports() {
		if t := f.member(whole, name, n); try(t) {
			return t
		}
	}
	if f.lang.Around != nil {
		for _, outer := range f.lang.Around(f.home.name) {
			if t := f.inSpace(f.view.spaces[spaceName{f.lang.Family, outer}], name, n, nil); t.found() {
				return t
			}
		}
	}
	if f.lang.Root != nil {
		if s := f.view.spaces[spaceName{f.lang.Family, f.lang.Root(f.view, f.Path, f.home.name, name)}]; s != nil {
			return thing{space: s}
		}
	}
	switch {
	case slices.Contains(f.lang.Builtins, name):
		return thing{}
	case f.lang.Builtins == nil:
		return thing{miss: unsure}
	}
	return thing{miss: why}
}

func (f *File) wholeImports() (all []thing) {
	for _, from := range append([]*File{f}, f.view.globals...) {
		if dir := path.Dir(from.Path); from != f && dir != "." && !strings.HasPrefix(f.Path, dir+"/") {
			continue
		}
		for _, i := range from.unpacked().Imports {
			if i.Name == 0 && (from == f || i.Global) {
				all = append(all, from.evaluate(i.Node))
			}
		}
	}
	return all
}

// inSpace looks for a top-level name. For a search from outside, what the space imports counts too.
func (f *File) inSpace(s *space, name string, n syntax.Node, outside *search) thing {
	defs := s.lookUp(name)
	if outside != nil {
		defs = f.view.offered(s, name)
	}
	if t := f.choose(defs, n); t.found() {
		return t
	}
	why := missing
	if outside != nil && s.lang.Reexports {
		t := f.reexport(s, name, n, outside)
		if t.found() {
			return t
		}
		why = t.miss
	}
	if inner := f.view.spaces[spaceName{s.family, path.Join(s.name, name)}]; inner != nil && s.lang.Nested {
		return thing{space: inner}
	}
	if s.lookUp("__getattr__") != nil {
		return thing{}
	}
	for _, file := range s.files {
		switch {
		case file.Problem == "" && !file.Partial:
		case file.Problem == "" && s.lang.Reexports && !bytes.Contains(file.text(), []byte(name)):
			why = min(why, unsure) // what did not parse can only pass the name on
		default:
			return thing{}
		}
	}
	if !s.lang.Closed && !s.lang.Reexports {
		why = unsure // a library or a generator may add to the space
	}
	return thing{miss: why}
}

func (f *File) reexport(s *space, name string, n syntax.Node, outside *search) thing {
	var wholes []thing
	for _, from := range slices.Concat(s.files, s.former) {
		for _, i := range from.unpacked().Imports {
			switch bound := from.facts.Names[i.Name]; {
			case bound == name, name == "default" && slices.Contains(s.lang.Exports, bound):
				t := from.evaluate(i.Node)
				if slices.Contains(s.former, from) {
					t.through = from
				}
				if t.miss = elsewhere; t.found() || bound == name {
					return t
				}
			case bound == "", slices.Contains(s.lang.Exports, bound):
				whole := from.evaluate(i.Node)
				if slices.Contains(s.former, from) {
					whole.through = from
				}
				wholes = append(wholes, whole)
			}
		}
	}
	for _, object := range s.lang.Exports {
		if t := f.choose(s.lookUp(object+"."+name), n); t.found() {
			return t
		}
	}
	if name == "default" && s.lang.Exports != nil {
		return thing{space: s}
	}
	why := missing
	for _, whole := range wholes {
		t := outside.in(whole)
		if t.found() {
			t.through = cmp.Or(t.through, whole.through)
			return t
		}
		why = min(why, t.miss)
	}
	return thing{miss: why}
}
