package app

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/lensgate/lensgate/gate"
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

// present returns what lensgate gate says of a report's change, and brings its waivers and thresholds up to date.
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
	head, err := w.Head(ctx, r.Change.Branch)
	if err != nil {
		return page.Present{}, err
	}
	target := w.Target(head.Source)
	e.Commands.Review = "lensgate review " + head.Flags
	m, err := e.Regions(ctx, target)
	if err != nil {
		return page.Present{}, err
	}
	status := e.Status(*m, state)
	present := page.Present{Gate: status.Gate, Coverage: status.Coverage, Empty: len(m.Files) == 0, Of: "the uncommitted work"}
	if head.Head != "" {
		present.Of = "commit " + head.Head[:7]
	}
	if status.Latest != nil && status.Latest.ID != r.ID {
		present.LaterReview = status.Latest.ID
	}
	for _, question := range r.Questions {
		at := slices.IndexFunc(state.Answers, func(a gate.Answer) bool { return a.Question == question })
		if at >= 0 {
			present.Answers = append(present.Answers, state.Answers[at])
		}
	}
	// The review may be from under another threshold.
	for i, f := range r.Findings {
		at := slices.IndexFunc(status.Findings, func(open report.Finding) bool { return open.ID == f.ID })
		if at >= 0 {
			r.Findings[i].BlockAt = status.Findings[at].BlockAt
		}
	}
	return present, nil
}
