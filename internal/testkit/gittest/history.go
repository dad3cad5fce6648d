package gittest

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A History is a repository's last commits on its first-parent line, newest first. It has at least two.
type History struct {
	Dir     string
	Commits []string
}

// Histories returns those of the clones in LENSGATE_TEST_REPOS, with LENSGATE_TEST_COMMITS changes each.
// Without that variable it makes a repository, so that a test does not depend on how deep this project's clone is.
func Histories(t testing.TB) []History {
	t.Helper()
	changes, err := strconv.Atoi(cmp.Or(os.Getenv("LENSGATE_TEST_COMMITS"), "3"))
	if err != nil {
		t.Fatalf("LENSGATE_TEST_COMMITS: %v", err)
	}
	repo := New(t)
	dirs := filepath.SplitList(os.Getenv("LENSGATE_TEST_REPOS"))
	if len(dirs) == 0 {
		repo.commitEditsOfGoSource()
		dirs = []string{repo.Dir}
	}
	var histories []History
	for _, dir := range dirs {
		absolute, err := filepath.Abs(dir)
		repo.must(err)
		listed := repo.Git("-C", absolute, "rev-list", "--first-parent", "--max-count", strconv.Itoa(changes+1), "HEAD")
		commits := strings.Fields(listed)
		if len(commits) < 2 {
			t.Fatalf("%s has no change to compare; if it is shallow, run git fetch --unshallow there", dir)
		}
		histories = append(histories, History{Dir: absolute, Commits: commits})
	}
	return histories
}

// commitEditsOfGoSource makes three changes: one adds real code, one edits it, and one moves and removes files.
func (r *Repo) commitEditsOfGoSource() {
	r.Commit("README.md", "# Some of Go\n")
	r.WriteGoSource(100_000)
	r.Commit()

	files := strings.Fields(r.Git("ls-files", "*.go"))
	for _, name := range files {
		text, err := os.ReadFile(filepath.Join(r.Dir, name))
		r.must(err)
		lines := slices.Collect(strings.Lines(string(text)))
		withoutComments := slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "\t//") })
		r.Write(name, strings.ReplaceAll(strings.Join(withoutComments, ""), "err != nil", "nil != err"))
	}
	r.Commit()

	r.Git("mv", files[0], "moved.go")
	r.Git("rm", "--quiet", files[1])
	r.Commit("README.md", "# Less of Go\n")
}
