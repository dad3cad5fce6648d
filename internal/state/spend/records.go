package spend

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/lensgate/lensgate/internal/state/store"
)

// ErrDamaged means that a record which the accounts need is missing or cannot be read.
// [Ledger.Repair] is the way out. A record in a newer format is not damaged.
var ErrDamaged = errors.New("the accounts need a repair")

func key(month string, number int) string { return fmt.Sprintf("spend/%s/%09d.json", month, number) }

// hintKey holds the number of a recent record, from which the search for the newest starts.
func hintKey(month string) string { return "spend/" + month + "/hint" }

func emptyRecord() *record {
	return &record{Version: version, Month: map[string]float64{}, Earlier: map[string]int{}}
}

// readNewest returns a month's newest record and its number, which is 0 if there is none.
func (l *Accounts) readNewest(ctx context.Context, month string) (*record, int, error) {
	number := l.readHint(ctx, month)
	if number == 0 {
		numbers, err := l.listNumbers(ctx, month)
		if err != nil || len(numbers) == 0 {
			return emptyRecord(), 0, err
		}
		number = numbers[len(numbers)-1]
	}
	return l.readNewestFrom(ctx, month, number)
}

// readNewestFrom walks on from a record to the newest. Each record has the totals so far, so
// damage to any other does no harm here.
func (l *Accounts) readNewestFrom(ctx context.Context, month string, number int) (*record, int, error) {
	newest, newestErr := l.read(ctx, month, number)
	// It looks two ahead, so that a deleted record does not pass for the end.
	for next := number + 1; next <= number+2; next++ {
		r, err := l.read(ctx, month, next)
		if store.IsFailure(err) {
			return nil, 0, err
		}
		if !errors.Is(err, errMissing) {
			newest, newestErr = r, err
			number = next
		}
	}
	return newest, number, newestErr
}

// readHint returns the number stored under hintKey, or 0 if it is missing or cannot be used.
func (l *Accounts) readHint(ctx context.Context, month string) int {
	const highest = 999_999_990 // so that the next keys still sort by number
	data, _ := l.Store.Get(ctx, hintKey(month))
	number, err := strconv.Atoi(strings.TrimSpace(string(data)))
	if err != nil || number < 0 || number > highest {
		return 0
	}
	return number
}

// listNumbers lists a month's records, oldest first.
func (l *Accounts) listNumbers(ctx context.Context, month string) ([]int, error) {
	keys, err := l.Store.List(ctx, "spend/"+month+"/")
	if err != nil {
		return nil, store.ReadFailed(err)
	}
	var numbers []int
	for _, k := range keys {
		number, err := strconv.Atoi(strings.TrimSuffix(path.Base(k), ".json"))
		if err == nil && number > 0 && k == key(month, number) {
			numbers = append(numbers, number)
		}
	}
	return numbers, nil
}

var errMissing = errors.New("is missing")

// read returns one record. If that is missing or unreadable, the error wraps [ErrDamaged].
func (l *Accounts) read(ctx context.Context, month string, number int) (*record, error) {
	where := l.Store.Locate(key(month, number))
	damaged := func(how error) error {
		return fmt.Errorf("%w: the spend record %s %w. Restore it, or run: %s", ErrDamaged, where, how, l.repairCommand(month))
	}
	data, err := l.Store.Get(ctx, key(month, number))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, damaged(errMissing)
	}
	if err != nil {
		return nil, store.ReadFailed(err)
	}
	var r record
	err = json.Unmarshal(data, &r)
	switch {
	case r.Version > version:
		return nil, fmt.Errorf("%s has format %d and this lensgate reads up to %d; upgrade lensgate", where, r.Version, version)
	case err != nil:
		return nil, damaged(fmt.Errorf("cannot be read (%w)", err))
	case r.Version != version || r.Month == nil || r.Earlier == nil:
		return nil, damaged(errors.New("holds no accounts"))
	}
	return &r, nil
}

func (l *Accounts) repairCommand(month string) string {
	where := l.Store.Locate("")
	if strings.ContainsAny(where, " \t'$&;()") {
		where = `"` + where + `"`
	}
	return fmt.Sprintf("lensgate --store %s usage --repair --month %s", where, month)
}

// write stores a record under a number. It returns [fs.ErrExist] if another writer has taken that number.
func (l *Accounts) write(ctx context.Context, month string, number int, r *record) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	err = l.Store.Create(ctx, key(month, number), data)
	if errors.Is(err, fs.ErrExist) {
		return err
	}
	if err != nil {
		return store.WriteFailed(err)
	}
	_ = l.Store.Put(ctx, hintKey(month), []byte(strconv.Itoa(number))) // It only shortens the search.
	return nil
}
