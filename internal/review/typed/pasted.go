package typed

import (
	"regexp"
	"strings"
)

var (
	codeFence = regexp.MustCompile("(?m)^```\\w*$")
	// pastedSpace is a no-break space used as YAML's own white space.
	pastedSpace = regexp.MustCompile(`(?m)^[ \x{A0}]+|[:,-]\x{A0}+`)
)

// CleanPastedYAML removes what comes along when YAML is copied from a page: code fences and
// no-break spaces. Every line keeps its number.
func CleanPastedYAML(text string) string {
	text = codeFence.ReplaceAllString(text, "")
	return pastedSpace.ReplaceAllStringFunc(text, func(s string) string { return strings.ReplaceAll(s, "\u00A0", " ") })
}
