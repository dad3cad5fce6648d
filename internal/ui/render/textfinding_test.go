package render

import (
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/report"
)

func TestABlockerIsPrintedOnceAndNoReasonIsLost(t *testing.T) {
	finding := func(id, title string) report.Finding {
		return report.Finding{ID: id, Severity: report.High, File: "a.go", LineStart: 1, Title: title, Lenses: []string{"tests"}}
	}
	edited := finding("1111", "Is  it\nright?")
	edited.Evidence, edited.Replaces, edited.Replacement = "i <= n", "\tif i <= n {", "\tif i < n {"
	edited.AlsoTitled = []string{"Off by one"}
	r := &report.Report{Verdict: report.NeedsWork, Findings: []report.Finding{edited, finding("2222", "Reworded since")}}
	r.Gate = report.Gate{Decision: report.Hold, Reasons: []string{
		"high finding 1111 at a.go:1: Is it right? Also reported as: Off by one. Its waiver has expired. Fix it, or: waive 1111",
		"high finding 2222 at a.go:1: Another title. Fix it, or: waive 2222",
		"high finding 3333 at b.go:1: Not in this report. Fix it, or: waive 3333",
	}}
	got := reportText(r, false)
	for _, once := range []string{"Is it right?", "Off by one", "i <= n", "waive 1111", "waive 2222", "waive 3333"} {
		assert.Equal(t, once, strings.Count(got, once), 1)
	}
	assert.Contains(t, got, "| -     if i <= n {\n  | +     if i < n {\n", "Apply: lensgate apply 1111\n",
		"Next: Its waiver has expired. Fix it, or: waive 1111\n", "1 blocking finding, shown above: 1111\n")
}

func TestAllTheLensesAreNotNamedBesideEachFile(t *testing.T) {
	both := []string{"security", "tests"}
	r := &report.Report{Verdict: report.Failed, Lenses: []report.Lens{{ID: "security"}, {ID: "tests"}, {ID: report.SynthesisLens}}}
	r.Files = []report.File{
		{Path: "a.go", Status: report.FileReviewed, ReadBy: both},
		{Path: "b.go", Status: report.FileFailed, FailedBy: both},
		{Path: "c.go", Status: report.FileFailed, ReadBy: both[:1], FailedBy: both[1:]},
	}
	assert.Contains(t, reportText(r, false), "b.go  +0 -0  not read by any lens\n", "c.go  +0 -0  not read by tests\n")
	assert.Contains(t, Markdown(r, 10000), "| reviewed | every lens |", "| failed | security |")
}
