// Package syntax reads one source file into the facts that a symbol index needs.
// The facts depend on nothing but the file's bytes, so they can be cached by blob.
package syntax

import (
	"bytes"
	"hash/crc32"
)

// Facts are what one file defines and refers to. Names and nodes are referred to
// by their index, and index 0 is "" or "unknown".
type Facts struct {
	// Package is the package or namespace that the file declares, if any.
	Package string
	// Problem says why nothing was read. Partial is set if a part did not parse.
	Problem string
	Partial bool

	Names []string
	Nodes []Node
	Defs  []Def
	Refs  []Ref
	// Imports holds the names that imports bind. One with no name brings in every
	// name of its node.
	Imports []Import
}

// A Node is an expression, with every local variable replaced by what it holds.
// Values and their types are not told apart.
type Node struct {
	Op Op
	// Type is set where only a type can be meant.
	Type bool
	// Called is one more than the number of arguments, or 0 if it is not called.
	Called uint8
	Name   int32
	Of     int32
}

// An Op is a kind of expression.
type Op uint8

// The kinds of expression. Of is a node unless it says otherwise.
const (
	Unknown Op = iota
	Free       // a name that no local binds; Of is the name of the enclosing type
	Self       // the enclosing type, whose qualified name is Name
	Module     // what the import path Name means
	Member     // Name, within Of
	Result     // result number Name of calling Of
	Element    // an element of Of
	Key        // a key of Of
	List       // a container of Of; for a map, Name is the node of its key
	Lambda     // a function that returns Of
	Bases      // what Of inherits from
)

// A Def is a definition outside any function.
type Def struct {
	Kind Kind
	// Name is qualified by the types around it: Outer.Inner.method.
	Name       int32
	Start, End int32 // lines
	// The signature is the bytes From to To. Sum is a checksum of its words.
	From, To int32
	Sum      uint32
	// Params counts a function's parameters, or is -1 if that can vary.
	Params int32
	// Shape is the same for Go methods with the same parameter and result types.
	Shape uint32
	// Private means visible in this file alone, and Stub a declaration with no body.
	Private, Stub bool
	// Types has a function's results, a value's type, or what a type stands for.
	Types []int32
	Bases []int32
}

// A Kind is a kind of definition.
type Kind uint8

// The kinds of definition.
const (
	Value Kind = iota
	Function
	Type
	Interface
	Namespace
)

// Constructor is the last part of a constructor's name, in every language.
const Constructor = "(new)"

// A Ref is a use of a name.
type Ref struct{ Line, Node int32 }

// An Import binds a name. A global one applies to every file in and below its folder.
type Import struct {
	Name, Node int32
	Global     bool
}

// builder makes facts in which equal names, and equal nodes, are stored once.
type builder struct {
	Facts
	names map[string]int32
	nodes map[Node]int32
}

func newBuilder() *builder {
	return &builder{
		Facts: Facts{Names: []string{""}, Nodes: []Node{{}}},
		names: map[string]int32{"": 0},
		nodes: map[Node]int32{{}: 0},
	}
}

// name returns the index of a name, which it adds if it is new.
func (b *builder) name(text string) int32 {
	i, ok := b.names[text]
	if !ok {
		i = int32(len(b.Names))
		b.Names = append(b.Names, text)
		b.names[text] = i
	}
	return i
}

// node returns the index of a node, which it adds if it is new. It simplifies first: what is
// derived from the unknown is unknown, and an element of a List is what the List holds.
func (b *builder) node(n Node) int32 {
	hasOperand := n.Op >= Member // Of is a node
	of := Node{}
	if hasOperand {
		of = b.Nodes[n.Of]
	}
	switch {
	case hasOperand && n.Of == 0 && n.Op != List:
		return 0
	case n.Op == Element && of.Op == List, n.Op == Result && n.Name == 0 && of.Op == Lambda:
		return of.Of
	case n.Op == Key && of.Op == List:
		return of.Name
	}
	i, ok := b.nodes[n]
	if !ok {
		i = int32(len(b.Nodes))
		b.Nodes = append(b.Nodes, n)
		b.nodes[n] = i
	}
	return i
}

// addRef records a reference, and returns its node.
func (b *builder) addRef(line int, node int32) int32 {
	ref := Ref{int32(line), node}
	if node != 0 && (len(b.Refs) == 0 || b.Refs[len(b.Refs)-1] != ref) {
		b.Refs = append(b.Refs, ref)
	}
	return node
}

// signatureSum returns the checksum of a signature. It ignores layout, so that rewrapping a signature is no change to it.
func signatureSum(text []byte) uint32 {
	words := bytes.Join(bytes.Fields(text), nil)
	return crc32.ChecksumIEEE(bytes.ReplaceAll(words, []byte(",)"), []byte(")")))
}

func qualify(outer, name string) string {
	if outer == "" {
		return name
	}
	return outer + "." + name
}
