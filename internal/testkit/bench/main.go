// Command bench prints the ratios of docs/performance.md. It reviews real changes
// against a scripted server, so it says nothing about the quality of a review.
//
//	go run ./internal/testkit/bench -repo DIR [-pr-agent PROGRAM] [PART...]
//
// The parts are plan, cost, bills, pushes, time and waiting, which run by default, and
// index, signatures, removals and asked.
package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/lensgate/lensgate/internal/app/cli"
	"github.com/lensgate/lensgate/internal/testkit/gittest"
	"github.com/lensgate/lensgate/report"
)

// bench is one run, with a scratch folder.
type bench struct {
	repo, prAgent, scratch string
	missed                 bool

	askedFile, before, program string
}

func main() {
	// Each review is a process of its own, as a user's is.
	if len(os.Args) > 1 && os.Args[1] == "lensgate" {
		os.Args = os.Args[1:]
		os.Exit(cli.Main())
	}
	b := &bench{}
	flag.StringVar(&b.repo, "repo", ".", "a repository with a long history")
	flag.StringVar(&b.prAgent, "pr-agent", "", "PR-Agent's program, to compare bills with")
	flag.StringVar(&b.askedFile, "asked", "", "for asked: a JSON list of {name, repository, commit, lookups}")
	flag.StringVar(&b.before, "before", "", "for asked: the lensgate whose prompts the model had")
	flag.StringVar(&b.program, "program", "", "for asked: the lensgate to measure, if not this one")
	flag.Parse()
	b.scratch = must(os.MkdirTemp("", "lensgate-bench-"))
	parts := flag.Args()
	if len(parts) == 0 {
		parts = []string{"plan", "cost", "bills", "pushes", "time", "waiting"}
	}
	run := map[string]func(){
		"plan": b.planning, "cost": b.cost, "bills": b.bills, "pushes": b.pushes, "time": b.wallTime, "waiting": b.waiting,
		"index": b.index, "signatures": b.signatures, "removals": b.removals, "asked": b.asked,
	}
	for _, part := range parts {
		if run[part] == nil {
			log.Fatalf("unknown part %q", part)
		}
		run[part]()
	}
	check(os.RemoveAll(b.scratch))
	if b.missed {
		os.Exit(1)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// row prints a measure beside the range that it must be in.
func (b *bench) row(what string, value, least, most float64) {
	verdict := "ok"
	inRange := least <= value && value <= most // This is false for NaN too.
	if !inRange {
		verdict = "MISSED"
		b.missed = true
	}
	fmt.Printf("%-84s %8.3f  (%g to %g) %s\n", what, value, least, most, verdict)
}

func ratio[T int | time.Duration](a, b T) float64 { return float64(a) / float64(b) }

// A checkout is a scratch repository.
type checkout struct {
	dir string
	env []string
}

func (b *bench) checkout() *checkout {
	dir := must(os.MkdirTemp(b.scratch, ""))
	return &checkout{dir, append(gittest.Identity(), "PATH="+os.Getenv("PATH"), "HOME="+b.scratch, "LENSGATE_MODEL=gpt-4.1")}
}

// clone shares the repository's objects, and checks nothing out.
func (b *bench) clone() *checkout { return b.cloneOf(b.repo) }

func (b *bench) cloneOf(repo string) *checkout {
	c := b.checkout()
	c.git("clone", "--quiet", "--shared", "--no-checkout", must(filepath.Abs(repo)), ".")
	return c
}

func (c *checkout) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = c.dir
	cmd.Env = c.env
	cmd.Stderr = &bytes.Buffer{}
	return cmd
}

// output runs a command, and ends the benchmark if it fails with an exit code that is not allowed.
func output(cmd *exec.Cmd, allowed ...int) []byte {
	out, err := cmd.Output()
	if err != nil && !slices.Contains(allowed, cmd.ProcessState.ExitCode()) {
		log.Fatalf("%v: %v\n%.3000s", cmd.Args, err, cmd.Stderr)
	}
	return out
}

func (c *checkout) git(args ...string) string {
	return strings.TrimSuffix(string(output(c.command("git", args...))), "\n")
}

func (c *checkout) lensgate(args ...string) *exec.Cmd {
	return c.command(must(os.Executable()), append([]string{"lensgate"}, args...)...)
}

func (c *checkout) review(args ...string) report.Report {
	return decode(output(c.lensgate(append([]string{"review", "--format", "json"}, args...)...), 1))
}

func decode(data []byte) (r report.Report) {
	check(json.Unmarshal(data, &r))
	return r
}

func timed(do func()) time.Duration {
	start := time.Now()
	do()
	return time.Since(start)
}
