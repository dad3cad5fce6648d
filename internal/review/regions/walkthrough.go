// Package regions divides a change into the groups that its author declared, and
// keeps track of who has signed which off. It is pure.
package regions

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"github.com/lensgate/lensgate/report"
)

// A Group is one group of a walkthrough. As it is typed, Files holds paths, folders
// and globs; once it is filed, the changed files that they meant.
type Group struct {
	ID       string           `json:"id"`
	Title    string           `json:"title"`
	Tier     string           `json:"tier"`
	Summary  string           `json:"summary,omitempty"`
	Files    []string         `json:"files"`
	Snippets []report.Snippet `json:"snippets,omitempty"`
	// Place says where it was typed, for errors.
	Place string `json:"-"`
}

// Tiers lists the tiers. The last is the default.
func Tiers() []string { return []string{"core", "tests", "docs", "generated", "other"} }

// The caps on a walkthrough.
const (
	mostGroups  = 32
	mostEntries = 512
	mostAsides  = 64 // snippets and paragraphs together
)

// A CapError says that a walkthrough is too large.
type CapError struct {
	What       string
	Have, Most int
}

func (e *CapError) Error() string {
	return fmt.Sprintf("the walkthrough has %d %s, past the cap of %d", e.Have, e.What, e.Most)
}

func checkCaps(groups []Group) error {
	entries, asides := 0, 0
	for _, g := range groups {
		entries += len(g.Files)
		asides += len(g.Snippets)
		blank := true
		for line := range strings.Lines(g.Summary) {
			if blank && strings.TrimSpace(line) != "" {
				asides++
			}
			blank = strings.TrimSpace(line) == ""
		}
	}
	caps := []*CapError{
		{"groups", len(groups), mostGroups},
		{"file entries", entries, mostEntries},
		{"snippets and paragraphs", asides, mostAsides},
	}
	for _, e := range caps {
		if e.Have > e.Most {
			return e
		}
	}
	return nil
}

// Slug returns the id of a title.
func Slug(title string) string {
	title = strings.NewReplacer("'", "", "’", "").Replace(strings.ToLower(norm.NFC.String(title)))
	isSeparator := func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) }
	return strings.Join(strings.FieldsFunc(title, isSeparator), "-")
}

// Resolve turns the groups' patterns into the changed files that they match now. It
// refuses a walkthrough that is too large, or in which two groups claim one file.
func Resolve(typed []Group, changed []string) (groups []Group, notes []string, err error) {
	if err := checkCaps(typed); err != nil {
		return nil, nil, err
	}
	groups, changed = slices.Clone(typed), slices.Sorted(slices.Values(changed))
	owner := map[string]*Group{}
	for i := range groups {
		g := &groups[i]
		if err := assignID(g, groups[:i]); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", g.Place, err)
		}
		patterns := g.Files
		g.Files = []string{}
		for _, pattern := range patterns {
			files := matchFiles(pattern, changed)
			if len(files) == 0 {
				notes = append(notes, fmt.Sprintf("in %q, %s matches no changed file", g.Title, pattern))
			}
			for _, file := range files {
				other := owner[file]
				if other == nil {
					owner[file] = g
					g.Files = append(g.Files, file)
				} else if other != g {
					return nil, nil, fmt.Errorf(
						"%s: both %q and %q claim %s; leave it to one, and point at it from the other with a snippet",
						g.Place, other.Title, g.Title, file)
				}
			}
		}
	}
	for i := range groups {
		g := &groups[i]
		g.Snippets = slices.Clone(g.Snippets)
		for j := range g.Snippets {
			s := &g.Snippets[j]
			file, ok := findFile(s.File, changed)
			if !ok {
				return nil, nil, fmt.Errorf("%s: a snippet of %q is in %s, which is not a changed file", g.Place, g.Title, s.File)
			}
			s.File = file
			if owner[file] == nil { // A file that no group lists goes to the first group with a snippet in it.
				owner[file] = g
				g.Files = append(g.Files, file)
			}
		}
	}
	return groups, notes, nil
}

func assignID(g *Group, before []Group) error {
	g.ID = Slug(g.Title)
	i := slices.IndexFunc(before, func(other Group) bool { return other.ID == g.ID })
	switch {
	case g.ID == "":
		return fmt.Errorf("the title %q needs a letter or a digit, to make an id of", g.Title)
	case g.ID == report.OtherChanges:
		return fmt.Errorf("the title %q is kept for the files that no group claims; choose another", g.Title)
	case i >= 0:
		return fmt.Errorf("the titles %q and %q give one id, %s; change one", before[i].Title, g.Title, g.ID)
	}
	return nil
}

// spellings returns an entry as it was typed, and as it was probably meant.
func spellings(entry string) []string {
	tidy := path.Clean("/" + strings.ReplaceAll(entry, `\`, "/"))[1:]
	return []string{entry, tidy, norm.NFC.String(tidy), norm.NFD.String(tidy)}
}

func findFile(entry string, changed []string) (file string, ok bool) {
	for _, name := range spellings(entry) {
		if _, ok := slices.BinarySearch(changed, name); ok {
			return name, true
		}
	}
	return "", false
}

// matchFiles takes an entry as a file, or else a folder, or else a glob. A glob comes last, since [id].tsx is a name.
func matchFiles(entry string, changed []string) (files []string) {
	if file, ok := findFile(entry, changed); ok {
		return []string{file}
	}
	names := spellings(entry)
	for _, name := range names[1:] {
		start, _ := slices.BinarySearch(changed, name+"/")
		end, _ := slices.BinarySearch(changed, name+"0") // the byte after the slash
		if name == "" {
			return changed
		}
		if start < end {
			return changed[start:end]
		}
	}
	if !strings.ContainsAny(entry, "*?[{") {
		return nil
	}
	for _, file := range changed {
		for at := file; at != "."; at = path.Dir(at) {
			if doublestar.MatchUnvalidated(names[1], at) {
				files = append(files, file)
				break
			}
		}
	}
	return files
}
