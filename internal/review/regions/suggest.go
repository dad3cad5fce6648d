package regions

import (
	"path"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/report"
)

// Suggest drafts a walkthrough that is within the caps. Files that the reading order
// links stay together, and the rest go by tier and area. order may be nil.
func Suggest(files []report.File, order *report.Order, isTest func(string) bool) []Group {
	d := &draft{tiers: map[string]string{}, placed: map[string]bool{}}
	for _, f := range files {
		d.tiers[f.Path] = tierOf(f, isTest)
	}
	if order != nil {
		d.addLinked(order)
	}
	for _, tier := range Tiers() {
		for _, f := range files {
			if d.tiers[f.Path] == tier {
				d.add(defaultTitle(tier, f.Path), f.Path)
			}
		}
	}
	return shortenToFolders(d.groups)
}

// A draft is a walkthrough that is being suggested.
type draft struct {
	groups []Group
	tiers  map[string]string // by file
	placed map[string]bool   // the files that are in a group
}

// addLinked makes a group of each set of files that the reading order links.
func (d *draft) addLinked(order *report.Order) {
	for _, g := range order.Groups {
		var linked []string
		for _, step := range g.Steps {
			for _, h := range step.Hunks {
				if !d.placed[h.File] && !slices.Contains(linked, h.File) {
					linked = append(linked, h.File)
				}
			}
		}
		if g.Kind != report.Linked || len(linked) < 2 {
			continue
		}
		for _, file := range linked {
			d.add(g.Title, file)
		}
	}
}

// add puts a file in the group with a title, unless it is in a group already. If there can be no
// such group, the file goes to a spare one for its tier. Room is kept under the cap for those.
func (d *draft) add(title, file string) {
	if d.placed[file] {
		return
	}
	tier, id := d.tiers[file], Slug(title)
	i := slices.IndexFunc(d.groups, func(g Group) bool { return g.ID == id })
	noRoom := i < 0 && len(d.groups) >= mostGroups-len(Tiers())
	if id == "" || id == report.OtherChanges || noRoom {
		title = "More " + tier + " files"
		i = slices.IndexFunc(d.groups, func(g Group) bool { return g.Title == title })
	}
	if i < 0 {
		i = len(d.groups)
		d.groups = append(d.groups, Group{ID: Slug(title), Title: title, Tier: tier})
	}
	d.groups[i].Files = append(d.groups[i].Files, file)
	d.placed[file] = true
	if tier == "core" {
		d.groups[i].Tier = "core"
	}
}

// defaultTitle names the group of a file that is linked to no other.
func defaultTitle(tier, file string) string {
	switch tier {
	case "tests":
		return "Tests"
	case "docs":
		return "Docs"
	case "generated":
		return "Generated files"
	}
	return "Changes in " + Area(file)
}

func tierOf(f report.File, isTest func(string) bool) string {
	inDocsFolder := strings.HasPrefix(f.Path, "docs/") || strings.HasPrefix(f.Path, "doc/")
	switch {
	case f.Status == report.FileSkipped && !strings.HasPrefix(f.Reason, "excluded") && !strings.HasPrefix(f.Reason, "binary"):
		return "generated"
	case isTest(f.Path):
		return "tests"
	case inDocsFolder || slices.Contains([]string{".md", ".rst", ".adoc"}, path.Ext(f.Path)):
		return "docs"
	}
	return "core"
}

// shortenToFolders names a folder in place of its files where they are all one group's.
// What still passes the cap is left to other-changes.
func shortenToFolders(groups []Group) []Group {
	const shared = -1
	owner, count := map[string]int{}, map[string]int{}
	for i, g := range groups {
		for _, file := range g.Files {
			for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
				count[dir]++
				if count[dir] > 1 && owner[dir] != i {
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
			laterGroups := len(groups) - i - 1 // Each of them is left room for one entry.
			if len(entries) < room-laterGroups && !slices.Contains(entries, entry) {
				entries = append(entries, entry)
			}
		}
		groups[i].Files = entries
		room -= len(entries)
	}
	return groups
}
