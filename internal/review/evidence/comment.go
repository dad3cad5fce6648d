package evidence

import (
	"regexp"
	"strings"
)

var (
	// commentOrString finds the next thing on a line that is not plain code, in most languages.
	commentOrString = regexp.MustCompile(`"""|'''|"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|(^|\s)/\*|<!--|//|(^|\s)#|(^|\s)-- `)
	// directive is a line that starts with # and is code all the same.
	directive = regexp.MustCompile(`^\s*#(!?\[|(define|include|if|ifdef|ifndef|elif|else|endif|pragma|undef|error)\b)`)

	blockEnds = map[string]string{`"""`: `"""`, "'''": "'''", "/*": "*/", "<!--": "-->"}
)

// withoutComments returns each of a file's first lines without its comments and
// docstrings. It knows no language's grammar, so it may take some code for a comment.
func withoutComments(lines []string) []string {
	code := make([]string, len(lines))
	end := "" // of the block that is open
	for i, line := range lines {
		if end == "" && directive.MatchString(line) {
			line = strings.Replace(line, "#", "", 1)
			code[i] = "#"
		}
		for line != "" {
			var kept string
			kept, line, end = nextCode(line, end)
			code[i] += kept
		}
	}
	return code
}

// nextCode reads a line up to the end of its next comment or string.
func nextCode(line, end string) (code, rest, stillOpen string) {
	if end != "" {
		if _, after, closed := strings.Cut(line, end); closed {
			return "", after, ""
		}
		return "", "", end
	}
	at := commentOrString.FindStringIndex(line)
	if at == nil {
		return line, "", ""
	}
	found := strings.TrimSpace(line[at[0]:at[1]])
	switch {
	case blockEnds[found] != "":
		return line[:at[0]], line[at[1]:], blockEnds[found]
	case found[0] == '"' || found[0] == '\'':
		return line[:at[1]], line[at[1]:], ""
	}
	return line[:at[0]], "", ""
}
