package journal

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/lensgate/lensgate/report"
)

// Prune removes the reports from before a time on which no decision rests, and
// returns their ids. Events, and so waivers, overrides and answers, always stay.
func (j *Journal) Prune(ctx context.Context, before time.Time, dryRun bool) ([]string, error) {
	state, err := j.Load(ctx)
	if err != nil {
		return nil, err
	}
	var ids []string
	for i, r := range state.Reviews {
		if !r.StartedAt.Before(before) || !spent(r, state.Reviews[i+1:]) {
			continue
		}
		if ids = append(ids, r.ID); dryRun {
			continue
		}
		// The event first: a report that is merely missing means a crash.
		if err := j.Append(ctx, Event{Kind: Pruned, ID: r.ID}); err != nil {
			return ids, err
		}
		if err := errors.Join(j.store.Delete(ctx, ReportKey(r.ID)), j.store.Delete(ctx, PageKey(r.ID))); err != nil {
			return ids, err
		}
	}
	return ids, nil
}

// spent reports whether the gate has no more use for a review, given those after it.
func spent(r *report.Report, later []*report.Report) bool {
	if r.Change.Aside {
		return true
	}
	harmless := r.Verdict != report.Failed && !slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Severity.Blocks() })
	return len(r.Questions) == 0 && slices.ContainsFunc(later, func(next *report.Report) bool {
		if next.Change.Aside || next.Automatic && !r.Automatic || next.Verdict == report.Failed {
			return false
		}
		if harmless && r.Change.Content != later[len(later)-1].Change.Content && r.Change.Content != next.Change.Content {
			return true
		}
		ranToo := func(lens report.Lens) bool {
			return slices.ContainsFunc(next.Lenses, func(l report.Lens) bool { return l.ID == lens.ID })
		}
		return next.Change.Source == "range" && next.Change.Base == r.Change.Base && len(next.Scope.LeftOut) == 0 &&
			!slices.ContainsFunc(r.Lenses, func(lens report.Lens) bool { return lens.ID != report.SynthesisLens && !ranToo(lens) })
	})
}
