package desk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// background is the state that outlasts a request: the choice of change, and the reviews, fixes and tests that were started.
type background struct {
	sending sync.Mutex // is held while drafts are sent
	running sync.WaitGroup
	choices choices

	mu    sync.Mutex
	run   Run
	tests map[string]TestRun
}

// A Run is the review or the fix that was last started from this desk.
type Run struct {
	Fix, Running bool
	Fresh        bool   // The review is to read everything again.
	Content      string // of the change that the review is of, once that has been read
	ID           string
	Stage        pipeline.Stage
	Done         pipeline.Done
	Log          []string
	Ended        time.Time
	// Report is the review's, whether it failed or not. Err says why there is none, or why it was not stored.
	Report *report.Report
	Err    error
}

// Run returns its present state.
func (d *Desk) Run() Run {
	d.background.mu.Lock()
	defer d.background.mu.Unlock()
	return d.background.run
}

func (d *Desk) updateRun(change func(*Run)) {
	d.background.mu.Lock()
	defer d.background.mu.Unlock()
	change(&d.background.run)
}

// Wait returns once all that was started has ended. Ending its context hastens that.
func (d *Desk) Wait() { d.background.running.Wait() }

// start runs a review or a fix in the background, unless one is running already.
func (d *Desk) start(run Run, do func(*app.Engine) error) (err error) {
	const mostLines = 12
	d.updateRun(func(r *Run) {
		if r.Running {
			err = fmt.Errorf("%w: a review or a fix is running", journal.ErrBusy)
		} else {
			*r = run
			r.Running = true
		}
	})
	if err != nil {
		return err
	}
	e := d.Engine()
	e.Progress = func(event pipeline.Event) {
		d.updateRun(func(r *Run) {
			r.Stage = max(r.Stage, event.Stage)
			if event.Done.Calls >= r.Done.Calls && event.Done.PlannedCalls > 0 {
				r.Done = event.Done
			}
			// A fix's only warning is of its failure, which the journal has.
			if event.Stage == 0 && (!r.Fix || event.Warning == "") {
				// The slice is clipped, so that a copy of the run that is being read is not written to.
				r.Log = append(slices.Clip(lastOf(r.Log, mostLines)), event.Detail+event.Warning)
			}
		})
	}
	d.background.running.Go(func() {
		err := do(e)
		d.updateRun(func(r *Run) { r.Running, r.Ended, r.Err = false, time.Now(), err })
	})
	return nil
}

// ErrCostly means that a review may cost more than budget.confirm_above, so that a person must confirm it.
var ErrCostly = errors.New("no call was made")

// Review starts a review, which lasts as long as ctx. The channel gives nil once it is
// under way, with its id in [Desk.Run], or else why it is not.
func (d *Desk) Review(ctx context.Context, job app.Job, confirmed bool) <-chan error {
	admitted := make(chan error, 2)
	err := d.start(Run{Fresh: job.Fresh}, func(e *app.Engine) error {
		err := d.review(ctx, e, job, confirmed, func() { admitted <- nil })
		admitted <- err
		return err
	})
	if err != nil {
		admitted <- err
	}
	return admitted
}

// review runs a job as the desk's run, and calls admitted once it is under way.
func (d *Desk) review(ctx context.Context, e *app.Engine, job app.Job, confirmed bool, admitted func()) error {
	job.Admit = func(plan *report.Report) error {
		d.updateRun(func(r *Run) { r.Content = plan.Change.Content })
		question := app.ConfirmationText(plan, d.Config)
		if question != "" && !confirmed {
			return fmt.Errorf("%s So far %w", question, ErrCostly)
		}
		d.updateRun(func(r *Run) { r.ID = plan.ID })
		admitted()
		return nil
	}
	result, err := e.Review(ctx, job)
	if !errors.Is(err, app.ErrNothing) {
		d.updateRun(func(r *Run) { r.Report = result })
	}
	return err
}
