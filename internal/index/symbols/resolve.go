package symbols

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/index/syntax"
)

// A meaning is what an expression refers to: some definitions of one symbol, a space, a
// container or function type, or nothing.
type meaning struct {
	symbols []Symbol
	space   *space
	file    *File // with node, a List or a Lambda
	node    syntax.Node
	super   bool // only the bases of symbols are meant
	miss    miss
	through *File // the former file whose import led here, if one did
}

// A miss says why a name was not found. The values rise with certainty, so min combines the misses of several searches.
type miss uint8

const (
	elsewhere miss = iota // it may well be defined where the index cannot see
	unsure                // it is nowhere that the index looked, but the language has other ways
	missing               // it is not defined
)

func (t meaning) found() bool { return t.symbols != nil || t.space != nil || t.file != nil }

// deepest stops cycles of imports, aliases and inheritance.
const deepest = 48

// descend goes one level deeper, and reports whether that is allowed. Each call needs one of ascend, whatever it reports.
func (v *View) descend() bool {
	v.depth++
	return v.depth < deepest
}

func (v *View) ascend() { v.depth-- }

// evaluate returns what one of the file's nodes means.
func (f *File) evaluate(node int32) meaning {
	if f.memo == nil {
		f.memo = make([]*meaning, len(f.unpacked().Nodes))
	}
	if known := f.memo[node]; known != nil {
		return *known
	}
	defer f.view.ascend()
	if !f.view.descend() {
		return meaning{}
	}
	result := &meaning{}
	f.memo[node] = result // an expression that leads back to itself is unknown
	*result = f.expression(f.facts.Nodes[node])
	return *result
}

func (f *File) expression(n syntax.Node) meaning {
	names := f.facts.Names
	switch n.Op {
	case syntax.Free:
		return f.resolveFreeName(names[n.Name], names[n.Of], n)
	case syntax.Self:
		if t := f.choose(f.home.lookUp(names[n.Name]), n); t.found() {
			return t
		}
		return f.findExtendedType(names[n.Name])
	case syntax.Module:
		return f.module(names[n.Name])
	case syntax.Member:
		return f.selection(n)
	case syntax.Result:
		return resultOfCall(f.evaluate(n.Of), int(n.Name))
	case syntax.Element, syntax.Key:
		return f.element(f.evaluate(n.Of), n)
	case syntax.List, syntax.Lambda:
		return meaning{file: f, node: n}
	case syntax.Bases:
		return meaning{symbols: f.evaluate(n.Of).symbols, super: true}
	}
	return meaning{}
}

// selection finds a member. The modules of a namespace package may lie in several folders.
func (f *File) selection(n syntax.Node) meaning {
	name := f.facts.Names[n.Name]
	outer := f.facts.Nodes[n.Of]
	of := f.evaluate(n.Of)
	t := f.member(of, name, n)
	isFolder := of.symbols == nil && (of.space == nil || len(of.space.files) == 0)
	isAbsoluteModule := outer.Op == syntax.Module && !strings.HasPrefix(f.facts.Names[outer.Name], ".")
	if !t.found() && f.lang.Nested && isAbsoluteModule && isFolder {
		if inner := f.module(f.facts.Names[outer.Name] + "." + name); inner.found() {
			return inner
		}
	}
	return t
}

// findExtendedType finds the type that a file adds members to, but does not define.
func (f *File) findExtendedType(name string) meaning {
	if t := f.imported(lastPart(name)); t.found() || !f.lang.Extensible {
		return t
	}
	for _, whole := range f.wholeImports() {
		if t := f.member(whole, lastPart(name), syntax.Node{Type: true}); t.found() {
			return t
		}
	}
	return meaning{}
}

// imported returns what an import binds a name to.
func (f *File) imported(name string) meaning {
	for _, i := range f.facts.Imports {
		if f.facts.Names[i.Name] == name {
			return f.evaluate(i.Node)
		}
	}
	return meaning{}
}

func (f *File) module(spec string) meaning {
	if f.lang.Locate == nil {
		return meaning{}
	}
	candidates, inside := f.lang.Locate(f.view, f.Path, f.home.name, spec)
	for _, name := range candidates {
		if s := f.view.spaces[spaceName{f.lang.Family, name}]; s != nil {
			return meaning{space: s}
		}
	}
	if inside {
		return meaning{miss: missing}
	}
	return meaning{miss: unsure}
}

// resolveFreeName looks for a bare name: in the types around it, in its own space, in what it
// imports whole, and last among spaces.
func (f *File) resolveFreeName(name, within string, n syntax.Node) meaning {
	why := missing
	// try reports whether a search succeeded, and keeps the least certain reason for a miss.
	try := func(t meaning) bool {
		why = min(why, t.miss)
		return t.found()
	}
	for outer := within; outer != ""; outer = outerPart(outer) {
		owners := f.home.lookUp(outer)
		if owners == nil && f.lang.Extensible {
			owners = f.findExtendedType(outer).symbols
		}
		switch {
		case len(owners) == 0:
		case f.lang.ImplicitSelf:
			if t := f.member(meaning{symbols: owners}, name, n); try(t) {
				return t
			}
		case owners[0].Kind == syntax.Namespace && !owners[0].Stub:
			if name == "super" {
				return meaning{space: f.home}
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
		root := f.lang.Root(f.view, f.Path, f.home.name, name)
		if s := f.view.spaces[spaceName{f.lang.Family, root}]; s != nil {
			return meaning{space: s}
		}
	}
	switch {
	case slices.Contains(f.lang.Builtins, name):
		return meaning{}
	case f.lang.Builtins == nil:
		return meaning{miss: unsure}
	}
	return meaning{miss: why}
}

// wholeImports returns the modules and types whose every name the file imports, by its own imports or by global ones.
func (f *File) wholeImports() (all []meaning) {
	for _, from := range append([]*File{f}, f.view.globals...) {
		dir := path.Dir(from.Path)
		if from != f && dir != "." && !strings.HasPrefix(f.Path, dir+"/") {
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
func (f *File) inSpace(s *space, name string, n syntax.Node, outside *search) meaning {
	defs := s.lookUp(name)
	if outside != nil {
		defs = f.view.importable(s, name)
	}
	if t := f.choose(defs, n); t.found() {
		return t
	}
	why := missing
	if outside != nil && s.lang.Reexports {
		t := f.findReexport(s, name, n, outside)
		if t.found() {
			return t
		}
		why = t.miss
	}
	if inner := f.view.spaces[spaceName{s.family, path.Join(s.name, name)}]; inner != nil && s.lang.Nested {
		return meaning{space: inner}
	}
	if s.lookUp("__getattr__") != nil {
		return meaning{}
	}
	for _, file := range s.files {
		switch {
		case file.Problem == "" && !file.Partial:
		case file.Problem == "" && s.lang.Reexports && !bytes.Contains(file.text(), []byte(name)):
			why = min(why, unsure) // what did not parse can only pass the name on
		default:
			return meaning{}
		}
	}
	if !s.lang.Closed && !s.lang.Reexports {
		why = unsure // a library or a generator may add to the space
	}
	return meaning{miss: why}
}

// findReexport looks for a name among those that a space imports, and so offers to others.
func (f *File) findReexport(s *space, name string, n syntax.Node, outside *search) meaning {
	var wholes []meaning
	for _, from := range slices.Concat(s.files, s.former) {
		for _, i := range from.unpacked().Imports {
			bound := from.facts.Names[i.Name]
			switch {
			case bound == name, name == "default" && slices.Contains(s.lang.Exports, bound):
				t := from.evaluate(i.Node)
				if slices.Contains(s.former, from) {
					t.through = from
				}
				t.miss = elsewhere
				if t.found() || bound == name {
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
		return meaning{space: s}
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
	return meaning{miss: why}
}
