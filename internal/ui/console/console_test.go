package console

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/lensgate/lensgate/internal/app"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

func TestOnlyItsOwnPagesAreAnswered(t *testing.T) {
	s := newSite(t, "tests: {unit: 'true'}").serve()
	address, _ := url.Parse(s.url)
	own := "http://" + address.Host
	agents, _ := os.ReadFile(addressFile(s.desk))
	for _, c := range []struct {
		method, url, host, origin string
		status                    int
	}{
		{"GET", s.url, "", "", 200},
		{"GET", s.url, "localhost:" + address.Port(), "", 200},
		{"GET", own + "/", "", "", 401},
		{"GET", own + "/wrong/changes", "", "", 401},
		{"GET", s.url, "rebound.example:" + address.Port(), "", 403},
		{"GET", s.url, "", "http://127.0.0.1:1", 403},
		{"POST", s.url + "refresh", "", "", 403},
		{"POST", s.url + "refresh", "", "null", 403},
		{"POST", s.url + "refresh", "", own, 200},
		{"GET", s.url + "refresh", "", "", 405},
		{"POST", s.url + "test?name=echo&command=echo", "", own, 409},
		{"POST", s.url + "mark?set=read&on=1&id=../x", "", own, 409},
		{"POST", strings.Replace(string(agents), "/outline", "/send", 1), "", own, 401},
	} {
		request, _ := http.NewRequest(c.method, c.url, nil)
		if request.Host = c.host; c.origin != "" {
			request.Header.Set("Origin", c.origin)
		}
		response, err := http.DefaultClient.Do(request)
		s.must(err)
		_ = response.Body.Close()
		assert.Equal(t, fmt.Sprint(c), response.StatusCode, c.status)
	}
}

func TestTheReportIsOneInertFile(t *testing.T) {
	t.Parallel()
	const secret = "ghp_" + "Zx81kPq0Lm5TnB7vC3dF9gH2jK4wR6yU0aSe"
	s := newSite(t, "")
	s.Commit("key.py", "token = '"+secret+"'\n")
	s.serve().declare("- {title: 'Core " + hostile + "', files: till.go}")
	page, err := app.HTML(t.Context(), s.review(), s.target())
	s.must(err)
	assert.Lacks(t, string(page), secret)
	file := filepath.Join(t.TempDir(), "report.html")
	s.must(os.WriteFile(file, page, 0o666))

	b := newBrowser(t)
	b.open("file://" + file)
	b.sees("main", "The gate holds", "Crash "+hostile, hostileName, "Core "+hostile, "[MASKED-SECRET]", "2 calls", "was:       func Total(prices []int) int")
	b.sees(".ledger tr", "go.sum\t+1 −0\tskipped", "pay.go\t+3 −0\treviewed")
	assert.Equal(t, "order", b.eval(`[...document.querySelectorAll(".hunk .name")].slice(0, 3).map(e => e.firstChild.data).join()`), "till.go,pay.go,pay_test.go")
	assert.Equal(t, "the finding's line", b.eval(`document.querySelector(".code .said").previousSibling.querySelector("i.k").innerText`), "return")
	b.inert()
	b.shoot("report")
	b.keys(strings.Repeat(kb.Tab, 6) + kb.Enter)
	assert.Contains(t, b.highlighted(), "[MASKED-SECRET]")
	b.do(chromedp.EmulateViewport(375, 800))
	b.inert()
	b.shoot("report-phone")
	assert.Equal(t, "requests", len(b.requests), 1)
}

func TestARegionScopesTheChanges(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	s.Commit("pay.go", "package shop\n\nfunc Pay() int { return Total(nil, 2) }\n\nvar later = 1\n")
	text := "- {title: Paying, files: pay.go, summary: '**Why** ![a cat](https://images.example/cat.png) " + hostile + "'}\n"
	for i := range 13 {
		text += fmt.Sprintf("- {title: Filler %d, files: none}\n", i)
	}
	s.serve().declare(text)
	b := newBrowser(t)
	b.open(s.url + "regions")
	b.sees("main", "Why [image: a cat] "+hostile, "Filler 10", "2 other regions", "Other changes")
	assert.Lacks(t, b.text("h2"), "Filler 11")
	b.inert()
	b.shoot("regions")
	b.click(".region a")
	b.sees(".banner", "Only the region Paying is shown: 1 of 5 files")
	assert.Equal(t, "hunks", b.text(".name"), "pay.go:1-5")
	assert.Equal(t, "runs", len(strings.Fields(b.text(".unit"))), 2)
	b.click("[data-do=gutter]")
	b.sees("[aria-pressed=false]", "2 units")
	assert.Equal(t, "runs, put away", b.text(".unit"), "")

	b.open(s.url + "changes?region=" + url.QueryEscape(hostile))
	b.sees("main", "has gone", "till.go", "by ", "Open 1 generated file")
	b.sees("#side", hostileName, "go.sum")
	b.inert()
}

func TestAChangeThatMovesReplacesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, "").serve()
	b := newBrowser(t)
	b.open(s.url + "changes")
	b.click(".add [data-do=remark]")
	b.sees(".composer", "Write")
	b.keys("half a thought, with f and v in it")
	s.Commit("newer.txt", "newer\n")
	b.sees("#moved", "The change has moved")
	assert.Equal(t, "typed", b.eval(`document.activeElement.value`), "half a thought, with f and v in it")
	assert.Lacks(t, b.text("main"), "newer.txt")
	b.do(chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(kb.ModifierCtrl)))
	b.sees("#drafts", "1 draft")
	b.click("[data-do=refresh]")
	b.sees("main", "newer.txt", "half a thought")
	b.keys("s")
	b.sees("#box", "nowhere to send", "half a thought")
}

func TestFocusModeWalksTheStepsAndMarksPersist(t *testing.T) {
	t.Parallel()
	s := newSite(t, "").serve()
	b := newBrowser(t)
	b.open(s.url + "changes")
	b.keys("f")
	b.sees("#progress", "Step 1 of 4 · 0 of 4 hunks read")
	assert.Equal(t, "shown", b.text(".name"), "till.go:1-5")
	b.keys("vv]")
	b.sees("#progress", "Step 4 of 4 · 2 of 4")
	b.keys("[[")
	b.sees("#progress", "Step 2 of 4")
	b.shoot("focus")

	// Another console, after an edit to one hunk that had been read.
	s.Commit("pay.go", "package shop\n\nfunc Pay() int { return Total(nil, 3) }\n")
	b.open(s.serve().url + "changes")
	b.sees("#progress", "Step 2 of 4 · 1 of 4")
	b.keys("vvv")
	b.sees("#box", "You have no drafts")
	b.keys(kb.Escape + "f")
	b.sees("main", "4 hunks in 4 steps")
	b.isAt(hostileName)
	b.click("[data-mark]")
	b.counts(".read", 3)
}

func TestATestTargetIsJoinedAndGreysOut(t *testing.T) {
	t.Parallel()
	outside := t.TempDir()
	s := newSite(t, fmt.Sprintf("tests: {unit: 'echo ran >> %s/log; until test -e %[1]s/go; do sleep 0.1; done; echo \"<b>ok\"'}", outside)).serve()
	b := newBrowser(t)
	b.open(s.url)
	for range 2 {
		b.click("#tests button")
		b.sees("#tests .chip", "running")
	}
	// The run may not end before the second press has reached the server.
	b.await("both presses to be answered", func() bool {
		return b.eval(`performance.getEntriesByType("resource").filter(e => new URL(e.name).pathname.endsWith("/test")).length`) == "2"
	})
	s.must(os.WriteFile(outside+"/go", nil, 0o666))
	b.sees("#tests .good", "passed")
	b.click("#tests summary")
	b.sees("#tests pre", "<b>ok")
	log, _ := os.ReadFile(outside + "/log")
	assert.Equal(t, "runs", string(log), "ran\n")
	b.shoot("summary")
	s.Write("idle.txt", "edited\n")
	b.sees("#tests .stale", "passed, since edited")
}

func manyFiles(t testing.TB, n int) *site {
	s := newSite(t, "")
	for i := range n - 5 {
		s.Write(fmt.Sprintf("pkg%d/f%d.go", i%40, i), fmt.Sprintf("package pkg\n\n// F%d sums.\nfunc F%[1]d(all []int) (n int) {\n%s\treturn n\n}\n", i, strings.Repeat("\tn += len(all) * 2\n", 14)))
	}
	s.Commit()
	return s.serve()
}

func TestALargeChangeComesAPageAtATime(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	b.open(manyFiles(t, 60).url + "changes")
	assert.Equal(t, "steps at first", b.eval(`document.querySelectorAll(".step").length`), "25")
	b.await("all the steps, once scrolled", func() bool {
		return b.eval(`scrollTo(0, 1e9), document.querySelectorAll(".step").length`) == "59"
	})
}

// BenchmarkFirstPaint sets a change of 2,000 files beside one of 20.
func BenchmarkFirstPaint(t *testing.B) {
	b := newBrowser(t)
	measure := func(url string) (size, paint float64) {
		paint = 1e9
		for range 20 { // the best of fewer loads varies by a third from run to run
			b.open(url)
			var ms float64
			b.await("the first paint", func() bool {
				_, err := fmt.Sscan(b.eval(`performance.getEntriesByName("first-contentful-paint")[0].startTime`), &ms)
				return err == nil
			})
			paint = min(paint, ms)
		}
		if name, isFile := strings.CutPrefix(url, "file://"); isFile {
			info, _ := os.Stat(name)
			return float64(info.Size()), paint
		}
		response, _ := http.Get(url)
		defer func() { _ = response.Body.Close() }()
		n, _ := io.Copy(io.Discard, response.Body)
		return float64(n), paint
	}
	var urls [2][3]string
	for i, files := range []int{20, 2000} {
		s := manyFiles(t, files)
		page, err := app.HTML(t.Context(), s.review(), s.target())
		s.must(err)
		s.Write("report.html", string(page))
		urls[i] = [3]string{s.url, s.url + "changes", "file://" + s.Dir + "/report.html"}
	}
	for t.Loop() {
		for i, name := range []string{"summary", "changes", "report"} {
			smallSize, smallPaint := measure(urls[0][i])
			size, paint := measure(urls[1][i])
			t.Logf("%s: %.0f KB beside %.0f KB (%.2f times); first paint %.0f ms beside %.0f ms (%.2f times)",
				name, size/1e3, smallSize/1e3, size/smallSize, paint, smallPaint, paint/smallPaint)
		}
	}
}
