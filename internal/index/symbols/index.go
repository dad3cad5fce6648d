// Package symbols indexes both trees of a change, and resolves names across files
// by scope and import. Where a link would be a guess, it makes none.
//
// Files are unpacked and names resolved only when asked for. Nothing here is safe
// for concurrent use.
package symbols

import (
	"cmp"
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"runtime"
	"strings"

	"github.com/sourcegraph/conc/pool"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/index/syntax"
)

// An Index is the code before and after a change.
type Index struct {
	Base, Head *View
	// Parsed counts the files that were not in the cache.
	Parsed int
	// Unsaved is why the cache could not be written, if it could not.
	Unsaved error
}

// mostFiles bounds the memory of an index.
const mostFiles = 60_000

// A blob is one version of a file, in one language.
type blob struct {
	lang   *syntax.Language
	read   func() ([]byte, error)
	packed syntax.Packed
	facts  *syntax.Facts
}

type builder struct {
	families map[string]bool
	blobs    map[string]*blob // by id and extension
}

// Build indexes the languages that the changed files are in. Either tree may be
// nil, and so may the cache.
func Build(ctx context.Context, base, head diff.Tree, changed []*diff.File, cache *Cache) (*Index, error) {
	b := &builder{families: map[string]bool{}, blobs: map[string]*blob{}}
	for _, f := range changed {
		for _, name := range []string{f.Path, f.OldPath} {
			if lang := syntax.For(name); lang != nil {
				b.families[lang.Family] = true
			}
		}
	}
	before, after := map[string]*blob{}, map[string]*blob{}
	ids, err := blobIDs(base)
	if err != nil {
		return nil, fmt.Errorf("list the files: %w", err)
	}
	for name, id := range ids {
		if lang := b.covers(name); lang != nil {
			before[name] = b.blob(name, id, lang, func() ([]byte, error) { return base.Read(name, syntax.LargestFile+1) })
		}
	}
	if len(before) > mostFiles {
		return nil, fmt.Errorf("the repository has %d source files, and the index takes %d", len(before), mostFiles)
	}

	maps.Copy(after, before)
	for _, f := range changed {
		if old := cmp.Or(f.OldPath, f.Path); before[old] == nil && f.Kind != diff.Added {
			if err := b.readInto(before, base, old); err != nil {
				return nil, err
			}
		}
		if f.Kind == diff.Renamed {
			delete(after, f.OldPath)
		}
	}
	for _, f := range changed {
		delete(after, f.Path)
		if f.Kind != diff.Deleted {
			if err := b.readInto(after, head, f.Path); err != nil {
				return nil, err
			}
		}
	}

	index := &Index{}
	shards := cache.load(ctx, b.families)
	if index.Parsed, err = b.parse(ctx, shards); err != nil {
		return nil, err
	}
	for _, file := range b.blobs {
		file.lang = file.lang.Dialect(file.packed)
	}
	index.Unsaved = cache.save(ctx, shards, b.blobs)
	baseFiles, headFiles := listSides(base, cmp.Or(head, base), ids, changed)
	index.Base, index.Head = newView(before, baseFiles), newView(after, headFiles)
	return index, nil
}

// readInto knows a file by its content, since a work tree may have moved on from the diff.
func (b *builder) readInto(side map[string]*blob, tree diff.Tree, name string) error {
	lang := b.covers(name)
	if lang == nil || tree == nil {
		return nil
	}
	text, err := tree.Read(name, syntax.LargestFile+1)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, diff.ErrLink) {
		return nil
	} else if err != nil {
		return fmt.Errorf("read %s: %w", name, err)
	}
	id := sha1.Sum(append(fmt.Appendf(nil, "blob %d\x00", len(text)), text...))
	side[name] = b.blob(name, fmt.Sprintf("%x", id), lang, func() ([]byte, error) { return text, nil })
	return nil
}

// blobIDs lists a tree that git made. Any other is known only by the files that changed.
func blobIDs(tree diff.Tree) (map[string]string, error) {
	if t, ok := tree.(interface {
		Blobs() (map[string]string, error)
	}); ok {
		return t.Blobs()
	}
	return nil, nil
}

func (b *builder) covers(name string) *syntax.Language {
	if lang := syntax.For(name); lang != nil && b.families[lang.Family] && !foreign(name) {
		return lang
	}
	return nil
}

func foreign(name string) bool {
	return strings.HasPrefix(name, "vendor/") || strings.HasPrefix(name, "node_modules/") || strings.Contains(name, "/node_modules/")
}

func (b *builder) blob(name, id string, lang *syntax.Language, read func() ([]byte, error)) *blob {
	key := id + path.Ext(name)
	if b.blobs[key] == nil {
		b.blobs[key] = &blob{lang: lang, read: read}
	}
	return b.blobs[key]
}

// parse reads on one goroutine, which is all that a tree allows, and parses on all.
func (b *builder) parse(ctx context.Context, cached shards) (parsed int, err error) {
	workers := pool.New().WithMaxGoroutines(runtime.GOMAXPROCS(0) + 1)
	defer workers.Wait()
	for key, file := range b.blobs {
		if file.packed = cached.get(file.lang.Family, key); file.packed != "" {
			continue
		}
		text, err := file.read()
		if err = cmp.Or(context.Cause(ctx), err); err != nil {
			return parsed, err
		}
		parsed++
		workers.Go(func() { file.packed = file.lang.Read(text).Pack() })
	}
	return parsed, nil
}
