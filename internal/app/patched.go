package app

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/decode"
)

// patched is one side of a patch, made from a repository that may hold either side
// of it, or neither. A file that the patch does not fit does not exist.
type patched struct {
	repo  diff.Tree             // may be nil
	files map[string]*diff.File // by their names on this side
	after bool                  // this is the side after the patch
}

func patchedTrees(repo diff.Tree, files []*diff.File) (base, head diff.Tree) {
	olds, news := map[string]*diff.File{}, map[string]*diff.File{}
	for _, f := range files {
		if f.Kind == diff.Renamed { // nil hides the name on the side that lacks it
			news[f.OldPath], olds[f.Path] = nil, nil
		}
	}
	for _, f := range files {
		olds[cmp.Or(f.OldPath, f.Path)], news[f.Path] = f, f
	}
	return patched{repo, olds, false}, patched{repo, news, true}
}

// lacks reports whether a file of the patch is absent from this side.
func (p patched) lacks(f *diff.File) bool {
	return f == nil || (p.after && f.Kind == diff.Deleted) || (!p.after && f.Kind == diff.Added)
}

func (p patched) Paths() (paths []string, err error) {
	if p.repo != nil {
		paths, err = p.repo.Paths()
	}
	paths = slices.DeleteFunc(append(paths, slices.Collect(maps.Keys(p.files))...), func(name string) bool {
		f, touched := p.files[name]
		return touched && p.lacks(f)
	})
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// Blobs returns the ids of the files that the patch leaves alone.
func (p patched) Blobs() (ids map[string]string, err error) {
	type blobLister interface {
		Blobs() (map[string]string, error)
	}
	if repo, ok := p.repo.(blobLister); ok {
		ids, err = repo.Blobs()
	}
	for name := range p.files {
		delete(ids, name)
	}
	return ids, err
}

func (p patched) Read(name string, limit int) ([]byte, error) {
	f, touched := p.files[name]
	if !touched && p.repo != nil {
		return p.repo.Read(name, limit)
	}
	if p.lacks(f) || !canRebuild(name, f) {
		return nil, fs.ErrNotExist
	}
	// Callers take a result that is shorter than limit for the whole file. So enough is read to
	// fill the limit even after the hunks have removed their lines.
	enough := max(limit, diff.MaxSize) + f.Size
	// The repository may hold the file as it was before the patch, or as it is after.
	for _, repoIsAfter := range []bool{false, true} {
		stored, err := p.readFromRepo(f, repoIsAfter, enough)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		text, fits := applyHunks(string(stored), f.Hunks, repoIsAfter)
		if !fits {
			continue
		}
		if repoIsAfter == p.after {
			text = string(stored)
		}
		return []byte(text[:min(len(text), limit)]), nil
	}
	return nil, fs.ErrNotExist
}

// canRebuild reports whether a file's hunks are enough to make one side of it from the other.
func canRebuild(name string, f *diff.File) bool {
	hunksWereDropped := f.Hunks == nil && f.Size > 0
	isSeries := slices.ContainsFunc(f.Hunks, func(h diff.Hunk) bool { return h.Revision > 0 })
	// A notebook's hunks lack its outputs, so the lines would be misnumbered.
	isStrippedNotebook := decode.IsNotebook(name) && f.Note != ""
	return !hunksWereDropped && !f.Opaque && !isSeries && !isStrippedNotebook
}

// readFromRepo reads a file by its name after the patch, or before it. The side that an added
// or deleted file lacks is empty, and needs no repository.
func (p patched) readFromRepo(f *diff.File, after bool, limit int) ([]byte, error) {
	switch {
	case after && f.Kind == diff.Deleted, !after && f.Kind == diff.Added:
		return nil, nil
	case p.repo == nil:
		return nil, fs.ErrNotExist
	case after:
		return p.repo.Read(f.Path, limit)
	}
	return p.repo.Read(cmp.Or(f.OldPath, f.Path), limit)
}

// applyHunks turns one side of a file into the other, if every line is where the hunks say.
func applyHunks(text string, hunks []diff.Hunk, backwards bool) (result string, fits bool) {
	lines, next := slices.Collect(strings.Lines(text)), 0
	var out strings.Builder
	for _, h := range hunks {
		for line := range h.Lines() {
			at, adds := line.Old, line.Op == '+'
			if backwards {
				at, adds = line.New, line.Op == '-'
			}
			for ; next < min(at-1, len(lines)); next++ {
				out.WriteString(lines[next])
			}
			isInPlace := next == at-1 && next < len(lines) &&
				strings.TrimRight(lines[next], "\r\n") == strings.TrimRight(line.Text, "\r")
			if !adds && !isInPlace {
				return "", false
			}
			if adds || line.Op == ' ' {
				out.WriteString(line.Text + "\n")
			}
			if !adds {
				next++
			}
		}
	}
	return out.String() + strings.Join(lines[next:], ""), true
}
