package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/review/skip"
	"github.com/lensgate/lensgate/report"
)

// collection is a change with each file's fate decided.
type collection struct {
	*diff.Change
	subject  gate.Subject  // every file, whatever the request's paths
	ledger   []report.File // the files within those paths
	read     []*diff.File  // those of them that no rule skips
	leftOut  []string
	byPath   map[string]*diff.File
	regionOf map[string]int
}

// Subject collects the request's change as the gate sees it, keeping none of
// its text. It uses only Source, Exclude, Untrusted, HouseRules, Regions and Change.Aside.
func Subject(ctx context.Context, req Request) (gate.Subject, error) {
	c, err := collect(ctx, req, func(*diff.File) bool { return false })
	if err != nil {
		return gate.Subject{}, err
	}
	return c.subject, nil
}

// collect drops the text of unwanted and skipped files as it goes, so that
// memory follows what is to be read and not the size of the change.
func collect(ctx context.Context, req Request, wanted func(*diff.File) bool) (*collection, error) {
	rules := skip.Rules{Exclude: req.Exclude, Untrusted: req.Untrusted}
	skipped, unskipped, kept, size := map[string]string{}, map[string]bool{}, map[string]bool{}, 0
	change, err := req.Source.Collect(ctx, func(base diff.Tree, f *diff.File) error {
		if rules.Base, rules.Attributes = base, base; req.Untrusted && req.HouseRules != nil {
			rules.Attributes = req.HouseRules // an author can choose an old merge base
		}
		if reason := rules.Reason(f); reason != "" {
			skipped[f.Path], f.Hunks = reason, nil
		} else {
			unskipped[f.Path] = true
		}
		if kept[f.Path] = kept[f.Path] || wanted(f); !kept[f.Path] {
			f.Hunks = nil
		}
		if f.Hunks != nil {
			size += f.Size
		}
		if size > diff.MaxSize {
			return fmt.Errorf("more than %d MB of diff is left after skips (passed at %s); add what needs no review to exclude, or review a part by naming paths", diff.MaxSize>>20, f.Path)
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}

	c := &collection{Change: change, subject: gate.Subject{Content: change.Content(), State: change.State, Aside: req.Change.Aside}}
	c.byPath, c.regionOf = make(map[string]*diff.File, len(change.Files)), map[string]int{}
	for _, f := range change.Files {
		c.byPath[f.Path] = f
		row := report.File{
			Path: f.Path, OldPath: f.OldPath, Kind: string(f.Kind), Added: f.Added, Deleted: f.Deleted,
			Status: report.FilePlanned, Reason: skipped[f.Path], BaseBlob: f.OldBlob, Digest: f.Digest,
		}
		switch {
		case !unskipped[f.Path]:
			row.Status = report.FileSkipped
			if strings.HasPrefix(row.Reason, "binary") {
				row.Added, row.Deleted = 0, 0 // it has no lines to count
			}
		case row.Reason != "": // a patch series, or a change of type
			row.Reason = "one version of it was skipped as " + row.Reason
		}
		c.subject.Files = append(c.subject.Files, row)
		if !kept[f.Path] {
			c.leftOut = append(c.leftOut, f.Path)
			continue
		}
		c.ledger = append(c.ledger, row)
		if row.Status != report.FileSkipped {
			c.read = append(c.read, f)
		}
	}
	if req.Regions != nil {
		c.subject.Regions = req.Regions(c.subject.Files)
	}
	for i, region := range c.subject.Regions {
		for _, file := range region.Files {
			c.regionOf[file] = i
		}
	}
	if req.ByRegion {
		slices.SortStableFunc(c.read, func(a, b *diff.File) int { return c.regionOf[a.Path] - c.regionOf[b.Path] })
	}
	return c, nil
}

// region returns the zero region for a file that is in none.
func (c *collection) region(file string) report.Region {
	if i, ok := c.regionOf[file]; ok {
		return c.subject.Regions[i]
	}
	return report.Region{}
}

// within returns the test for a file being inside the request's paths.
func within(paths []string) func(*diff.File) bool {
	return func(f *diff.File) bool {
		return len(paths) == 0 || slices.ContainsFunc(paths, func(p string) bool { return covers(p, f.Path) || covers(p, f.OldPath) })
	}
}

// covers takes a path literally unless it has a wildcard: [id].tsx is a name.
func covers(path, file string) bool {
	return file != "" && (path == "." || path == file || strings.HasPrefix(file, path+"/") ||
		strings.ContainsAny(path, "*?") && doublestar.MatchUnvalidated(path, file))
}

// checkPaths tells a mistyped path, which is an error, from one that is merely unchanged.
func (c *collection) checkPaths(paths []string) (unchanged []string, err error) {
	for _, p := range paths {
		if slices.ContainsFunc(c.Files, within([]string{p})) {
			continue
		}
		known := slices.Clone(c.Untracked)
		if c.Head != nil {
			inHead, err := c.Head.Paths()
			if err != nil {
				return nil, err
			}
			known = append(known, inHead...)
		}
		if p != "." && !slices.ContainsFunc(known, func(file string) bool { return covers(p, file) }) {
			return nil, errors.New("no file matches the path " + p + "; check its spelling, or leave it out to review the whole change")
		}
		unchanged = append(unchanged, p)
	}
	return unchanged, nil
}
