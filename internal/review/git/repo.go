// Package git reads changes and trees with the git program. It uses plumbing
// commands only, so that a user's display settings cannot alter a change, and it
// switches off every way that git could run a repository's code.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// A Repo is an open repository. Close it when done.
type Repo struct {
	Root      string // the top of the work tree; "" if it is bare
	CommonDir string // shared by linked work trees
	Prefix    string // from Root to where it was opened, ending in "/" unless empty

	dir     string
	env     []string
	options []string
	blobs   blobReader
}

// ErrNoRepository means that a directory is not inside a repository.
var ErrNoRepository = errors.New("not in a git repository")

// Open finds the repository that holds dir. env is the environment for git.
func Open(ctx context.Context, dir string, env []string) (*Repo, error) {
	env = slices.DeleteFunc(slices.Clone(env), func(v string) bool { return strings.HasPrefix(v, "GIT_DIFF_OPTS=") })
	r := &Repo{
		dir:     dir,
		env:     append(env, "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C"),
		options: []string{"-c", "core.fsmonitor=false"},
	}
	var err error
	r.CommonDir, err = r.run(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("the git program was not found; install git 2.31 or later")
	case err != nil && strings.Contains(err.Error(), "not a git repository"):
		return nil, fmt.Errorf("%w: %s; run lensgate inside one, name one with -C DIR, or review a --patch", ErrNoRepository, dir)
	case err != nil:
		return nil, err
	}
	if root, err := r.run(ctx, "rev-parse", "--show-toplevel"); err == nil {
		r.Prefix, err = r.run(ctx, "rev-parse", "--show-prefix")
		if err != nil {
			return nil, err
		}
		r.Root, r.dir = root, root
	}

	// Comparing the work tree would run each file through its clean filter, so every filter is set to "".
	// The command that lists them fails if there are none.
	filters, _ := r.run(ctx, "config", "-z", "--name-only", "--get-regexp", `^filter\..*\.(clean|process|required)$`)
	for key := range strings.SplitSeq(filters, "\x00") {
		if key != "" {
			r.options = append(r.options, "--config-env", key+"=LENSGATE_EMPTY")
		}
	}
	r.env = append(r.env, "LENSGATE_EMPTY=")
	return r, nil
}

// Close ends the process that serves file contents.
func (r *Repo) Close() { r.blobs.close() }

func (r *Repo) command(ctx context.Context, args ...string) (*exec.Cmd, *bytes.Buffer) {
	cmd := exec.CommandContext(ctx, "git", slices.Concat(r.options, args)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = r.dir, r.env, &stderr
	return cmd, &stderr
}

// run executes git and returns its output, less the last newline.
func (r *Repo) run(ctx context.Context, args ...string) (string, error) {
	return r.runWithInput(ctx, "", args...)
}

// runWithInput is like run, for a command that reads standard input.
func (r *Repo) runWithInput(ctx context.Context, input string, args ...string) (string, error) {
	cmd, stderr := r.command(ctx, args...)
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	out, err := cmd.Output()
	if err != nil {
		return "", failure(ctx, args[0], stderr, err)
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// runForList runs git and splits its output at NUL bytes.
func (r *Repo) runForList(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.run(ctx, args...)
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 }), err
}

func failure(ctx context.Context, command string, stderr *bytes.Buffer, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if said := strings.TrimSpace(stderr.String()); said != "" {
		return fmt.Errorf("git %s: %s", command, strings.TrimPrefix(said, "fatal: "))
	}
	return fmt.Errorf("git %s: %w", command, err)
}
