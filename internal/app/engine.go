// Package app joins config, adapters and the pipeline. Every entry point (the command line,
// the Action and Lambda) goes through an [Engine], so that all of them review and decide alike.
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/index/symbols"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/state/spend"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// Env is a process's environment, as from [os.Environ].
type Env []string

// Get returns a variable's value, without the white space that pasting adds.
func (env Env) Get(name string) string {
	value := ""
	for _, pair := range env {
		if v, ok := strings.CutPrefix(pair, name+"="); ok {
			value = v
		}
	}
	return strings.TrimSpace(value)
}

// An Engine works on one change.
type Engine struct {
	Config  *config.Config
	Env     Env
	Root    string // of the work tree, if there is one
	Journal *journal.Journal
	Change  report.Change // its repository, and its branch or pull request

	DefaultMode gate.Mode
	Commands    gate.Ways
	NeedsImport bool      // the caller imports linters' results, so no review is whole without them
	Untrusted   bool      // the change's author is not the one running lensgate
	HouseRules  diff.Tree // nil for the change's base
	Exclude     []string  // besides those in config
	ConfigFile  string    // from the root, if a file of the repository was named as the user's own config
	Progress    func(pipeline.Event)
	Spend       *spend.Accounts // may be nil
	Resume      *Resume         // set for a queued job
	// Head returns the content that the change puts forward. It may be nil.
	Head       func(context.Context) (Target, error)
	IndexCache *symbols.Cache // may be nil
	// SnapshotWork identifies the work tree, so that a fixer's edits can be shown. It may be nil.
	SnapshotWork func(context.Context) (string, error)
	// Disputes, if set, has the objections to findings, by id, in place of those of the last fix.
	Disputes map[string]string
	OwnModel *ModelChoice   // if set, it stands in for the model that config names
	Lengths  *AnswerLengths // may be nil; for plans that a person sees
}

// A Target is something to review, or to ask the gate about.
type Target struct {
	Source pipeline.Source
	Kind   string // as in a report's change.source
	Aside  bool   // it is a patch or old commits, and so no part of the change that the gate answers for
}

// A Job is one review.
type Job struct {
	Target
	Choices
	Paths     []string
	Notes     []string
	Warnings  []string
	Automatic bool
	SARIF     []pipeline.SARIF
	// By names what started the review, for the history, unless a person's own command did.
	By string
	// Map has the review go region by region, or read only Region.
	Map    *RegionMap
	Region string

	// Task, if set, names the work that this review is one attempt at. Its report then
	// counts the answers that earlier attempts paid for, as usage.resumed_usd.
	Task string
	// Limit, if set, is what is left of a budget that several reviews share.
	Limit *float64
	// Admit, if set, sees the plan before any call. An error withdraws the review.
	Admit func(plan *report.Report) error
	// isRedundant, if set, is asked once the lease is held. If it says yes, the review is withdrawn.
	isRedundant func(*journal.State) bool
	// noCalls has the review made of stored answers alone. It needs no key.
	noCalls bool
}

// ErrNothing means that the job's target has no changed file.
var ErrNothing = errors.New("nothing to review")

var errRedundant = errors.New("already reviewed")

// Plan works a review out without a key, a lease or a call.
func (e *Engine) Plan(ctx context.Context, job Job) (*pipeline.Plan, error) {
	req, _, err := e.request(job, true)
	if err != nil {
		return nil, err
	}
	state, err := e.Journal.Load(ctx)
	if err != nil {
		return nil, err
	}
	e.Lengths.Apply(ctx, &req)
	return e.plan(ctx, req, state)
}

func (e *Engine) plan(ctx context.Context, req pipeline.Request, state *journal.State) (*pipeline.Plan, error) {
	req.Policy, req.History, req.Disputes = e.policy(state), state.History, state.Disputes
	if len(e.Disputes) > 0 {
		req.Disputes = e.Disputes
	}
	req.Guidance = guidanceFromPeople(state)
	if req.Regions == nil && !req.Change.Aside {
		req.Regions = state.Regions.Partition
	}
	plan, err := pipeline.NewPlan(ctx, req)
	if err == nil && plan.Empty() {
		return plan, ErrNothing
	} else if err != nil && ctx.Err() == nil {
		err = Refusal{err}
	}
	return plan, err
}

// A Refusal is why a change could not be planned.
type Refusal struct{ error }

func (r Refusal) Unwrap() error { return r.error }

// Review runs a job under the change's lease. It returns a report whenever the
// review took place, even with an error, which then says that it was not stored.
// With [ErrNothing] the report is an empty one.
func (e *Engine) Review(ctx context.Context, job Job) (*report.Report, error) {
	req, client, err := e.request(job, job.noCalls)
	if err != nil {
		return nil, err
	}
	if job.noCalls {
		client, req.SecondCheck = noModel{}, false
	}
	outline := outlineOf(req)
	start := journal.ReviewStarted{Stamp: journal.Stamp{By: job.By}, ID: req.ID, Review: &outline, Disputes: e.Disputes}
	if e.Resume != nil {
		start.Job = e.Resume.Job
	}
	lease, err := e.acquire(ctx, start, job.Automatic || e.Resume != nil)
	if err != nil {
		return nil, err
	}
	defer lease.Release()

	storeCtx := context.WithoutCancel(ctx) // The outcome is recorded even if the review is cancelled.
	withdraw := func() error { return e.Journal.Append(storeCtx, journal.Withdrawn{ID: req.ID}) }
	if earlier := e.reviewOfEarlierDelivery(lease.State); earlier != nil {
		return earlier, withdraw()
	}
	plan, err := e.admit(lease, job, req)
	if err == nil {
		var r *report.Report
		r, err = e.run(lease.Context, plan, req, client)
		if r != nil {
			return r, err
		}
	}
	if e.Resume.PausedBy(context.Cause(lease.Context)) {
		err = ErrPaused
	} else if cause := context.Cause(lease.Context); cause != nil && plan == nil {
		failed := journal.Failed(outline, cause.Error())
		return failed, e.Journal.Save(storeCtx, failed)
	}
	if storeErr := withdraw(); storeErr != nil {
		return nil, storeErr
	}
	if errors.Is(err, ErrNothing) {
		return plan.Report(), err
	}
	return nil, err
}

// outlineOf returns what the journal records of a review when it starts.
func outlineOf(req pipeline.Request) report.Report {
	outline := report.Report{
		SchemaVersion: report.SchemaVersion, ID: req.ID, Change: req.Change, Automatic: req.Automatic,
		Model: cmp.Or(req.Model.Name, report.NoModel), StartedAt: time.Now().UTC().Truncate(time.Second),
	}
	for _, lens := range req.Lenses {
		outline.Lenses = append(outline.Lenses, report.Lens{ID: lens.ID, Status: report.LensPlanned})
	}
	return outline
}

// admit plans the review, and returns an error if it is not to be run.
func (e *Engine) admit(lease *journal.Lease, job Job, req pipeline.Request) (*pipeline.Plan, error) {
	if lease.State.Closed && !job.Aside {
		return nil, errClosed
	}
	if job.isRedundant != nil && job.isRedundant(lease.State) {
		return nil, errRedundant
	}
	if job.Admit != nil {
		e.Lengths.Apply(lease.Context, &req)
	}
	plan, err := e.plan(lease.Context, req, lease.State)
	if err == nil && job.Limit != nil {
		plan.Limit(*job.Limit)
	}
	if err == nil && job.Admit != nil {
		err = job.Admit(plan.Report())
	}
	return plan, err
}

var errClosed = errors.New("this change is closed, so it is not reviewed; lensgate close --reopen opens it again")

// acquire takes the lease. If another process has it, wait says whether to wait or to fail.
// Work that nobody started by hand waits.
func (e *Engine) acquire(ctx context.Context, start journal.Start, wait bool) (*journal.Lease, error) {
	announced := false
	for {
		lease, err := e.Journal.Acquire(ctx, start)
		if !wait || !errors.Is(err, journal.ErrBusy) {
			return lease, err
		}
		if !announced {
			e.emit(pipeline.Event{Detail: "another review of this change is running; waiting for it"})
			announced = true
		}
		if err := pause(ctx); err != nil {
			return nil, err
		}
	}
}

func pause(ctx context.Context) error {
	select {
	case <-time.After(journal.PollInterval):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (e *Engine) emit(event pipeline.Event) {
	if e.Progress != nil {
		e.Progress(event)
	}
}

// Wait returns the change's state once no review or fix is running, or once the
// one with the given id has ended.
func (e *Engine) Wait(ctx context.Context, id string) (*journal.State, error) {
	for {
		state, err := e.Journal.Load(ctx)
		if err != nil || state.Holder == nil || !strings.Contains(state.Holder.ID, id) {
			return state, err
		}
		if err := pause(ctx); err != nil {
			return nil, err
		}
	}
}

// Stop ends the running review or fix, and returns its id, or "" if there is none.
func (e *Engine) Stop(ctx context.Context, by string) (string, error) {
	state, err := e.Journal.Load(ctx)
	if err != nil || state.Holder == nil {
		return "", err
	}
	id := state.Holder.ID
	if err := e.Journal.Stop(ctx, state.Holder, "stopped by "+by); err != nil {
		return "", fmt.Errorf("write to the store: %w", err)
	}
	_, err = e.Wait(ctx, id)
	return id, err
}
