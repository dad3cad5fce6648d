package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/gittest"
	"github.com/lensgate/lensgate/internal/ui/render"
)

func (p *project) regions(args ...string) (l render.Regions) {
	p.t.Helper()
	if err := json.Unmarshal([]byte(p.want(0, append([]string{"regions", "--format", "json"}, args...)...).stdout), &l); err != nil {
		p.t.Fatal(err)
	}
	return l
}

func rows(l render.Regions) string {
	var b strings.Builder
	for _, r := range l.Regions {
		if r.Provenance == "commit" {
			r.ID = r.Title
		}
		fmt.Fprintln(&b, strings.Repeat(" ", r.Depth)+strings.TrimSpace(r.ID+" "+r.Provenance), r.Files)
	}
	return b.String()
}

// work commits pairs with a message.
func (p *project) work(message string, pairs ...string) {
	p.Stage(pairs...)
	p.Git("commit", "-q", "-m", message)
}

// child cuts a branch from topic, lets do work on it, and comes back.
func (p *project) child(name string, do func()) {
	p.Git("checkout", "-q", "-b", name, "topic")
	do()
	p.Git("checkout", "-q", "topic")
}

// everyKindOfUnit makes a branch with a unit from each source.
func everyKindOfUnit(p *project) {
	p.branch("base.txt", "base\n")
	p.child("retry", func() {
		p.work("Add retries", "src/retry/a.txt", code("a", 6), "shared.txt", code("retry", 5))
		p.work("Address review comments", "src/retry/b.txt", "b\n")
	})
	p.Git("merge", "-q", "--no-ff", "retry", "-m", "Merge pull request #12 from team/retry\n\nRetry failed calls")
	p.Git("branch", "-D", "retry")
	p.work("Try an idea (#13)", "idea.txt", "first\n")
	p.child("parser", func() {
		p.work("Start a parser", "parser.txt", "p\n")
		p.work("Finish it", "parser.txt", "p\nq\n")
	})
	p.Git("merge", "-q", "--squash", "parser")
	p.work("Add the parser")
	p.Git("tag", "-a", "-m", "Accepted", "accept/the-parser", "parser")
	p.child("forward", func() {
		p.work("Replace the idea", "idea.txt", "second\n")
		p.work("Add a line", "shared.txt", code("retry", 5)+"forward\n")
	})
	p.Git("merge", "-q", "--ff-only", "forward")
	p.Git("checkout", "-q", "main")
	p.work("Upstream work", "upstream.txt", "u\n")
	p.Git("checkout", "-q", "topic")
	p.Git("merge", "-q", "main", "-m", "Merge branch 'main' into topic")
	p.work("ABC-7: one", "docs/one.md", "1\n")
	p.Git("rm", "-q", "base.txt")
	p.work("Tidy up")
	p.work("ABC-7: two", "docs/two.md", "2\n")
	p.child("open", func() { p.work("Not yet", "open.txt", "o\n") })
	p.child("given-up", func() { p.work("Never", "never.txt", "n\n") })
	p.want(0, "close", "--change", "given-up")
}

func TestProvenanceRecoversEachKindOfUnit(t *testing.T) {
	p := newProject(t, byMarks)
	everyKindOfUnit(p)
	l := p.regions("--provenance")
	assert.Equal(t, "units", rows(l), `pr-12 merge [shared.txt src/retry/a.txt src/retry/b.txt]
the-parser tag [parser.txt]
forward branch [idea.txt]
abc-7 subject [docs/one.md docs/two.md]
Tidy up commit [base.txt]
`)
	assert.Equal(t, "commits", *l.Commits, render.CommitCounts{Total: 11, Own: 10, UpstreamMerges: 1})
	assert.Equal(t, "areas", fmt.Sprint(l.Areas), "[{(root) 4} {docs 2} {src/retry 2}]")
	assert.Equal(t, "runs", fmt.Sprint(l.Regions[2].Shared, l.Regions[2].Runs), "[shared.txt] [{idea.txt 1 1 } {shared.txt 6 6 }]")
	assert.Contains(t, fmt.Sprint(l.Notes), "1 merge(s) from upstream", "1 unit(s) are superseded", "1 branch(es) cut from this one are still open: open]")

	assert.Equal(t, "levels", rows(p.regions("--provenance", "--depth", "all", "--offset", "1", "--limit", "8")), ` pr-12/round-1 round [shared.txt src/retry/a.txt]
  Add retries commit [shared.txt src/retry/a.txt]
 pr-12/round-2 round [src/retry/b.txt]
  Address review comments commit [src/retry/b.txt]
the-parser tag [parser.txt]
 the-parser/round-1 round []
  Start a parser commit []
  Finish it commit []
`)
	page := p.regions("--provenance", "--limit", "2")
	assert.Equal(t, "page", fmt.Sprint(page.Total, page.Shown, page.Truncated), "5 2 true")
	assert.Contains(t, p.want(0, "regions", "--provenance", "--region", "#13").stdout, "pr-13 is superseded", "belong to: forward")
	assert.Equal(t, "an area", rows(p.regions("--provenance", "--region", "src/retry")), "src/retry area [src/retry/a.txt src/retry/b.txt]\n")
	p.refused([]string{"regions", "--provenance", "--region", "nothing"}, "no unit or area")
	p.refused([]string{"regions", "--provenance", "--staged"}, "--range")
	p.refused([]string{"regions", "--provenance", "--range", "gone...HEAD"}, `"gone" is not a commit`)
}

func TestMergedChildrenAreTheRegionsUntilAWalkthroughIsFiled(t *testing.T) {
	p := newProject(t, byMarks)
	everyKindOfUnit(p)
	l := p.regions()
	assert.Equal(t, "regions", rows(l), "pr-12 [shared.txt src/retry/a.txt src/retry/b.txt]\nthe-parser [parser.txt]\nforward [idea.txt]\nother-changes [base.txt docs/one.md docs/two.md]\n")
	assert.Contains(t, fmt.Sprint(l.Notes), "still open: open")
	r := p.regions("--region", "pr-12", "--name", "Retries", "--owner", "the platform team").Regions[0]
	assert.Equal(t, "marks", r.Title+", "+r.Owner+r.OwnerBy, "Retries, the platform team")
	p.refused([]string{"regions", "--region", "pr-12", "--sign-off"}, "cannot be signed off")
	assert.Equal(t, "review", ledger(p.push(exitPass, append(topic, "--region", "forward")...)), "idea.txt reviewed")

	p.stdin = "- {title: All, files: .}"
	assert.Equal(t, "source", p.regions("--declare", "-").Source, "walkthrough")
}

func TestInheritedCommitsAreCountedAndNotCarved(t *testing.T) {
	p := newProject(t, byMarks)
	p.Commit()
	p.Git("checkout", "-q", "-b", "parent")
	p.work("Theirs", "theirs.txt", "t\n")
	p.Git("checkout", "-q", "-b", "topic")
	p.work("Ours", "ours.txt", "o\n")
	p.Git("checkout", "-q", "parent")
	p.work("More of theirs", "more.txt", "t\n")
	p.Git("checkout", "-q", "topic")
	p.Git("merge", "-q", "--no-edit", "parent")
	l := p.regions("--provenance")
	assert.Equal(t, "units", rows(l), "inherited inherited [more.txt theirs.txt]\nOurs commit [ours.txt]\n")
	assert.Equal(t, "commits", *l.Commits, render.CommitCounts{Total: 4, Own: 1, Inherited: 2, UpstreamMerges: 1})
	assert.Equal(t, "no child was merged", p.regions().Source, "none")
}

func TestAReviewByRegionKeepsThemApartAndThenLooksAcross(t *testing.T) {
	p := newProject(t, byMarks).branch()
	p.Commit("a.txt", "x // BUG tests medium: In the docs\n", "m.txt", "m\n", "z.txt", "x // BUG tests low: In the core\n")
	p.stdin = "- {title: Core, tier: core, files: z.txt, summary: Makes retries safe.}\n- {title: Words, tier: generated, files: a.txt}"
	p.regions("--declare", "-")
	args := append(slices.Clone(topic), "--lens", "tests")
	r := p.push(exitPass, append(args, "--by-region")...)
	calls := p.server.Calls()
	assert.Equal(t, "calls", fmt.Sprint(r.Plan.Batches[0].Files, r.Plan.Batches[1].Files, r.Plan.Batches[2].Files, calls[3].Lens), "[z.txt] [a.txt] [m.txt]synthesis")
	assert.Contains(t, calls[0].Prompt, "Region: Core", "Makes retries safe.")
	assert.Lacks(t, calls[1].Prompt, "Makes retries safe.")
	for _, format := range []string{"text", "markdown"} {
		core, words, _ := strings.Cut(p.want(0, "show", "--format", format).stdout, "Words (words)")
		assert.Contains(t, core, "Core (core)", "In the core")
		assert.Contains(t, words, "In the docs")
	}
	one := p.push(exitPass, append(args, "--region", "core")...)
	assert.Equal(t, "one region", fmt.Sprint(ledger(one), one.Scope.LeftOut, one.Findings[0].Region), "z.txt reused[a.txt m.txt]core")
}

// TestACarveOfRealHistoryAddsUp takes LENSGATE_TEST_CARVE=DIR:BASE:HEAD.
func TestACarveOfRealHistoryAddsUp(t *testing.T) {
	given := strings.Split(os.Getenv("LENSGATE_TEST_CARVE"), ":")
	if len(given) != 3 {
		t.Skip("set LENSGATE_TEST_CARVE to DIR:BASE:HEAD")
	}
	p := newProject(t, byMarks)
	p.Git("clone", "--quiet", "--shared", "--no-checkout", given[0], "clone")
	p.Dir, p.Env = filepath.Join(p.Dir, "clone"), append(p.Env, gittest.Identity()...)
	base, head := given[1], given[2]
	start := time.Now()
	l := p.regions("--provenance", "--range", base+"..."+head)
	carve := time.Since(start)

	files, lines := 0, l.Unattributed
	for _, r := range l.Regions {
		files, lines = files+len(r.Files), lines+r.Lines
	}
	rows := strings.Split(strings.TrimSpace(p.Git("diff", "--numstat", base, head)), "\n")
	added := 0
	for _, row := range rows {
		n, _ := strconv.Atoi(strings.Fields(row)[0])
		added += n
	}
	assert.Equal(t, "files, added lines and commits", fmt.Sprintln(files, lines, l.Commits.Total), fmt.Sprint(len(rows), added)+" "+p.Git("rev-list", "--count", base+".."+head))

	start = time.Now()
	p.Git("log", "--numstat", base+".."+head)
	log, start := time.Since(start), time.Now()
	for file := range strings.SplitSeq(p.Git("diff", "-z", "--name-only", "--diff-filter=d", base, head), "\x00") {
		_ = exec.Command("git", "-C", p.Dir, "blame", base+".."+head, "--", file).Run()
	}
	t.Logf("%d files, %d added lines (%d of no unit), %+v, %d units: %.1f times git log --numstat, %.2f times git blame of each file",
		files, lines, l.Unattributed, *l.Commits, l.Total, float64(carve)/float64(log), float64(carve)/float64(time.Since(start)))
}
