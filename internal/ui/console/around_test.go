package console

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
)

// run is a subtest in the same browser, at its usual size.
func (b *browser) run(t *testing.T, name string, test func(t *testing.T)) {
	t.Run(name, func(subtest *testing.T) {
		b.t = subtest
		defer func() { b.t, b.hasSkipped = t, b.hasSkipped || subtest.Skipped() }()
		b.do(chromedp.EmulateViewport(1200, 800))
		test(subtest)
	})
	if b.hasGivenUp {
		t.Fatal("the remaining subtests were not run, since each might wait as long")
	}
}

// until waits for a script to give a value.
func (b *browser) until(script, want string) {
	b.t.Helper()
	await(b.t, fmt.Sprintf("%s to give %q", script, want), func() bool { return b.eval(script) == want }, func() string {
		b.hasGivenUp = true
		return fmt.Sprintf("It gives %q. Notices: %s", b.eval(script), b.text("#notices"))
	})
}

// inSight waits until the first thing that matches is on screen, with nothing over it.
func (b *browser) inSight(selector string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`{const e = document.querySelector(%q), r = e.getBoundingClientRect();
		e.contains(document.elementFromPoint(r.x + r.width/2, r.y + Math.min(r.height/2, 12)))}`, selector), "true")
}

// lights waits until exactly these rows are highlighted, and the first is on screen.
func (b *browser) lights(code ...string) {
	b.t.Helper()
	b.until(`[...document.querySelectorAll(".row.lit code")].map(e => e.textContent.trim()).join("|")`, strings.Join(code, "|"))
	b.inSight(".row.lit")
}

// isAt waits until the keys act on a hunk of some file.
func (b *browser) isAt(file string) {
	b.t.Helper()
	b.until(`document.querySelector(".hunk.current").dataset.file`, file)
}

func (b *browser) counts(selector string, n int) {
	b.t.Helper()
	b.until(fmt.Sprintf(`document.querySelectorAll(%q).length`, selector), fmt.Sprint(n))
}

// numbered returns the lines "row 1" to "row n", with some of them replaced.
func numbered(n int, replaced map[int]string) string {
	var text strings.Builder
	for i := 1; i <= n; i++ {
		line, isReplaced := replaced[i]
		if !isReplaced {
			line = fmt.Sprint("row ", i)
		}
		text.WriteString(line + "\n")
	}
	return text.String()
}

// inBase commits files on main, and merges that into the branch.
func (s *site) inBase(files ...string) {
	s.Git("checkout", "-q", "main")
	s.Commit(files...)
	s.Git("checkout", "-q", "topic")
	s.Git("merge", "-q", "--no-edit", "main")
}

const tokenInBase = "ghp_" + "Qw73nMb5Vc1XzL9kJ4hG8fD2sA6pO0iU3yTr"

// longChange has some 60 steps. Near the end are a blocker, a thread, and a file with two hunks.
func longChange(t *testing.T) *site {
	s := newSite(t, "")
	before := map[int]string{20: "token = '" + tokenInBase + "'", 40: "the price is ten pounds", 41: "dropped line"}
	outside := filepath.Join(t.TempDir(), "outside")
	s.must(os.WriteFile(outside, []byte("not for the page\n"), 0o666))
	s.must(os.Symlink(outside, filepath.Join(s.Dir, "link")))
	s.inBase("z/long.txt", numbered(120, before), "untouched.txt", numbered(30, nil), ".gitignore", "private.txt\n")
	for i := range 55 {
		s.Write(fmt.Sprintf("notes/n%02d.txt", i), numbered(6, nil))
	}
	before[40], before[90] = "the price is twelve pounds", "late // BUG correctness critical: Far down"
	s.Commit("z/long.txt", strings.Replace(numbered(120, before), "dropped line\n", "", 1))
	s.Write("private.txt", "not for the page\n")

	s.hosted("author").answer(func(c *modeltest.Call) {
		if c.Lens == "correctness" && strings.Contains(c.Prompt, "Far down") {
			caller := `"findings":[{"severity":"medium","category":"correctness","file":"untouched.txt","line_start":14,"line_end":15,` +
				`"title":"A caller is left behind","detail":"Scripted.","evidence":"row 14"},`
			c.Reply(strings.Replace(modeltest.ByMarks(c.Lens, c.Prompt), `"findings":[`, caller, 1))
		}
	})
	s.hub.Remark(object{"path": "z/long.txt", "line": 40, "diff_hunk": "@@ -40 +40 @@\n+the price is twelve pounds", "body": "Why twelve?"})
	s.hub.Remark(object{"path": "pay.go", "line": 3, "diff_hunk": payHunk, "body": "Settled long ago", "resolved": true})
	s.serve().review()
	return s
}

const farDown = "late // BUG correctness critical: Far down"

func TestGettingAroundALongChange(t *testing.T) {
	t.Parallel()
	s := longChange(t)
	b := newBrowser(t)
	changes := s.url + "changes?"

	b.run(t, "a blocker past the first page is one link away", func(t *testing.T) {
		b.open(s.url + "reviews")
		b.click(".finding a[href*=finding]")
		b.lights(farDown)
		b.inSight(".finding.lit")
		b.inSight("#side-findings [aria-current]")
		b.inSight("#side-files [aria-current]")
		assert.Contains(t, b.text("#side-files [aria-current]"), "long.txt")
		b.inert()
		b.shoot("blocker")
	})

	b.run(t, "keys go round the findings and the threads", func(*testing.T) {
		b.open(changes + "from=0")
		b.keys("n")
		b.lights(farDown)
		b.keys("nn")
		b.lights("row 14", "row 15")
		b.sees("#excerpt", "untouched.txt", "row 9")
		b.inSight(".finding.lit")
		b.shoot("outside")
		b.keys("p")
		b.sees(".finding.lit", "Crash")
		b.counts("#excerpt", 0)
		b.keys("t")
		b.lights("the price is twelve pounds")
		b.sees(".thread.lit", "Why twelve?")
		b.counts("#side-threads [aria-current] .new", 0)
		b.keys("t")
		b.sees(".thread.lit", "resolved", "Settled long ago")
		b.eval(`history.back()`)
		b.lights("the price is twelve pounds")
		b.keys("?")
		b.sees("#help", "Next and previous finding")
		b.shoot("help")
		b.keys("?")
		b.counts("dialog[open]", 0)
	})

	b.run(t, "a link names lines of either side", func(*testing.T) {
		b.open(changes + "file=z/long.txt&line=40&end=41&side=old")
		b.lights("the price is ten pounds", "dropped line")
		b.open(changes + "file=z/long.txt&line=60&end=61")
		b.lights("row 61", "row 62")
		b.open(changes + "file=go.sum&line=1")
		b.lights("x")
		b.open(changes + "finding=nothing")
		b.sees("#notices", "is not open on this version")
	})

	b.run(t, "no link leads out of the repository, or to an ignored file", func(*testing.T) {
		for file, why := range map[string]string{"link": "symbolic link", "private.txt": "not a file of", "../x": "not a file of", ".git/config": "not a file of"} {
			b.open(changes + "line=1&file=" + file)
			b.sees("#notices", why)
			b.counts("#excerpt", 0)
		}
	})

	b.run(t, "context expands, with its secrets masked", func(t *testing.T) {
		b.open(changes + "file=z/long.txt")
		b.isAt("z/long.txt")
		b.keys("e")
		b.sees(".current", "row 17", "row 64", "token = '[MASKED-SECRET]'")
		assert.Lacks(t, b.text(".current"), "row 16", "row 65", tokenInBase)
		assert.Equal(t, "numbers", b.text(`.current [data-old="64"]`), "64\n63\nrow 64")
		b.click(".current .gap:last-child [data-all]")
		b.sees(".current", "row 86")
		assert.Lacks(t, b.text(".current"), "row 87")
		b.keys("je")
		b.sees(".current", "row 113")
		b.keys("e")
		b.sees(".current", "row 120")
		b.counts(".current .gap:last-child", 0)
	})

	b.run(t, "a split view has changed words side by side, and keeps the place", func(*testing.T) {
		b.open(changes + "file=z/long.txt&line=40")
		b.sees(".current mark", "ten\ntwelve")
		b.keys("d")
		b.sees(".current .pair:has(mark)", "the price is ten pounds\n40\nthe price is twelve pounds")
		b.sees(".current .pair:has(.blank)", "dropped line")
		b.inSight(".current .thread")
		b.lights("the price is twelve pounds")
		b.keys("e")
		b.sees(".current", "row 17")
		b.shoot("split")
		b.do(chromedp.EmulateViewport(375, 800))
		b.inert()
		b.keys("d")
		b.counts(".pair", 0)
		b.sees(".current", "row 17", "row 64")
	})

	b.run(t, "keys work outside focus mode, and the place is kept", func(t *testing.T) {
		b.open(changes + "file=notes/n40.txt")
		b.isAt("notes/n40.txt")
		b.keys("v]jk")
		b.isAt("notes/n42.txt")
		b.sees("#tally", "1 read of")
		b.counts(`#side [data-unread="0"]`, 1)
		assert.Equal(t, "a read row's opacity", b.eval(`getComputedStyle(document.querySelector(".read .row")).opacity`), "1")
		isBack := func() {
			t.Helper()
			b.isAt("notes/n42.txt")
			b.inSight(".current .row")
		}
		b.do(chromedp.Reload())
		isBack()
		b.eval(`document.querySelector("nav a[href=regions]").click()`) // The mouse would scroll first.
		b.sees("h1", "Regions")
		b.click(`nav a[href=changes]`)
		isBack()
		b.keys("f")
		b.counts("#progress", 1)
		isBack()
		b.keys("]")
		b.isAt("notes/n43.txt")
		b.keys("[f")
		b.counts("#tally", 1)
		isBack()
	})

	b.run(t, "the list filters its files, and is a drawer on a phone", func(t *testing.T) {
		b.open(changes + "from=0")
		b.do(chromedp.EmulateViewport(375, 800))
		b.keys("/")
		b.inSight("#filter")
		b.keys("n33")
		b.until(`document.querySelectorAll("#side-files a:not([hidden])").length`, "1")
		b.shoot("drawer")
		b.keys(kb.Enter)
		b.inSight(`[data-file="notes/n33.txt"] .row`)
		assert.Equal(t, "the drawer", b.text("#side"), "")
		b.inert()
	})

	b.run(t, "a region opens on its own files", func(t *testing.T) {
		s.declare("- {title: Long, files: z}")
		b.open(changes + "region=long")
		b.inSight(`[data-file="z/long.txt"] .row`)
		b.sees("#side", "Far down", "Why twelve?", "2 findings outside this region")
		assert.Lacks(t, b.text("main"), "Settled long ago", "Crash", "n01.txt")
		b.open(changes + "region=long&file=pay.go&line=1")
		b.lights("package shop")
	})
}

func TestWhatIsSaidReachesItsLineWithoutAReload(t *testing.T) {
	t.Parallel()
	s := newSite(t, "").hosted("author").serve()
	b := newBrowser(t)
	b.open(s.url + "changes?file=pay.go&line=3")
	b.lights("func Pay() int { return Total(nil, 2) }")
	s.review()
	b.sees(`[data-file="till.go"] .finding`, "Crash")
	b.sees("#side-findings", "Crash")
	b.lights("func Pay() int { return Total(nil, 2) }")

	// It waits for a remark that is being written.
	b.click(`[data-file="pay.go"] [data-new="1"] button`)
	b.counts(".composer", 1)
	s.hub.Remark(object{"path": "pay.go", "line": 3, "diff_hunk": payHunk, "body": "Why?"})
	b.sees("#notices", "New remark")
	b.keep("Half written")
	b.sees(".code .thread", "Why?")
	b.sees(".code .draft", "Half written")
}

func TestEveryChangeHasAStepAndAMarkOfItsOwn(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	twice := func(middle string) string {
		twin := "a\nb\nc\n" + middle + "\nd\ne\nf\n"
		return twin + numbered(9, nil) + twin
	}
	s.inBase("twins.txt", twice("old"), "run.sh", "true\n")
	s.Git("mv", "idle.txt", "moved.txt")
	s.must(os.Chmod(filepath.Join(s.Dir, "run.sh"), 0o755))
	s.Commit("twins.txt", twice("new"), "empty.txt", "", "logo.png", "\x89PNG\x00\x01")
	s.hosted("author").hub.Remark(object{"path": "twins.txt", "line": 20, "diff_hunk": "@@ -17 +17 @@\n+new", "body": "On the second"})
	b := newBrowser(t)
	b.open(s.serve().url + "changes")
	b.sees("#steps", "renamed from idle.txt", "its mode changed from 100644 to 100755", "an empty file, added", "a binary file, added")
	b.sees("#tally", "0 read of 10 hunks")
	b.counts(".thread", 1)
	b.sees(`[data-file="twins.txt"][data-line="17"] .thread`, "On the second")
	b.click(`[data-file="twins.txt"] [data-mark]`)
	b.counts(".read", 1)
	b.click(`[data-file="moved.txt"] [data-mark]`)
	b.counts(".read", 2)
	b.open(s.url + "changes?file=moved.txt")
	b.sees("#tally", "2 read of 10 hunks")
	b.sees(".read .name", "twins.txt:1-7\nmoved.txt")
	b.shoot("bare")
}
