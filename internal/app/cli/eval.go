package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/eval"
)

type evalFlags struct {
	eval.Runner
	sources, against, record, replay string
	fromHistory                      int
	save                             string
	cases                            []string
}

func (c *cli) evalCommand() *cobra.Command {
	var f evalFlags
	cmd := c.command(&cobra.Command{
		Use: "eval [CASES]", Short: "Score reviews against labelled cases: by default, the starter set",
		Args: cobra.MaximumNArgs(1),
		Example: `  lensgate eval --record calls
  lensgate eval --against other.yml
  lensgate eval --from-history 30 --save cases.yml
  lensgate eval cases.yml --exchange prompts`,
		PreRunE: func(cmd *cobra.Command, args []string) error {
			c.place.AllowNoRepository = f.fromHistory == 0
			return f.check(cmd, args)
		},
	}, textOrJSON, func(ctx context.Context, w *app.Workspace, args []string) error {
		if f.save != "" {
			return c.saveCases(ctx, w, f)
		}
		return c.eval(ctx, w, f, args)
	})
	flags := cmd.Flags()
	addBulkFlags(flags, &f.Choices)
	flags.StringVar(&f.Execution, "execution", "", "run the lenses in `WAY`, as review does")
	flags.IntVar(&f.fromHistory, "from-history", 0, "draw `N` cases from this repository's history, labelled by later fixes")
	flags.StringVar(&f.save, "save", "", "only write the cases of --from-history to `FILE`; needs no key")
	flags.StringArrayVar(&f.cases, "case", nil, "run only the case `NAME`; may be repeated")
	flags.StringVar(&f.Judge, "judge", "", "have the model `NAME` match findings to labels, in place of their locations")
	flags.StringVar(&f.against, "against", "", "score the config in `FILE` too, laid over the present one, and compare")
	flags.StringVar(&f.sources, "sources", ".",
		"where a public set's code is: `DIR`/OWNER/NAME, a clone or a folder of NUMBER.diff files")
	flags.StringVar(&f.record, "record", "", "keep every call in `DIR`")
	flags.StringVar(&f.replay, "replay", "", "answer every call from `DIR`; needs no key")
	flags.StringVar(&f.Exchange, "exchange", "",
		"write each prompt to `DIR`, and take its answer from a file there; needs no key")
	cmd.MarkFlagsMutuallyExclusive("record", "replay", "exchange", "save")
	cmd.MarkFlagsMutuallyExclusive("exchange", "max-spend")
	cmd.MarkFlagsMutuallyExclusive("save", "case")
	return cmd
}

func (f *evalFlags) check(cmd *cobra.Command, args []string) error {
	const most = 5000
	// An empty name, as from a variable that is not set, must not lead to calls that are paid for.
	for _, name := range []string{"save", "exchange", "replay"} {
		if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s: the name is empty", name)
		}
	}
	fromHistory := cmd.Flag("from-history").Changed
	switch {
	case fromHistory && (f.fromHistory < 1 || f.fromHistory > most):
		return fmt.Errorf("--from-history: want a number from 1 to %d", most)
	case fromHistory && len(args) > 0:
		return fmt.Errorf("pass either %s or --from-history; to write the cases to a file, use --save", args[0])
	case !fromHistory && f.save != "":
		return errors.New("--save writes the cases of --from-history N; add that")
	}
	return nil
}

func (c *cli) saveCases(ctx context.Context, w *app.Workspace, f evalFlags) error {
	draft, err := eval.FromHistory(ctx, w.Repo, f.fromHistory)
	if err != nil {
		return err
	}
	if err := draft.Save(w.Path(f.save)); err != nil {
		return fmt.Errorf("--save: %w", err)
	}
	return c.result(draft, draft.String())
}

func (c *cli) loadCases(ctx context.Context, w *app.Workspace, f evalFlags, args []string) (*eval.Set, error) {
	switch {
	case len(args) > 0:
		return eval.Load(w.Path(args[0]), w.Path(f.sources), c.env)
	case f.fromHistory == 0:
		return eval.Starter()
	}
	draft, err := eval.FromHistory(ctx, w.Repo, f.fromHistory)
	if err != nil {
		return nil, err
	}
	return draft.Set(c.env)
}

func (c *cli) eval(ctx context.Context, w *app.Workspace, f evalFlags, args []string) error {
	set, err := c.loadCases(ctx, w, f, args)
	if err != nil {
		return err
	}
	if err := set.Keep(f.cases); err != nil {
		return fmt.Errorf("--case: %w", err)
	}
	engines, configs := []*app.Engine{w.TrialEngine(w.Config)}, []eval.Config{{Name: "the present config"}}
	if f.against != "" {
		other, err := c.otherEngine(w, f.against)
		if err != nil {
			return err
		}
		engines = append(engines, other)
		configs = append(configs, eval.Config{Name: f.against})
	}
	if err := c.chooseAnswers(w, &f); err != nil {
		return err
	}
	f.Progress = func(done int, o eval.Outcome) { c.tell("[%d/%d] %s: %s", done, len(set.Cases), o.Case, o.Summary()) }
	for i, e := range engines {
		configs[i].Outcomes, err = f.Run(ctx, e, set)
		if err != nil {
			return err
		}
	}
	result := f.Score(set, configs)
	if result.Scored < result.Cases {
		c.exit = app.ExitIncomplete
	}
	return c.result(result, result.String())
}

// chooseAnswers settles where the answers come from: files, a recording, or a model under a spend cap.
func (c *cli) chooseAnswers(w *app.Workspace, f *evalFlags) (err error) {
	switch {
	case f.Exchange != "":
		f.Exchange = w.Path(f.Exchange)
		if err := os.MkdirAll(f.Exchange, 0o777); err != nil {
			return fmt.Errorf("--exchange: %w", err)
		}
		return nil
	case f.replay != "":
		f.Recorder = eval.Recorder{Dir: w.Path(f.replay), Replay: true}
		if _, err := os.Stat(f.Recorder.Dir); err != nil {
			return fmt.Errorf("--replay: %w; make a recording with --record", err)
		}
		return nil
	case f.record != "":
		f.Recorder = eval.Recorder{Dir: w.Path(f.record)}
	}
	f.Left, err = c.totalCap(w, f.Choices)
	return err
}

// otherEngine lays a config over the present one. A model that it names wins over the environment's.
func (c *cli) otherEngine(w *app.Workspace, name string) (*app.Engine, error) {
	file, err := c.readNamedFile(w, name)
	if err != nil {
		return nil, fmt.Errorf("--against: %w", err)
	}
	file.Own = true
	settings, err := w.ConfigWith(file)
	if err != nil {
		return nil, err
	}
	e := w.TrialEngine(settings)
	if settings.Model.Name != w.Config.Model.Name {
		e.Env = append(append(app.Env{}, e.Env...), "LENSGATE_MODEL=")
	}
	return e, nil
}
