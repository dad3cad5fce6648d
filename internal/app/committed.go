package app

import (
	"context"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/internal/review/provenance"
)

// committedPart returns the commits within a target that also has uncommitted work, or else the target.
func (w *Workspace) committedPart(ctx context.Context, t Target) Target {
	source, ok := t.Source.(*git.Source)
	if !ok || source.Kind != git.KindWork || source.Base == "" {
		return t
	}
	return w.Target(w.Repo.Commits(source.Base, w.Repo.Commit(ctx, "HEAD")))
}

// uncommittedFiles lists the files of a target that are not as its last commit has them.
func (w *Workspace) uncommittedFiles(ctx context.Context, t Target) (paths []string, err error) {
	if t.Kind != git.KindWork {
		return nil, nil
	}
	_, err = w.Repo.Worktree("").Collect(ctx, func(_ diff.Tree, f *diff.File) error {
		f.Hunks = nil
		paths = append(paths, f.Path)
		return nil
	})
	return paths, err
}

// Unit returns the merged branch that a region was made from, or nil if it was declared.
func (m *RegionMap) Unit(region string) *provenance.Unit {
	if m.Source != sourceMerges || m.breakdown == nil {
		return nil
	}
	for _, u := range m.breakdown.Units {
		if u.ID == region {
			return u
		}
	}
	return nil
}
