package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

// A proposal is a change as it is put forward for acceptance.
type proposal struct {
	*app.Engine
	head   app.Head
	target app.Target
	mode   gate.Mode
}

// resolveProposal finds the change that a command is about: span, or else its head.
func (c *cli) resolveProposal(ctx context.Context, w *app.Workspace, rangeSpec string) (p proposal, err error) {
	if rangeSpec != "" {
		p.target, c.branch, err = w.Range(ctx, rangeSpec)
		if err != nil {
			return p, err
		}
		p.head = app.Head{Source: p.target.Source.(*git.Source), Flags: "--range " + rangeSpec}
	} else {
		p.head, err = w.Head(ctx, cmp.Or(c.branch, w.Branch(ctx)))
		if err != nil {
			return p, err
		}
		p.target = w.Target(p.head.Source)
	}
	p.Engine = c.engine(ctx, w)
	p.Commands.Review = "lensgate review " + p.head.Flags
	if c.branch != w.Branch(ctx) { // Without --change, a command is about the branch that is checked out.
		change := " --change " + c.branch
		p.Commands.Waive = "lensgate waive ID --reason TEXT" + change
		p.Commands.Allow = "lensgate gate --allow-review-issues --reason TEXT" + change
		p.Commands.Answer = "lensgate answer TEXT" + change
	}
	state, err := p.Journal.Load(ctx)
	if err != nil {
		return p, err
	}
	p.mode = p.Mode(state)
	if p.mode == gate.Separate && rangeSpec == "" && !p.head.Guessed && c.branch == w.Branch(ctx) {
		p.Commands.Review = "lensgate done"
	}
	return p, nil
}

// decision asks the gate, with stored answers where they cover the content. It does without them while
// the work that was last reviewed waits to be committed, so that its review stays the latest.
func (p proposal) decision(ctx context.Context, w *app.Workspace) (app.Decision, error) {
	state, err := p.Journal.Load(ctx)
	if err != nil {
		return app.Decision{}, err
	}
	if last := state.Latest(); last != nil && last.Change.Head == "" && !last.Change.Aside {
		reviewed, found, _ := reviewedNow(ctx, w, p.Engine, last) // The gate meets any error too.
		if found && reviewed.Kind != git.KindRange {
			judgement, err := p.Judge(ctx, p.target)
			return app.Decision{Judgement: judgement}, err
		}
	}
	return p.Decide(ctx, p.target)
}

// gateResult has the same "gate" as a report.
type gateResult struct {
	Branch string      `json:"branch"`
	Mode   gate.Mode   `json:"mode"`
	Gate   report.Gate `json:"gate"`
}

func (c *cli) gateCommand() *cobra.Command {
	var rangeSpec, reason string
	var allow bool
	cmd := c.changeCommand(&cobra.Command{
		Use: "gate", Short: "Say whether the change may be accepted now", Args: cobra.NoArgs,
		PreRunE: func(cmd *cobra.Command, _ []string) error { return refuseEmpty(cmd.Flags()) },
	}, textOrJSON, func(ctx context.Context, w *app.Workspace, _ []string) error {
		if reason != "" && !allow {
			return errors.New("--reason goes with --allow-review-issues")
		}
		p, err := c.resolveProposal(ctx, w, rangeSpec)
		if err != nil {
			return err
		}
		decision, err := p.decision(ctx, w)
		g := decision.Gate
		if err == nil && allow && g.Decision == report.Hold {
			err = p.Allow(ctx, p.target, w.User(ctx), cmp.Or(reason, "no reason given"))
			if err == nil {
				g, err = p.Gate(ctx, p.target)
			}
		}
		if err != nil {
			return err
		}
		c.setExitCode(g)
		commitsPass := g.Decision == report.Pass && rangeSpec == "" && p.head.Head != ""
		if commitsPass && c.isCheckedOut(ctx, w, p) && w.HasUncommittedWork(ctx) {
			g.Notes = append(g.Notes, "uncommitted work is no part of this decision; to have it read: lensgate review --work")
		}
		what := "its uncommitted work"
		if p.head.Head != "" {
			what = fmt.Sprintf("%.7s...%.7s", p.head.Base, p.head.Head)
		}
		heading := sentence("Change: %s, %s, mode %s", c.branch, what, config.ModeName(p.mode))
		return c.result(gateResult{c.branch, p.mode, g}, heading+render.Gate(g, c.colour()))
	})
	flags := cmd.Flags()
	flags.StringVar(&rangeSpec, "range", "", "answer for `BASE...HEAD` (default: the branch since it left its base)")
	flags.BoolVar(&allow, "allow-review-issues", false, "accept this content as it stands, and record that you did")
	flags.StringVar(&reason, "reason", "", "the `TEXT` recorded with --allow-review-issues")
	cmd.MarkFlagsMutuallyExclusive("range", "change")
	return cmd
}
