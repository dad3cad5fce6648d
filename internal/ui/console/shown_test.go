package console

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/report"
)

// highlighted returns the rows of a stored page that the link last followed has marked.
func (b *browser) highlighted() string {
	return b.eval(`[...document.querySelectorAll(".row")].filter(e => getComputedStyle(e).boxShadow != "none")
		.map(e => e.querySelector("code").textContent).join("\n")`)
}

// openStored opens the page that lensgate show would print for a report now.
func (b *browser) openStored(s *site, r *report.Report) {
	page, err := s.desk.PresentHTML(s.t.Context(), r)
	s.must(err)
	file := filepath.Join(s.t.TempDir(), "report.html")
	s.must(os.WriteFile(file, page, 0o666))
	b.open("file://" + file)
}

func TestAllTheWorkIsShownAndNamedUntilTheReaderSwitches(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	s.unnamed = true
	s.Write("idle.txt", "edited\n", "untracked.txt", "new\n")
	b := newBrowser(t)
	b.open(s.serve().url)
	b.sees("#showing", "All your work: the work tree at commit", "1 commit since")
	b.sees(".tiles", "7 files")

	b.eval(`document.querySelector("#choice").focus()`)
	b.keys("U")
	b.sees("#showing", "Unstaged only")
	b.sees(".tiles", "1 file\n")
	b.open(s.url + "changes")
	assert.Lacks(t, b.text("main"), "till.go")
	b.eval(`document.querySelector("#choice").focus()`)
	b.keys(kb.Home)
	b.sees("main", "till.go", "untracked.txt")

	head := s.Commit()
	b.open(s.url)
	b.sees("#showing", "All your work: commit "+head[:7])
	b.sees(".tiles", "7 files")

	b.eval(`document.querySelector("#choice").focus()`)
	b.keys("S")
	b.sees("#state", "No changes")
	b.sees(".gate h2", "nothing to decide")

	s.Git("checkout", "-q", "main")
	b.sees("#outdated", "main is checked out now")
	b.sees("#state", "Gate unknown")
	b.sees(".gate h2", "not known")
}

func TestAStoredPageHasThePresentGateAndLinksToLines(t *testing.T) {
	t.Parallel()
	s := newSite(t, "").serve()
	s.declare("- {title: Paying, files: pay.go, snippets: [{file: pay.go, line_start: 3, line_end: 3, note: the call}]}")
	r := s.review()
	b := newBrowser(t)
	b.openStored(s, r)
	b.sees("#provenance", "commit "+r.Change.Head[:7], r.StartedAt.UTC().Format("2 Jan 2006, 15:04"))
	b.sees("h1", "Needs work: 1 finding, 1 blocking")
	assert.Equal(t, "highlighted at first", b.highlighted(), "")
	b.click(".gate a")
	assert.Equal(t, "the blocker's line", b.highlighted(), "\treturn prices[0] + tax // BUG correctness high: Crash "+hostile)
	b.click("#regions + details summary")
	b.click("#regions + details p a")
	assert.Equal(t, "the snippet's line", b.highlighted(), "func Pay() int { return Total(nil, 2) }")

	_, err := s.desk.Engine().Waive(t.Context(), r.Findings[0].ID, "Ann", "it is a sample", time.Time{})
	s.must(err)
	b.openStored(s, r)
	b.sees(".gate", "The gate passes", "For commit "+r.Change.Head[:7])
	b.sees(".finding", "Waived by Ann: it is a sample")

	later := s.Commit("after.txt", "after\n")
	b.openStored(s, r)
	b.sees(".gate", "The gate holds", "For commit "+later[:7], "--range main...HEAD")
	b.sees("#provenance", "commit "+r.Change.Head[:7])

	s.Git("checkout", "-q", "main")
	s.Git("branch", "-q", "-D", "topic")
	b.openStored(s, r)
	b.sees(".gate", "The gate held", "The present gate is not known")
}

func TestAReviewByTheRulesAloneIsNeverCalledClean(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	s.Env = append(s.Env, "OPENAI_BASE_URL=", "LENSGATE_MODEL=")
	b := newBrowser(t)
	b.open(s.serve().url + "reviews")
	b.click(startReview)
	b.sees("#run .skipped", "Review issues")
	check := func() {
		b.sees(".gate h2", "no model read this change")
		b.sees("#no-model", "OPENAI_API_KEY")
		assert.Equal(t, "good news", b.text(".good"), "")
		assert.Lacks(t, strings.ToLower(b.text("body")), "clean")
	}
	check()
	b.shoot("no-model")
	b.open(s.url)
	check()
	state, err := s.desk.Engine().Journal.Load(t.Context())
	s.must(err)
	b.openStored(s, state.Latest())
	check()
}

func TestRegionsComeFromMergesOrFromTheDescription(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	s.unnamed = true
	s.Git("checkout", "-q", "-b", "tweak")
	s.Commit("pay.go", "package shop\n\nfunc Pay() int { return Total(nil, 2) }\nvar tweak = 1\n")
	s.Git("checkout", "-q", "topic")
	s.Git("merge", "-q", "--no-ff", "--no-edit", "tweak")
	s.Write("idle.txt", "uncommitted\n")
	s.hosted("ann").serve().review()
	b := newBrowser(t)
	b.open(s.url + "regions")
	b.sees(".region", "2 commits · 1 line written · 1 shared file", "pay.go:4")
	assert.Lacks(t, b.text("main"), "0 files")
	b.sees(".subjects", strings.TrimSpace(s.Git("log", "-1", "--format=%s", "tweak")))
	b.sees(".region-files", "till.go +2 −2")
	assert.Equal(t, "the link", b.eval(`document.querySelector(".region h2 a").search`), "?file=pay.go&line=4&end=4&side=new")
	b.shoot("regions-merged")

	s.hub.SetPull(pullNumber, object{"body": "Adds tax.\n\n```lensgate\ngroups:\n- title: The till\n  files: [till.go]\n" +
		"  snippets: [{file: till.go, line_start: 3, line_end: 4}]\n```\n"})
	b.sees("main", "pull request's description", "The till", "till.go:3-4")
	b.sees(".region .plain", "Crash")
	b.inert()
	b.click(".region h2 a")
	b.sees("main", "Only the region The till")
}
