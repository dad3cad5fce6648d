package console

import (
	"context"
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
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
		_, err := cdp.Call(ctx, target, page.RemoveScriptToEvaluateOnNewDocument, page.RemoveScriptToEvaluateOnNewDocumentParams{Identifier: added.Identifier})
		return err
	}))
}
