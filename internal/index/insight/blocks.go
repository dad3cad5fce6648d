package insight

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/index/language"
	"github.com/lensgate/lensgate/internal/index/symbols"
	"github.com/lensgate/lensgate/internal/index/syntax"
	"github.com/lensgate/lensgate/pipeline"
)

// This file finds the functions and blocks that hold a file's edits.

const (
	smallFileLines, smallFileBytes = 200, 6500

	// The longest blocks that are found by indentation, in lines.
	longestCodeBlock, longestDataBlock = 150, 40
	// nearEdit is how far from an edit the code of a long function is taken to bear on it, in lines.
	nearEdit = 75
	// longFunction is the length from which a function is not shown whole, in lines.
	longFunction = 200
)

// An editedFile is a changed file, with the lines whose code changed. A change to
// comments or blank lines alone is not counted.
type editedFile struct {
	*changedFile
	head           *source
	added, removed []int    // in the head, and in the base
	removedCode    []string // the text of removed
	places         []int    // in the head: the added lines, and where the removed ones were
	blocks         []block
}

// A block is a function or, where the index has none, a stretch of code that is found by its indentation.
type block struct {
	first, last int
	function    symbols.Symbol // zero if it was found by indentation
}

// editsOf returns nil unless the head holds the very text that the file's hunks lead to.
func (s *study) editsOf(c *changedFile) *editedFile {
	if known, ok := s.edits[c]; ok {
		return known
	}
	s.edits[c] = nil
	e := &editedFile{changedFile: c, head: s.headOf(c)}
	if e.head == nil || !e.matchesHead() {
		return nil
	}
	base := &source{}
	if c.before != nil && c.before.Problem == "" {
		base = s.source(c.before)
	}
	for _, h := range c.Hunks {
		var run []diff.Line
		for line := range h.Lines() {
			if line.Op != ' ' {
				run = append(run, line)
				continue
			}
			e.addRun(run, base)
			run = run[:0]
		}
		e.addRun(run, base)
	}
	slices.Sort(e.places)
	e.places = slices.Compact(e.places)
	e.findBlocks()
	s.edits[c] = e
	return e
}

func (s *study) headOf(c *changedFile) *source {
	switch {
	case s.change.Head == nil || c.Kind == diff.Deleted || len(c.Hunks) == 0:
		return nil
	case c.after != nil && c.after.Problem == "":
		return s.source(c.after)
	case c.Kind == diff.Added:
		return nil // its diff is all of it
	}
	data, err := s.change.Head.Read(c.Path, syntax.LargestFile)
	if err != nil || len(data) == syntax.LargestFile || slices.Contains(data, 0) {
		return nil
	}
	return newSource(c.Path, string(data))
}

// matchesHead is false for a patch of other content, and for a series whose hunks number different versions.
func (e *editedFile) matchesHead() bool {
	for _, h := range e.Hunks {
		for line := range h.Lines() {
			differs := line.Op != '-' && strings.TrimSuffix(line.Text, "\r") != e.head.line(line.New)
			if h.Revision > 0 || differs {
				return false
			}
		}
	}
	return true
}

// addRun records consecutive changed lines, unless their code is the same on both sides.
func (e *editedFile) addRun(run []diff.Line, base *source) {
	var added, removed []int
	var now, was []string
	comments := commentsOf(e.Path)
	for _, line := range run {
		text := strings.TrimSuffix(line.Text, "\r")
		switch {
		case line.Op == '+' && e.head.code(line.New) != "":
			added = append(added, line.New)
			now = append(now, e.head.code(line.New))
		case line.Op == '-':
			code := comments.strip(text)
			if base.line(line.Old) == text {
				code = base.code(line.Old) // the whole file tells better where comments are
			}
			if code != "" {
				removed = append(removed, line.Old)
				was = append(was, code)
			}
		}
	}
	if slices.Equal(now, was) {
		return
	}
	e.added = append(e.added, added...)
	e.removed = append(e.removed, removed...)
	e.removedCode = append(e.removedCode, was...)
	e.places = append(e.places, added...)
	if len(added) > 0 {
		return
	}
	// Lines that were only removed are placed at the code before them if their indentation puts them in
	// its block. Otherwise they are placed in the function that goes on after them, if there is one.
	next := run[0].New
	previous := next - 1
	for previous > 0 && e.head.code(previous) == "" {
		previous--
	}
	depth := indent(was[0])
	wasInBlock := depth > 0 && (depth >= indent(e.head.code(previous)) || indent(e.head.code(next)) > 0)
	if previous > 0 && wasInBlock {
		if f := base.function(removed[0]); f.Def == nil || int(f.Start) < removed[0] {
			e.places = append(e.places, previous)
		}
	} else if f := e.head.function(next); f.Def != nil && int(f.Start) < next {
		e.places = append(e.places, next)
	}
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func (e *editedFile) findBlocks() {
	longest := longestCodeBlock
	if e.after != nil || isData(e.Path) {
		longest = longestDataBlock // in an indexed file, what is outside any function is mostly declarations
	}
	covered := 0
	for _, n := range e.places {
		if n <= covered || isProse(e.Path) {
			continue
		}
		b := block{function: e.head.function(n)}
		if b.function.Def != nil {
			b.first = e.head.withComment(int(b.function.Start))
			b.last = min(int(b.function.End), len(e.head.lines))
		} else {
			b.first, b.last = e.head.indentedBlock(n, longest)
		}
		if b.first < b.last || b.function.Def != nil {
			e.blocks = append(e.blocks, b)
			covered = b.last
		}
	}
}

func isProse(file string) bool {
	return slices.Contains([]string{".md", ".rst", ".txt", ".adoc"}, strings.ToLower(path.Ext(file)))
}

func isData(file string) bool {
	return slices.Contains([]string{"", "JSON", "YAML", "TOML", "XML", "HTML", "CSS"}, language.Of(file))
}

var (
	// closing is a line that belongs to the block above it, though it is not indented.
	closing = regexp.MustCompile(`^\s*([)\]}{]|</|(end|fi|done|esac|else|elsif|elif|rescue|ensure)\b)`)
	imports = regexp.MustCompile(`^(import|from|use|require)\b`)
)

// indentedBlock returns the largest block around a line that is no longer than longest. If even
// the smallest is longer, it is the line alone.
func (src *source) indentedBlock(line, longest int) (first, last int) {
	first, last = line, line
	for depth := indent(src.code(line)); ; depth-- {
		start, end := first, last
		for start > 0 && line-start <= longest && !src.startsStatement(start, depth) {
			start--
		}
		if start == 0 {
			return first, last
		}
		depth = min(depth, indent(src.code(start)))
		for n := end + 1; n <= len(src.lines) && n-start <= longest+1; n++ {
			code := src.code(n)
			if code != "" && (src.startsStatement(n, depth) || indent(code) < depth) {
				break
			}
			if code != "" {
				end = n
			}
		}
		if end-start >= longest || imports.MatchString(src.code(start)) {
			return first, last
		}
		first, last = start, end
		if depth == 0 {
			return first, last
		}
	}
}

// startsStatement reports whether a line starts a statement that is indented by no more than depth.
func (src *source) startsStatement(line, depth int) bool {
	code := src.code(line)
	return code != "" && indent(code) <= depth && !closing.MatchString(code)
}

// distance returns how many lines away the nearest edit is.
func (e *editedFile) distance(line int) int {
	i, _ := slices.BinarySearch(e.places, line)
	nearest := len(e.head.lines)
	for _, place := range e.places[max(i-1, 0):min(i+1, len(e.places))] {
		nearest = min(nearest, max(place-line, line-place))
	}
	return nearest
}

// linesNearEdits returns the lines of a block that bear on its edits, and always its first and last.
func (e *editedFile) linesNearEdits(b block) []int {
	return slices.DeleteFunc(between(b.first, b.last), func(n int) bool {
		return n != b.first && n != b.last && b.last-b.first >= longFunction && e.distance(n) > nearEdit
	})
}

// surroundings returns the excerpts that the file's own diff is to be widened to: each
// block, and then all of a small file.
func (e *editedFile) surroundings() (excerpts []pipeline.Excerpt) {
	if e.Kind == diff.Added || len(e.places) == 0 {
		return nil
	}
	for _, b := range e.blocks {
		text := show(e.Path, "", e.linesNearEdits(b), e.head.line)
		excerpts = append(excerpts, pipeline.Excerpt{File: e.Path, Text: text, Rank: enclosing, InDiff: true})
	}
	if len(e.head.lines) > smallFileLines || isProse(e.Path) {
		return excerpts
	}
	largest := smallFileBytes
	if symbols.IsTest(e.Path) || isData(e.Path) {
		largest /= 2 // its parts have less to do with each other
	}
	if text := show(e.Path, "", between(1, len(e.head.lines)), e.head.line); len(text) <= largest {
		excerpts = append(excerpts, pipeline.Excerpt{File: e.Path, Text: text, Rank: wholeFile, InDiff: true, Incidental: true})
	}
	return excerpts
}
