package cli

import (
	"bytes"
	"cmp"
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
	span, patch  string
	staged, work bool
	again        bool // it will be collected more than once
}

func (f changeFlags) given() bool { return f.span != "" || f.patch != "" || f.staged || f.work }

func (c *cli) addChangeFlags(cmd *cobra.Command, f *changeFlags) {
	flags := cmd.Flags()
	flags.StringVar(&f.span, "range", "", "take what HEAD did since it left BASE: `BASE...HEAD`")
	flags.BoolVar(&f.work, "work", false, "take the branch's commits with all staged, unstaged and untracked files")
	flags.BoolVar(&f.staged, "staged", false, "take what is staged")
	flags.StringVar(&f.patch, "patch", "", "take the patch in `FILE`, or - for standard input")
	cmd.MarkFlagsMutuallyExclusive("work", "staged", "range", "patch")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		c.place.Loose = f.patch != ""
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
	case f.span != "":
		t, c.branch, err = w.Range(ctx, f.span)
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
		name, in, c.opened = f.patch, file, append(c.opened, file)
	}
	if f.again {
		data, err := io.ReadAll(io.LimitReader(in, largestKept+1))
		if in = bytes.NewReader(data); err != nil || len(data) > largestKept {
			return t, fmt.Errorf("read %s: %w", name, cmp.Or(err, fmt.Errorf("it is over %d MB; use --range", largestKept>>20)))
		}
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
