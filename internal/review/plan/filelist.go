package plan

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/lenses"
)

// fileList names every changed file, skipped ones and those outside the review's paths too.
func fileList(files []*diff.File) string {
	var b strings.Builder
	for _, f := range files {
		b.WriteString(lenses.Heading(f) + "\n")
	}
	return b.String()
}

// compactFileList names every file too, under its folder. It is for a review that
// reads little, where the plain list would be much of the prompt.
func compactFileList(files []*diff.File) string {
	byFolder := func(a, b *diff.File) int { return cmp.Compare(path.Dir(a.Path), path.Dir(b.Path)) }
	var b strings.Builder
	last := ""
	for _, f := range slices.SortedStableFunc(slices.Values(files), byFolder) {
		dir, name := path.Split(f.Path)
		dir = cmp.Or(dir, "./")
		if dir != last {
			b.WriteString("\n" + lenses.Visible(dir) + ":")
			last = dir
		}
		if f.Kind == diff.Deleted {
			name += " (deleted)"
		}
		b.WriteString(" " + lenses.Visible(name))
	}
	return b.String()[1:] + "\n"
}

// folderCounts counts files by folder, at the greatest depth that fits.
func folderCounts(files []*diff.File, fits func(list string) bool) string {
	const deepest = 6
	for depth := deepest; ; depth-- {
		count := map[string]int{}
		for _, f := range files {
			dirs := strings.Split(path.Dir(f.Path), "/")
			count[path.Join(dirs[:min(depth, len(dirs))]...)]++
		}
		var b strings.Builder
		fmt.Fprintf(&b, "%d files changed: too many to name, so this list is folded by directory.\n", len(files))
		for _, dir := range slices.Sorted(maps.Keys(count)) {
			fmt.Fprintf(&b, "%q: %d\n", cmp.Or(dir, ".")+"/", count[dir])
		}
		if depth == 0 || fits(b.String()) {
			return b.String()
		}
	}
}
