package insight

import (
	"regexp"
	"slices"

	"github.com/lensgate/lensgate/internal/index/symbols"
	"github.com/lensgate/lensgate/internal/index/syntax"
	"github.com/lensgate/lensgate/pipeline"
)

// This file gathers the code that uses what the change edits.

// callerMargin is how many lines are shown on either side of a call.
const callerMargin = 7

// exitStatement matches a line that decides what a function's callers get.
var exitStatement = regexp.MustCompile(`\b(return|raise|throw|throws|yield|panic|reject|Err)\b`)

// offerCallers offers the uses of each edited function, and of each symbol whose declaration changed.
func (g *collector) offerCallers() {
	e := g.file
	withFunction := map[*syntax.Def]block{}
	for _, b := range e.blocks {
		withFunction[b.function.Def] = b
	}
	removesExit := slices.ContainsFunc(e.removedCode, exitStatement.MatchString)
	seen := map[*syntax.Def]bool{}
	offered := map[bool]int{} // how many uses, by whether the diff shows them
	for _, h := range e.hunks {
		for _, d := range h.defines {
			b, bodyChanged := withFunction[d.Def]
			mattersToCallers := bodyChanged || g.altered[d.ID()] != nil
			if d.File != e.after || d.IsTest() || !mattersToCallers || seen[d.Def] {
				continue
			}
			seen[d.Def] = true
			worth := worthCaller
			if !removesExit && !e.addsExit(b) {
				worth *= 0.7
			}
			g.offerLinkedCallers(d, worth, offered)
			if g.names != nil && bodyChanged {
				g.offerCallersByName(d, worth)
			}
		}
	}
}

func (e *editedFile) addsExit(b block) bool {
	first, _ := slices.BinarySearch(e.added, b.first)
	last, _ := slices.BinarySearch(e.added, b.last+1)
	return slices.ContainsFunc(e.head.codeOf(e.added[first:last]), exitStatement.MatchString)
}

// offerLinkedCallers offers some uses of a symbol, and counts them in offered by whether the diff shows them. The
// lines of the call go into the cache key, and are sent alone if there is no room for the code around them.
func (g *collector) offerLinkedCallers(d symbols.Symbol, worth float64, offered map[bool]int) {
	uses := keep(g.users[d.ID()], func(use symbols.Link) bool {
		inDiff := g.inDiff(use.From, use.Line)
		isOwnUse := use.From == d.File && (inDiff || int(d.Start) <= use.Line && use.Line <= int(d.End))
		return !isOwnUse && offered[inDiff] < mostOfAKind
	})
	nearestFirst(uses, d.File, func(use symbols.Link) *symbols.File { return use.From })
	// Uses that the diff shows are counted apart, so that they cannot push out what is in the key.
	type kind struct{ inDiff, test bool }
	count := map[kind]int{}
	for _, use := range uses {
		k := kind{g.inDiff(use.From, use.Line), symbols.IsTest(use.From.Path)}
		if count[k] == mostCallers || offered[k.inDiff] == mostOfAKind {
			continue
		}
		useWorth := worth
		switch {
		case g.altered[d.ID()] != nil && !k.inDiff:
			useWorth = worthStaleCaller
		case k.test:
			useWorth = worthTest
		}
		useWorth *= repeatDiscount(count[k])
		count[k]++
		offered[k.inDiff]++

		call := showUse(use)
		rank, _ := g.rank(useWorth, call)
		if g.names != nil {
			around := g.source(use.From).showAround(use.Line, callerMargin, "uses "+title(d))
			rank = g.offer(use.From.Path, around, useWorth, k.inDiff)
		}
		// A call that changed is judged where it is, with the callee's signature beside it.
		g.excerpts = append(g.excerpts, pipeline.Excerpt{
			File: use.From.Path, Text: call, Rank: rank + 1, InDiff: k.inDiff, Incidental: k.inDiff,
		})
	}
}

// offerCallersByName offers the calls of a method that have no link, as through an interface or on a value of unknown type.
func (g *collector) offerCallersByName(d symbols.Symbol, worth float64) {
	const mostDefinitions, mostFiles = 4, 20
	linked := slices.ContainsFunc(g.users[d.ID()], func(use symbols.Link) bool { return !symbols.IsTest(use.From.Path) })
	if linked || d.Owner() == "" || len(keep(g.names.definitions(d.Word(), d.File), hasBody)) > mostDefinitions {
		return
	}
	count := 0
	for _, p := range g.placesOf(d.Word(), d.File, mostFiles) {
		if p.isMember() && !isTestSupport(p.file.Path) && count < mostCallers {
			text := g.source(p.file).showAround(p.line, callerMargin, "uses "+d.Word()+", "+byName)
			g.offer(p.file.Path, text, worth*0.8*repeatDiscount(count), false)
			count++
		}
	}
}

// A place is a mention in a file.
type place struct {
	mention
	file *symbols.File
	line int
}

// placesOf returns the mentions of a word in the nearest files, but for those that the diff shows.
func (g *collector) placesOf(word string, from *symbols.File, mostFiles int) (places []place) {
	for _, f := range g.names.filesWith(word, from, mostFiles) {
		src := g.source(f)
		for _, n := range src.linesWith(word) {
			if g.inDiff(f, n) {
				continue
			}
			for m := range mentions(src.code(n)) {
				if m.word == word {
					places = append(places, place{m, f, n})
				}
			}
		}
	}
	return places
}
