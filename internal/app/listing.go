package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

// List describes a reading's files, with the other branches that change them.
func (w *Workspace) List(ctx context.Context, branch string, r *Reading) *render.Listing {
	l := &render.Listing{
		Change: r.Outline.Change, Files: []render.ListedFile{}, OtherBranches: "unknown", Order: r.Outline.Order,
		Notes: append([]string{}, r.Outline.Warnings...),
	}
	var elsewhere map[string][]string
	if w.Repo != nil && len(r.Outline.Files) > 0 {
		var err error
		if head := cmp.Or(r.Change.HeadCommit, w.Repo.Commit(ctx, "HEAD")); head != "" {
			elsewhere, err = w.Repo.BranchesByFile(ctx, branch, head, cmp.Or(w.Config.Review.Base, w.Repo.Trunk(ctx)))
		}
		if err == nil {
			l.OtherBranches = "known"
		} else {
			l.Notes = append(l.Notes, "it is unknown which other branches change these files: "+err.Error())
		}
	}
	for _, f := range r.Outline.Files {
		names := slices.Concat(elsewhere[f.Path], elsewhere[f.OldPath])
		slices.Sort(names)
		listed := render.ListedFile{
			Path: f.Path, OldPath: f.OldPath, Kind: f.Kind, Added: f.Added, Deleted: f.Deleted, AlsoOn: slices.Compact(names),
		}
		if f.Status == report.FileSkipped {
			listed.Skipped = f.Reason
		}
		l.Files = append(l.Files, listed)
	}
	return l
}
