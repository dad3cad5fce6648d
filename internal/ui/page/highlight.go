package page

import (
	"html/template"
	"path"
	"strings"

	"github.com/alecthomas/chroma/v2"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/lenses"
)

// A longer line is not highlighted, since patterns can take very long on it.
const longestLine = 1000

// lexerName returns a name that chooses the same lexer as a file's, and is the same for many files.
func lexerName(file string) string {
	extension := path.Ext(file)
	if extension != "" {
		return "a" + extension
	}
	return path.Base(file)
}

// highlightRows returns a hunk's lines with their syntax and their changed words marked.
func highlightRows(h diff.Hunk, lexer chroma.Lexer) (all []Row) {
	for line := range h.Lines() {
		row := Row{Kind: "same", Old: line.Old, New: line.New, text: lenses.Visible(strings.TrimSuffix(line.Text, "\r"))}
		switch line.Op {
		case '+':
			row.Kind, row.Old = "add", 0
		case '-':
			row.Kind, row.New = "del", 0
		}
		all = append(all, row)
	}
	markChangedWords(all)
	for i, tokens := range tokenise(all, lexer) {
		all[i].Code = renderTokens(tokens, all[i].changed)
	}
	return all
}

// tokenise returns the tokens of each row. A row that cannot be highlighted is one plain token.
func tokenise(rows []Row, lexer chroma.Lexer) [][]chroma.Token {
	const largest = 64 << 10
	var text strings.Builder
	plain := make([][]chroma.Token, len(rows))
	for i, row := range rows {
		plain[i] = []chroma.Token{{Value: row.text}}
		text.WriteString(row.text + "\n")
		if len(row.text) > longestLine {
			lexer = nil
		}
	}
	if lexer == nil || text.Len() > largest {
		return plain
	}
	tokens, err := chroma.Tokenise(chroma.Coalesce(lexer), nil, text.String())
	lines := chroma.SplitTokensIntoLines(tokens)
	if err == nil && len(lines) == len(rows) {
		return lines
	}
	return plain
}

// renderTokens writes a line's tokens, and marks the changed parts of it, which are in order.
func renderTokens(tokens []chroma.Token, changed []span) template.HTML {
	var b strings.Builder
	at := 0
	for _, t := range tokens {
		for rest := strings.TrimSuffix(t.Value, "\n"); rest != ""; {
			for len(changed) > 0 && changed[0].end <= at {
				changed = changed[1:]
			}
			// A piece ends with its token, or where a changed part begins or ends.
			length := len(rest)
			isChanged := len(changed) > 0 && changed[0].start <= at
			if isChanged {
				length = min(length, changed[0].end-at)
			} else if len(changed) > 0 {
				length = min(length, changed[0].start-at)
			}
			piece := template.HTMLEscapeString(rest[:length])
			class := classOf(t.Type)
			if class != "" {
				piece = "<i class=" + class + ">" + piece + "</i>"
			}
			if isChanged {
				piece = "<mark>" + piece + "</mark>"
			}
			b.WriteString(piece)
			rest, at = rest[length:], at+length
		}
	}
	return template.HTML(strings.ReplaceAll(b.String(), "</mark><mark>", ""))
}

// classOf returns the style sheet's class for a kind of token. It is one letter, since a page has very many.
func classOf(t chroma.TokenType) string {
	switch {
	case t.InCategory(chroma.Keyword):
		return "k"
	case t.InCategory(chroma.Comment):
		return "c"
	case t.InSubCategory(chroma.LiteralString):
		return "s"
	case t.InSubCategory(chroma.LiteralNumber):
		return "n"
	case t == chroma.NameFunction, t == chroma.NameClass, t == chroma.NameTag:
		return "f"
	}
	return ""
}
