package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/skip"
)

// Work compares a commit, or HEAD if base is "", with the work tree and its untracked
// files: with what git add -A and a commit would make.
func (r *Repo) Work(base string) *Source { return &Source{Kind: KindWork, Base: base, repo: r} }

// A scratchIndex is a temporary copy of the index that lists untracked files too. With it
// git shows them, and finds renames among them, exactly as it will once they are committed.
type scratchIndex struct {
	repo    *Repo    // runs git with the copy
	paths   []string // all that the copy lists
	leftOut []string // the untracked files that it does not
	dir     string
}

// scratchIndex makes the copy, and writes nothing to the repository. Remove the result when done.
func (r *Repo) scratchIndex(ctx context.Context, untracked []string) (*scratchIndex, error) {
	dir, err := os.MkdirTemp("", "lensgate-index-")
	if err != nil {
		return nil, fmt.Errorf("make a temporary copy of git's index: %w", err)
	}
	file := filepath.Join(dir, "index")
	s := &scratchIndex{dir: dir, repo: &Repo{
		Root: r.Root, dir: r.dir,
		env: append(slices.Clip(r.env), "GIT_INDEX_FILE="+file),
		// Writing an index can run a hook, add a shared file to git's directory, and mark files as unchanged.
		options: append(slices.Clip(r.options),
			"-c", "core.hooksPath="+dir, "-c", "core.splitIndex=false", "-c", "core.ignoreStat=false"),
	}}
	err = r.copyIndex(ctx, file)
	if err == nil {
		err = s.add(ctx, untracked)
	}
	if err != nil {
		s.remove()
		return nil, fmt.Errorf("make a temporary copy of git's index: %w", err)
	}
	return s, nil
}

func (r *Repo) copyIndex(ctx context.Context, to string) error {
	from, err := r.run(ctx, "rev-parse", "--path-format=absolute", "--git-path", "index")
	if err != nil {
		return err
	}
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // Nothing has ever been added.
	}
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, data, 0o600); err != nil {
		return err
	}
	// Git tells by the index's own time that a file may have been edited just after it was added.
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// add lists the files as empty and out of date, so that git reads them from the work tree.
// It leaves out a nested repository, and a file of credentials that nobody chose to track.
func (s *scratchIndex) add(ctx context.Context, untracked []string) error {
	emptyBlob, err := s.repo.run(ctx, "hash-object", "--stdin")
	if err != nil {
		return err
	}
	var rows strings.Builder
	for _, name := range untracked {
		if !strings.HasSuffix(name, "/") && !skip.HoldsCredentials(name) {
			fmt.Fprintf(&rows, "100644 %s\t%s\x00", emptyBlob, name)
		}
	}
	if _, err := s.repo.runWithInput(ctx, rows.String(), "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	s.paths, err = s.repo.index(ctx).Paths()
	if err != nil {
		return err
	}
	for _, name := range untracked { // Git also passes over names that it could not commit.
		if _, listed := slices.BinarySearch(s.paths, diff.Text(name)); !listed {
			s.leftOut = append(s.leftOut, name)
		}
	}
	return nil
}

// files returns the work tree, which can be used after the copy is removed.
func (s *scratchIndex) files() diff.Tree {
	return workTree{s.repo.Root, func() ([]string, error) { return slices.Clone(s.paths), nil }}
}

func (s *scratchIndex) remove() { _ = os.RemoveAll(s.dir) }
