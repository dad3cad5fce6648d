package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

const (
	hookMark   = "# Written by lensgate init --hook."
	hookScript = `#!/bin/sh
` + hookMark + ` git push --no-verify goes around it.
command -v lensgate >/dev/null && exec lensgate pre-push "$@"
installed=%s
[ -x "$installed" ] && exec "$installed" pre-push "$@"
echo "pre-push: lensgate is not on PATH, so the gate cannot be asked; install it, or remove $0" >&2
exit 2
`
)

// installHook returns the hook's path. It never replaces a file.
func installHook(ctx context.Context, w *app.Workspace) (path string, written bool, err error) {
	if path, err = w.Repo.HookPath(ctx, "pre-push"); err != nil {
		return "", false, err
	}
	self, err := os.Executable()
	if err != nil {
		return "", false, err
	}
	quoted := "'" + strings.ReplaceAll(filepath.ToSlash(self), "'", `'\''`) + "'"
	err = create(path, fmt.Sprintf(hookScript, quoted), 0o777)
	if !errors.Is(err, fs.ErrExist) {
		return path, err == nil, err
	}
	if existing, _ := os.ReadFile(path); strings.Contains(string(existing), "lensgate pre-push") {
		return path, false, nil
	}
	return path, false, fmt.Errorf(`%s exists and was left alone; add this line to it, before anything that reads its input: lensgate pre-push "$@" || exit`, path)
}

func (c *cli) prePushCommand() *cobra.Command {
	return c.command(&cobra.Command{
		Use: "pre-push [REMOTE URL]", Short: "Gate the branches that git is about to push (run by the hook)", Args: cobra.MaximumNArgs(2),
	}, []string{"text"}, func(ctx context.Context, w *app.Workspace, _ []string) error {
		lines := bufio.NewScanner(c.stdin)
		for lines.Scan() {
			// git gives: local ref, local commit, remote ref, remote commit.
			f := strings.Fields(lines.Text())
			if len(f) != 4 || !strings.HasPrefix(f[2], "refs/heads/") || strings.Trim(f[1], "0") == "" {
				continue // a tag or a deletion changes no branch's content
			}
			if err := c.gatePush(ctx, w, f[0], f[1], f[3]); err != nil {
				return err
			}
		}
		return lines.Err()
	})
}

// gatePush declares one pushed commit done, and asks the gate about it.
func (c *cli) gatePush(ctx context.Context, w *app.Workspace, ref, commit, remoteCommit string) error {
	c.branch = w.Repo.BranchNamed(ctx, ref)
	s, err := c.resolveProposal(ctx, w, "")
	if errors.Is(err, app.ErrMerged) {
		c.tell("lensgate: %s adds nothing to its base", ref)
		return nil
	} else if err != nil {
		return err
	}
	// What is pushed need not be the tip, and a trunk's base is the remote's copy.
	base := s.head.Base
	if known := w.Repo.MergeBase(ctx, remoteCommit, commit); known != "" && (s.head.Guessed || base == "" || c.branch == w.Repo.Trunk(ctx)) {
		base = known
	} else if fork := w.Repo.MergeBase(ctx, base, commit); fork != "" {
		base = fork
	} else if base == "" {
		base = w.Repo.MergeBase(ctx, "HEAD", commit)
	}
	target := w.Target(w.Repo.Commits(base, commit))
	d := c.desk(ctx, w)
	if all, err := d.Scoped(ctx, target, "", nil); err == nil && len(all.Steps) > 0 { // it never holds a push up
		unread, _ := d.Unread(ctx, all)
		c.tell("lensgate: %s", unread.Listing.Unread)
	}

	var g report.Gate
	if s.mode == gate.Separate {
		r, err := s.Declare(ctx, app.Job{Target: target})
		if !errors.Is(err, app.ErrNothing) {
			return c.conclude(ctx, w, r, err)
		}
	}
	if g, err = s.Gate(ctx, target); err != nil {
		return err
	}
	c.decide(g)
	return c.result(nil, sentence("lensgate: %s", c.branch)+render.Gate(g, c.colour()))
}
