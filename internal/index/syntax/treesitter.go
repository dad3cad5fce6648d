//go:build cgo

package syntax

import (
	"context"
	"fmt"
	"sync"
	"time"

	sitter "github.com/smacker/go-tree-sitter"
)

// TreeSitter is whether this build can read languages other than Go.
const TreeSitter = true

func grammars() []*Language {
	c, cpp := c(), cpp()
	return append(javascript(), python(), java(), kotlin(), rust(), c, cpp, header(c, cpp), ruby(), csharp(), php(), swift())
}

// A grammar is a tree-sitter language and its query. queries/README.md lists the captures.
type grammar struct {
	language func() *sitter.Language
	queries  []string
	// constructor is the method that calling a type runs, and creator the member of
	// a type that calls it.
	constructor, creator string
	// qualifiedNames is set if a declaration's name or owner can have type arguments.
	qualifiedNames bool
	// cpp is set for C++, where a constructor has its type's name, and the text of a
	// list of parameters says whether their number can vary.
	cpp bool
	// prepare, if set, returns the text to parse, which has the same offsets.
	prepare func(source []byte) []byte
}

// A capture is one node that a pattern picked out.
type capture struct {
	start, end int32 // bytes
	children   int32 // counted only for a list of arguments or parameters
}

// A match is one pattern's captures. Its subject is the node that it is about,
// and verb the name of that capture.
type match struct {
	verb    string
	subject capture
	parts   []part
}

type part struct {
	name string
	capture
}

// longestParse stops a grammar's error recovery, which can be quadratic.
const longestParse = 10 * time.Second

func (g grammar) parser() parserFuncs {
	compiled := sync.OnceValue(g.compile)
	read := func(source []byte) *Facts {
		tree, err := g.parse(source)
		if err != nil {
			return unreadFacts("too slow to parse")
		}
		defer tree.Close()
		facts := interpret(g, source, compiled().run(tree.RootNode(), source))
		facts.Partial = tree.RootNode().HasError()
		return facts
	}
	return parserFuncs{facts: read, errors: g.countErrors}
}

func (g grammar) parse(source []byte) (*sitter.Tree, error) {
	if g.prepare != nil {
		source = g.prepare(source)
	}
	parser := sitter.NewParser()
	defer parser.Close()
	parser.SetLanguage(g.language())
	parser.SetOperationLimit(int(longestParse.Microseconds()))
	return parser.ParseCtx(context.Background(), nil, source)
}

// countErrors counts the places where the parser skipped text or made up a token.
func (g grammar) countErrors(source []byte) (int, error) {
	tree, err := g.parse(source)
	if err != nil {
		return 0, err
	}
	defer tree.Close()
	cursor := sitter.NewTreeCursor(tree.RootNode())
	defer cursor.Close()
	return errorsUnder(cursor), nil
}

// errorsUnder leaves the cursor where it found it.
func errorsUnder(cursor *sitter.TreeCursor) (count int) {
	node := cursor.CurrentNode()
	if !node.HasError() && !node.IsError() {
		return 0
	}
	if node.IsError() {
		count++
	}
	if cursor.GoToFirstChild() {
		for more := true; more; more = cursor.GoToNextSibling() {
			count += errorsUnder(cursor)
		}
		cursor.GoToParent()
	}
	return max(count, 1) // a token that was made up may have no node of its own
}

type query struct {
	*sitter.Query
	names []string
	// tests has, for each pattern, the text that its #eq? predicates ask of captures.
	tests []map[uint32]string
}

func (g grammar) compile() *query {
	var text []byte
	for _, name := range g.queries {
		file, _ := rules.ReadFile("queries/" + name + ".scm")
		text = append(text, file...)
	}
	compiled, err := sitter.NewQuery(text, g.language())
	if err != nil {
		panic(fmt.Sprintf("syntax: query %v: %v", g.queries, err)) // they are embedded, and tests compile each
	}
	q := &query{Query: compiled}
	for id := range q.CaptureCount() {
		q.names = append(q.names, q.CaptureNameForId(id))
	}
	for pattern := range q.PatternCount() {
		tests := map[uint32]string{}
		for _, steps := range q.PredicatesForPattern(pattern) {
			tests[steps[1].ValueId] = q.StringValueForId(steps[2].ValueId)
		}
		q.tests = append(q.tests, tests)
	}
	return q
}

func (q *query) run(root *sitter.Node, source []byte) (matches []match) {
	cursor := sitter.NewQueryCursor()
	defer cursor.Close()
	cursor.Exec(q.Query, root)
	for found, ok := cursor.NextMatch(); ok; found, ok = cursor.NextMatch() {
		var m match
		passesTests := true
		for _, c := range found.Captures {
			name := q.names[c.Index]
			at := capture{start: int32(c.Node.StartByte()), end: int32(c.Node.EndByte())}
			if want, tested := q.tests[found.PatternIndex][c.Index]; tested {
				passesTests = passesTests && string(source[at.start:at.end]) == want
			}
			switch {
			case name[0] == '_': // it is captured only to be tested
			case verbs[name]:
				m.verb = name
				m.subject = at
			default:
				if name == "args" || name == "params" {
					at.children = countItems(c.Node)
				}
				m.parts = append(m.parts, part{name, at})
			}
		}
		if passesTests && m.verb != "" {
			matches = append(matches, m)
		}
	}
	return matches
}

// countItems counts the arguments or parameters in a list.
func countItems(list *sitter.Node) (n int32) {
	const most = 16 // NamedChild walks from the start of the list, so a long one would take quadratic time
	for i := range min(int(list.NamedChildCount()), most) {
		if !list.NamedChild(i).IsExtra() {
			n++
		}
	}
	return n
}
