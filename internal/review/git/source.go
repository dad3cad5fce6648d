package git

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/decode"
)

// The kinds of source, as a report names them.
const (
	KindUnstaged = "unstaged"
	KindStaged   = "staged"
	KindRange    = "range"
	KindWorktree = "worktree"
	KindWork     = "work"
)

// A Source is one comparison in a repository.
type Source struct {
	Kind       string
	Base, Head string // commits; Base defaults to HEAD, and only a range has a Head
	// Ignore is a folder whose untracked files are not worth naming: the store.
	Ignore string
	repo   *Repo
}

// Unstaged compares the index with the work tree.
func (r *Repo) Unstaged() *Source { return &Source{Kind: KindUnstaged, repo: r} }

// Staged compares HEAD with the index.
func (r *Repo) Staged() *Source { return &Source{Kind: KindStaged, repo: r} }

// Worktree compares a commit, or HEAD if base is "", with the work tree.
func (r *Repo) Worktree(base string) *Source { return &Source{Kind: KindWorktree, Base: base, repo: r} }

// Commits compares two commits.
func (r *Repo) Commits(base, head string) *Source {
	return &Source{Kind: KindRange, Base: base, Head: head, repo: r}
}

// diffOptions fix every setting that a user's git config could vary. With --text, whether a file is
// binary is left for the skip rules to decide.
var diffOptions = strings.Fields(`--patch --unified=3 --text --full-index --find-renames -l1000
	--diff-algorithm=myers --indent-heuristic --no-ext-diff --no-textconv --no-color --src-prefix=a/ --dst-prefix=b/
	--submodule=short --ignore-submodules=dirty --ita-invisible-in-index`)

// Collect implements pipeline.Source.
func (s *Source) Collect(ctx context.Context, visit func(diff.Tree, *diff.File) error) (*diff.Change, error) {
	change, err := s.collectBytes(ctx, func(base, head diff.Tree, f *diff.File) error {
		decode.File(f, base, head)
		return visit(decode.Tree(base), f)
	})
	if err != nil {
		return nil, err
	}
	change.Base, change.Head = decode.Tree(change.Base), decode.Tree(change.Head)
	return change, nil
}

// collectBytes gives files and trees as git has them, in whatever encoding.
func (s *Source) collectBytes(ctx context.Context, visit func(base, head diff.Tree, f *diff.File) error) (*diff.Change, error) {
	r := s.repo
	from := s.Base
	if from == "" {
		from = cmp.Or(r.Commit(ctx, "HEAD"), r.EmptyTree)
	}
	change := &diff.Change{HeadCommit: s.Head}
	if from != r.EmptyTree {
		change.BaseCommit = from
	}
	var untracked []string
	var err error
	if s.Kind != KindRange {
		untracked, err = s.inspectWorktree(ctx)
		if err != nil {
			return nil, err
		}
	}

	base := r.tree(ctx, from)
	differ := r // the repository whose index git compares with
	var args []string
	switch s.Kind {
	case KindUnstaged:
		base = r.index(ctx)
		change.Head = r.Files(ctx)
		args = []string{"diff-files"}
	case KindStaged:
		change.Head = r.index(ctx)
		args = []string{"diff-index", "--cached", from}
	case KindWorktree:
		change.Head = r.Files(ctx)
		args = []string{"diff-index", from}
	case KindWork:
		scratch, err := r.scratchIndex(ctx, untracked)
		if err != nil {
			return nil, err
		}
		defer scratch.remove()
		differ, untracked = scratch.repo, scratch.leftOut
		change.Head = scratch.files()
		args = []string{"diff-index", from}
	default:
		change.Head = r.tree(ctx, s.Head)
		args = []string{"diff-tree", "-r", from, s.Head}
	}
	for _, name := range untracked {
		change.Untracked = append(change.Untracked, diff.Text(name))
	}
	change.Base = base
	change.Files, err = differ.diff(ctx, args, func(f *diff.File) error { return visit(base, change.Head, f) })
	if err != nil {
		return nil, err
	}
	change.State, err = base.stateAfter(change.Files)
	if err != nil {
		return nil, err
	}
	if s.Base != "" {
		change.Commits, err = r.commits(ctx, change.BaseCommit, cmp.Or(s.Head, "HEAD"))
	}
	return change, err
}

func dropText(_, _ diff.Tree, f *diff.File) error {
	f.Hunks = nil
	return nil
}

// WorkState identifies all that is in the work tree and not ignored, or is "".
func (r *Repo) WorkState(ctx context.Context) string {
	change, err := r.Worktree("").collectBytes(ctx, dropText)
	if err != nil {
		return ""
	}
	h := sha256.New()
	for _, name := range change.Untracked {
		if info, err := os.Lstat(filepath.Join(r.Root, name)); err == nil {
			_, _ = fmt.Fprintln(h, name, info.Size(), info.ModTime().UnixNano())
		}
	}
	return fmt.Sprintf("%s %x", change.State, h.Sum(nil))
}

// Changed counts the files that differ, and is 0 if that cannot be told.
func (s *Source) Changed(ctx context.Context) int {
	change, err := s.collectBytes(ctx, dropText)
	if err != nil {
		return 0
	}
	return len(change.Files)
}

// inspectWorktree refuses a work tree that has no plain diff, and lists the
// files that git does not know.
func (s *Source) inspectWorktree(ctx context.Context) (untracked []string, err error) {
	if s.repo.Root == "" {
		return nil, errors.New("this repository has no work tree; review a --range")
	}
	unmerged, err := s.repo.runForList(ctx, "ls-files", "-z", "--unmerged")
	if err != nil {
		return nil, err
	}
	if len(unmerged) > 0 {
		_, file, _ := strings.Cut(unmerged[0], "\t")
		return nil, fmt.Errorf("%s has an unresolved merge conflict; resolve it, git add it, and review again", file)
	}
	others, err := s.repo.runForList(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	for _, file := range others {
		if s.Ignore == "" || !strings.HasPrefix(file, s.Ignore+"/") {
			untracked = append(untracked, file)
		}
	}
	return untracked, err
}

func (r *Repo) diff(ctx context.Context, args []string, visit func(*diff.File) error) ([]*diff.File, error) {
	cmd, stderr := r.command(ctx, slices.Concat(args[:1], diffOptions, args[1:], []string{"--"})...)
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, failure(ctx, args[0], stderr, err)
	}
	files, parseErr := diff.Parse(out, visit)
	// If git still has output, the parser or the visitor stopped early, and git itself has not failed.
	unread, _ := io.CopyN(io.Discard, out, 1)
	if parseErr != nil && unread > 0 {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return nil, parseErr
	}
	if err := cmd.Wait(); err != nil {
		return nil, failure(ctx, args[0], stderr, err)
	}
	return files, parseErr
}

func (r *Repo) commits(ctx context.Context, base, head string) ([]diff.Commit, error) {
	if base != "" {
		head = base + ".." + head
	}
	fields, err := r.run(ctx, "rev-list", "--reverse", "--encoding=UTF-8", "--format=%x00%B%x00", head, "--")
	var commits []diff.Commit
	for pair := range slices.Chunk(strings.Split(fields, "\x00"), 2) {
		if len(pair) == 2 {
			id := strings.TrimPrefix(strings.TrimSpace(pair[0]), "commit ")
			commits = append(commits, diff.Commit{ID: id, Message: pair[1]})
		}
	}
	return commits, err
}
