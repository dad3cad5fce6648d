package spend

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lensgate/lensgate/internal/state/store"
)

// A Charge is what the rest of the store knows of one review that may have called a model.
type Charge struct {
	Review, Repository, Model string
	// Start and End enclose the moment at which it made its reservation.
	Start, End  time.Time
	CostUSD     float64
	CostUnknown bool // it also called a model whose price is not known
	// Unknown says why its cost is not known, or is "".
	Unknown string
}

// Evidence returns the charges of the reviews that ran on or after a day.
type Evidence func(ctx context.Context, since time.Time) ([]Charge, error)

// A Repair says what [Ledger.Repair] did.
type Repair struct {
	// Damaged locates the records that the accounts now do without.
	Damaged []string `json:"damaged"`
	// AddedUSD is how much the month's total rose above that of the last readable record.
	AddedUSD float64 `json:"added_usd"`
}

// Check returns an error if a month's accounts cannot be read or extended.
func (l *Accounts) Check(ctx context.Context, month string) error {
	numbers, err := l.listNumbers(ctx, month)
	if err != nil {
		return err
	}
	_, found, err := l.readNewest(ctx, month)
	if err != nil {
		return err
	}
	if len(numbers) > 0 && found < numbers[len(numbers)-1] {
		// Records are missing between the hint and the newest.
		_, err := l.read(ctx, month, found+1)
		return err
	}
	_, err = l.Usage(ctx, month)
	return err
}

// Repair makes a month's accounts usable again, and never lowers a total. It starts from
// the last readable record, keeps all its reservations, and raises each cost to what the
// reports add up to. A review of unknown cost is charged unknownUSD. If there are such
// reviews and unknownUSD is nil, Repair lists them in its error and changes nothing.
func (l *Accounts) Repair(ctx context.Context, month string, evidence Evidence, unknownUSD *float64) (Repair, error) {
	done := Repair{Damaged: []string{}}
	// The second pass finds a review that ran, unrecorded, while the first read its evidence.
	for passes := 0; passes < 2; {
		pass, err := l.repairOnce(ctx, month, evidence, unknownUSD)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return done, err
		}
		done.Damaged = append(done.Damaged, pass.Damaged...)
		done.AddedUSD = roundUSD(done.AddedUSD + pass.AddedUSD)
		if len(pass.Damaged) == 0 {
			break
		}
		passes++
	}
	return done, nil
}

// repairOnce writes at most one record. It returns [fs.ErrExist] if another writer was first.
func (l *Accounts) repairOnce(ctx context.Context, month string, evidence Evidence, unknownUSD *float64) (Repair, error) {
	s, err := l.salvage(ctx, month)
	if err != nil {
		return Repair{}, err
	}
	since, err := time.Parse(time.DateOnly, slices.Min(append(slices.Clone(s.lostDays), s.firstOpenDay)))
	if err != nil {
		return Repair{}, err
	}
	charges, err := evidence(ctx, since)
	if err != nil {
		return Repair{}, err
	}
	rows, unknown := s.addUp(charges, unknownUSD)
	if len(unknown) > 0 && unknownUSD == nil {
		return Repair{}, unknownCostsError(unknown)
	}
	repair := Repair{Damaged: s.damaged}
	for _, row := range rows {
		repair.AddedUSD += s.raise(row)
	}
	if len(s.damaged) == 0 && repair.AddedUSD == 0 {
		return repair, l.resetHint(ctx, month, s.newest)
	}
	if s.totalsLost {
		s.record.Repaired = s.newest + 1
	}
	if err := l.write(ctx, month, s.newest+1, s.record); err != nil {
		return Repair{}, err
	}
	return repair, l.resetHint(ctx, month, s.newest+1)
}

func (l *Accounts) resetHint(ctx context.Context, month string, number int) error {
	if number == 0 {
		return nil
	}
	if err := l.Store.Put(ctx, hintKey(month), []byte(strconv.Itoa(number))); err != nil {
		return store.WriteFailed(err)
	}
	return nil
}

func unknownCostsError(charges []Charge) error {
	const most = 10
	var lines []string
	for _, c := range charges[:min(len(charges), most)] {
		lines = append(lines, fmt.Sprintf("\t%s of %s: %s", c.Review, c.Repository, c.Unknown))
	}
	return fmt.Errorf("nothing was changed, since the store does not say what %d review(s) cost:\n%s\n"+
		"Add --unknown-cost USD, with the most that any one of them can have cost by your provider's bill",
		len(charges), strings.Join(lines, "\n"))
}

// A salvage is what is left of a month's accounts.
type salvage struct {
	month        string
	record       *record  // the last readable one
	newest       int      // the highest number that was ever taken
	damaged      []string // where the lost records were
	totalsLost   bool     // records after the last readable one are lost
	firstOpenDay string   // the first day that such records could have changed
	lostDays     []string // earlier days whose rows were in a lost record
}

// salvage reads what is left of a month's accounts, and works out which days need evidence.
func (l *Accounts) salvage(ctx context.Context, month string) (*salvage, error) {
	numbers, err := l.listNumbers(ctx, month)
	if err != nil {
		return nil, err
	}
	s := &salvage{month: month, firstOpenDay: month + "-01"}
	s.newest = slices.Max(append(slices.Clone(numbers), l.readHint(ctx, month)))
	if s.newest > 0 && !slices.Contains(numbers, s.newest) {
		numbers = append(numbers, s.newest)
	}
	s.record, s.damaged, err = l.lastReadable(ctx, month, numbers)
	if err != nil {
		return nil, err
	}
	s.totalsLost = len(s.damaged) > 0
	for _, row := range s.record.Rows {
		// A review that began the day before the latest may have been settled since.
		s.firstOpenDay = max(s.firstOpenDay, dayBefore(row.Day))
	}
	for _, day := range slices.Sorted(maps.Keys(s.record.Earlier)) {
		number := s.record.Earlier[day]
		below, _ := slices.BinarySearch(numbers, number)
		r, damaged, err := l.lastReadable(ctx, month, append(slices.Clone(numbers[:below]), number))
		if err != nil {
			return nil, err
		}
		if len(damaged) == 0 {
			continue
		}
		s.damaged = append(s.damaged, damaged[0])
		s.lostDays = append(s.lostDays, day)
		delete(s.record.Earlier, day)
		for _, row := range r.Rows {
			if row.Day == day {
				s.record.addToRow(row)
			}
		}
	}
	s.damaged = slices.Compact(slices.Sorted(slices.Values(s.damaged)))
	return s, nil
}

// lastReadable returns the last of some records that can be read, and locates those after it.
func (l *Accounts) lastReadable(ctx context.Context, month string, numbers []int) (*record, []string, error) {
	var damaged []string
	for _, number := range slices.Backward(numbers) {
		r, err := l.read(ctx, month, number)
		if !errors.Is(err, ErrDamaged) {
			return r, damaged, err
		}
		damaged = append(damaged, l.Store.Locate(key(month, number)))
	}
	return emptyRecord(), damaged, nil
}

// addUp returns what the charges come to on the days in question, and those of unknown
// cost that a lost record may have held.
func (s *salvage) addUp(charges []Charge, unknownUSD *float64) (rows []Row, unknown []Charge) {
	sums := emptyRecord()
	for _, c := range charges {
		// A review that ran through midnight may be in the rows of either day, so it counts in both.
		days := slices.Compact([]string{c.Start.UTC().Format(time.DateOnly), c.End.UTC().Format(time.DateOnly)})
		listed := false
		for _, day := range days {
			open := day >= s.firstOpenDay && strings.HasPrefix(day, s.month)
			lost := (open && s.totalsLost) || slices.Contains(s.lostDays, day)
			row := Row{Day: day, Repository: strings.ToLower(c.Repository), Model: c.Model}
			switch {
			case c.Unknown == "" && (open || lost):
				row.Reviews = 1
				row.CostUSD = c.CostUSD
				row.CostUnknown = c.CostUnknown
			case c.Unknown != "" && lost:
				listed = true
				if unknownUSD != nil {
					row.ReservedUSD = *unknownUSD
				}
			default:
				continue
			}
			sums.addToRow(row)
		}
		if listed {
			unknown = append(unknown, c)
		}
	}
	return sums.Rows, unknown
}

// raise brings one row up to the evidence, and returns what that adds to the month.
func (s *salvage) raise(evidence Row) float64 {
	row := s.record.rowFor(evidence)
	added := roundUSD(evidence.CostUSD-row.CostUSD) + evidence.ReservedUSD
	row.Reviews = max(row.Reviews, evidence.Reviews)
	row.CostUnknown = row.CostUnknown || evidence.CostUnknown
	row.CostUSD = max(row.CostUSD, evidence.CostUSD)
	row.ReservedUSD = roundUSD(row.ReservedUSD + evidence.ReservedUSD)
	if evidence.Day < s.firstOpenDay {
		return 0 // Only its row was lost: later records kept it in the month's total.
	}
	s.record.Month[row.Repository] = roundUSD(s.record.Month[row.Repository] + added)
	return added
}
