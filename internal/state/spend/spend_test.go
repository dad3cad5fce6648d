package spend

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lensgate/lensgate/internal/state/store"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

func day(n int) time.Time { return time.Date(2026, 12, n, 12, 0, 0, 0, time.UTC) }

func TestRacingReservationsNeverPassTheCap(t *testing.T) {
	limit, disk := 10.0, store.Disk(t.TempDir())
	var granted atomic.Int32
	var wg sync.WaitGroup
	for i := range 24 {
		wg.Go(func() {
			l := &Accounts{disk, Caps{Daily: &limit}}
			if _, err := l.Reserve(t.Context(), day(1), fmt.Sprint("r", i), "m", 1, 1); err == nil {
				granted.Add(1)
			}
		})
	}
	wg.Wait()
	assert.Equal(t, "granted", granted.Load(), 10)
}

func TestEachCapNamesItselfAndResets(t *testing.T) {
	limit := 3.0
	for want, c := range map[string]struct {
		caps                Caps
		neighbour, tomorrow bool // are they let through?
	}{
		"overall daily spend cap of $3.00":        {Caps{Daily: &limit}, false, true},
		"overall monthly spend cap of $3.00":      {Caps{Monthly: &limit}, false, false},
		"repository's daily spend cap of $3.00":   {Caps{RepositoryDaily: &limit}, true, true},
		"repository's monthly spend cap of $3.00": {Caps{RepositoryMonthly: &limit}, true, false},
	} {
		l, ctx := &Accounts{store.Disk(t.TempDir()), c.caps}, t.Context()
		first, _ := l.Reserve(ctx, day(30), "a/One", "m", 2, 5)
		assert.Equal(t, "as much as there is", first.USD, 3)
		assert.Equal(t, "settled", l.Settle(ctx, first, 2, true), nil)
		_, err := l.Reserve(ctx, day(30), "a/one", "m", 2, 2)
		resets := "2027-01-01"
		if c.tomorrow {
			resets = "2026-12-31"
		}
		assert.Contains(t, fmt.Sprint(err), want, "resets at "+resets+" 00:00 UTC")
		_, err = l.Reserve(ctx, day(30), "a/two", "m", 2, 2)
		assert.Equal(t, want+", another repository", err == nil, c.neighbour)
		_, err = l.Reserve(ctx, day(31), "a/one", "m", 2, 2)
		assert.Equal(t, want+", the next day", err == nil, c.tomorrow)
		_, err = l.Reserve(ctx, day(32), "a/one", "m", 2, 2)
		assert.Equal(t, want+", the next month", err, nil)
	}
}

func TestUsageKeepsEveryDayAndSettlesAcrossMidnight(t *testing.T) {
	l, ctx := &Accounts{Store: store.Disk(t.TempDir())}, t.Context()
	late, _ := l.Reserve(ctx, day(1), "r", "m", 1, 1)
	_, _ = l.Reserve(ctx, day(2), "r", "m", 2, 2)
	_ = l.Settle(ctx, late, 0.25, true)
	_, _ = l.Reserve(ctx, day(9), "r", "other", 3, 3)
	_ = l.Store.Delete(ctx, "spend/2026-12/hint")
	rows, err := l.Usage(ctx, "2026-12")
	assert.Equal(t, "rows", fmt.Sprint(rows, err),
		"[{2026-12-01 r m 1 0.25 false 0} {2026-12-02 r m 0 0 false 2} {2026-12-09 r other 0 0 false 3}] <nil>")
}

func TestARepositorysDailyCapCountsReviewsThatAreStillRunning(t *testing.T) {
	l := &Accounts{store.Disk(t.TempDir()), Caps{RepositoryDaily: new(3.0)}}
	_, _ = l.Reserve(t.Context(), day(1), "r", "m", 2, 2)
	_, err := l.Reserve(t.Context(), day(1), "r", "m", 2, 2)
	assert.Contains(t, fmt.Sprint(err), "$2.00 is spent or reserved")
}

func TestAFreeReviewRunsThoughTheCapIsExceeded(t *testing.T) {
	l := fourRecords(t)
	l.Caps.Daily = new(1.0)
	reservation, err := l.Reserve(t.Context(), day(1), "r", "m", 0, 5)
	assert.Equal(t, "reserved", fmt.Sprint(reservation.USD, err), "0 <nil>")
}

func TestTheDayIsThatOfUTC(t *testing.T) {
	l := &Accounts{Store: store.Disk(t.TempDir())}
	_, _ = l.Reserve(t.Context(), day(1).In(time.FixedZone("", 13*60*60)), "r", "m", 1, 1)
	assert.Equal(t, "rows", usage(t, l), "[{2026-12-01 r m 0 0 false 1}]")
}

func TestOneUnknownCostMarksItsRowForGood(t *testing.T) {
	l := &Accounts{Store: store.Disk(t.TempDir())}
	for _, unknown := range []bool{true, false} {
		reservation, _ := l.Reserve(t.Context(), day(1), "r", "m", 1, 1)
		reservation.CostUnknown = unknown
		_ = l.Settle(t.Context(), reservation, 1, true)
	}
	assert.Equal(t, "rows", usage(t, l), "[{2026-12-01 r m 2 2 true 0}]")
}

// usage prints December's rows.
func usage(t *testing.T, l *Accounts) string {
	t.Helper()
	rows, err := l.Usage(t.Context(), december)
	assert.Equal(t, "error", err, nil)
	return fmt.Sprint(rows)
}
