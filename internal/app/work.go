package app

import (
	"context"
)

// Work returns all that has been done on the checked-out branch: its commits since it left
// its base, with whatever is staged, unstaged or untracked. Once that is committed, it is
// the content that the gate answers for.
func (w *Workspace) Work(ctx context.Context) (Target, error) {
	branch := w.Branch(ctx)
	_, fork, err := w.base(ctx, branch, w.Repo.Commit(ctx, "HEAD"))
	if err != nil {
		return Target{}, err
	}
	if fork != "" {
		return w.Target(w.Repo.Work(fork)), nil
	}
	// With no base branch, the work starts where its last review did, or else at HEAD.
	head, err := w.Head(ctx, branch)
	if err != nil {
		return Target{}, err
	}
	if head.Guessed {
		return w.Target(w.Repo.Work("")), nil
	}
	return w.Target(w.Repo.Work(head.Base)), nil
}

// HasUncommittedWork reports whether any file is staged, edited or untracked.
func (w *Workspace) HasUncommittedWork(ctx context.Context) bool {
	uncommitted := w.Repo.Work("")
	uncommitted.Ignore = w.storeDir
	return uncommitted.Changed(ctx) > 0
}
