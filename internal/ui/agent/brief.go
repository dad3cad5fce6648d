package agent

import "github.com/lensgate/lensgate/report"

// Brevity is how a tool that returns a report is told whether to leave the bookkeeping out.
type Brevity struct {
	Brief *bool `json:"brief,omitempty" jsonschema:"leave the report's bookkeeping out; the default once any call has set work"`
}

// reportFor returns a report as a call asks for it. A client that has never set work may have been
// written before reports could be brief, so it gets every field unless it says otherwise.
func (s *server) reportFor(r *report.Report, in Brevity) any {
	whole := *r
	whole.Order, whole.Tracked = nil, nil // The order has a tool of its own.
	brief := s.workUsed.Load()
	if in.Brief != nil {
		brief = *in.Brief
	}
	if brief {
		return briefOf(&whole)
	}
	return &whole
}

// A briefReport has the report's shape. Its own fields take the place of the report's, and
// leave out what only identifies code or says who read it.
type briefReport struct {
	reportFields
	Change  briefChange `json:"change"`
	Files   []briefFile `json:"files"`
	Lookups []struct{}  `json:"lookups,omitempty"`
}

// reportFields is a report without its methods, which would encode all of it.
type reportFields report.Report

type briefChange struct {
	Branch string `json:"branch"`
	Source string `json:"source"`
}

type briefFile struct {
	Path   string            `json:"path"`
	Status report.FileStatus `json:"status"`
	Reason string            `json:"reason"`
}

func briefOf(r *report.Report) *briefReport {
	b := &briefReport{reportFields: reportFields(*r), Change: briefChange{r.Change.Branch, r.Change.Source}, Files: []briefFile{}}
	b.Gate.Causes, b.Gate.Released = nil, nil // The reasons and notes say the same.
	b.Lenses, b.Warnings = append([]report.Lens{}, r.Lenses...), append([]string{}, r.Warnings...)
	b.Plan.Batches = append([]report.Batch{}, r.Plan.Batches...)
	b.Findings, b.Folded = briefFindings(r.Findings), briefFindings(r.Folded)
	for _, f := range r.Files {
		b.Files = append(b.Files, briefFile{f.Path, f.Status, f.Reason})
	}
	return b
}

func briefFindings(findings []report.Finding) []report.Finding {
	brief := []report.Finding{}
	for _, f := range findings {
		f.Origins, f.Anchor, f.Replaces = nil, report.Anchor{}, ""
		brief = append(brief, f)
	}
	return brief
}
