package git

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/lensgate/lensgate/diff"
)

const linkMode, submoduleMode = "120000", "160000"

// objectTree is a commit's tree, or the index.
type objectTree struct {
	read    func(id string, limit int) ([]byte, error)
	entries func() (map[string]entry, error)
}

type entry struct{ mode, id string }

// Tree returns the files of a commit.
func (r *Repo) Tree(ctx context.Context, commit string) diff.Tree { return r.tree(ctx, commit) }

func (r *Repo) tree(ctx context.Context, commit string) *objectTree {
	return r.listing(ctx, 2, "ls-tree", "-r", "-z", "--full-tree", commit)
}

func (r *Repo) index(ctx context.Context) *objectTree {
	return r.listing(ctx, 1, "ls-files", "--stage", "-z")
}

// listing reads rows of "MODE … ID …\tPATH" when they are first needed.
func (r *Repo) listing(ctx context.Context, idColumn int, args ...string) *objectTree {
	return &objectTree{
		read: func(id string, limit int) ([]byte, error) { return r.blobs.read(ctx, r, id, limit) },
		entries: sync.OnceValues(func() (map[string]entry, error) {
			rows, err := r.runForList(ctx, args...)
			entries := make(map[string]entry, len(rows))
			for _, row := range rows {
				facts, path, _ := strings.Cut(row, "\t")
				if columns := strings.Fields(facts); len(columns) > idColumn {
					entries[diff.Text(path)] = entry{columns[0], columns[idColumn]}
				}
			}
			return entries, err
		}),
	}
}

func (t *objectTree) Paths() ([]string, error) {
	entries, err := t.entries()
	return slices.Sorted(maps.Keys(entries)), err
}

// Blobs returns the id of each regular file.
func (t *objectTree) Blobs() (map[string]string, error) {
	entries, err := t.entries()
	ids := make(map[string]string, len(entries))
	for path, e := range entries {
		if e.mode != linkMode && e.mode != submoduleMode {
			ids[path] = e.id
		}
	}
	return ids, err
}

func (t *objectTree) Read(path string, limit int) ([]byte, error) {
	entries, err := t.entries()
	e, ok := entries[path]
	switch {
	case err != nil:
		return nil, err
	case !ok || e.mode == submoduleMode:
		return nil, fs.ErrNotExist
	case e.mode == linkMode:
		return nil, diff.ErrLink
	default:
		return t.read(e.id, limit)
	}
}

// stateAfter identifies the tree that results from applying files to this one. Unlike git
// write-tree it works for the work tree too, and writes nothing.
func (t *objectTree) stateAfter(files []*diff.File) (string, error) {
	before, err := t.entries()
	if err != nil {
		return "", err
	}
	after := maps.Clone(before)
	for _, f := range files {
		if f.Kind == diff.Renamed {
			delete(after, f.OldPath)
		}
	}
	for _, f := range files {
		old := before[cmp.Or(f.OldPath, f.Path)]
		after[f.Path] = entry{cmp.Or(f.NewMode, old.mode), cmp.Or(f.NewBlob, old.id)}
		if f.Kind == diff.Deleted {
			delete(after, f.Path)
		}
	}
	h := sha256.New()
	for _, path := range slices.Sorted(maps.Keys(after)) {
		_, _ = fmt.Fprintf(h, "%s %s %s\x00", after[path].mode, after[path].id, path)
	}
	return hex.EncodeToString(h.Sum(nil)[:16]), nil
}
