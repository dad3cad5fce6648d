package git

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"github.com/lensgate/lensgate/diff"
)

// mostBranches bounds the work of [Repo.Elsewhere].
const mostBranches = 200

// Elsewhere maps files to the other branches whose own commits change them: commits
// that neither head nor trunk has. It never fetches. A branch and its remote
// copies are one, under the local name. With an error the answer may lack some.
func (r *Repo) Elsewhere(ctx context.Context, branch, head, trunk string) (map[string][]string, error) {
	rows, err := r.line(ctx, "for-each-ref", "--sort=refname", "--sort=-committerdate", "--no-merged="+head, "--format=%(refname) %(upstream) %(symref)", "refs/heads", "refs/remotes")
	if err != nil {
		return nil, err
	}
	known := []string{head}
	for _, name := range []string{"refs/heads/" + trunk, "refs/remotes/origin/" + trunk} {
		if id := r.Commit(ctx, name); id != "" {
			known = append(known, id)
		}
	}
	upstreams, _ := r.line(ctx, "for-each-ref", "--format=%(upstream) %(refname:lstrip=2)", "refs/heads")
	localOf := map[string]string{}
	for row := range strings.Lines(upstreams) {
		// A branch may track the one that it was cut from, which is no copy of it.
		if upstream, local, _ := strings.Cut(strings.TrimSuffix(row, "\n"), " "); !strings.HasSuffix(upstream, "/"+trunk) {
			localOf[upstream] = local
		}
	}

	type work struct {
		name string
		refs []string
	}
	var all []*work
	byName := map[string]*work{}
	for row := range strings.Lines(rows) {
		fields := strings.Split(strings.TrimSuffix(row, "\n"), " ")
		name, isLocal := strings.CutPrefix(fields[0], "refs/heads/")
		shown := name
		if !isLocal {
			shown = strings.TrimPrefix(name, "refs/remotes/")
			if _, name, _ = strings.Cut(shown, "/"); localOf[fields[0]] != "" {
				name = localOf[fields[0]]
			}
		}
		if fields[2] != "" || name == branch || name == trunk {
			continue
		}
		if byName[name] == nil {
			byName[name] = &work{name: shown}
			all = append(all, byName[name])
		}
		if byName[name].refs = append(byName[name].refs, fields[0]); isLocal {
			byName[name].name = name
		}
	}

	looked := all[:min(len(all), mostBranches)]
	lists, err := iter.MapErr(looked, func(w **work) ([]string, error) {
		commits, err := r.line(ctx, slices.Concat([]string{"rev-list", "--no-merges"}, (*w).refs, []string{"--not"}, known, []string{"--"})...)
		if err != nil || commits == "" {
			return nil, err
		}
		out, err := r.feed(ctx, commits+"\n", "diff-tree", "--stdin", "-r", "-z", "--root", "--no-commit-id", "--no-renames", "--name-only")
		return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00"), err
	})
	files := map[string][]string{}
	for i, list := range lists {
		slices.Sort(list)
		for _, file := range slices.Compact(list) {
			files[diff.Text(file)] = append(files[diff.Text(file)], diff.Text(looked[i].name))
		}
	}
	for _, names := range files {
		slices.Sort(names)
	}
	if err == nil && len(all) > len(looked) {
		err = fmt.Errorf("only the %d newest of %d branches were looked at", len(looked), len(all))
	}
	return files, err
}

// BranchesEndingIn lists the local branches whose tips are among the commits from base to head.
func (r *Repo) BranchesEndingIn(ctx context.Context, base, head string) []string {
	names, _ := r.line(ctx, "for-each-ref", "--merged="+head, "--no-merged="+base, "--format=%(refname:lstrip=2)", "refs/heads")
	return strings.Fields(names)
}

// RemoteCopyContaining names a remote's copy of a branch that has the commit, or is "".
func (r *Repo) RemoteCopyContaining(ctx context.Context, branch, commit string) string {
	name, _ := r.line(ctx, "for-each-ref", "--count=1", "--contains="+commit, "--format=%(refname:lstrip=2)", "refs/remotes/*/"+branch)
	return name
}
