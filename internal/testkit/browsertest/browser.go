// Package browsertest starts Chromium for tests. It can reach nothing but files and loopback.
package browsertest

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/lensgate/lensgate/internal/testkit/toolstest"
)

// unusedFeatures are switched off. The first two are chromedp's own choice. The others start
// a process for each window, to draw an address bar that nobody sees or to stand by.
var unusedFeatures = []string{
	"Translate", "BlinkGenPropertyTrees",
	"WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "PreloadTopChromeWebUI",
	"InitialWebUI", "WebUIReloadButton", "SpareRendererForSitePerProcess",
}

// A Browser is one Chromium for many tests, since starting it costs more than most of them do.
// The zero value is ready to use, and starts Chromium when a window is first asked for.
type Browser struct {
	once sync.Once
	ctx  context.Context
	stop func()
	err  error
}

// NewWindow opens a window that shares no cookies, storage or cache with any other, and closes it with the test.
// The test is skipped, or in CI fails, if there is no Chromium.
func (b *Browser) NewWindow(t testing.TB, options ...chromedp.ContextOption) context.Context {
	t.Helper()
	program := toolstest.Browser(t)
	b.once.Do(func() { b.err = b.start(program) })
	if b.err != nil {
		t.Fatalf("start Chromium: %v", b.err)
	}
	ctx, closeWindow := chromedp.NewContext(b.ctx, append(options, chromedp.WithNewBrowserContext())...)
	t.Cleanup(closeWindow)
	if err := firstUse(ctx); err != nil {
		t.Fatalf("open a window in Chromium: %v", err)
	}
	return ctx
}

// Close ends Chromium, if it was started.
func (b *Browser) Close() {
	if b.stop != nil {
		b.stop()
	}
}

func (b *Browser) start(program string) error {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.WindowSize(1200, 900), chromedp.DisableGPU, chromedp.WSURLReadTimeout(longestStart),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-features", strings.Join(unusedFeatures, ",")),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	b.stop = stop
	b.ctx, _ = chromedp.NewContext(allocator) // It ends with the allocator.
	return firstUse(b.ctx)
}

const longestStart = 2 * time.Minute

// firstUse starts a browser or a window. That lasts as long as the context of its first use, which so cannot have a deadline.
func firstUse(ctx context.Context) error {
	started := make(chan error, 1)
	go func() { started <- chromedp.Do(ctx) }()
	select {
	case err := <-started:
		return err
	case <-time.After(longestStart):
		return fmt.Errorf("no answer in %v", longestStart)
	}
}
