package regions

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/lensgate/lensgate/internal/testkit/seeded"
	"github.com/lensgate/lensgate/report"
)

var (
	aPath    = rapid.StringMatching(`([abc]/){0,2}(x|y|\[z\])\.(go|md)`)
	aPattern = rapid.OneOf(aPath, rapid.StringMatching(`([abc*]/){1,2}`), rapid.StringMatching(`(\*\*/|[abc]/)?[*xy]\.(go|md)`))
	aChange  = rapid.MapOfN(aPath, rapid.StringMatching(`[12]`), 0, 12)
)

func ledger(change map[string]string) (files []report.File) {
	for _, name := range slices.Sorted(maps.Keys(change)) {
		files = append(files, report.File{Path: name, Digest: change[name]})
	}
	return files
}

// filed returns a walkthrough of the change, less each group that would have it refused.
func filed(t *rapid.T, change map[string]string) (book Book) {
	paths := slices.Sorted(maps.Keys(change))
	var typed []Group
	for i := range rapid.IntRange(1, 6).Draw(t, "groups") {
		g := Group{Title: fmt.Sprint("Group ", i), Files: rapid.SliceOfN(aPattern, 0, 3).Draw(t, "files")}
		if len(paths) > 0 && rapid.Bool().Draw(t, "snippet") {
			g.Snippets = []report.Snippet{{File: rapid.SampledFrom(paths).Draw(t, "in")}}
		}
		if groups, _, err := Resolve(append(typed, g), paths); err == nil {
			typed, book.Groups = append(typed, g), groups
		} else if !strings.Contains(err.Error(), "both") {
			t.Fatal(err)
		}
	}
	return book
}

func TestRegionsPartitionTheChangeUnderAnyWalkthrough(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		then := aChange.Draw(t, "then")
		book := filed(t, then)
		for _, now := range []map[string]string{then, aChange.Draw(t, "later")} {
			var all []string
			regions := book.Partition(ledger(now))
			for i, r := range regions {
				later := slices.ContainsFunc(r.Files, func(file string) bool { return then[file] == "" })
				if all = append(all, r.Files...); r.ID == report.OtherChanges && (i != len(regions)-1 || len(r.Files) == 0) || later && r.ID != report.OtherChanges {
					t.Fatalf("%+v", regions)
				}
			}
			if slices.Sort(all); !slices.Equal(all, slices.Sorted(maps.Keys(now))) {
				t.Fatalf("%v are the regions of %v", all, now)
			}
		}
	})
}

func TestASignOffGoesStaleExactlyWhenItsOwnFilesChange(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		then := aChange.Draw(t, "then")
		book := filed(t, then)
		book.Marks = map[string]Marks{}
		own := func(r report.Region, change map[string]string) (content string) {
			for _, file := range r.Files {
				content += file + "=" + change[file] + " "
			}
			return content
		}
		signed := map[string]string{}
		for _, r := range book.Partition(ledger(then)) {
			book.Marks[r.ID], signed[r.ID] = Marks{SignOff: &report.SignOff{Hash: r.Hash}}, own(r, then)
		}
		now := maps.Clone(then)
		for file, digest := range rapid.MapOfN(aPath, rapid.StringMatching(`[012]`), 0, 8).Draw(t, "edits") {
			if now[file] = digest; digest == "0" {
				delete(now, file)
			}
		}
		for _, r := range book.Partition(ledger(now)) {
			if was, ok := signed[r.ID]; ok && r.SignOff.Stale != (was != own(r, now)) {
				t.Fatalf("%s was %q and is %q, and stale is %v", r.ID, was, own(r, now), r.SignOff.Stale)
			}
		}
	})
}

func TestASuggestionCanAlwaysBeFiled(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		change := aChange.Draw(t, "change")
		for i := range rapid.SampledFrom([]int{0, 40, 900}).Draw(t, "more") {
			change[fmt.Sprintf("d%d/e%d/f%d.%s", i%45, i%7, i, []string{"go", "md"}[i%2])] = "1"
		}
		groups, notes, err := Resolve(Suggest(ledger(change), nil, func(name string) bool { return strings.Contains(name, "y.") }), slices.Collect(maps.Keys(change)))
		if regions := (Book{Groups: groups}).Partition(ledger(change)); err != nil || notes != nil || len(change) < mostEntries && len(regions) != len(groups) {
			t.Fatal(err, notes, regions)
		}
	})
}
