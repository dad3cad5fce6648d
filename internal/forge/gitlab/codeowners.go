package gitlab

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lensgate/lensgate/internal/forge"
)

// OwnerFiles implements [forge.People].
func (*Client) OwnerFiles() []string {
	return []string{"CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"}
}

// An ownerSection is a part of CODEOWNERS that is applied apart from the others.
type ownerSection struct {
	name     string
	required bool
	rules    []ownerRule
}

type ownerRule struct {
	glob     string
	excludes bool
	owners   []string
}

// sectionHeading has the mark of an optional section, its name, and its default owners.
var sectionHeading = regexp.MustCompile(`^(\^?)\[([^\]]+)\](?:\[\s*\d*\s*\])?(\s.*)?$`)

// ParseOwners implements [forge.People]. Each required section that matches a file gives it a
// group of owners. The number of approvals that a section asks for is not applied.
func (*Client) ParseOwners(text string) forge.Owners {
	current := &ownerSection{required: true}
	sections := []*ownerSection{current}
	var defaults []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		heading := sectionHeading.FindStringSubmatch(line)
		if heading != nil {
			i := slices.IndexFunc(sections, func(s *ownerSection) bool { return strings.EqualFold(s.name, heading[2]) })
			if i < 0 {
				i = len(sections)
				sections = append(sections, &ownerSection{name: heading[2]})
			}
			current = sections[i]
			defaults = mentions(strings.Fields(heading[3]))
			current.required = current.required || heading[1] == ""
			continue
		}
		words := forge.OwnerWords(line)
		if len(words) == 0 || line[0] == '#' {
			continue
		}
		pattern, excludes := strings.CutPrefix(words[0], "!")
		rule := ownerRule{glob: ownerGlob(pattern), excludes: excludes, owners: mentions(words[1:])}
		if len(rule.owners) == 0 {
			rule.owners = defaults
		}
		current.rules = append(current.rules, rule)
	}
	return func(path string) (groups [][]string) {
		for _, section := range sections {
			owners := section.ownersOf(path)
			if section.required && len(owners) > 0 {
				groups = append(groups, owners)
			}
		}
		return groups
	}
}

// mentions keeps the words that name owners. GitLab has no comments at the end of a line, so it finds owners there too.
func mentions(words []string) (owners []string) {
	for _, word := range words {
		if strings.Contains(word, "@") {
			owners = append(owners, strings.TrimSuffix(word, ","))
		}
	}
	return owners
}

// ownersOf returns those of the last rule that matches, unless any rule excludes the file.
func (s *ownerSection) ownersOf(path string) (owners []string) {
	for _, rule := range s.rules {
		switch {
		case !doublestar.MatchUnvalidated(rule.glob, path):
		case rule.excludes:
			return nil
		default:
			owners = rule.owners
		}
	}
	return owners
}

// ownerGlob lets a pattern with no slash at its start match at any depth. Only one that ends in a slash means a folder.
func ownerGlob(pattern string) string {
	glob, fromRoot := strings.CutPrefix(strings.NewReplacer("{", `\{`, "}", `\}`).Replace(pattern), "/")
	if !fromRoot {
		glob = "**/" + glob
	}
	switch {
	case strings.HasSuffix(pattern, "/"):
		return glob + "**/*"
	case strings.HasSuffix(glob, "**"):
		return strings.TrimSuffix(glob, "*") // At the end, it crosses no folder.
	}
	return glob
}
