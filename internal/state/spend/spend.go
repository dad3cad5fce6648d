// Package spend keeps the accounts of every review that uses a store, and holds
// them to daily and monthly caps. Each month is one series of numbered records,
// written with create-if-absent, and each record carries the totals so far.
package spend

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lensgate/lensgate/internal/state/store"
)

const version = 1

// Caps are in US dollars, by UTC days and months. Nil is no cap.
type Caps struct{ Daily, Monthly, RepositoryDaily, RepositoryMonthly *float64 }

// A Ledger is the accounts in a store.
type Ledger struct {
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

type record struct {
	Version int                `json:"version"`
	Month   map[string]float64 `json:"month"` // spent and reserved, by repository
	Rows    []Row              `json:"rows"`  // of the latest two days
	// Earlier names, for each day before those, the last record with its rows.
	Earlier map[string]int `json:"earlier"`
}

// A Reservation is money set aside for one review.
type Reservation struct {
	USD float64
	// CostUnknown is to be set before settling, if the review called a model whose price is not known.
	CostUnknown bool
	row         Row
}

// Reserve sets aside as much of want as the caps allow. If that is less than
// least, it returns an error that names the cap and when it resets.
func (l *Ledger) Reserve(ctx context.Context, now time.Time, repository, model string, least, want float64) (Reservation, error) {
	now = now.UTC()
	row := Row{Day: now.Format(time.DateOnly), Repository: strings.ToLower(repository), Model: model}
	err := l.extend(ctx, row.Day, func(r *record) (Row, error) {
		row.ReservedUSD = want
		for _, c := range l.standing(r, row, now) {
			if c.limit == nil {
				continue
			}
			left := *c.limit - c.used
			if least > 0 && least > left {
				return row, fmt.Errorf("the %s of $%.2f is reached: $%.2f is spent or reserved, and this review could cost $%.2f. It resets at %s",
					c.name, *c.limit, c.used, least, c.resets.Format("2006-01-02 15:04 MST"))
			}
			row.ReservedUSD = max(min(row.ReservedUSD, left), 0)
		}
		return row, nil
	})
	return Reservation{USD: row.ReservedUSD, row: row}, err
}

type standing struct {
	name   string
	limit  *float64
	used   float64
	resets time.Time
}

// standing gives the months first: waiting for tomorrow would not help with those.
func (l *Ledger) standing(r *record, row Row, now time.Time) []standing {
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
	tomorrow, nextMonth := time.Date(now.Year(), now.Month(), now.Day()+1, 0, 0, 0, 0, time.UTC), time.Date(now.Year(), now.Month()+1, 1, 0, 0, 0, 0, time.UTC)
	return []standing{
		{"overall monthly spend cap", l.Caps.Monthly, month, nextMonth},
		{"repository's monthly spend cap", l.Caps.RepositoryMonthly, r.Month[row.Repository], nextMonth},
		{"overall daily spend cap", l.Caps.Daily, day, tomorrow},
		{"repository's daily spend cap", l.Caps.RepositoryDaily, ownDay, tomorrow},
	}
}

// Settle replaces a reservation with what was spent, on the day that it was made.
// ended is false for a review that will continue under another reservation.
func (l *Ledger) Settle(ctx context.Context, r Reservation, cost float64, ended bool) error {
	row := r.row
	row.CostUnknown = r.CostUnknown
	if row.CostUSD, row.ReservedUSD = cost, -r.USD; ended {
		row.Reviews = 1
	}
	return l.extend(ctx, row.Day, func(*record) (Row, error) { return row, nil })
}

func key(month string, number int) string { return fmt.Sprintf("spend/%s/%09d.json", month, number) }

// extend writes the next record, deciding afresh whenever another writer was first.
func (l *Ledger) extend(ctx context.Context, day string, next func(*record) (Row, error)) error {
	month := day[:len("2006-01")]
	for {
		r, number, err := l.last(ctx, month)
		if err != nil {
			return err
		}
		row, err := next(r)
		if err != nil {
			return err
		}
		r.add(row, number)
		data, err := json.Marshal(r)
		if err == nil {
			err = l.Store.Create(ctx, key(month, number+1), data)
		}
		if err == nil {
			_ = l.Store.Put(ctx, "spend/"+month+"/hint", []byte(strconv.Itoa(number+1))) // it only shortens the search
		}
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
}

func (r *record) add(row Row, previous int) {
	tidy := func(usd float64) float64 { return max(math.Round(usd*1e9)/1e9, 0) }
	r.Month[row.Repository] = tidy(r.Month[row.Repository] + row.CostUSD + row.ReservedUSD)
	i := slices.IndexFunc(r.Rows, func(o Row) bool { return o.Day == row.Day && o.Repository == row.Repository && o.Model == row.Model })
	if i < 0 {
		i, r.Rows = len(r.Rows), append(r.Rows, Row{Day: row.Day, Repository: row.Repository, Model: row.Model})
	}
	sum := &r.Rows[i]
	sum.CostUnknown = sum.CostUnknown || row.CostUnknown
	sum.Reviews, sum.CostUSD, sum.ReservedUSD = sum.Reviews+row.Reviews, tidy(sum.CostUSD+row.CostUSD), tidy(sum.ReservedUSD+row.ReservedUSD)

	today, _ := time.Parse(time.DateOnly, row.Day)
	yesterday := today.AddDate(0, 0, -1).Format(time.DateOnly)
	r.Rows = slices.DeleteFunc(r.Rows, func(o Row) bool {
		if o.Day < yesterday {
			r.Earlier[o.Day] = cmp.Or(r.Earlier[o.Day], previous)
		}
		return o.Day < yesterday
	})
}

// last returns a month's newest record and its number, which is 0 if there is none.
func (l *Ledger) last(ctx context.Context, month string) (*record, int, error) {
	hint, _ := l.Store.Get(ctx, "spend/"+month+"/hint")
	number, _ := strconv.Atoi(string(hint))
	newest := &record{Version: version, Month: map[string]float64{}, Earlier: map[string]int{}}
	for n := max(number, 1); ; n++ {
		r, err := l.read(ctx, month, n)
		if errors.Is(err, fs.ErrNotExist) && n > number {
			return newest, n - 1, nil
		}
		if newest = r; err != nil {
			return nil, 0, err
		}
	}
}

func (l *Ledger) read(ctx context.Context, month string, number int) (*record, error) {
	var r record
	data, err := l.Store.Get(ctx, key(month, number))
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	if err == nil && (r.Version != version || r.Month == nil || r.Earlier == nil) {
		err = errors.New("it is not in a format that this lensgate reads")
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", l.Store.Locate(key(month, number)), err)
	}
	return &r, nil
}

// Usage returns the rows of a month, such as "2026-12", in order.
func (l *Ledger) Usage(ctx context.Context, month string) ([]Row, error) {
	newest, _, err := l.last(ctx, month)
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
