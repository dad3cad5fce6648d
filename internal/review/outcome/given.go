// Package outcome turns a review's readings into the parts of its report: the findings,
// the ledger, the verdict, and what has changed since an earlier review.
package outcome

import (
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/review/answers"
	"github.com/lensgate/lensgate/internal/review/evidence"
	"github.com/lensgate/lensgate/internal/review/mask"
	"github.com/lensgate/lensgate/report"
)

// GatherFindings returns the rules' findings and every finding of some readings. Minor findings about code that does not
// exist are returned apart, as dropped. A finding of a reused reading is left out if its answer's id is in settled.
func GatherFindings(
	code *evidence.Code, byRules []report.Finding, readings []answers.Reading, settled map[string]bool,
) (given, dropped []report.Finding) {
	given = slices.Clone(byRules)
	for _, reading := range readings {
		for _, f := range reading.Findings {
			if len(f.Origins) == 0 { // stored by the first release
				f.Origins = []report.Origin{{Kind: kindOf(reading.Lens), Name: reading.Lens, Severity: f.Severity}}
			}
			if reading.Reused && settled[f.Origins[0].Answer] {
				continue
			}
			f.Lenses = []string{reading.Lens}
			code.VerifyQuote(&f)
			f.BlockAt = code.BlockAt(f.File) // a reused answer may be from under another policy
			if f.Unverified && !f.Serious() {
				dropped = append(dropped, f)
			} else {
				given = append(given, f)
			}
		}
	}
	alignDuplicates(given)
	return given, dropped
}

func kindOf(lens string) report.OriginKind {
	if lens == report.SynthesisLens {
		return report.FromSynthesis
	}
	return report.FromLens
}

// alignDuplicates rewrites two kinds of finding as copies of the findings that they repeat, so that merging, which
// goes by place and words, joins them. These are a statement that has no file, and a finding about a masked secret.
func alignDuplicates(findings []report.Finding) {
	for i, duplicate := range findings {
		if duplicate.File != "" && !isAboutTheMask(duplicate) {
			continue
		}
		original := slices.IndexFunc(findings, func(f report.Finding) bool { return isDuplicateOf(duplicate, f) })
		if original < 0 {
			continue
		}
		f := findings[original]
		if duplicate.File == "" && duplicate.Severity == report.Critical {
			f.Severity = report.Critical
		}
		f.Lenses, f.Origins = duplicate.Lenses, slices.Clone(duplicate.Origins)
		f.Origins[0].Severity = f.Severity
		if duplicate.File != "" {
			f.Origins[0].Severity = report.Nit // Only the rule, which saw the secret, decides its severity.
		}
		findings[i] = f
	}
}

func isFromRule(f report.Finding) bool { return f.Origins[0].Kind == report.FromRule }

func isAboutTheMask(f report.Finding) bool {
	fromModel := !isFromRule(f) && f.Origins[0].Kind != report.FromLinter
	return fromModel && strings.Contains(strings.ToUpper(f.Title), strings.Trim(mask.Mark, "[]"))
}

// isDuplicateOf reports whether a lens's finding about a masked secret repeats a rule's finding of that
// secret, or one lens's statement without a file repeats another lens's blocker.
func isDuplicateOf(duplicate, f report.Finding) bool {
	if duplicate.File != "" {
		const near = 3 // lines
		distance := max(duplicate.LineStart-f.LineStart, f.LineStart-duplicate.LineStart)
		here := f.File == duplicate.File && (duplicate.LineStart == 0 || distance <= near)
		return here && isFromRule(f) && strings.Contains(f.Evidence, mask.Mark)
	}
	return f.File != "" && f.Severity.Blocks() && f.Lenses[0] != duplicate.Lenses[0] && report.SameDefect(duplicate, f)
}
