// Package cli is the command line: flags in, text and an exit code out.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/app/process"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

// cli is one run of the program.
type cli struct {
	args           []string
	env            app.Env
	stdin          io.Reader
	stdout, stderr io.Writer

	place    app.Place
	format   string
	branch   string // --change
	pull     int    // --pull
	exit     int
	reviewed app.Target  // for the diff in an HTML report
	opened   []io.Closer // closed when the command ends
}

// Main runs the program as the process that it is in, and returns its exit code.
func Main() int {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == "" {
		process.LimitHeapGrowth()
	}
	return Run(process.Interruptible(), os.Args[1:], os.Environ(), os.Stdin, os.Stdout, os.Stderr)
}

// Run runs one command, and returns its exit code.
func Run(ctx context.Context, args, env []string, stdin io.Reader, stdout, stderr io.Writer) int {
	c := &cli{args: args, env: env, stdin: stdin, stdout: stdout, stderr: stderr}
	root := &cobra.Command{
		Use:   "lensgate",
		Short: "Review a change through model lenses, inside a budget, and gate it",
		Long: `lensgate reviews a change through model lenses, inside a budget, and gates it.
Start with: lensgate review --work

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
	flags.StringVar(&c.place.Store, "store", "",
		"keep reports and decisions in `DIR` or s3://BUCKET/PREFIX (default lensgate/ in git's directory)")
	c.addCommands(root)

	err := root.ExecuteContext(ctx)
	for _, file := range c.opened {
		_ = file.Close()
	}
	if err == nil {
		return c.exit
	}
	for line := range strings.Lines("lensgate: " + strings.TrimSpace(err.Error())) {
		c.tell("%s", strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "  ")) // cobra's suggestions take several lines
	}
	switch {
	case errors.Is(err, journal.ErrBusy):
		return app.ExitBusy
	case errors.Is(err, process.ErrInterrupted), c.exit == app.ExitIncomplete:
		return app.ExitIncomplete
	}
	return app.ExitRefused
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
		c.format, err = config.OneOf("format", c.format, formats)
		if err != nil {
			return fmt.Errorf("--format: %w", err)
		}
		return do(cmd.Context(), args)
	}
	return cmd
}

// changeCommand is a command about one change: the checked-out one, or --change.
func (c *cli) changeCommand(cmd *cobra.Command, formats []string, do action) *cobra.Command {
	cmd.Flags().StringVar(&c.branch, "change", "",
		"the `BRANCH` whose change is meant, or #NUMBER for a pull request (default: the one checked out)")
	return c.command(cmd, formats, do)
}

// engine returns the engine of the change that the command is about.
func (c *cli) engine(ctx context.Context, w *app.Workspace) *app.Engine {
	if c.branch == "" {
		c.branch = w.Branch(ctx)
	}
	e := w.Engine(c.branch)
	e.Progress = c.progress()
	return e
}

// tell writes one line to stderr.
func (c *cli) tell(format string, args ...any) {
	_, _ = fmt.Fprintln(c.stderr, render.Inert(fmt.Sprintf(format, args...)))
}

// result prints a command's result: value as JSON, or else text, which must have been through [render.Inert].
func (c *cli) result(value any, text string) error {
	if c.format == "json" {
		return render.JSON(c.stdout, value)
	}
	_, err := io.WriteString(c.stdout, text)
	return err
}

// sentence formats one line of a result, made safe for a terminal.
func sentence(format string, args ...any) string {
	return render.Inert(fmt.Sprintf(format, args...)) + "\n"
}

// setExitCode takes a decision's exit code, unless an earlier one was worse.
func (c *cli) setExitCode(g report.Gate) { c.exit = max(c.exit, app.ExitCode(g)) }

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (c *cli) colour() bool {
	return isTerminal(c.stdout) && c.env.Get("NO_COLOR") == "" && c.env.Get("TERM") != "dumb"
}
