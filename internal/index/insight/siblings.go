package insight

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/index/symbols"
)

// This file gathers the functions that do the same job as an edited one, or undo it.

// opposites are words of which one undoes the other.
var opposites = strings.Fields(`open/close start/stop init/close init/destroy init/cleanup init/free new/close new/free alloc/free
	create/destroy create/delete setup/teardown acquire/release lock/unlock connect/disconnect register/unregister
	subscribe/unsubscribe add/remove add/delete insert/remove push/pop enter/exit begin/end enable/disable attach/detach
	encode/decode marshal/unmarshal serialize/deserialize encrypt/decrypt compress/decompress pack/unpack escape/unescape
	parse/format dump/load save/load read/write send/recv send/receive get/set import/export`)

// counterparts returns the names that a function's opposite could have, in the same style.
func counterparts(name string) (names []string) {
	for _, pair := range opposites {
		one, other, _ := strings.Cut(pair, "/")
		for _, swap := range [][2]string{{one, other}, {other, one}} {
			for _, style := range []func(string) string{strings.ToLower, capitalised} {
				before, after, found := strings.Cut(name, style(swap[0]))
				if !found {
					continue
				}
				startsWord := before == "" || strings.HasSuffix(before, "_") || !startsLower(name[len(before):])
				if startsWord && !startsLower(after) {
					names = append(names, before+style(swap[1])+after)
				}
			}
		}
	}
	return names
}

func capitalised(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func startsLower(text string) bool { return text != "" && 'a' <= text[0] && text[0] <= 'z' }

// offerSiblings offers, for each edited function, its namesakes on other types and platforms, and its opposite.
func (g *collector) offerSiblings() {
	functions := keep(g.file.blocks, func(b block) bool { return b.function.Def != nil && !b.function.IsTest() })
	for _, b := range functions[:min(len(functions), mostOfAKind)] {
		g.offerSameNamed(b.function)
		g.offerOpposite(b.function)
	}
}

// offerSameNamed offers other functions with a function's name. The name is not enough: each must be the
// same symbol for another platform, or a method in the same folder, or have a body that is much alike.
func (g *collector) offerSameNamed(d symbols.Symbol) {
	const most, mostCompared, leastAlike = 2, 20, 0.25
	found := keep(g.names.definitions(d.Word(), d.File), func(other symbols.Symbol) bool {
		return hasBody(other) && other.Def != d.Def && other.Shape == d.Shape && (other.Owner() == "") == (d.Owner() == "")
	})
	var siblings []use
	own := g.vocabulary(d)
	for _, other := range found[:min(len(found), mostCompared)] {
		alike := overlap(own, g.vocabulary(other))
		variant := other.ID() == d.ID() && d.Word() != "main"
		if alike >= leastAlike || variant || d.Owner() != "" && nearness(d.File, other.File) >= sameFolder {
			siblings = append(siblings, use{Symbol: other, worth: worthSibling * nearness(d.File, other.File) * (0.7 + alike)})
		}
	}
	slices.SortStableFunc(siblings, func(a, b use) int { return cmp.Compare(b.worth, a.worth) })
	for i, sibling := range siblings[:min(len(siblings), most)] {
		g.offerBody(sibling.Symbol, "same name as "+title(d), sibling.worth*repeatDiscount(i))
	}
}

// vocabulary returns the functions and members that a function's body names.
func (s *study) vocabulary(d symbols.Symbol) map[string]bool {
	words := map[string]bool{}
	for _, code := range s.source(d.File).codeOf(between(int(d.Start)+1, int(d.End))) {
		for m := range mentions(code) {
			if m.isCall() || m.isMember() {
				words[m.word] = true
			}
		}
	}
	return words
}

// overlap is the share of all the words that are in both sets.
func overlap(a, b map[string]bool) float64 {
	both := 0
	for word := range a {
		if b[word] {
			both++
		}
	}
	return float64(both) / float64(max(len(a)+len(b)-both, 1))
}

func (g *collector) offerOpposite(d symbols.Symbol) {
	for _, name := range counterparts(d.Word()) {
		found := g.names.definitions(name, d.File)
		i := slices.IndexFunc(found, func(other symbols.Symbol) bool {
			isNear := nearness(d.File, other.File) >= sameFolder
			return hasBody(other) && other.SeenFrom(d.File) && other.Owner() == d.Owner() && isNear
		})
		if i >= 0 {
			g.offerBody(found[i], "counterpart of "+title(d), worthSibling*nearness(d.File, found[i].File))
		}
	}
}
