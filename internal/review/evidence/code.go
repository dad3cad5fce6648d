// Package evidence is the code of a change as a review consults it: the text of its
// files, the quotes that findings make of them, and what a model looks up.
package evidence

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/abridge"
	"github.com/lensgate/lensgate/internal/review/collect"
	"github.com/lensgate/lensgate/internal/review/digest"
	"github.com/lensgate/lensgate/internal/review/mask"
	"github.com/lensgate/lensgate/internal/review/skip"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

const largestRead = 2 << 20

// An Excerpt is code from one file, under a heading, as in pipeline.Excerpt.
type Excerpt struct {
	File, Text string
	Rank       int
	InDiff     bool
	Incidental bool
	KeyOnly    bool
}

// An Index has the code that bears on a changed file, on the change's signatures, and on a name.
type Index struct {
	Related func(file string) []Excerpt
	Links   func() []Excerpt
	LookUp  func(name string) []Excerpt
	Parses  func(file string, before, after []byte) bool
}

// Code reads the two sides of a change. It may be used concurrently.
type Code struct {
	Change *collect.Change
	Mask   mask.Masker
	// BlockAt gives the threshold of a finding in a file. It starts as the default for all.
	BlockAt func(file string) report.Severity

	exclude []string
	index   func() Index

	mu         sync.Mutex
	head, base side
	sources    map[string]*source
	lookups    map[lenses.Lookup]string
	err        error

	searched      map[string]string // texts of the head, by file
	searchedBytes int
}

// A side is the head or the base.
type side struct {
	tree    diff.Tree // may be nil
	paths   map[string]bool
	listErr error
	digests map[string]string
}

// New returns the code of a change. Excluded files are never shown, since they may be
// excluded so as not to leave the machine. index is called when it is first needed.
func New(change *collect.Change, masker mask.Masker, exclude []string, index func() Index) *Code {
	return &Code{
		Change: change, Mask: masker, exclude: exclude, index: sync.OnceValue(index),
		BlockAt: func(string) report.Severity { return "" },
		head:    side{tree: change.Head, digests: map[string]string{}},
		base:    side{tree: change.Base, digests: map[string]string{}},
		sources: map[string]*source{}, lookups: map[lenses.Lookup]string{}, searched: map[string]string{},
	}
}

// Err returns the first failure to read the head. After one, a file may have been taken to be gone.
func (c *Code) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// Excluded reports whether config excludes a file.
func (c *Code) Excluded(file string) bool { return skip.MatchAny(c.exclude, file) }

// withheld reports whether nothing of a file may be sent, beyond any diff of it that is read.
func (c *Code) withheld(file string) bool { return c.Excluded(file) || skip.HoldsCredentials(file) }

// Show writes a file's change as a lens reads it, with large deletions shortened and secrets masked.
func (c *Code) Show(f *diff.File) string { return c.Mask.Known(lenses.Show(abridge.File(f))) }

// Related returns the code that helps to read a changed file, best first.
func (c *Code) Related(file string) []Excerpt { return c.allowed(c.index().Related(file)) }

// Links returns the changed signatures with their uses.
func (c *Code) Links() []Excerpt { return c.allowed(c.index().Links()) }

func (c *Code) allowed(excerpts []Excerpt) []Excerpt {
	return slices.DeleteFunc(slices.Clone(excerpts), func(e Excerpt) bool { return c.withheld(e.File) })
}

// listed returns the files of one side. The caller holds c.mu. A work tree also holds
// what git does not know, such as .env and .git, which is no part of what is reviewed.
func (c *Code) listed(s *side) map[string]bool {
	if s.paths != nil {
		return s.paths
	}
	s.paths = map[string]bool{}
	if s.tree != nil {
		var paths []string
		paths, s.listErr = s.tree.Paths()
		for _, name := range paths {
			s.paths[name] = true
		}
	}
	return s.paths
}

// read returns a file's text, and false if it cannot be read for any reason. The caller holds c.mu.
func (c *Code) read(s *side, file string) (text string, ok bool) {
	text, err := c.tryRead(s, file)
	return text, err == nil
}

func (c *Code) tryRead(s *side, file string) (string, error) {
	if !c.listed(s)[file] {
		return "", fs.ErrNotExist
	}
	data, err := s.tree.Read(file, largestRead)
	return string(data), err
}

// readHead is like read, for a file that a decision may rest on, so it records a failure for [Code.Err].
func (c *Code) readHead(file string) (text string, ok bool) {
	text, err := c.tryRead(&c.head, file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, diff.ErrLink) {
		c.err = cmp.Or(c.err, fmt.Errorf("read %s: %w", file, err))
	}
	if c.head.listErr != nil {
		c.err = cmp.Or(c.err, fmt.Errorf("list the files: %w", c.head.listErr))
	}
	return text, err == nil
}

// Lines returns the lines of a file of the head, or nil if there is none.
func (c *Code) Lines(file string) []string {
	if src := c.source(file); src.exists && !src.deleted {
		return src.lines
	}
	return nil
}

// BaseLines returns the lines that a file of the head had in the base, or nil if it is new.
func (c *Code) BaseLines(file string) []string {
	if c.Change.File(file) == nil {
		return c.Lines(file)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	text, ok := c.readBase(file)
	if !ok {
		return nil
	}
	return splitLines(text)
}

func (c *Code) readBase(file string) (text string, ok bool) {
	f := c.Change.File(file)
	if f.Kind == diff.Added {
		return "", false
	}
	return c.read(&c.base, cmp.Or(f.OldPath, file))
}

// splitLines never returns nil.
func splitLines(text string) []string { return slices.AppendSeq([]string{}, strings.Lines(text)) }

// Digest identifies the text of a file of the head, and is "" if there is none.
func (c *Code) Digest(file string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, known := c.head.digests[file]; !known {
		text, ok := c.readHead(file)
		f := c.Change.File(file)
		c.head.digests[file] = textDigest(text, ok)
		if f != nil && f.Kind != diff.Deleted && (!ok || len(text) == largestRead) {
			// This is a link, a submodule, or a file too long to have been read whole.
			c.head.digests[file] = digest.Short(cmp.Or(f.NewBlob, f.Digest))
		}
	}
	return c.head.digests[file]
}

// BaseDigest is [Code.Digest] for the base.
func (c *Code) BaseDigest(file string) string {
	if c.Change.File(file) == nil {
		return c.Digest(file)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, known := c.base.digests[file]; !known {
		c.base.digests[file] = textDigest(c.readBase(file))
	}
	return c.base.digests[file]
}

// textDigest is the same for a work tree's copy of a file, whatever its line endings.
func textDigest(text string, exists bool) string {
	if !exists {
		return ""
	}
	return digest.Short(strings.ReplaceAll(text, "\r\n", "\n"))
}
