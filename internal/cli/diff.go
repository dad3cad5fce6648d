package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/lensgate/lensgate/internal/app"
)

type diffFlags struct {
	changeFlags
	generated, noTUI bool
}

func (c *cli) diffCommand() *cobra.Command {
	var f diffFlags
	cmd := c.command(&cobra.Command{
		Use:     "diff [PATH...]",
		Short:   "List a change's files, and the order in which to read its hunks",
		Example: "  lensgate diff --range main...HEAD",
	}, textOrJSON, func(ctx context.Context, w *app.Workspace, paths []string) error { return c.diff(ctx, w, f, paths) })
	c.addChangeFlags(cmd, &f.changeFlags)
	cmd.Flags().BoolVar(&f.generated, "generated", false, "open the generated files, which are otherwise folded")
	cmd.Flags().BoolVar(&f.noTUI, "no-tui", false, "print, even at a terminal")
	return cmd
}

func (c *cli) diff(ctx context.Context, w *app.Workspace, f diffFlags, typed []string) error {
	paths, err := w.Paths(typed)
	if err != nil {
		return err
	}
	target, err := c.target(ctx, w, f.changeFlags)
	if err != nil {
		return err
	}
	reading, err := c.engine(ctx, w).Read(ctx, target, paths)
	if err != nil {
		return err
	}
	listing := w.List(ctx, c.branch, reading)
	return c.result(listing, listing.Text(f.generated, c.colour()))
}
