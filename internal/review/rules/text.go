package rules

import (
	"fmt"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/report"
)

// conflictMarkers ignores "=======", which also underlines headings.
func conflictMarkers(f *diff.File) []report.Finding {
	var findings []report.Finding
	open := false
	for _, h := range f.Hunks {
		for line := range h.Lines() {
			if line.Op != '+' {
				continue
			}
			opens, closes := strings.HasPrefix(line.Text, "<<<<<<< "), strings.HasPrefix(line.Text, ">>>>>>> ")
			if opens || closes && !open {
				findings = append(findings, at(f, line, report.Finding{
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

// directionControls are the embeddings, overrides and isolates. The plain marks
// (U+200E, U+200F) are left out: right-to-left text needs them, and they cannot
// move code.
const directionControls = "\u202A\u202B\u202C\u202D\u202E\u2066\u2067\u2068\u2069"

func reordering(f *diff.File) []report.Finding {
	var findings []report.Finding
	for _, h := range f.Hunks {
		if !strings.Contains(h.Body, "\xE2") { // each of them starts with this byte
			continue
		}
		for line := range h.Lines() {
			if i := strings.IndexAny(line.Text, directionControls); i >= 0 && line.Op == '+' {
				findings = append(findings, at(f, line, report.Finding{
					Severity: report.High, Category: "security",
					Title:      fmt.Sprintf("An invisible character (%U) changes the direction of the text", []rune(line.Text[i : i+3])[0]),
					Detail:     "An editor shows this line in another order than a compiler reads it, so it can do something other than what a reader sees.",
					Suggestion: "Remove the character, or write it as an escape sequence.",
				}))
			}
		}
	}
	return findings
}
