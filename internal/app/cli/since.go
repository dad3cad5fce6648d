package cli

import (
	"context"
	"slices"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

// gateSince says how the gate has moved since a stored report, or is "" if it has not.
func (c *cli) gateSince(ctx context.Context, w *app.Workspace, r *report.Report) string {
	if w.Repo == nil || r.Change.Aside || r.Change.PullRequest != 0 {
		return ""
	}
	e := w.Engine(c.branch)
	state, err := e.Journal.Load(ctx)
	if err == nil && !slices.ContainsFunc(state.Reviews, func(own *report.Report) bool { return own.ID == r.ID }) {
		e = w.Engine(r.Change.Branch)
	}
	target, unchanged, err := reviewedNow(ctx, w, e, r)
	if err == nil && !unchanged {
		next := "To decide on it as it is now: lensgate gate"
		if e.Change.Branch == w.Branch(ctx) && w.HasUncommittedWork(ctx) { // The gate would answer for the commits alone.
			next = "To have it read as it is now: lensgate review --work"
		}
		return sentence("The change is no longer what this report read. %s", next)
	}
	var now report.Gate
	if err == nil {
		now, err = e.Gate(ctx, target)
	}
	switch {
	case err != nil:
		return sentence("The gate cannot be asked whether it has moved since this report: %v", err)
	case now.Decision == r.Gate.Decision && slices.EqualFunc(now.Causes, r.Gate.Causes, sameCause):
		return ""
	}
	return "The gate has moved since this report. It now says:\n" + render.Gate(now, c.colour())
}

func sameCause(a, b report.Cause) bool {
	a.Review, b.Review = "", ""
	return a == b
}

// reviewedNow finds what a report read: in the branch's commits, or in work that is not yet committed.
func reviewedNow(ctx context.Context, w *app.Workspace, e *app.Engine, r *report.Report) (t app.Target, found bool, err error) {
	head, err := e.Head(ctx)
	if err != nil {
		return t, false, err
	}
	candidates := []app.Target{head}
	if e.Change.Branch == w.Branch(ctx) && r.Change.Head == "" {
		uncommitted := w.Reviewed(ctx, r)
		if r.Change.Source == git.KindStaged {
			uncommitted = w.Target(w.Repo.Staged())
		}
		candidates = append(candidates, uncommitted)
	}
	for _, t := range candidates {
		subject, err := e.Subject(ctx, t)
		if err != nil || subject.Content == r.Change.Content || subject.State == r.Change.State {
			return t, err == nil, err
		}
	}
	return t, false, nil
}
