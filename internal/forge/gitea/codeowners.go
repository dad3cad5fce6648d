package gitea

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/forge"
)

// OwnerFiles implements [forge.People]. Only Forgejo reads the last.
func (*Client) OwnerFiles() []string {
	return []string{"CODEOWNERS", "docs/CODEOWNERS", ".gitea/CODEOWNERS", ".forgejo/CODEOWNERS"}
}

// An ownerRule is one line of CODEOWNERS.
type ownerRule struct {
	pattern *regexp.Regexp
	negated bool
	owners  []string
}

var (
	// beforeComment ends at the first # that has no backslash before it.
	beforeComment = regexp.MustCompile(`^(?:\\.|[^#\\])*`)
	escaped       = regexp.MustCompile(`\\(.)`)
)

// ParseOwners implements [forge.People]. A pattern is a regular expression for the whole path,
// and the owners of every line that matches count. Like the server, it passes over a line
// whose pattern is no regular expression.
func (*Client) ParseOwners(text string) forge.Owners {
	var rules []ownerRule
	for line := range strings.Lines(text) {
		words := forge.OwnerWords(beforeComment.FindString(line))
		if len(words) < 2 {
			continue
		}
		source, negated := strings.CutPrefix(escaped.ReplaceAllString(words[0], "$1"), "!")
		pattern, err := regexp.Compile("^" + source + "$")
		if err == nil {
			rules = append(rules, ownerRule{pattern: pattern, negated: negated, owners: words[1:]})
		}
	}
	return func(path string) [][]string {
		var owners []string
		for _, rule := range rules {
			if rule.pattern.MatchString(path) != rule.negated {
				owners = append(owners, rule.owners...)
			}
		}
		if len(owners) == 0 {
			return nil
		}
		slices.Sort(owners)
		return [][]string{slices.Compact(owners)}
	}
}
