package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/app/learn"
	"github.com/lensgate/lensgate/internal/state/journal"
)

func (c *cli) learnCommand() *cobra.Command {
	var f inventoryFlags
	var o learn.Options
	cmd := c.command(&cobra.Command{
		Use: "learn", Short: "Propose house rules from repeated waivers, disputes and answers, as a patch", Args: cobra.NoArgs,
		Example: "  lensgate learn > rules.patch\n  lensgate backtest --against rules.patch\n  git apply rules.patch",
	}, textOrJSON, func(ctx context.Context, w *app.Workspace, _ []string) error {
		if o.Min < 1 {
			return errors.New("--min: want 1 or more")
		}
		inventory, err := c.inventory(ctx, w, f)
		if err != nil {
			return err
		}
		var others []string
		if f.repository == "" {
			others = keepChanges(inventory, w.Owns)
		}
		o.Since = f.since
		result, err := learn.Run(w, inventory.Changes, o)
		if err != nil {
			return err
		}
		result.Unreadable = append([]journal.Unreadable{}, inventory.Unreadable...)
		if len(others) > 0 {
			note := "left out the changes of " + strings.Join(others, ", ") + "; --repository names one to learn from"
			result.Notes = append(result.Notes, note)
		}
		return c.result(result, result.String())
	})
	flags := cmd.Flags()
	f.add(flags, "this one")
	flags.IntVar(&o.Min, "min", 2, "propose a rule after `N` like decisions")
	flags.Func("to", "patch `WHAT`: REVIEW.md (the default) or config", func(text string) (err error) {
		o.To, err = config.OneOf("target", text, []learn.Target{learn.ToRules, learn.ToConfig})
		return err
	})
	return cmd
}
