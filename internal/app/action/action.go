// Package action runs lensgate as a GitHub Action. It reads the runner's environment, and writes
// a log, a job summary and outputs.
package action

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/ci"
	"github.com/lensgate/lensgate/internal/app/process"
	"github.com/lensgate/lensgate/internal/forge/hosted"
	"github.com/lensgate/lensgate/internal/state/store"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/pipeline"
)

// job is one run of the action.
type job struct {
	env  app.Env
	out  io.Writer
	step *ci.GitHubStep
}

// Main runs the action as the process that it is in, and returns its exit code.
func Main() int {
	ctx := process.Interruptible()
	j := &job{env: withInputs(os.Environ()), out: os.Stdout}
	if j.env.Get("GITHUB_EVENT_NAME") == "" && j.env.Get("GITHUB_ACTIONS") == "" {
		return j.dryRun(ctx)
	}
	j.step = ci.NewGitHubStep(j.env)
	result := j.serve(ctx)
	if err := errors.Join(j.print(&result), j.step.HandOver(&result, j.out)); err != nil {
		j.log("warning: not all of the result was written: %v", err)
	}
	return ci.ExitCode(&result)
}

func (j *job) log(format string, args ...any) {
	_, _ = fmt.Fprintln(j.out, render.Inert(fmt.Sprintf(format, args...)))
}

func (j *job) progress(e pipeline.Event) { j.log("%s", app.ProgressLine(e)) }

// print writes the result to the log.
func (j *job) print(result *hosted.Result) (err error) {
	if result.Report != nil {
		return render.Report(j.out, result.Report, "text", false)
	}
	j.log("lensgate: %s", result.Title)
	if result.Gate.Decision != "" {
		_, err = fmt.Fprint(j.out, render.Gate(result.Gate, false))
	}
	return err
}

func (j *job) serve(ctx context.Context) hosted.Result {
	buildOnly, buildOnlyErr := j.isBuildOnly()
	if buildOnly {
		return hosted.Result{Title: "nothing to do: this run only fills the cache (build-only)"}
	}
	run, client, err := j.step.Open()
	if err == nil {
		err = j.choosePull(&run.Event)
	}
	if err != nil {
		return ci.NotStarted(err)
	}
	run.Carrier = func(s store.Store) hosted.Carrier { return &carrier{job: j, store: s, github: client} }
	host, err := j.newHost()
	importErr := host.ImportSARIF(run.Event, run.Checkout, fileList(input(j.env, "import-sarif")))
	return run.Serve(ctx, host, j.env.Get("LENSGATE_STORE"), errors.Join(buildOnlyErr, err, importErr))
}

// dryRun is for trying the action out on a laptop.
func (j *job) dryRun(ctx context.Context) int {
	j.log("Not on a GitHub Actions runner, so this is a dry run of the current repository: " +
		"no model is called, and nothing is stored or published.")
	if err := j.plan(ctx); err != nil {
		j.log("lensgate: %v", err)
		return app.ExitRefused
	}
	return app.ExitPass
}

func (j *job) plan(ctx context.Context) error {
	w, err := app.Open(ctx, app.Place{Dir: "."}, j.env)
	if err != nil {
		return err
	}
	defer w.Close()
	branch := w.Branch(ctx)
	head, err := w.Head(ctx, branch)
	if err != nil && !errors.Is(err, app.ErrMerged) {
		return err
	}
	// With no work of its own to show, it shows what a push of the last commit would.
	parent := w.Repo.Commit(ctx, "HEAD~1")
	if parent != "" && (err != nil || head.Guessed || head.Changed(ctx) == 0) {
		head.Source = w.Repo.Commits(parent, w.Repo.Commit(ctx, "HEAD"))
	}
	plan, err := w.Engine(branch).Plan(ctx, app.Job{Target: w.Target(head.Source)})
	if err != nil && !errors.Is(err, app.ErrNothing) {
		return err
	}
	return render.Report(j.out, plan.Report(), "text", false)
}
