package console

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/browsertest"
)

var chromium browsertest.Browser

func TestMain(m *testing.M) {
	defer chromium.Close()
	m.Run()
}

// browser is a window of a real Chromium. A script error, or a request that leaves loopback, fails the test.
type browser struct {
	t   testing.TB
	ctx context.Context
	// hasSkipped is set once one of its subtests has been skipped.
	hasSkipped bool
	// hasGivenUp is set once a wait has run out.
	hasGivenUp bool

	mu       sync.Mutex
	requests []string
	trouble  []string
}

func newBrowser(t testing.TB) *browser {
	b := &browser{t: t}
	listener := chromedp.WithListener(func(event any) {
		b.mu.Lock()
		defer b.mu.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			if url := e.Request.URL; !strings.HasPrefix(url, "data:") {
				b.requests = append(b.requests, url)
			}
		case *runtime.EventExceptionThrown:
			b.trouble = append(b.trouble, fmt.Sprintf("%+v", e.ExceptionDetails.Exception))
		}
	})
	// Cleanups run in reverse, so the window has closed by the time of this one.
	t.Cleanup(func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		for _, url := range b.requests {
			if !strings.HasPrefix(url, "http://127.0.0.1:") && !strings.HasPrefix(url, "file:") {
				t.Errorf("a request for %s", url)
			}
		}
		if b.trouble != nil {
			t.Errorf("script errors: %v", b.trouble)
		}
		// A test may be skipped for want of another tool before it has opened a page.
		if len(b.requests) == 0 && !t.Skipped() && !b.hasSkipped {
			t.Error("no request was seen, so one that left loopback would have been missed too")
		}
	})
	b.ctx = chromium.NewWindow(t, listener)
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, longestWait)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.hasGivenUp = true
		b.t.Fatalf("the browser did not carry out a step: %v\n%.3000s", err, b.text("body"))
	}
}

// await waits for a condition. If that never holds, the test ends, with what was awaited and what the page shows.
func (b *browser) await(what string, condition func() bool) {
	b.t.Helper()
	await(b.t, what, condition, func() string {
		b.hasGivenUp = true
		return fmt.Sprintf("The page shows:\n%.3000s", b.text("body"))
	})
}

func (b *browser) open(url string) { b.t.Helper(); b.do(chromedp.Navigate(url)) }

// keys types once the page has loaded: its text shows before its script listens.
func (b *browser) keys(keys string) {
	b.t.Helper()
	b.until(`document.readyState`, "complete")
	b.do(chromedp.KeyEvent(keys))
}

// aimScript scrolls to the first thing that matches, and gives its middle once nothing is over it.
// The page may move before the mouse is there. Such a press is kept from the page, and noted in window.missed.
const aimScript = `{
	const target = () => document.querySelector(%q);
	target().scrollIntoView({block: "center"});
	const box = target().getBoundingClientRect();
	const middle = [box.x + box.width/2, box.y + box.height/2];

	window.aiming?.abort();
	window.aiming = new AbortController();
	window.missed = false;
	const guard = (event) => {
		if (event.type == "mousedown") missed = !target()?.contains(event.target);
		if (event.type == "click") aiming.abort();
		if (missed) {
			event.preventDefault();
			event.stopImmediatePropagation();
		}
	};
	for (const type of ["mousedown", "mouseup", "click"]) addEventListener(type, guard, {capture: true, signal: aiming.signal});

	const isReady = target().contains(document.elementFromPoint(...middle)) && document.readyState == "complete";
	isReady ? JSON.stringify(middle) : ""
}`

// press puts the mouse's button down on the first thing that matches, and returns a function that lets it go.
func (b *browser) press(selector string) (release func()) {
	b.t.Helper()
	var at [2]float64
	mouse := func(event input.DispatchMouseEventType) {
		b.do(chromedp.MouseEvent(event, at[0], at[1], chromedp.ButtonLeft, chromedp.ClickCount(1)))
	}
	b.await("something to press at "+selector, func() bool {
		if json.Unmarshal([]byte(b.eval(fmt.Sprintf(aimScript, selector))), &at) != nil {
			return false
		}
		mouse(chromedp.MousePressed)
		hasMissed := b.eval(`window.missed`) == "true"
		if hasMissed {
			mouse(chromedp.MouseReleased)
		}
		return !hasMissed
	})
	return func() {
		mouse(chromedp.MouseReleased)
		b.eval(`window.aiming?.abort()`)
	}
}

// click clicks, with the mouse, the first thing that matches.
func (b *browser) click(selector string) {
	b.t.Helper()
	release := b.press(selector)
	release()
}

// eval returns "" while a page is loading.
func (b *browser) eval(script string) string {
	ctx, cancel := context.WithTimeout(b.ctx, 10*time.Second)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[any](script))
	if err != nil {
		return ""
	}
	return fmt.Sprint(value)
}

// text returns what a reader can see of all that matches.
func (b *browser) text(selector string) string {
	return b.eval(fmt.Sprintf(`{for (const s of document.querySelectorAll(".step")) s.style.contentVisibility = "visible";
		[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.innerText).join("\n")}`, selector))
}

// sees waits for words to be shown.
func (b *browser) sees(selector string, words ...string) {
	b.t.Helper()
	for _, word := range words {
		b.await(fmt.Sprintf("%s to show %q", selector, word), func() bool { return strings.Contains(b.text(selector), word) })
	}
}

// inert checks that hostile text made no element, and that nothing sticks out of the window.
func (b *browser) inert() {
	b.t.Helper()
	assert.Equal(b.t, "live elements", b.eval(`document.querySelectorAll("img, body script, iframe, [onerror], a[href^=javascript]").length + ":" + window.owned`), "0:undefined")
	assert.Equal(b.t, "too wide", b.eval(`document.documentElement.scrollWidth > innerWidth`), "false")
}

// shoot saves a picture if LENSGATE_TEST_SHOTS names a folder.
func (b *browser) shoot(name string) {
	if dir := os.Getenv("LENSGATE_TEST_SHOTS"); dir != "" {
		ctx, cancel := context.WithTimeout(b.ctx, longestWait)
		defer cancel()
		picture, err := chromedp.Run(ctx, chromedp.CaptureScreenshot())
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o666)
		}
		if err != nil {
			b.t.Error(err)
		}
	}
}
