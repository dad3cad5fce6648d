package hindsight

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/review/git"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/gittest"
)

// A story is a repository whose commits are two days apart.
type story struct {
	*gittest.Repo
	t   *testing.T
	day int
}

func newStory(t *testing.T) *story {
	t.Parallel()
	s := &story{Repo: gittest.New(t), t: t}
	s.commit("First", "first.go", lines("first", 9))
	return s
}

func (s *story) commit(message string, pairs ...string) string {
	s.day += 2
	s.Env = append(s.Env, fmt.Sprintf("GIT_COMMITTER_DATE=%d +0000", 1_600_000_000+s.day*86400))
	s.Stage(pairs...)
	s.Git("commit", "-q", "--allow-empty", "-m", message)
	return strings.TrimSpace(s.Git("rev-parse", "HEAD"))
}

// cases returns a line for each of up to n defects, and the subjects of the clean commits.
func (s *story) cases(n int) (defects, clean string) {
	ctx := s.t.Context()
	must := func(err error) {
		if err != nil {
			s.t.Fatal(err)
		}
	}
	repo, err := git.Open(ctx, s.Dir, s.Env)
	must(err)
	defer repo.Close()
	h, err := Read(ctx, repo, "HEAD")
	must(err)
	found, err := h.Defects(ctx, n)
	must(err)
	for _, c := range found {
		defects += fmt.Sprintf("%s: %s %v\n", c.Commit.Subject(), c.Basis, c.Lines)
	}
	found, err = h.Clean(ctx, n, found)
	must(err)
	for _, c := range found {
		clean += c.Commit.Subject() + "\n"
	}
	assert.Equal(s.t, "unreadable", fmt.Sprint(h.Unreadable), "[]")
	return defects, clean
}

func lines(name string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "call(%s%d)\n", name, i+1)
	}
	return b.String()
}

func mended(name string, n int) string { return strings.Replace(lines(name, n), name+"3", "mended", 1) }

func TestADefectIsWhereItsCommitHadIt(t *testing.T) {
	s := newStory(t)
	a := s.commit("Add a", "a.go", lines("a", 20))
	s.commit("Add b (#7)", "b.go", lines("b", 9))
	c := s.commit("Add c", "c.go", lines("c", 9))
	s.commit("Add d", "d.go", lines("d", 9))
	e := s.commit("Add e", "e.go", lines("e", 2))
	s.Git("mv", "a.go", "moved.go")
	s.commit("Move a", "moved.go", lines("top", 4)+lines("a", 20))
	s.commit("Count right\n\nFixes: "+a[:9], "moved.go", lines("top", 4)+mended("a", 20))
	s.commit("Check first\n\nA regression from #7.", "b.go", strings.Replace(lines("b", 9), "call(b5)", "check()\ncall(b5)", 1))
	s.commit("Fix a caller\n\nBroken by "+c, "first.go", mended("first", 9))
	s.commit("Fix the count in d", "d.go", mended("d", 9))
	s.Git("rm", "-q", "e.go")
	s.commit("Revert \"Add e\"\n\nThis reverts commit " + e + ".")

	defects, _ := s.cases(9)
	assert.Equal(t, "defects", defects, `Add c: named []
Add b (#7): named [{b.go 4} {b.go 5}]
Add a: named [{a.go 3}]
Add d: blamed [{d.go 3}]
Add e: reverted with no reason [{e.go 1} {e.go 2}]
`)
	defects, _ = s.cases(1)
	assert.Equal(t, "the first", defects, "Add c: named []\n")
}

func TestWhatMakesNoDefect(t *testing.T) {
	s := newStory(t)
	root := strings.TrimSpace(s.Git("rev-parse", "HEAD"))
	a := s.commit("Add a", "a.go", "// Old.\n"+lines("a", 9), "a_test.go", lines("t", 9), "docs/a.go", lines("d", 9))
	huge := s.commit("Add much", "huge.go", lines("h", 900))
	s.Git("checkout", "-q", "-b", "side")
	side := s.commit("Add on the side", "side.go", lines("s", 9))
	s.Git("checkout", "-q", "main")
	s.commit("Not after it\n\nFixes: "+side, "other.go", lines("o", 1))
	s.Git("merge", "-q", "--no-ff", "side", "-m", "Merge side")
	merge := strings.TrimSpace(s.Git("rev-parse", "HEAD"))

	s.commit("Only a test\n\nFixes: "+a, "a_test.go", mended("t", 9))
	s.commit("Only the manual\n\nFixes: "+a, "docs/a.go", mended("d", 9), "README.md", "Words.\n")
	s.commit("Only a remark\n\nFixes: "+a, "a.go", "// New.\n"+lines("a", 9))
	s.commit("Only layout\n\nFixes: "+a, "a.go", "// New.\n"+strings.ReplaceAll(lines("a", 9), "(", "( "))
	s.commit("Fix the count in a", "a.go", "// New.\n"+strings.ReplaceAll(mended("a", 9), "(", "( ")) // blames the layout
	s.commit("Of the first commit\n\nFixes: "+root, "first.go", mended("first", 9))
	s.commit("Of a huge one\n\nFixes: "+huge, "huge.go", mended("h", 900))
	s.commit("Of a merge\n\nFixes: "+merge, "side.go", mended("s", 9))
	defects, _ := s.cases(9)
	assert.Equal(t, "defects", defects, "")
}

func TestACleanCommitHasStoodUntouched(t *testing.T) {
	s := newStory(t)
	s.commit("Kept", "kept.go", lines("k", 9))
	s.commit("Edited", "edited.go", lines("e", 9))
	s.commit("Deleted", "deleted.go", lines("d", 9))
	s.commit("Guarded", "guarded.go", lines("g", 9))
	mentioned := s.commit("Mentioned", "mentioned.go", lines("m", 9))
	s.commit("Tiny", "tiny.go", lines("t", 2))
	s.commit("Tests", "kept_test.go", lines("t", 9))
	s.day += 2 * CleanDays
	s.commit("Recent", "recent.go", lines("r", 9))
	s.Git("rm", "-q", "deleted.go")
	s.commit("Go on, as in "+mentioned, "edited.go", mended("e", 9), "kept.go", lines("top", 3)+lines("k", 9))
	s.commit("Fix the missing check", "guarded.go", strings.Replace(lines("g", 9), "call(g5)", "check()\ncall(g5)", 1))
	_, clean := s.cases(9)
	assert.Equal(t, "clean", clean, "Kept\n")
}
