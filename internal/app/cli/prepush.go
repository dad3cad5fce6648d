package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/ui/desk"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

func (c *cli) prePushCommand() *cobra.Command {
	return c.command(&cobra.Command{
		Use: "pre-push [REMOTE URL]", Short: "Gate the branches that git is about to push (run by the hook)", Args: cobra.MaximumNArgs(2),
	}, []string{"text"}, func(ctx context.Context, w *app.Workspace, _ []string) error {
		lines := bufio.NewScanner(c.stdin)
		for lines.Scan() {
			// git gives: local ref, local commit, remote ref, remote commit.
			f := strings.Fields(lines.Text())
			if len(f) != 4 || !strings.HasPrefix(f[2], "refs/heads/") || strings.Trim(f[1], "0") == "" {
				continue // a tag or a deletion changes no branch's content
			}
			if err := c.gatePush(ctx, w, f[0], f[1], f[3]); err != nil {
				return err
			}
		}
		return lines.Err()
	})
}

// gatePush asks the gate about one pushed commit, after any review that it calls for.
func (c *cli) gatePush(ctx context.Context, w *app.Workspace, ref, commit, remoteCommit string) error {
	c.branch = w.Repo.BranchNamed(ctx, ref)
	s, err := c.resolveProposal(ctx, w, "")
	if errors.Is(err, app.ErrMerged) {
		c.tell("lensgate: %s adds nothing to its base", ref)
		return nil
	} else if err != nil {
		return err
	}
	target := w.Target(w.Repo.Commits(c.pushBase(ctx, w, s, commit, remoteCommit), commit))
	c.tellUnread(ctx, w, target)

	state, err := s.Journal.Load(ctx)
	if err == nil && state.Holder != nil {
		c.tell("lensgate: a review of %s is running; waiting for it", c.branch)
		state, err = s.Wait(ctx, "")
	}
	if err != nil {
		return err
	}
	decision, err := s.Decide(ctx, target)
	if err != nil {
		return err
	}
	switch g := decision.Gate; {
	case decision.Reused != nil && !decision.WantsReview():
	case s.mode == gate.Separate:
		r, err := s.Declare(ctx, app.Job{Target: target})
		if !errors.Is(err, app.ErrNothing) {
			return c.conclude(ctx, w, r, err)
		}
	case decision.WantsReview():
		r, err := c.reviewWhatIsNew(ctx, s, state, target)
		if r != nil {
			return c.conclude(ctx, w, r, err)
		}
		c.tell("lensgate: what is new was not reviewed: %v", err)
	case g.Decision == report.Pass && len(state.Reviews) == 0 && c.branch != w.Repo.Trunk(ctx):
		// What a trunk gains has mostly been reviewed on other branches.
		c.tell("lensgate: nothing has reviewed %s; to have it read: lensgate review --work", c.branch)
	}
	c.decide(decision.Gate)
	return c.result(nil, sentence("lensgate: %s", c.branch)+render.Gate(decision.Gate, c.colour()))
}

// pushBase returns where a pushed commit's change starts. What is pushed need not be the
// tip, and a trunk's base is the remote's copy.
func (c *cli) pushBase(ctx context.Context, w *app.Workspace, s proposal, commit, remoteCommit string) string {
	base := s.head.Base
	known := w.Repo.MergeBase(ctx, remoteCommit, commit)
	if known != "" && (s.head.Guessed || base == "" || c.branch == w.Repo.Trunk(ctx)) {
		return known
	}
	if fork := w.Repo.MergeBase(ctx, base, commit); fork != "" {
		return fork
	}
	if base == "" {
		return w.Repo.MergeBase(ctx, "HEAD", commit)
	}
	return base
}

// tellUnread counts the unread hunks for someone who has marked any as read. It never holds a push up.
func (c *cli) tellUnread(ctx context.Context, w *app.Workspace, target app.Target) {
	d := c.desk(ctx, w)
	if marks, err := d.Marks(ctx, desk.Read); err == nil && len(marks) == 0 {
		return
	}
	if all, err := d.Scoped(ctx, target, "", nil); err == nil && len(all.Steps) > 0 {
		unread, _ := d.Unread(ctx, all)
		c.tell("lensgate: %s", unread.Listing.Unread)
	}
}

// reviewWhatIsNew goes on with the reviews that a person asked for, so it counts as one of them.
// With no report, the error says why there was no review.
func (c *cli) reviewWhatIsNew(ctx context.Context, s proposal, state *journal.State, target app.Target) (*report.Report, error) {
	byModel := slices.ContainsFunc(state.Reviews, func(r *report.Report) bool { return r.Model != report.NoModel })
	noneInConfig := strings.EqualFold(s.Config.Model.Name, report.NoModel)
	choice, err := s.ChooseModel(app.Choices{}, false)
	if err != nil {
		return nil, err
	}
	// A push from a program that lacks the key must not pass on the rules alone.
	if choice.Client == nil && byModel && !noneInConfig {
		return nil, errors.New("a model read this branch before, and git's environment has no key or model")
	}
	job := app.Job{Target: target}
	if s.Config.Budget.MaxSpend == nil { // There is no cap, and a hook cannot ask a question.
		job.Admit = func(plan *report.Report) error {
			if cost := app.Costly(plan, s.Config); cost != "" {
				return fmt.Errorf("%s That is over budget.confirm_above; set budget.max_spend to let a push spend more", cost)
			}
			return nil
		}
	}
	return s.Review(ctx, job)
}
