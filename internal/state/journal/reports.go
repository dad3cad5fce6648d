package journal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/lensgate/lensgate/internal/state/store"
	"github.com/lensgate/lensgate/report"
)

// ReportKey is where a review's report is stored.
func ReportKey(id string) string { return "reports/" + id + ".json" }

// PageKey is where the report is stored as HTML, if it is.
func PageKey(id string) string { return "reports/" + id + ".html" }

// Save stores a report, once. It implements pipeline.Store.
func (j *Journal) Save(ctx context.Context, r *report.Report) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.save(ctx, r)
}

func (j *Journal) save(ctx context.Context, r *report.Report) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	err = createVerified(ctx, j.store, ReportKey(r.ID), data)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("review %s showed no sign of life for %s and was recorded as failed; review again (%w)",
			r.ID, leaseTimeout, fs.ErrExist)
	}
	if err == nil {
		j.reports[r.ID] = data
	}
	return err
}

// readReport returns the report of a review, or nil if none is stored. One that cannot
// be read is a failed review. It is decoded anew each time, so the caller may change it.
func (j *Journal) readReport(ctx context.Context, h Holder) (*report.Report, error) {
	data, known := j.reports[h.ID]
	if !known {
		var err error
		data, err = j.store.Get(ctx, ReportKey(h.ID))
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		if err != nil {
			return nil, store.ReadFailed(err)
		}
		j.reports[h.ID] = data
	}
	r, err := report.Decode(data)
	if err != nil {
		r = Failed(*h.Review, fmt.Sprintf("%s cannot be read: %v", j.store.Locate(ReportKey(h.ID)), err))
	}
	return r, nil
}

// Find returns the stored report whose id is, or is the only one to contain, id.
// If there is none the error is [fs.ErrNotExist].
func Find(ctx context.Context, s store.Store, id string) (*report.Report, error) {
	if id == "" || unsafeInKey.MatchString(strings.ReplaceAll(id, "-", "")) {
		return nil, fs.ErrNotExist
	}
	data, err := s.Get(ctx, ReportKey(id))
	if errors.Is(err, fs.ErrNotExist) {
		keys, listErr := s.List(ctx, "reports/")
		if listErr != nil {
			return nil, listErr
		}
		var matches []string
		for _, key := range keys {
			full, isJSON := strings.CutSuffix(strings.TrimPrefix(key, "reports/"), ".json")
			if isJSON && strings.Contains(full, id) {
				matches = append(matches, full)
			}
		}
		if len(matches) > 1 {
			return nil, fmt.Errorf("%q fits %d reviews, such as %s and %s; give more of the id",
				id, len(matches), matches[0], matches[1])
		}
		if len(matches) == 1 {
			id = matches[0]
			data, err = s.Get(ctx, ReportKey(id))
		}
	}
	if err != nil {
		return nil, err
	}
	r, err := report.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", s.Locate(ReportKey(id)), err)
	}
	return r, nil
}

// Failed returns the report of a review that ended before it had one of its own.
// outline holds what was known at its start.
func Failed(outline report.Report, why string) *report.Report {
	r := outline
	r.SchemaVersion = report.SchemaVersion
	r.Verdict = report.Failed
	r.Failure = why
	r.Lenses = nil
	for _, lens := range outline.Lenses {
		r.Lenses = append(r.Lenses, report.Lens{ID: lens.ID, Status: report.LensFailed, Error: why})
	}
	r.Gate = report.Gate{
		Decision:   report.Hold,
		Incomplete: true,
		Causes:     []report.Cause{{Kind: report.CauseFailed, Review: r.ID}},
		Reasons:    []string{fmt.Sprintf("review %s failed: %s. Review again.", r.ID, why)},
	}
	return &r
}
