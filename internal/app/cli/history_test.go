package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

// TestRealHistoryCountsAsGitDoes reviews real commits, one at a time and in long
// ranges, and compares each ledger with git diff --numstat. It reads this
// project's own history, or that of the clones in LENSGATE_TEST_REPOS.
func TestRealHistoryCountsAsGitDoes(t *testing.T) {
	commits, _ := strconv.Atoi(cmp.Or(os.Getenv("LENSGATE_TEST_COMMITS"), "3"))
	for _, dir := range filepath.SplitList(cmp.Or(os.Getenv("LENSGATE_TEST_REPOS"), "../../..")) {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			p := newProject(t, byMarks)
			if p.Dir = dir; !exists(filepath.Join(dir, ".git")) {
				t.Skip("NOT A GIT CLONE: " + dir)
			}
			ids := strings.Fields(p.Git("rev-list", "--first-parent", "--max-count", strconv.Itoa(commits+1), "HEAD"))
			diffs, files, largest := 0, 0, 0
			compare := func(base, head string) {
				o := p.run("--store", t.TempDir(), "review", "--range", base+"..."+head, "--profile", "quick", "--format", "json")
				if o.exit > exitHeld {
					t.Fatalf("%s...%s: exit %d\n%s", base, head, o.exit, o.stderr)
				}
				r := decode(t, o.stdout)
				assert.Equal(t, base+"..."+head, numstat(r), p.Git("diff", "--numstat", "-z", base+"..."+head))
				diffs, files, largest = diffs+1, files+len(r.Files), max(largest, len(r.Files))
				for _, f := range r.Findings {
					t.Logf("%.8s: %s %s:%d %s", head, f.Severity, f.File, f.LineStart, f.Title)
				}
			}
			for i := 1; i < len(ids); i++ {
				compare(ids[i], ids[i-1])
				if i%50 == 0 {
					compare(ids[i], ids[0])
				}
			}
			t.Logf("%d diffs, %d files, the largest of %d", diffs, files, largest)
		})
	}
}
