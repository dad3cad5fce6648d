package page

import (
	"cmp"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/index/order"
	"github.com/lensgate/lensgate/report"
)

// LargestDiff is how many bytes of a change's text a report shows.
const LargestDiff = 1 << 20

// Present is where a change stands when the page of one of its reviews is made.
type Present struct {
	At time.Time
	// Unknown, if set, says why the rest could not be worked out.
	Unknown string

	Gate        report.Gate
	Of          string // the content that the gate answers for
	Empty       bool   // That content has no changed file.
	Coverage    Coverage
	Answers     []gate.Answer // to the review's questions
	LaterReview string        // the id of the change's last review, if that is another
}

// reportView is the data of the template "report".
type reportView struct {
	*report.Report
	Present          *Present
	Style            template.CSS
	Gate             Gate
	Findings, Folded []Finding
	Regions          []regionView
	Steps            []Step
	Rest             []Finding // in files whose text is not shown
	Unshown          int       // how many files have text that is not shown
	Columns          []string
	Ledger           []ledgerRow
}

// Headline is the review's outcome. One whose questions have all been answered no longer needs a decision.
func (v reportView) Headline() string {
	answered := v.Present != nil && len(v.Questions) > 0 && len(v.Present.Answers) == len(v.Questions)
	if answered && v.Verdict == report.NeedsHuman {
		return headlineWith("Asked, and since answered", v.Report)
	}
	return headline(v.Report)
}

// A regionView has links to a region's files and snippets. A link to what the page lacks is "".
type regionView struct {
	report.Region
	FileLinks, SnippetLinks []string
}

// A ledgerRow is a file, and how each lens fared on it.
type ledgerRow struct {
	report.File
	Cells []report.FileStatus
}

// Report writes a report as one file that makes no request. hunks has the text of the files to
// show, with any secret masked. Without present, the page has the gate as the review left it.
func Report(w io.Writer, r *report.Report, hunks map[string][]diff.Hunk, present *Present) error {
	steps := order.Keep(order.Steps(r.Order, r.Files, hunks), func(p order.Passage) bool { return p.Body != "" })
	links := newLinks(steps)
	view := reportView{Report: r, Present: present, Findings: Findings(r.Findings, r.Waivers), Folded: Findings(r.Folded, nil)}
	for _, findings := range [][]Finding{view.Findings, view.Folded} {
		for i, f := range findings {
			findings[i].Link = links.toLines(f.File, f.LineStart, f.LineEnd)
		}
	}
	for _, region := range r.Regions {
		view.Regions = append(view.Regions, linkRegion(region, links))
	}
	view.Steps, view.Rest = LayOut(steps, steps, view.Findings)
	view.Style = template.CSS(Style) + links.mark(view.Steps)
	view.Gate = reportGate(r, present)
	view.Gate.Findings, view.Gate.FailureShown = view.Findings, r.ID
	view.Columns, view.Ledger = ledgerTable(r)
	for _, f := range r.Files {
		if f.Status != report.FileSkipped && f.Added+f.Deleted > 0 && hunks[f.Path] == nil {
			view.Unshown++
		}
	}
	return Templates().ExecuteTemplate(w, "report", view)
}

// reportGate returns the present gate if that is known, and otherwise the one that the review ended with.
func reportGate(r *report.Report, present *Present) Gate {
	if present != nil && present.Unknown == "" {
		of := "For " + present.Of + ", on " + formatTime(present.At) + ", when this page was made."
		return Gate{Gate: present.Gate, Coverage: present.Coverage, Empty: present.Empty, Of: of}
	}
	g := Gate{Gate: r.Gate, Of: "When this review ended. Later commits and waivers are not on this page."}
	g.Empty = len(r.Files) == 0 && len(r.Scope.LeftOut) == 0
	g.Coverage = CoverageOf([]*report.Report{r}, r.Verdict != report.Failed && !isPartial(r))
	if present != nil {
		g.Past = true
		g.Of = "When this review ended. The present gate is not known: " + present.Unknown + "."
	}
	return g
}

func linkRegion(region report.Region, links *links) regionView {
	view := regionView{Region: region}
	for _, file := range region.Files {
		view.FileLinks = append(view.FileLinks, links.toFile(file))
	}
	for _, s := range region.Snippets {
		view.SnippetLinks = append(view.SnippetLinks, cmp.Or(links.toLines(s.File, s.LineStart, s.LineEnd), links.toFile(s.File)))
	}
	return view
}

// ledgerTable returns the lenses that read files, and a row for each file.
func ledgerTable(r *report.Report) (columns []string, rows []ledgerRow) {
	for _, lens := range r.Lenses {
		if lens.ID != report.SynthesisLens {
			columns = append(columns, lens.ID)
		}
	}
	for _, f := range r.Files {
		row := ledgerRow{File: f}
		if len(f.FailedBy) > 0 && r.Verdict == report.Failed {
			row.Reason = "not read by " + strings.Join(f.FailedBy, ", ") // The top of the page says why.
		}
		for _, lens := range columns {
			cell := f.Status
			switch {
			case slices.Contains(f.FailedBy, lens):
				cell = report.FileFailed
			case slices.Contains(f.ReusedBy, lens):
				cell = report.FileReused
			case slices.Contains(f.ReadBy, lens):
				cell = report.FileReviewed
			}
			row.Cells = append(row.Cells, cell)
		}
		rows = append(rows, row)
	}
	return columns, rows
}
