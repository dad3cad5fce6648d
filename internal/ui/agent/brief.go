package agent

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lensgate/lensgate/report"
)

// A twofold result has a brief form for a model to read, and a whole one for programs.
type twofold struct{ brief, whole any }

// Brevity is how a tool that returns a report is told to leave the bookkeeping out altogether.
type Brevity struct {
	Brief bool `json:"brief,omitempty" jsonschema:"make the structured result as brief as the text"`
}

// result returns a report in both forms, each as wrap presents it.
func (b Brevity) result(r *report.Report, wrap func(report any) any) twofold {
	whole := *r
	whole.Order, whole.Tracked = nil, nil // The order has a tool of its own.
	brief := wrap(briefOf(&whole))
	if b.Brief {
		return twofold{brief, brief}
	}
	return twofold{brief, wrap(&whole)}
}

func (t twofold) toolResult() (*mcp.CallToolResult, any, error) {
	text, err := json.Marshal(t.brief)
	if err != nil {
		return nil, nil, err
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(text)}}}, t.whole, nil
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
