//go:build cgo

package syntax

import (
	"cmp"
	"sort"
	"strings"
)

// This file turns a query's matches into expressions.

// deepest bounds the recursion of a long chain of calls. Its links are evaluated in
// turn all the same, since every match is.
const deepest = 200

// evaluate returns the node of the expression at a span, and records its
// references. want carries what the place of the expression says about it.
func (r *reading) evaluate(at span, want Node) int32 {
	m := r.uses[at]
	if node, done := r.nodeAt[at]; done || m == nil || r.depth > deepest {
		return node
	}
	r.nodeAt[at] = 0 // what is defined by itself is unknown
	r.depth++
	r.nodeAt[at] = r.expression(m, want)
	r.depth--
	return r.nodeAt[at]
}

func (r *reading) expression(m *match, want Node) int32 {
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
	if want.Type = want.Type || m.verb == "typeref"; r.defining[m.subject.span()] {
		return 0
	}
	return r.identifier(m.subject, want)
}

func (r *reading) self(at span) int32 {
	if name := r.scopeAt(at).self; name != "" {
		return r.node(Node{Op: Self, Name: r.name(name)})
	}
	return 0
}

func (r *reading) module(m *match) int32 {
	from, _ := m.part("from")
	node := r.node(Node{Op: Module, Name: r.name(strings.Trim(r.text(from), "\"'`"))})
	if m.has("default") {
		return r.node(Node{Op: Member, Name: r.name("default"), Of: node})
	}
	return node
}

// named evaluates a name that is a member of something, or else stands alone.
func (r *reading) named(m *match, want Node) int32 {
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

func (r *reading) member(of int32, name capture, want Node) int32 {
	want.Op, want.Of, want.Name = Member, of, r.name(r.text(name))
	return r.use(r.line(name.start), r.node(want))
}

func (r *reading) identifier(at capture, want Node) int32 {
	if prefix := r.prefixOf(at.span()); prefix != nil {
		of, _ := prefix.part("of")
		return r.member(r.evaluate(of.span(), Node{}), at, want)
	}
	name, here := r.text(at), r.scopeAt(at.span())
	for s := here; s != nil; s = s.parent {
		bindings := s.locals[name]
		if len(bindings) == 0 {
			continue
		}
		// The last binding to end before the use.
		i := sort.Search(len(bindings), func(i int) bool { return bindings[i].subject.end > at.start }) - 1
		m := bindings[max(i, 0)]
		switch {
		case m.verb != "import" && i < 0:
			return 0
		case m.verb != "import" && kinds[m.verb] == Value:
			return r.held(m)
		case m.verb != "import":
			return 0
		case m.subject.start <= at.start && at.end <= m.subject.end: // as in "use log::log"
		default:
			imported := r.Nodes[r.held(m)]
			if imported.Op == Member || imported.Op == Free {
				imported.Called = want.Called
			}
			return r.use(r.line(at.start), r.node(imported))
		}
	}
	want.Op, want.Name, want.Of = Free, r.name(name), r.name(here.prefix)
	return r.use(r.line(at.start), r.node(want))
}

// prefixOf returns the innermost list, such as a::{b, c}, that holds a span.
func (r *reading) prefixOf(at span) (innermost *match) {
	for _, m := range r.prefixes {
		if m.subject.start <= at.start && at.end <= m.subject.end && (innermost == nil || m.subject.start > innermost.subject.start) {
			innermost = m
		}
	}
	return innermost
}

// held returns what a declaration gives its name: its stated type, or else its value.
func (r *reading) held(m *match) int32 {
	if m.has("from") {
		if name, ok := m.part("name"); ok && r.brought[m] == 0 {
			r.brought[m] = r.member(r.module(m), name, Node{})
		}
		return cmp.Or(r.brought[m], r.module(m))
	}
	for _, name := range []string{"typed", "of", "init"} {
		// A stated type that cannot be followed may be an interface, so the value is no guide.
		if at, ok := m.part(name); ok && (name != "typed" || r.text(at) != "var" && r.text(at) != "auto") {
			return r.evaluate(at.span(), Node{Type: name == "typed"})
		}
	}
	if at, ok := m.part("each"); ok {
		return r.node(Node{Op: Element, Of: r.evaluate(at.span(), Node{})})
	}
	return 0
}
