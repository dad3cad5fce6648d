package insight

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/index/symbols"
	"github.com/lensgate/lensgate/internal/index/syntax"
	"github.com/lensgate/lensgate/pipeline"
)

// This file gathers the definitions that the changed code uses.

// keyedBodies is how many of the functions that a file's added lines call have their bodies in the cache key
// of its answers. See [study.related].
const keyedBodies = 3

// A use is a definition that the changed code refers to.
type use struct {
	symbols.Symbol
	worth float64
	what  string // for its heading
}

// offerCallees offers what the edits use, and what the code around them does.
func (g *collector) offerCallees() {
	uses := g.linkedUses()
	if g.names != nil {
		uses = append(uses, g.usesByName(uses)...)
	}
	for i, u := range uses {
		uses[i].worth *= worthCallee * g.names.rarity(u.Word()) * worthOfKind(u.Symbol)
	}
	slices.SortStableFunc(uses, func(a, b use) int { return cmp.Compare(b.worth, a.worth) })

	most := 2 * mostOfAKind
	if g.names == nil {
		most = keyedBodies
	}
	ranks := map[*syntax.Def]int{}
	for _, u := range uses {
		_, done := ranks[u.Def]
		inOwnDiff := u.File == g.file.after && g.file.shows(int(u.Start)) && g.file.shows(int(u.End))
		if done || len(ranks) == most || inOwnDiff {
			continue
		}
		ranks[u.Def] = g.offerBody(u.Symbol, u.what, u.worth)
		if g.names != nil && u.Kind == syntax.Function {
			g.offerImplementations(u)
			g.offerWrappedCalls(u)
		}
	}
	g.addDeclarations(ranks)
}

// worthOfKind puts code that runs before what only declares.
func worthOfKind(d symbols.Symbol) float64 {
	switch {
	case d.Kind == syntax.Function:
		return 1
	case d.Kind == syntax.Value && d.Owner() != "":
		return 0.3
	}
	return 0.5
}

// linkedUses weighs each link by where it is. A name that comes or goes with the change is worth most.
func (g *collector) linkedUses() (uses []use) {
	e := g.file
	worth := e.worthOfEditedNames()
	for _, link := range definitionsOn(e.after, e.added) {
		uses = append(uses, use{Symbol: link.To, worth: cmp.Or(worth[link.To.Word()], 1)})
	}
	for _, link := range definitionsOn(e.before, e.removed) {
		if d, kept := g.inHead(link.To); kept {
			uses = append(uses, use{Symbol: d, worth: cmp.Or(worth[d.Word()], 1)})
		}
	}
	for _, b := range e.blocks {
		for _, link := range definitionsOn(e.after, e.linesNearEdits(b)) {
			uses = append(uses, use{Symbol: link.To, worth: e.worthAt(link.Line)})
		}
	}
	return uses
}

// definitionsOn returns the links on some lines, but for those to a namespace, and to a
// prototype whose definition is linked too.
func definitionsOn(f *symbols.File, lines []int) []symbols.Link {
	links := linksOn(f, lines)
	defined := map[symbols.ID]bool{}
	for _, l := range links {
		defined[l.To.ID()] = defined[l.To.ID()] || !l.To.Stub
	}
	return keep(links, func(l symbols.Link) bool { return l.To.Kind != syntax.Namespace && (!l.To.Stub || !defined[l.To.ID()]) })
}

// worthOfEditedNames weighs the words of the added and removed lines.
func (e *editedFile) worthOfEditedNames() map[string]float64 {
	const added, removed, kept = 1, 0.9, 0.7
	worth := map[string]float64{}
	for _, code := range e.removedCode {
		for m := range mentions(code) {
			worth[m.word] = removed
		}
	}
	for _, n := range e.added {
		for m := range mentions(e.head.code(n)) {
			switch worth[m.word] {
			case 0:
				worth[m.word] = added
			case removed:
				worth[m.word] = kept
			}
		}
	}
	return worth
}

// worthAt weighs an unchanged line by how near it is to an edit.
func (e *editedFile) worthAt(line int) float64 {
	const beside = 0.6 // the worth of a line at no distance
	const halfAt = 12  // the distance at which that is halved
	return beside * halfAt / float64(halfAt+e.distance(line))
}

// inHead returns a symbol of the base as it is now, if its file still has it.
func (s *study) inHead(old symbols.Symbol) (now symbols.Symbol, kept bool) {
	f := s.Head.File(old.File.Path)
	if f == nil {
		return now, false
	}
	now, kept = s.source(f).defined[old.Name()]
	return now, kept
}

// usesByName finds the calls that have no link, where a name has very few definitions.
func (g *collector) usesByName(linked []use) (uses []use) {
	const mostDefinitions, shortestName = 3, 4
	e := g.file
	known := map[string]bool{}
	for _, u := range linked {
		known[u.Word()] = true
	}
	for _, b := range e.blocks {
		if b.function.Def != nil {
			known[b.function.Word()] = true // a declaration looks like a call
		}
	}
	addUsesIn := func(code string, worth func(word string) float64) {
		for m := range mentions(code) {
			if known[m.word] || len(m.word) < shortestName || !m.isCall() && !m.isMember() {
				continue
			}
			known[m.word] = true
			found := keep(g.names.definitions(m.word, e.after), func(d symbols.Symbol) bool {
				// In a language that the index resolves, a function with no link is another package's.
				isFromOtherPackage := d.Owner() == "" && e.after.IsFullyLinked()
				return d.SeenFrom(e.after) && !d.Stub && (hasBody(d) || m.isCall()) && !isFromOtherPackage
			})
			if len(found) > mostDefinitions || e.after.IsFullyLinked() && !m.isCall() {
				continue
			}
			for _, d := range found {
				uses = append(uses, use{d, worth(m.word) * nameDiscount(e.after) / float64(len(found)), byName})
			}
		}
	}
	worthOfName := e.worthOfEditedNames()
	for _, code := range append(e.head.codeOf(e.added), e.removedCode...) {
		addUsesIn(code, func(word string) float64 { return worthOfName[word] })
	}
	for _, b := range e.blocks {
		for _, n := range e.linesNearEdits(b) {
			addUsesIn(e.head.code(n), func(string) float64 { return e.worthAt(n) })
		}
	}
	return uses
}

// nameDiscount returns the factor that lowers the worth of code that is found by its name alone.
func nameDiscount(f *symbols.File) float64 {
	if f.IsFullyLinked() {
		return 0.3
	}
	return 0.8
}

// offerImplementations offers the methods that a call of an interface's method, or of an empty one, can reach.
func (g *collector) offerImplementations(u use) {
	const most = 4
	if u.Owner() == "" || !u.Stub && !g.source(u.File).isAbstract(u.Symbol) {
		return
	}
	found := keep(g.names.definitions(u.Word(), u.File), func(d symbols.Symbol) bool {
		return hasBody(d) && d.Owner() != "" && d.Def != u.Def && d.Shape == u.Shape
	})
	what := "may implement " + title(u.Symbol)
	for i, d := range found[:min(len(found), most)] {
		g.offerBody(d, what, u.worth*worthImplementation*repeatDiscount(i))
	}
}

// repeatDiscount returns the factor that lowers the worth of the i-th excerpt of one kind, counted from 0.
func repeatDiscount(i int) float64 { return 2 / float64(2+i) }

// isAbstract reports whether a method's body only stands in for those of subclasses.
func (src *source) isAbstract(d symbols.Symbol) bool {
	for m := range mentions(src.code(int(d.End))) {
		if m.word == "NotImplementedError" || m.word == "pass" {
			return true
		}
	}
	return src.code(int(d.End)) == ""
}

// offerWrappedCalls offers what a very short function calls, since that is where its work is done.
func (g *collector) offerWrappedCalls(u use) {
	const shortest, most = 6, 2 // lines, and callees
	if !hasBody(u.Symbol) || u.End-u.Start > shortest || g.isEdited(u.Symbol) {
		return
	}
	links := keep(u.File.Links(int(u.Start), int(u.End)), func(l symbols.Link) bool { return hasBody(l.To) })
	for _, link := range links[:min(len(links), most)] {
		g.offerBody(link.To, "", u.worth/2)
	}
}

// addDeclarations adds the part of the callees that is in the file's cache key. Each declaration follows
// its body in rank, and so is sent only where that does not fit.
func (g *collector) addDeclarations(ranks map[*syntax.Def]int) {
	seen := map[*syntax.Def]bool{}
	bodies := 0
	for _, link := range definitionsOn(g.file.after, g.file.added) {
		d := link.To
		own := d.File == g.file.after && g.file.shows(int(d.Start))
		if own || seen[d.Def] || len(seen) == mostOfAKind {
			continue
		}
		seen[d.Def] = true
		text := showDeclaration(d)
		rank, ranked := ranks[d.Def]
		if !ranked {
			rank, _ = g.rank(worthCallee*worthOfKind(d)/2, text)
		}
		if hasBody(d) && bodies < keyedBodies {
			bodies++
			// One that the change edits is read in its own file, with its callers beside it.
			if !g.isEdited(d) {
				body := g.source(d.File).showBody(d, "")
				g.excerpts = append(g.excerpts, pipeline.Excerpt{File: d.File.Path, Text: body, Rank: rank})
				g.addToKey(d)
			}
		}
		if d.Kind == syntax.Value {
			g.addToKey(d)
		}
		inDiff := g.inDiff(d.File, int(d.Start))
		g.excerpts = append(g.excerpts, pipeline.Excerpt{File: d.File.Path, Text: text, Rank: rank + 1, InDiff: inDiff})
	}
}

// addToKey puts all of a definition in the cache key of the file's answers, however much of it is shown.
func (g *collector) addToKey(d symbols.Symbol) {
	code := keep(g.source(d.File).codeOf(between(int(d.Start), int(d.End))), func(line string) bool { return line != "" })
	g.excerpts = append(g.excerpts, pipeline.Excerpt{File: d.File.Path, Text: strings.Join(code, "\n"), KeyOnly: true})
}
