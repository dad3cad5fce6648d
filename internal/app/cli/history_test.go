package cli

import (
	"path/filepath"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/gittest"
)

// TestRealHistoryCountsAsGitDoes reviews real commits, one at a time and in long
// ranges, and compares each ledger with git diff --numstat.
func TestRealHistoryCountsAsGitDoes(t *testing.T) {
	for _, history := range gittest.Histories(t) {
		t.Run(filepath.Base(history.Dir), func(t *testing.T) {
			p := newProject(t, byMarks)
			p.Dir = history.Dir
			ids := history.Commits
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
			assert.Equal(t, "files were compared", files > 0, true)
			t.Logf("%d diffs, %d files, the largest of %d", diffs, files, largest)
		})
	}
}
