//go:build linux

package cli

import (
	"fmt"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/lensgate/lensgate/internal/testkit/gittest"
)

// BenchmarkDryRun times the whole program on diffs of real code, the Go standard
// library's, and compares each size with the first.
func BenchmarkDryRun(b *testing.B) {
	var first time.Duration
	for _, megabytes := range []int{1, 2, 5, 10} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			repo := gittest.New(b)
			repo.WriteGoSource(megabytes * 1_000_000)
			repo.Stage()
			var peak int64
			for b.Loop() {
				cmd := exec.Command("lensgate", "review", "--staged", "--dry-run", "--format", "json")
				cmd.Dir, cmd.Env = repo.Dir, repo.Env
				if err := cmd.Run(); err != nil {
					b.Fatal(err)
				}
				peak = max(peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
			}
			perMB := b.Elapsed() / time.Duration(b.N*megabytes)
			if first == 0 {
				first = perMB
			}
			b.ReportMetric(float64(peak)*1024/1e6, "peak-MB")
			b.ReportMetric(float64(perMB)/float64(first), "time-per-MB/first")
		})
	}
}
