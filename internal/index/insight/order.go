package insight

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/index/order"
	"github.com/lensgate/lensgate/internal/index/symbols"
	"github.com/lensgate/lensgate/internal/index/syntax"
	"github.com/lensgate/lensgate/report"
)

func (s *study) order(ledger []report.File, spans map[string][]report.Placement) *report.Order {
	o := &orderer{study: s, implements: symbols.Implements(s.defined), names: map[symbols.ID]order.Symbol{}}
	var hunks []order.Hunk
	var noHunk []string
	for _, row := range ledger {
		rule, _, _ := strings.Cut(row.Reason, ":")
		if len(spans[row.Path]) == 0 || rule == "binary" {
			noHunk = append(noHunk, row.Path)
			continue
		}
		c := s.files[row.Path]
		obstacle := c.whyUnranked(len(spans[row.Path]))
		for i, span := range spans[row.Path] {
			h := order.Hunk{Placement: span}
			switch {
			case row.Status == report.FileSkipped:
				h.Reason = row.Reason
				h.Generated = rule != "excluded"
			case obstacle != "":
				h.Reason = obstacle
			default:
				o.describe(&h, c, c.hunks[i])
			}
			hunks = append(hunks, h)
		}
	}
	return order.Of(hunks, noHunk)
}

// whyUnranked says why a file's hunks cannot be ranked, or is "".
func (c *changedFile) whyUnranked(hunks int) string {
	side := c.after
	if c.Kind == diff.Deleted {
		side = c.before
	}
	switch {
	case syntax.For(c.Path) == nil:
		return "no symbol index covers this kind of file"
	case side == nil || len(c.hunks) != hunks:
		return "the index lacks this version of the file"
	case side.Problem != "":
		return "the index skipped this file: " + side.Problem
	}
	return ""
}

// An orderer describes hunks in the terms that package order needs.
type orderer struct {
	*study
	implements map[symbols.Symbol][]symbols.Symbol
	names      map[symbols.ID]order.Symbol
}

func (o *orderer) symbol(s symbols.Symbol) order.Symbol {
	id := s.ID()
	if known, ok := o.names[id]; ok {
		return known
	}
	named := order.Symbol{ID: fmt.Sprint(id), Name: title(s)}
	for i, use := range o.users[id] {
		if i == 0 || use.From != o.users[id][i-1].From {
			named.Reach++
		}
	}
	o.names[id] = named
	return named
}

func title(s symbols.Symbol) string {
	if owner, ok := strings.CutSuffix(s.Name(), "."+syntax.Constructor); ok {
		return owner + "'s constructor"
	}
	return s.Name()
}

// describe fills in what a hunk defines, implements and uses, and the signatures that it changes.
func (o *orderer) describe(h *order.Hunk, c *changedFile, read hunk) {
	isCode := func(d symbols.Symbol) bool { return !d.IsTest() }
	definesOnlyTests := len(read.defines) > 0 && !slices.ContainsFunc(read.defines, isCode)
	h.Test = symbols.IsTest(c.Path) || definesOnlyTests
	for _, d := range read.defines {
		h.Defines = append(h.Defines, o.symbol(d))
		for _, base := range o.implements[d] {
			h.Implements = append(h.Implements, o.symbol(base))
		}
	}
	links := slices.Concat(linksOn(c.after, read.added), linksOn(c.before, read.removed))
	// A call's arguments can be on lines of their own, and so can what a test expects.
	for _, link := range o.linksAround(c, read) {
		inHunk := read.first <= link.Line && link.Line <= read.last
		if h.Test || inHunk && o.altered[link.To.ID()] != nil {
			links = append(links, link)
		}
	}
	seen := map[symbols.ID]bool{}
	for _, link := range links {
		id := link.To.ID()
		isInChange := o.files[link.To.File.Path] != nil || o.altered[id] != nil
		if isInChange && !seen[id] {
			seen[id] = true
			h.Uses = append(h.Uses, o.symbol(link.To))
		}
	}
	h.Signatures = c.signaturesIn(read, h.Index)
}

// signaturesIn returns the declarations that a hunk adds, removes or alters. index is the hunk's place in its file.
func (c *changedFile) signaturesIn(h hunk, index int) (all []report.Signature) {
	for _, edit := range c.edits {
		d, lines := edit.New, h.added
		if d.Def == nil {
			d, lines = edit.Old, h.removed
		}
		isNewField := edit.Old.Def == nil && d.Kind == syntax.Value && strings.Contains(d.Name(), ".")
		if isNewField {
			continue // a new type's fields go without saying
		}
		_, startsOnChangedLine := slices.BinarySearch(lines, int(d.Start))
		isAltered := edit.Old.Def != nil && edit.New.Def != nil
		if startsOnChangedLine || isAltered && c.hunkAt(int(d.Start)) == index {
			all = append(all, report.Signature{Symbol: title(d), Now: signature(edit.New), Was: signature(edit.Old)})
		}
	}
	return all
}

// hunkAt returns the first hunk that ends at or after a line.
func (c *changedFile) hunkAt(line int) int {
	i, _ := slices.BinarySearchFunc(c.hunks, line, func(h hunk, line int) int { return cmp.Compare(h.last, line) })
	return i
}

func signature(s symbols.Symbol) string {
	if s.Def == nil {
		return ""
	}
	return s.Signature()
}

func linksOn(f *symbols.File, lines []int) []symbols.Link {
	if f == nil || len(lines) == 0 {
		return nil
	}
	return slices.DeleteFunc(f.Links(lines[0], lines[len(lines)-1]), func(l symbols.Link) bool {
		_, on := slices.BinarySearch(lines, l.Line)
		return !on
	})
}

// linksAround returns the links in a hunk, and in the functions that it changes.
func (s *study) linksAround(c *changedFile, h hunk) []symbols.Link {
	const furthest = 200 // lines
	if c.after == nil {
		return nil
	}
	first, last := h.first, h.last
	for _, d := range h.defines {
		if d.File == c.after && d.Kind == syntax.Function {
			first, last = min(first, int(d.Start)), max(last, int(d.End))
		}
	}
	return c.after.Links(max(first, h.first-furthest), min(last, h.last+furthest))
}
