package cli

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/lensgate/lensgate/internal/testkit/gittest"
)

func added(name string, lines int, text string) string {
	return fmt.Sprintf("--- /dev/null\n+++ b/%s\n@@ -0,0 +1,%d @@\n%s", name, lines, text)
}

func times(n int, one func(i int) string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(one(i))
	}
	return b.String()
}

// A load is an input that can be made at any size: a usual one, ten times that, and past its limit.
var loads = []struct {
	name        string
	usual, past int
	args        string
	make        func(n int) string
}{
	{"files", 1000, 200_000, "review --dry-run --patch input", func(n int) string {
		return times(n, func(i int) string {
			return added(fmt.Sprintf("d%d/f%d.txt", i/50, i), 2, "+"+code("a", 1)+"+"+code(fmt.Sprint("file", i), 1))
		})
	}},
	{"hunks", 1000, 300_000, "review --dry-run --patch input", func(n int) string {
		return "--- a/a.txt\n+++ b/a.txt\n" + times(n, func(i int) string {
			return fmt.Sprintf("@@ -%d +%[1]d @@\n-the old line %[1]d\n+the new line %[1]d\n", 10*i+1)
		})
	}},
	{"short-lines", 30_000, 4_000_000, "review --dry-run --patch input", func(n int) string { return added("a.txt", n, strings.Repeat("+x\n", n)) }},
	{"config", 1000, 100_000, "history --config input", func(n int) string {
		return "exclude:\n" + times(n, func(i int) string { return fmt.Sprintf("- dir%d/**\n", i) })
	}},
	{"walkthrough", 50, 513, "regions --staged --declare input", func(n int) string {
		return "- title: All\n  files:\n" + times(n, func(i int) string { return fmt.Sprintf("  - '**/f%d*.txt'\n", i) })
	}},
}

// BenchmarkLimits gives the time at ten times the usual size over that at the usual
// size, and the time of a refusal over that at ten times the usual size.
func BenchmarkLimits(b *testing.B) {
	for _, load := range loads {
		b.Run(load.name, func(b *testing.B) {
			repo := gittest.New(b)
			repo.Commit(".lensgate.yml", "oversize: split\n")
			for i := range 600 {
				repo.Write(fmt.Sprintf("f%d.txt", i), "x\n")
			}
			repo.Stage()
			took := func(n, exit int) float64 {
				repo.Write("input", load.make(n))
				var stderr strings.Builder
				start := time.Now()
				if got := Run(b.Context(), strings.Fields("-C "+repo.Dir+" "+load.args), repo.Env, nil, io.Discard, &stderr); got != exit {
					b.Fatalf("size %d: exit %d: %.500s", n, got, &stderr)
				}
				return time.Since(start).Seconds()
			}
			took(1, exitPass) // loads the tokenizer and the rules
			for b.Loop() {
				usual, tenfold, refusal := took(load.usual, exitPass), took(10*load.usual, exitPass), took(load.past, exitRefused)
				b.ReportMetric(tenfold/usual, "tenfold/usual")
				b.ReportMetric(refusal/tenfold, "refusal/tenfold")
			}
		})
	}
}
