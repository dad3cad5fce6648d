package eval

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/review/git"
)

// buildCommit makes a case of one commit. Its review gets that commit's message, its tree and
// its parent's, and nothing else of the repository.
func (w writtenCase) buildCommit(from repoSearch) (Case, error) {
	labels, err := w.labels(nil)
	dir := w.Repository
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(from.dir, dir)
	}
	open := func(ctx context.Context) (app.Target, func(), error) {
		if _, err := os.Stat(dir); err != nil {
			return app.Target{}, nil, fmt.Errorf("its repository is not at hand; clone it to %s", dir)
		}
		repo, err := git.Open(ctx, dir, from.env)
		if errors.Is(err, git.ErrNoRepository) {
			err = fmt.Errorf("its repository, %s, is not a git repository", dir)
		}
		if err != nil {
			return app.Target{}, nil, err
		}
		source, err := commitSource(ctx, repo, w.Commit, labels)
		if err != nil {
			repo.Close()
			return app.Target{}, nil, fmt.Errorf("%s: %w", dir, err)
		}
		return app.Target{Source: source, Kind: source.Kind}, repo.Close, nil
	}
	return Case{Name: w.Name, Goal: w.Goal, Labels: labels, isCommit: true, open: open}, err
}

func commitSource(ctx context.Context, repo *git.Repo, name string, labels []Label) (*git.Source, error) {
	commit := repo.Commit(ctx, name)
	if commit == "" {
		return nil, fmt.Errorf("%q is not a commit there; check its spelling, or fetch it", name)
	}
	parents, err := repo.Parents(ctx, commit)
	if err != nil {
		return nil, err
	}
	if len(parents) == 0 {
		return nil, fmt.Errorf("%s has no parent to be compared with; in a shallow clone, run git fetch --unshallow", name)
	}
	before, after := repo.Tree(ctx, parents[0]), repo.Tree(ctx, commit)
	for _, label := range labels {
		for _, place := range label.Places {
			if err := place.check(before, after); err != nil {
				return nil, err
			}
		}
	}
	return repo.Commits(parents[0], commit), nil
}

// check catches a mistyped place, which would otherwise be scored as a defect that every review misses.
func (p Place) check(before, after diff.Tree) error {
	text, err := after.Read(p.File, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		text, err = before.Read(p.File, maxFileSize)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("a label is in %q, which the commit does not have", p.File)
	case err == nil && p.First > bytes.Count(text, []byte("\n"))+1:
		return fmt.Errorf("a label is on line %d of %q, which is shorter than that in the commit", p.First, p.File)
	}
	return nil
}
