package ci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/review/git"
)

// OpenRange opens a workspace with the config of a range's base. It returns the range as
// a target, and the name of its change. Close the workspace when done.
func OpenRange(ctx context.Context, place app.Place, env app.Env, span string) (*app.Workspace, app.Target, string, error) {
	base, whole, err := CompleteRange(ctx, place.Dir, span, env)
	if err != nil {
		return nil, app.Target{}, "", err
	}
	w, err := app.OpenAt(ctx, place, env, base)
	if err != nil {
		return nil, app.Target{}, "", err
	}
	target, branch, err := w.Range(ctx, whole)
	if err != nil {
		w.Close()
		return nil, app.Target{}, "", err
	}
	target.Aside = false // it need not be what is checked out
	return w, target, branch, nil
}

// CompleteRange fetches from origin what a job's clone lacks of BASE...HEAD: the base's branch, and
// the history down to the merge base. It returns the base's commit, and the range with that in it.
func CompleteRange(ctx context.Context, dir, span string, env app.Env) (base, whole string, err error) {
	baseName, headName, ok := strings.Cut(span, "...")
	if !ok {
		baseName, headName, _ = strings.Cut(span, "..")
	}
	if baseName == "" || baseName == "origin/" {
		return "", "", fmt.Errorf("--range %s names no base; is a variable unset?", span)
	}
	headName = cmp.Or(headName, "HEAD")
	repo, err := git.Open(ctx, dir, env)
	if err != nil {
		return "", "", err
	}
	defer repo.Close()
	origin := repo.OriginRemote()
	base, err = findBase(ctx, origin, baseName)
	if err != nil {
		return "", "", fmt.Errorf("--range: %q is not a commit here, and could not be fetched from origin: %w", baseName, err)
	}
	head := repo.Commit(ctx, headName)
	if head != "" { // An unknown head is left for the review to report.
		if _, err := origin.FindMergeBase(ctx, base, head); err != nil {
			return "", "", fmt.Errorf("--range: the clone is too shallow, and could not be deepened from origin: %w", err)
		}
	}
	return base, base + "..." + headName, nil
}

// findBase returns the commit of a range's base. Git would sooner take a tag or a local branch of that name,
// which the change's author can point at the head, so that the range is empty and passes.
func findBase(ctx context.Context, origin *git.Remote, name string) (string, error) {
	i := strings.IndexAny(name, "~^")
	if i > 0 {
		commit, err := findBase(ctx, origin, name[:i])
		if err != nil {
			return "", err
		}
		commit = origin.Commit(ctx, commit+name[i:])
		if commit == "" {
			return "", errors.New("the clone's history does not go back that far")
		}
		return commit, nil
	}
	if name == "HEAD" {
		return origin.Commit(ctx, name), nil
	}
	if forge.IsCommit(name) {
		return origin.Named(ctx, name)
	}
	remote := origin.Ref(ctx, "refs/remotes/"+name)
	if remote != "" {
		return remote, nil
	}
	if branch, ok := strings.CutPrefix(name, "origin/"); ok {
		return origin.Tip(ctx, branch)
	}
	local := origin.Ref(ctx, "refs/heads/"+name)
	if local != "" && name != origin.Branch(ctx) { // a fork's branch may have the name of its base
		return local, nil
	}
	remote = origin.Ref(ctx, "refs/remotes/origin/"+name)
	if remote != "" {
		return remote, nil
	}
	tip, err := origin.Tip(ctx, name)
	other := cmp.Or(local, origin.Commit(ctx, name))
	if err != nil && other != "" {
		return other, nil // It is not a branch of origin's, but a tag, a short id or the like.
	}
	return tip, err
}
