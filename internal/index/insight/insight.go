// Package insight applies the symbol index to a change. It works out the reading
// order, the code that helps to read each file, and what a removal left dangling.
package insight

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/index/order"
	"github.com/lensgate/lensgate/internal/index/symbols"
	"github.com/lensgate/lensgate/internal/index/syntax"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// An Index is a [pipeline.Index]. It is also the [pipeline.Source] of its request,
// which lets it see the hunks of skipped files before they are dropped.
type Index struct {
	Source pipeline.Source
	Cache  *symbols.Cache // may be nil

	spans map[string][]report.Placement
	last  *study
}

// Collect implements [pipeline.Source].
func (x *Index) Collect(ctx context.Context, visit func(diff.Tree, *diff.File) error) (*diff.Change, error) {
	x.spans = map[string][]report.Placement{}
	return x.Source.Collect(ctx, func(base diff.Tree, f *diff.File) error {
		for _, h := range f.Hunks {
			first, last := order.Span(h, f.Kind == diff.Deleted)
			span := report.Placement{File: f.Path, LineStart: first, LineEnd: last, Index: len(x.spans[f.Path])}
			x.spans[f.Path] = append(x.spans[f.Path], span)
		}
		return visit(base, f)
	})
}

// study is the index, applied to one change.
type study struct {
	*symbols.Index
	change *diff.Change
	files  map[string]*changedFile
	sorted []*changedFile
	// filesRead and bytesRead are the size of what no rule skips.
	filesRead, bytesRead int

	// altered has the symbols whose declaration differs, or is gone.
	altered map[symbols.ID][]symbols.Edit
	created map[*syntax.Def]bool // functions that are new, or have moved
	defined []symbols.Symbol     // in the head, on a changed line
	users   map[symbols.ID][]symbols.Link

	// These are filled as related code is asked for.
	sources map[*symbols.File]*source
	edits   map[*changedFile]*editedFile
	names   *nameSearch
}

// A changedFile is one file of the change. Either side is nil where it is not indexed.
type changedFile struct {
	*diff.File
	before, after *symbols.File
	edits         []symbols.Edit
	hunks         []hunk
}

type hunk struct {
	first, last    int   // in the head, with context
	added, removed []int // the lines that are not blank
	defines        []symbols.Symbol
}

// Study implements [pipeline.Index].
func (x *Index) Study(ctx context.Context, change *diff.Change, ledger []report.File) (*pipeline.Study, error) {
	index, err := symbols.Build(ctx, change.Base, change.Head, change.Files, x.Cache)
	if err != nil {
		return nil, err
	}
	s := &study{
		Index: index, change: change, files: map[string]*changedFile{}, altered: map[symbols.ID][]symbols.Edit{},
		created: map[*syntax.Def]bool{}, sources: map[*symbols.File]*source{}, edits: map[*changedFile]*editedFile{},
	}
	for _, f := range change.Files {
		s.add(f)
	}
	var wanted []symbols.Symbol
	for _, c := range s.sorted {
		for _, edit := range c.edits {
			if edit.Old.Def != nil && edit.New.Def != nil {
				wanted = append(wanted, edit.New)
			}
		}
	}
	s.users = index.Head.Users(append(wanted, s.defined...))
	x.last = s

	result := &pipeline.Study{
		Related: s.related, Links: s.links, LookUp: s.lookUp, Parses: syntax.Parses,
		Findings: s.findDangling(ledger), Warnings: s.warnings(),
	}
	needsCgo := func(f report.File) bool { return f.Status != report.FileSkipped && syntax.Lacks(f.Path) }
	if i := slices.IndexFunc(ledger, needsCgo); i >= 0 {
		warning := fmt.Sprintf("this build has no symbol index for %s or any language but Go, so there is no reading order; "+
			"build lensgate with cgo (CGO_ENABLED=1 and a C compiler)", ledger[i].Path)
		result.Warnings = append(result.Warnings, warning)
		return result, nil
	}
	result.Order = s.order(ledger, x.spans)
	return result, nil
}

// shows reports whether a line of the head is in one of the file's hunks.
func (c *changedFile) shows(line int) bool {
	i := c.hunkAt(line)
	return i < len(c.hunks) && c.hunks[i].first <= line
}

func (s *study) inDiff(f *symbols.File, line int) bool {
	c := s.files[f.Path]
	return c != nil && c.shows(line)
}

func (s *study) add(f *diff.File) {
	c := &changedFile{File: f, after: s.Head.File(f.Path), edits: s.Edits(f)}
	if f.Kind != diff.Added {
		c.before = s.Base.File(f.Path)
	}
	if f.OldPath != "" {
		c.before = s.Base.File(f.OldPath)
	}
	s.files[f.Path] = c
	s.sorted = append(s.sorted, c)
	if len(f.Hunks) > 0 {
		s.filesRead++
		s.bytesRead += f.Size
	}
	for _, edit := range c.edits {
		if edit.Old.Def != nil {
			s.altered[edit.Old.ID()] = append(s.altered[edit.Old.ID()], edit)
		} else if edit.New.Kind == syntax.Function {
			s.created[edit.New.Def] = true
		}
	}
	for _, h := range f.Hunks {
		var read hunk
		read.first, read.last = order.Span(h, f.Kind == diff.Deleted)
		for line := range h.Lines() {
			switch {
			case line.Op == ' ' || strings.TrimSpace(line.Text) == "":
			case line.Op == '+':
				read.added = append(read.added, line.New)
			default:
				read.removed = append(read.removed, line.Old)
			}
		}
		read.defines = s.defines(c, read)
		c.hunks = append(c.hunks, read)
		for _, d := range read.defines {
			if d.File == c.after {
				s.defined = append(s.defined, d)
			}
		}
	}
}

// defines returns the symbols that a hunk's changed lines belong to: as they are in
// the head, if they are still there.
func (s *study) defines(c *changedFile, h hunk) (all []symbols.Symbol) {
	if c.after != nil {
		all = c.after.Holding(h.added)
	}
	if c.before == nil || len(h.removed) == 0 {
		return all
	}
	now := map[string]symbols.Symbol{}
	have := map[string]bool{}
	for _, d := range all {
		have[d.Name()] = true
	}
	if c.after != nil {
		for _, d := range c.after.Symbols() {
			if _, taken := now[d.Name()]; !taken || int(d.Start) <= h.last {
				now[d.Name()] = d
			}
		}
	}
	for _, old := range c.before.Holding(h.removed) {
		if d, kept := now[old.Name()]; kept {
			old = d
		}
		if !have[old.Name()] {
			all = append(all, old)
			have[old.Name()] = true
		}
	}
	return all
}

// warnings says what the index could not do. Of the files that it skipped, only those in the change are named.
func (s *study) warnings() (warnings []string) {
	const most = 3
	if s.Unsaved != nil {
		warnings = append(warnings, fmt.Sprintf("the symbol index could not be cached, and will be built again: %v", s.Unsaved))
	}
	skipped := map[string][]string{}
	for _, c := range s.sorted {
		if c.after != nil && c.after.Problem != "" {
			skipped[c.after.Problem] = append(skipped[c.after.Problem], c.Path)
		}
	}
	for _, why := range slices.Sorted(maps.Keys(skipped)) {
		names := strings.Join(skipped[why][:min(most, len(skipped[why]))], ", ")
		if n := len(skipped[why]) - most; n > 0 {
			names += fmt.Sprintf(" and %d more", n)
		}
		warnings = append(warnings, fmt.Sprintf("the symbol index skipped %s: %s", names, why))
	}
	return warnings
}
