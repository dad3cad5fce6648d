// Package cli is the terminal door: flags in, text and an exit code out.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/config"
	"github.com/lensgate/lensgate/internal/journal"
	"github.com/lensgate/lensgate/internal/render"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// The exit codes.
const (
	exitPass       = 0
	exitHeld       = 1
	exitRefused    = 2
	exitIncomplete = 3
	exitBusy       = 4
)

// cli is one run of the program.
type cli struct {
	args           []string
	env            app.Env
	stdin          io.Reader
	stdout, stderr io.Writer

	place  app.Place
	format string
	branch string // --change
	exit   int
}

// Main runs the program as the process that it is in, and returns its exit code.
func Main() int {
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		<-signals
		signal.Stop(signals) // a second one ends the process at once
		cancel(errInterrupted)
	}()
	return Run(ctx, os.Args[1:], os.Environ(), os.Stdin, os.Stdout, os.Stderr)
}

var errInterrupted = errors.New("interrupted")

// Run runs one command, and returns its exit code.
func Run(ctx context.Context, args, env []string, stdin io.Reader, stdout, stderr io.Writer) int {
	c := &cli{args: args, env: env, stdin: stdin, stdout: stdout, stderr: stderr}
	root := &cobra.Command{
		Use:   "lensgate",
		Short: "Review a change through model lenses, inside a budget, and gate it",
		Long: `lensgate reviews a change through model lenses, inside a budget, and gates it.

Exit codes: 0 passes; 1 held by findings or a question; 2 bad usage or refused before
any call; 3 held for want of a whole, current review; 4 busy.`,
		SilenceUsage: true, SilenceErrors: true,
	}
	root.SetArgs(append([]string{}, args...)) // never nil, or cobra reads the process's own
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help (put -- before a path that starts with a dash)", err, cmd.CommandPath())
	})
	flags := root.PersistentFlags()
	flags.StringVarP(&c.place.Dir, "directory", "C", ".", "run as if started in `DIR`")
	flags.StringVar(&c.place.ConfigFile, "config", "", "your own config `FILE` (default ~/.config/lensgate/config.yml)")
	flags.StringVar(&c.place.Store, "store", "", "keep reports and decisions in `DIR` (default lensgate/ in git's directory)")
	root.AddCommand(
		c.reviewCommand(), c.showCommand(), c.historyCommand(), c.waitCommand(), c.stopCommand(),
		c.gateCommand(), c.waiveCommand(), c.answerCommand(), c.modeCommand(), c.closeCommand(),
		c.doneCommand(), c.unparkCommand(), c.prePushCommand(),
		c.initCommand(), c.doctorCommand(), c.versionCommand(),
	)

	err := root.ExecuteContext(ctx)
	if err == nil {
		return c.exit
	}
	for line := range strings.Lines("lensgate: " + strings.TrimSpace(err.Error())) {
		c.tell("%s", strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "  ")) // cobra's suggestions take several lines
	}
	switch {
	case errors.Is(err, journal.ErrBusy):
		return exitBusy
	case errors.Is(err, errInterrupted), c.exit == exitIncomplete:
		return exitIncomplete
	}
	return exitRefused
}

// action is the body of a command that works in a repository.
type action func(ctx context.Context, w *app.Workspace, args []string) error

// command gives cmd a --format flag, and runs do in the open workspace.
func (c *cli) command(cmd *cobra.Command, formats []string, do action) *cobra.Command {
	return c.plainCommand(cmd, formats, func(ctx context.Context, args []string) error {
		w, err := app.Open(ctx, c.place, c.env)
		if err != nil {
			return err
		}
		defer w.Close()
		return do(ctx, w, args)
	})
}

var textOrJSON = []string{"text", "json"}

func (c *cli) plainCommand(cmd *cobra.Command, formats []string, do func(context.Context, []string) error) *cobra.Command {
	cmd.Flags().StringVar(&c.format, "format", "text", fmt.Sprintf("output `FORMAT`, one of %v", formats))
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if c.format, err = config.OneOf("format", c.format, formats); err != nil {
			return fmt.Errorf("--format: %w", err)
		}
		return do(cmd.Context(), args)
	}
	return cmd
}

// changeCommand is a command about one change: the checked-out one, or --change.
func (c *cli) changeCommand(cmd *cobra.Command, formats []string, do action) *cobra.Command {
	cmd.Flags().StringVar(&c.branch, "change", "", "the `BRANCH` whose change is meant (default: the one checked out)")
	return c.command(cmd, formats, do)
}

// engine returns the engine of the change that the command is about.
func (c *cli) engine(ctx context.Context, w *app.Workspace) *app.Engine {
	if c.branch == "" {
		c.branch = w.Branch(ctx)
	}
	e := w.Engine(c.branch)
	e.Progress = c.progress
	return e
}

func (c *cli) progress(e pipeline.Event) {
	switch {
	case e.Stage != 0:
		c.tell("[%d/%d] %s", e.Stage, pipeline.GenerateReport, e.Stage)
	case e.Warning != "":
		c.tell("warning: %s", e.Warning)
	default:
		c.tell("      %s", e.Detail)
	}
}

// tell writes one line to stderr.
func (c *cli) tell(format string, args ...any) {
	_, _ = fmt.Fprintln(c.stderr, render.Inert(fmt.Sprintf(format, args...)))
}

// result prints a command's result: value as JSON, or else text, which must be inert.
func (c *cli) result(value any, text string) error {
	if c.format == "json" {
		return render.JSON(c.stdout, value)
	}
	_, err := io.WriteString(c.stdout, text)
	return err
}

// sentence formats one inert line of a result.
func sentence(format string, args ...any) string {
	return render.Inert(fmt.Sprintf(format, args...)) + "\n"
}

// decide is the one place where a decision becomes an exit code.
func (c *cli) decide(g report.Gate) {
	switch {
	case g.Decision == report.Pass:
		c.exit = max(c.exit, exitPass)
	case g.Incomplete:
		c.exit = exitIncomplete
	default:
		c.exit = max(c.exit, exitHeld)
	}
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (c *cli) colour() bool {
	return isTerminal(c.stdout) && c.env.Get("NO_COLOR") == "" && c.env.Get("TERM") != "dumb"
}
