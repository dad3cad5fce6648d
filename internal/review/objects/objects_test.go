package objects

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/forge/github"
	"github.com/lensgate/lensgate/internal/review/git"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/githubtest"
	"github.com/lensgate/lensgate/internal/testkit/gittest"
)

// both collects a change with go-git, over HTTP, and with the git program.
func both(t *testing.T, s *githubtest.Server, base, head string) (ours, gits *diff.Change) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, keep := t.Context(), func(diff.Tree, *diff.File) error { return nil }
	client, err := github.New(s.URL+"/api/v3", githubtest.Token, githubtest.Repository)
	must(err)
	remote := Open(t.TempDir(), s.URL+"/"+githubtest.Repository, githubtest.Token, client)
	defer remote.Close()
	must(remote.EnsureCommit(ctx, head))
	must(remote.EnsureCommit(ctx, base))
	source, err := remote.Between(ctx, base, head)
	must(err)
	ours, err = source.Collect(ctx, keep)
	must(err)

	repo, err := git.Open(ctx, s.Dir(githubtest.Repository), s.Author.Env)
	must(err)
	defer repo.Close()
	gits, err = repo.Commits(base, head).Collect(ctx, keep)
	must(err)
	return ours, gits
}

func TestTheChangeIsTheOneThatGitSees(t *testing.T) {
	s := githubtest.Start(t)
	r, long := s.Author, ""
	for i := range 200 {
		long += fmt.Sprintf("func f%d() {\n\tline()\n}\n", i)
	}
	r.Stage(".gitattributes", "hidden/** export-ignore\n", "hidden/a.go", "a\n", "long.go", long, "moved.go", strings.ToUpper(long), "same.txt", "same\n",
		"gone.go", "gone\n", "run.sh", "echo\n", "file", "text\n", "logo.png", "\x89PNG\x00\x01", "größe \"x\"\t.md", "old", "caf\xe9", "a\n", "dir/x", "x\n",
		"web.config", "\xFF\xFEa\x00\n\x00")
	r.Git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",lib")
	r.Git("commit", "--quiet", "--message", "First")
	base := strings.TrimSpace(r.Git("rev-parse", "HEAD"))

	r.Git("rm", "--quiet", "-r", "gone.go", "moved.go", "same.txt", "dir")
	r.Link("file", "/etc/passwd")
	for i := range 3001 {
		r.Write(fmt.Sprintf("many/%d/%d.go", i%30, i), fmt.Sprintln(i))
	}
	r.Stage("hidden/a.go", "b\n", "long.go", strings.NewReplacer("f7()", "g7()", "f9()", "g9()", "f150()", "g150()").Replace(long), "dir", "now a file\n",
		"elsewhere/moved.go", strings.ToUpper(long)+"more\n", "other/same.txt", "same\n", "empty", "", "logo.png", "\x89PNG\x00\x02", "größe \"x\"\t.md", "new",
		"caf\xe9", "b\n", "package-lock.json", strings.Repeat("a line of a large file\n", 300_000),
		"web.config", "\xFF\xFEa\x00\n\x00\n\x04\n\x00", "plot.ipynb", `{"cells": [{"outputs": [1], "source": "a"}]}`)
	r.Git("update-index", "--chmod=+x", "run.sh")
	r.Git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("2", 40)+",lib")
	r.Git("commit", "--quiet", "--message", "Second")
	r.Git("push", "--quiet", "origin", "HEAD")

	ours, gits := both(t, s, base, strings.TrimSpace(r.Git("rev-parse", "HEAD")))
	assert.Equal(t, "files", fmt.Sprint(len(ours.Files), len(gits.Files)), "3018 3018")
	assert.Equal(t, "decoded", ours.Files[len(ours.Files)-1].Hunks[0].Body, " a\n+Њ\n")
	assert.Equal(t, "content", ours.Content(), gits.Content())
	for i := range min(len(ours.Files), len(gits.Files)) {
		assert.Equal(t, "file", fmt.Sprintf("%+v", *ours.Files[i]), fmt.Sprintf("%+v", *gits.Files[i]))
	}
}

// Git's diff is not always the shortest, so counts may differ.
func TestRealHistoryIsAsGitSeesIt(t *testing.T) {
	for _, history := range gittest.Histories(t) {
		s := githubtest.Start(t)
		dir, ids := history.Dir, history.Commits
		s.Author.Git("-C", s.Dir(githubtest.Repository), "fetch", "--quiet", "--update-shallow", dir, "HEAD:main")
		files, recounted := 0, 0
		for i := 1; i < len(ids); i++ {
			ours, gits := both(t, s, ids[i], ids[i-1])
			if ours.Content() != gits.Content() {
				t.Errorf("%s at %s: another set of edits than git's", dir, ids[i-1])
				continue
			}
			for j, f := range ours.Files {
				if files++; f.Added != gits.Files[j].Added {
					recounted++
				}
				assert.Equal(t, f.Path+": no longer than git's", f.Added <= gits.Files[j].Added, true)
				assert.Equal(t, f.Path+": net lines", f.Added-f.Deleted, gits.Files[j].Added-gits.Files[j].Deleted)
			}
		}
		assert.Equal(t, "files were compared", files > 0, true)
		t.Logf("%s: %d diffs, %d files, %d of them with other line counts", filepath.Base(dir), len(ids)-1, files, recounted)
	}
}
