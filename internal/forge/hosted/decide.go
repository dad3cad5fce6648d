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
			r.Gate = app.Unstored(r.Report, refusal)
			r.Retryable = store.IsFailure(refusal)
			return nil
		}
		if store.IsFailure(refusal) {
			return refusal
		}
		// Someone may have spoken while it ran, and a waiver may name what it found.
		ctx = context.WithoutCancel(ctx)
		if err := r.recordNewerDecisions(ctx); err != nil {
			return err
		}
		if state, err = r.recordCommands(ctx, false); err != nil {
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
		return final{fmt.Errorf("%w. To accept it unread: %s", refusal, r.engine.Ways.Allow)}
	case refusal != nil:
		r.Title, r.Gate.Notes = "the change was not reviewed", append(r.Gate.Notes, refusal.Error())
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
	if r.judgement, err = r.engine.Judge(ctx, r.target); err != nil {
		return err
	}
	r.Gate, r.OverriddenBy, r.waivers = r.judgement.Gate, r.judgement.OverriddenBy, state.Waivers
	r.noteWhoCan()
	return nil
}

func (r *run) job() app.Job {
	job := app.Job{Target: r.target, Choices: r.Choices, Paths: r.Paths, SARIF: r.sarif}
	if job.Fresh = job.Fresh || r.fresh; r.pull != nil {
		job.Notes = []string{strings.TrimSpace(fmt.Sprintf("Pull request: %s\n%.3000s", r.pull.Title, r.pull.Description()))}
	}
	return job
}

func (r *run) plan(ctx context.Context) error {
	plan, err := r.engine.Plan(ctx, r.job())
	if err != nil && !errors.Is(err, app.ErrNothing) {
		return final{err}
	}
	r.Report = plan.Report()
	return nil
}

// review runs the review that is due, if any, or returns the one that stands.
func (r *run) review(ctx context.Context, state *journal.State) (rep *report.Report, err error) {
	job := r.job()
	if r.pull != nil && r.event.Kind != forge.Queued && r.Carrier == nil {
		r.supersede(ctx, state, &job)
	}
	// A fork's job gets no secret. Without one the rules still run.
	secretless := r.Secretless && r.event.NoSecrets
	if !r.engine.CanCallModel(secretless) {
		job.Model = report.NoModel
		if secretless {
			r.engine.Ways.AddModel = "This run has no secrets; someone with write access can comment /lensgate review"
		}
	}

	// What is here may be older than the last review, whose result must not be undone.
	behind := r.earlier.Review != "" && !slices.ContainsFunc(state.Reviews, func(rep *report.Report) bool { return rep.ID == r.earlier.Review })
	job.Fresh = job.Fresh || behind // and neither may its answers be reused
	separate := r.engine.Mode(state) == gate.Separate
	switch {
	case r.byHand || !separate && behind && r.earlier.ByHand:
		rep, err = r.engine.Review(ctx, job)
	case separate && behind:
		job.Automatic = true
		rep, err = r.engine.Review(ctx, job)
	case separate && !r.settled(ctx):
		rep, err = r.engine.Declare(ctx, job)
	default:
		subject, err := r.engine.Subject(ctx, r.target)
		if latest := state.Latest(); latest != nil && latest.Change.Content == subject.Content {
			return latest, nil
		}
		return nil, err
	}
	if errors.Is(err, app.ErrNothing) {
		return nil, nil
	}
	return rep, err
}

// supersede is for a store that runs share. It stops a review of an older head,
// and withdraws this one if a newer head has come while it waited for its turn.
func (r *run) supersede(ctx context.Context, state *journal.State, job *app.Job) {
	if h := state.Holder; h != nil && h.Review != nil && r.head == r.pull.Head && h.Review.Change.Head != "" && h.Review.Change.Head != r.head {
		_ = r.engine.Journal.Stop(ctx, h, fmt.Sprintf("superseded by %.7s", r.head)) // or it simply ends first
	}
	job.Admit = func(*report.Report) error {
		if now, err := r.Forge.Pull(ctx, r.pull.Number); err == nil && r.superseded(now) {
			return fmt.Errorf("superseded by %.7s", now.Head)
		}
		return nil
	}
}

// settled reports whether a decision has left nothing for a review to add. A
// command is no declaration, so it pays for one only if the gate still wants one.
func (r *run) settled(ctx context.Context) bool {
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
		if slices.ContainsFunc(c.Labels, func(skip string) bool { return strings.EqualFold(skip, label) }) && r.labelCounts(ctx, label) {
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
	if r.Retried && r.statusForbidden && r.pull.Draft && held.Decision == report.Hold {
		r.Title = "no review was started: " + reason // only the exit code can hold it once it is marked ready
		return
	}
	r.OverriddenBy = ""
	r.Title, r.Skipped = "skipped, because "+reason, true
	r.Gate = report.Gate{Decision: report.Pass, Reasons: []string{"no model read this change. To have it read: " + r.engine.Ways.Review}}
	if held.Decision == report.Hold && len(state.Reviews) > 0 {
		r.Gate.Notes = append([]string{"skipping passes over review " + state.Latest().ID + ", which would hold:"}, held.Reasons...)
	}
}
