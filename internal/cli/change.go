package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lensgate/lensgate/internal/app"
)

// changeFlags choose a change. With none, it is what is unstaged.
type changeFlags struct {
	span, patch string
	staged      bool
}

func (c *cli) addChangeFlags(cmd *cobra.Command, f *changeFlags) {
	flags := cmd.Flags()
	flags.StringVar(&f.span, "range", "", "take what HEAD did since it left BASE: `BASE...HEAD`")
	flags.BoolVar(&f.staged, "staged", false, "take what is staged")
	flags.StringVar(&f.patch, "patch", "", "take the patch in `FILE`, or - for standard input")
	cmd.MarkFlagsMutuallyExclusive("staged", "range", "patch")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		c.place.Loose = f.patch != ""
		return refuseEmpty(cmd.Flags())
	}
}

// refuseEmpty stops an unset shell variable from quietly selecting the default,
// as in --range "$RANGE".
func refuseEmpty(flags *pflag.FlagSet) (err error) {
	for _, name := range []string{"range", "patch", "lens", "region", "thread", "declare"} {
		if f := flags.Lookup(name); f != nil && f.Changed && strings.Trim(f.Value.String(), "[] ") == "" {
			err = fmt.Errorf("--%s was given an empty value; give it one, or leave it out", name)
		}
	}
	return err
}

// target resolves the change flags, and sets the branch whose change it is.
func (c *cli) target(ctx context.Context, w *app.Workspace, f changeFlags) (t app.Target, err error) {
	switch {
	case f.patch == "-":
		return w.Patch(ctx, "the patch on standard input", c.stdin), nil
	case f.patch != "":
		file, err := os.Open(w.Path(f.patch))
		if err != nil {
			return t, fmt.Errorf("--patch: %w", err)
		}
		c.opened = append(c.opened, file)
		return w.Patch(ctx, f.patch, file), nil
	case f.span != "":
		t, c.branch, err = w.Range(ctx, f.span)
		return t, err
	case f.staged:
		return w.Target(w.Repo.Staged()), nil
	}
	return w.Target(w.Repo.Unstaged()), nil
}
