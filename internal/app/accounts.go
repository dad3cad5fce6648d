package app

import (
	"context"
	"time"

	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/state/spend"
)

// RepairAccounts repairs a month's spend records from the store's reports and events.
// unknownUSD, which may be nil, is what to charge a review whose cost they do not give.
func (w *Workspace) RepairAccounts(ctx context.Context, month string, unknownUSD *float64) (spend.Repair, error) {
	evidence := func(ctx context.Context, since time.Time) ([]spend.Charge, error) {
		attempts, err := journal.Attempts(ctx, w.Store, since)
		charges := make([]spend.Charge, len(attempts))
		for i, attempt := range attempts {
			charges[i] = spend.Charge(attempt)
		}
		return charges, err
	}
	return (&spend.Accounts{Store: w.Store}).Repair(ctx, month, evidence, unknownUSD)
}
