package journal

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/lensgate/lensgate/internal/state/store"
	"github.com/lensgate/lensgate/report"
)

// An Attempt is a review that may have called a model.
type Attempt struct {
	Review, Repository, Model string
	Start, End                time.Time
	CostUSD                   float64
	CostUnknown               bool // it also called a model whose price is not known
	// Unknown says why its cost is not known, or is "".
	Unknown string
}

// Attempts returns every attempt in a store that began no more than a day before a time,
// or later. It goes by the reports as well as the events, since either may have been removed.
func Attempts(ctx context.Context, s store.Store, since time.Time) ([]Attempt, error) {
	since = since.UTC().AddDate(0, 0, -1)
	attempts := map[string]Attempt{}
	journals, err := AllInStore(ctx, s, "", nil)
	if err != nil {
		return nil, err
	}
	for _, j := range journals {
		if err := addStarts(ctx, &series{store: s, prefix: j.prefix}, since, attempts); err != nil {
			return nil, err
		}
	}
	keys, err := s.List(ctx, "reports/")
	if err != nil {
		return nil, store.ReadFailed(err)
	}
	for _, key := range keys {
		id, isJSON := strings.CutSuffix(path.Base(key), ".json")
		_, started := attempts[id]
		if isJSON && (started || id >= since.Format(idTime)) {
			if err := addReport(ctx, s, id, attempts); err != nil {
				return nil, err
			}
		}
	}
	var list []Attempt
	for _, id := range slices.Sorted(maps.Keys(attempts)) {
		if attempts[id].Model != report.NoModel {
			list = append(list, attempts[id])
		}
	}
	return list, nil
}

// addStarts adds the reviews that a series started, each of unknown cost until its report is found.
func addStarts(ctx context.Context, s *series, since time.Time, attempts map[string]Attempt) error {
	if err := s.refresh(ctx); err != nil {
		return err
	}
	isQueuedJob := map[string]bool{}
	for _, entry := range s.entries {
		switch e := entry.event.(type) {
		case ReviewStarted:
			if e.At.Before(since) {
				continue
			}
			isQueuedJob[e.ID] = e.Job != ""
			attempts[e.ID] = Attempt{
				Review: e.ID, Repository: e.Review.Change.Repository, Model: e.Review.Model, Start: e.At, End: e.At,
				Unknown: "it is still running, or died, or its report is gone",
			}
		case Withdrawn:
			attempt := attempts[e.ID]
			delete(attempts, e.ID)
			if !isQueuedJob[e.ID] {
				continue // Only a queued job is withdrawn after a call.
			}
			paused, err := wasPaused(ctx, s, attempt.Start, e.At)
			if err != nil {
				return err
			}
			if paused {
				attempt.End = e.At
				attempt.Unknown = "it was paused"
				attempts[e.ID] = attempt
			}
		}
	}
	return nil
}

// wasPaused tells a job that ran out of time from one that was refused before any call:
// it took long, or it stored an answer.
func wasPaused(ctx context.Context, s *series, start, end time.Time) (bool, error) {
	if end.Sub(start) >= time.Minute {
		return true, nil
	}
	keys, err := s.store.List(ctx, answersPrefix(s.prefix))
	if err != nil {
		return false, store.ReadFailed(err)
	}
	from := start.UTC().Format(answerTime)
	to := end.UTC().Add(time.Second).Format(answerTime) // An event's time is rounded down to the second.
	return slices.ContainsFunc(keys, func(key string) bool { return from <= path.Base(key) && path.Base(key) < to }), nil
}

func addReport(ctx context.Context, s store.Store, id string, attempts map[string]Attempt) error {
	data, err := s.Get(ctx, ReportKey(id))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return store.ReadFailed(err)
	}
	r, _ := report.Decode(data)
	if r == nil {
		return nil // If its start was recorded, the attempt stays, with an unknown cost.
	}
	attempt := Attempt{
		Review:      id,
		Repository:  r.Change.Repository,
		Model:       r.Model,
		CostUSD:     r.Usage.CostUSD,
		CostUnknown: r.CostUnknown(),
		Start:       r.StartedAt,
		End:         r.StartedAt.Add(time.Duration(r.DurationMS)*time.Millisecond + time.Second),
	}
	if r.Failure == Died {
		attempt.Unknown = Died
	}
	attempts[id] = attempt
	return nil
}
