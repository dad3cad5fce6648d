//go:build cgo

package syntax

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// This file reads qualified names, such as a::B<T>::c, a.b.C and \A\B. Each grammar nests
// them in its own way, so they are taken from the text.

// segments returns the words of a qualified name, without what is between angle brackets.
func (r *interpreter) segments(whole capture) (words []capture) {
	depth := 0
	for i := whole.start; i < whole.end; i++ {
		c := r.source[i]
		switch {
		case c == '<':
			depth++
		case c == '>' && r.source[max(i-1, 0)] != '-':
			depth--
		case depth > 0 || !inWord(c):
		case len(words) > 0 && words[len(words)-1].end == i:
			words[len(words)-1].end++
		default:
			words = append(words, capture{start: i, end: i + 1})
		}
	}
	return words
}

func inWord(c byte) bool {
	isLetter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c >= utf8.RuneSelf
	isDigit := '0' <= c && c <= '9'
	return isLetter || isDigit || c == '_' || c == '~' || c == '$'
}

var operatorName = regexp.MustCompile(`\boperator\b`)

// dottedName returns the name that a declaration gives, with its parts joined by dots.
func (r *interpreter) dottedName(name capture) string {
	text := r.text(name)
	if !r.grammar.qualifiedNames || !strings.ContainsAny(text, ":<?") {
		return strings.ReplaceAll(text, "::", ".")
	}
	operator := ""
	if at := operatorName.FindStringIndex(text); at != nil {
		operator = text[at[0]:]
		name.end = name.start + int32(at[0])
	}
	var words []string
	for _, word := range r.segments(name) {
		words = append(words, r.text(word))
	}
	if operator != "" {
		words = append(words, operator)
	}
	return strings.Join(words, ".")
}

// path evaluates a qualified name, and keeps its words from being read again as bare names.
func (r *interpreter) path(m *match, want Node) (node int32) {
	whole := m.subject
	words := r.segments(whole)
	for _, word := range words {
		r.nodeAt[word.span()] = 0
		r.nodeAt[span{word.start, whole.end}] = 0
	}
	if len(words) == 0 || r.notReference[whole.span()] {
		return 0
	}
	want.Type = want.Type || m.has("typename")
	text := r.text(whole)
	if m.has("prefix") {
		return r.node(Node{Op: Module, Name: r.name(declaredHome("", strings.Trim(text, `\`)))})
	}
	absolute := m.has("absolute") || strings.HasPrefix(text, `\`) || strings.HasPrefix(text, "::")
	if absolute {
		space := "."
		if strings.Contains(text, `\`) {
			// In PHP all but the last word is a namespace, even if a class has its name.
			last := len(words) - 1
			space = declaredHome("", strings.Trim(string(r.source[whole.start:words[last].start]), `\`))
			words = words[last:]
		}
		node = r.node(Node{Op: Module, Name: r.name(space)})
	}
	for i, word := range words {
		step := Node{Type: true}
		if i == len(words)-1 {
			step = want
		}
		if i == 0 && !absolute {
			node = r.identifier(word, step)
		} else {
			node = r.member(node, word, step)
		}
	}
	return node
}

// locateAbsolute is for a language whose imports name a space from the root.
func locateAbsolute(_ Layout, _, _, space string) ([]string, bool) { return []string{space}, false }
