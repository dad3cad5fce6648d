package console

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/review/shorten"
	"github.com/lensgate/lensgate/internal/ui/desk"
	"github.com/lensgate/lensgate/internal/ui/page"
	"github.com/lensgate/lensgate/internal/ui/render"
)

// sideView is the list of findings, threads and files that stays beside the steps.
type sideView struct {
	scope
	Findings []page.Finding
	// Beyond counts the findings in files that the region lacks.
	Beyond  int
	Threads []desk.Thread
	General int // how many comments are on the pull request as a whole
	Files   int
	Folders []sideFolder
}

type sideFolder struct {
	Path  string
	Files []sideFile
}

type sideFile struct {
	render.ListedFile
	Name string
	// Hunks is 0 for a generated file that is hidden.
	Hunks, Unread int
	// Tone is that of its worst finding, or "".
	Tone string
}

// sideList is asked for once the page is shown, since it may be long.
func (c *Console) sideList(r request) (reply, error) {
	v, err := c.openChanges(r)
	if err != nil {
		return reply{}, err
	}
	side := sideView{scope: v.scope, General: len(v.Forge.General)}
	side.Findings = slices.DeleteFunc(slices.Clone(v.Findings), func(f page.Finding) bool { return !v.has(f.File) })
	side.Beyond = len(v.Findings) - len(side.Findings)
	side.Threads = v.sideThreads(c.desk.PlaceThreads(r.Context(), v.Forge, r.Steps))
	for _, f := range v.sideFiles(r.Listing.Files) {
		folder, _ := path.Split(f.Path)
		n := len(side.Folders)
		if n == 0 || side.Folders[n-1].Path != folder {
			side.Folders = append(side.Folders, sideFolder{Path: folder})
		}
		last := &side.Folders[len(side.Folders)-1]
		last.Files = append(last.Files, f)
		side.Files++
	}
	return reply{"side", side}, nil
}

// firstWords returns the first words of a remark.
func firstWords(remark string) string {
	const longest = 120
	return shorten.Text(page.Words(remark), longest)
}

// sideThreads lists the open threads first.
func (v *changesView) sideThreads(threads []desk.Thread) []desk.Thread {
	var open, resolved []desk.Thread
	for _, t := range threads {
		switch {
		case !v.has(t.File):
		case t.Resolved:
			resolved = append(resolved, t)
		default:
			open = append(open, t)
		}
	}
	return append(open, resolved...)
}

// sideFiles lists the files in scope, folder by folder.
func (v *changesView) sideFiles(all []render.ListedFile) (files []sideFile) {
	hunks, unread, tones := map[string]int{}, map[string]int{}, map[string]string{}
	for _, p := range v.passages {
		hunks[p.File]++
		if !v.read[p.ID] {
			unread[p.File]++
		}
	}
	for _, f := range v.Findings {
		tones[f.File] = cmp.Or(tones[f.File], f.Tone())
	}
	for _, f := range all {
		if hunks[f.Path] > 0 || v.has(f.Path) {
			files = append(files, sideFile{
				ListedFile: f, Name: path.Base(f.Path), Hunks: hunks[f.Path], Unread: unread[f.Path], Tone: tones[f.Path],
			})
		}
	}
	folder := func(f sideFile) string { return strings.TrimSuffix(f.Path, f.Name) }
	slices.SortFunc(files, func(a, b sideFile) int {
		return cmp.Or(cmp.Compare(folder(a), folder(b)), cmp.Compare(a.Name, b.Name))
	})
	return files
}
