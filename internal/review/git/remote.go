package git

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/pipeline"
)

// A Remote reads a hosted repository, fetching what it lacks into a local one.
// It moves no ref, and checks nothing out.
type Remote struct {
	*Repo
	url     string
	shallow bool
}

// OpenRemote uses the clone at checkout if there is one, and otherwise makes an
// empty one at scratch. The token, which may be "USER:PASSWORD", is sent only to url.
func OpenRemote(ctx context.Context, checkout, scratch, url, token string, env []string) (*Remote, error) {
	if token != "" {
		env = withToken(env, url, token)
	}
	r := &Remote{url: url}
	if _, err := os.Stat(filepath.Join(checkout, ".git")); err == nil && checkout != "" {
		r.Repo, _ = Open(ctx, checkout, env) // A clone that git refuses to open is treated as absent.
	}
	if r.Repo != nil {
		r.shallow = len(r.boundary()) > 0
		origin, err := r.run(ctx, "remote", "get-url", "origin")
		if err == nil && !strings.HasPrefix(origin, "http") {
			r.url = "origin" // It was checked out over SSH, with a key of its own.
		}
	} else {
		empty, err := initBare(ctx, scratch, env)
		if err != nil {
			return nil, err
		}
		r.Repo, r.shallow = empty, true
	}
	r.options = append(r.options, "-c", "core.hooksPath="+os.DevNull)
	return r, nil
}

// withToken returns a copy of env that makes git send a token to url.
func withToken(env []string, url, token string) []string {
	if !strings.Contains(token, ":") {
		token = "x-access-token:" + token
	}
	key := "http." + url + ".extraheader"
	credentials := base64.StdEncoding.EncodeToString([]byte(token))
	return append(slices.Clone(env), "GIT_CONFIG_COUNT=3",
		// The empty value drops any header that the checkout saved, since a request with two is refused.
		"GIT_CONFIG_KEY_0="+key, "GIT_CONFIG_VALUE_0=",
		"GIT_CONFIG_KEY_1="+key, "GIT_CONFIG_VALUE_1=Authorization: Basic "+credentials,
		// After a redirect, git would send the header to the new host.
		"GIT_CONFIG_KEY_2=http."+url+".followRedirects", "GIT_CONFIG_VALUE_2=false")
}

// initBare makes an empty bare repository, and opens it.
func initBare(ctx context.Context, dir string, env []string) (*Repo, error) {
	if _, err := (&Repo{env: env}).run(ctx, "init", "--quiet", "--bare", "--template=", dir); err != nil {
		return nil, err
	}
	return Open(ctx, dir, env)
}

// OriginRemote returns the repository's remote of that name, which is reached with the clone's own credentials.
func (r *Repo) OriginRemote() *Remote {
	origin := &Remote{Repo: r, url: "origin"}
	origin.shallow = len(origin.boundary()) > 0
	r.options = append(r.options, "-c", "core.hooksPath="+os.DevNull)
	return origin
}

// Named fetches a whole commit id, or else the tip of a branch, and returns the commit.
func (r *Remote) Named(ctx context.Context, name string) (string, error) {
	if forge.IsCommit(name) {
		return name, r.EnsureCommit(ctx, name)
	}
	return r.Tip(ctx, name)
}

// Ref returns the commit of the local ref with exactly some full name, or "". Unlike [Repo.Commit], it tries no other.
func (r *Remote) Ref(ctx context.Context, name string) string {
	id, err := r.run(ctx, "show-ref", "--verify", "--hash", "--", name)
	if err != nil {
		return ""
	}
	return r.Commit(ctx, id)
}

// boundary lists the commits whose parents a shallow clone lacks.
func (r *Remote) boundary() []string {
	data, _ := os.ReadFile(filepath.Join(r.CommonDir, "shallow"))
	return strings.Fields(string(data))
}

func (r *Remote) fetch(ctx context.Context, depth int, commits ...string) error {
	args := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--no-write-fetch-head"}
	if r.shallow { // a whole clone stays whole
		args = append(args, "--depth="+strconv.Itoa(depth))
	}
	_, err := r.run(ctx, slices.Concat(args, []string{"--end-of-options", r.url}, commits)...)
	return err
}

// EnsureCommit makes sure that a commit is here.
func (r *Remote) EnsureCommit(ctx context.Context, commit string) error {
	if r.Commit(ctx, commit) != "" {
		return nil
	}
	return r.fetch(ctx, 1, commit)
}

// Tip returns the commit that a branch of the remote is at now.
func (r *Remote) Tip(ctx context.Context, branch string) (string, error) {
	ref := "refs/heads/" + branch
	refs, err := r.run(ctx, "ls-remote", "--end-of-options", r.url, ref)
	for line := range strings.SplitSeq(refs, "\n") {
		commit, name, _ := strings.Cut(line, "\t")
		if name == ref {
			return commit, r.EnsureCommit(ctx, commit)
		}
	}
	if err == nil {
		err = fmt.Errorf("the repository has no branch %q", branch)
	}
	return "", err
}

// FindMergeBase returns the merge base of two commits, or "" if they share no history.
func (r *Remote) FindMergeBase(ctx context.Context, a, b string) (string, error) {
	depths := []int{64, 1024, math.MaxInt32}
	for {
		fork := r.MergeBase(ctx, a, b)
		args := []string{"rev-list", a, b}
		if fork != "" {
			args = append(args, "^"+fork)
		}
		sinceFork, err := r.run(ctx, args...)
		if err != nil {
			return "", err
		}
		// If a shallow clone's history ends among those commits, git may have named an older commit than the true one.
		cutOff := slices.ContainsFunc(r.boundary(), func(commit string) bool { return strings.Contains(sinceFork, commit) })
		if !cutOff || len(depths) == 0 {
			return fork, nil
		}
		if err := r.fetch(ctx, depths[0], a, b); err != nil {
			return "", err
		}
		depths = depths[1:]
	}
}

// Parent returns a commit's first parent, or "" if it has none.
func (r *Remote) Parent(ctx context.Context, commit string) (string, error) {
	if err := r.EnsureCommit(ctx, commit); err != nil {
		return "", err
	}
	text, err := r.run(ctx, "cat-file", "commit", commit)
	lines := strings.SplitN(text, "\n", 3)
	if len(lines) > 1 && strings.HasPrefix(lines[1], "parent ") {
		parent := strings.TrimPrefix(lines[1], "parent ")
		return parent, r.EnsureCommit(ctx, parent)
	}
	return "", err
}

// Between returns the source of the change from base, or from nothing if base is
// "", to head.
func (r *Remote) Between(_ context.Context, base, head string) (pipeline.Source, error) {
	return r.Commits(cmp.Or(base, r.EmptyTree), head), nil
}

// Log lists the commits that head has and base lacks, oldest first.
func (r *Remote) Log(ctx context.Context, base, head string) ([]diff.Commit, error) {
	return r.commits(ctx, base, head)
}
