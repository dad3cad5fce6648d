package hosted

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/state/store"
	"github.com/lensgate/lensgate/report"
)

// decide brings the change's state up to date, reviews it if that is due, and
// asks the gate.
func (r *run) decide(ctx context.Context) error {
	if err := r.open(ctx); err != nil {
		return err
	}
	if r.DryRun {
		return r.plan(ctx)
	}
	if err := r.restoreState(ctx); err != nil {
		return err
	}
	if err := r.fileWalkthrough(ctx); err != nil {
		return err
	}
	state, err := r.recordCommands(ctx, true)
	if err != nil {
		return err
	}

	skip := r.skipReason(ctx)
	var refusal error
	if skip == "" {
		r.Report, refusal = r.review(ctx, state)
		if errors.Is(refusal, app.ErrPaused) {
			return refusal
		}
		if r.Report != nil && refusal != nil {
			r.Gate = app.HoldUnstored(r.Report, refusal)
			r.Retryable = store.IsFailure(refusal)
			return nil
		}
		if store.IsFailure(refusal) {
			return refusal
		}
		// Someone may have given a command during the review, and a waiver may name a finding that it has just made.
		ctx = context.WithoutCancel(ctx)
		if err := r.recordNewerDecisions(ctx); err != nil {
			return err
		}
		state, err = r.recordCommands(ctx, false)
		if err != nil {
			return err
		}
	}
	if err := r.judge(ctx, state); err != nil {
		return err
	}

	switch {
	case skip != "":
		r.skip(skip, state)
	case refusal != nil && r.Gate.Decision == report.Hold:
		return permanentError{fmt.Errorf("%w. To accept it unread: %s", refusal, r.engine.Commands.Allow)}
	case refusal != nil:
		r.Title = "the change was not reviewed"
		r.Gate.Notes = append(r.Gate.Notes, refusal.Error())
	case r.Report == nil:
		r.Title = "no review was started"
	default:
		r.Report.Gate = r.Gate
		r.judgement.ApplyThresholds(r.Report)
		r.Report.ApplyWaivers(state.Waivers, time.Now())
		if len(r.Report.Scope.LeftOut) == 0 {
			r.Report.ApplyRegions(state.Regions.Partition(r.Report.Files))
		}
	}
	return nil
}

func (r *run) judge(ctx context.Context, state *journal.State) (err error) {
	r.judgement, err = r.engine.Judge(ctx, r.target)
	if err != nil {
		return err
	}
	r.Gate = r.judgement.Gate
	r.OverriddenBy = r.judgement.OverriddenBy
	r.waivers = state.Waivers
	r.noteWhoCan()
	return nil
}

func (r *run) job() app.Job {
	job := app.Job{Target: r.target, Choices: r.Choices, Paths: r.Paths, SARIF: r.sarif}
	job.Fresh = job.Fresh || r.fresh
	if r.pull != nil {
		job.Notes = []string{strings.TrimSpace(fmt.Sprintf("Pull request: %s\n%.3000s", r.pull.Title, r.pull.Description()))}
	}
	return job
}

func (r *run) plan(ctx context.Context) error {
	plan, err := r.engine.Plan(ctx, r.job())
	if err != nil && !errors.Is(err, app.ErrNothing) {
		return permanentError{err}
	}
	r.Report = plan.Report()
	return nil
}

// review runs the review that is due, if any, or returns the one that stands.
func (r *run) review(ctx context.Context, state *journal.State) (rep *report.Report, err error) {
	job := r.job()
	if r.pull != nil && r.event.Kind != forge.Queued && r.Carrier == nil {
		r.keepToNewestHead(ctx, state, &job)
	}
	// A fork's job gets no secret. Without one the rules still run.
	secretless := r.Secretless && r.event.NoSecrets
	if !r.engine.CanCallModel(secretless) {
		job.Model = report.NoModel
		if secretless {
			r.engine.Commands.AddModel = "This run has no secrets; someone with write access can comment /lensgate review"
		}
	}

	// The store may be older than the last review. Its reviews and answers must then not undo that one's result.
	isLastReview := func(rep *report.Report) bool { return rep.ID == r.earlier.Review }
	behind := r.earlier.Review != "" && !slices.ContainsFunc(state.Reviews, isLastReview)
	job.Fresh = job.Fresh || behind
	separate := r.engine.Mode(state) == gate.Separate
	switch {
	case r.byHand || !separate && behind && r.earlier.ByHand:
		rep, err = r.engine.Review(ctx, job)
	case separate && behind:
		job.Automatic = true
		rep, err = r.engine.Review(ctx, job)
	case separate && !r.isSettledByCommand(ctx):
		rep, err = r.engine.Declare(ctx, job)
	default:
		subject, err := r.engine.Subject(ctx, r.target)
		latest := state.Latest()
		if latest != nil && latest.Change.Content == subject.Content {
			return latest, nil
		}
		return nil, err
	}
	if errors.Is(err, app.ErrNothing) {
		return nil, nil
	}
	return rep, err
}

// keepToNewestHead is for a store that runs share. It stops a review of an older head,
// and withdraws this one if a newer head has come while it waited for its turn.
func (r *run) keepToNewestHead(ctx context.Context, state *journal.State, job *app.Job) {
	holder := state.Holder
	if holder != nil && holder.Review != nil && r.head == r.pull.Head {
		reviewed := holder.Review.Change.Head
		if reviewed != "" && reviewed != r.head {
			// If it cannot be stopped, this review waits for it to end.
			_ = r.engine.Journal.Stop(ctx, holder, fmt.Sprintf("superseded by %.7s", r.head))
		}
	}
	job.Admit = func(*report.Report) error {
		now, err := r.Forge.Pull(ctx, r.pull.Number)
		if err == nil && r.isSuperseded(now) {
			return fmt.Errorf("superseded by %.7s", now.Head)
		}
		return nil
	}
}

// isSettledByCommand reports whether a command started this run, and the gate needs no further review.
// Unlike a push, a command does not ask for a review, so it pays for one only if the gate lacks one.
func (r *run) isSettledByCommand(ctx context.Context) bool {
	if r.event.Kind != forge.Commented {
		return false
	}
	g, err := r.engine.Gate(ctx, r.target)
	return err == nil && !g.Incomplete
}

func (r *run) skipReason(ctx context.Context) string {
	if r.pull == nil || r.byHand {
		return ""
	}
	c := r.engine.Config.Skip
	switch {
	case c.Drafts && r.pull.Draft:
		return "it is a draft (skip.drafts)"
	case c.Bots && r.pull.Bot:
		return "its author, " + r.pull.Author + ", is a bot (skip.bots)"
	}
	for _, label := range r.pull.Labels {
		skips := slices.ContainsFunc(c.Labels, func(skip string) bool { return strings.EqualFold(skip, label) })
		if skips && r.labelCounts(ctx, label) {
			return fmt.Sprintf("it has the label %q (skip.labels)", label)
		}
	}
	return ""
}

// skip passes a change by config, and says what that passes over.
func (r *run) skip(reason string, state *journal.State) {
	held := r.Gate
	if len(state.OpenQuestions()) > 0 || r.earlier.ByHand && held.Decision == report.Hold {
		r.Title = "no review was started: " + reason // what a person asked for, or must decide, still gates
		return
	}
	if r.NeedsManualRetry && r.statusForbidden && r.pull.Draft && held.Decision == report.Hold {
		r.Title = "no review was started: " + reason // only the exit code can hold it once it is marked ready
		return
	}
	r.OverriddenBy = ""
	r.Title = "skipped, because " + reason
	r.Skipped = true
	unread := "no model read this change. To have it read: " + r.engine.Commands.Review
	r.Gate = report.Gate{Decision: report.Pass, Reasons: []string{unread}}
	if held.Decision == report.Hold && len(state.Reviews) > 0 {
		note := "skipping passes over review " + state.Latest().ID + ", which would hold:"
		r.Gate.Notes = append([]string{note}, held.Reasons...)
	}
}
