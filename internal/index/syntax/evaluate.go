//go:build cgo

package syntax

import (
	"cmp"
	"sort"
	"strings"
)

// This file turns a query's matches into expressions.

// deepest bounds the recursion through a long chain of calls. The deeper calls are still
// evaluated later, since every match is.
const deepest = 200

// evaluate returns the node of the expression at a span, and records its
// references. want says what the context requires of it: that it is a type, or is called.
func (r *interpreter) evaluate(at span, want Node) int32 {
	m := r.uses[at]
	node, done := r.nodeAt[at]
	if done || m == nil || r.depth > deepest {
		return node
	}
	r.nodeAt[at] = 0 // an expression that leads back to itself is unknown
	r.depth++
	r.nodeAt[at] = r.expression(m, want)
	r.depth--
	return r.nodeAt[at]
}

func (r *interpreter) expression(m *match, want Node) int32 {
	of, _ := m.part("of")
	switch m.verb {
	case "wrap":
		return r.evaluate(of.span(), want)
	case "list":
		return r.node(Node{Op: List, Of: r.evaluate(of.span(), want)})
	case "element":
		return r.node(Node{Op: Element, Type: want.Type, Of: r.evaluate(of.span(), Node{Type: want.Type})})
	case "path":
		return r.path(m, want)
	case "module":
		return r.module(m)
	case "self":
		return r.self(m.subject.span())
	case "super":
		return r.node(Node{Op: Bases, Of: r.self(m.subject.span())})
	case "call":
		args, _ := m.part("args")
		callee := Node{Called: uint8(args.children) + 1, Type: m.has("new")}
		if m.has("name") {
			return r.node(Node{Op: Result, Of: r.named(m, callee)})
		}
		return r.node(Node{Op: Result, Of: r.evaluate(of.span(), callee)})
	case "member":
		return r.named(m, want)
	}
	if r.notReference[m.subject.span()] {
		return 0
	}
	want.Type = want.Type || m.verb == "typeref"
	return r.identifier(m.subject, want)
}

func (r *interpreter) self(at span) int32 {
	if name := r.scopeAt(at).self; name != "" {
		return r.node(Node{Op: Self, Name: r.name(name)})
	}
	return 0
}

func (r *interpreter) module(m *match) int32 {
	from, _ := m.part("from")
	node := r.node(Node{Op: Module, Name: r.name(strings.Trim(r.text(from), "\"'`"))})
	if m.has("default") {
		return r.node(Node{Op: Member, Name: r.name("default"), Of: node})
	}
	return node
}

// named evaluates a name that is a member of something, or else stands alone.
func (r *interpreter) named(m *match, want Node) int32 {
	name, _ := m.part("name")
	of, isMember := m.part("of")
	if !isMember {
		return r.identifier(name, want)
	}
	if r.text(name) == r.grammar.creator {
		return r.evaluate(of.span(), want)
	}
	owner := r.evaluate(of.span(), Node{Type: want.Type})
	if m.has("arrow") {
		owner = r.node(Node{Op: Element, Type: true, Of: owner})
	}
	return r.member(owner, name, want)
}

func (r *interpreter) member(of int32, name capture, want Node) int32 {
	want.Op = Member
	want.Of = of
	want.Name = r.name(r.text(name))
	return r.addRef(r.line(name.start), r.node(want))
}

// identifier evaluates a bare name: as a local or an import of the scopes around it, or else as a free name.
func (r *interpreter) identifier(at capture, want Node) int32 {
	if prefix := r.prefixOf(at.span()); prefix != nil {
		of, _ := prefix.part("of")
		return r.member(r.evaluate(of.span(), Node{}), at, want)
	}
	name := r.text(at)
	here := r.scopeAt(at.span())
	for s := here; s != nil; s = s.parent {
		bindings := s.locals[name]
		if len(bindings) == 0 {
			continue
		}
		// The binding in force is the last one that ends before the use.
		i := sort.Search(len(bindings), func(i int) bool { return bindings[i].subject.end > at.start }) - 1
		m := bindings[max(i, 0)]
		if m.verb != "import" {
			if i >= 0 && kinds[m.verb] == Value {
				return r.declaredNode(m)
			}
			return 0
		}
		if m.subject.span().contains(at.span()) {
			continue // an import does not bind the names within itself, as in "use log::log"
		}
		imported := r.Nodes[r.declaredNode(m)]
		if imported.Op == Member || imported.Op == Free {
			imported.Called = want.Called
		}
		return r.addRef(r.line(at.start), r.node(imported))
	}
	want.Op = Free
	want.Name = r.name(name)
	want.Of = r.name(here.prefix)
	return r.addRef(r.line(at.start), r.node(want))
}

// prefixOf returns the innermost list, such as a::{b, c}, that holds a span.
func (r *interpreter) prefixOf(at span) (innermost *match) {
	for _, m := range r.prefixes {
		if m.subject.span().contains(at) && (innermost == nil || m.subject.start > innermost.subject.start) {
			innermost = m
		}
	}
	return innermost
}

// declaredNode returns what a declaration gives its name: its stated type, or else its value.
func (r *interpreter) declaredNode(m *match) int32 {
	if m.has("from") {
		if name, ok := m.part("name"); ok && r.importedNodes[m] == 0 {
			r.importedNodes[m] = r.member(r.module(m), name, Node{})
		}
		return cmp.Or(r.importedNodes[m], r.module(m))
	}
	for _, name := range []string{"typed", "of", "init"} {
		// A stated type that cannot be followed may be an interface, so the value is no guide.
		at, ok := m.part(name)
		isInferred := name == "typed" && (r.text(at) == "var" || r.text(at) == "auto")
		if ok && !isInferred {
			return r.evaluate(at.span(), Node{Type: name == "typed"})
		}
	}
	if at, ok := m.part("each"); ok {
		return r.node(Node{Op: Element, Of: r.evaluate(at.span(), Node{})})
	}
	return 0
}
