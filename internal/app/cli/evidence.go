package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/backtest"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/app/eval"
	"github.com/lensgate/lensgate/internal/ui/render"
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
	var output string
	cmd := c.command(&cobra.Command{
		Use: "backtest", Short: "Replay merged changes, to see what the gate would have done and cost", Args: cobra.NoArgs,
		Example: "  lensgate backtest --dry-run\n  lensgate backtest --last 100 --max-spend 20",
	}, textOrJSON, func(ctx context.Context, w *app.Workspace, _ []string) error {
		if o.Last < 1 || o.Last > most {
			return fmt.Errorf("--last: want a number from 1 to %d", most)
		}
		if !o.DryRun {
			total, err := c.totalCap(w, o.Choices)
			if err != nil {
				return err
			}
			o.MaxSpend = total
		}
		o.Progress = func(done, of int, change *backtest.Change) {
			c.tell("[%d/%d] %.8s %s%s  %.60s", done, of, change.Commit, change.Outcome, map[bool]string{true: " (as before)"}[change.Resumed], change.Subject)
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
	flags.StringVar(&output, "html", "", "write the page to `FILE` (default lensgate-backtest.html in git's directory)")
	return cmd
}

type evalFlags struct {
	eval.Runner
	sources, against, record, replay string
}

func (c *cli) evalCommand() *cobra.Command {
	var f evalFlags
	cmd := c.command(&cobra.Command{
		Use: "eval [CASES]", Short: "Score reviews against labelled cases: by default, the starter set", Args: cobra.MaximumNArgs(1),
		Example: "  lensgate eval --record calls\n  lensgate eval --against other.yml",
		PreRun:  func(*cobra.Command, []string) { c.place.Loose = true },
	}, textOrJSON, func(ctx context.Context, w *app.Workspace, args []string) error { return c.eval(ctx, w, f, args) })
	flags := cmd.Flags()
	addBulkFlags(flags, &f.Choices)
	flags.StringVar(&f.Judge, "judge", "", "have the model `NAME` match findings to labels, in place of their locations")
	flags.StringVar(&f.against, "against", "", "score the config in `FILE` too, laid over the present one, and compare")
	flags.StringVar(&f.sources, "sources", ".", "where a public set's code is: `DIR`/OWNER/NAME, a clone or a folder of NUMBER.diff files")
	flags.StringVar(&f.record, "record", "", "keep every call in `DIR`")
	flags.StringVar(&f.replay, "replay", "", "answer every call from `DIR`; needs no key")
	cmd.MarkFlagsMutuallyExclusive("record", "replay")
	return cmd
}

func (c *cli) eval(ctx context.Context, w *app.Workspace, f evalFlags, args []string) error {
	set, err := eval.Starter()
	if len(args) > 0 {
		set, err = eval.Load(w.Path(args[0]), w.Path(f.sources), c.env)
	}
	if err != nil {
		return err
	}
	engines, configs := []*app.Engine{w.Bare(w.Config)}, []eval.Config{{Name: "the present config"}}
	if f.against != "" {
		other, err := c.otherEngine(w, f.against)
		if err != nil {
			return err
		}
		engines, configs = append(engines, other), append(configs, eval.Config{Name: f.against})
	}
	if dir := f.record + f.replay; dir != "" {
		f.Tape = eval.Tape{Dir: w.Path(dir), Replay: f.replay != ""}
	}
	if _, err := os.Stat(f.Tape.Dir); err != nil && f.Tape.Replay {
		return fmt.Errorf("--replay: %w; make a recording with --record", err)
	}
	if !f.Tape.Replay {
		f.Left, err = c.totalCap(w, f.Choices)
		if err != nil {
			return err
		}
	}
	f.Progress = func(done int, o eval.Outcome) {
		c.tell("[%d/%d] %s: %s", done, len(set.Cases), o.Case, cmp.Or(o.Unscored, render.Plural(len(o.Findings), "finding")+map[bool]string{true: ", and the review failed"}[o.Failed]))
	}
	for i, e := range engines {
		if configs[i].Outcomes, err = f.Run(ctx, e, set); err != nil {
			return err
		}
	}
	result := f.Score(set, configs)
	if result.Scored < result.Cases {
		c.exit = app.ExitIncomplete
	}
	return c.result(result, result.String())
}

// otherEngine lays a config over the present one. A model that it names wins over the environment's.
func (c *cli) otherEngine(w *app.Workspace, name string) (*app.Engine, error) {
	file, err := c.typedFile(w, name)
	if file.Own = true; err != nil {
		return nil, fmt.Errorf("--against: %w", err)
	}
	settings, err := w.ConfigWith(file)
	if err != nil {
		return nil, err
	}
	e := w.Bare(settings)
	if settings.Model.Name != w.Config.Model.Name {
		e.Env = append(append(app.Env{}, e.Env...), "LENSGATE_MODEL=")
	}
	return e, nil
}
