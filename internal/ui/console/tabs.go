package console

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/index/order"
	"github.com/lensgate/lensgate/internal/review/provenance"
	"github.com/lensgate/lensgate/internal/ui/desk"
	"github.com/lensgate/lensgate/internal/ui/page"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

type readingState struct {
	On      bool
	Command string
}

func (c *Console) readingState(r request) (s readingState) {
	s.On, s.Command = c.desk.ReadingMark(r.Context())
	return s
}

type summaryView struct {
	pageState
	Files, Added, Deleted, Steps, NewThreads int

	Unread  *render.Unread
	Notes   []string
	Tests   []desk.TestRun
	Reading readingState
}

func (c *Console) summary(r request) (reply, error) {
	f, err := c.loadState(r, "Summary")
	if err != nil {
		return reply{}, err
	}
	if f.Caveat() != nil {
		f.Gate.FailureShown = f.Latest.ID
	}
	unread, _ := c.desk.Unread(r.Context(), r.Snapshot) // The listing says if that is unknown.
	data := summaryView{
		pageState: f, Files: len(r.Outline.Files), Steps: len(r.Steps), Unread: unread.Listing.Unread,
		Notes: r.Listing.Notes, Tests: c.desk.Tests(r.Context()), Reading: c.readingState(r),
	}
	for _, file := range r.Outline.Files {
		data.Added += file.Added
		data.Deleted += file.Deleted
	}
	for _, t := range c.desk.PlaceThreads(r.Context(), f.Forge, nil) {
		if t.New {
			data.NewThreads++
		}
	}
	return reply{"summary", data}, nil
}

// A regionView is a region with the links into it.
type regionView struct {
	render.RegionRow
	Link string
	// Subjects tells apart the merges of one branch, by their commits.
	Subjects  string
	OwnFiles  []placeView // the first few
	MoreFiles int
	Places    []placeView // its snippets, and its lines in files that another region has
	Findings  []page.Finding
}

type placeView struct{ Link, Place, Note string }

func (c *Console) regions(r request) (reply, error) {
	const shownAtFirst = 12
	f, err := c.loadState(r, "Regions")
	if err != nil {
		return reply{}, err
	}
	listing, err := f.Map.Listing(app.Page{})
	if err != nil {
		return reply{}, err
	}
	data := struct {
		pageState
		First, Collapsed, Last []regionView
		Notes                  []string
	}{pageState: f, Notes: listing.Notes}
	for i, row := range listing.Regions {
		region := f.region(row)
		switch {
		case row.ID == report.OtherChanges: // What nobody claimed is never hidden.
			data.Last = append(data.Last, region)
		case i < shownAtFirst:
			data.First = append(data.First, region)
		default:
			data.Collapsed = append(data.Collapsed, region)
		}
	}
	return reply{"regions", data}, nil
}

func (f pageState) region(row render.RegionRow) regionView {
	const mostFiles = 8
	v := regionView{RegionRow: row, MoreFiles: max(len(row.Files)-mostFiles, 0)}
	unit := f.Map.Unit(row.ID)
	if unit != nil {
		v.Subjects = commitSubjects(unit)
	}
	for _, file := range f.Map.Files {
		if slices.Contains(row.Files[:len(row.Files)-v.MoreFiles], file.Path) {
			link := linesLink(file.Path, 0, 0) + "&region=" + url.QueryEscape(row.ID)
			size := fmt.Sprintf("+%d −%d", file.Added, file.Deleted)
			v.OwnFiles = append(v.OwnFiles, placeView{Link: link, Place: file.Path, Note: size})
		}
	}
	snippets := slices.Clone(row.Snippets)
	for _, file := range row.Shared {
		snippets = append(snippets, sharedLines(unit.Runs, file))
	}
	for _, s := range snippets {
		place := render.Place(report.Finding{File: s.File, LineStart: s.LineStart, LineEnd: s.LineEnd})
		v.Places = append(v.Places, placeView{Link: linesLink(s.File, s.LineStart, s.LineEnd), Place: place, Note: s.Note})
	}
	if len(row.Files) > 0 {
		v.Link = regionLink(row.ID)
	} else if len(v.Places) > 0 {
		v.Link = v.Places[0].Link
	}
	for _, finding := range f.Findings {
		if slices.Contains(row.Files, finding.File) {
			v.Findings = append(v.Findings, finding)
		}
	}
	return v
}

// commitSubjects names the first few commits of a unit, leaving out its merges.
func commitSubjects(unit *provenance.Unit) string {
	const most = 3
	var subjects []string
	for _, commit := range unit.Commits {
		if len(commit.Parents) < 2 && commit.Subject != unit.Title {
			subjects = append(subjects, commit.Subject)
		}
	}
	if len(subjects) > most {
		subjects = append(subjects[:most], fmt.Sprintf("and %d more", len(subjects)-most))
	}
	return strings.Join(subjects, " · ")
}

// sharedLines points at the first run of lines that a merged branch wrote in another region's file.
func sharedLines(runs []report.Snippet, file string) report.Snippet {
	first := report.Snippet{File: file, Note: "removed lines from this file, which is listed under another region"}
	lines := 0
	for _, run := range runs {
		if run.File != file {
			continue
		}
		if lines == 0 {
			first = run
		}
		lines += run.LineEnd - run.LineStart + 1
		first.Note = "wrote " + render.Plural(lines, "line") + " of this file, which is listed under another region"
	}
	return first
}

func countRead(steps []order.Step, read map[string]bool) int {
	return order.Count(order.Keep(steps, func(p order.Passage) bool { return read[p.ID] }))
}
