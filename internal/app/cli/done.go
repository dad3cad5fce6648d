package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

func (c *cli) doneCommand() *cobra.Command {
	var f runFlags
	cmd := c.command(&cobra.Command{
		Use: "done", Short: "Declare the work done: one review in mode required, the self-review brief otherwise",
		Args:    cobra.NoArgs,
		PreRunE: func(cmd *cobra.Command, _ []string) error { return refuseEmpty(cmd.Flags()) },
	}, reportFormats, func(ctx context.Context, w *app.Workspace, _ []string) error {
		p, err := c.resolveProposal(ctx, w, f.rangeSpec)
		if err != nil {
			return err
		}
		if p.mode == gate.Separate {
			return c.declare(ctx, w, p, f)
		}
		// Nothing is asked of the gate here, but what it would say is worth knowing.
		decision, err := p.decision(ctx, w)
		if err != nil {
			return err
		}
		g := decision.Gate
		return c.result(struct {
			gateResult
			Brief string `json:"brief"`
		}{gateResult{c.branch, p.mode, g}, render.SelfReview}, render.SelfReview+"\n"+render.Gate(g, c.colour()))
	})
	f.add(cmd.Flags())
	return cmd
}

func (c *cli) unparkCommand() *cobra.Command {
	var f runFlags
	cmd := c.command(&cobra.Command{
		Use: "unpark DIRECTION", Short: "Give the fixer direction, and start its rounds anew",
	}, reportFormats, func(ctx context.Context, w *app.Workspace, args []string) error {
		direction, err := joinArgs(args, "direction for the fixer")
		if err != nil {
			return err
		}
		p, err := c.resolveProposal(ctx, w, f.rangeSpec)
		if err != nil {
			return err
		}
		state, err := p.Journal.Load(ctx)
		switch {
		case err != nil:
			return err
		case len(state.OpenQuestions()) > 0:
			return errors.New("a review's question is open, and direction does not answer it; use lensgate answer TEXT")
		case !state.Parked:
			return fmt.Errorf("%s is not parked; lensgate done starts a review", c.branch)
		}
		unparked := journal.Unparked{Stamp: journal.Stamp{By: w.User(ctx)}, Direction: direction}
		if err := p.Journal.Append(ctx, unparked); err != nil {
			return err
		}
		if c.isCheckedOut(ctx, w, p) {
			p.target = p.upToWorkTree(w, p.head.Base) // the last round's edits may be uncommitted
		}
		return c.declare(ctx, w, p, f)
	})
	f.add(cmd.Flags())
	return cmd
}

// upToWorkTree returns the change from base to the work tree. It has the untracked files if the proposal does.
func (p proposal) upToWorkTree(w *app.Workspace, base string) app.Target {
	if p.head.Kind == git.KindWork {
		return w.Target(w.Repo.Work(base))
	}
	return w.Target(w.Repo.Worktree(base))
}

// isCheckedOut reports whether the work tree is that of the change.
func (c *cli) isCheckedOut(ctx context.Context, w *app.Workspace, p proposal) bool {
	return w.Repo.Root != "" && !p.target.Aside && c.branch == w.Branch(ctx)
}

// declare runs the automatic review, and the fix rounds if they are switched on.
func (c *cli) declare(ctx context.Context, w *app.Workspace, p proposal, f runFlags) error {
	if p.head.Guessed {
		return fmt.Errorf("nothing says where the work on %s starts: there is no base branch; "+
			"add --range BASE...HEAD, or set review.base", c.branch)
	}
	settings, isCheckedOut := w.Config.Review, c.isCheckedOut(ctx, w, p)
	dirty := func() bool { return isCheckedOut && p.head.Head != "" && w.Repo.Worktree("").Changed(ctx) > 0 }
	job := app.Job{Target: p.target, Choices: f.Choices, Admit: c.confirm(ctx, w, f.yes)}
	next := job
	if p.target.Kind == p.head.Kind && dirty() {
		job.Warnings = append(job.Warnings, "uncommitted edits are no part of the change, and were not read")
	}
	if settings.AutoFix && settings.FixCommand == "" {
		job.Warnings = append(job.Warnings, "auto_fix is on, but your own config has no review.fix_command, so nothing is fixed")
	}

	r, err := p.declareOrReuse(ctx, job)
	if err == nil && settings.AutoFix && settings.FixCommand != "" && isCheckedOut {
		// A fixer may commit or not, so the next review reads up to the work tree.
		base := p.head.Base
		if base == "" {
			base = w.Repo.Commit(ctx, "HEAD")
		}
		next.Target = p.upToWorkTree(w, base)
		fixer := app.CommandFixer(settings.FixCommand, w.Root(), c.env, func(line string) { c.tell("      | %s", line) })
		r, err = p.RunFixRounds(ctx, r, fixer, next)
		if r.Change.Source == next.Kind && dirty() {
			r.Gate.Notes = append(r.Gate.Notes, "this is the decision on the work tree; "+
				"the fixer's edits are uncommitted, and lensgate gate holds until you commit them")
		}
	}
	return c.conclude(ctx, w, r, err)
}

// declareOrReuse is [app.Engine.Declare], but needs no key where stored answers cover the content.
func (p proposal) declareOrReuse(ctx context.Context, job app.Job) (*report.Report, error) {
	choice, err := p.ChooseModel(job.Choices, false)
	hasModel := err == nil && choice.Client != nil
	if hasModel || job.Fresh || job.Model != "" || job.Effort != "" {
		return p.Declare(ctx, job)
	}
	decision, err := p.Decide(ctx, job.Target)
	if err != nil {
		return nil, err
	}
	if decision.Reused == nil {
		return p.Declare(ctx, job)
	}
	decision.Reused.Warnings = append(decision.Reused.Warnings, job.Warnings...)
	return decision.Reused, nil
}
