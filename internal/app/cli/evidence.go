package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/backtest"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/report"
)

// usualTotal caps a command that makes many reviews, where a price is known and no cap is given.
const usualTotal = 10.0

func addBulkFlags(flags *pflag.FlagSet, choices *app.Choices) {
	flags.StringVar(&choices.Model, "model", "", "use the model `NAME`; none runs only the built-in rules")
	flags.StringVar(&choices.Effort, "effort", "", "reasoning effort `LEVEL`")
	addLensFlags(flags, choices)
	flags.Func("max-spend", fmt.Sprintf("spend at most `USD` in all (default %.0f)", usualTotal), func(s string) (err error) {
		choices.MaxSpend, err = config.Dollars(s)
		return err
	})
}

// totalCap returns the cap for all of a command's reviews, or nil if none can apply.
func (c *cli) totalCap(w *app.Workspace, choices app.Choices) (*float64, error) {
	e := w.Engine("-")
	main, err := e.ChooseModel(choices, true)
	if err != nil {
		return nil, err
	}
	if main.Info.Name == report.NoModel {
		return choices.MaxSpend, nil
	}
	for _, model := range unpricedModels(e, main, choices) {
		if choices.MaxSpend != nil {
			return nil, fmt.Errorf("a spend cap is set, but the price of %s is not known; "+
				"set %[2]s.input_price and %[2]s.output_price (0 for a free model)", model.Info.Name, model.Section)
		}
		c.tell("warning: the price of %s is not known, so no spend cap applies to it", model.Info.Name)
	}
	if choices.MaxSpend != nil || main.Info.Price == nil {
		return choices.MaxSpend, nil
	}
	total := usualTotal
	c.tell("This spends at most $%.2f in all; --max-spend sets another cap.", total)
	return &total, nil
}

// unpricedModels returns the models that a review may call and that have no known price.
func unpricedModels(e *app.Engine, main app.ModelChoice, choices app.Choices) []app.ModelChoice {
	others, _ := e.OtherModels(main) // the first review reports the error, before any call
	if choices.Model != "" {
		// The flag overrides the models of single lenses.
		others = slices.DeleteFunc(others, func(m app.ModelChoice) bool { return m.Info.Name != e.Config.Model.Fallback })
	}
	return slices.DeleteFunc(append(others, main), func(m app.ModelChoice) bool { return m.Info.Price != nil })
}

func (c *cli) backtestCommand() *cobra.Command {
	const most = 5000
	var o backtest.Options
	var output, against string
	cmd := c.command(&cobra.Command{
		Use: "backtest", Short: "Replay merged changes, to see what the gate would have done and cost", Args: cobra.NoArgs,
		Example: "  lensgate backtest --dry-run\n  lensgate backtest --last 100 --max-spend 20\n  lensgate backtest --against other.yml",
	}, textOrJSON, func(ctx context.Context, w *app.Workspace, _ []string) error {
		if o.Last < 1 || o.Last > most {
			return fmt.Errorf("--last: want a number from 1 to %d", most)
		}
		var err error
		if against != "" {
			o.Against, err = c.proposal(w, against)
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
			c.tell("[%d/%d] %.8s %s%s  %.60s", done, of, change.Commit, change.Label(), map[bool]string{true: " (as before)"}[change.Resumed], change.Subject)
		}
		result, err := backtest.Run(ctx, w, o)
		if err != nil {
			return err
		}
		var page bytes.Buffer
		result.Page = w.Path(cmp.Or(output, w.Repo.CommonDir+"/lensgate-backtest.html"))
		if err = errors.Join(result.WritePage(&page), os.WriteFile(result.Page, page.Bytes(), 0o666)); err != nil {
			result.Page = "not written"
		}
		return errors.Join(c.result(result, result.String()), err)
	})
	flags := cmd.Flags()
	addBulkFlags(flags, &o.Choices)
	flags.IntVarP(&o.Last, "last", "n", 50, "replay the last `N` changes")
	flags.StringVar(&o.Branch, "branch", "", "the `BRANCH` that they were merged into (default: the main one)")
	flags.BoolVar(&o.DryRun, "dry-run", false, "forecast the monthly bill; needs no key, and makes no call")
	flags.Func("against", "show what `FILE` would have changed: a config laid over the present one, or a patch from lensgate learn",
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

func (c *cli) proposal(w *app.Workspace, name string) (*backtest.Proposal, error) {
	file, err := c.typedFile(w, name)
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
