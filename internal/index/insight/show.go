package insight

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/index/symbols"
	"github.com/lensgate/lensgate/internal/index/syntax"
	"github.com/lensgate/lensgate/lenses"
)

// This file chooses and writes the lines of an excerpt.

const (
	longestLine = 240 // bytes
	// gap stands for the lines of a function that are left out.
	gap = "…\n"

	// These are in lines.
	longestBody, longestType, longestDeclaration = 70, 30, 12
)

func showEdit(edit symbols.Edit) string {
	d := edit.New
	now := func(int) string { return "now: " + d.Signature() }
	return show(d.File.Path, "this change alters "+title(d), []int{int(d.Start)}, now) +
		" was: " + lenses.Visible(edit.Old.Signature()) + "\n"
}

// showDeclaration shows a signature, or all of a short type.
func showDeclaration(d symbols.Symbol) string {
	if d.Kind < syntax.Type || d.End-d.Start > longestDeclaration {
		return show(d.File.Path, "", []int{int(d.Start)}, func(int) string { return d.Signature() })
	}
	return show(d.File.Path, "", between(int(d.Start), int(d.End)), d.File.Line)
}

// showBody shows a definition with its comment. Of a long one it shows the start, and says so.
func (src *source) showBody(d symbols.Symbol, what string) string {
	longest := longestType
	if d.Kind == syntax.Function {
		longest = longestBody
	}
	lines := src.withShortComments(between(src.withComment(int(d.Start)), int(d.End)))
	if len(lines) <= longest {
		return show(src.path, what, lines, src.line)
	}
	lines = lines[:longest*2/3]
	return show(src.path, what, lines, src.line) + fmt.Sprintf("… %d more lines\n", int(d.End)-lines[len(lines)-1])
}

// showAround shows the function that holds a line if it is short. Otherwise it shows
// the function's first line, and some lines on either side.
func (src *source) showAround(line, margin int, what string) string {
	f := src.function(line)
	if f.Def == nil {
		return show(src.path, what, between(line-min(margin, 2), line+min(margin, 2)), src.line)
	}
	start, end := int(f.Start), int(f.End)
	if end-start <= 3*margin {
		return show(src.path, what, src.withShortComments(between(start, end)), src.line)
	}
	first, last := max(line-margin, start+1), min(line+margin, end)
	text := show(src.path, what, []int{start}, src.line)
	if first > start+1 {
		text += gap
	}
	text += numbered(src.withShortComments(between(first, last)), src.line)
	if last < end {
		text += gap
	}
	return text
}

// withShortComments leaves out blank lines, and all but the start of each long comment.
func (src *source) withShortComments(lines []int) []int {
	const longest = 6
	inComment := 0
	return slices.DeleteFunc(lines, func(n int) bool {
		switch {
		case src.code(n) != "":
			inComment = 0
			return false
		case src.isComment(n):
			inComment++
			return inComment > longest
		}
		return true
	})
}

// showUse follows a call onto further lines until its brackets close.
func showUse(use symbols.Link) string {
	const longestCall = 5
	last, open := use.Line, 0
	for ; last < use.Line+longestCall; last++ {
		line := use.From.Line(last)
		open += strings.Count(line, "(") - strings.Count(line, ")")
		if open <= 0 {
			break
		}
	}
	trimmed := func(n int) string { return strings.TrimSpace(use.From.Line(n)) }
	return show(use.From.Path, "uses "+title(use.To), between(use.Line, last), trimmed)
}

func between(first, last int) (lines []int) {
	for n := first; n <= last; n++ {
		lines = append(lines, n)
	}
	return lines
}

// show writes an excerpt: a heading that names the file and says what this is, and then the numbered lines.
func show(file, what string, lines []int, text func(int) string) string {
	return "## " + lenses.Visible(strings.TrimSuffix(file+": "+what, ": ")) + "\n" + numbered(lines, text)
}

func numbered(lines []int, text func(int) string) string {
	var b strings.Builder
	for _, n := range lines {
		line := strings.TrimRight(text(n), " \t\r")
		if len(line) > longestLine && len(lines) > 1 || len(line) > 4*longestLine {
			line = line[:strings.LastIndexByte(line[:longestLine], ' ')+1] + "…" // at a space, which splits no secret
		}
		if line != "" {
			fmt.Fprintf(&b, "%d %s\n", n, lenses.Visible(line))
		}
	}
	return b.String()
}
