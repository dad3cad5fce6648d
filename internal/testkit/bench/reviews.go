package main

import (
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/internal/index/language"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/report"
)

// A change is real work, as the branch topic of a checkout whose main is its base.
type change struct {
	*checkout
	files  []string
	server *modeltest.Server
}

var span = []string{"--range", "main...topic"}

// change takes the latest stretch of the repository's history that changes about size files.
func (b *bench) change(size int, latency time.Duration) *change {
	c := &change{checkout: b.clone()}
	commits := strings.Fields(c.git("rev-list", "--first-parent", "--max-count=2000", "HEAD"))
	for head, base := 0, 1; c.files == nil; {
		if base >= len(commits) {
			log.Fatalf("%s has no stretch of about %d files", b.repo, size)
		}
		switch files := strings.Split(c.git("diff", "--name-only", commits[base], commits[head]), "\n"); {
		case len(files) < size:
			base++
		case len(files) > size+size/5:
			head++
			base = max(base, head+1)
		default:
			c.git("checkout", "--quiet", "-B", "topic", commits[head])
			c.git("branch", "--force", "--no-track", "main", commits[base])
			fmt.Printf("%d files: %.8s...%.8s\n", len(files), commits[base], commits[head])
			c.files = files
		}
	}
	c.server = modeltest.Start(func(call *modeltest.Call) {
		start := time.Now()
		if call.Lens == "" {
			answerPRAgent(call)
			return
		}
		tokens := batching.Tokens(call.Prompt)
		time.Sleep(latency - time.Since(start))
		call.Chunk(modeltest.Clean, "stop")
		call.Usage(tokens, batching.Tokens(modeltest.Clean))
	})
	c.env = append(c.env, "OPENAI_BASE_URL="+c.server.URL+"/v1")
	return c
}

// sent is a call's text in the order that a provider caches it.
func sent(call *modeltest.Call) string {
	schema := ""
	if format, ok := call.Body["response_format"].(map[string]any); ok && call.Lens != "" && format["json_schema"] != nil {
		schema = string(must(json.Marshal(format["json_schema"].(map[string]any)["schema"])))
	}
	return schema + call.Prompt
}

// tokens counts the calls' input, and the part of it that repeats the start of an
// earlier call. As at OpenAI, a prefix counts from 1,024 tokens.
func tokens(calls []*modeltest.Call) (all, repeated int) {
	var earlier []string
	for _, call := range calls {
		text, longest := sent(call), 0
		for _, other := range earlier {
			n := 0
			for n < min(len(text), len(other)) && text[n] == other[n] {
				n++
			}
			longest = max(longest, n)
		}
		if prefix := batching.Tokens(text[:longest]); prefix >= 1024 {
			repeated += prefix
		}
		all, earlier = all+batching.Tokens(text), append(earlier, text)
	}
	return all, repeated
}

// sources lists the change's files that a push can edit.
func (c *change) sources() []string {
	return slices.DeleteFunc(slices.Clone(c.files), func(name string) bool {
		_, err := os.Stat(filepath.Join(c.dir, name))
		return err != nil || language.Of(name) == ""
	})
}

// push edits one file, by indenting the last line that the change adds to it.
func (c *change) push(name string) {
	line := 1
	for row := range strings.Lines(c.git("diff", "--unified=0", "main", "topic", "--", name)) {
		if fields := strings.Fields(row); strings.HasPrefix(row, "@@") {
			first, _, _ := strings.Cut(fields[2][1:], ",")
			line = max(must(strconv.Atoi(first)), 1)
		}
	}
	lines := strings.SplitAfter(string(must(os.ReadFile(filepath.Join(c.dir, name)))), "\n")
	lines[line-1] = " " + lines[line-1]
	check(os.WriteFile(filepath.Join(c.dir, name), []byte(strings.Join(lines, "")), 0o666))
	c.git("commit", "--quiet", "--all", "--message", "Answer a remark")
}

// plain counts the plain diff of the files that no rule skips.
func (c *change) plain(r report.Report) int {
	args := []string{"--literal-pathspecs", "diff", "main", "topic", "--"}
	for _, f := range r.Files {
		if f.Status != report.FileSkipped {
			args = append(args, slices.DeleteFunc([]string{f.Path, f.OldPath}, func(name string) bool { return name == "" })...)
		}
	}
	return batching.Tokens(c.git(args...))
}

func (b *bench) cost() {
	for _, size := range []int{5, 50, 300} {
		c := b.change(size, 0)
		first := c.review(span...)
		calls := c.server.Calls()
		all, repeated := tokens(calls)
		b.row("  share of input that repeats an earlier call's prefix", ratio(repeated, all), 0.7, 1)
		b.row("  planned over sent input", ratio(first.Plan.InputTokens, all), 1, 1.05)
		one, _ := tokens(slices.DeleteFunc(calls, func(call *modeltest.Call) bool { return call.Lens != "correctness" }))
		b.row("  one lens's prompts over the plain diff", ratio(one, c.plain(first)), 1, map[bool]float64{true: 1.6, false: math.Inf(1)}[size >= 50])
		b.row("  calls for the same content again", float64(c.review(span...).Usage.Calls), 0, 0)

		// A history with merges does not replay, so the rebase takes the change as one commit.
		tip := c.git("rev-parse", "topic")
		c.git("checkout", "--quiet", "-B", "moved", "main")
		check(os.WriteFile(filepath.Join(c.dir, "moved-on.txt"), []byte("The base has moved.\n"), 0o666))
		c.git("add", "moved-on.txt")
		c.git("commit", "--quiet", "--message", "Move on")
		c.git("checkout", "--quiet", "-B", "topic", c.git("commit-tree", "-p", "main", "-m", "The change", tip+"^{tree}"))
		c.git("rebase", "--quiet", "moved")
		b.row("  calls after a clean rebase", float64(c.review("--range", "moved...topic").Usage.Calls), 0, 0)
		c.git("reset", "--quiet", "--hard", tip)

		if size == 50 {
			c.review(span...)
			var shares []float64
			for _, name := range c.sources() {
				c.push(name)
				before := len(c.server.Calls())
				c.review(span...)
				again, _ := tokens(c.server.Calls()[before:])
				shares = append(shares, ratio(again, all))
			}
			slices.Sort(shares)
			mean := 0.0
			for _, share := range shares {
				mean += share / float64(len(shares))
			}
			b.row(fmt.Sprintf("  a push that edits one file, over the first review (mean of %d; worst %.3f)", len(shares), shares[len(shares)-1]), mean, 0, 0.1)
		}
		c.server.Close()
	}
}

func (b *bench) wallTime() {
	const latency = 2 * time.Second
	for _, run := range [][2]int{{5, 1}, {50, 1}, {50, 2}, {300, 4}, {300, 8}} {
		c := b.change(run[0], latency)
		var r report.Report
		took := timed(func() { r = c.review(append(span, "--concurrency", strconv.Itoa(run[1]))...) })
		// Synthesis cannot start before the lenses end.
		synthesis := len(r.Lenses) - 5
		rounds := (r.Usage.Calls-synthesis+run[1]-1)/run[1] + synthesis
		b.row(fmt.Sprintf("  wall time over the ideal: %d calls, %d at once, a cold index", r.Usage.Calls, run[1]), ratio(took, time.Duration(rounds)*latency), 1, 1.15)
		c.server.Close()
	}
}
