package syntax

import (
	"embed"
	"encoding/binary"
	"hash/crc32"
	"io/fs"
	"strings"
	"sync"
)

// rules is everything that decides what a file's facts are.
//
//go:embed queries/*.scm codec.go facts.go golang.go gobody.go interpret.go evaluate.go language.go treesitter.go path.go lang_*.go
var rules embed.FS

// Version changes whenever the facts of some file might, so that no cache outlives them.
var Version = sync.OnceValue(func() (version uint32) {
	_ = fs.WalkDir(rules, ".", func(name string, _ fs.DirEntry, _ error) error {
		text, _ := rules.ReadFile(name) // a folder adds nothing
		version = crc32.Update(version, crc32.IEEETable, text)
		return nil
	})
	return version
})

// Packed is a file's facts as they are cached. What is needed of every file can be
// had without unpacking the rest.
type Packed string

// A Summary is the front of a [Packed].
type Summary struct {
	Package, Problem string
	Partial          bool
	Global           bool   // it has an import that applies to other files
	Names            string // each ended by a NUL
}

// Pack returns the facts in their cached form.
func (f *Facts) Pack() Packed {
	var out []byte
	put := func(numbers ...int32) {
		for _, n := range numbers {
			out = binary.AppendUvarint(out, uint64(uint32(n)))
		}
	}
	bit := map[bool]int32{true: 1}
	global := false
	for _, i := range f.Imports {
		global = global || i.Global
	}
	put(bit[f.Partial], bit[global])
	for _, text := range []string{f.Package, f.Problem, strings.Join(f.Names, "\x00") + "\x00"} {
		put(int32(len(text)))
		out = append(out, text...)
	}
	put(int32(len(f.Nodes)), int32(len(f.Defs)), int32(len(f.Refs)), int32(len(f.Imports)))
	for _, n := range f.Nodes {
		put(int32(n.Op)|bit[n.Type]<<4|int32(n.Called)<<5, n.Name, n.Of)
	}
	for _, d := range f.Defs {
		put(int32(d.Kind), d.Name, d.Start, d.End-d.Start, d.From, d.To-d.From, int32(d.Sum), d.Params+1, int32(d.Shape), bit[d.Private], bit[d.Stub])
		for _, list := range [][]int32{d.Types, d.Bases} {
			put(int32(len(list)))
			put(list...)
		}
	}
	line := int32(0)
	for _, r := range f.Refs {
		put(r.Line-line, r.Node)
		line = r.Line
	}
	for _, i := range f.Imports {
		put(i.Name, i.Node, bit[i.Global])
	}
	return Packed(out)
}

// unpacker reads only what Pack wrote: a cache checks a sum before it trusts a record.
type unpacker struct{ rest string }

func (u *unpacker) number() int32 {
	var n uint32
	for shift := 0; ; shift += 7 {
		b := u.rest[0]
		if u.rest, n = u.rest[1:], n|uint32(b&0x7f)<<shift; b < 0x80 {
			return int32(n)
		}
	}
}

func (u *unpacker) text() (text string) {
	n := u.number()
	text, u.rest = u.rest[:n], u.rest[n:]
	return text
}

func (u *unpacker) list() (list []int32) {
	for range u.number() {
		list = append(list, u.number())
	}
	return list
}

func (u *unpacker) summary() Summary {
	return Summary{Partial: u.number() == 1, Global: u.number() == 1, Package: u.text(), Problem: u.text(), Names: u.text()}
}

// Summary returns the front of the facts.
func (p Packed) Summary() Summary { return (&unpacker{string(p)}).summary() }

// Facts unpacks them all.
func (p Packed) Facts() *Facts {
	u := &unpacker{string(p)}
	s := u.summary()
	f := &Facts{Package: s.Package, Problem: s.Problem, Partial: s.Partial, Names: strings.Split(s.Names[:len(s.Names)-1], "\x00")}
	f.Nodes, f.Defs, f.Refs, f.Imports = make([]Node, u.number()), make([]Def, u.number()), make([]Ref, u.number()), make([]Import, u.number())
	for i := range f.Nodes {
		head := u.number()
		f.Nodes[i] = Node{Op: Op(head & 15), Type: head&16 != 0, Called: uint8(head >> 5), Name: u.number(), Of: u.number()}
	}
	for i := range f.Defs {
		d := Def{
			Kind: Kind(u.number()), Name: u.number(), Start: u.number(), End: u.number(), From: u.number(), To: u.number(), Sum: uint32(u.number()),
			Params: u.number() - 1, Shape: uint32(u.number()), Private: u.number() == 1, Stub: u.number() == 1, Types: u.list(), Bases: u.list(),
		}
		d.End, d.To = d.End+d.Start, d.To+d.From
		f.Defs[i] = d
	}
	line := int32(0)
	for i := range f.Refs {
		line += u.number()
		f.Refs[i] = Ref{line, u.number()}
	}
	for i := range f.Imports {
		f.Imports[i] = Import{u.number(), u.number(), u.number() == 1}
	}
	return f
}
