// Package project takes the snapshot of a repository that lenses read before the
// diff: its languages, its modules, the folders touched and its house rules.
package project

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/index/language"
)

// Input is what a snapshot is taken from.
type Input struct {
	Code         diff.Tree // described in the summary; may be nil
	Trusted      diff.Tree // house rules come from here; may be nil
	Changed      []string
	Instructions []Rule // from config, already chosen by path
	Tokens       int    // the allowance for it all
	// Mask hides secrets. It sees whole texts, since a cut one may not be recognised.
	Mask func(string) string
	// Excluded reports whether config keeps a file from being sent. It may be nil.
	Excluded func(file string) bool
}

// A Snapshot is the project context of a review.
type Snapshot struct {
	Text     string
	Rules    []Rule
	Warnings []string
}

// Take builds the snapshot. House rules may use all that the summary leaves of
// the allowance; whatever is cut is named in a warning.
func Take(in Input) (Snapshot, error) {
	var s Snapshot
	summary, err := summarise(in.Code, in.Changed)
	if err != nil {
		return s, err
	}
	rules, warnings, err := houseRules(in)
	if err != nil {
		return s, err
	}
	s.Warnings = warnings
	s.Text, _ = fit(in.Mask(summary), in.Tokens/4)
	for _, rule := range append(in.Instructions, rules...) {
		whole := "\nHouse rules from " + rule.From + ":\n" + strings.TrimSpace(in.Mask(rule.Text)) + "\n"
		text, cut := fit(whole, in.Tokens-batching.Tokens(s.Text))
		if cut {
			s.Warnings = append(s.Warnings, fmt.Sprintf(
				"the house rules from %s were cut to fit the context allowance of %d tokens; raise budget.context_tokens",
				rule.From, in.Tokens))
		}
		s.Text += text
		s.Rules = append(s.Rules, rule)
	}
	s.Text = strings.TrimSpace(s.Text)
	return s, nil
}

const foldersLabel = "Folders touched: "

// WithoutFolders returns a snapshot's text for a prompt whose list of files is by folder already.
func WithoutFolders(text string) string {
	before, folders, _ := strings.Cut(text, foldersLabel)
	_, after, _ := strings.Cut(folders, "\n")
	return strings.TrimSpace(before + after)
}

// fit keeps the leading lines of text that fit in a number of tokens.
func fit(text string, tokens int) (kept string, cut bool) {
	end := 0
	for line := range strings.Lines(text) {
		tokens -= batching.Tokens(line)
		if tokens < 0 {
			return text[:end], true
		}
		end += len(line)
	}
	return text, false
}

func summarise(tree diff.Tree, changed []string) (string, error) {
	var paths []string
	if tree != nil {
		var err error
		paths, err = tree.Paths()
		if err != nil {
			return "", fmt.Errorf("list the repository's files: %w", err)
		}
	}
	var b strings.Builder
	if languages := commonest(paths, language.Of, 6); languages != "" {
		fmt.Fprintf(&b, "Languages, most used first: %s\n", languages)
	}
	fmt.Fprintf(&b, foldersLabel+"%s\n", commonest(changed, func(p string) string { return path.Dir(p) + "/" }, 12))
	for _, m := range modules(tree, paths, changed) {
		b.WriteString(m.String() + "\n")
	}
	return b.String(), nil
}

// commonest lists the most frequent keys. It gives no counts, which would make
// the context differ on every push.
func commonest(paths []string, key func(string) string, most int) string {
	count := map[string]int{}
	for _, p := range paths {
		count[key(p)]++
	}
	delete(count, "")
	commonestFirst := func(a, b string) int { return cmp.Or(count[b]-count[a], cmp.Compare(a, b)) }
	return joinFirst(slices.SortedFunc(maps.Keys(count), commonestFirst), most)
}

func joinFirst(items []string, most int) string {
	if len(items) > most {
		return strings.Join(items[:most], ", ") + " and others"
	}
	return strings.Join(items, ", ")
}

// ancestors lists every folder that holds a changed file, outermost first.
func ancestors(changed []string) []string {
	dirs := map[string]bool{".": true}
	for _, file := range changed {
		for dir := path.Dir(file); !dirs[dir]; dir = path.Dir(dir) {
			dirs[dir] = true
		}
	}
	delete(dirs, ".")
	return append([]string{"."}, slices.Sorted(maps.Keys(dirs))...)
}
