package rules

import (
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/report"
)

// findConflictMarkers ignores "=======", which also underlines headings.
func findConflictMarkers(f *diff.File) []report.Finding {
	var findings []report.Finding
	open := false
	for _, h := range f.Hunks {
		for line := range h.Lines() {
			if line.Op != '+' {
				continue
			}
			text := strings.TrimPrefix(line.Text, "\uFEFF")
			opens, closes := strings.HasPrefix(text, "<<<<<<< "), strings.HasPrefix(text, ">>>>>>> ")
			if opens || closes && !open {
				findings = append(findings, placeOnLine(f, line, report.Finding{
					Severity: report.High, Category: "correctness", Title: "A merge conflict marker is left in the file",
					Detail:     "The conflict was not resolved, so the file holds git's markers and perhaps both versions.",
					Suggestion: "Keep the right version and delete the markers.",
				}))
			}
			open = opens || open && !closes
		}
	}
	return findings
}
