//go:build cgo

package syntax

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strings"
)

// This file turns a query's matches into scopes and definitions.

var kinds = map[string]Kind{
	"function": Function, "constructor": Function, "type": Type, "interface": Interface, "namespace": Namespace,
	"value": Value, "field": Value, "local": Value,
}

var verbs = func() map[string]bool {
	all := map[string]bool{}
	for verb := range strings.FieldsSeq(`function constructor type interface namespace value field local extend scope package import
		ref typeref self super member call wrap list element module within skip path hidden`) {
		all[verb] = true
	}
	return all
}()

type span struct{ start, end int32 }

func (c capture) span() span { return span{c.start, c.end} }

func (m *match) part(name string) (capture, bool) {
	for _, p := range m.parts {
		if p.name == name {
			return p.capture, true
		}
	}
	return capture{}, false
}

func (m *match) has(name string) bool {
	_, ok := m.part(name)
	return ok
}

// A scope is a function, a block, or the body of a type or namespace.
type scope struct {
	span
	parent *scope
	// inner is set in a function or a block, where a definition is a local.
	inner bool
	// prefix qualifies what is defined here, and self names the type of "this".
	prefix, self string
	locals       map[string][]*match
}

type reading struct {
	*builder
	grammar grammar
	source  []byte
	breaks  []int32 // where each line ends

	scopes   []*scope // by start, outermost first
	uses     map[span]*match
	defining map[span]bool // names that are not references
	prefixes []*match
	hidden   []span // what is defined in these is private to the file
	nodeAt   map[span]int32
	brought  map[*match]int32 // what each import of a name means
	depth    int
}

func interpret(g grammar, source []byte, matches []match) *Facts {
	r := &reading{builder: newBuilder(), grammar: g, source: source, uses: map[span]*match{}, defining: map[span]bool{}, nodeAt: map[span]int32{}, brought: map[*match]int32{}}
	for i, b := range source {
		if b == '\n' {
			r.breaks = append(r.breaks, int32(i))
		}
	}
	r.scopes = []*scope{{span: span{0, int32(len(source)) + 1}}}
	declarations, uses := r.sort(matches)

	var defs, imports []*match
	var names []string
	for _, m := range declarations {
		name, exported := r.declare(m)
		if m.verb == "import" && exported {
			imports = append(imports, m)
		} else if exported {
			defs, names = append(defs, m), append(names, name)
		}
	}
	// Types first: a name is read once, and that is where it is known to be a type.
	for _, m := range declarations {
		for _, p := range m.parts {
			if p.name == "typed" || p.name == "base" {
				r.evaluate(p.span(), Node{Type: true})
			}
		}
	}
	for _, m := range uses {
		r.evaluate(m.subject.span(), Node{})
	}
	for i, m := range defs {
		r.define(m, names[i])
	}
	for _, m := range imports {
		r.Imports = append(r.Imports, Import{Name: r.name(r.boundName(m)), Node: r.held(m), Global: m.has("global")})
	}
	return &r.Facts
}

// sort joins the patterns that describe one declaration, and puts outer things first.
func (r *reading) sort(matches []match) (declarations, uses []*match) {
	type identity struct {
		subject, name span
		verb          string
	}
	joined := map[identity]*match{}
	for i := range matches {
		m := &matches[i]
		name, _ := m.part("name")
		id := identity{m.subject.span(), name.span(), m.verb}
		_, defines := kinds[m.verb]
		switch {
		case joined[id] != nil:
			joined[id].parts = append(joined[id].parts, m.parts...)
		case defines || m.verb == "scope" || m.verb == "extend" || m.verb == "import":
			joined[id], declarations = m, append(declarations, m)
		case m.verb == "package":
			r.Package = cmp.Or(r.Package, r.text(m.subject))
		case m.verb == "skip":
			r.defining[m.subject.span()] = true
		case m.verb == "hidden":
			r.hidden = append(r.hidden, m.subject.span())
		case m.verb == "within":
			r.prefixes = append(r.prefixes, m)
		default:
			if other := r.uses[id.subject]; other == nil || specificity(m) > specificity(other) || m.has("absolute") {
				r.uses[id.subject] = m
			}
			uses = append(uses, m)
		}
		if alias, _ := m.part("alias"); m.verb != "extend" {
			r.defining[name.span()], r.defining[alias.span()] = true, true
		}
	}
	outerFirst := func(a, b *match) int {
		return cmp.Or(int(a.subject.start-b.subject.start), int(b.subject.end-a.subject.end), specificity(b)-specificity(a))
	}
	slices.SortStableFunc(declarations, outerFirst)
	slices.SortStableFunc(uses, outerFirst)
	// Where patterns differ on what a name declares, the most specific one counts.
	seen := map[span]bool{}
	for _, m := range slices.SortedStableFunc(slices.Values(declarations), func(a, b *match) int { return specificity(b) - specificity(a) }) {
		if name := r.nameOf(m); name.end > 0 && m.verb != "extend" && seen[name.span()] {
			m.verb = ""
		} else if m.verb != "extend" {
			seen[name.span()] = true
		}
	}
	return slices.DeleteFunc(declarations, func(m *match) bool { return m.verb == "" }), uses
}

// specificity settles which of two patterns for one node counts.
func specificity(m *match) int {
	switch m.verb {
	case "wrap", "local":
		return 0
	case "ref", "value", "call", "path":
		return 1
	case "import", "module", "self", "super", "constructor":
		return 3
	}
	return 2
}

func (r *reading) nameOf(m *match) capture {
	name, ok := m.part("alias")
	if !ok {
		name, _ = m.part("name")
	}
	return name
}

func (r *reading) text(c capture) string { return string(r.source[c.start:c.end]) }

func (r *reading) line(offset int32) int {
	n, _ := slices.BinarySearch(r.breaks, offset)
	return n + 1
}

// scopeAt returns the innermost scope that holds a span.
func (r *reading) scopeAt(at span) *scope {
	s := r.scopes[sort.Search(len(r.scopes), func(i int) bool { return r.scopes[i].start > at.start })-1]
	for s.end < at.end {
		s = s.parent
	}
	return s
}

var notInName = regexp.MustCompile(`<.*|[&*\s]`)

// declare binds what a match declares and opens its scope. It returns the
// qualified name of a definition that other files can see.
func (r *reading) declare(m *match) (name string, exported bool) {
	outer := r.scopeAt(m.subject.span())
	inner := &scope{span: m.subject.span(), parent: outer, inner: true, prefix: outer.prefix, self: outer.self}
	name = r.dotted(r.nameOf(m))
	if owner, ok := m.part("owner"); ok {
		inner.self = r.dotted(owner)
		name = qualify(inner.self, name)
	}
	switch kind, defines := kinds[m.verb]; {
	case m.verb == "import":
		outer.bind(r.boundName(m), m)
		return "", outer.parent == nil || !outer.inner && r.boundName(m) == ""
	case m.verb == "extend":
		inner.inner, inner.prefix = outer.inner, qualify(outer.prefix, notInName.ReplaceAllString(name, ""))
		inner.self, exported = inner.prefix, !outer.inner && m.has("base")
		name = inner.prefix
	case m.verb == "field":
		return qualify(outer.self, strings.TrimPrefix(name, ":")), outer.self != ""
	case m.has("anonymous"):
		inner.self = ""
	case !defines:
	case outer.inner || m.verb == "local":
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
		name, exported = qualify(outer.prefix, name), true
		if r.grammar.qualifiedNames {
			name = r.attach(m, name, inner)
		}
	default:
		name, exported = qualify(outer.prefix, name), true
		inner.inner, inner.prefix, inner.self = false, name, name
	}
	r.scopes = append(r.scopes, inner)
	return name, exported
}

// attach lets a function see the members of its type, even if it is written outside
// the type. It returns the function's name.
func (r *reading) attach(m *match, name string, body *scope) string {
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 {
		return name
	}
	owner := name[:dot]
	body.prefix, body.self = owner, owner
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

// boundName is "" for an import of every name.
func (r *reading) boundName(m *match) string {
	name := r.nameOf(m)
	if of, ok := m.part("of"); ok && name.end == 0 && !m.has("all") {
		return lastWord.FindString(r.text(of))
	}
	return r.text(name)
}

func (r *reading) define(m *match, name string) {
	whole := m.subject
	d := Def{Kind: kinds[m.verb], Name: r.name(name), From: whole.start, To: whole.end, Private: m.has("private"), Params: -1}
	d.Private = d.Private || slices.ContainsFunc(r.hidden, func(s span) bool { return s.start <= whole.start && whole.end <= s.end })
	d.Start, d.End = int32(r.line(whole.start)), int32(r.line(max(whole.end-1, whole.start)))
	body, hasBody := m.part("body")
	if hasBody {
		d.To = max(body.start, d.From)
	} else if end := bytes.IndexByte(r.source[d.From:d.To], '\n'); end >= 0 && (d.Kind != Function || m.has("bodiless")) {
		d.To = d.From + int32(end)
	}
	params, counted := m.part("params")
	if counted && (m.has("bodiless") || bytes.HasPrefix(bytes.TrimLeft(r.source[min(params.end, d.To):d.To], ": \t\r\n"), []byte("#"))) {
		d.To = params.end // a comment before the body is no part of the signature
	}
	if counted && !m.has("variadic") {
		d.Params = params.children
	}
	switch list := r.text(params); {
	case !r.grammar.cpp:
	case list == "(void)":
		d.Params = 0
	case strings.Contains(list, "=") || strings.Contains(list, "..."):
		d.Params = -1
	}
	if m.verb == "extend" {
		d.Kind = Namespace
	}
	d.Sum, d.Stub = sum(r.source[d.From:d.To]), !hasBody && d.Kind != Value || m.verb == "extend" || m.has("stub")
	if held := r.held(m); held != 0 {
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
