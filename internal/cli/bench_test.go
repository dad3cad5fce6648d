//go:build linux

package cli

import (
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/lensgate/lensgate/internal/gittest"
)

// BenchmarkDryRun times the whole program on diffs of real code, the Go standard
// library's, and compares each size with the first.
func BenchmarkDryRun(b *testing.B) {
	var first time.Duration
	for _, megabytes := range []int{1, 2, 5, 10} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			repo := gittest.New(b)
			stageGoSource(b, repo, megabytes*1_000_000)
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

func stageGoSource(b *testing.B, repo *gittest.Repo, size int) {
	root := filepath.Join(build.Default.GOROOT, "src")
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		text, err := os.ReadFile(filepath.Join(root, path))
		// Nothing that a rule would skip, or that could not fit a window.
		if len(text) > 200_000 || strings.Contains(string(text), "DO NOT EDIT") {
			return err
		}
		if size -= len(text) + strings.Count(string(text), "\n"); size < 0 {
			return fs.SkipAll
		}
		repo.Write(path, string(text))
		return err
	})
	if err != nil || size > 0 {
		b.Fatalf("%d bytes short: %v", size, err)
	}
	repo.Stage()
}
