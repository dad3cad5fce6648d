package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/ui/console"
	"github.com/lensgate/lensgate/internal/ui/desk"
)

func (c *cli) addPullFlag(cmd *cobra.Command) {
	cmd.Flags().IntVar(&c.pull, "pull", 0, "the pull request's `NUMBER` (default: that of the branch)")
}

// desk returns the reader's desk for the change that the command is about.
func (c *cli) desk(ctx context.Context, w *app.Workspace) *desk.Desk {
	c.branch = cmp.Or(c.branch, w.Branch(ctx))
	d := desk.Open(ctx, w, c.branch)
	d.Pull = c.pull
	return d
}

// openConsoleDesk returns the desk of the change that the flags name, or else of all of the work.
func (c *cli) openConsoleDesk(ctx context.Context, w *app.Workspace, f changeFlags) (*desk.Desk, error) {
	if f.rangeSpec == "" && f.patch == "" {
		d, first := c.desk(ctx, w), desk.AllWork
		if f.staged {
			first = desk.Staged
		}
		return d, d.OfferChoices(ctx, first, "")
	}
	target, err := c.target(ctx, w, f)
	if err != nil {
		return nil, err
	}
	d := c.desk(ctx, w)
	d.Resolve = func(ctx context.Context) (app.Target, error) {
		if f.patch != "" {
			return target, nil
		}
		now, branch, err := w.Range(ctx, f.rangeSpec)
		if err == nil && branch != d.Branch {
			err = fmt.Errorf("this console is for %s, and %s is checked out now; start it again", d.Branch, branch)
		}
		return now, err
	}
	return d, d.OfferChoices(ctx, "", cmp.Or(f.rangeSpec, "The patch"))
}

func (c *cli) serveCommand() *cobra.Command {
	f := changeFlags{reread: true}
	var port int
	cmd := c.command(&cobra.Command{
		Use: "serve", Short: "Read and answer a review in a browser, on this machine", Args: cobra.NoArgs,
		Long: "Read and answer a review in a browser, on this machine. " +
			"By default the change is all of your work, as with --work.",
	}, textOrJSON, func(ctx context.Context, w *app.Workspace, _ []string) error {
		d, err := c.openConsoleDesk(ctx, w, f)
		if err != nil {
			return err
		}
		server, err := console.Listen(ctx, d, port)
		if err != nil {
			return err
		}
		c.tell("The console is at this address, which holds its token. Ctrl-C ends it.")
		return errors.Join(c.result(map[string]string{"url": server.URL}, server.URL+"\n"), server.Serve())
	})
	c.addChangeFlags(cmd, &f)
	c.addPullFlag(cmd)
	cmd.Flags().IntVar(&port, "port", 0, "listen on this `PORT` of 127.0.0.1 (default: any that is free)")
	return cmd
}

func (c *cli) notesCommand() *cobra.Command {
	var output string
	capture := c.changeCommand(&cobra.Command{
		Use: "capture", Short: "Save the pull request's conversation as a Markdown note", Args: cobra.NoArgs,
	}, textOrJSON, func(ctx context.Context, w *app.Workspace, _ []string) error {
		number, text, err := c.desk(ctx, w).Note(ctx)
		if err != nil {
			return err
		}
		path := filepath.Join(w.Root(), "notes", fmt.Sprintf("pull-%d.md", number))
		if output != "" {
			path = w.Path(output)
		} else if parent, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && parent != filepath.Dir(path) {
			return errors.New("notes is a link, and links are never followed; name a file with --output")
		}
		err = create(path, text, 0o666)
		if errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("%s exists and was left alone; name another file with --output", path)
		} else if err != nil {
			return err
		}
		return c.result(map[string]string{"path": path}, sentence("Wrote %s.", path))
	})
	capture.Flags().StringVar(&output, "output", "", "write to `FILE` (default notes/pull-NUMBER.md)")
	c.addPullFlag(capture)
	cmd := &cobra.Command{Use: "notes", Short: "Keep a review's conversation with the code"}
	cmd.AddCommand(capture)
	return cmd
}
