package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/internal/index/language"
	"github.com/lensgate/lensgate/internal/model/catalogue"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/report"
)

// A setup says how a change's model is served.
type setup struct {
	model   string
	latency time.Duration
	// remote makes the server look like a hosted provider's, so that lensgate schedules its calls as for one.
	remote bool
}

// automaticCaching is a model whose provider caches any repeated prefix, so its bill shows how much repeats.
const automaticCaching = "gpt-4.1"

// remoteAddress is never looked up: the scripted server is the proxy for it.
const remoteAddress = "http://models.lensgate.test"

func isClaude(model string) bool { return catalogue.Describe(model).Maker == catalogue.Anthropic }

// A change is real work, as the branch topic of a checkout whose main is its base.
type change struct {
	*checkout
	setup
	files  []string
	server *modeltest.Server
}

// changeRange has the arguments that select a change for review.
var changeRange = []string{"--range", "main...topic"}

// change takes the latest stretch of the repository's history that changes about size files.
// Close its server when done.
func (b *bench) change(size int, s setup) *change {
	c := &change{checkout: b.clone(), setup: s}
	commits := strings.Fields(c.git("rev-list", "--first-parent", "--max-count=2000", "HEAD"))
	head, base := 0, 1
	for c.files == nil {
		if base >= len(commits) {
			log.Fatalf("%s has no stretch of about %d files", b.repo, size)
		}
		files := strings.Split(c.git("diff", "--name-only", commits[base], commits[head]), "\n")
		switch {
		case len(files) < size:
			base++
		case len(files) > size+size/5:
			head++
			base = max(base, head+1)
		default:
			c.git("checkout", "--quiet", "-B", "topic", commits[head])
			c.git("branch", "--force", "--no-track", "main", commits[base])
			fmt.Printf("%d files, %.8s...%.8s, %s\n", len(files), commits[base], commits[head], s.model)
			c.files = files
		}
	}
	c.serve()
	return c
}

func (c *change) serve() {
	c.server = modeltest.StartBilling(func(call *modeltest.Call) {
		answer := modeltest.Clean
		if call.Lens == "" {
			answer = prAgentAnswer
		}
		time.Sleep(c.latency - time.Since(call.Arrived))
		call.Chunk(answer, "stop")
	})
	address := c.server.URL
	if c.remote {
		address = remoteAddress
	}
	c.env = append(c.env, "LENSGATE_MODEL="+c.model, "HTTP_PROXY="+c.server.URL, "HTTPS_PROXY="+c.server.URL)
	if isClaude(c.model) {
		c.env = append(c.env, "ANTHROPIC_BASE_URL="+address, "ANTHROPIC_API_KEY=scripted")
	} else {
		c.env = append(c.env, "OPENAI_BASE_URL="+address+"/v1", "OPENAI_API_KEY=scripted")
	}
}

// callsOf returns the calls that the server gets while do runs.
func (c *change) callsOf(do func()) []*modeltest.Call {
	before := len(c.server.Calls())
	do()
	return c.server.Calls()[before:]
}

// billedReview reviews the change, and returns the calls too.
func (c *change) billedReview(flags ...string) (r report.Report, calls []*modeltest.Call) {
	calls = c.callsOf(func() { r = c.review(slices.Concat(changeRange, flags)...) })
	return r, calls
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
		if strings.HasPrefix(row, "@@") {
			newRange := strings.Fields(row)[2] // such as +12,3
			first, _, _ := strings.Cut(newRange[1:], ",")
			line = max(must(strconv.Atoi(first)), 1)
		}
	}
	lines := strings.SplitAfter(string(must(os.ReadFile(filepath.Join(c.dir, name)))), "\n")
	lines[line-1] = " " + lines[line-1]
	check(os.WriteFile(filepath.Join(c.dir, name), []byte(strings.Join(lines, "")), 0o666))
	c.git("commit", "--quiet", "--all", "--message", "Answer a remark")
}

// plainDiffTokens counts the tokens in git's own diff of the files that no rule skips.
func (c *change) plainDiffTokens(r report.Report) int {
	args := []string{"--literal-pathspecs", "diff", "main", "topic", "--"}
	for _, f := range r.Files {
		if f.Status != report.FileSkipped {
			paths := slices.DeleteFunc([]string{f.Path, f.OldPath}, func(name string) bool { return name == "" })
			args = append(args, paths...)
		}
	}
	return batching.Tokens(c.git(args...))
}
