package app

import (
	"context"
	"slices"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/index/insight"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// withIndex gives a request the symbol index.
func (e *Engine) withIndex(req *pipeline.Request) *insight.Index {
	index := &insight.Index{Source: req.Source, Cache: e.IndexCache}
	req.Source, req.Index = index, index
	return index
}

// A Reading is a change as a person reads it. No model has a part in it.
type Reading struct {
	// Outline has the change, its ledger, its order and any warnings.
	Outline *report.Report
	Change  *diff.Change
	// Hunks has the text of each file, skipped ones too while they are small.
	Hunks map[string][]diff.Hunk
	Index *insight.Index
}

// Read works out the reading order of the target's files within paths.
func (e *Engine) Read(ctx context.Context, t Target, paths []string) (*Reading, error) {
	r := &Reading{Hunks: map[string][]diff.Hunk{}}
	t.Source = hunkKeeper{t.Source, r}
	req := e.targetRequest(t)
	r.Index = e.withIndex(&req)
	req.Paths, req.Rules = paths, NoRules{}
	plan, err := pipeline.NewPlan(ctx, req)
	if err != nil {
		return nil, err
	}
	r.Outline = plan.Report()
	return r, nil
}

// hunkKeeper keeps the text that the pipeline drops.
type hunkKeeper struct {
	pipeline.Source
	*Reading
}

func (k hunkKeeper) Collect(ctx context.Context, visit func(diff.Tree, *diff.File) error) (_ *diff.Change, err error) {
	const largestSkipped = 256 << 10
	room := diff.MaxSize
	k.Change, err = k.Source.Collect(ctx, func(base diff.Tree, f *diff.File) error {
		hunks, size := f.Hunks, f.Size
		err := visit(base, f)
		dropped, trimmed := f.Hunks == nil, f.Size < size
		switch {
		case dropped && size > largestSkipped, (dropped || trimmed) && size > room:
			return err
		case dropped || trimmed:
			room -= size
		}
		k.Hunks[f.Path] = slices.Concat(k.Hunks[f.Path], hunks)
		return err
	})
	return k.Change, err
}

// NoRules is a [pipeline.Rules] for work that sends and stores nothing.
type NoRules struct{}

// Check finds nothing.
func (NoRules) Check(context.Context, []*diff.File) ([]report.Finding, []string, error) {
	return nil, nil, nil
}

// Secrets finds none.
func (NoRules) Secrets(string) []string { return nil }
