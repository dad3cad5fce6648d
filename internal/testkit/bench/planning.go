package main

import (
	"context"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pkoukk/tiktoken-go"
	loader "github.com/pkoukk/tiktoken-go-loader"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/testkit/gittest"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/pipeline"
)

// planning times the plan of a very large change. It must run first in its process, before any token count is cached.
func (b *bench) planning() {
	c := b.checkout()
	c.git("init", "--quiet")
	check(gittest.CopyGoSource(c.dir, 10_000_000))
	c.git("add", "--all")
	patch := c.git("diff", "--cached") + "\n"

	// Ours includes loading the token table, and the baseline does not.
	plan := timed(func() {
		must(pipeline.NewPlan(context.Background(), pipeline.Request{
			Source: app.Patch("patch", strings.NewReader(patch), nil).Source, Rules: app.NoRules{}, Lenses: lenses.Builtin(),
			Model:  pipeline.ModelInfo{Window: 128_000, AnswerTokens: 4096},
			Budget: pipeline.Budget{CallTokens: 49_152, ContextTokens: 6000},
		}))
	})
	tiktoken.SetBpeLoader(loader.NewOfflineLoader())
	encoder := must(tiktoken.GetEncoding(tiktoken.MODEL_O200K_BASE))
	once := timed(func() {
		for piece := range slices.Chunk(strings.SplitAfter(patch, "\n"), 500) { // faster than all at once
			encoder.EncodeOrdinary(strings.Join(piece, ""))
		}
	})
	whole := timed(func() { c.review("--staged", "--dry-run") })
	fmt.Printf("%.1f MB of Go's source, of the %d MB that a review takes\n", float64(len(patch))/1e6, diff.MaxSize>>20)
	b.row("  counting and planning, over one pass of tiktoken-go", ratio(plan, once), 0, 0.6)
	b.row("  the whole dry run, over that pass", ratio(whole, once), 0, 1.5)
}

// index times lensgate diff on one changed signature in all of Go's source.
func (b *bench) index() {
	c := b.checkout()
	check(os.CopyFS(c.dir, os.DirFS(filepath.Join(build.Default.GOROOT, "src"))))
	c.git("init", "--quiet")
	c.git("add", "--all")
	c.git("-c", "gc.auto=0", "commit", "--quiet", "--message", "Go")
	c.git("repack", "-adq")
	lines := 0
	for row := range strings.Lines(c.git("grep", "--count", "-h", "", "HEAD", "--", "*.go", ":!vendor")) {
		var n int
		must(fmt.Sscan(row, &n))
		lines += n
	}
	name := filepath.Join(c.dir, "net/url/url.go")
	source := string(must(os.ReadFile(name)))
	source = strings.Replace(source, "func QueryEscape(s string)", "func QueryEscape(s string, more bool)", 1)
	check(os.WriteFile(name, []byte(source), 0o666))
	c.git("commit", "--quiet", "--all", "--message", "Change a signature")

	peak := 0.0
	run := func() time.Duration {
		cmd := c.lensgate("diff", "--range", "HEAD~1...HEAD")
		took := timed(func() { output(cmd) })
		peak = max(peak, peakMB(cmd.ProcessState))
		return took
	}
	cold := run()
	warm := min(run(), run(), run())
	grep := timed(func() { c.git("grep", "--word-regexp", "QueryEscape", "HEAD") })
	fmt.Printf("%d lines of Go: cold %.2f times git grep over the same tree, warm %.2f times\n",
		lines, ratio(cold, grep), ratio(warm, grep))
	b.row("  warm over cold", ratio(warm, cold), 0, 0.1)
	b.row("  peak memory, MB", peak, 0, 500)
}
