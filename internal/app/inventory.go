package app

import (
	"context"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/state/journal"
)

// Backtest is the exercise, as for [Workspace.Apart], under which a backtest files its reviews.
const Backtest = "backtest"

// Inventory reads every change in the store. A backtest's reviews are no one's work, and are left out.
func (w *Workspace) Inventory(ctx context.Context, fresh bool) (*journal.Inventory, error) {
	inventory, err := journal.ReadInventory(ctx, w.Store, w.scope, w.renames, fresh)
	if err != nil {
		return nil, err
	}
	inventory.Changes = slices.DeleteFunc(inventory.Changes, func(s *journal.ChangeHistory) bool {
		return s.IsIn(Backtest+" ") || s.IsIn(Backtest+" "+s.Repository)
	})
	return inventory, nil
}

// Owns reports whether a change in the store is one of this repository's.
func (w *Workspace) Owns(s *journal.ChangeHistory) bool {
	return s.IsIn(w.scope) || strings.EqualFold(s.Repository, w.name) || (w.hostedName != "" && s.IsIn(w.hostedName))
}
