//go:build cgo

package syntax

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// This file turns the matches of declarations into scopes and definitions.

var notInName = regexp.MustCompile(`<.*|[&*\s]`)

// declare binds what a match declares and opens its scope. It returns the
// qualified name of a definition that other files can see.
func (r *interpreter) declare(m *match) (name string, exported bool) {
	outer := r.scopeAt(m.subject.span())
	inner := &scope{span: m.subject.span(), parent: outer, isLocal: true, prefix: outer.prefix, self: outer.self}
	name = r.dottedName(r.nameOf(m))
	if owner, ok := m.part("owner"); ok {
		inner.self = r.dottedName(owner)
		name = qualify(inner.self, name)
	}
	kind, defines := kinds[m.verb]
	switch {
	case m.verb == "import":
		bound := r.boundName(m)
		outer.bind(bound, m)
		return "", outer.parent == nil || !outer.isLocal && bound == ""
	case m.verb == "extend":
		name = qualify(outer.prefix, notInName.ReplaceAllString(name, ""))
		exported = !outer.isLocal && m.has("base")
		inner.isLocal = outer.isLocal
		inner.prefix = name
		inner.self = name
	case m.verb == "field":
		return qualify(outer.self, strings.TrimPrefix(name, ":")), outer.self != ""
	case m.has("anonymous"):
		inner.self = ""
	case !defines: // a block only opens a scope
	case outer.isLocal || m.verb == "local":
		outer.bind(name, m)
		if kind == Value {
			return "", false
		}
		if kind != Function {
			inner.self = ""
		}
	case kind == Value:
		return qualify(outer.prefix, strings.TrimPrefix(name, ":")), true
	case kind == Function:
		if m.verb == "constructor" || name == r.grammar.constructor && outer.self != "" {
			name = Constructor
		}
		name = qualify(outer.prefix, name)
		exported = true
		if r.grammar.qualifiedNames {
			name = r.attachToOwner(m, name, inner)
		}
	default: // a type or a namespace
		name = qualify(outer.prefix, name)
		exported = true
		inner.isLocal = false
		inner.prefix = name
		inner.self = name
	}
	r.scopes = append(r.scopes, inner)
	return name, exported
}

// attachToOwner lets a function see the members of its type, even if it is written outside
// the type. It returns the function's name.
func (r *interpreter) attachToOwner(m *match, name string, body *scope) string {
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 {
		return name
	}
	owner := name[:dot]
	body.prefix = owner
	body.self = owner
	if r.grammar.cpp && !m.has("typed") && strings.HasSuffix("."+owner, name[dot:]) {
		return qualify(owner, Constructor)
	}
	return name
}

func (s *scope) bind(name string, m *match) {
	if s.locals == nil {
		s.locals = map[string][]*match{}
	}
	s.locals[name] = append(s.locals[name], m)
}

var lastWord = regexp.MustCompile(`[\pL\pN_$]+$`)

// boundName returns the name that an import binds. It is "" for an import of every name.
func (r *interpreter) boundName(m *match) string {
	name := r.nameOf(m)
	if of, ok := m.part("of"); ok && name.end == 0 && !m.has("all") {
		return lastWord.FindString(r.text(of))
	}
	return r.text(name)
}

// define adds a definition to the facts.
func (r *interpreter) define(m *match, name string) {
	whole := m.subject
	d := Def{Kind: kinds[m.verb], Name: r.name(name), From: whole.start, To: r.signatureEnd(m), Params: r.countParams(m)}
	d.Start = int32(r.line(whole.start))
	d.End = int32(r.line(max(whole.end-1, whole.start)))
	d.Sum = signatureSum(r.source[d.From:d.To])
	d.Private = m.has("private") || slices.ContainsFunc(r.hidden, func(s span) bool { return s.contains(whole.span()) })
	d.Stub = m.has("stub") || !m.has("body") && d.Kind != Value
	if m.verb == "extend" {
		d.Kind = Namespace
		d.Stub = true
	}
	if held := r.declaredNode(m); held != 0 {
		d.Types = []int32{held}
	}
	for _, p := range m.parts {
		if p.name == "base" {
			d.Bases = append(d.Bases, r.evaluate(p.span(), Node{Type: true}))
		}
	}
	r.Defs = append(r.Defs, d)
	if alias, ok := m.part("export"); ok {
		r.Imports = append(r.Imports, Import{Name: r.name(r.text(alias)), Node: r.node(Node{Op: Self, Name: d.Name})})
	}
}

// signatureEnd returns the offset at which a definition's signature ends.
func (r *interpreter) signatureEnd(m *match) int32 {
	start, end := m.subject.start, m.subject.end
	if body, ok := m.part("body"); ok {
		end = max(body.start, start)
	} else if kinds[m.verb] != Function || m.has("bodiless") {
		firstLine, _, _ := bytes.Cut(r.source[start:end], []byte("\n"))
		end = start + int32(len(firstLine))
	}
	params, ok := m.part("params")
	if !ok {
		return end
	}
	afterParams := bytes.TrimLeft(r.source[min(params.end, end):end], ": \t\r\n")
	if m.has("bodiless") || bytes.HasPrefix(afterParams, []byte("#")) {
		return params.end // a comment before the body is no part of the signature
	}
	return end
}

// countParams returns how many parameters a definition has, or -1 if that can vary or is not known.
func (r *interpreter) countParams(m *match) int32 {
	params, ok := m.part("params")
	if r.grammar.cpp {
		list := r.text(params)
		if list == "(void)" {
			return 0
		}
		if strings.Contains(list, "=") || strings.Contains(list, "...") {
			return -1
		}
	}
	if !ok || m.has("variadic") {
		return -1
	}
	return params.children
}
