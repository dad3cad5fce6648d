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
	repo  diff.Tree // may be nil
	files map[string]*diff.File
	after bool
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

func (p patched) lacks(f *diff.File) bool {
	return f == nil || p.after && f.Kind == diff.Deleted || !p.after && f.Kind == diff.Added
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
	if repo, ok := p.repo.(interface {
		Blobs() (map[string]string, error)
	}); ok {
		ids, err = repo.Blobs()
	}
	for name := range p.files {
		delete(ids, name)
	}
	return ids, err
}

func (p patched) Read(name string, limit int) ([]byte, error) {
	f, touched := p.files[name]
	switch {
	case !touched && p.repo != nil:
		return p.repo.Read(name, limit)
	case p.lacks(f) || f.Hunks == nil && f.Size > 0 || f.Opaque || slices.ContainsFunc(f.Hunks, func(h diff.Hunk) bool { return h.Revision > 0 }):
		return nil, fs.ErrNotExist
	case decode.IsNotebook(name) && f.Note != "": // its hunks lack the outputs, so the lines would be misnumbered
		return nil, fs.ErrNotExist
	}
	for _, fromNew := range []bool{false, true} {
		var have []byte
		var err error
		if whole := !fromNew && f.Kind == diff.Added || fromNew && f.Kind == diff.Deleted; !whole && p.repo == nil {
			continue
		} else if !whole {
			have, err = p.repo.Read(map[bool]string{false: cmp.Or(f.OldPath, f.Path), true: f.Path}[fromNew], diff.MaxSize)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if text, fits := apply(string(have), f.Hunks, fromNew); fits && err == nil {
			if fromNew == p.after {
				text = string(have)
			}
			return []byte(text[:min(len(text), limit)]), nil
		}
	}
	return nil, fs.ErrNotExist
}

// apply turns one side of a file into the other, if every line is where the hunks say.
func apply(text string, hunks []diff.Hunk, backwards bool) (result string, fits bool) {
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
			if !adds && (next != at-1 || next >= len(lines) || strings.TrimRight(lines[next], "\r\n") != strings.TrimRight(line.Text, "\r")) {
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
