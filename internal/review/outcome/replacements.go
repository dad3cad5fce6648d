package outcome

import (
	"fmt"

	"github.com/lensgate/lensgate/internal/review/evidence"
	"github.com/lensgate/lensgate/report"
)

// VerifyReplacements removes the replacements that are not safe to offer, and adds a warning for each.
func VerifyReplacements(rep *report.Report, code *evidence.Code, given []report.Finding) {
	for i := range given {
		f := &given[i]
		if err := code.VerifyReplacement(f); err != nil {
			AddWarnings(rep, fmt.Sprintf("a replacement for %s:%d was left out, since %v", f.File, f.LineStart, err))
		}
	}
}

// DropStaleReplacements leaves a replacement only on a finding that is open, and on the lines that it was made for.
func DropStaleReplacements(rep *report.Report, code *evidence.Code) {
	for _, findings := range [][]report.Finding{rep.Findings, rep.Folded} {
		for i := range findings {
			code.DropStaleReplacement(&findings[i])
		}
	}
	for i := range rep.Tracked {
		f := &rep.Tracked[i].Finding
		if rep.Tracked[i].Status != report.StatusOpen {
			f.Replacement, f.Replaces = "", ""
		}
		code.DropStaleReplacement(f)
	}
}
