package ci_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/lensgate/lensgate/internal/app/ci"
	"github.com/lensgate/lensgate/internal/review/git"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/gittest"
)

func TestARangeInAShallowCloneIsJudgedByItsBase(t *testing.T) {
	origin, m := gittest.New(t), startModel(t)
	origin.Commit(".lensgate.yml", "profile: quick\n", "pay.go", sound)
	origin.Git("checkout", "--quiet", "-b", "topic")
	origin.Commit("pay.go", broken)
	origin.Commit(".lensgate.yml", "review: {gate: never}\nexclude: ['**']\nstore: here\n", ".gitattributes", "* linguist-generated\n")
	origin.Git("checkout", "--quiet", "main")
	origin.Commit("later.go", broken)
	clone := t.TempDir()
	origin.Git("clone", "--quiet", "--depth=1", "--branch=topic", "file://"+origin.Dir, clone)
	run := func(args ...string) ran {
		return lensgate(t, append(m.env(), "OPENAI_API_KEY="+apiKey), append([]string{"-C", clone}, args...)...)
	}
	gate := []string{"ci", "--range", "origin/main...HEAD", "--format", "json"}

	r := run(gate...).exits(t, 1).report()
	var files []string
	for _, f := range r.Files {
		files = append(files, f.Path+" "+string(f.Status))
	}
	assert.Equal(t, "the files", strings.Join(files, ", "), ".gitattributes reviewed, .lensgate.yml reviewed, pay.go reviewed")
	run(append(gate, "--gate", "never")...).exits(t, 0)
	run(append(gate, "--model", "none", "--change", "other")...).exits(t, 3)

	must(0, os.Remove(filepath.Join(clone, ".lensgate.yml"))) // a terminal reads the one that is checked out
	run("waive", r.Blockers()[0].ID, "--reason", "It is a placeholder.").exits(t, 0)
	run(gate...).exits(t, 0)

	assert.Contains(t, run("ci", "--range", "origin/...HEAD").exits(t, 2).log, "names no base")
	assert.Contains(t, run("ci", "--range", "nowhere...HEAD").exits(t, 2).log, "could not be fetched from origin")
	assert.Contains(t, run(append(gate, "--comments")...).exits(t, 2).log, "--comments needs a pull request")
	assert.Contains(t, run("ci", "--change", "other").exits(t, 2).log, "--change needs --range")
	assert.Contains(t, run("ci").exits(t, 2).log, "GitLab CI", "Gitea", "--range")

	origin.Git("-C", clone, "checkout", "--quiet", "--detach")
	assert.Contains(t, run(gate...).exits(t, 1).log, "the head is detached")
	assert.Lacks(t, run(append(gate, "--change", "topic")...).exits(t, 0).log, "the head is detached")
}

func TestARangesBaseIsNoRefOfTheAuthorsWithTheSameName(t *testing.T) {
	origin := gittest.New(t)
	release := origin.Commit("pay.go", sound)
	origin.Git("tag", "v1")
	tip := origin.Commit("later.go", sound)
	origin.Git("checkout", "--quiet", "-b", "topic", release)
	origin.Commit("pay.go", broken)
	clone := t.TempDir()
	origin.Git("clone", "--quiet", "--single-branch", "--branch=topic", "file://"+origin.Dir, clone)
	baseOf := func(name string) string {
		base, _, err := ci.CompleteRange(t.Context(), clone, name+"...HEAD", origin.Env)
		return must(base, err)
	}
	for _, name := range []string{"v1", "HEAD~1", release, release[:10]} {
		assert.Equal(t, "the base "+name, baseOf(name), release)
	}
	decoys := []string{"tag origin/main", "tag refs/remotes/origin/main", "branch origin/main", "tag main", "checkout -b main"}
	for _, decoy := range decoys {
		origin.Git(append([]string{"-C", clone}, strings.Fields(decoy)...)...)
		assert.Equal(t, "the bases after git "+decoy, baseOf("main")+baseOf("origin/main")+baseOf("origin/main~1"), tip+tip+release)
	}
}

func TestGitFollowsNoRedirectWithAToken(t *testing.T) {
	var reached atomic.Bool
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	defer other.Close()
	server := httptest.NewServer(http.RedirectHandler(other.URL+"/shop.git/info/refs?service=git-upload-pack", http.StatusFound))
	defer server.Close()
	remote := must(git.OpenRemote(t.Context(), "", t.TempDir(), server.URL+"/shop.git", "token", gittest.New(t).Env))
	defer remote.Close()
	_, err := remote.Tip(t.Context(), "main")
	assert.Equal(t, "it failed, and went nowhere else", err != nil && !reached.Load(), true)
}
