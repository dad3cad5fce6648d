// Package action is the GitHub Actions door: a runner's environment in; a log,
// a job summary, outputs and an exit code out.
package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/process"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/forge/github"
	"github.com/lensgate/lensgate/internal/forge/hosted"
	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/internal/state/spend"
	"github.com/lensgate/lensgate/internal/state/store"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// job is one run of the action.
type job struct {
	env app.Env
	out io.Writer
	dir string // for all that it writes: outside the checkout, where no commit can plant a file

	artifactName string
}

// Main runs the action as the process that it is in, and returns its exit code.
func Main() int {
	ctx, j := process.Interruptible(), &job{env: withInputs(os.Environ()), out: os.Stdout}
	if j.env.Get("GITHUB_EVENT_NAME") == "" && j.env.Get("GITHUB_ACTIONS") == "" {
		return j.dryRun(ctx)
	}
	j.dir = filepath.Join(cmp.Or(j.env.Get("RUNNER_TEMP"), os.TempDir()), "lensgate")
	result, err := j.serve(ctx)
	if err != nil {
		result = hosted.Result{Title: "the action could not start", Refusal: err, Gate: report.Gate{Decision: report.Hold, Reasons: []string{err.Error()}}}
	}
	j.finish(&result)
	switch {
	case result.Gate.Decision == "":
		return app.ExitPass
	case result.Refusal != nil && result.Gate.Decision == report.Hold:
		return app.ExitRefused
	}
	return app.ExitCode(result.Gate)
}

func (j *job) log(format string, args ...any) {
	_, _ = fmt.Fprintln(j.out, render.Inert(fmt.Sprintf(format, args...)))
}

func (j *job) progress(e pipeline.Event) { j.log("%s", app.ProgressLine(e)) }

func (j *job) serve(ctx context.Context) (hosted.Result, error) {
	buildOnly, buildOnlyErr := j.isBuildOnly()
	if buildOnly {
		return hosted.Result{Title: "nothing to do: this run only fills the cache (build-only)"}, nil
	}
	event, err := j.event()
	if err != nil {
		return hosted.Result{}, err
	}
	client, err := github.New(j.env.Get("GITHUB_API_URL"), j.env.Get("GITHUB_TOKEN"), event.Repository)
	if err != nil {
		return hosted.Result{}, err
	}
	host, err := j.host(client, event.Repository)
	importErr := host.ImportSARIF(event, j.env.Get("GITHUB_WORKSPACE"), fileList(input(j.env, "import-sarif")))
	err = errors.Join(buildOnlyErr, err, importErr)
	if err == nil && event.Ignored != "" {
		return host.Serve(ctx, event), nil
	}
	var result hosted.Result
	if err == nil {
		result, err = j.review(ctx, host, client, event)
	}
	if err != nil && event.Ignored == "" {
		return host.Refuse(ctx, event, err), nil
	}
	return result, err
}

// review gives the host its objects and its store. An error means that it was not started.
func (j *job) review(ctx context.Context, host *hosted.Host, client *github.Client, event forge.Event) (hosted.Result, error) {
	if err := os.MkdirAll(j.dir, 0o777); err != nil {
		return hosted.Result{}, err
	}
	scratch, err := os.MkdirTemp(j.dir, "run-")
	if err != nil {
		return hosted.Result{}, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	url := github.CloneURL(cmp.Or(j.env.Get("GITHUB_SERVER_URL"), j.env.Get("GITHUB_API_URL")), event.Repository)
	remote, err := git.OpenRemote(ctx, j.env.Get("GITHUB_WORKSPACE"), filepath.Join(scratch, "git"), url, j.env.Get("GITHUB_TOKEN"), j.env)
	if err != nil {
		return hosted.Result{}, err
	}
	defer remote.Close()
	host.Objects = remote

	if where := j.env.Get("LENSGATE_STORE"); where != "" {
		if host.Store, err = store.Open(ctx, where, j.env.Get); err != nil {
			return hosted.Result{}, err
		}
		host.Spend = &spend.Ledger{Store: host.Store}
	} else {
		host.Store = store.Disk(filepath.Join(scratch, "store"))
		host.Carrier = &carrier{job: j, store: host.Store, github: client}
	}
	return host.Serve(ctx, event), nil
}

// dryRun is for trying the action out on a laptop.
func (j *job) dryRun(ctx context.Context) int {
	j.log("Not on a GitHub Actions runner, so this is a dry run of the current repository: no model is called, and nothing is stored or published.")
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
	if parent := w.Repo.Commit(ctx, "HEAD~1"); parent != "" && (err != nil || head.Guessed || head.Changed(ctx) == 0) {
		head.Source = w.Repo.Commits(parent, w.Repo.Commit(ctx, "HEAD"))
	}
	plan, err := w.Engine(branch).Plan(ctx, app.Job{Target: w.Target(head.Source)})
	if err != nil && !errors.Is(err, app.ErrNothing) {
		return err
	}
	return render.Report(j.out, plan.Report(), "text", false)
}
