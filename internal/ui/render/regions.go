package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/report"
)

// Regions is one page of what lensgate regions prints.
type Regions struct {
	// Source is walkthrough, merges, provenance or none.
	Source  string      `json:"source"`
	Regions []RegionRow `json:"regions"`
	Notes   []string    `json:"notes"`
	Files   int         `json:"changed_files"`

	Total     int  `json:"total"`
	Offset    int  `json:"offset"`
	Shown     int  `json:"shown"`
	Truncated bool `json:"truncated"`

	// The rest is for provenance.
	Commits      *CommitCounts `json:"commits,omitempty"`
	Areas        []Area        `json:"areas,omitempty"`
	Unattributed int           `json:"unattributed_lines,omitempty"`
}

// A RegionRow is a region, or a unit of history: a merged branch, a review round or a commit.
type RegionRow struct {
	report.Region
	Added   int `json:"added"` // in its files, whoever wrote them
	Deleted int `json:"deleted"`
	Depth   int `json:"depth"`

	Provenance string           `json:"provenance,omitempty"`
	Parent     string           `json:"parent,omitempty"`
	Commits    int              `json:"commits,omitempty"`
	Lines      int              `json:"lines,omitempty"` // added lines that it wrote, in any file
	Shared     []string         `json:"shared_files,omitempty"`
	Runs       []report.Snippet `json:"runs,omitempty"` // those lines
	Superseded bool             `json:"superseded,omitempty"`
}

// CommitCounts accounts for every commit of a range.
type CommitCounts struct {
	Total          int `json:"total"`
	Own            int `json:"own"`
	Inherited      int `json:"inherited"`
	UpstreamMerges int `json:"upstream_merges"`
}

// An Area is a part of the tree, and how many changed files it has.
type Area struct {
	ID    string `json:"id"`
	Files int    `json:"files"`
}

// Text returns the page for a terminal. In detail, each row lists its files.
func (l *Regions) Text(detail, colour bool) string {
	p := &textWriter{colour: colour}
	for i, r := range l.Regions {
		indent := strings.Repeat("  ", r.Depth)
		p.line("%s%s  %s", indent, p.paint(bold, Inert(r.ID)), prose(r.Title))
		p.line("%s  %s", indent, p.paint(dim, Inert(r.facts())))
		if detail || r.ID == report.OtherChanges {
			p.wrap(indent+"  ", indent+"  ", r.Summary)
		}
		if detail && i == 0 {
			p.regionFiles(r)
		}
	}
	if len(l.Areas) > 0 && !detail {
		var areas []string
		for _, a := range l.Areas {
			areas = append(areas, fmt.Sprintf("%s (%d)", a.ID, a.Files))
		}
		p.wrap("\nAreas: ", "  ", strings.Join(areas, ", "))
	}
	c := l.Commits
	if c != nil && !detail {
		p.line("%s, %s: %d own, %d inherited, %d merges from upstream",
			Plural(l.Files, "file"), Plural(c.Total, "commit"), c.Own, c.Inherited, c.UpstreamMerges)
	}
	if l.Shown < l.Total {
		p.line("%d of %d rows, from row %d; page with --offset and --limit", l.Shown, l.Total, l.Offset)
	}
	for _, note := range l.Notes {
		p.line("%s %s", p.paint(yellow, "note:"), Inert(note))
	}
	return p.String()
}

func (p *textWriter) regionFiles(r RegionRow) {
	for _, file := range r.Files {
		p.line("    %s", Inert(file))
	}
	for _, file := range r.Shared {
		p.line("    %s  %s", Inert(file), p.paint(dim, "shared"))
	}
	for _, s := range slices.Concat(r.Snippets, r.Runs) {
		p.line("    %s", Inert(strings.TrimSpace(fmt.Sprintf("lines %d-%d of %s  %s", s.LineStart, s.LineEnd, s.File, s.Note))))
	}
}

func (r RegionRow) facts() string {
	size := fmt.Sprintf("%s, +%d -%d", Plural(len(r.Files), "file"), r.Added, r.Deleted)
	switch {
	case r.Superseded:
		return r.Provenance + ", superseded"
	case r.Provenance != "" && r.Provenance != "area":
		size = fmt.Sprintf("%s, %s, %s", r.Provenance, Plural(r.Commits, "commit"), r.contribution())
	case r.Provenance == "" && len(r.Shared) > 0:
		size = r.Tier + ", " + r.contribution()
	case r.Provenance == "":
		size = r.Tier + ", " + size
	}
	return strings.TrimSuffix(size+", "+RegionMarks(r.Region), ", ")
}

// contribution says what a unit of history did. One whose files are all listed under others has still changed them.
func (r RegionRow) contribution() string {
	files := Plural(len(r.Files), "file")
	if len(r.Shared) > 0 && len(r.Files) == 0 {
		files = Plural(len(r.Shared), "shared file")
	} else if len(r.Shared) > 0 {
		files += fmt.Sprintf(" and %d shared", len(r.Shared))
	}
	if r.Lines == 0 {
		return files + ", adds no line"
	}
	return files + ", " + Plural(r.Lines, "line") + " written"
}

// RegionMarks words a region's owner and sign-off, or is "".
func RegionMarks(r report.Region) string {
	var marks []string
	if r.Owner != "" {
		mark := "owner " + r.Owner
		if r.OwnerBy != "" {
			mark += " (set by " + r.OwnerBy + ")"
		}
		marks = append(marks, mark)
	}
	if r.SignOff != nil {
		mark := "signed off"
		if r.SignOff.By != "" {
			mark += " by " + r.SignOff.By
		}
		if r.SignOff.Stale {
			mark += " (STALE: the region has changed)"
		}
		marks = append(marks, mark)
	}
	return strings.Join(marks, ", ")
}

// A section is some findings under a heading, which is "" in a report with no regions.
type section struct {
	heading  string
	findings []report.Finding
}

// sections groups findings by region, in the walkthrough's order.
func sections(r *report.Report, findings []report.Finding) (all []section) {
	if len(r.Regions) == 0 {
		return []section{{findings: findings}}
	}
	for _, region := range append(slices.Clone(r.Regions), report.Region{}) {
		s := section{heading: fmt.Sprintf("%s (%s)", region.Title, region.ID)}
		if region.ID == "" {
			s.heading = "Outside the regions"
		}
		for _, f := range findings {
			if f.Region == region.ID {
				s.findings = append(s.findings, f)
			}
		}
		if s.findings != nil {
			all = append(all, s)
		}
	}
	return all
}

// regionLines has one line for each region.
func regionLines(r *report.Report) (lines []string) {
	found := map[string]int{}
	for _, f := range r.Findings {
		found[f.Region]++
	}
	for _, region := range r.Regions {
		files, findings := Plural(len(region.Files), "file"), Plural(found[region.ID], "finding")
		line := fmt.Sprintf("%s: %s, %s, %s, %s", region.ID, region.Tier, files, findings, RegionMarks(region))
		lines = append(lines, strings.TrimSuffix(line, ", "))
	}
	return lines
}
