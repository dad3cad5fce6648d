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
	EmptyTree string // the id of the tree with no files, the base of a first commit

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
	err := r.locate(ctx)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("the git program was not found; install git 2.31 or later")
	case err != nil && strings.Contains(err.Error(), "not a git repository"):
		return nil, fmt.Errorf("%w: %s; run lensgate inside one, name one with -C DIR, or review a --patch", ErrNoRepository, dir)
	case err != nil:
		return nil, err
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

// emptyTrees has the id of the tree with no files, for each of git's object formats.
var emptyTrees = map[string]string{
	"sha1":   "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
	"sha256": "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}

// locate fills in the repository's exported fields.
func (r *Repo) locate(ctx context.Context) error {
	facts, err := r.revParse(ctx, "--show-object-format", "--git-common-dir", "--show-toplevel", "--show-prefix")
	if err == nil {
		r.Root, r.Prefix, r.dir = facts[2], facts[3], facts[2]
	} else {
		// The last two fail where there is no work tree.
		facts, err = r.revParse(ctx, "--show-object-format", "--git-common-dir")
	}
	if err != nil {
		return err
	}
	r.EmptyTree, r.CommonDir = emptyTrees[facts[0]], facts[1]
	if r.EmptyTree == "" {
		return fmt.Errorf("the repository's object format is %q, and lensgate reads only sha1 and sha256", facts[0])
	}
	return nil
}

// revParse returns git rev-parse's answer to each of some options. It asks for all at once, to start fewer processes.
func (r *Repo) revParse(ctx context.Context, options ...string) ([]string, error) {
	command := []string{"rev-parse", "--path-format=absolute"}
	out, err := r.run(ctx, slices.Concat(command, options)...)
	answers := strings.Split(out, "\n")
	if err != nil || len(answers) == len(options) {
		return answers, err
	}

	// A folder's name has a line break in it, so the answers cannot be told apart.
	answers = make([]string, len(options))
	for i, option := range options {
		answers[i], err = r.run(ctx, append(command, option)...)
		if err != nil {
			return nil, err
		}
	}
	return answers, nil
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
