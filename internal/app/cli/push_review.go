package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/report"
)

// reviewPush gates a push in mode on_request, after a review of whatever is unread.
func (c *cli) reviewPush(ctx context.Context, w *app.Workspace, p push, state *journal.State, j app.Judgement) error {
	if !j.WantsReview() {
		if p.noStart {
			c.tell("lensgate: nothing says where the work on %s starts, so this push starts no review; "+
				"to have commits read: lensgate review --range BASE...HEAD", c.branch)
			return c.printPushGate(j.Gate)
		}
		lacking, err := p.LacksReview(ctx, p.target)
		if err != nil {
			return err
		}
		if !lacking {
			return c.printPushGate(j.Gate)
		}
	}
	if reason := c.acceptedElsewhere(ctx, w, p, j.Gate); reason != "" {
		return c.printPushGate(report.Gate{Decision: report.Pass, Reasons: []string{reason}})
	}
	job := app.Job{Target: p.target, By: byHook}
	if c.isCheckedOut(ctx, w, p.proposal) && w.HasUncommittedWork(ctx) {
		job.Warnings = []string{"uncommitted work is no part of the push, and was not read"}
	}
	r, err := p.reviewWithinCap(ctx, job, state)
	if r != nil {
		return c.conclude(ctx, w, r, err)
	}
	c.tell("lensgate: what is new was not reviewed: %v", err)

	// The gate asks nothing of a branch that has no review, but such a push must not fare better than any other.
	counts := func(r *report.Report) bool {
		return !r.Automatic && (r.Change.Content == j.Content || (!r.Change.Aside && !p.target.Aside))
	}
	if j.Gate.Decision == report.Pass && p.Config.Review.Gate != "never" && !slices.ContainsFunc(state.Reviews, counts) {
		const reason = "nothing has read this content. Review it: lensgate review --range %.12s...%s"
		return c.printPushGate(app.Unreviewed(fmt.Sprintf(reason, p.base, p.headName(ctx, w, c.branch))))
	}
	return c.printPushGate(j.Gate)
}

// headName returns the pushed commit as a range would name it: by its branch, if it is the tip.
func (p push) headName(ctx context.Context, w *app.Workspace, branch string) string {
	if w.Repo.Commit(ctx, "refs/heads/"+branch) == p.commit {
		return branch
	}
	return p.commit
}

// acceptedElsewhere says why what is pushed to the trunk needs no review of its own, or is "".
// It excuses only the lack of that review, and no other cause of a hold.
func (c *cli) acceptedElsewhere(ctx context.Context, w *app.Workspace, p push, g report.Gate) string {
	held := slices.ContainsFunc(g.Causes, func(cause report.Cause) bool { return cause.Kind != report.CauseUnreviewed })
	if held || p.target.Aside || c.branch != w.Repo.Trunk(ctx) {
		return ""
	}
	if remote := w.Repo.RemoteCopyContaining(ctx, c.branch, p.commit); remote != "" {
		return "these commits are on " + remote + " already, so they were not reviewed"
	}
	// A merged branch's own decision takes in its waivers, which the trunk does not have.
	for _, branch := range w.Repo.BranchesEndingIn(ctx, p.base, p.commit) {
		if branch == c.branch {
			continue
		}
		merged := w.Engine(branch)
		if lacking, err := merged.LacksReview(ctx, p.target); err != nil || lacking {
			continue
		}
		if its, err := merged.Gate(ctx, p.target); err == nil && its.Decision == report.Pass {
			return "this content was reviewed as " + branch + ", and passes there"
		}
	}
	return ""
}

// reviewWithinCap runs a review that counts for the gate like one started by hand.
// With no report, the error says why there was none.
func (p push) reviewWithinCap(ctx context.Context, job app.Job, state *journal.State) (*report.Report, error) {
	byModel := slices.ContainsFunc(state.Reviews, func(r *report.Report) bool { return r.Model != report.NoModel })
	noneInConfig := strings.EqualFold(p.Config.Model.Name, report.NoModel)
	choice, err := p.ChooseModel(app.Choices{}, false)
	if err != nil {
		return nil, err
	}
	// A push from a program that lacks the key must not pass on the rules alone.
	if choice.Client == nil && byModel && !noneInConfig {
		return nil, errors.New("a model read this branch before, and git's environment has no key or model")
	}
	if p.Config.Budget.MaxSpend == nil { // There is no cap, and a hook cannot ask a question.
		job.Admit = func(plan *report.Report) error {
			if cost := app.ConfirmationText(plan, p.Config); cost != "" {
				return fmt.Errorf("%s That is over budget.confirm_above; set budget.max_spend to let a push spend more", cost)
			}
			return nil
		}
	}
	return p.Review(ctx, job)
}
