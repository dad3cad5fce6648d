// Package lensgate reviews a range of commits in a git repository, and says whether it may be merged.
//
// [Review] does what the command "lensgate ci --range" does. Config and house rules come from the
// range's base, so the change cannot steer its own review. Secrets are masked before a model sees them,
// the cost is capped, and whatever was not read holds the gate.
//
// The packages below this one are its parts, for a program that needs to put them together in another way.
package lensgate

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/ci"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// Options say what to review. Only Range is required.
type Options struct {
	// Dir is a directory in the repository. By default it is the working directory.
	Dir string
	// Range is the change, as in "main...HEAD". What a shallow clone lacks of it is fetched from origin.
	Range string
	// Change names the history of findings and decisions that the review joins. By default it is
	// the local branch that ends the range, or else the one that is checked out.
	Change string
	// Lenses read every file, as well as the lenses that config names.
	Lenses []lenses.Lens
	// Model answers every call. If it is nil, config and the environment choose the model.
	Model *Model
	// MaxSpend is the most that the review may cost, in US dollars. If it is nil, the cap is
	// config's budget.max_spend, or else five dollars. With any cap, the model's price must be known.
	MaxSpend *float64
	// Env is the environment, with the model's key. If it is nil, the process's own is used.
	Env []string
}

// A Model is a caller's own way to answer calls.
type Model struct {
	// Client makes the calls, several at a time.
	Client pipeline.Model
	// Name appears in the report. Stored answers are reused only under the same name.
	Name string
	// Window is the most tokens that a call may have. By default it is 128,000.
	Window int
	// InputPrice and OutputPrice are in US dollars per million tokens. Zero means free.
	InputPrice, OutputPrice float64
}

// ErrBusy is wrapped in the error of a review that did not start, because another of the same change is running.
var ErrBusy = journal.ErrBusy

// defaultMaxSpend keeps a program that nobody watches from running up a bill.
const defaultMaxSpend = 5.0

// Review reads a change, and stores the report where the lensgate command finds it. A later
// review of the same branch pays only for what is new, and remembers what was found.
//
// The change may be merged only if the error is nil and the report's Gate.Decision is [report.Pass].
// A call that fails is no error, and nor is a context that ends during the review: each holds the gate, and
// the report says why. With an error there is a report only if the review took place and could not be stored.
//
// Several changes can be reviewed at once. A second review of a change, while one runs, returns [ErrBusy].
func Review(ctx context.Context, o Options) (*report.Report, error) {
	if o.Range == "" {
		return nil, errors.New(`lensgate: Options.Range is empty; name the change, as in "main...HEAD"`)
	}
	if o.MaxSpend != nil && !isAmount(*o.MaxSpend) {
		return nil, errors.New("lensgate: Options.MaxSpend must be zero or more dollars")
	}
	if o.Env == nil {
		o.Env = os.Environ()
	}
	workspace, target, branch, err := ci.OpenRange(ctx, app.Place{Dir: cmp.Or(o.Dir, ".")}, o.Env, o.Range)
	if err != nil {
		return nil, err
	}
	defer workspace.Close()
	engine := workspace.Engine(cmp.Or(o.Change, branch))
	engine.GateStrictly(target)
	if err := useModel(engine, o.Model); err != nil {
		return nil, err
	}
	if err := addLenses(engine, o.Lenses); err != nil {
		return nil, err
	}

	job := app.Job{Target: target}
	job.MaxSpend = cmp.Or(o.MaxSpend, engine.Config.Budget.MaxSpend, new(defaultMaxSpend))
	r, err := engine.Review(ctx, job)
	switch {
	case errors.Is(err, app.ErrNothing):
		r.ID, r.Lenses, r.DryRun, r.Verdict = "", nil, false, report.Clean
		r.Gate = report.Gate{Decision: report.Pass, Reasons: []string{"the range changes no file"}}
		return r, nil
	case r != nil && err != nil:
		app.HoldUnstored(r, err)
	}
	return r, err
}
