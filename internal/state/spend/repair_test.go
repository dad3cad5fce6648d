package spend

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/lensgate/lensgate/internal/state/store"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

const december = "2026-12"

func evidenceOf(charges ...Charge) Evidence {
	return func(context.Context, time.Time) ([]Charge, error) { return charges, nil }
}

// A story is some reviews, and what they really cost.
type story struct {
	ledger  *Accounts
	charges []Charge
	running map[int]Reservation // by the index of its charge
}

const dearest = 9.0 // the most that a review of a story costs

func (s *story) start(ctx context.Context, rt *rapid.T, now time.Time) {
	repository := rapid.SampledFrom([]string{"A", "b"}).Draw(rt, "repository")
	usd := float64(rapid.IntRange(1, dearest).Draw(rt, "reserved"))
	reservation, err := s.ledger.Reserve(ctx, now, repository, "m", usd, usd)
	if err != nil && !errors.Is(err, ErrDamaged) {
		rt.Fatal(err)
	}
	s.running[len(s.charges)] = reservation
	charge := Charge{Repository: repository, Model: "m", Start: now, End: now, CostUSD: usd, Unknown: "running"}
	s.charges = append(s.charges, charge)
}

// end settles a review, at less than it reserved or, having no cap, at more.
func (s *story) end(ctx context.Context, rt *rapid.T, i int) {
	reservation, running := s.running[i]
	if !running {
		return
	}
	delete(s.running, i)
	s.charges[i].CostUSD = float64(rapid.IntRange(0, dearest).Draw(rt, "cost"))
	s.charges[i].Unknown = rapid.SampledFrom([]string{"", "", "", "pruned"}).Draw(rt, "report")
	if err := s.ledger.Settle(ctx, reservation, s.charges[i].CostUSD, true); err != nil && !errors.Is(err, ErrDamaged) {
		rt.Fatal(err)
	}
}

func (s *story) neverBelowTheTruth(ctx context.Context, rt *rapid.T) {
	short := map[string]float64{}
	for _, c := range s.charges {
		repository := map[string]string{"A": "a", "b": "b"}[c.Repository]
		short[repository] += c.CostUSD
		short[repository+c.Start.Format(time.DateOnly)] += c.CostUSD
	}
	if err := s.ledger.Check(ctx, december); err != nil {
		rt.Fatal(err)
	}
	newest, _, _ := s.ledger.readNewest(ctx, december)
	for repository, usd := range newest.Month {
		short[repository] -= usd
	}
	rows, _ := s.ledger.Usage(ctx, december)
	for _, row := range rows {
		short[row.Repository+row.Day] -= row.CostUSD + row.ReservedUSD
	}
	for what, usd := range short {
		if usd > 1e-6 {
			rt.Fatalf("%s is short by $%v: %+v", what, usd, rows)
		}
	}
}

func TestARepairNeverLeavesATotalBelowTheTruth(t *testing.T) {
	seeded.Check(t, func(rt *rapid.T) {
		ctx, today := t.Context(), 1
		s := &story{ledger: &Accounts{Store: store.Disk(t.TempDir())}, running: map[int]Reservation{}}
		endAll := func() {
			for i := range s.charges {
				s.end(ctx, rt, i)
			}
		}
		live := func(label string) {
			for range rapid.IntRange(1, 8).Draw(rt, label) {
				action := rapid.IntRange(0, 5).Draw(rt, "action")
				switch {
				case action == 0:
					endAll()
					today++
				case action < 3 && len(s.charges) > 0:
					s.end(ctx, rt, rapid.IntRange(0, len(s.charges)-1).Draw(rt, "review"))
				default:
					s.start(ctx, rt, day(today))
				}
			}
		}
		s.start(ctx, rt, day(today))
		live("steps before the damage")
		live("and more")
		numbers, _ := s.ledger.listNumbers(ctx, december)
		for _, back := range rapid.SliceOfN(rapid.IntRange(1, len(numbers)), 1, 4).Draw(rt, "lost") {
			lost := key(december, len(numbers)+1-back)
			_ = s.ledger.Store.Put(ctx, lost, []byte(`{"version": 1, "mon`))
			if rapid.Bool().Draw(rt, "deleted") {
				_ = s.ledger.Store.Delete(ctx, lost)
			}
		}
		live("steps before the repair")
		most := dearest
		if _, err := s.ledger.Repair(ctx, december, evidenceOf(s.charges...), &most); err != nil {
			rt.Fatal(err)
		}
		s.neverBelowTheTruth(ctx, rt)
		endAll()
		s.neverBelowTheTruth(ctx, rt)
		s.start(ctx, rt, day(today+3))
		s.neverBelowTheTruth(ctx, rt)
	})
}

// fourRecords has two reviews, which cost $1 and $2.
func fourRecords(t *testing.T) *Accounts {
	l := &Accounts{Store: store.Disk(t.TempDir())}
	for _, cost := range []float64{1, 2} {
		reservation, err := l.Reserve(t.Context(), day(1), "r", "m", 5, 5)
		assert.Equal(t, "error", errors.Join(err, l.Settle(t.Context(), reservation, cost, true)), nil)
	}
	return l
}

func TestNeitherTheHintNorARecordInTheMiddleIsNeeded(t *testing.T) {
	for _, hint := range []string{"", "junk", "-3", "1", "2", "99999999999999"} {
		l, ctx := fourRecords(t), t.Context()
		_ = l.Store.Put(ctx, hintKey(december), []byte(hint))
		_ = l.Store.Delete(ctx, key(december, 2))
		_ = l.Store.Put(ctx, key(december, 3), nil)
		_, err := l.Reserve(ctx, day(1), "r", "m", 4, 4)
		rows, _ := l.Usage(ctx, december)
		assert.Equal(t, "with the hint "+hint, fmt.Sprint(rows, err), "[{2026-12-01 r m 2 3 false 4}] <nil>")
	}
}

func TestAGapAfterAStaleHintIsFoundAndRepaired(t *testing.T) {
	l, ctx := fourRecords(t), t.Context()
	_ = l.Store.Put(ctx, hintKey(december), []byte("1"))
	_ = l.Store.Delete(ctx, key(december, 2))
	_ = l.Store.Delete(ctx, key(december, 3))
	assert.Contains(t, fmt.Sprint(l.Check(ctx, december)), "000000002.json is missing", "usage --repair")
	_, err := l.Repair(ctx, december, evidenceOf(), nil)
	rows, _ := l.Usage(ctx, december)
	assert.Equal(t, "rows", fmt.Sprint(rows, err), "[{2026-12-01 r m 2 3 false 0}] <nil>")
}

func TestANewerFormatIsNotRepaired(t *testing.T) {
	l, ctx := fourRecords(t), t.Context()
	_ = l.Store.Put(ctx, key(december, 5), []byte(`{"version": 2, "month": []}`))
	_, err := l.Repair(ctx, december, evidenceOf(), nil)
	for _, err := range []error{err, l.Check(ctx, december)} {
		assert.Contains(t, fmt.Sprint(err), "000000005.json has format 2", "upgrade lensgate")
		assert.Equal(t, "damaged", errors.Is(err, ErrDamaged), false)
	}
}

func TestARepairDoesNotGuessACost(t *testing.T) {
	l, ctx := fourRecords(t), t.Context()
	_ = l.Store.Delete(ctx, key(december, 4))
	died := Charge{Review: "r3", Repository: "r", Model: "m", Start: day(1), End: day(1), Unknown: "it died"}
	_, err := l.Repair(ctx, december, evidenceOf(died), nil)
	assert.Contains(t, fmt.Sprint(err), "r3 of r: it died", "--unknown-cost")
	assert.Equal(t, "still damaged", errors.Is(l.Check(ctx, december), ErrDamaged), true)
}

// charge is a review of known cost on one day of December.
func charge(n int, usd float64) Charge {
	return Charge{Repository: "r", Model: "m", Start: day(n), End: day(n), CostUSD: usd}
}

// repair repairs December, and says what that did.
func repair(t *testing.T, l *Accounts, charges ...Charge) string {
	t.Helper()
	done, err := l.Repair(t.Context(), december, evidenceOf(charges...), nil)
	assert.Equal(t, "error", err, nil)
	return fmt.Sprintf("%d damaged, $%v added", len(done.Damaged), done.AddedUSD)
}

func TestARepairRaisesARowToItsReportsAndSaysByHowMuch(t *testing.T) {
	l := fourRecords(t)
	_ = l.Store.Delete(t.Context(), key(december, 4))
	unpriced := charge(1, 2)
	unpriced.CostUnknown = true
	assert.Equal(t, "repair", repair(t, l, charge(1, 1), unpriced), "1 damaged, $2 added")
	assert.Equal(t, "rows", usage(t, l), "[{2026-12-01 r m 2 3 true 5}]")
}

func TestARepairOfSoundAccountsAddsOnlyWhatWasNeverRecorded(t *testing.T) {
	l := fourRecords(t)
	running := charge(1, 0)
	running.Unknown = "it is running"
	nextMonth := charge(32, 7)
	assert.Equal(t, "with all recorded", repair(t, l, charge(1, 1), charge(1, 2), running, nextMonth), "0 damaged, $0 added")
	numbers, _ := l.listNumbers(t.Context(), december)
	assert.Equal(t, "records", len(numbers), 4)

	assert.Equal(t, "with one more", repair(t, l, charge(1, 3), charge(1, 4)), "0 damaged, $4 added")
	assert.Equal(t, "rows", usage(t, l), "[{2026-12-01 r m 2 7 false 0}]")
}

func TestARepairFindsAReviewThatEndedWhileItReadTheReports(t *testing.T) {
	l := fourRecords(t)
	_ = l.Store.Delete(t.Context(), key(december, 4))
	var charges []Charge
	growing := func(context.Context, time.Time) ([]Charge, error) {
		charges = append(charges, charge(1, 3))
		return charges, nil
	}
	done, err := l.Repair(t.Context(), december, growing, nil)
	assert.Equal(t, "added", fmt.Sprint(done.AddedUSD, err), "5 <nil>")
}

func TestSettlingALostReservationDoesNotReleaseAnothers(t *testing.T) {
	l, ctx := fourRecords(t), t.Context()
	lost, _ := l.Reserve(ctx, day(1), "r", "m", 4, 4)
	_ = l.Store.Delete(ctx, key(december, 5))
	assert.Equal(t, "repair", repair(t, l), "1 damaged, $0 added")
	later, _ := l.Reserve(ctx, day(1), "r", "m", 6, 6)

	_ = l.Settle(ctx, lost, 1, true)
	assert.Equal(t, "while the later one runs", usage(t, l), "[{2026-12-01 r m 3 4 false 6}]")
	_ = l.Settle(ctx, later, 1, true)
	assert.Equal(t, "after it", usage(t, l), "[{2026-12-01 r m 4 5 false 0}]")
}

func TestAnEarlierDaysLostRowsAreRebuiltAndNotChargedTwice(t *testing.T) {
	l, ctx := fourRecords(t), t.Context()
	_, _ = l.Reserve(ctx, day(9), "r", "m", 4, 4)
	_ = l.Store.Delete(ctx, key(december, 4)) // the last with the first day's rows
	assert.Contains(t, fmt.Sprint(l.Check(ctx, december)), "000000004.json is missing")

	assert.Equal(t, "repair", repair(t, l, charge(1, 1), charge(1, 2)), "1 damaged, $0 added")
	assert.Equal(t, "rows", usage(t, l), "[{2026-12-01 r m 2 3 false 5} {2026-12-09 r m 0 0 false 4}]")
	newest, _, _ := l.readNewest(ctx, december)
	assert.Equal(t, "the month's total", newest.Month["r"], 7)
}

func TestARepairThatCannotWriteItsRecordFails(t *testing.T) {
	l := fourRecords(t)
	_ = l.Store.Delete(t.Context(), key(december, 4))
	l.Store = withoutCreate{l.Store}
	_, err := l.Repair(t.Context(), december, evidenceOf(), nil)
	assert.Equal(t, "the store failed", store.IsFailure(err), true)
}

type withoutCreate struct{ store.Store }

func (withoutCreate) Create(context.Context, string, []byte) error { return errors.ErrUnsupported }

func TestARecordThatTwoDaysNeededIsNamedOnce(t *testing.T) {
	l, ctx := fourRecords(t), t.Context()
	_, _ = l.Reserve(ctx, day(2), "r", "m", 1, 1)
	_, _ = l.Reserve(ctx, day(9), "r", "m", 1, 1)
	_ = l.Store.Delete(ctx, key(december, 5))
	assert.Equal(t, "repair", repair(t, l), "1 damaged, $0 added")
}
