package lenses

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	objectStart = regexp.MustCompile(`\{\s*"`)
	validEscape = regexp.MustCompile(`^\\(["\\/bfnrt]|u[0-9a-fA-F]{4})`)
)

// escapeStrings escapes what models leave raw when they quote code in a JSON string:
// tabs, line breaks, and backslashes that start no escape. Text outside objects stays as it is.
func escapeStrings(text string) string {
	var b strings.Builder
	for {
		start := objectStart.FindStringIndex(text)
		if start == nil {
			return b.String() + text
		}
		b.WriteString(text[:start[0]])
		text = escapeObject(&b, text[start[0]:])
	}
}

// escapeObject copies the object that text starts with, and returns the rest.
func escapeObject(b *strings.Builder, text string) string {
	depth, inString := 0, false
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case inString && c < ' ':
			fmt.Fprintf(b, `\u%04x`, c)
			continue
		case inString && c == '\\':
			escape := validEscape.FindString(text[i:min(i+len(`\u0000`), len(text))])
			if escape == "" {
				b.WriteString(`\\`)
			} else {
				b.WriteString(escape)
				i += len(escape) - 1
			}
			continue
		case c == '"':
			inString = !inString
		case !inString && c == '{':
			depth++
		case !inString && c == '}':
			depth--
		}
		b.WriteByte(c)
		if depth == 0 {
			return text[i+1:]
		}
	}
	return ""
}
