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
	ids, err := blobIDs(base)
	if err != nil {
		return nil, fmt.Errorf("list the files: %w", err)
	}
	before, after, err := b.collectBlobs(base, head, ids, changed)
	if err != nil {
		return nil, err
	}

	index := &Index{}
	shards := cache.load(ctx, b.families)
	index.Parsed, err = b.parse(ctx, shards)
	if err != nil {
		return nil, err
	}
	for _, file := range b.blobs {
		file.lang = file.lang.Dialect(file.packed)
	}
	index.Unsaved = cache.save(ctx, shards, b.blobs)
	baseFiles, headFiles := listSides(base, cmp.Or(head, base), ids, changed)
	index.Base = newView(before, baseFiles)
	index.Head = newView(after, headFiles)
	return index, nil
}

// collectBlobs returns the blobs of each side, by path. ids has those that git knows of the base.
// The head is the base with the changed files read again.
func (b *builder) collectBlobs(
	base, head diff.Tree, ids map[string]string, changed []*diff.File,
) (before, after map[string]*blob, err error) {
	before = map[string]*blob{}
	for name, id := range ids {
		if lang := b.indexedLanguage(name); lang != nil {
			before[name] = b.blob(name, id, lang, func() ([]byte, error) { return base.Read(name, syntax.LargestFile+1) })
		}
	}
	if len(before) > mostFiles {
		return nil, nil, fmt.Errorf("the repository has %d source files, and the index takes %d", len(before), mostFiles)
	}

	after = maps.Clone(before)
	for _, f := range changed {
		old := cmp.Or(f.OldPath, f.Path)
		if before[old] == nil && f.Kind != diff.Added {
			if err := b.readInto(before, base, old); err != nil {
				return nil, nil, err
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
				return nil, nil, err
			}
		}
	}
	return before, after, nil
}

// readInto adds a file to one side. Its id is worked out from its content, as git would, since a
// work tree may have changed since the diff was made.
func (b *builder) readInto(side map[string]*blob, tree diff.Tree, name string) error {
	lang := b.indexedLanguage(name)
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

// blobIDs returns the id of each file of a tree that git made. Of any other tree, only the changed files are indexed.
func blobIDs(tree diff.Tree) (map[string]string, error) {
	type gitTree interface {
		Blobs() (map[string]string, error)
	}
	if t, ok := tree.(gitTree); ok {
		return t.Blobs()
	}
	return nil, nil
}

// indexedLanguage returns the language of a file, or nil if the file is not to be indexed.
func (b *builder) indexedLanguage(name string) *syntax.Language {
	if lang := syntax.For(name); lang != nil && b.families[lang.Family] && !isVendored(name) {
		return lang
	}
	return nil
}

func isVendored(name string) bool {
	return strings.HasPrefix(name, "vendor/") || strings.Contains("/"+name, "/node_modules/")
}

func (b *builder) blob(name, id string, lang *syntax.Language, read func() ([]byte, error)) *blob {
	key := id + path.Ext(name)
	if b.blobs[key] == nil {
		b.blobs[key] = &blob{lang: lang, read: read}
	}
	return b.blobs[key]
}

// parse fills in the facts of every blob, and counts those that were not cached. Files are read on one
// goroutine, which is all that a tree allows, and parsed on many.
func (b *builder) parse(ctx context.Context, cached shards) (parsed int, err error) {
	workers := pool.New().WithMaxGoroutines(runtime.GOMAXPROCS(0) + 1)
	defer workers.Wait()
	for key, file := range b.blobs {
		file.packed = cached.get(file.lang.Family, key)
		if file.packed != "" {
			continue
		}
		text, err := file.read()
		err = cmp.Or(context.Cause(ctx), err)
		if err != nil {
			return parsed, err
		}
		parsed++
		workers.Go(func() { file.packed = file.lang.Read(text).Pack() })
	}
	return parsed, nil
}
