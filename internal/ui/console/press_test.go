package console

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/ui/desk"
)

// holdScript keeps the page's next request of some route from leaving, until window.held.release is called.
// It sets window.held.isAnswered once the page has had the answer, and a turn to act on it.
const holdScript = `{
	const original = fetch;
	window.held = null;
	window.fetch = async (address, options) => {
		if (!address.pathname.endsWith("/" + %q)) return original(address, options);
		window.fetch = original;
		const gate = Promise.withResolvers();
		window.held = {release: gate.resolve, isAnswered: false};
		await gate.promise;
		const response = await original(address, options);
		const text = await response.text();
		setTimeout(() => { held.isAnswered = true; });
		return {ok: response.ok, text: async () => text};
	};
	0
}`

// holdNext delays the page's next request of some route.
func (b *browser) holdNext(route string) {
	b.t.Helper()
	b.until(`document.readyState`, "complete")
	b.eval(fmt.Sprintf(holdScript, route))
}

// awaitHeld waits until the page has made the request that is to be delayed.
func (b *browser) awaitHeld() {
	b.t.Helper()
	b.until(`window.held !== null`, "true")
}

// releaseHeld sends the delayed request, and waits until the page has its answer.
func (b *browser) releaseHeld() {
	b.t.Helper()
	b.eval(`held.release()`)
	b.until(`held.isAnswered`, "true")
}

func TestNoPressIsLostToAPageThatUpdates(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	const twoTargets = "tests: {first: 'true', second: 'true'}"

	b.run(t, "news comes while a button is down", func(t *testing.T) {
		s := newSite(t, twoTargets).serve()
		b.open(s.url)
		b.holdNext("news")
		b.awaitHeld()
		s.must(s.desk.Test(t.Context(), "second"))
		release := b.press("#tests button")
		b.releaseHeld()
		release()
		b.counts("#tests .good", 2)
	})

	b.run(t, "news replaces a form that waits for an earlier one", func(t *testing.T) {
		s := newSite(t, twoTargets).serve()
		b.open(s.url)
		b.holdNext("reading")
		b.click("#reading button")
		b.awaitHeld()
		b.click("#tests button")
		s.must(s.desk.Test(t.Context(), "second"))
		b.counts("#tests .good", 1)
		b.releaseHeld()
		b.counts("#tests .good", 2)
	})

	b.run(t, "news replaces a form whose request then fails", func(t *testing.T) {
		s := newSite(t, twoTargets).serve()
		b.open(s.url)
		b.holdNext("test")
		b.eval(`document.querySelector("#tests [name=name]").value = "unknown"`)
		b.click("#tests button")
		b.awaitHeld()
		s.must(s.desk.Test(t.Context(), "second"))
		b.counts("#tests .good", 1)
		b.releaseHeld()
		b.sees("#notices", "unknown")
	})

	b.run(t, "news that changes nothing replaces nothing", func(t *testing.T) {
		s := newSite(t, twoTargets).serve()
		b.beforeEachPage(fmt.Sprintf(holdScript, "news"), func() { b.open(s.url) })
		b.awaitHeld()
		b.eval(`window.forms = [...document.forms]; 0`)
		b.releaseHeld()
		assert.Equal(t, "forms that are still on the page", b.eval(`forms.filter(form => form.isConnected).length`), "3")
	})

	b.run(t, "a reply is begun while the steps are loaded for a new thread", func(t *testing.T) {
		s := newSite(t, "").hosted("author")
		s.hub.Remark(object{"path": "pay.go", "line": 3, "diff_hunk": payHunk, "body": "Why?"})
		b.open(s.serve().url + "changes")
		b.holdNext("steps")
		s.hub.Remark(object{"path": "pay.go", "line": 1, "diff_hunk": "@@ -0,0 +1 @@\n+package shop", "body": "And this?"})
		b.awaitHeld()
		b.click("[data-do=reply]")
		b.releaseHeld()
		b.counts(".composer", 1)
		b.keep("Because")
		b.sees(".code .thread", "And this?")
		b.sees(".draft", "Because")
	})
}

func TestAPageThatUpdatesLeavesTheReaderWhereTheyWere(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	const twoTargets = "tests: {first: 'echo one', second: 'echo two'}"

	b.run(t, "the focus stays on the one of two like controls that had it", func(t *testing.T) {
		s := newSite(t, twoTargets).serve()
		s.must(s.desk.Test(t.Context(), "first"))
		s.must(s.desk.Test(t.Context(), "second"))
		b.open(s.url)
		b.counts("#tests .good", 2)
		b.eval(`document.querySelectorAll("#tests summary")[1].focus()`)
		s.Write("idle.txt", "edited\n")
		b.counts("#tests .stale", 2)
		b.until(`document.activeElement.closest("form").elements.name.value`, "second")
	})

	b.run(t, "an error outlives its form", func(t *testing.T) {
		s := newSite(t, twoTargets).serve()
		b.open(s.url)
		b.eval(`document.querySelector("#tests [name=name]").value = "unknown"`)
		b.click("#tests button")
		b.sees("#tests .error", "unknown")
		s.must(s.desk.Test(t.Context(), "second"))
		b.sees("#notices", "unknown")
	})

	b.run(t, "the menu is not replaced with the gate", func(t *testing.T) {
		s := newSite(t, "").serve()
		b.open(s.url)
		b.eval(`window.menu = document.querySelector("#choice"); 0`)
		s.review()
		b.sees("#state", "Gate holds")
		assert.Equal(t, "the menu is on the page", b.eval(`menu.isConnected`), "true")
	})

	b.run(t, "the filter keeps the focus when a review ends", func(t *testing.T) {
		s := newSite(t, "").serve()
		b.open(s.url + "changes")
		b.click("#filter")
		b.keys("pa")
		s.review()
		b.sees("#side-findings", "Crash")
		b.keys("y")
		b.until(`document.activeElement.value`, "pay")
	})

	b.run(t, "a finding is not replaced under a click that waits its turn", func(t *testing.T) {
		s := newSite(t, "").serve()
		r := s.review()
		b.open(s.url + "changes")
		b.holdNext("mark")
		b.click("[data-mark]")
		b.awaitHeld()
		b.click("[data-do=seed]")
		_, err := s.desk.Engine().Waive(t.Context(), r.Findings[0].ID, "Ann", "it is a sample", time.Time{})
		s.must(err)
		b.sees("#state", "Gate passes")
		b.releaseHeld()
		b.counts(".composer", 1)
		b.click("[data-do=cancel]")
		b.sees(".finding", "Waived by Ann")
	})

	b.run(t, "a double click discards one draft", func(t *testing.T) {
		s := newSite(t, "").serve()
		s.draft(desk.Draft{File: "pay.go", Line: 3, Body: "One"})
		s.draft(desk.Draft{File: "pay.go", Line: 3, Body: "Two"})
		b.open(s.url + "changes")
		b.click("[data-do=discard]")
		b.counts("main .draft", 1)
		b.eval(`document.querySelector("[data-do=discard]").dispatchEvent(new MouseEvent("click", {bubbles: true, detail: 2}))`)
		b.keys("s") // It waits for any action before it.
		b.sees("#box .draft", "Two")
	})
}

// beforeEachPage runs a script ahead of the scripts of each page that some steps open.
func (b *browser) beforeEachPage(script string, steps func()) {
	b.t.Helper()
	var added page.AddScriptToEvaluateOnNewDocumentResult
	b.do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) (err error) {
		added, err = cdp.Call(ctx, target, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
		return err
	}))
	steps()
	b.do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, page.RemoveScriptToEvaluateOnNewDocument, page.RemoveScriptToEvaluateOnNewDocumentParams(added))
		return err
	}))
}
