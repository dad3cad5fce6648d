package syntax

import (
	"embed"
	"encoding/binary"
	"hash/crc32"
	"io/fs"
	"slices"
	"strings"
	"sync"
)

// rules is everything that decides what a file's facts are.
//
//go:embed queries/*.scm codec.go facts.go golang.go gobody.go interpret.go declare.go evaluate.go
//go:embed language.go treesitter.go path.go lang_*.go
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

// A Summary is the part of a file's facts that is packed first, and so can be read alone.
type Summary struct {
	Package, Problem string
	Partial          bool
	Global           bool   // it has an import that applies to other files
	Names            string // each ended by a NUL
}

// A node's Op, Type and Called are packed into one number, in that order from the lowest bit.
const (
	opMask      = 1<<typeShift - 1
	typeShift   = 4
	calledShift = 5
)

func bit(set bool) int32 {
	if set {
		return 1
	}
	return 0
}

// Pack returns the facts in their cached form.
func (f *Facts) Pack() Packed {
	var out []byte
	put := func(numbers ...int32) {
		for _, n := range numbers {
			out = binary.AppendUvarint(out, uint64(uint32(n)))
		}
	}
	hasGlobalImport := slices.ContainsFunc(f.Imports, func(i Import) bool { return i.Global })
	put(bit(f.Partial), bit(hasGlobalImport))
	for _, text := range []string{f.Package, f.Problem, strings.Join(f.Names, "\x00") + "\x00"} {
		put(int32(len(text)))
		out = append(out, text...)
	}
	put(int32(len(f.Nodes)), int32(len(f.Defs)), int32(len(f.Refs)), int32(len(f.Imports)))
	for _, n := range f.Nodes {
		put(int32(n.Op)|bit(n.Type)<<typeShift|int32(n.Called)<<calledShift, n.Name, n.Of)
	}
	for _, d := range f.Defs {
		put(int32(d.Kind), d.Name, d.Start, d.End-d.Start, d.From, d.To-d.From)
		put(int32(d.Sum), d.Params+1, int32(d.Shape), bit(d.Private), bit(d.Stub))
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
		put(i.Name, i.Node, bit(i.Global))
	}
	return Packed(out)
}

// An unpacker does not check its input. It is given only what Pack wrote, since a cache verifies a checksum first.
type unpacker struct{ rest string }

func (u *unpacker) number() int32 {
	var n uint32
	for shift := 0; ; shift += 7 {
		b := u.rest[0]
		u.rest = u.rest[1:]
		n |= uint32(b&0x7f) << shift
		if b < 0x80 {
			return int32(n)
		}
	}
}

func (u *unpacker) text() string {
	n := u.number()
	text := u.rest[:n]
	u.rest = u.rest[n:]
	return text
}

func (u *unpacker) flag() bool { return u.number() == 1 }

func (u *unpacker) list() (list []int32) {
	for range u.number() {
		list = append(list, u.number())
	}
	return list
}

func (u *unpacker) summary() Summary {
	var s Summary
	s.Partial = u.flag()
	s.Global = u.flag()
	s.Package = u.text()
	s.Problem = u.text()
	s.Names = u.text()
	return s
}

func (u *unpacker) node() Node {
	bits := u.number()
	n := Node{Op: Op(bits & opMask), Type: bits&(1<<typeShift) != 0, Called: uint8(bits >> calledShift)}
	n.Name = u.number()
	n.Of = u.number()
	return n
}

func (u *unpacker) def() Def {
	var d Def
	d.Kind = Kind(u.number())
	d.Name = u.number()
	d.Start = u.number()
	d.End = d.Start + u.number()
	d.From = u.number()
	d.To = d.From + u.number()
	d.Sum = uint32(u.number())
	d.Params = u.number() - 1
	d.Shape = uint32(u.number())
	d.Private = u.flag()
	d.Stub = u.flag()
	d.Types = u.list()
	d.Bases = u.list()
	return d
}

// Summary unpacks only the summary.
func (p Packed) Summary() Summary { return (&unpacker{string(p)}).summary() }

// Facts unpacks all the facts.
func (p Packed) Facts() *Facts {
	u := &unpacker{string(p)}
	s := u.summary()
	f := &Facts{Package: s.Package, Problem: s.Problem, Partial: s.Partial}
	f.Names = strings.Split(s.Names[:len(s.Names)-1], "\x00")
	f.Nodes = make([]Node, u.number())
	f.Defs = make([]Def, u.number())
	f.Refs = make([]Ref, u.number())
	f.Imports = make([]Import, u.number())
	for i := range f.Nodes {
		f.Nodes[i] = u.node()
	}
	for i := range f.Defs {
		f.Defs[i] = u.def()
	}
	line := int32(0)
	for i := range f.Refs {
		line += u.number()
		f.Refs[i] = Ref{Line: line, Node: u.number()}
	}
	for i := range f.Imports {
		f.Imports[i] = Import{Name: u.number(), Node: u.number(), Global: u.flag()}
	}
	return f
}
