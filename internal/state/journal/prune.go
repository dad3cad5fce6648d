package journal

import (
	"context"
	"errors"
	"time"

	"github.com/lensgate/lensgate/report"
)

// A candidate is a report that one change has no more use for.
type candidate struct {
	journal *Journal
	start   Holder
	summary *report.Report // abridged
}

// Prune removes the reports from before a time on which no decision rests, and
// returns their ids. Events, and so waivers, overrides and answers, always stay.
// After a rename two changes can share a report, which goes only if neither needs it.
func Prune(ctx context.Context, journals []*Journal, before time.Time, dryRun bool) ([]string, error) {
	var candidates []candidate
	stays := map[string]bool{}
	for _, j := range journals {
		state, err := j.Load(ctx)
		if err != nil {
			return nil, err
		}
		j.forgetReports()
		mayGo := oldAndPrunable(state, before)
		reports := map[string]*report.Report{}
		for _, r := range state.Reviews {
			reports[r.ID] = r
		}
		for _, start := range state.starts {
			if mayGo[start.ID] {
				candidates = append(candidates, candidate{j, start, abridge(reports[start.ID])})
			} else {
				stays[start.ID] = true
			}
		}
	}

	ids := []string{}
	listed := map[string]bool{}
	for _, c := range candidates {
		if stays[c.start.ID] || listed[c.start.ID] {
			continue
		}
		listed[c.start.ID] = true
		ids = append(ids, c.start.ID)
		if dryRun {
			continue
		}
		if err := c.journal.removeReport(ctx, c.start, c.summary); err != nil {
			return ids, err
		}
	}
	return ids, nil
}

func oldAndPrunable(state *State, before time.Time) map[string]bool {
	old := map[string]bool{}
	for _, r := range state.Reviews {
		old[r.ID] = r.StartedAt.Before(before)
	}
	mayGo := map[string]bool{}
	for _, id := range prunable(state.Reviews) {
		mayGo[id] = old[id]
	}
	return mayGo
}

// forgetReports keeps a walk over a whole store from holding every report in memory.
func (j *Journal) forgetReports() {
	j.mu.Lock()
	defer j.mu.Unlock()
	clear(j.reports)
}

// removeReport writes the Pruned event before it deletes, since a report that is merely missing means a crash.
// The event goes in the series in which the review started, which every change that has the review reads.
func (j *Journal) removeReport(ctx context.Context, start Holder, summary *report.Report) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	event := Pruned{ID: start.ID, Review: summary}
	if err := j.seriesAt(start.prefix).append(ctx, Encode(event)); err != nil {
		return err
	}
	return errors.Join(j.store.Delete(ctx, ReportKey(start.ID)), j.store.Delete(ctx, PageKey(start.ID)))
}
