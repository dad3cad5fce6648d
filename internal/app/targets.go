package app

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/decode"
	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/report"
)

// Target wraps a comparison in this workspace.
func (w *Workspace) Target(source *git.Source) Target {
	source.Ignore = w.storeDir
	return Target{Source: source, Kind: source.Kind}
}

// Range resolves BASE...HEAD, and the branch whose change it is. A range that
// ends at no branch's tip is a look at history, and gates nothing.
func (w *Workspace) Range(ctx context.Context, spec string) (t Target, branch string, err error) {
	source, headName, err := w.Repo.Range(ctx, spec)
	if err != nil {
		return t, "", err
	}
	t = w.Target(source)
	branch = w.Repo.BranchNamed(ctx, headName)
	if branch == "" {
		t.Aside = source.Head != w.Repo.Commit(ctx, "HEAD")
		branch = w.Branch(ctx)
	}
	// An empty range may be of a branch that has been merged. No other error of Head matters here.
	if source.Base == source.Head && !t.Aside {
		_, err = w.Head(ctx, branch)
	}
	if !errors.Is(err, ErrMerged) {
		err = nil
	}
	return t, branch, err
}

// Patch returns the target for a patch. It need have nothing to do with the
// repository, which serves only for context.
func (w *Workspace) Patch(ctx context.Context, name string, patch io.Reader) Target {
	if w.Repo == nil || w.Repo.Commit(ctx, "HEAD") == "" {
		return Patch(name, patch, nil)
	}
	return Patch(name, patch, w.Repo.Tree(ctx, "HEAD"))
}

// Patch returns the target for a patch, which can be collected once unless it is in memory. base may be nil.
func Patch(name string, patch io.Reader, base diff.Tree) Target {
	return Target{Source: patchSource{name, patch, base}, Kind: "patch", Aside: true}
}

type patchSource struct {
	name string
	text io.Reader
	base diff.Tree
}

func (p patchSource) Collect(_ context.Context, visit func(diff.Tree, *diff.File) error) (*diff.Change, error) {
	if text, ok := p.text.(*bytes.Reader); ok {
		p.text = io.NewSectionReader(text, 0, text.Size())
	}
	repo := decode.Tree(p.base)
	files, err := diff.Parse(p.text, func(f *diff.File) error {
		base, head := patchedTrees(p.base, []*diff.File{f})
		decode.File(f, base, head)
		return visit(repo, f)
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.name, err)
	}
	change := &diff.Change{Files: files}
	change.Base, change.Head = patchedTrees(repo, files)
	return change, nil
}

// Paths turns paths as typed into paths from the root.
func (w *Workspace) Paths(typed []string) ([]string, error) {
	var paths []string
	for _, name := range typed {
		inside, err := filepath.Rel(w.Root(), w.Path(name))
		if err != nil || !filepath.IsLocal(inside) {
			return nil, fmt.Errorf("the path %s is outside the repository at %s", name, w.Root())
		}
		paths = append(paths, diff.Text(filepath.ToSlash(inside)))
	}
	return paths, nil
}

// ErrMerged means that a branch's work has all reached its base.
var ErrMerged = errors.New("a merged change is not reviewed")

// A Head is what a branch puts forward to be accepted.
type Head struct {
	*git.Source
	// Flags are those that make lensgate review read it.
	Flags string
	// Guessed is set when nothing says where the change starts, so that it is
	// taken to be the whole history.
	Guessed bool
	// Baseless is set for uncommitted work on a branch that has no base branch.
	Baseless bool
}

// Head returns the content that the gate answers for: the branch's commits since
// it left its base or, while it has none, its uncommitted work.
func (w *Workspace) Head(ctx context.Context, branch string) (Head, error) {
	repo, current := w.Repo, branch == w.Branch(ctx)
	tipName := "refs/heads/" + branch
	if current {
		tipName = "HEAD"
	}
	tip := repo.Commit(ctx, tipName)
	if tip == "" && !current {
		return Head{}, fmt.Errorf("there is no branch %q", branch)
	}
	baseName, fork, err := w.base(ctx, branch, tip)
	if err != nil {
		return Head{}, err
	}
	commits := func(name, from string) Head {
		flags := "--range " + name + "..." + strings.TrimPrefix(tipName, "refs/heads/")
		return Head{Source: repo.Commits(from, tip), Flags: flags}
	}
	if fork != "" && fork != tip {
		return commits(baseName, fork), nil
	}

	// The branch has no commits of its own: it is new, or merged, or is itself the base.
	state, err := w.Engine(branch).Journal.Load(ctx)
	if err != nil {
		return Head{}, err
	}
	last := &report.Report{}
	for _, r := range state.Reviews {
		if !r.Change.Aside && r.Change.Content != "" {
			last = r
		}
	}
	dirty := current && repo.Worktree("").Changed(ctx) > 0
	isTrunk := branch == repo.Trunk(ctx) || branch == w.Config.Review.Base || repo.Commit(ctx, "refs/heads/"+branch) == ""
	mayBeMerged := fork != "" && !isTrunk && !dirty
	if mayBeMerged && (!repo.OnFirstParents(ctx, tip, baseName) || repo.CommittedOn(ctx, branch, tip)) {
		return Head{}, fmt.Errorf("%s has been merged into %s: %w; start a new branch, or name the commits with --range",
			branch, baseName, ErrMerged)
	}
	from := last.Change.Base
	hasCommitsSince := from != "" && from != tip && repo.MergeBase(ctx, from, tip) == from
	if hasCommitsSince && (fork == "" || last.Change.Head == tip) {
		return commits(from[:12], from), nil
	}
	uncommitted := repo.Worktree("")
	if last.Change.Source == git.KindWork { // Untracked files count once a review has taken them in.
		uncommitted = repo.Work("")
		uncommitted.Ignore = w.storeDir
		dirty = dirty || (current && uncommitted.Changed(ctx) > 0)
	}
	if dirty || fork != "" || tip == "" {
		if !current {
			return commits(baseName, tip), nil
		}
		return Head{Source: uncommitted, Flags: "--work", Baseless: fork == ""}, nil
	}
	return Head{Source: repo.Commits(repo.EmptyTree, tip), Flags: "--range BASE...HEAD", Guessed: true}, nil
}

// base finds the branch that a change is to be merged into, and where the two
// part. Of a local base and its remote copy, the nearer counts.
func (w *Workspace) base(ctx context.Context, branch, tip string) (name, fork string, err error) {
	named := w.Config.Review.Base
	trunk := cmp.Or(named, w.Repo.Trunk(ctx))
	candidates := []string{trunk, "origin/" + trunk}
	candidates = slices.DeleteFunc(candidates, func(c string) bool { return trunk == "" || w.Repo.Commit(ctx, c) == "" })
	if named != "" && len(candidates) == 0 {
		return "", "", fmt.Errorf("review.base is %q, which is not a branch here; correct it, or fetch it", named)
	}
	for _, candidate := range candidates {
		if candidate == branch || tip == "" {
			continue
		}
		at := w.Repo.MergeBase(ctx, candidate, tip)
		if at == "" || at == fork {
			continue
		}
		isNearer := fork == "" || w.Repo.MergeBase(ctx, fork, at) == fork
		if isNearer {
			name, fork = candidate, at
		}
	}
	return name, fork, nil
}
