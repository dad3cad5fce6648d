package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/report"
)

type diffFlags struct {
	changeFlags
	region           string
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
	cmd.Flags().StringVar(&f.region, "region", "", "show only the region `ID`")
	cmd.Flags().BoolVar(&f.generated, "generated", false, "open the generated files, which are otherwise folded")
	cmd.Flags().BoolVar(&f.noTUI, "no-tui", false, "print, even at a terminal")
	return cmd
}

func (c *cli) diff(ctx context.Context, w *app.Workspace, f diffFlags, typed []string) error {
	paths, err := w.Paths(typed)
	if err != nil {
		return err
	}
	f.again = f.region != ""
	target, err := c.target(ctx, w, f.changeFlags)
	if err != nil {
		return err
	}
	var region report.Region
	var scoped string
	if f.region != "" {
		m, err := w.Regions(ctx, c.engine(ctx, w), target)
		if err == nil {
			region, scoped, err = scope(m, f.region, paths)
		}
		if paths = region.Files; err != nil {
			return err
		}
	}
	reading, err := c.engine(ctx, w).Read(ctx, target, paths)
	if err != nil {
		return err
	}
	listing := w.List(ctx, c.branch, reading)
	if listing.Region = region.ID; scoped != "" {
		listing.Notes = append([]string{scoped}, listing.Notes...)
	}
	return c.result(listing, listing.Text(f.generated, c.colour()))
}
