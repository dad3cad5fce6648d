package git

import (
	"context"

	"github.com/lensgate/lensgate/diff"
)

// Snapshot stores the work tree, with its untracked files, as a tree object and returns its id.
// No ref names the tree, so git drops it in time. Neither the index nor the work tree is changed.
func (s *Source) Snapshot(ctx context.Context) (tree string, err error) {
	untracked, err := s.inspectWorktree(ctx)
	if err != nil {
		return "", err
	}
	scratch, err := s.repo.scratchIndex(ctx, untracked)
	if err != nil {
		return "", err
	}
	defer scratch.remove()
	if _, err := scratch.repo.run(ctx, "add", "--update"); err != nil {
		return "", err
	}
	return scratch.repo.run(ctx, "write-tree")
}

// DiffTrees compares two snapshots. visit sees each file, and may drop its hunks.
func (r *Repo) DiffTrees(ctx context.Context, before, after string, visit func(*diff.File) error) ([]*diff.File, error) {
	return r.diff(ctx, []string{"diff-tree", "-r", "--end-of-options", before, after}, visit)
}
