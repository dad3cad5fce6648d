package git

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Commit returns the id of the commit that a name stands for, or "".
func (r *Repo) Commit(ctx context.Context, name string) string {
	id, _ := r.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	return id
}

// Branch returns the checked-out branch, or "" if the head is detached.
func (r *Repo) Branch(ctx context.Context) string {
	ref, _ := r.run(ctx, "symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(ref, "refs/heads/")
}

// BranchNamed returns the local branch that a name stands for, or "".
func (r *Repo) BranchNamed(ctx context.Context, name string) string {
	ref, _ := r.run(ctx, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", name)
	if branch, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
		return branch
	}
	return ""
}

// Trunk returns the name of the branch that others merge into, or "".
func (r *Repo) Trunk(ctx context.Context) string {
	if ref, err := r.run(ctx, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"); err == nil {
		return strings.TrimPrefix(ref, "refs/remotes/origin/")
	}
	for _, name := range []string{"main", "master", "trunk", "develop"} {
		if r.Commit(ctx, "refs/heads/"+name) != "" || r.Commit(ctx, "refs/remotes/origin/"+name) != "" {
			return name
		}
	}
	return ""
}

// MergeBase returns the commit at which two others parted, or "".
func (r *Repo) MergeBase(ctx context.Context, a, b string) string {
	id, _ := r.run(ctx, "merge-base", "--end-of-options", a, b)
	return id
}

// OnFirstParents reports whether commit, an ancestor of tip, is on tip's own line
// rather than on a branch that was merged into it.
func (r *Repo) OnFirstParents(ctx context.Context, commit, tip string) bool {
	out, _ := r.run(ctx, "rev-list", "--first-parent", "--parents", "--end-of-options", commit+".."+tip)
	oldest := strings.Fields(out[strings.LastIndex(out, "\n")+1:])
	return len(oldest) < 2 || oldest[1] == commit
}

// CommittedOn reports whether a commit was made on a branch, by its reflog. That
// tells a branch which was merged by fast-forward from one that is new.
func (r *Repo) CommittedOn(ctx context.Context, branch, commit string) bool {
	log, _ := r.run(ctx, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "refs/heads/"+branch, "--")
	committed := strings.HasPrefix(log, commit+" commit")
	rebased := strings.HasPrefix(log, commit+" rebase") && strings.Contains(log, " commit")
	return committed || rebased
}

// Address returns the URL of origin, which may hold a credential, or "".
func (r *Repo) Address(ctx context.Context) string {
	address, _ := r.run(ctx, "config", "--get", "remote.origin.url")
	return address
}

// Blob returns the id of a file in a commit, or "" if either is not here.
func (r *Repo) Blob(ctx context.Context, commit, file string) string {
	id, _ := r.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", commit+":"+file)
	return id
}

// Name returns "owner/name" from the origin's address, or else the folder's name.
func (r *Repo) Name(ctx context.Context) string {
	address, _, _ := strings.Cut(r.Address(ctx), "?")
	isSeparator := func(c rune) bool { return c == '/' || c == ':' }
	parts := strings.FieldsFunc(strings.TrimSuffix(strings.TrimRight(address, "/"), ".git"), isSeparator)
	// Anything before the last "@" is a user name, and perhaps a token.
	for i, part := range slices.Backward(parts) {
		if strings.Contains(part, "@") {
			parts = parts[i+1:]
			break
		}
	}
	if strings.Contains(address, ":") && len(parts) > 0 {
		return strings.Join(parts[max(len(parts)-2, 0):], "/")
	}
	return strings.TrimSuffix(filepath.Base(strings.TrimSuffix(filepath.ToSlash(r.CommonDir), "/.git")), ".git")
}

// User returns the name and address that the user commits under, or "".
func (r *Repo) User(ctx context.Context) string {
	ident, _ := r.run(ctx, "-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT")
	return ident[:strings.LastIndex(ident, ">")+1]
}

// HookPath returns where git looks for a hook.
func (r *Repo) HookPath(ctx context.Context, hook string) (string, error) {
	return r.run(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks/"+hook)
}

// Range resolves BASE...HEAD. Two dots, or a base alone, mean the same: what the
// head has done since it left the base.
func (r *Repo) Range(ctx context.Context, spec string) (source *Source, headName string, err error) {
	baseName, headName, ok := strings.Cut(spec, "...")
	if !ok {
		baseName, headName, _ = strings.Cut(spec, "..")
	}
	baseName, headName = cmp.Or(baseName, "HEAD"), cmp.Or(headName, "HEAD")
	base, head := r.Commit(ctx, baseName), r.Commit(ctx, headName)
	if baseName == r.EmptyTree && head != "" {
		return r.Commits(r.EmptyTree, head), headName, nil
	}
	if base == "" || head == "" {
		unknown := baseName
		if base != "" {
			unknown = headName
		}
		return nil, "", fmt.Errorf("range %s: %q is not a commit here; check its spelling, or fetch it", spec, unknown)
	}
	fork := r.MergeBase(ctx, base, head)
	if fork == "" {
		return nil, "", fmt.Errorf("range %s: the two have no commit in common; "+
			"in a shallow clone, run git fetch --unshallow", spec)
	}
	return r.Commits(fork, head), headName, nil
}
