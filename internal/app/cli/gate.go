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
func (c *cli) resolveProposal(ctx context.Context, w *app.Workspace, span string) (s proposal, err error) {
	if span != "" {
		if s.target, c.branch, err = w.Range(ctx, span); err == nil {
			s.head = app.Head{Source: s.target.Source.(*git.Source), Flags: "--range " + span}
		}
	} else if s.head, err = w.Head(ctx, cmp.Or(c.branch, w.Branch(ctx))); err == nil {
		s.target = w.Target(s.head.Source)
	}
	if err != nil {
		return s, err
	}
	s.Engine = c.engine(ctx, w)
	s.Ways.Review = "lensgate review " + s.head.Flags
	if c.branch != w.Branch(ctx) { // Without --change, a command is about the branch that is checked out.
		change := " --change " + c.branch
		s.Ways.Waive = "lensgate waive ID --reason TEXT" + change
		s.Ways.Allow = "lensgate gate --allow-review-issues --reason TEXT" + change
		s.Ways.Answer = "lensgate answer TEXT" + change
	}
	state, err := s.Journal.Load(ctx)
	if err != nil {
		return s, err
	}
	if s.mode = s.Mode(state); s.mode == gate.Separate && span == "" && !s.head.Guessed && c.branch == w.Branch(ctx) {
		s.Ways.Review = "lensgate done"
	}
	return s, nil
}

// decision asks the gate, with stored answers where they cover the content. It does without them while
// the work that was last reviewed waits to be committed, so that its review stays the latest.
func (s proposal) decision(ctx context.Context, w *app.Workspace) (app.Decision, error) {
	state, err := s.Journal.Load(ctx)
	if err != nil {
		return app.Decision{}, err
	}
	if last := state.Latest(); last != nil && last.Change.Head == "" && !last.Change.Aside {
		reviewed, found, _ := reviewedNow(ctx, w, s.Engine, last) // The gate meets any error too.
		if found && reviewed.Kind != git.KindRange {
			judgement, err := s.Judge(ctx, s.target)
			return app.Decision{Judgement: judgement}, err
		}
	}
	return s.Decide(ctx, s.target)
}

// gateResult has the same "gate" as a report.
type gateResult struct {
	Branch string      `json:"branch"`
	Mode   gate.Mode   `json:"mode"`
	Gate   report.Gate `json:"gate"`
}

func (c *cli) gateCommand() *cobra.Command {
	var span, reason string
	var allow bool
	cmd := c.changeCommand(&cobra.Command{
		Use: "gate", Short: "Say whether the change may be accepted now", Args: cobra.NoArgs,
		PreRunE: func(cmd *cobra.Command, _ []string) error { return refuseEmpty(cmd.Flags()) },
	}, textOrJSON, func(ctx context.Context, w *app.Workspace, _ []string) error {
		if reason != "" && !allow {
			return errors.New("--reason goes with --allow-review-issues")
		}
		s, err := c.resolveProposal(ctx, w, span)
		if err != nil {
			return err
		}
		decision, err := s.decision(ctx, w)
		g := decision.Gate
		if err == nil && allow && g.Decision == report.Hold {
			if err = s.Allow(ctx, s.target, w.User(ctx), cmp.Or(reason, "no reason given")); err == nil {
				g, err = s.Gate(ctx, s.target)
			}
		}
		if err != nil {
			return err
		}
		c.decide(g)
		if g.Decision == report.Pass && span == "" && s.head.Head != "" && c.atWork(ctx, w, s) && w.HasUncommittedWork(ctx) {
			g.Notes = append(g.Notes, "uncommitted work is no part of this decision; to have it read: lensgate review --work")
		}
		what := "its uncommitted work"
		if s.head.Head != "" {
			what = fmt.Sprintf("%.7s...%.7s", s.head.Base, s.head.Head)
		}
		return c.result(gateResult{c.branch, s.mode, g}, sentence("Change: %s, %s, mode %s", c.branch, what, config.ModeName(s.mode))+render.Gate(g, c.colour()))
	})
	flags := cmd.Flags()
	flags.StringVar(&span, "range", "", "answer for `BASE...HEAD` (default: the branch since it left its base)")
	flags.BoolVar(&allow, "allow-review-issues", false, "accept this content as it stands, and record that you did")
	flags.StringVar(&reason, "reason", "", "the `TEXT` recorded with --allow-review-issues")
	cmd.MarkFlagsMutuallyExclusive("range", "change")
	return cmd
}
