package app

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/internal/review/mask"
	"github.com/lensgate/lensgate/internal/review/rules"
	"github.com/lensgate/lensgate/internal/ui/page"
	"github.com/lensgate/lensgate/report"
)

// HTML renders a report as HTML, with the diff of each file that the target still has
// as it was reviewed. Files with findings have first claim on the page's size.
func HTML(ctx context.Context, r *report.Report, t Target) ([]byte, error) {
	return renderPage(ctx, r, t, nil)
}

func renderPage(ctx context.Context, r *report.Report, t Target, present *page.Present) ([]byte, error) {
	hunks, err := Masked(ctx, filesToShow(ctx, r, t))
	if err != nil {
		return nil, err
	}
	var b bytes.Buffer
	err = page.Report(&b, r, hunks, present)
	return b.Bytes(), err
}

// filesToShow returns the target's files that are still as the report read them, as far as
// they fit the page. Of any other file, the page says that its text is not at hand.
func filesToShow(ctx context.Context, r *report.Report, t Target) []*diff.File {
	if t.Source == nil {
		return nil
	}
	digests, flagged := map[string]string{}, map[string]bool{}
	for _, f := range r.Files {
		if f.Status != report.FileSkipped {
			digests[f.Path] = f.Digest
		}
	}
	for _, f := range r.Findings {
		flagged[f.File] = true
	}
	flaggedRoom, otherRoom := page.LargestDiff, page.LargestDiff
	change, err := t.Source.Collect(ctx, func(_ diff.Tree, f *diff.File) error {
		room := &otherRoom
		if flagged[f.Path] {
			room = &flaggedRoom
		}
		if digests[f.Path] == "" || f.Size > *room {
			f.Hunks = nil
		} else {
			*room -= f.Size
		}
		return nil
	})
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(change.Files, func(f *diff.File) bool { return f.Digest != digests[f.Path] || f.Hunks == nil })
}

// Masked returns the files' hunks with their secrets masked.
func Masked(ctx context.Context, files []*diff.File) (map[string][]diff.Hunk, error) {
	_, secrets, err := rules.Builtin{}.Check(ctx, files)
	hide, hunks := mask.Of(secrets), map[string][]diff.Hunk{}
	for _, f := range files {
		for _, h := range f.Hunks {
			h.Body = hide.Replace(strings.ReplaceAll(diff.Text(h.Body), "\x00", ""))
			h.Section = hide.Replace(h.Section)
			hunks[f.Path] = append(hunks[f.Path], h)
		}
	}
	return hunks, err
}

// MaskText masks the secrets in any other text.
func MaskText(text string) string { return mask.Of(rules.Builtin{}.Secrets(text)).Replace(text) }

// Reviewed returns the target of a stored report, as nearly as it can be rebuilt. A patch cannot be.
func (w *Workspace) Reviewed(ctx context.Context, r *report.Report) Target {
	c := r.Change
	switch {
	case w.Repo == nil || c.Source == "patch":
		return Target{}
	case c.Head != "":
		return w.Target(w.Repo.Commits(cmp.Or(c.Base, w.Repo.EmptyTree), c.Head))
	case c.Source == git.KindUnstaged && w.Repo.Unstaged().Changed(ctx) > 0:
		return w.Target(w.Repo.Unstaged())
	case c.Source == git.KindWork:
		return w.Target(w.Repo.Work(c.Base))
	default:
		return w.Target(w.Repo.Worktree(c.Base)) // it may have been staged or committed since
	}
}
