package console

import (
	"errors"
	"slices"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/ui/desk"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// runView is the state of what is running, or else of what was last started here.
type runView struct {
	desk.Run
	// Elsewhere is the review or the fix that another process is running, or nil.
	Elsewhere *journal.Holder
	Costly    bool // The review waits for a person to confirm its cost.
	Stages    []stageView
}

type stageView struct {
	Name  string
	State string // done, now, failed, skipped or to-come
}

func (c *Console) runView(f pageState) runView {
	run, state := c.desk.Run(), f.state
	isOfOtherContent := run.Content != "" && run.Content != f.Change.Content
	switch {
	case run.Running: // It is shown, whatever else has happened.
	case state.Holder != nil && state.Holder.ID != run.ID:
		return runView{Elsewhere: state.Holder}
	case isSuperseded(run, state):
		return runView{}
	case isOfOtherContent && (run.Err == nil || errors.Is(run.Err, desk.ErrCostly)):
		return runView{} // Its outcome, or its price, is not that of what is shown.
	case errors.Is(run.Err, journal.ErrBusy):
		return runView{} // Whoever pressed the button was told.
	case errors.Is(run.Err, app.ErrNothing):
		return runView{Run: desk.Run{Err: errors.New("there is nothing to review: what is shown has no changed file")}}
	}
	v := runView{Run: run, Costly: errors.Is(run.Err, desk.ErrCostly)}
	reachedNoStage := !run.Running && run.Stage == 0
	if run.Fix || v.Costly || reachedNoStage {
		return v
	}
	for stage := pipeline.CollectDiff; stage <= pipeline.GenerateReport; stage++ {
		v.Stages = append(v.Stages, stageView{Name: stage.String(), State: stageState(run, stage)})
	}
	return v
}

// Progress says how far a review's calls have come, or is "".
func (v runView) Progress() string {
	if v.Done.PlannedCalls == 0 {
		return ""
	}
	return app.DoneLine(v.Done)
}

// isSuperseded reports whether a review from elsewhere has come after a run.
func isSuperseded(run desk.Run, state *journal.State) bool {
	own := slices.IndexFunc(state.Reviews, func(r *report.Report) bool { return r.ID == run.ID })
	if own >= 0 {
		return own < len(state.Reviews)-1
	}
	return state.Latest() != nil && state.Latest().StartedAt.After(run.Ended)
}

func stageState(run desk.Run, stage pipeline.Stage) string {
	reached, reachedState := run.Stage, "done"
	switch {
	case run.Running:
		reachedState = "now"
	case run.Report != nil && run.Report.Verdict == report.Failed:
		// A failed review writes a report too, but that is no sign of success.
		reached, reachedState = min(reached, pipeline.ReviewIssues), "failed"
	case run.Err != nil:
		reachedState = "failed"
	}
	switch {
	case stage == reached:
		return reachedState
	case stage > reached:
		return "to-come"
	case stage == pipeline.ReviewIssues && run.Report != nil && run.Report.Model == report.NoModel:
		return "skipped"
	}
	return "done"
}
