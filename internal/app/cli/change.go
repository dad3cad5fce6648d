package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lensgate/lensgate/internal/app"
)

// changeFlags choose a change. With none, it is what is unstaged.
type changeFlags struct {
	rangeSpec, patch string
	staged, work     bool
	reread           bool // it will be collected more than once
}

func (f changeFlags) given() bool { return f.rangeSpec != "" || f.patch != "" || f.staged || f.work }

func (c *cli) addChangeFlags(cmd *cobra.Command, f *changeFlags) {
	flags := cmd.Flags()
	flags.StringVar(&f.rangeSpec, "range", "", "take what HEAD did since it left BASE: `BASE...HEAD`")
	flags.BoolVar(&f.work, "work", false, "take the branch's commits with all staged, unstaged and untracked files")
	flags.BoolVar(&f.staged, "staged", false, "take what is staged")
	flags.StringVar(&f.patch, "patch", "", "take the patch in `FILE`, or - for standard input")
	cmd.MarkFlagsMutuallyExclusive("work", "staged", "range", "patch")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		c.place.AllowNoRepository = f.patch != ""
		return refuseEmpty(cmd.Flags())
	}
}

// refuseEmpty stops an unset shell variable from quietly selecting the default,
// as in --range "$RANGE".
func refuseEmpty(flags *pflag.FlagSet) (err error) {
	for _, name := range []string{"range", "patch", "lens", "region", "declare"} {
		if f := flags.Lookup(name); f != nil && f.Changed && strings.Trim(f.Value.String(), "[] ") == "" {
			err = fmt.Errorf("--%s was given an empty value; give it one, or leave it out", name)
		}
	}
	return err
}

// target resolves the change flags, and sets the branch whose change it is.
func (c *cli) target(ctx context.Context, w *app.Workspace, f changeFlags) (t app.Target, err error) {
	switch {
	case f.patch != "":
		return c.patch(ctx, w, f)
	case f.rangeSpec != "":
		t, c.branch, err = w.Range(ctx, f.rangeSpec)
		return t, err
	case f.work:
		return w.Work(ctx)
	case f.staged:
		return w.Target(w.Repo.Staged()), nil
	}
	return w.Target(w.Repo.Unstaged()), nil
}

func (c *cli) patch(ctx context.Context, w *app.Workspace, f changeFlags) (t app.Target, err error) {
	const largestKept = 256 << 20
	name, in := "the patch on standard input", c.stdin
	if f.patch != "-" {
		file, err := os.Open(w.Path(f.patch))
		if err != nil {
			return t, fmt.Errorf("--patch: %w", err)
		}
		name, in = f.patch, file
		c.opened = append(c.opened, file)
	}
	if f.reread {
		data, err := io.ReadAll(io.LimitReader(in, largestKept+1))
		if err != nil {
			return t, fmt.Errorf("read %s: %w", name, err)
		}
		if len(data) > largestKept {
			return t, fmt.Errorf("read %s: it is over %d MB; use --range", name, largestKept>>20)
		}
		in = bytes.NewReader(data)
	}
	return w.Patch(ctx, name, in), nil
}

// targetOrBranch is target, but with no flag and nothing unstaged it takes the branch.
func (c *cli) targetOrBranch(ctx context.Context, w *app.Workspace, f changeFlags) (app.Target, error) {
	if f.given() || w.Repo.Unstaged().Changed(ctx) > 0 {
		return c.target(ctx, w, f)
	}
	head, err := w.Head(ctx, w.Branch(ctx))
	if err != nil || head.Guessed {
		return c.target(ctx, w, f)
	}
	return w.Target(head.Source), nil
}
