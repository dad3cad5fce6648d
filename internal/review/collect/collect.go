// Package collect reads a change from its source, and decides which of its files a
// review takes up, which a rule skips, and which are outside the review's paths.
package collect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/abridge"
	"github.com/lensgate/lensgate/internal/review/skip"
	"github.com/lensgate/lensgate/report"
)

// A Source passes each file section to visit as it is read, in the manner of [diff.Parse].
type Source func(ctx context.Context, visit func(base diff.Tree, f *diff.File) error) (*diff.Change, error)

// Options say which files are wanted.
type Options struct {
	// Wanted chooses the files of the ledger. Watched ones keep their text even if they are not wanted.
	Wanted, Watched func(*diff.File) bool
	Exclude         []string
	// Untrusted is set when the change's author is not the one running the review.
	// Attributes are then read from Trusted, if there is one.
	Untrusted bool
	Trusted   diff.Tree
	// Regions, if set, divides the files. With ByRegion, Read is in the order of the regions.
	Regions  func(files []report.File) []report.Region
	ByRegion bool
}

// A Change is a change whose files are each to be read, skipped or left out.
type Change struct {
	*diff.Change
	Rows    []report.File // a row for every changed file
	Ledger  []report.File // the rows of the wanted files
	Read    []*diff.File  // the wanted files that no rule skips
	LeftOut []string      // the files that are not wanted
	Watched []*diff.File  // the files of LeftOut whose text was kept
	Regions []report.Region

	byPath   map[string]*diff.File
	regionOf map[string]int
}

// selection is what is decided about the files while they are read, by path. A patch
// series has several sections for one path.
type selection struct {
	skipReason map[string]string
	unskipped  map[string]bool
	wanted     map[string]bool
	size       int
}

// From collects a change. It drops the text of unwanted and skipped files as it goes,
// so that memory follows what is to be read and not the size of the change.
func From(ctx context.Context, source Source, o Options) (*Change, error) {
	s := &selection{skipReason: map[string]string{}, unskipped: map[string]bool{}, wanted: map[string]bool{}}
	rules := skip.Rules{Exclude: o.Exclude, Untrusted: o.Untrusted}
	change, err := source(ctx, func(base diff.Tree, f *diff.File) error {
		rules.Base, rules.Attributes = base, base
		if o.Untrusted && o.Trusted != nil {
			rules.Attributes = o.Trusted // an author can choose an old merge base
		}
		if err := s.add(f, rules.Reason(f), o); err != nil {
			return err
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	c := &Change{Change: change, byPath: make(map[string]*diff.File, len(change.Files)), regionOf: map[string]int{}}
	for _, f := range change.Files {
		c.add(f, s.row(f), s.wanted[f.Path])
	}
	c.assignRegions(o)
	return c, nil
}

func (s *selection) add(f *diff.File, skipReason string, o Options) error {
	if skipReason != "" {
		s.skipReason[f.Path] = skipReason
		f.Hunks = nil
	} else {
		s.unskipped[f.Path] = true
		abridge.Trim(f)
	}
	s.wanted[f.Path] = s.wanted[f.Path] || o.Wanted(f)
	switch {
	case s.wanted[f.Path] && f.Hunks != nil:
		s.size += f.Size
	case !o.Watched(f) || f.Size > diff.MaxSize:
		f.Hunks = nil
	}
	if f.Hunks == nil {
		f.Omitted = nil
	}
	if s.size > diff.MaxSize {
		return fmt.Errorf("more than %d MB of diff is left after skips (passed at %s); "+
			"add what needs no review to exclude, or review a part by naming paths", diff.MaxSize>>20, f.Path)
	}
	return nil
}

func (s *selection) row(f *diff.File) report.File {
	row := report.File{
		Path: f.Path, OldPath: f.OldPath, Kind: string(f.Kind), Added: f.Added, Deleted: f.Deleted,
		Status: report.FilePlanned, Reason: s.skipReason[f.Path], BaseBlob: f.OldBlob, Digest: f.Digest,
	}
	switch {
	case !s.unskipped[f.Path]:
		row.Status = report.FileSkipped
		if strings.HasPrefix(row.Reason, "binary") {
			row.Added, row.Deleted = 0, 0 // it has no lines to count
		}
	case row.Reason != "": // a patch series, or a change of type
		row.Reason = "one version of it was skipped as " + row.Reason
	default:
		row.Reason = abridge.File(f).Note
	}
	return row
}

func (c *Change) add(f *diff.File, row report.File, wanted bool) {
	c.byPath[f.Path] = f
	c.Rows = append(c.Rows, row)
	if !wanted {
		c.LeftOut = append(c.LeftOut, f.Path)
		if f.Hunks != nil {
			c.Watched = append(c.Watched, f)
		}
		return
	}
	c.Ledger = append(c.Ledger, row)
	if row.Status != report.FileSkipped {
		c.Read = append(c.Read, f)
	}
}

func (c *Change) assignRegions(o Options) {
	if o.Regions != nil {
		c.Regions = o.Regions(c.Rows)
	}
	for i, region := range c.Regions {
		for _, file := range region.Files {
			c.regionOf[file] = i
		}
	}
	if o.ByRegion {
		slices.SortStableFunc(c.Read, func(a, b *diff.File) int { return c.regionOf[a.Path] - c.regionOf[b.Path] })
	}
}

// File returns nil for a file that is not changed.
func (c *Change) File(path string) *diff.File { return c.byPath[path] }

// Region returns the zero region for a file that is in none.
func (c *Change) Region(file string) report.Region {
	if i, ok := c.regionOf[file]; ok {
		return c.Regions[i]
	}
	return report.Region{}
}
