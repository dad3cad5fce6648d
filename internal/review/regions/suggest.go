package regions

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/report"
)

// Suggest drafts a walkthrough that is within the caps. Files that the reading order
// links stay together, and the rest go by tier and area. order may be nil.
func Suggest(files []report.File, order *report.Order, isTest func(string) bool) []Group {
	tiers := map[string]string{}
	for _, f := range files {
		tiers[f.Path] = tierOf(f, isTest)
	}
	var groups []Group
	placed := map[string]bool{}
	add := func(title, file string) {
		if placed[file] {
			return
		}
		// Room is kept for one group of each tier.
		id := Slug(title)
		i := slices.IndexFunc(groups, func(g Group) bool { return g.ID == id })
		if id == "" || id == report.OtherChanges || i < 0 && len(groups) >= mostGroups-len(Tiers()) {
			title = "More " + tiers[file] + " files"
			i = slices.IndexFunc(groups, func(g Group) bool { return g.Title == title })
		}
		if i < 0 {
			i, groups = len(groups), append(groups, Group{ID: Slug(title), Title: title, Tier: tiers[file]})
		}
		if groups[i].Files, placed[file] = append(groups[i].Files, file), true; tiers[file] == "core" {
			groups[i].Tier = "core"
		}
	}
	for _, g := range cmp.Or(order, &report.Order{}).Groups {
		var linked []string
		for _, step := range g.Steps {
			for _, h := range step.Hunks {
				if !placed[h.File] && !slices.Contains(linked, h.File) {
					linked = append(linked, h.File)
				}
			}
		}
		for _, file := range linked {
			if g.Kind == report.Linked && len(linked) > 1 {
				add(g.Title, file)
			}
		}
	}
	for _, tier := range Tiers() {
		for _, f := range files {
			if tiers[f.Path] == tier {
				add(cmp.Or(map[string]string{"tests": "Tests", "docs": "Docs", "generated": "Generated files"}[tier], fmt.Sprintf("Changes in %s", Area(f.Path))), f.Path)
			}
		}
	}
	return abridged(groups)
}

func tierOf(f report.File, isTest func(string) bool) string {
	switch {
	case f.Status == report.FileSkipped && !strings.HasPrefix(f.Reason, "excluded") && !strings.HasPrefix(f.Reason, "binary"):
		return "generated"
	case isTest(f.Path):
		return "tests"
	case strings.HasPrefix(f.Path, "docs/") || strings.HasPrefix(f.Path, "doc/") || slices.Contains([]string{".md", ".rst", ".adoc"}, path.Ext(f.Path)):
		return "docs"
	}
	return "core"
}

// abridged names a folder in place of its files where they are all one group's.
// What still passes the cap is left to other-changes.
func abridged(groups []Group) []Group {
	const shared = -1
	owner, count := map[string]int{}, map[string]int{}
	for i, g := range groups {
		for _, file := range g.Files {
			for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
				if count[dir]++; count[dir] > 1 && owner[dir] != i {
					owner[dir] = shared
				} else {
					owner[dir] = i
				}
			}
		}
	}
	room := mostEntries
	for i := range groups {
		var entries []string
		for _, entry := range groups[i].Files {
			for dir := path.Dir(entry); dir != "." && owner[dir] == i; dir = path.Dir(dir) {
				if count[dir] > 3 {
					entry = dir + "/"
				}
			}
			if len(entries) < room-(len(groups)-i-1) && !slices.Contains(entries, entry) {
				entries = append(entries, entry)
			}
		}
		groups[i].Files, room = entries, room-len(entries)
	}
	return groups
}
