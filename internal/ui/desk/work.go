package desk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/app/process"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// work is what runs in the background.
type work struct {
	sending sync.Mutex
	all     sync.WaitGroup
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
	d.work.mu.Lock()
	defer d.work.mu.Unlock()
	return d.work.run
}

func (d *Desk) update(change func(*Run)) {
	d.work.mu.Lock()
	defer d.work.mu.Unlock()
	change(&d.work.run)
}

// Wait returns once all that was started has ended. Ending its context hastens that.
func (d *Desk) Wait() { d.work.all.Wait() }

func (d *Desk) start(run Run, do func(*app.Engine) error) (err error) {
	const mostLines = 12
	d.update(func(r *Run) {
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
		d.update(func(r *Run) {
			r.Stage = max(r.Stage, event.Stage)
			if event.Done.Calls >= r.Done.Calls && event.Done.PlannedCalls > 0 {
				r.Done = event.Done
			}
			// A fix's only warning is of its failure, which the journal has.
			if event.Stage == 0 && (!r.Fix || event.Warning == "") {
				r.Log = append(slices.Clip(r.Log[max(len(r.Log)-mostLines, 0):]), event.Detail+event.Warning)
			}
		})
	}
	d.work.all.Go(func() {
		err := do(e)
		d.update(func(r *Run) { r.Running, r.Ended, r.Err = false, time.Now(), err })
	})
	return nil
}

// ErrCostly means that a review needs a person's word, being over budget.confirm_above.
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
		d.update(func(r *Run) { r.Content = plan.Change.Content })
		if question := app.Costly(plan, d.Config); question != "" && !confirmed {
			return fmt.Errorf("%s So far %w", question, ErrCostly)
		}
		d.update(func(r *Run) { r.ID = plan.ID })
		admitted()
		return nil
	}
	result, err := e.Review(ctx, job)
	if !errors.Is(err, app.ErrNothing) {
		d.update(func(r *Run) { r.Report = result })
	}
	return err
}

// A TestRun is a test target, and its last result.
type TestRun struct {
	Name, Command   string
	Running, Passed bool
	Output          string
	Ended           time.Time
	// Stale is set once the work tree is no longer what was tested.
	Stale bool
	tree  string
}

// Tests lists the targets that config declares.
func (d *Desk) Tests(ctx context.Context) (runs []TestRun) {
	tree := ""
	for _, target := range d.Config.Tests {
		d.work.mu.Lock()
		run := d.work.tests[target.Name]
		d.work.mu.Unlock()
		if run.tree != "" && tree == "" {
			tree = d.Repo.WorkState(ctx)
		}
		run.Name, run.Command, run.Stale = target.Name, target.Command, !run.Ended.IsZero() && (run.tree != tree || tree == "")
		runs = append(runs, run)
	}
	return runs
}

// Test starts a target by its name, or joins the run that is in flight.
func (d *Desk) Test(ctx context.Context, name string) error {
	i := slices.IndexFunc(d.Config.Tests, func(t config.TestTarget) bool { return t.Name == name })
	if i < 0 || d.Repo == nil || d.Repo.Root == "" {
		return fmt.Errorf("config declares no test target %.80q that can run here", name)
	}
	d.work.mu.Lock()
	defer d.work.mu.Unlock()
	if d.work.tests[name].Running {
		return nil
	}
	if d.work.tests == nil {
		d.work.tests = map[string]TestRun{}
	}
	d.work.tests[name] = TestRun{Running: true}
	d.work.all.Go(func() {
		run, output := TestRun{tree: d.Repo.WorkState(ctx)}, &tail{}
		cmd := process.Shell(ctx, d.Config.Tests[i].Command)
		cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = d.Root(), output, output, 2*time.Second
		// The change's own code runs here, and has no need of the reviewer's keys.
		cmd.Env = slices.Clip(d.Env)
		for _, name := range append(forge.TokenVariables(), d.Config.SecretVariables()...) {
			cmd.Env = append(cmd.Env, name+"=")
		}
		_ = cmd.Run() // its state says how it went
		run.Passed, run.Output, run.Ended = cmd.ProcessState != nil && cmd.ProcessState.Success(), string(output.text), time.Now()
		d.work.mu.Lock()
		defer d.work.mu.Unlock()
		d.work.tests[name] = run
	})
	return nil
}

// tail keeps the end of what is written to it.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	const most = 16 << 10
	t.text = append(t.text, p...)
	t.text = t.text[max(len(t.text)-most, 0):]
	return len(p), nil
}
