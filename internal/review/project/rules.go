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

// A ruleFile is a name under which a folder keeps guidance for the files in it.
type ruleFile struct {
	name     string
	rootOnly bool
	// evenIfExcluded is set for files that are read even if config excludes them. A pattern such
	// as *.md is meant to save reviewing those files, and not to switch the house rules off.
	evenIfExcluded bool
}

// ruleFiles is the order in which a folder's files use up the token allowance. Those written for reviews come first.
var ruleFiles = []ruleFile{
	{name: "REVIEW.md", evenIfExcluded: true},
	{name: ".cursor/BUGBOT.md"},
	{name: "AGENTS.md", evenIfExcluded: true},
	{name: "CLAUDE.md", evenIfExcluded: true},
	{name: ".github/copilot-instructions.md", rootOnly: true},
}

const largestRuleFile = 1 << 20

// IsHouseRules reports whether a path has the name of a file that lenses take guidance from.
func IsHouseRules(file string) bool {
	return slices.ContainsFunc(ruleFiles, func(r ruleFile) bool {
		return file == r.name || !r.rootOnly && strings.HasSuffix(file, "/"+r.name)
	})
}

// A source is a file of house rules, with the folders that it applies to.
type source struct {
	file, text string
	folders    []string
	// importedBy has the rule files that lead to this one.
	importedBy []string
}

func (s *source) rule() Rule {
	from := s.file
	if len(s.importedBy) > 0 {
		from += ", imported by " + joinFirst(s.importedBy, 5)
	}
	covers := func(file string) bool {
		return slices.ContainsFunc(s.folders, func(dir string) bool { return dir == "." || strings.HasPrefix(file, dir+"/") })
	}
	return Rule{From: from, Text: s.text, Covers: covers}
}

// A ruleReader gathers house rules from the trusted tree.
type ruleReader struct {
	tree     diff.Tree
	excluded func(file string) bool // may be nil
	sources  []*source
	warnings []string
	listed   map[string]bool // the tree's files, once an import needs them
}

func (r *ruleReader) warn(format string, args ...any) {
	warning := fmt.Sprintf(format, args...)
	if !slices.Contains(r.warnings, warning) {
		r.warnings = append(r.warnings, warning)
	}
}

func (r *ruleReader) isExcluded(file string) bool { return r.excluded != nil && r.excluded(file) }

// houseRules reads the rule files at the root and above each changed file, and then
// what they import, so that a long import cannot crowd out a rule file.
func houseRules(in Input) (rules []Rule, warnings []string, err error) {
	if in.Trusted == nil {
		return nil, nil, nil
	}
	r := &ruleReader{tree: in.Trusted, excluded: in.Excluded}
	for _, dir := range ancestors(in.Changed) {
		if err := r.readFolder(dir); err != nil {
			return nil, nil, err
		}
	}
	for _, s := range slices.Clone(r.sources) {
		// Its first folder is its own; it gains others only by being imported.
		if err := r.followImports(s, s.folders[0]); err != nil {
			return nil, nil, err
		}
	}
	for _, s := range r.sources {
		rules = append(rules, s.rule())
	}
	return rules, r.warnings, nil
}

func (r *ruleReader) readFolder(dir string) error {
	var links []string
	before := len(r.sources)
	for _, kind := range ruleFiles {
		if kind.rootOnly && dir != "." {
			continue
		}
		file := path.Join(dir, kind.name)
		data, err := r.tree.Read(file, largestRuleFile)
		text := typed.Text(data)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case errors.Is(err, diff.ErrLink):
			links = append(links, file)
		case err != nil:
			return fmt.Errorf("read %s: %w", file, err)
		case !kind.evenIfExcluded && r.isExcluded(file):
			r.warn("%s is excluded, so its house rules were not read", file)
		case !slices.ContainsFunc(r.sources[before:], func(s *source) bool { return s.text == text }):
			r.sources = append(r.sources, &source{file: file, text: text, folders: []string{dir}})
		}
	}
	// One of these files is often a link to another, which needs no remark.
	if len(links) > 0 && len(r.sources) == before {
		r.warn("%s is a link and was not followed; make it a plain file for its rules to apply", links[0])
	}
	return nil
}

// Rules returns the house rules for the changed files, whole and not masked.
func Rules(in Input) ([]Rule, error) {
	rules, _, err := houseRules(in)
	return rules, err
}
