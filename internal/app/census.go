package app

import (
	"context"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/state/journal"
)

// Backtest is the exercise, as for [Workspace.Apart], under which a backtest files its reviews.
const Backtest = "backtest"

// Census reads every change in the store. A backtest's reviews are no one's work, and are left out.
func (w *Workspace) Census(ctx context.Context, fresh bool) (*journal.Census, error) {
	census, err := journal.TakeCensus(ctx, w.Store, w.scope, w.renames, fresh)
	if err != nil {
		return nil, err
	}
	census.Changes = slices.DeleteFunc(census.Changes, func(s *journal.Story) bool {
		return s.IsIn(Backtest+" ") || s.IsIn(Backtest+" "+s.Repository)
	})
	return census, nil
}

// Owns reports whether a change in the store is one of this repository's.
func (w *Workspace) Owns(s *journal.Story) bool {
	return s.IsIn(w.scope) || strings.EqualFold(s.Repository, w.name) || (w.hostedName != "" && s.IsIn(w.hostedName))
}
