package regions

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/report"
)

// A Book is all that has been recorded about a change's regions.
type Book struct {
	Groups []Group // nil if no walkthrough is filed
	// Source identifies the text that was last filed, or refused, from a description.
	Source string
	// Refusal is the cap that a walkthrough has hit since.
	Refusal string
	Marks   map[string]Marks // by id
}

// Marks are what people have put on a region.
type Marks struct {
	Name, Owner, OwnerBy string
	SignOff              *report.SignOff
}

// Partition puts each changed file in its group, and the rest in other-changes. It
// returns nil if there are no groups.
func (b Book) Partition(files []report.File) (regions []report.Region) {
	if len(b.Groups) == 0 {
		return nil
	}
	unclaimed := make(map[string]string, len(files))
	for _, f := range files {
		unclaimed[f.Path] = f.Digest
	}
	for _, g := range b.Groups {
		regions = append(regions, b.claim(g, unclaimed))
	}
	if len(unclaimed) == 0 {
		return regions
	}
	rest := Group{
		ID: report.OtherChanges, Title: "Other changes", Tier: "other",
		Summary: fmt.Sprintf("%d of the %d changed files, which no group claims.", len(unclaimed), len(files)),
	}
	for _, f := range files {
		rest.Files = append(rest.Files, f.Path)
	}
	return append(regions, b.claim(rest, unclaimed))
}

// claim makes a region of those of a group's files that are in unclaimed, and removes them from it.
// unclaimed has each file's digest, by path.
func (b Book) claim(g Group, unclaimed map[string]string) report.Region {
	r := report.Region{ID: g.ID, Title: g.Title, Tier: g.Tier, Summary: g.Summary, Files: []string{}, Snippets: g.Snippets}
	var content []string
	for _, file := range g.Files {
		if digest, ok := unclaimed[file]; ok {
			r.Files = append(r.Files, file)
			content = append(content, file+"\x00"+digest)
			delete(unclaimed, file)
		}
	}
	slices.Sort(content)
	r.Hash = fmt.Sprintf("%.16x", sha256.Sum256([]byte(strings.Join(content, "\x00"))))
	marks := b.Marks[r.ID]
	r.Title = cmp.Or(marks.Name, r.Title)
	r.Owner, r.OwnerBy = marks.Owner, marks.OwnerBy
	if marks.SignOff != nil {
		signed := *marks.SignOff
		signed.Stale = signed.Hash != r.Hash
		r.SignOff = &signed
	}
	return r
}

// Find returns the region with an id, or with a title that gives it.
func Find(regions []report.Region, id string) (report.Region, error) {
	var ids []string
	for _, r := range regions {
		if r.ID == id || r.ID == Slug(id) {
			return r, nil
		}
		ids = append(ids, r.ID)
	}
	if len(ids) == 0 {
		return report.Region{}, fmt.Errorf("there is no region %q: the change has no walkthrough; "+
			"declare one with lensgate regions --declare FILE", id)
	}
	const most = 40
	return report.Region{}, fmt.Errorf("there is no region %q; choose from %s", id, strings.Join(ids[:min(len(ids), most)], ", "))
}

// Area returns the part of the tree that a file is in: its first folder, or its
// first two under a folder that only holds source.
func Area(file string) string {
	parts := strings.SplitN(file, "/", 3)
	switch {
	case len(parts) == 1:
		return "(root)"
	case len(parts) == 3 && slices.Contains(sourceFolders, parts[0]):
		return parts[0] + "/" + parts[1]
	}
	return parts[0]
}

// sourceFolders only hold source, so their names say nothing about the area that a file is in.
var sourceFolders = strings.Fields("src lib app apps packages test tests internal pkg cmd crates")
