//go:build unix

package stats

import (
	"context"
	"net/http/httptrace"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/sourcegraph/conc/pool"

	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/state/store"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/toolstest"
)

func BenchmarkOnDisk(b *testing.B) {
	disk := store.Disk(b.TempDir())
	measure(b, disk, func(_ context.Context, key string, data []byte) error {
		// Not through the store, which would wait for the disk after each record.
		if err := os.MkdirAll(filepath.Dir(disk.Locate(key)), 0o777); err != nil {
			return err
		}
		return os.WriteFile(disk.Locate(key), data, 0o666)
	})
}

func BenchmarkOnS3(b *testing.B) {
	bucket, err := store.Open(b.Context(), "s3://reviews", toolstest.Getenv(toolstest.S3(b)))
	if err != nil {
		b.Fatal(err)
	}
	measure(b, bucket, bucket.Put)
}

func measure(b *testing.B, s store.Store, put func(context.Context, string, []byte) error) {
	const reviews = 10_000
	generated, want := busyYear(b, reviews)
	writers, size := pool.New().WithErrors().WithFirstError().WithMaxGoroutines(16), 0
	for key, data := range generated.records {
		size += len(data)
		writers.Go(func() error { return put(b.Context(), key, data) })
	}
	if err := writers.Wait(); err != nil {
		b.Fatal(err)
	}
	b.Logf("%d records, %d MB, %d findings", len(generated.records), size>>20, want.Findings)
	clear(generated.records)

	for _, name := range []string{"first", "again"} {
		b.Run(name, func(b *testing.B) {
			var requests, connections atomic.Int64
			ctx := httptrace.WithClientTrace(b.Context(), &httptrace.ClientTrace{
				WroteHeaders: func() { requests.Add(1) },
				ConnectDone:  func(string, string, error) { connections.Add(1) },
			})
			before := processorTime(b)
			for b.Loop() {
				if name == "first" {
					assert.Equal(b, "deleting the summary", s.Delete(b.Context(), journal.SummaryKey), nil)
				}
				inventory, err := journal.ReadInventory(ctx, s, "", nil, false)
				if err != nil {
					b.Fatal(err)
				}
				total := Count(inventory, Options{Depth: 1}).Total
				assert.Equal(b, "reviews", total.Reviews, reviews)
				assert.Equal(b, "findings", total.Counts, want)
			}
			runs := float64(b.N)
			b.ReportMetric((processorTime(b)-before).Seconds()/runs, "cpu-s/op")
			b.ReportMetric(float64(requests.Load())/runs, "requests/op")
			b.ReportMetric(float64(connections.Load())/runs, "connections/op")
		})
	}
}

// processorTime is what this process has used so far. It depends less on other work than the clock does.
func processorTime(b *testing.B) time.Duration {
	var used syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &used); err != nil {
		b.Fatal(err)
	}
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}
