package app

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sourcegraph/conc/iter"

	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/state/store"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// These bound what a forecast may ask of the store.
const (
	latestReports = 30
	latestDays    = 90
	latestWait    = 3 * time.Second
)

// AnswerLengths works out how long a model's answers usually are, from a store's
// latest reports. It reads them once, and only when asked.
type AnswerLengths struct {
	Store store.Store

	once    sync.Once
	reviews []pastReview
}

// A pastReview is the part of a stored report that says how long its answers were.
type pastReview struct {
	Model   string         `json:"model"`
	Effort  string         `json:"effort"`
	Verdict report.Verdict `json:"verdict"`
	Lenses  []report.Lens  `json:"lenses"`
	Usage   report.Usage   `json:"usage"`
}

// isSampleOf reports whether all the review's output was this model's, as its server counted it.
func (r pastReview) isSampleOf(m pipeline.ModelInfo) bool {
	mixed := slices.ContainsFunc(r.Lenses, func(l report.Lens) bool { return l.Model != "" || l.Fallback != "" })
	counted := r.Usage.Calls > 0 && r.Usage.OutputTokens > 0 && !r.Usage.Estimated
	return r.Model == m.Name && r.Effort == m.Effort && r.Verdict != report.Failed && counted && !mixed
}

// Apply replaces the assumed length of each model's answers with its mean in earlier
// reviews, where there are any. A store that cannot be read leaves the assumption, as does a nil receiver.
func (a *AnswerLengths) Apply(ctx context.Context, req *pipeline.Request) {
	if a == nil || len(req.Lenses) == 0 {
		return
	}
	a.once.Do(func() { a.reviews = readLatest(ctx, a.Store, time.Now()) })
	req.Model = a.measured(req.Model)
	for lens, model := range req.LensModels {
		req.LensModels[lens] = a.measured(model)
	}
}

func (a *AnswerLengths) measured(m pipeline.ModelInfo) pipeline.ModelInfo {
	calls, tokens := 0, 0
	for _, r := range a.reviews {
		if r.isSampleOf(m) {
			m.LikelyFromReviews++
			calls += r.Usage.Calls
			tokens += r.Usage.OutputTokens
		}
	}
	if calls > 0 {
		m.LikelyAnswerTokens = min(max(tokens/calls, 1), m.AnswerTokens)
	}
	return m
}

// readLatest returns an empty review for a report that cannot be read.
func readLatest(ctx context.Context, s store.Store, now time.Time) []pastReview {
	ctx, cancel := context.WithTimeout(ctx, latestWait)
	defer cancel()
	reader := iter.Mapper[string, pastReview]{MaxGoroutines: 8}
	return reader.Map(latestKeys(ctx, s, now), func(key *string) pastReview {
		var r pastReview
		data, err := s.Get(ctx, *key)
		if err != nil || json.Unmarshal(data, &r) != nil {
			return pastReview{}
		}
		return r
	})
}

// latestKeys never lists all the reports, of which a fleet has millions. An id starts with
// its date, so a busy store is done after a day or two, and a quiet one is listed ten days at a time.
func latestKeys(ctx context.Context, s store.Store, now time.Time) []string {
	var dates []string
	for back := range latestDays {
		date := now.UTC().AddDate(0, 0, -back).Format("20060102")
		if back >= 2 {
			date = date[:len(date)-1]
		}
		dates = append(dates, date)
	}
	var keys []string
	for _, date := range slices.Compact(dates) {
		found, err := s.List(ctx, strings.TrimSuffix(journal.ReportKey(date), ".json"))
		keys = append(keys, slices.DeleteFunc(found, func(key string) bool { return !strings.HasSuffix(key, ".json") })...)
		slices.Sort(keys)
		keys = slices.Compact(keys)
		if err != nil || len(keys) >= latestReports {
			break
		}
	}
	return keys[max(len(keys)-latestReports, 0):]
}
