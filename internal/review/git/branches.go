package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"github.com/lensgate/lensgate/diff"
)

// mostBranches bounds the work of [Repo.Elsewhere].
const mostBranches = 200

// BranchesByFile maps files to the other branches whose own commits change them: commits
// that neither head nor trunk has. It never fetches. A branch and its remote
// copies are one, under the local name. With an error the answer may lack some.
func (r *Repo) BranchesByFile(ctx context.Context, branch, head, trunk string) (map[string][]string, error) {
	all, err := r.otherBranches(ctx, branch, head, trunk)
	if err != nil {
		return nil, err
	}
	known := []string{head}
	for _, name := range []string{"refs/heads/" + trunk, "refs/remotes/origin/" + trunk} {
		if id := r.Commit(ctx, name); id != "" {
			known = append(known, id)
		}
	}
	newest := all[:min(len(all), mostBranches)]
	lists, err := iter.MapErr(newest, func(b **otherBranch) ([]string, error) {
		return r.filesChangedOn(ctx, (*b).refs, known)
	})
	files := map[string][]string{}
	for i, list := range lists {
		slices.Sort(list)
		for _, file := range slices.Compact(list) {
			files[diff.Text(file)] = append(files[diff.Text(file)], diff.Text(newest[i].name))
		}
	}
	for _, names := range files {
		slices.Sort(names)
	}
	if err == nil && len(all) > len(newest) {
		err = fmt.Errorf("only the %d newest of %d branches were looked at", len(newest), len(all))
	}
	return files, err
}

// An otherBranch is a branch together with its remote copies.
type otherBranch struct {
	name string
	refs []string
}

// otherBranches lists the branches that have commits which head lacks, newest first, except branch and trunk.
func (r *Repo) otherBranches(ctx context.Context, branch, head, trunk string) ([]*otherBranch, error) {
	rows, err := r.run(ctx, "for-each-ref", "--sort=refname", "--sort=-committerdate", "--no-merged="+head,
		"--format=%(refname) %(upstream) %(symref)", "refs/heads", "refs/remotes")
	if err != nil {
		return nil, err
	}
	localOf := r.localsByUpstream(ctx, trunk)
	var all []*otherBranch
	byName := map[string]*otherBranch{}
	for row := range strings.Lines(rows) {
		fields := strings.Split(strings.TrimSuffix(row, "\n"), " ")
		ref, isSymbolic := fields[0], fields[2] != ""
		name, isLocal := strings.CutPrefix(ref, "refs/heads/")
		shown := name
		if !isLocal {
			shown = strings.TrimPrefix(ref, "refs/remotes/")
			_, withoutRemote, _ := strings.Cut(shown, "/")
			name = cmp.Or(localOf[ref], withoutRemote)
		}
		if isSymbolic || name == branch || name == trunk {
			continue
		}
		other := byName[name]
		if other == nil {
			other = &otherBranch{name: shown}
			byName[name] = other
			all = append(all, other)
		}
		other.refs = append(other.refs, ref)
		if isLocal {
			other.name = name
		}
	}
	return all, nil
}

// localsByUpstream maps each upstream ref to the local branch that tracks it.
func (r *Repo) localsByUpstream(ctx context.Context, trunk string) map[string]string {
	rows, _ := r.run(ctx, "for-each-ref", "--format=%(upstream) %(refname:lstrip=2)", "refs/heads")
	localOf := map[string]string{}
	for row := range strings.Lines(rows) {
		upstream, local, _ := strings.Cut(strings.TrimSuffix(row, "\n"), " ")
		// A branch may track the trunk that it was cut from, which is not a copy of it.
		if !strings.HasSuffix(upstream, "/"+trunk) {
			localOf[upstream] = local
		}
	}
	return localOf
}

// filesChangedOn lists, with repeats, the files changed by the commits that refs have and the known commits lack.
func (r *Repo) filesChangedOn(ctx context.Context, refs, known []string) ([]string, error) {
	args := slices.Concat([]string{"rev-list", "--no-merges"}, refs, []string{"--not"}, known, []string{"--"})
	commits, err := r.run(ctx, args...)
	if err != nil || commits == "" {
		return nil, err
	}
	out, err := r.runWithInput(ctx, commits+"\n",
		"diff-tree", "--stdin", "-r", "-z", "--root", "--no-commit-id", "--no-renames", "--name-only")
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00"), err
}

// BranchesEndingIn lists the local branches whose tips are among the commits from base to head.
func (r *Repo) BranchesEndingIn(ctx context.Context, base, head string) []string {
	names, _ := r.run(ctx, "for-each-ref", "--merged="+head, "--no-merged="+base, "--format=%(refname:lstrip=2)", "refs/heads")
	return strings.Fields(names)
}

// RemoteCopyContaining names a remote's copy of a branch that has the commit, or is "".
func (r *Repo) RemoteCopyContaining(ctx context.Context, branch, commit string) string {
	name, _ := r.run(ctx, "for-each-ref", "--count=1", "--contains="+commit,
		"--format=%(refname:lstrip=2)", "refs/remotes/*/"+branch)
	return name
}
