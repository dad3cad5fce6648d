package insight

import (
	"math"
	"slices"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/index/symbols"
	"github.com/lensgate/lensgate/internal/index/syntax"
	"github.com/lensgate/lensgate/pipeline"
)

// The first ranks of related code. The rest follow from what an excerpt is worth, and its size.
const (
	changedSignature = iota
	enclosing
	wholeFile
	firstByWorth
)

// What each kind of code is worth to a reader of the change, at most.
const (
	worthStaleCaller    = 2.0 // of a changed signature, on a line that the change left alone
	worthCallee         = 1.0
	worthCaller         = 0.6
	worthWrite          = 0.6 // of a field that the change touches
	worthImplementation = 0.7 // times that of the interface's method
	worthWordMatch      = 0.6 // of a rare word on a changed line, elsewhere in its file
	worthSibling        = 0.5
	worthRead           = 0.3
	worthTest           = 0.2

	// leastWorth is what an excerpt of the usual size must be worth to be offered at all.
	leastWorth = 0.07
)

const (
	mostOfAKind = 24 // excerpts for one file
	mostCallers = 4  // of one symbol
)

// related returns the code that helps to read a file, best first.
//
// What is not incidental goes into the cache key of the file's answers. That is the changed functions, the
// declarations and the first few bodies that the added lines use, and the lines that call
// the changed functions. None of it is chosen by worth, or by the size of the change.
func (s *study) related(file string) []pipeline.Excerpt {
	c := s.files[file]
	if c == nil {
		return nil
	}
	g := &collector{study: s, file: s.editsOf(c), scale: 1, offered: map[*syntax.Def]bool{}}
	if symbols.IsTest(file) {
		g.scale = 0.3
	}
	if g.file != nil {
		g.excerpts = g.file.surroundings()
	}
	if c.after != nil && c.after.Problem == "" {
		g.addChangedSignatures(c)
	}
	if c.after != nil && c.after.Problem == "" && g.file != nil {
		g.names = s.namesOfChange()
		g.offerCallees()
		g.offerCallers()
		if g.names != nil {
			g.offerFieldUses()
			g.offerSiblings()
		}
	}
	if g.file != nil && g.file.Kind != diff.Added && !isProse(file) && !isData(file) && s.isSmall() {
		g.offerWordMatches()
	}
	slices.SortStableFunc(g.excerpts, func(a, b pipeline.Excerpt) int { return a.Rank - b.Rank })
	return g.excerpts
}

// A collector gathers the excerpts for one file.
type collector struct {
	*study
	file     *editedFile
	names    *nameSearch // nil for a large change
	scale    float64     // of every worth
	excerpts []pipeline.Excerpt
	offered  map[*syntax.Def]bool // the definitions that have been offered whole
}

// rank weighs what a text is worth against its size. Ranks are even, so that a shorter form can follow each.
func (g *collector) rank(worth float64, text string) (rank int, worthwhile bool) {
	const usualSize = 600  // bytes
	const stepsToHalve = 8 // an excerpt that is worth half as much comes this many steps later
	worth *= g.scale / math.Pow(float64(max(len(text), usualSize/2))/usualSize, 0.4)
	steps := max(stepsToHalve*math.Log2(2*worthStaleCaller/max(worth, leastWorth/8)), 0)
	return firstByWorth + 1 + 2*int(steps), worth >= leastWorth
}

// offer adds an incidental excerpt if it is worth its size, and returns its rank.
func (g *collector) offer(file, text string, worth float64, inDiff bool) int {
	rank, worthwhile := g.rank(worth, text)
	if worthwhile {
		g.excerpts = append(g.excerpts, pipeline.Excerpt{File: file, Text: text, Rank: rank, InDiff: inDiff, Incidental: true})
	}
	return rank
}

// offerBody offers a definition, unless it has been offered already.
func (g *collector) offerBody(d symbols.Symbol, what string, worth float64) (rank int) {
	text := g.source(d.File).showBody(d, what)
	inDiff := g.isEdited(d)
	if g.offered[d.Def] || inDiff && d.File == g.file.after {
		rank, _ = g.rank(worth, text)
		return rank
	}
	g.offered[d.Def] = true
	return g.offer(d.File.Path, text, worth, inDiff)
}

// isEdited reports whether the change edits a function, which the diff of its own file then shows.
func (s *study) isEdited(d symbols.Symbol) bool {
	c := s.files[d.File.Path]
	if c == nil || d.Kind != syntax.Function || s.editsOf(c) == nil {
		return false
	}
	places := s.editsOf(c).places
	i, _ := slices.BinarySearch(places, int(d.Start))
	return i < len(places) && places[i] <= int(d.End)
}

// addChangedSignatures adds what the change does to the symbols of other files that this one uses.
func (g *collector) addChangedSignatures(c *changedFile) {
	seen := map[*syntax.Def]bool{}
	add := func(d symbols.Symbol, text string) {
		seen[d.Def] = true
		g.excerpts = append(g.excerpts, pipeline.Excerpt{File: d.File.Path, Text: text, Rank: changedSignature, InDiff: true})
	}
	for _, h := range c.hunks {
		for _, link := range g.linksAround(c, h) {
			for _, edit := range g.altered[link.To.ID()] {
				d := edit.New
				if d.Def != nil && d.File != c.after && (d == link.To || d.File != link.To.File) && !seen[d.Def] {
					add(d, showEdit(edit))
				}
			}
		}
		for _, link := range linksOn(c.after, h.added) {
			if d := link.To; g.created[d.Def] && d.File != c.after && !seen[d.Def] {
				add(d, showDeclaration(d))
			}
		}
	}
}
