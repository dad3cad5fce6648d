package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/state/spend"
	"github.com/lensgate/lensgate/internal/state/store"
)

// examineStore checks that the store takes writes, and that the records which the next
// review needs can be read.
func examineStore(ctx context.Context, u *checkup, w *app.Workspace) {
	where := w.Store.Locate("")
	if err := store.Probe(ctx, w.Store, journal.NewID()); err != nil {
		u.add("store", "", fmt.Errorf("%s: %w; name another with --store", where, err))
		return
	}
	accounts := &spend.Accounts{Store: w.Store}
	spendErr := accounts.Check(ctx, time.Now().UTC().Format("2006-01"))
	_, changeErr := w.Engine(w.Branch(ctx)).Journal.Load(ctx)
	if spendErr != nil {
		u.add("store", "", spendErr)
	}
	if changeErr != nil {
		u.add("store", "", changeErr)
	}
	if spendErr == nil && changeErr == nil {
		u.add("store", where, nil)
	}
}
