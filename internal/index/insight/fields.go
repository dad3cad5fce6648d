package insight

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/lensgate/lensgate/internal/index/symbols"
	"github.com/lensgate/lensgate/internal/index/syntax"
)

// This file gathers where the state that a change touches is set, torn down and read.

var (
	// These match what comes after and before a name that is written to.
	writeAfter = regexp.MustCompile(`^(\[[^\]]*\])?(\s*([-+|&]?=[^=]|[-+|&]?=$|\+\+|--)|, *[\w.]+ =[^=]|` +
		`\??\.(?i:close|stop|clear|reset|cancel|destroy|dispose|release|shutdown|` +
		`add|append|push|pop|insert|remove|delete|set|store)\()`)
	writeBefore = regexp.MustCompile(`((?i:close|free|delete|destroy|clear|reset|remove)\w*\(&?|(?i:init)\w*\(&|` +
		`\b(del|delete) )[\w.>-]*$`)
	initialiser = regexp.MustCompile(`^:\s`)
)

func (m mention) isWrite() bool {
	const furthest = 80 // bytes; without a bound, a very long line would take quadratic time
	after := m.after[:min(len(m.after), furthest)]
	before := m.before[max(len(m.before)-furthest, 0):]
	return writeAfter.MatchString(after) || writeBefore.MatchString(before)
}

// A field is a member or a global variable on a changed line.
type field struct {
	word   string
	worth  float64
	symbol symbols.Symbol // zero if the index has no link to it
}

// offerFieldUses offers the other places that use the fields on the changed lines, writes first.
func (g *collector) offerFieldUses() {
	const most = 8
	fields := g.editedFields()
	slices.SortStableFunc(fields, func(a, b field) int { return cmp.Compare(b.worth, a.worth) })
	for _, f := range fields[:min(len(fields), most)] {
		g.offerUsesOfField(f)
	}
}

func (g *collector) editedFields() (fields []field) {
	const shortestName = 3
	e := g.file
	linked := map[string]symbols.Symbol{}
	for _, link := range slices.Concat(linksOn(e.before, e.removed), linksOn(e.after, e.added)) {
		linked[link.To.Word()] = link.To
	}
	for _, h := range e.hunks {
		for _, d := range h.defines {
			linked[d.Word()] = d
		}
	}
	worth := e.worthOfEditedNames()
	index := map[string]int{}
	for _, code := range append(e.head.codeOf(e.added), e.removedCode...) {
		for m := range mentions(code) {
			d, isLinked := linked[m.word]
			unknownMember := !isLinked && m.isMember() && !m.isCall() && !e.after.IsFullyLinked()
			isField := unknownMember || isLinked && d.Kind == syntax.Value
			if len(m.word) < shortestName || !isField {
				continue
			}
			f := field{m.word, worth[m.word] * g.names.rarity(m.word), d}
			if !m.isWrite() && (!isLinked || g.altered[d.ID()] == nil) {
				f.worth *= 0.7
			}
			if i, seen := index[m.word]; seen {
				fields[i].worth = max(fields[i].worth, f.worth)
				continue
			}
			index[m.word] = len(fields)
			fields = append(fields, f)
		}
	}
	return fields
}

// offerUsesOfField offers a few of the places that set a field, and a few that read it.
func (g *collector) offerUsesOfField(f field) {
	const mostFiles, mostOfEach, margin = 12, 4, 3
	count := map[string]int{}
	shown := map[*syntax.Def]bool{}
	for _, p := range g.placesOf(f.word, g.file.after, mostFiles) {
		what, worth := "reads ", worthRead
		if p.isWrite() || !p.isMember() && initialiser.MatchString(p.after) {
			what, worth = "sets ", worthWrite
		}
		src := g.source(p.file)
		holder := src.function(p.line)
		if count[what] == mostOfEach || holder.Def == nil || shown[holder.Def] {
			continue
		}
		if g.isEdited(holder) || isTestSupport(p.file.Path) {
			continue
		}
		heading := what + f.word
		same, linked := p.refersTo(f.symbol)
		switch {
		case linked && !same, !linked && !p.isMember():
			continue
		case !linked:
			heading += ", " + byName
			worth *= nameDiscount(p.file)
		}
		worth *= f.worth * nearness(g.file.after, p.file) * repeatDiscount(count[what])
		g.offer(p.file.Path, src.showAround(p.line, margin, heading), worth, false)
		count[what]++
		shown[holder.Def] = what == "sets "
	}
}

// refersTo reports whether a place refers to a symbol. That is known only if the index has both.
func (p place) refersTo(d symbols.Symbol) (same, known bool) {
	for _, link := range p.file.Links(p.line, p.line) {
		if d.Def != nil && link.To.Word() == p.word {
			known = true
			same = same || link.To.ID() == d.ID()
		}
	}
	return same, known
}
