// Package spend keeps the accounts of every review that uses a store, and keeps
// them within daily and monthly caps. Each month is one series of numbered records,
// written with create-if-absent, and each record carries the totals so far.
package spend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/lensgate/lensgate/internal/state/store"
)

const version = 1

// Caps are in US dollars, by UTC days and months. Nil is no cap.
type Caps struct{ Daily, Monthly, RepositoryDaily, RepositoryMonthly *float64 }

// A Accounts reads and writes the spend accounts in a store. It is unrelated to the ledger of files in a report.
type Accounts struct {
	Store store.Store
	Caps  Caps
}

// A Row is one repository's use of one model on one day.
type Row struct {
	Day        string  `json:"day"`
	Repository string  `json:"repository"`
	Model      string  `json:"model"`
	Reviews    int     `json:"reviews"`
	CostUSD    float64 `json:"cost_usd"`
	// CostUnknown is set if CostUSD leaves out calls to a model whose price is not known.
	CostUnknown bool `json:"cost_unknown,omitempty"`
	// ReservedUSD is held by reviews that are running, or that died and may have spent it.
	ReservedUSD float64 `json:"reserved_usd"`
}

// A record is one numbered entry in a month's accounts, with the totals up to and including it.
type record struct {
	Version int                `json:"version"`
	Month   map[string]float64 `json:"month"` // spent and reserved, by repository
	Rows    []Row              `json:"rows"`  // of the latest two days
	// Earlier names, for each day before those, the last record with its rows.
	Earlier map[string]int `json:"earlier"`
	// Repaired is the number of the latest record that a repair made in place of lost totals.
	Repaired int `json:"repaired,omitempty"`
}

// A Reservation is money set aside for one review.
type Reservation struct {
	USD float64
	// CostUnknown is to be set before settling, if the review called a model whose price is not known.
	CostUnknown bool

	row    Row
	number int // of its record
}

// Reserve sets aside as much of want as the caps allow. If that is less than
// least, it returns an error that names the cap and when it resets. With any error the
// reservation is empty, and settling it still records a cost.
func (l *Accounts) Reserve(
	ctx context.Context, now time.Time, repository, model string, least, want float64,
) (Reservation, error) {
	now = now.UTC()
	row := Row{Day: now.Format(time.DateOnly), Repository: strings.ToLower(repository), Model: model}
	number, err := l.appendRecord(ctx, row.Day, func(r *record) (Row, error) {
		row.ReservedUSD = want
		for _, c := range l.capUses(r, row, now) {
			if c.limit == nil {
				continue
			}
			left := *c.limit - c.used
			if least > 0 && least > left {
				return row, fmt.Errorf("the %s of $%.2f is reached: $%.2f is spent or reserved, "+
					"and this review could cost $%.2f. It resets at %s",
					c.name, *c.limit, c.used, least, c.resets.Format("2006-01-02 15:04 MST"))
			}
			row.ReservedUSD = max(min(row.ReservedUSD, left), 0)
		}
		return row, nil
	})
	if err != nil {
		return Reservation{row: row}, err
	}
	return Reservation{USD: row.ReservedUSD, row: row, number: number}, nil
}

// A capUse is how much of one cap is taken.
type capUse struct {
	name   string
	limit  *float64
	used   float64
	resets time.Time
}

// capUses returns the use of each cap. The monthly caps come first, so that an error does not
// suggest waiting for tomorrow when that would not help.
func (l *Accounts) capUses(r *record, row Row, now time.Time) []capUse {
	var month, day, ownDay float64
	for _, usd := range r.Month {
		month += usd
	}
	for _, other := range r.Rows {
		if other.Day == row.Day {
			day += other.CostUSD + other.ReservedUSD
		}
		if other.Day == row.Day && other.Repository == row.Repository {
			ownDay += other.CostUSD + other.ReservedUSD
		}
	}
	tomorrow := time.Date(now.Year(), now.Month(), now.Day()+1, 0, 0, 0, 0, time.UTC)
	nextMonth := time.Date(now.Year(), now.Month()+1, 1, 0, 0, 0, 0, time.UTC)
	return []capUse{
		{"overall monthly spend cap", l.Caps.Monthly, month, nextMonth},
		{"repository's monthly spend cap", l.Caps.RepositoryMonthly, r.Month[row.Repository], nextMonth},
		{"overall daily spend cap", l.Caps.Daily, day, tomorrow},
		{"repository's daily spend cap", l.Caps.RepositoryDaily, ownDay, tomorrow},
	}
}

// Settle replaces a reservation with what was spent, on the day that it was made.
// ended is false for a review that will continue under another reservation.
func (l *Accounts) Settle(ctx context.Context, r Reservation, cost float64, ended bool) error {
	_, err := l.appendRecord(ctx, r.row.Day, func(newest *record) (Row, error) {
		row := r.row
		row.CostUSD = cost
		row.CostUnknown = r.CostUnknown
		row.ReservedUSD = -r.USD
		if r.number < newest.Repaired {
			// The reservation may have been lost, and giving it back would then take another's.
			row.ReservedUSD = 0
		}
		if ended {
			row.Reviews = 1
		}
		return row, nil
	})
	return err
}

// appendRecord writes the next record, and returns its number. next is given the newest record, and
// returns the amounts to add. It is called again whenever another writer takes the number first.
func (l *Accounts) appendRecord(ctx context.Context, day string, next func(*record) (Row, error)) (int, error) {
	month := day[:len("2006-01")]
	for {
		r, number, err := l.readNewest(ctx, month)
		if err != nil {
			return 0, err
		}
		row, err := next(r)
		if err != nil {
			return 0, err
		}
		r.add(row, number)
		if err := l.write(ctx, month, number+1, r); !errors.Is(err, fs.ErrExist) {
			return number + 1, err
		}
	}
}

// roundUSD rounds away the error of a floating-point sum, and turns a negative amount into 0.
func roundUSD(usd float64) float64 { return max(math.Round(usd*1e9)/1e9, 0) }

func dayBefore(day string) string {
	t, _ := time.Parse(time.DateOnly, day)
	return t.AddDate(0, 0, -1).Format(time.DateOnly)
}

// add adds a row's amounts to the totals. It then drops the rows of days before the previous one,
// and notes in Earlier that the record numbered previous still has them.
func (r *record) add(row Row, previous int) {
	r.Month[row.Repository] = roundUSD(r.Month[row.Repository] + row.CostUSD + row.ReservedUSD)
	r.addToRow(row)
	yesterday := dayBefore(row.Day)
	r.Rows = slices.DeleteFunc(r.Rows, func(o Row) bool {
		if o.Day < yesterday {
			r.Earlier[o.Day] = cmp.Or(r.Earlier[o.Day], previous)
		}
		return o.Day < yesterday
	})
}

func (r *record) addToRow(row Row) {
	sum := r.rowFor(row)
	sum.Reviews += row.Reviews
	sum.CostUSD = roundUSD(sum.CostUSD + row.CostUSD)
	sum.CostUnknown = sum.CostUnknown || row.CostUnknown
	sum.ReservedUSD = roundUSD(sum.ReservedUSD + row.ReservedUSD)
}

// rowFor returns the row with the same day, repository and model, adding it if need be.
func (r *record) rowFor(like Row) *Row {
	for i, row := range r.Rows {
		if row.Day == like.Day && row.Repository == like.Repository && row.Model == like.Model {
			return &r.Rows[i]
		}
	}
	r.Rows = append(r.Rows, Row{Day: like.Day, Repository: like.Repository, Model: like.Model})
	return &r.Rows[len(r.Rows)-1]
}

// Usage returns the rows of a month, such as "2026-12", in order.
func (l *Accounts) Usage(ctx context.Context, month string) ([]Row, error) {
	newest, _, err := l.readNewest(ctx, month)
	if err != nil {
		return nil, err
	}
	rows := append([]Row{}, newest.Rows...)
	for _, day := range slices.Sorted(maps.Keys(newest.Earlier)) {
		r, err := l.read(ctx, month, newest.Earlier[day])
		if err != nil {
			return nil, err
		}
		rows = append(rows, slices.DeleteFunc(r.Rows, func(row Row) bool { return row.Day != day })...)
	}
	slices.SortFunc(rows, func(a, b Row) int {
		return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(a.Repository, b.Repository), cmp.Compare(a.Model, b.Model))
	})
	return rows, nil
}
