package pipeline

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/lenses"
)

// This file is the read-only tools of the second check.

const (
	largestRead  = 2 << 20
	linesRead    = 90
	mostMatches  = 30
	mostSearched = 64 << 20 // bytes
)

// listed returns the files of one side. A work tree also holds what git does not
// know, such as .env and .git, which is no part of what is reviewed.
func (p *Plan) listed(old bool) (diff.Tree, map[string]bool) {
	tree, side := p.change.Head, 0
	if old {
		tree, side = p.change.Base, 1
	}
	if p.tracked[side] == nil {
		p.tracked[side] = map[string]bool{}
		if tree != nil {
			paths, _ := tree.Paths() // then nothing can be read
			for _, name := range paths {
				p.tracked[side][name] = true
			}
		}
	}
	return tree, p.tracked[side]
}

// readTracked needs the lock on the trees.
func (p *Plan) readTracked(file string, old bool) (string, error) {
	tree, known := p.listed(old)
	if !known[file] {
		return "", fs.ErrNotExist
	}
	data, err := tree.Read(file, largestRead)
	return string(data), err
}

// lookUp runs one tool. Whatever goes wrong is its result.
func (p *Plan) lookUp(l lenses.Lookup) string {
	p.trees.Lock()
	defer p.trees.Unlock()
	var b strings.Builder
	switch l.Tool {
	case "read", "read_old":
		text, err := p.readTracked(l.Path, l.Tool == "read_old")
		if err != nil || p.excluded(l.Path) || strings.Contains(text, "\x00") {
			return fmt.Sprintf("## %.200q cannot be read: it is not a text file of the reviewed trees, or it is excluded\n", l.Path)
		}
		// The whole file is scanned, since a part of a secret may not be recognised.
		lines := strings.Split(p.scanAndMask(text), "\n")
		b.WriteString("## " + lenses.Visible(l.Path) + "\n")
		for n := max(l.Line, 1); n <= min(len(lines), max(l.Line, 1)+linesRead); n++ {
			b.WriteString(numbered(n, lines[n-1]))
		}
	case "search":
		p.search(&b, l)
	case "symbol":
		for _, e := range p.allowed(p.known.LookUp(l.Query)) {
			b.WriteString(e.Text)
		}
		if b.Len() == 0 {
			return fmt.Sprintf("## the index has no definition of %.200q; try a search\n", l.Query)
		}
		return p.fitTool(p.scanAndMask(b.String()))
	default:
		return "## the tools are read, read_old, search and symbol\n"
	}
	return p.fitTool(b.String())
}

func numbered(n int, line string) string {
	const longest = 300
	return fmt.Sprintf("%d %s\n", n, lenses.Visible(clip(strings.TrimSuffix(line, "\r"), longest)))
}

func (p *Plan) search(b *strings.Builder, l lenses.Lookup) {
	fmt.Fprintf(b, "## lines with %.200q\n", l.Query)
	_, known := p.listed(false)
	matches, searched := 0, 0
	for _, file := range slices.Sorted(maps.Keys(known)) {
		if l.Query == "" || !strings.HasPrefix(file, strings.TrimPrefix(l.Path, "./")) && l.Path != "." || p.excluded(file) {
			continue
		}
		text, _ := p.readTracked(file, false) // a link or a submodule has no lines
		if searched += len(text); matches >= mostMatches || searched > mostSearched {
			b.WriteString("(The search stopped here; narrow it with a path.)\n")
			return
		}
		if !strings.Contains(text, l.Query) || strings.Contains(text, "\x00") {
			continue
		}
		// Masked first, so that a search cannot spell a secret out.
		heading := "## " + lenses.Visible(file) + "\n"
		for i, line := range strings.Split(p.scanAndMask(text), "\n") {
			if strings.Contains(line, l.Query) && matches < mostMatches {
				b.WriteString(heading + numbered(i+1, line))
				matches, heading = matches+1, ""
			}
		}
	}
}

// fitTool cuts a result at a line, so that a whole conversation fits one call.
func (p *Plan) fitTool(text string) string {
	left, end := min(p.callTokens(), p.ceiling())/(mostTurns*mostLookups), 0
	for line := range strings.Lines(text) {
		if left -= p.count(line); left < 0 {
			return text[:end] + "(Cut here.)\n"
		}
		end += len(line)
	}
	return text
}
