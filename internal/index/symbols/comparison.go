package symbols

import "github.com/lensgate/lensgate/internal/index/syntax"

// A comparison resolves references with and without what a change took away.
type comparison struct {
	*Index
	edited []*File
	// current is the head without what is withdrawn, and restored the head with all put back.
	current, restored *View
	// former is a copy of the base, made when it is first needed, to which files of the head are added.
	former    *View
	originals map[*syntax.Def]Symbol
	// tolerant says whether a file's first use of a name, which is usually its import, copes with the name being gone.
	tolerant map[fileName]bool
	// augmentations has the text of "declare module" blocks, once it is read.
	augmentations []byte
}

type fileName struct {
	file *File
	name string
}

// check returns a Dangling with no name unless the change broke a reference.
func (c *comparison) check(f *File, ref syntax.Ref) Dangling {
	now := c.current.File(f.Path).evaluate(ref.Node)
	if now.found() || now.miss == elsewhere {
		return Dangling{}
	}
	node := f.facts.Nodes[ref.Node]
	word := f.facts.Names[node.Name]
	d := Dangling{Link: Link{From: f, Line: int(ref.Line)}, Certain: now.miss == missing}
	before := c.restored.files[f.Path].evaluate(ref.Node)
	if !before.found() && f.isScript() && node.Op == syntax.Member {
		before = c.byFormerLayout(f, ref, now.miss)
	}
	var from *File // the file that has lost the name
	if before.through != nil && len(before.symbols) > 0 {
		from = before.through
		d.To = before.symbols[0]
		d.Name = word
		// What CommonJS exports is decided as it runs.
		d.Certain = d.Certain && !c.stillMentions(word, from.Path, f) && !c.stillMentions("exports", from.Path, nil)
	}
	if original := firstOf(before.symbols, c.originals); original.Def != nil {
		from = original.File
		d.To = original
		d.Name = original.Name()
		d.Certain = d.Certain && (from.lang.Closed || !c.stillMentions(original.Word(), from.Path, f))
	} else if kept := firstOf(before.symbols, c.current.withdrawn); kept.Def != nil && from == nil {
		from = kept.File
		d.To = kept
		d.Name = kept.Name()
	}
	if from == nil {
		return Dangling{}
	}
	d.File = from.Path
	lost := c.current.File(f.Path).firstMiss(node)
	d.Certain = d.Certain && !c.isTolerated(f, f.facts.Names[lost.Name], d.Line) && !c.mayBeSupplied(f, lost, from)
	return d
}

// firstMiss returns the first part of a dotted name that is not found: of Till.open, it may be Till.
func (f *File) firstMiss(n syntax.Node) syntax.Node {
	for n.Op == syntax.Member && !f.evaluate(n.Of).found() {
		outer := f.facts.Nodes[n.Of]
		if outer.Op != syntax.Member && outer.Op != syntax.Free {
			break
		}
		n = outer
	}
	return n
}

// firstOf returns what a table has for the first of the symbols that it holds.
func firstOf(symbols []Symbol, table map[*syntax.Def]Symbol) Symbol {
	for _, s := range symbols {
		if table[s.Def].Def != nil {
			return table[s.Def]
		}
	}
	return Symbol{}
}

// byFormerLayout resolves a reference by the base's manifests, for a package that is deleted or has a new entry.
func (c *comparison) byFormerLayout(f *File, ref syntax.Ref, why miss) meaning {
	if c.former == nil {
		c.former = newView(c.Base.blobs, c.Base.listing)
		c.former.open()
	}
	if have := c.former.files[f.Path]; have == nil || have.blob != f.blob {
		c.former.files[f.Path] = c.former.addDetached(f)
	}
	t := c.former.files[f.Path].evaluate(ref.Node)
	if why != missing && len(t.symbols) > 0 && c.Head.Has(t.symbols[0].File.Path) {
		return meaning{} // the package is still here, and the importer now takes it from elsewhere
	}
	return t
}

// isTolerated reports whether the use of a name on a line is never run, or is ready for the name to be gone.
func (c *comparison) isTolerated(f *File, name string, line int) bool {
	key := fileName{f, name}
	if _, known := c.tolerant[key]; !known {
		c.tolerant[key] = f.isFixture() || f.probesFor(name) || f.isGuarded(line)
	}
	return c.tolerant[key] || f.isGuarded(line)
}
