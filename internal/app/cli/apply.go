package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/ui/render"
)

func (c *cli) applyCommand() *cobra.Command {
	return c.changeCommand(&cobra.Command{
		Use: "apply FINDING", Short: "Make a finding's fix in the work tree", Args: cobra.ExactArgs(1),
	}, textOrJSON, func(ctx context.Context, w *app.Workspace, args []string) error {
		edit, err := c.engine(ctx, w).Apply(ctx, w.Root(), args[0])
		if err != nil {
			return err
		}
		text := sentence("Edited %s at line %d:", edit.File, edit.Line)
		text += strings.Join(render.EditLines(edit.Replaces, edit.Replacement), "\n") + "\n"
		return c.result(edit, text+"Nothing was staged or run. The finding stays open until a review reads the new code.\n")
	})
}
