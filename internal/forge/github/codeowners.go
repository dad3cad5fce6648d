package github

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lensgate/lensgate/internal/forge"
)

// OwnerFiles implements [forge.People].
func (*Client) OwnerFiles() []string {
	return []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"}
}

// An ownerRule is one line of CODEOWNERS.
type ownerRule struct {
	globs  []string
	owners []string
}

// notGlobs are special to the glob library, and plain characters to GitHub.
var notGlobs = regexp.MustCompile(`\\.|[\[\]{}]`)

// ParseOwners implements [forge.People]. The last line that matches a file decides, and
// one that names nobody leaves the file without owners. GitHub has no negation.
func (*Client) ParseOwners(text string) forge.Owners {
	var rules []ownerRule
	for line := range strings.Lines(text) {
		words := forge.OwnerWords(line)
		comment := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' })
		if comment >= 0 {
			words = words[:comment]
		}
		if len(words) > 0 && words[0][0] != '!' {
			rules = append(rules, ownerRule{globs: ownerGlobs(words[0]), owners: words[1:]})
		}
	}
	return func(path string) [][]string {
		for _, rule := range slices.Backward(rules) {
			if !slices.ContainsFunc(rule.globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, path) }) {
				continue
			}
			if len(rule.owners) == 0 {
				return nil
			}
			return [][]string{rule.owners}
		}
		return nil
	}
}

// ownerGlobs follows .gitignore, except that "docs/*" leaves out the folders in docs.
func ownerGlobs(pattern string) []string {
	pattern = notGlobs.ReplaceAllStringFunc(pattern, func(s string) string { return `\` + strings.TrimPrefix(s, `\`) })
	glob, isFolder := strings.CutSuffix(pattern, "/")
	if !strings.Contains(glob, "/") {
		glob = strings.TrimSuffix("**/"+glob, "/")
	}
	glob = strings.TrimPrefix(glob, "/")
	switch {
	case isFolder:
		return []string{glob + "/**/*"}
	case strings.HasSuffix(pattern, "/*"):
		return []string{glob}
	}
	return []string{glob, glob + "/**/*"}
}
