package provenance

import (
	"context"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/report"
)

// Levels is how many there are: a merged branch, its rounds, their commits.
const Levels = 3

type changedFile struct {
	path, oldPath string
	added         []int           // lines
	touchedBy     []*git.LogEntry // oldest first
	wrote         []string        // the commit of each added line, or ""
}

// Attribute gives each added line to the unit that wrote it, and each file to the
// unit that wrote the most of it. One with no added line goes to the last to touch it.
func (c *Carve) Attribute(ctx context.Context) error {
	files, err := c.changedFiles(ctx)
	if err != nil {
		return err
	}
	if _, err := iter.MapErr(files, func(f **changedFile) (struct{}, error) { return struct{}{}, c.blame(ctx, *f) }); err != nil {
		return err
	}
	// The units that hold a commit, outermost first.
	holders := map[string][]*Unit{}
	c.Walk(Levels, func(u, _ *Unit, _ int) {
		for _, commit := range u.Commits {
			holders[commit.ID] = append(holders[commit.ID], u)
		}
	})
	owners := map[string]*Unit{}
	for _, f := range files {
		if owners[f.path] = c.share(f, holders); owners[f.path] == nil {
			c.Unowned = append(c.Unowned, f.path)
		}
	}
	c.Walk(Levels, func(u, parent *Unit, _ int) {
		if u.Lines == 0 && len(u.Files) == 0 && (parent == nil || len(parent.Commits) > 0) {
			u.supersede(owners)
		}
	})
	return nil
}

func (c *Carve) changedFiles(ctx context.Context) (files []*changedFile, err error) {
	byPath := map[string]*changedFile{}
	// Blame numbers the lines as git cuts them, so the files are not decoded.
	err = c.repo.VisitDiff(ctx, c.base, c.head, func(f *diff.File) error {
		file := byPath[f.Path]
		if file == nil {
			file = &changedFile{path: f.Path, oldPath: f.OldPath}
			files, byPath[f.Path] = append(files, file), file
		}
		binary := slices.ContainsFunc(f.Hunks, func(h diff.Hunk) bool { return strings.Contains(h.Body, "\x00") })
		for _, h := range f.Hunks {
			for line := range h.Lines() {
				if line.Op == '+' && !binary {
					file.added = append(file.added, line.New)
				}
			}
		}
		f.Hunks = nil
		return nil
	})
	for _, f := range files {
		if byPath[f.oldPath] == nil {
			byPath[f.oldPath] = f
		}
	}
	for _, commit := range c.log {
		for _, e := range commit.Edits {
			if f := byPath[e.Path]; f != nil && (f.touchedBy == nil || f.touchedBy[len(f.touchedBy)-1] != commit) {
				f.touchedBy = append(f.touchedBy, commit)
			}
		}
	}
	return files, err
}

func (c *Carve) blame(ctx context.Context, f *changedFile) error {
	if len(f.added) == 0 {
		return nil
	}
	// One commit that wrote just so many lines, and moved no file, needs no blame.
	if len(f.touchedBy) == 1 && !slices.ContainsFunc(f.touchedBy[0].Edits, func(e git.Edit) bool { return e.Removes || e.Path == f.path && e.Added != len(f.added) }) {
		f.wrote = slices.Repeat([]string{f.touchedBy[0].ID}, len(f.added))
		return nil
	}
	f.wrote = make([]string, len(f.added))
	err := c.repo.Blame(ctx, c.base, c.head, f.path, false, func(s git.Stretch) {
		start, _ := slices.BinarySearch(f.added, s.First)
		for i := start; i < len(f.added) && f.added[i] < s.First+s.Count; i++ {
			f.wrote[i] = s.Commit
		}
	})
	if err != nil && ctx.Err() == nil {
		return nil // a submodule has no blame; its line is counted as unattributed
	}
	return err
}

// share hands out a file's lines, and returns the top-level unit that has the file.
func (c *Carve) share(f *changedFile, holders map[string][]*Unit) (top *Unit) {
	count := map[*Unit]int{}
	var writers []*Unit
	for i, commit := range f.wrote {
		if holders[commit] == nil {
			c.Unattributed++
		}
		for _, u := range holders[commit] {
			if count[u]++; count[u] == 1 {
				writers = append(writers, u)
			}
			if n := len(u.Runs); n > 0 && u.Runs[n-1].File == f.path && u.Runs[n-1].LineEnd == f.added[i]-1 {
				u.Runs[n-1].LineEnd++
			} else {
				u.Runs = append(u.Runs, report.Snippet{File: f.path, LineStart: f.added[i], LineEnd: f.added[i]})
			}
			u.Lines++
		}
	}
	// The owners are one commit's holders, so that each level divides the one above.
	var owners []*Unit
	candidates := slices.Clone(f.wrote)
	for _, commit := range slices.Backward(f.touchedBy) {
		candidates = append(candidates, commit.ID)
	}
	for _, commit := range slices.Compact(candidates) {
		if owners == nil || slices.CompareFunc(holders[commit], owners, func(a, b *Unit) int { return count[a] - count[b] }) > 0 && count[holders[commit][0]] > 0 {
			owners = holders[commit]
		}
	}
	for _, u := range owners {
		u.Files = append(u.Files, f.path)
	}
	for _, u := range writers {
		if !slices.Contains(owners, u) {
			u.Shared = append(u.Shared, f.path)
		}
	}
	if owners == nil {
		return nil
	}
	return owners[0]
}

// supersede notes what became of a unit of which nothing is left. One that only took
// lines out of a file that is still changed has left its mark, unseen by blame.
func (u *Unit) supersede(owners map[string]*Unit) {
	by := []string{}
	for _, commit := range u.Commits {
		for _, e := range commit.Edits {
			if owner := owners[e.Path]; owner != nil && e.Added == 0 && !slices.Contains(u.Shared, e.Path) {
				u.Shared = append(u.Shared, e.Path)
			} else if owner != nil && !slices.Contains(by, owner.ID) {
				by = append(by, owner.ID)
			}
		}
	}
	if u.Shared == nil {
		u.By = by
	}
}

// Superseded reports whether later work has replaced or undone all of a unit.
func (u *Unit) Superseded() bool { return u.By != nil }
