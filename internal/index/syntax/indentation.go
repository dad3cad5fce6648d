package syntax

import (
	"regexp"
	"slices"
	"strings"
)

// pythonNoise matches the strings and comments of Python, which have no part in its blocks.
var pythonNoise = regexp.MustCompile(`(?s)"""(\\.|.)*?"""|'''(\\.|.)*?'''|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'|#[^\n]*`)

// indentationErrors counts the lines that Python would refuse for their indentation, which its grammar lets pass.
func indentationErrors(source []byte) (count int) {
	code := pythonNoise.ReplaceAllStringFunc(string(source), func(noise string) string {
		if noise[0] == '#' {
			return ""
		}
		return "_"
	})
	open := []string{""}           // the indentation of each block
	brackets := 0                  // how many are open
	var continued, opensBlock bool // of the line before
	for line := range strings.Lines(code) {
		text := strings.TrimSpace(line)
		if text == "" {
			continue
		}
		if brackets <= 0 && !continued {
			indent, _, _ := strings.Cut(line, text)
			outer := open[len(open)-1]
			level := slices.Index(open, indent)
			isDeeper := level < 0 && strings.HasPrefix(indent, outer)
			matchesNoBlock := level < 0 && !isDeeper
			if opensBlock != isDeeper || matchesNoBlock {
				count++
			}
			if level >= 0 {
				open = open[:level+1]
			} else if isDeeper && opensBlock {
				open = append(open, indent)
			}
		}
		for _, pair := range []string{"()", "[]", "{}"} {
			brackets += strings.Count(text, pair[:1]) - strings.Count(text, pair[1:])
		}
		continued = strings.HasSuffix(text, `\`)
		opensBlock = strings.HasSuffix(text, ":")
	}
	if opensBlock {
		count++
	}
	return count
}
