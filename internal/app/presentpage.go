package app

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/internal/ui/page"
	"github.com/lensgate/lensgate/report"
)

// PresentHTML is [HTML] for a report that was stored some time ago. The page has the
// waivers and the gate as they are now, or says why it cannot.
func (w *Workspace) PresentHTML(ctx context.Context, r *report.Report) ([]byte, error) {
	updated := *r
	updated.Findings = slices.Clone(r.Findings)
	present, err := w.present(ctx, &updated)
	if err != nil {
		present = page.Present{Unknown: err.Error()}
	}
	present.At = time.Now()
	return renderPage(ctx, &updated, w.Reviewed(ctx, r), &present)
}

// present returns what lensgate gate says of a report's change, and brings the report's waivers up to date.
func (w *Workspace) present(ctx context.Context, r *report.Report) (page.Present, error) {
	e := w.Engine(r.Change.Branch)
	state, err := e.Journal.Load(ctx)
	if err != nil {
		return page.Present{}, err
	}
	if !slices.ContainsFunc(state.Reviews, func(other *report.Report) bool { return other.ID == r.ID }) {
		return page.Present{}, errors.New("it is not a review of a branch of this repository")
	}
	r.ApplyWaivers(state.Waivers, time.Now())
	if r.Change.Aside || e.Head == nil {
		return page.Present{}, errors.New("it was of a patch or of old commits, which no gate answers for")
	}
	target, err := e.Head(ctx)
	if err != nil {
		return page.Present{}, err
	}
	m, err := e.Regions(ctx, target)
	if err != nil {
		return page.Present{}, err
	}
	status := e.Status(*m, state)
	present := page.Present{Gate: status.Gate, ModelRead: status.ModelRead, Of: "the uncommitted work"}
	if source, ok := target.Source.(*git.Source); ok && source.Head != "" {
		present.Of = "commit " + source.Head[:7]
	}
	if latest := state.Latest(); latest.ID != r.ID {
		present.LaterReview = latest.ID
	}
	return present, nil
}
