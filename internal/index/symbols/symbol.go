package symbols

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/index/syntax"
)

// A Symbol is one definition.
type Symbol struct {
	File *File
	*syntax.Def
}

// An ID is the same for a symbol on both sides of a change, and for all the
// definitions of one thing: its overloads, its prototype, its variants by platform.
type ID struct{ family, space, name string }

// ID identifies the symbol.
func (s Symbol) ID() ID {
	id := ID{s.File.home.family, s.File.home.name, s.Name()}
	if s.isFilePrivate() {
		id.space = s.File.Path
	}
	return id
}

// isFilePrivate reports whether no other file can see the symbol. A header is included in others.
func (s Symbol) isFilePrivate() bool {
	return s.Private && !strings.HasPrefix(path.Ext(s.File.Path), ".h")
}

// Name is qualified by the types around it.
func (s Symbol) Name() string { return s.File.facts.Names[s.Def.Name] }

// Word is the name by which code refers to the symbol.
func (s Symbol) Word() string { return lastPart(strings.TrimSuffix(s.Name(), "."+syntax.Constructor)) }

func lastPart(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

func outerPart(name string) string { return name[:max(strings.LastIndexByte(name, '.'), 0)] }

// isExtension reports whether this only adds members to a type that is defined elsewhere.
func (s Symbol) isExtension() bool { return s.Kind == syntax.Namespace && s.Stub }

func (s Symbol) isType() bool { return s.Kind >= syntax.Type }

// Signature returns the declaration on one line.
func (s Symbol) Signature() string {
	const longest = 600
	text := s.File.text()
	from := min(int(s.From), len(text))
	to := min(int(s.To), len(text), from+4*longest)
	line := strings.Join(strings.Fields(diff.Text(string(text[from:to]))), " ")
	line = strings.TrimRight(strings.NewReplacer("( ", "(", ", )", ")", " )", ")").Replace(line), " {;:")
	if len(line) > longest {
		// It is cut at a space, so that no part of a secret is left for a scan to miss.
		return line[:strings.LastIndexByte(line[:longest], ' ')+1] + "…"
	}
	return line
}

// IsTest reports whether the symbol is in a test file, or in a module of tests.
func (s Symbol) IsTest() bool { return IsTest(s.File.Path) || strings.HasPrefix(s.Name(), "tests.") }

// Symbols returns the file's definitions.
func (f *File) Symbols() []Symbol {
	defs := f.unpacked().Defs
	all := make([]Symbol, len(defs))
	for i := range defs {
		all[i] = Symbol{f, &defs[i]}
	}
	return all
}

// Holding returns the definitions that any of the sorted lines belongs to. A line
// in a method belongs to the method and not to its class.
func (f *File) Holding(lines []int) []Symbol {
	within := func(s Symbol) []int {
		return lines[sort.SearchInts(lines, int(s.Start)):sort.SearchInts(lines, int(s.End)+1)]
	}
	all := slices.DeleteFunc(f.Symbols(), func(s Symbol) bool { return len(within(s)) == 0 })
	slices.SortStableFunc(all, func(a, b Symbol) int { return cmp.Or(int(a.Start-b.Start), int(b.End-a.End)) })
	taken := map[int]bool{}
	var holders []Symbol
	for _, s := range slices.Backward(all) { // inner ones first
		if !s.isType() || slices.ContainsFunc(within(s), func(n int) bool { return !taken[n] }) {
			holders = append(holders, s)
		}
		if s.Kind != syntax.Value && (s.Kind != syntax.Function || !s.Stub) {
			for _, n := range within(s) {
				taken[n] = true
			}
		}
	}
	slices.Reverse(holders)
	return holders
}

// A Link is a reference, and the definition that it means.
type Link struct {
	From *File
	Line int
	To   Symbol
}

// Links resolves the references on the lines from first to last.
func (f *File) Links(first, last int) (links []Link) {
	refs := f.unpacked().Refs
	start := sort.Search(len(refs), func(i int) bool { return int(refs[i].Line) >= first })
	for _, ref := range refs[start:] {
		if int(ref.Line) > last {
			break
		}
		links = f.appendLinks(links, ref)
	}
	return links
}

// mostParts is how many definitions a type can be split into before it is taken for a namespace.
const mostParts = 3

// appendLinks appends the links of one reference. A call of a type also links to its constructor.
func (f *File) appendLinks(links []Link, ref syntax.Ref) []Link {
	t := f.evaluate(ref.Node)
	targets := t.symbols
	if len(targets) == 0 {
		return links
	}
	hasManyParts := len(targets) > mostParts && targets[0].isType()
	if hasManyParts || targets[0].Kind == syntax.Namespace && f.lang.Unique {
		return links // it is a namespace, and none of the places that open it is its definition
	}
	n := f.facts.Nodes[ref.Node]
	if n.Called > 0 && targets[0].isType() {
		targets = slices.Concat(targets, f.member(t, syntax.Constructor, syntax.Node{Called: n.Called}).symbols)
	}
	for _, to := range targets {
		links = append(links, Link{f, int(ref.Line), to})
	}
	return links
}

// visitMentions yields each reference in the view that is spelt as one of the words.
func (v *View) visitMentions(words map[string]bool, visit func(*File, syntax.Ref)) {
	for _, f := range v.Files() {
		if !f.hasAnyName(words) {
			continue
		}
		facts := f.unpacked()
		for _, ref := range facts.Refs {
			n := facts.Nodes[ref.Node]
			if (n.Op == syntax.Free || n.Op == syntax.Member) && words[facts.Names[n.Name]] {
				visit(f, ref)
			}
		}
	}
}

func (f *File) hasAnyName(words map[string]bool) bool {
	for name := range strings.SplitSeq(f.Names, "\x00") {
		if words[name] {
			return true
		}
	}
	return false
}

// withAliases adds the other names under which files re-export any of the words.
func (v *View) withAliases(words map[string]bool) map[string]bool {
	all := maps.Clone(words)
	for _, f := range v.Files() {
		if !f.lang.Reexports || !f.hasAnyName(words) {
			continue
		}
		facts := f.unpacked()
		for _, i := range facts.Imports {
			n := facts.Nodes[i.Node]
			if i.Name == 0 || n.Op != syntax.Member {
				continue
			}
			original := facts.Names[n.Name]
			if words[original] && original != "default" {
				all[facts.Names[i.Name]] = true
			}
		}
	}
	return all
}

// spellings returns the words by which code may refer to the symbols.
func spellings(symbols []Symbol) map[string]bool {
	words := map[string]bool{}
	seen := map[*File]bool{}
	for _, s := range symbols {
		words[s.Word()] = true
		if s.File.lang.Exports == nil || seen[s.File] {
			continue
		}
		seen[s.File] = true
		// The file may export its own definitions under other names, or as its default.
		facts := s.File.facts
		for _, i := range facts.Imports {
			if op := facts.Nodes[i.Node].Op; op == syntax.Self || op == syntax.Free {
				words[facts.Names[i.Name]] = true
				words["default"] = true
			}
		}
	}
	delete(words, "")
	return words
}

// Users returns every link to the symbols, by path and line.
func (v *View) Users(symbols []Symbol) map[ID][]Link {
	users := map[ID][]Link{}
	for _, s := range symbols {
		users[s.ID()] = nil
	}
	v.visitMentions(v.withAliases(spellings(symbols)), func(f *File, ref syntax.Ref) {
		for _, link := range f.appendLinks(nil, ref) {
			id := link.To.ID()
			have, wanted := users[id]
			last := len(have) - 1
			isRepeat := last >= 0 && have[last].From == f && have[last].Line == link.Line
			if wanted && !isRepeat {
				users[id] = append(have, link)
			}
		}
	})
	return users
}

// Find returns the definitions whose names are, or end in, a dotted name.
func (v *View) Find(name string) (found []Symbol) {
	name = strings.NewReplacer("::", ".", "#", ".", "()", "").Replace(name)
	for _, f := range v.Files() {
		if !strings.Contains(f.Names, lastPart(name)+"\x00") {
			continue
		}
		module := lastPart(strings.ReplaceAll(f.home.name, "/", "."))
		for _, s := range f.Symbols() {
			if strings.HasSuffix("."+module+"."+s.Name(), "."+name) && !s.isExtension() {
				found = append(found, s)
			}
		}
	}
	return found
}
