package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lensgate/lensgate/internal/index/symbols"
	"github.com/lensgate/lensgate/internal/index/syntax"
	"github.com/lensgate/lensgate/lenses"
)

// This file says what code a lookup is after. It uses git and the parsers, and none of what chooses related code.
//
//   - A read is after the function at its line. If there is none, or the model had that
//     already, it is after all the lines that the tool returns.
//   - A symbol, or a search that meets a definition of a name in its query, is after the definition.
//     If the model had that already, or there is none, it is after the matching lines that the model lacked.
//
// A prompt holds a passage if it has more than half of the lines, not counting blank ones, lone
// brackets and comments. Of several definitions, one will do. It holds matching lines if it has half of them, or three.

// What the tools return, in lines.
const linesOfRead, linesOfSymbol, enoughMatches = 90, 40, 3

// A revision is a commit of a repository.
type revision struct {
	*checkout
	commit string
}

type sourceLine struct {
	file, text string
	number     int
}

// A want is what a lookup is after: any one of some passages.
type want struct {
	kind     string // definition, matches, read or read_old
	passages [][]sourceLine
}

func (w want) String() string {
	first := w.passages[0]
	return fmt.Sprintf("%s, %d lines from %s:%d", w.kind, len(first), first[0].file, first[0].number)
}

func (w want) heldBy(p *prompt) bool {
	return slices.ContainsFunc(w.passages, func(lines []sourceLine) bool {
		have := 0
		for _, l := range lines {
			shown := p.numbers[l.file][l.number]
			if w.kind == "read_old" {
				shown = p.texts[l.file][l.text] // The lines of the base have no numbers in a prompt.
			}
			if shown {
				have++
			}
		}
		if w.kind == "matches" {
			return 2*have >= len(lines) || have >= enoughMatches
		}
		return 2*have > len(lines)
	})
}

// wanted returns the code that a lookup is after, given the prompt that the model had. found is false if there is none.
func (r *revision) wanted(l lenses.Lookup, had *prompt) (w want, found bool) {
	switch l.Tool {
	case "read":
		w = r.wantedByRead(l, had)
	case "read_old":
		base := &revision{r.checkout, r.commit + "~1"}
		w = base.wantedByRead(l, had)
	case "search", "symbol":
		w = r.wantedByName(l, had)
	}
	w.passages = slices.DeleteFunc(w.passages, func(lines []sourceLine) bool { return len(lines) == 0 })
	return w, len(w.passages) > 0
}

// A parsed file has no facts if no parser reads its language.
type parsed struct {
	path  string
	lines []string
	syntax.Facts
}

func (r *revision) parse(path string) parsed {
	text, _ := r.command("git", "show", r.commit+":"+path).Output() // a missing file has no lines
	f := parsed{path: path, lines: strings.Split(string(text), "\n")}
	lang := syntax.For(path)
	if lang != nil && len(text) > 0 {
		f.Facts = *lang.Read(text)
	}
	return f
}

var notCode = regexp.MustCompile(`^([(){}\[\];,]*$|//|/\*|\*[ /]|\*$|# )`)

func (f parsed) passage(first, last int) (lines []sourceLine) {
	for n := max(first, 1); n <= min(last, len(f.lines)); n++ {
		text := strings.TrimSpace(f.lines[n-1])
		if !notCode.MatchString(text) {
			lines = append(lines, sourceLine{f.path, text, n})
		}
	}
	return lines
}

func (r *revision) wantedByRead(l lenses.Lookup, had *prompt) want {
	f := r.parse(l.Path)
	for _, d := range f.Defs {
		if d.Kind == syntax.Function && int(d.Start) <= l.Line && l.Line <= int(d.End) {
			first := max(int(d.Start), l.Line-linesOfRead/2)
			last := min(int(d.End), l.Line+linesOfRead)
			w := want{l.Tool, [][]sourceLine{f.passage(first, last)}}
			if !w.heldBy(had) {
				return w
			}
		}
	}
	return want{l.Tool, [][]sourceLine{f.passage(l.Line, l.Line+linesOfRead)}}
}

var word = regexp.MustCompile(`\w+`)

func (r *revision) wantedByName(l lenses.Lookup, had *prompt) want {
	words := word.FindAllString(l.Query, -1)
	var matches []sourceLine
	switch {
	case l.Tool == "search" && l.Query != "":
		matches = r.grep(l.Query, strings.TrimPrefix(l.Path, "./"))
	case len(words) > 0:
		matches = r.grep(words[len(words)-1], "", "--word-regexp")
	}
	definitions := want{"definition", r.definitions(matches, l)}
	if len(definitions.passages) > 0 && !definitions.heldBy(had) {
		return definitions
	}
	lacked := slices.DeleteFunc(matches, func(m sourceLine) bool {
		return had.numbers[m.file][m.number] || notCode.MatchString(m.text)
	})
	return want{"matches", [][]sourceLine{lacked}}
}

func (r *revision) grep(text, within string, flags ...string) (matches []sourceLine) {
	args := []string{"grep", "-I", "--null", "--line-number", "--fixed-strings"}
	args = append(args, flags...)
	args = append(args, "-e", text, r.commit)
	out, _ := r.command("git", args...).Output() // it fails if nothing matches
	for line := range strings.Lines(string(out)) {
		fields := strings.SplitN(strings.TrimPrefix(line, r.commit+":"), "\x00", 3)
		if len(fields) == 3 && (within == "." || strings.HasPrefix(fields[0], within)) {
			matches = append(matches, sourceLine{fields[0], strings.TrimSpace(fields[2]), must(strconv.Atoi(fields[1]))})
		}
	}
	return matches
}

// definitions returns the best of the functions, types and constants that start at a match and that the query names.
// A field does not count, since a model that asks for one wants its uses.
func (r *revision) definitions(matches []sourceLine, l lenses.Lookup) [][]sourceLine {
	const maxFiles = 200
	words := word.FindAllString(l.Query, -1)
	files := map[string]parsed{}
	var best [][]sourceLine
	bestScore := 0
	for _, m := range matches {
		_, known := files[m.file]
		if !known && len(files) < maxFiles {
			files[m.file] = r.parse(m.file)
		}
		f := files[m.file]
		for _, d := range f.Defs {
			parts := strings.Split(f.Names[d.Name], ".")
			atStart := int(d.Start) <= m.number && m.number <= min(int(d.End), int(d.Start)+2)
			isField := d.Kind == syntax.Value && len(parts) > 1
			if !atStart || !slices.Contains(words, parts[len(parts)-1]) || isField {
				continue
			}
			// Being of the type that the query names counts most, then having a body, then being outside tests.
			score := 0
			if len(parts) > 1 && slices.Contains(words, parts[len(parts)-2]) {
				score += 4
			}
			if !d.Stub {
				score += 2
			}
			if !symbols.IsTest(m.file) {
				score++
			}
			if score > bestScore {
				best, bestScore = nil, score
			}
			if score == bestScore {
				best = append(best, f.passage(int(d.Start), min(int(d.End), int(d.Start)+linesOfSymbol)))
			}
		}
	}
	return best
}
