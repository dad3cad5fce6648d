package spend

import (
	"errors"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/lensgate/lensgate/internal/state/store"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

func TestWithNoHintTheNewestRecordIsFoundByListing(t *testing.T) {
	l, ctx := fourRecords(t), t.Context()
	for _, lost := range []string{hintKey(december), key(december, 1), key(december, 2), key(december, 3)} {
		_ = l.Store.Delete(ctx, lost)
	}
	for _, stray := range []string{"9.json", "000000000.json", "000000009", "notes.json"} {
		_ = l.Store.Put(ctx, "spend/"+december+"/"+stray, nil)
	}
	numbers, err := l.listNumbers(ctx, december)
	assert.Equal(t, "records", fmt.Sprint(numbers, err), "[4] <nil>")
	assert.Equal(t, "rows", usage(t, l), "[{2026-12-01 r m 2 3 false 0}]")
}

func TestARecordThatLacksAPartIsDamaged(t *testing.T) {
	for _, text := range []string{
		`{"month": {}, "earlier": {}}`, `{"version": 1, "earlier": {}}`, `{"version": 1, "month": {}}`,
	} {
		l := fourRecords(t)
		_ = l.Store.Put(t.Context(), key(december, 4), []byte(text))
		_, err := l.Reserve(t.Context(), day(1), "r", "m", 1, 1)
		assert.Equal(t, text+" is damaged", errors.Is(err, ErrDamaged), true)
	}
}

func TestTheRepairCommandQuotesAPathWithASpace(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "my store")
	l := &Accounts{Store: store.Disk(folder)}
	assert.Equal(t, "command", l.repairCommand(december), `lensgate --store "`+folder+`" usage --repair --month 2026-12`)
}

func TestAMonthWithNoRecordsIsSound(t *testing.T) {
	l := &Accounts{Store: store.Disk(t.TempDir())}
	assert.Equal(t, "check", l.Check(t.Context(), december), nil)
	assert.Equal(t, "repair", repair(t, l), "0 damaged, $0 added")
}
