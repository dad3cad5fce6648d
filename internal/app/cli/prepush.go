package cli

import (
	"bufio"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/ui/desk"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

// byHook is how the history names the hook.
const byHook = "the hook"

func (c *cli) prePushCommand() *cobra.Command {
	var review bool
	cmd := c.command(&cobra.Command{
		Use: "pre-push [REMOTE URL]", Short: "Gate the branches that git is about to push (run by the hook)",
		Args: cobra.MaximumNArgs(2),
	}, []string{"text"}, func(ctx context.Context, w *app.Workspace, _ []string) error {
		lines := bufio.NewScanner(c.stdin)
		for lines.Scan() {
			// git gives: local ref, local commit, remote ref, remote commit.
			f := strings.Fields(lines.Text())
			if len(f) != 4 || !strings.HasPrefix(f[2], "refs/heads/") || strings.Trim(f[1], "0") == "" {
				continue // a tag or a deletion changes no branch's content
			}
			if err := c.gatePush(ctx, w, refUpdate{f[0], f[1], f[2], f[3]}, review); err != nil {
				return err
			}
		}
		return lines.Err()
	})
	cmd.Flags().BoolVar(&review, "review", false, "in mode on_request too, first review what no review has read")
	return cmd
}

// gatePush asks the gate about one pushed commit, after any review that it calls for.
func (c *cli) gatePush(ctx context.Context, w *app.Workspace, update refUpdate, review bool) error {
	p, err := c.resolvePush(ctx, w, update)
	if errors.Is(err, app.ErrMerged) {
		c.tell("lensgate: %s adds nothing to its base", update.ref)
		return nil
	} else if err != nil {
		return err
	}
	c.tellUnread(ctx, w, p.target)

	state, err := p.Journal.Load(ctx)
	if err == nil && state.Holder != nil {
		c.tell("lensgate: a review of %s is running; waiting for it", c.branch)
		state, err = p.Wait(ctx, "")
	}
	if err != nil {
		return err
	}
	decision, err := p.Decide(ctx, p.target)
	if err != nil {
		return err
	}
	switch {
	case decision.Reused != nil && !decision.WantsReview():
		// Stored answers have settled it.
	case p.mode == gate.Separate:
		r, err := p.Declare(ctx, app.Job{Target: p.target, By: byHook})
		if !errors.Is(err, app.ErrNothing) {
			return c.conclude(ctx, w, r, err)
		}
	case review:
		return c.reviewPush(ctx, w, p, state, decision.Judgement)
	case decision.WantsReview():
		c.tell("lensgate: to have each push review what is new: lensgate init --hook")
	}
	return c.printPushGate(decision.Gate)
}

func (c *cli) printPushGate(g report.Gate) error {
	c.setExitCode(g)
	return c.result(nil, sentence("lensgate: %s", c.branch)+render.Gate(g, c.colour()))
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
