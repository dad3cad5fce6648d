package cli

import (
	"cmp"
	"context"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/app"
)

// A refUpdate is one line of what git gives a pre-push hook.
type refUpdate struct{ ref, commit, remoteRef, remoteCommit string }

// A push is a proposal whose target is a pushed commit.
type push struct {
	proposal
	base, commit string
	// noStart is set if nothing says where the work starts, as when a repository is first pushed.
	noStart bool
}

// resolvePush finds the change that a pushed commit belongs to, and sets its branch.
func (c *cli) resolvePush(ctx context.Context, w *app.Workspace, u refUpdate) (push, error) {
	contains := func(ref string) bool { return w.Repo.MergeBase(ctx, ref, u.commit) == u.commit }
	c.branch = w.Repo.BranchNamed(ctx, u.ref)
	switch {
	case c.branch != "" || contains("HEAD"):
	case contains(u.remoteRef): // It is an earlier commit of the local branch of that name.
		c.branch = w.Repo.BranchNamed(ctx, u.remoteRef)
	default:
		return c.resolveLoneCommit(ctx, w, u)
	}
	s, err := c.resolveProposal(ctx, w, "")
	if err != nil {
		return push{}, err
	}

	// What is pushed need not be the tip, and a trunk's base is the remote's copy.
	p := push{proposal: s, commit: u.commit}
	known := w.Repo.MergeBase(ctx, u.remoteCommit, u.commit)
	switch {
	case known != "" && (s.head.Guessed || s.head.Base == "" || c.branch == w.Repo.Trunk(ctx)):
		p.base = known
	case s.head.Base != "":
		p.base = cmp.Or(w.Repo.MergeBase(ctx, s.head.Base, u.commit), s.head.Base)
		p.noStart = s.head.Guessed
	case s.head.Baseless && s.mode == gate.Separate:
		// Uncommitted edits hide the commits from Head, and must not excuse them from a required review.
		p.base = w.Repo.EmptyTree
	default:
		p.base = w.Repo.MergeBase(ctx, "HEAD", u.commit)
		p.noStart = s.head.Baseless
	}
	p.target = w.Target(w.Repo.Commits(p.base, u.commit))
	return p, nil
}

// resolveLoneCommit takes a commit of no known branch by itself, so that it and the checked-out
// branch do not answer for each other.
func (c *cli) resolveLoneCommit(ctx context.Context, w *app.Workspace, u refUpdate) (push, error) {
	p := push{commit: u.commit}
	trunk := cmp.Or(w.Config.Review.Base, w.Repo.Trunk(ctx))
	for _, start := range []string{u.remoteCommit, "origin/" + trunk, trunk} {
		if p.base == "" {
			p.base = w.Repo.MergeBase(ctx, start, u.commit)
		}
	}
	if p.base == "" {
		p.noStart = true
		p.base = w.Repo.EmptyTree
	}
	var err error
	p.proposal, err = c.resolveProposal(ctx, w, p.base+"..."+u.commit)
	return p, err
}
