package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/process"
	"github.com/lensgate/lensgate/report"
)

const (
	detachedFlag = "detached"
	// startedMark is how a detached review tells its parent that it is under way.
	startedMark = "\x00started "
)

// detach runs this same command again, out of the terminal's reach. It stays until the child
// has the lease and a plan, so that a busy change or a refused review is reported at once.
func (c *cli) detach(ctx context.Context, w *app.Workspace, f reviewFlags, paths []string) error {
	if ask := c.confirm(ctx, w, f.yes || f.patch == "-"); ask != nil {
		if err := c.askFirst(ctx, w, f, paths, ask); err != nil {
			return err
		}
	}
	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("--no-wait: %w", err)
	}
	end := slices.Index(c.args, "--")
	if end < 0 {
		end = len(c.args)
	}
	child := exec.Command(self, slices.Insert(slices.Clone(c.args), end, "--"+detachedFlag)...)
	child.Env = c.env
	// Hiding the file's type makes exec use a pipe. Given the file itself, the child would hold it open.
	child.Stderr = struct{ io.Writer }{c.stderr}
	if f.patch == "-" {
		child.Stdin = c.stdin
	}
	process.Detach(child)
	out, err := child.StdoutPipe()
	if err == nil {
		err = child.Start()
	}
	if err != nil {
		return fmt.Errorf("--no-wait: %w", err)
	}

	output := bufio.NewReader(out)
	first, _ := output.ReadString('\n')
	if id, started := strings.CutPrefix(strings.TrimSpace(first), startedMark); started {
		text := sentence("Review %s has started. Pick it up with: lensgate wait %s", id, id)
		return c.result(map[string]string{"id": id, "status": "running"}, text)
	}
	_, err = io.Copy(c.stdout, io.MultiReader(strings.NewReader(first), output))
	_ = child.Wait()
	c.exit = child.ProcessState.ExitCode()
	if c.exit < 0 {
		c.exit = app.ExitIncomplete
	}
	return err
}

// askFirst plans the review here, where there is a terminal to ask at.
func (c *cli) askFirst(
	ctx context.Context, w *app.Workspace, f reviewFlags, paths []string, ask func(*report.Report) error,
) error {
	job, err := c.job(ctx, w, f, paths)
	if err != nil {
		return err
	}
	e := c.engine(ctx, w)
	e.Progress = nil
	if choice, err := e.ChooseModel(job.Choices, false); err != nil || choice.Client == nil {
		return err
	}
	plan, err := e.Plan(ctx, job)
	if errors.Is(err, app.ErrNothing) {
		return nil
	} else if err != nil {
		return err
	}
	return ask(plan.Report())
}

// releaseParent releases the parent of a detached review. Its pipes close with it, so
// nothing more may be written to them.
func (c *cli) releaseParent(plan *report.Report) error {
	_, err := io.WriteString(c.stdout, startedMark+plan.ID+"\n")
	c.stdout, c.stderr = io.Discard, io.Discard
	return err
}

func (c *cli) waitCommand() *cobra.Command {
	return c.changeCommand(&cobra.Command{
		Use: "wait [ID]", Short: "Wait for a running review, and print its report", Args: cobra.MaximumNArgs(1),
	}, reportFormats, func(ctx context.Context, w *app.Workspace, args []string) error {
		id := strings.Join(args, "")
		e := c.engine(ctx, w)
		if id != "" {
			j, _, err := findChangeOf(ctx, w, id)
			if err != nil {
				return err
			}
			if j != nil {
				e.Journal = j
			}
		}
		state, err := e.Wait(ctx, id)
		if err != nil {
			return err
		}
		r := state.Latest()
		if id != "" {
			r, err = findReview(ctx, w, id)
		} else if r == nil {
			c.exit = app.ExitIncomplete
			err = fmt.Errorf("no review of %s has run or is running; start one with lensgate review", c.branch)
		}
		if err != nil {
			return err
		}
		return c.conclude(ctx, w, r, nil)
	})
}

func (c *cli) stopCommand() *cobra.Command {
	return c.changeCommand(&cobra.Command{
		Use: "stop", Short: "End the running review, keeping what it has found", Args: cobra.NoArgs,
	}, textOrJSON, func(ctx context.Context, w *app.Workspace, _ []string) error {
		id, err := c.engine(ctx, w).Stop(ctx, w.User(ctx))
		if err != nil {
			return err
		}
		text := sentence("Stopped %s. What it had found is kept: lensgate show", id)
		if id == "" {
			text = sentence("No review of %s is running.", c.branch)
		}
		return c.result(map[string]any{"stopped": id != "", "id": id}, text)
	})
}
