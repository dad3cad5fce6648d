//go:build cgo

package syntax

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// This file sorts a query's matches, and turns them into a file's facts.

var kinds = map[string]Kind{
	"function": Function, "constructor": Function, "type": Type, "interface": Interface, "namespace": Namespace,
	"value": Value, "field": Value, "local": Value,
}

// verbs has the captures that say what a pattern's node is. Any other capture is a part of that node.
var verbs = func() map[string]bool {
	all := map[string]bool{}
	for verb := range strings.FieldsSeq(`function constructor type interface namespace value field local extend scope
		package import ref typeref self super member call wrap list element module within skip path hidden`) {
		all[verb] = true
	}
	return all
}()

// A span is a range of bytes in the source.
type span struct{ start, end int32 }

func (s span) contains(other span) bool { return s.start <= other.start && other.end <= s.end }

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
	// isLocal is set in a function or a block, where a definition is a local.
	isLocal bool
	// prefix qualifies what is defined here, and self names the type of "this".
	prefix, self string
	locals       map[string][]*match
}

// An interpreter collects the facts of one file from the matches of its language's query.
type interpreter struct {
	*builder
	grammar  grammar
	source   []byte
	lineEnds []int32 // where each line ends

	scopes        []*scope // by start, outermost first
	uses          map[span]*match
	notReference  map[span]bool // names that are not references
	prefixes      []*match      // lists of names with a common prefix, such as a::{b, c}
	hidden        []span        // what is defined in these is private to the file
	nodeAt        map[span]int32
	importedNodes map[*match]int32 // what each import of a name means
	depth         int
}

func interpret(g grammar, source []byte, matches []match) *Facts {
	r := &interpreter{
		builder: newBuilder(), grammar: g, source: source,
		uses: map[span]*match{}, notReference: map[span]bool{}, nodeAt: map[span]int32{}, importedNodes: map[*match]int32{},
	}
	for i, b := range source {
		if b == '\n' {
			r.lineEnds = append(r.lineEnds, int32(i))
		}
	}
	r.scopes = []*scope{{span: span{0, int32(len(source)) + 1}}}
	declarations, uses := r.sortMatches(matches)

	var defs, imports []*match
	var names []string
	for _, m := range declarations {
		name, exported := r.declare(m)
		if m.verb == "import" && exported {
			imports = append(imports, m)
		} else if exported {
			defs = append(defs, m)
			names = append(names, name)
		}
	}
	// Each name is evaluated only once, so types go first, while it is known that they are types.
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
		r.Imports = append(r.Imports, Import{Name: r.name(r.boundName(m)), Node: r.declaredNode(m), Global: m.has("global")})
	}
	return &r.Facts
}

// sortMatches parts the declarations from the uses, and puts outer ones first. It joins the patterns
// that describe one declaration, and records the matches that are neither.
func (r *interpreter) sortMatches(matches []match) (declarations, uses []*match) {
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
			joined[id] = m
			declarations = append(declarations, m)
		case m.verb == "package":
			r.Package = cmp.Or(r.Package, r.text(m.subject))
		case m.verb == "skip":
			r.notReference[m.subject.span()] = true
		case m.verb == "hidden":
			r.hidden = append(r.hidden, m.subject.span())
		case m.verb == "within":
			r.prefixes = append(r.prefixes, m)
		default:
			other := r.uses[id.subject]
			if other == nil || specificity(m) > specificity(other) || m.has("absolute") {
				r.uses[id.subject] = m
			}
			uses = append(uses, m)
		}
		if m.verb != "extend" {
			alias, _ := m.part("alias")
			r.notReference[name.span()] = true
			r.notReference[alias.span()] = true
		}
	}
	outerFirst := func(a, b *match) int {
		return cmp.Or(int(a.subject.start-b.subject.start), int(b.subject.end-a.subject.end), specificity(b)-specificity(a))
	}
	slices.SortStableFunc(declarations, outerFirst)
	slices.SortStableFunc(uses, outerFirst)
	return r.dropLessSpecific(declarations), uses
}

// dropLessSpecific keeps only the most specific pattern where several differ on what a name declares.
func (r *interpreter) dropLessSpecific(declarations []*match) []*match {
	mostSpecificFirst := func(a, b *match) int { return specificity(b) - specificity(a) }
	seen := map[span]bool{}
	for _, m := range slices.SortedStableFunc(slices.Values(declarations), mostSpecificFirst) {
		if m.verb == "extend" {
			continue
		}
		name := r.nameOf(m)
		if name.end > 0 && seen[name.span()] {
			m.verb = "" // this marks it for deletion
		}
		seen[name.span()] = true
	}
	return slices.DeleteFunc(declarations, func(m *match) bool { return m.verb == "" })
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

func (r *interpreter) nameOf(m *match) capture {
	name, ok := m.part("alias")
	if !ok {
		name, _ = m.part("name")
	}
	return name
}

func (r *interpreter) text(c capture) string { return string(r.source[c.start:c.end]) }

func (r *interpreter) line(offset int32) int {
	n, _ := slices.BinarySearch(r.lineEnds, offset)
	return n + 1
}

// scopeAt returns the innermost scope that holds a span.
func (r *interpreter) scopeAt(at span) *scope {
	firstAfter := sort.Search(len(r.scopes), func(i int) bool { return r.scopes[i].start > at.start })
	s := r.scopes[firstAfter-1]
	for s.end < at.end {
		s = s.parent
	}
	return s
}
