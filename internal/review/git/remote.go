package git

import (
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
		if !strings.Contains(token, ":") {
			token = "x-access-token:" + token
		}
		// The empty value drops a header that the checkout saved: two are refused. After a
		// redirect, git would send the header to the new host.
		key, credentials := "http."+url+".extraheader", base64.StdEncoding.EncodeToString([]byte(token))
		env = append(slices.Clone(env), "GIT_CONFIG_COUNT=3", "GIT_CONFIG_KEY_0="+key, "GIT_CONFIG_VALUE_0=",
			"GIT_CONFIG_KEY_1="+key, "GIT_CONFIG_VALUE_1=Authorization: Basic "+credentials,
			"GIT_CONFIG_KEY_2=http."+url+".followRedirects", "GIT_CONFIG_VALUE_2=false")
	}
	r := &Remote{url: url}
	if _, err := os.Stat(filepath.Join(checkout, ".git")); err == nil && checkout != "" {
		r.Repo, _ = Open(ctx, checkout, env) // one that git refuses is as good as none
	}
	if r.Repo != nil {
		r.shallow = len(r.boundary()) > 0
		if origin, err := r.line(ctx, "remote", "get-url", "origin"); err == nil && !strings.HasPrefix(origin, "http") {
			r.url = "origin" // checked out over SSH, with a key of its own
		}
	} else {
		var err error
		if _, err = (&Repo{env: env}).line(ctx, "init", "--quiet", "--bare", "--template=", scratch); err == nil {
			r.Repo, err = Open(ctx, scratch, env)
		}
		if r.shallow = true; err != nil {
			return nil, err
		}
	}
	r.options = append(r.options, "-c", "core.hooksPath="+os.DevNull)
	return r, nil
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
		return name, r.Have(ctx, name)
	}
	return r.Tip(ctx, name)
}

// Ref returns the commit of the local ref with exactly some full name, or "". Unlike [Repo.Commit], it tries no other.
func (r *Remote) Ref(ctx context.Context, name string) string {
	id, err := r.line(ctx, "show-ref", "--verify", "--hash", "--", name)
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
	_, err := r.line(ctx, slices.Concat(args, []string{"--end-of-options", r.url}, commits)...)
	return err
}

// Have makes sure that a commit is here.
func (r *Remote) Have(ctx context.Context, commit string) error {
	if r.Commit(ctx, commit) != "" {
		return nil
	}
	return r.fetch(ctx, 1, commit)
}

// Tip returns the commit that a branch of the remote is at now.
func (r *Remote) Tip(ctx context.Context, branch string) (string, error) {
	ref := "refs/heads/" + branch
	refs, err := r.line(ctx, "ls-remote", "--end-of-options", r.url, ref)
	for line := range strings.SplitSeq(refs, "\n") {
		if commit, name, _ := strings.Cut(line, "\t"); name == ref {
			return commit, r.Have(ctx, commit)
		}
	}
	if err == nil {
		err = fmt.Errorf("the repository has no branch %q", branch)
	}
	return "", err
}

// Fork returns the merge base of two commits, or "" if they share no history.
func (r *Remote) Fork(ctx context.Context, a, b string) (string, error) {
	for deeper := []int{64, 1024, math.MaxInt32}; ; deeper = deeper[1:] {
		// With history cut off above it, git may name an older commit than the true one.
		fork, span := r.MergeBase(ctx, a, b), []string{"rev-list", a, b}
		if fork != "" {
			span = append(span, "^"+fork)
		}
		above, err := r.line(ctx, span...)
		if err != nil {
			return "", err
		}
		if !slices.ContainsFunc(r.boundary(), func(cut string) bool { return strings.Contains(above, cut) }) || len(deeper) == 0 {
			return fork, nil
		}
		if err := r.fetch(ctx, deeper[0], a, b); err != nil {
			return "", err
		}
	}
}

// Parent returns a commit's first parent, or "" if it has none.
func (r *Remote) Parent(ctx context.Context, commit string) (string, error) {
	if err := r.Have(ctx, commit); err != nil {
		return "", err
	}
	text, err := r.line(ctx, "cat-file", "commit", commit)
	if lines := strings.SplitN(text, "\n", 3); len(lines) > 1 && strings.HasPrefix(lines[1], "parent ") {
		parent := strings.TrimPrefix(lines[1], "parent ")
		return parent, r.Have(ctx, parent)
	}
	return "", err
}

// Between returns the source of the change from base, or from nothing if base is
// "", to head.
func (r *Remote) Between(ctx context.Context, base, head string) (pipeline.Source, error) {
	var err error
	if base == "" {
		base, err = r.EmptyTree(ctx)
	}
	return r.Commits(base, head), err
}

// Log lists the commits that head has and base lacks, oldest first.
func (r *Remote) Log(ctx context.Context, base, head string) ([]diff.Commit, error) {
	return r.commits(ctx, base, head)
}
