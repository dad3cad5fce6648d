package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"

	"github.com/spf13/cobra"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/backtest"
)

func (c *cli) backtestCommand() *cobra.Command {
	const most = 5000
	var o backtest.Options
	var output, against string
	cmd := c.command(&cobra.Command{
		Use: "backtest", Short: "Replay merged changes, to see what the gate would have done and cost", Args: cobra.NoArgs,
		Example: `  lensgate backtest --dry-run
  lensgate backtest --last 100 --max-spend 20
  lensgate backtest --against other.yml`,
	}, textOrJSON, func(ctx context.Context, w *app.Workspace, _ []string) error {
		if o.Last < 1 || o.Last > most {
			return fmt.Errorf("--last: want a number from 1 to %d", most)
		}
		var err error
		if against != "" {
			o.Against, err = c.readProposal(w, against)
			if err != nil {
				return fmt.Errorf("--against: %w", err)
			}
		}
		if !o.DryRun {
			o.MaxSpend, err = c.backtestCap(w, o)
			if err != nil {
				return err
			}
		}
		o.Progress = func(done, of int, change *backtest.Change) {
			resumed := ""
			if change.Resumed {
				resumed = " (as before)"
			}
			c.tell("[%d/%d] %.8s %s%s  %.60s", done, of, change.Commit, change.Label(), resumed, change.Subject)
		}
		result, err := backtest.Run(ctx, w, o)
		if err != nil {
			return err
		}
		var page bytes.Buffer
		result.Page = w.Path(cmp.Or(output, w.Repo.CommonDir+"/lensgate-backtest.html"))
		renderErr := result.WritePage(&page)
		err = errors.Join(renderErr, os.WriteFile(result.Page, page.Bytes(), 0o666))
		if err != nil {
			result.Page = "not written"
		}
		return errors.Join(c.result(result, result.String()), err)
	})
	flags := cmd.Flags()
	addBulkFlags(flags, &o.Choices)
	flags.IntVarP(&o.Last, "last", "n", 50, "replay the last `N` changes")
	flags.StringVar(&o.Branch, "branch", "", "the `BRANCH` that they were merged into (default: the main one)")
	flags.BoolVar(&o.DryRun, "dry-run", false, "forecast the monthly bill; needs no key, and makes no call")
	flags.Func("against",
		"show what `FILE` would have changed: a config laid over the present one, or a patch from lensgate learn",
		func(name string) error {
			against = name
			if name == "" { // as from a variable that is not set
				return errors.New("the name is empty")
			}
			return nil
		})
	flags.StringVar(&output, "html", "", "write the page to `FILE` (default lensgate-backtest.html in git's directory)")
	return cmd
}

func (c *cli) readProposal(w *app.Workspace, name string) (*backtest.Proposal, error) {
	file, err := c.readNamedFile(w, name)
	if err != nil {
		return nil, err
	}
	return backtest.ReadProposal(w, file)
}

// backtestCap returns the one cap for the reviews under the present config and under a proposal, which may have other models.
func (c *cli) backtestCap(w *app.Workspace, o backtest.Options) (*float64, error) {
	total, err := c.totalCap(w, o.Choices)
	if err != nil || o.Against == nil {
		return total, err
	}
	other := o.Against.Workspace
	if reflect.DeepEqual(other.Config.Model, w.Config.Model) && reflect.DeepEqual(other.Config.Models, w.Config.Models) {
		return total, nil
	}
	otherTotal, err := c.totalCap(other, o.Choices)
	return cmp.Or(total, otherTotal), err
}
