package insight

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lensgate/lensgate/internal/index/language"
	"github.com/lensgate/lensgate/internal/index/symbols"
	"github.com/lensgate/lensgate/internal/index/syntax"
)

// A source is the text of one version of a file. Its lines are counted from 1.
type source struct {
	path                   string
	lines, withoutComments []string // as written, and without comments

	// These are empty if the file is not indexed.
	functions []symbols.Symbol // the one that holds each line
	defined   map[string]symbols.Symbol
}

func newSource(path, text string) *source {
	src := &source{path: path}
	comments := commentsOf(path)
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		src.lines = append(src.lines, line)
		src.withoutComments = append(src.withoutComments, comments.strip(line))
	}
	return src
}

// source returns the text of an indexed file.
func (s *study) source(f *symbols.File) *source {
	if known := s.sources[f]; known != nil {
		return known
	}
	src := newSource(f.Path, f.Content())
	src.functions = make([]symbols.Symbol, len(src.lines))
	src.defined = map[string]symbols.Symbol{}
	for _, d := range f.Symbols() {
		if first, taken := src.defined[d.Name()]; !taken || first.Stub {
			src.defined[d.Name()] = d
		}
		if d.Kind != syntax.Function || d.Stub {
			continue
		}
		for n := max(int(d.Start), 1); n <= min(int(d.End), len(src.lines)); n++ {
			src.functions[n-1] = d
		}
	}
	s.sources[f] = src
	return src
}

// at returns the item for a line, or the zero value for a line that is out of range.
func at[T any](all []T, line int) (item T) {
	if line < 1 || line > len(all) {
		return item
	}
	return all[line-1]
}

func (src *source) line(n int) string { return at(src.lines, n) }

// code returns a line without its comments.
func (src *source) code(n int) string { return at(src.withoutComments, n) }

func (src *source) isComment(n int) bool {
	return src.code(n) == "" && strings.TrimSpace(src.line(n)) != ""
}

// function returns the function that holds a line. Its Def is nil if there is none.
func (src *source) function(n int) symbols.Symbol { return at(src.functions, n) }

func (src *source) linesWith(text string) (lines []int) {
	for i, code := range src.withoutComments {
		if strings.Contains(code, text) {
			lines = append(lines, i+1)
		}
	}
	return lines
}

// withComment returns where a definition starts if the comment above it is counted, unless that is long.
func (src *source) withComment(start int) int {
	const longest = 6 // lines
	first := start
	for src.isComment(first - 1) {
		first--
		if start-first > longest {
			return start
		}
	}
	return first
}

// A commentReader removes the comments from a file's lines, which it is given in order.
// It knows no grammar. What it mistakes costs some related code, and nothing else.
type commentReader struct {
	marker     string // starts a comment that ends with the line
	docstrings bool

	end      string // of the comment or string that is still open
	inString bool
	previous string // the last line that had code
}

func commentsOf(path string) *commentReader {
	switch name := language.Of(path); name {
	case "Python", "Ruby", "Shell", "YAML", "TOML", "Perl", "R", "Make", "Docker", "Elixir", "Julia", "PowerShell", "Terraform":
		return &commentReader{marker: "#", docstrings: name == "Python"}
	case "SQL", "Lua", "Haskell":
		return &commentReader{marker: "--"}
	}
	return &commentReader{marker: "//"}
}

// strip returns a line's code, or "" if it has none.
func (r *commentReader) strip(line string) string {
	code := r.codeIn(line)
	if code != "" {
		r.previous = code
	}
	return code
}

// expectsDocstring is true at the start of a file or of a block. Elsewhere a string on a line of its own is a value.
func (r *commentReader) expectsDocstring() bool {
	afterKey := strings.HasSuffix(r.previous, `":`) || strings.HasSuffix(r.previous, "':")
	return r.previous == "" || strings.HasSuffix(r.previous, ":") && !afterKey
}

func (r *commentReader) codeIn(line string) string {
	if r.end != "" {
		_, rest, closed := strings.Cut(line, r.end)
		if closed {
			r.end = ""
		}
		if r.inString {
			return strings.TrimRight(line, " \t")
		}
		line = rest
	}
	code := ""
	for i := 0; i < len(line); i++ {
		rest := line[i:]
		switch {
		case rest[0] == r.marker[0] && strings.HasPrefix(rest, r.marker):
			line = line[:i]
		case r.docstrings && (strings.HasPrefix(rest, `"""`) || strings.HasPrefix(rest, "'''")):
			r.inString = strings.Trim(line[:i], " \tr") != "" || !r.expectsDocstring()
			if strings.Count(rest, rest[:3])%2 == 1 {
				r.end = rest[:3]
			}
			if !r.inString {
				return ""
			}
			i = len(line)
		case r.marker == "//" && strings.HasPrefix(rest, "/*"):
			_, after, closed := strings.Cut(rest[2:], "*/")
			// One that opens after code may be a glob in a long string, so it ends with its line.
			if !closed && strings.TrimSpace(line[:i]) == "" {
				r.end = "*/"
				r.inString = false
			}
			code += line[:i]
			line = after
			i = -1 // the scan starts again, on what follows the comment
		case rest[0] == '"' || rest[0] == '\'' || rest[0] == '`':
			i += closingQuote(rest)
		}
	}
	return strings.TrimRight(code+line, " \t")
}

// closingQuote returns the index of the quote that closes the one that text starts with, or 0.
func closingQuote(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return i
		}
	}
	return 0
}

// A mention is a name in a line of code, with the text on either side.
type mention struct{ before, word, after string }

func isWordByte(c byte) bool {
	isLetter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c >= utf8.RuneSelf
	isDigit := '0' <= c && c <= '9'
	return isLetter || isDigit || c == '_'
}

// mentions yields the names in a line of code, outside its strings.
func mentions(code string) iter.Seq[mention] {
	return func(yield func(mention) bool) {
		for i := 0; i < len(code); i++ {
			if code[i] == '"' {
				i += closingQuote(code[i:])
				continue
			}
			start := i
			for i < len(code) && isWordByte(code[i]) {
				i++
			}
			if i == start {
				continue
			}
			if !yield(mention{code[:start], code[start:i], code[i:]}) {
				return
			}
			i--
		}
	}
}

func (m mention) isCall() bool { return strings.HasPrefix(m.after, "(") }

func (m mention) isMember() bool {
	return slices.ContainsFunc([]string{".", "->", "@"}, func(mark string) bool { return strings.HasSuffix(m.before, mark) })
}
