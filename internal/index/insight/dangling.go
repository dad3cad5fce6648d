package insight

import (
	"fmt"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/index/symbols"
	"github.com/lensgate/lensgate/report"
)

// findDangling is the built-in rule for a removed or renamed symbol that is still
// referred to. It makes one finding a symbol, at its first use.
func (s *study) findDangling(ledger []report.File) (findings []report.Finding) {
	var removed []symbols.Symbol
	for _, row := range ledger {
		for _, edit := range s.files[row.Path].edits {
			if edit.New.Def == nil {
				removed = append(removed, edit.Old)
			}
		}
	}
	var ids []symbols.ID
	uses := map[symbols.ID][]symbols.Dangling{}
	for _, use := range s.Dangling(removed) {
		id := use.To.ID()
		have := uses[id]
		if have == nil {
			ids = append(ids, id)
		} else if last := have[len(have)-1]; last.From == use.From && last.Line == use.Line {
			continue
		}
		uses[id] = append(uses[id], use)
	}
	for _, id := range ids {
		findings = append(findings, danglingFinding(uses[id]))
	}
	return findings
}

func danglingFinding(uses []symbols.Dangling) report.Finding {
	const mostNamed = 10
	first := uses[0]
	var places []string
	for i, use := range uses {
		if use.Certain && !first.Certain {
			first = use
		}
		if i < mostNamed {
			places = append(places, fmt.Sprintf("%s:%d", use.From.Path, use.Line))
		}
	}
	if len(uses) > mostNamed {
		places = append(places, fmt.Sprintf("and %d more", len(uses)-mostNamed))
	}
	usedAt := strings.Join(places, ", ")
	f := report.Finding{
		Severity: report.High, Category: "correctness", File: first.From.Path, LineStart: first.Line, LineEnd: first.Line,
		Title:      first.Name + " is removed or renamed, but still referenced",
		Detail:     fmt.Sprintf("The change takes %s out of %s. It is still used at %s.", first.Name, first.File, usedAt),
		Evidence:   diff.Text(strings.TrimSpace(first.From.Line(first.Line))),
		Suggestion: "Update each use, or keep the old name.",
	}
	if !first.Certain {
		f.Severity = report.Medium
		f.Detail += " This does not block, since the name may be supplied in a way that the index cannot see, " +
			"or the use may not need it."
	}
	return f
}
