// Package gittest makes real git repositories for tests.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A Repo is a repository in a temporary directory.
type Repo struct {
	Dir string
	Env []string // isolated from the user's own settings and keys
	t   testing.TB
}

// Identity is the environment that lets git commit, and keeps it from reading
// the machine's config.
func Identity() []string {
	return []string{
		"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=Tester", "GIT_AUTHOR_EMAIL=tester@example.com",
		"GIT_COMMITTER_NAME=Tester", "GIT_COMMITTER_EMAIL=tester@example.com",
	}
}

// Quick is the environment that spares git the work that a test's set-up has no use for:
// copying sample hooks, tidying up after each commit, and waiting for the disk.
// It is not part of a Repo's Env, so that the code under test meets git as users have it.
func Quick() []string {
	return []string{
		"GIT_TEMPLATE_DIR=", "GIT_CONFIG_COUNT=2",
		"GIT_CONFIG_KEY_0=maintenance.auto", "GIT_CONFIG_VALUE_0=false",
		"GIT_CONFIG_KEY_1=core.fsync", "GIT_CONFIG_VALUE_1=none",
	}
}

// New returns a repository on the branch main, with no commit.
func New(t testing.TB) *Repo {
	t.Helper()
	r := &Repo{Dir: t.TempDir(), t: t, Env: append(Identity(), "PATH="+os.Getenv("PATH"), "HOME="+t.TempDir())}
	r.Git("init", "--quiet", "--initial-branch=main")
	return r
}

// InitServed makes an empty bare repository in dir, as a forge keeps one: any commit can be fetched from it by id.
func (r *Repo) InitServed(dir string) {
	r.t.Helper()
	r.Git("init", "--quiet", "--bare", "--initial-branch=main", dir)
	path := filepath.Join(dir, "config")
	config, err := os.ReadFile(path)
	r.must(err)
	config = append(config, "[uploadpack]\nallowAnySHA1InWant = true\n[receive]\nautogc = false\n[core]\nfsync = none\n"...)
	r.must(os.WriteFile(path, config, 0o666))
}

// Git runs git, and returns its output.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", args...)
	var stderr strings.Builder
	cmd.Dir = r.Dir
	cmd.Env = slices.Concat(Quick(), r.Env)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("git %v: %v\n%s", args, err, &stderr)
	}
	return string(out)
}

// Write takes pairs of a path and its content.
func (r *Repo) Write(pairs ...string) {
	r.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		r.must(os.WriteFile(r.prepare(pairs[i]), []byte(pairs[i+1]), 0o666))
	}
}

// Link makes a symbolic link, in place of any file of that name.
func (r *Repo) Link(name, target string) {
	r.t.Helper()
	r.must(os.Symlink(target, r.prepare(name)))
}

// prepare makes a file's folder, removes any file or link of its name, and returns its full path.
func (r *Repo) prepare(name string) string {
	path := filepath.Join(r.Dir, name)
	r.must(os.MkdirAll(filepath.Dir(path), 0o777))
	info, err := os.Lstat(path)
	if err == nil && !info.IsDir() {
		r.must(os.Remove(path))
	}
	return path
}

// Stage writes pairs as Write does, and adds everything to the index.
func (r *Repo) Stage(pairs ...string) {
	r.t.Helper()
	r.Write(pairs...)
	r.Git("add", "--all")
}

// Commit stages as Stage does, commits, and returns the commit's id.
func (r *Repo) Commit(pairs ...string) string {
	r.t.Helper()
	r.Stage(pairs...)
	r.Git("commit", "--quiet", "--allow-empty", "--message", "Change some files")
	return strings.TrimSpace(r.Git("rev-parse", "HEAD"))
}

func (r *Repo) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}
