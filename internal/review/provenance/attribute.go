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

// Levels is how deeply units nest: a merged branch, its rounds, and their commits.
const Levels = 3

type changedFile struct {
	path, oldPath string
	added         []int           // the numbers of its added lines
	touchedBy     []*git.LogEntry // oldest first
	wrote         []string        // the commit of each added line, or ""
}

// Attribute gives each added line to the unit that wrote it, and each file to the
// unit that wrote the most of it. One with no added line goes to the last to touch it.
func (c *Breakdown) Attribute(ctx context.Context) error {
	files, err := c.changedFiles(ctx)
	if err != nil {
		return err
	}
	_, err = iter.MapErr(files, func(f **changedFile) (struct{}, error) { return struct{}{}, c.blame(ctx, *f) })
	if err != nil {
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
		owners[f.path] = c.attributeFile(f, holders)
		if owners[f.path] == nil {
			c.Unowned = append(c.Unowned, f.path)
		}
	}
	c.Walk(Levels, func(u, parent *Unit, _ int) {
		leftNothing := u.Lines == 0 && len(u.Files) == 0
		if leftNothing && (parent == nil || len(parent.Commits) > 0) {
			u.supersede(owners)
		}
	})
	return nil
}

func (c *Breakdown) changedFiles(ctx context.Context) (files []*changedFile, err error) {
	byPath := map[string]*changedFile{}
	// Blame numbers the lines as git cuts them, so the files are not decoded.
	err = c.repo.VisitDiff(ctx, c.base, c.head, func(f *diff.File) error {
		file := byPath[f.Path]
		if file == nil {
			file = &changedFile{path: f.Path, oldPath: f.OldPath}
			files = append(files, file)
			byPath[f.Path] = file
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
			f := byPath[e.Path]
			if f != nil && (f.touchedBy == nil || f.touchedBy[len(f.touchedBy)-1] != commit) {
				f.touchedBy = append(f.touchedBy, commit)
			}
		}
	}
	return files, err
}

func (c *Breakdown) blame(ctx context.Context, f *changedFile) error {
	if len(f.added) == 0 {
		return nil
	}
	// Blame is not needed if a single commit touched the file, added exactly these lines, and moved no file.
	needsBlame := func(e git.Edit) bool { return e.Removes || e.Path == f.path && e.Added != len(f.added) }
	if len(f.touchedBy) == 1 && !slices.ContainsFunc(f.touchedBy[0].Edits, needsBlame) {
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

// attributeFile gives a file's lines to the units that wrote them, and returns the top-level unit that owns the file.
func (c *Breakdown) attributeFile(f *changedFile, holders map[string][]*Unit) (top *Unit) {
	count := map[*Unit]int{}
	var writers []*Unit
	for i, commit := range f.wrote {
		if holders[commit] == nil {
			c.Unattributed++
		}
		for _, u := range holders[commit] {
			if count[u] == 0 {
				writers = append(writers, u)
			}
			count[u]++
			u.addLine(f.path, f.added[i])
		}
	}
	owners := chooseOwners(f, holders, count)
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

// addLine credits a unit with a line, and extends its last run if the line follows on from it.
func (u *Unit) addLine(file string, line int) {
	u.Lines++
	last := len(u.Runs) - 1
	if last >= 0 && u.Runs[last].File == file && u.Runs[last].LineEnd == line-1 {
		u.Runs[last].LineEnd++
		return
	}
	u.Runs = append(u.Runs, report.Snippet{File: file, LineStart: line, LineEnd: line})
}

// chooseOwners returns the unit that owns a file at each level, outermost first. count has the lines that each
// unit wrote. The owners are all the holders of one commit, so that each level divides the one above.
func chooseOwners(f *changedFile, holders map[string][]*Unit, count map[*Unit]int) (owners []*Unit) {
	candidates := slices.Clone(f.wrote)
	for _, commit := range slices.Backward(f.touchedBy) {
		candidates = append(candidates, commit.ID)
	}
	byLines := func(a, b *Unit) int { return count[a] - count[b] }
	for _, commit := range slices.Compact(candidates) {
		units := holders[commit]
		wroteMore := slices.CompareFunc(units, owners, byLines) > 0 && count[units[0]] > 0
		if owners == nil || wroteMore {
			owners = units
		}
	}
	return owners
}

// supersede records which units replaced one that has no lines left. A unit that only removed lines from a
// file that is still changed is not superseded: its work remains, though blame cannot see it.
func (u *Unit) supersede(owners map[string]*Unit) {
	by := []string{}
	for _, commit := range u.Commits {
		for _, e := range commit.Edits {
			owner := owners[e.Path]
			if owner == nil {
				continue
			}
			if e.Added == 0 && !slices.Contains(u.Shared, e.Path) {
				u.Shared = append(u.Shared, e.Path)
			} else if !slices.Contains(by, owner.ID) {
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
