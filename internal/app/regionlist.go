package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/review/provenance"
	"github.com/lensgate/lensgate/internal/review/regions"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

// A Page chooses the rows of a listing of regions.
type Page struct {
	Region        string // only this one, and those inside it
	Depth         int    // levels, from 1
	Offset, Limit int    // a limit of 0 is none
}

// ListRegions returns a page of the target's regions, or of its provenance.
func (w *Workspace) ListRegions(ctx context.Context, e *Engine, t Target, provenance bool, page Page) (*render.Regions, error) {
	if provenance {
		return w.Provenance(ctx, e, t, page)
	}
	m, err := w.Regions(ctx, e, t)
	if err != nil {
		return nil, err
	}
	return m.Listing(page)
}

// Listing returns a page of the regions.
func (m *RegionMap) Listing(page Page) (*render.Regions, error) {
	l := &render.Regions{Source: m.Source, Files: len(m.Files), Notes: m.Notes}
	all := m.Regions
	if page.Region != "" {
		r, err := regions.Find(all, page.Region)
		if err != nil {
			return nil, err
		}
		all = []report.Region{r}
	}
	makeRow := rowMaker(m.Files)
	for _, r := range all {
		row := makeRow(r)
		if u := m.Unit(r.ID); u != nil {
			row.Commits, row.Lines, row.Shared = len(u.Commits), u.Lines, u.Shared
		}
		l.Regions = append(l.Regions, row)
	}
	return paged(l, page), nil
}

// rowMaker returns a function that makes a region's row, with the lines added and deleted in its files.
func rowMaker(files []report.File) func(report.Region) render.RegionRow {
	byPath := map[string]report.File{}
	for _, f := range files {
		byPath[f.Path] = f
	}
	return func(r report.Region) render.RegionRow {
		row := render.RegionRow{Region: r}
		for _, file := range r.Files {
			row.Added += byPath[file].Added
			row.Deleted += byPath[file].Deleted
		}
		return row
	}
}

func paged(l *render.Regions, page Page) *render.Regions {
	l.Total, l.Offset = len(l.Regions), min(page.Offset, len(l.Regions))
	end := min(l.Offset+min(cmp.Or(page.Limit, l.Total), l.Total), l.Total)
	l.Regions = append([]render.RegionRow{}, l.Regions[l.Offset:end]...)
	l.Shown, l.Truncated = len(l.Regions), end < l.Total
	return l
}

// Provenance lists the units of history that made the target, whatever its walkthrough says.
func (w *Workspace) Provenance(ctx context.Context, e *Engine, t Target, page Page) (*render.Regions, error) {
	breakdown, err := w.units(ctx, e, t)
	if err == nil {
		err = breakdown.Attribute(ctx)
	}
	if err != nil {
		return nil, err
	}
	m, err := e.Regions(ctx, t)
	if err != nil {
		return nil, err
	}
	l := &render.Regions{
		Source: "provenance", Files: len(m.Files), Unattributed: breakdown.Unattributed,
		Notes: slices.Concat(provenanceNotes(breakdown), w.noteOpenBranches(ctx, breakdown)),
		Commits: &render.CommitCounts{
			Own: breakdown.Own, Inherited: breakdown.Inherited, UpstreamMerges: breakdown.Syncs,
			Total: breakdown.Own + breakdown.Inherited + breakdown.Syncs,
		},
	}
	areas := map[string][]string{}
	for _, f := range m.Files {
		area := regions.Area(f.Path)
		areas[area] = append(areas[area], f.Path)
	}
	for _, area := range slices.Sorted(maps.Keys(areas)) {
		l.Areas = append(l.Areas, render.Area{ID: area, Files: len(areas[area])})
	}

	row := m.derivedRowMaker()
	addUnits(l, breakdown, page, row)
	if len(breakdown.Unowned) > 0 && (page.Region == "" || page.Region == report.OtherChanges) {
		l.Regions = append(l.Regions, row(report.OtherChanges, "Other changes", breakdown.Unowned))
	}
	area := strings.TrimSuffix(page.Region, "/")
	if l.Regions == nil && areas[area] != nil {
		l.Regions = []render.RegionRow{row(area, area, areas[area])}
		l.Regions[0].Provenance = "area"
	} else if l.Regions == nil && page.Region != "" {
		return nil, fmt.Errorf("no unit or area is called %q; lensgate regions --provenance lists them", page.Region)
	}
	return paged(l, page), nil
}

// A rowFunc makes the row of a region that nobody declared.
type rowFunc func(id, title string, files []string) render.RegionRow

func (m *RegionMap) derivedRowMaker() rowFunc {
	makeRow := rowMaker(m.Files)
	byPath := map[string]report.File{}
	for _, f := range m.Files {
		byPath[f.Path] = f
	}
	return func(id, title string, files []string) render.RegionRow {
		var own []report.File
		for _, file := range files {
			own = append(own, byPath[file])
		}
		group := regions.Group{ID: id, Title: title, Tier: "other", Files: files}
		return makeRow(partitionUnsigned(m.book, []regions.Group{group}, own)[0])
	}
}

// addUnits adds a row to a listing for each unit that the page asks for.
func addUnits(l *render.Regions, breakdown *provenance.Breakdown, page Page, row rowFunc) {
	inside := map[*provenance.Unit]int{} // how far below the unit that was asked for
	hidden := false                      // the top-level unit is superseded
	breakdown.Walk(provenance.Levels, func(u, parent *provenance.Unit, depth int) {
		if depth == 0 {
			hidden = u.Superseded() && page.Region == ""
		}
		asked := page.Region != "" && len(inside) == 0 && isNameOf(page.Region, u)
		if above, ok := inside[parent]; ok {
			inside[u] = above + 1
		} else if asked {
			inside[u] = 0
		}
		below, wanted := inside[u]
		if page.Region == "" {
			below, wanted = depth, true
		} else {
			below-- // A unit that is asked for comes with its direct children.
		}
		if !wanted || below >= max(page.Depth, 1) || hidden {
			return
		}
		r := row(u.ID, u.Title, u.Files)
		r.Provenance, r.Depth = string(u.Source), depth
		r.Commits, r.Lines, r.Shared = len(u.Commits), u.Lines, u.Shared
		r.Superseded = u.Superseded()
		if parent != nil {
			r.Parent = parent.ID
		}
		if depth == 0 || asked {
			r.Runs = u.Runs
		}
		if asked && u.Superseded() {
			const note = "%s is superseded: none of its lines is left. Its files now belong to: %s"
			l.Notes = append(l.Notes, fmt.Sprintf(note, u.ID, cmp.Or(strings.Join(u.By, ", "), "no unit")))
		}
		l.Regions = append(l.Regions, r)
	})
}

// An Authorship is a run of lines, and the unit that wrote it.
type Authorship struct {
	report.Snippet
	Unit, Title string
}

// Authors returns each file's runs of lines. A change with no commits has none.
func (w *Workspace) Authors(ctx context.Context, e *Engine, t Target, m *RegionMap) (map[string][]Authorship, error) {
	breakdown := m.breakdown
	if breakdown == nil {
		var err error
		breakdown, err = w.units(ctx, e, w.committedPart(ctx, t))
		if err == nil {
			err = breakdown.Attribute(ctx)
		}
		if errors.Is(err, errNoCommits) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
	}
	byFile := map[string][]Authorship{}
	for _, u := range breakdown.Units {
		for _, run := range u.Runs {
			byFile[run.File] = append(byFile[run.File], Authorship{run, u.ID, u.Title})
		}
	}
	edited, err := w.uncommittedFiles(ctx, t)
	for _, path := range edited {
		delete(byFile, path) // Its lines have moved since the commits wrote them.
	}
	return byFile, err
}

// UnitMap returns one unit of history as a map, so that it can be named and owned.
func (w *Workspace) UnitMap(ctx context.Context, e *Engine, t Target, name string) (*RegionMap, error) {
	l, err := w.Provenance(ctx, e, t, Page{Region: name})
	if err != nil {
		return nil, err
	}
	return &RegionMap{Source: sourceMerges, Regions: []report.Region{l.Regions[0].Region}}, nil
}

// isNameOf reports whether name is a unit's id, its pull request's number, or the start of its commit's id.
func isNameOf(name string, u *provenance.Unit) bool {
	const shortest = 7
	isCommit := u.Source == provenance.FromCommit && len(name) >= shortest && strings.HasPrefix(u.Commits[0].ID, name)
	return isCommit || slices.Contains([]string{name, regions.Slug(name), "pr-" + strings.TrimPrefix(name, "#")}, u.ID)
}

func provenanceNotes(breakdown *provenance.Breakdown) []string {
	notes := append([]string{}, breakdown.Notes...)
	count := func(n int, format string, args ...any) {
		if n > 0 {
			notes = append(notes, fmt.Sprintf(format, append([]any{n}, args...)...))
		}
	}
	superseded, alone := 0, 0
	for _, u := range breakdown.Units {
		if u.Superseded() {
			superseded++
		} else if u.Source == provenance.FromCommit {
			alone++
		}
	}
	if len(breakdown.Units) == 0 {
		notes = append(notes, "the range has no work of its own to carve")
	}
	count(breakdown.Inherited, "%d commit(s) are inherited from %s, and are not carved", breakdown.Parent)
	count(breakdown.Syncs, "%d merge(s) from upstream were skipped")
	count(superseded, "%d unit(s) are superseded and not listed; --region ID says what became of one")
	count(alone, "%d commit(s) belong to no tag, merge or branch that is still here, and stand alone")
	count(breakdown.Unattributed,
		"%d added line(s) belong to no unit: a skipped merge wrote them, or blame finds them in the base")
	return notes
}
