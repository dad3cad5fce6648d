package project

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/typed"
)

// A Rule is one piece of a team's guidance.
type Rule struct {
	From, Text string
	// Covers reports whether the rule applies to a file.
	Covers func(file string) bool
}

// ruleFiles is in order of claim on the allowance: the file written for reviews first.
var ruleFiles = []string{"REVIEW.md", "AGENTS.md", "CLAUDE.md"}

// IsHouseRules reports whether a path is a file that lenses take guidance from.
func IsHouseRules(file string) bool { return slices.Contains(ruleFiles, path.Base(file)) }

// houseRules reads the rule files at the root and above each changed file.
func (s *Snapshot) houseRules(tree diff.Tree, changed []string) ([]Rule, error) {
	if tree == nil {
		return nil, nil
	}
	const limit = 1 << 20
	var rules []Rule
	for _, dir := range ancestors(changed) {
		var links []string
		before := len(rules)
		for _, name := range ruleFiles {
			file := path.Join(dir, name)
			data, err := tree.Read(file, limit)
			text := typed.Text(data)
			switch {
			case errors.Is(err, fs.ErrNotExist):
			case errors.Is(err, diff.ErrLink):
				links = append(links, file)
			case err != nil:
				return nil, fmt.Errorf("read %s: %w", file, err)
			case !slices.ContainsFunc(rules[before:], func(r Rule) bool { return r.Text == text }):
				rules = append(rules, Rule{file, text, func(changed string) bool { return dir == "." || strings.HasPrefix(changed, dir+"/") }})
			}
		}
		// One of these files is often a link to another, which needs no remark.
		if len(links) > 0 && len(rules) == before {
			s.Warnings = append(s.Warnings, links[0]+" is a link and was not followed; make it a plain file for its rules to apply")
		}
	}
	return rules, nil
}
