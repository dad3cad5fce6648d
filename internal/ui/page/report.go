package page

import (
	"html/template"
	"io"
	"slices"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/index/order"
	"github.com/lensgate/lensgate/report"
)

// LargestDiff is how many bytes of a change's text a report shows.
const LargestDiff = 1 << 20

// A ledgerRow is a file, and how each lens fared on it.
type ledgerRow struct {
	report.File
	Cells []report.FileStatus
}

// Report writes a report as one file that makes no request. hunks has the text of the
// files to show, with any secret masked.
func Report(w io.Writer, r *report.Report, hunks map[string][]diff.Hunk) error {
	steps := order.Keep(order.Steps(r.Order, r.Files, hunks), func(p order.Passage) bool { return p.Body != "" })
	view := struct {
		*report.Report
		Style            template.CSS
		Steps            []Step
		Rest             []Finding
		Findings, Folded []Finding
		Columns          []string
		Ledger           []ledgerRow
		Unshown          int
	}{Report: r, Style: template.CSS(Style)}
	view.Findings, view.Folded = Findings(r.Findings, r.Waivers), Findings(r.Folded, nil)
	view.Steps, view.Rest = Lay(steps, steps, view.Findings)
	for _, lens := range r.Lenses {
		if lens.ID != report.SynthesisLens {
			view.Columns = append(view.Columns, lens.ID)
		}
	}
	for _, f := range r.Files {
		row := ledgerRow{File: f}
		for _, lens := range view.Columns {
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
		if view.Ledger = append(view.Ledger, row); f.Status != report.FileSkipped && f.Added+f.Deleted > 0 && hunks[f.Path] == nil {
			view.Unshown++
		}
	}
	return Templates().ExecuteTemplate(w, "report", view)
}
