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

// Given returns the rules' findings and every finding of some readings, less those about
// code that does not exist, which it returns apart. An answer that is settled reports nothing.
func Given(code *evidence.Code, byRules []report.Finding, readings []answers.Reading, settled map[string]bool) (given, dropped []report.Finding) {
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
	pairEchoes(given)
	return given, dropped
}

func kindOf(lens string) report.OriginKind {
	if lens == report.SynthesisLens {
		return report.FromSynthesis
	}
	return report.FromLens
}

// pairEchoes moves two kinds of finding onto the ones that they echo, so that merging,
// which goes by place and words, joins them.
func pairEchoes(findings []report.Finding) {
	for i, echo := range findings {
		if echo.File != "" && !isAboutTheMask(echo) {
			continue
		}
		original := slices.IndexFunc(findings, func(f report.Finding) bool { return echoes(echo, f) })
		if original < 0 {
			continue
		}
		f := findings[original]
		if echo.File == "" && echo.Severity == report.Critical {
			f.Severity = report.Critical
		}
		f.Lenses, f.Origins = echo.Lenses, slices.Clone(echo.Origins)
		f.Origins[0].Severity = f.Severity
		if echo.File != "" {
			f.Origins[0].Severity = report.Nit // the secret is the rule's to judge
		}
		findings[i] = f
	}
}

func byRule(f report.Finding) bool { return f.Origins[0].Kind == report.FromRule }

func isAboutTheMask(f report.Finding) bool {
	return !byRule(f) && f.Origins[0].Kind != report.FromLinter && strings.Contains(strings.ToUpper(f.Title), strings.Trim(mask.Mark, "[]"))
}

// echoes reports whether a remark on the mask is a rule's finding seen from the other side,
// or one lens's bare statement is another's finding.
func echoes(echo, f report.Finding) bool {
	if echo.File != "" {
		const near = 3 // lines
		here := f.File == echo.File && (echo.LineStart == 0 || max(echo.LineStart-f.LineStart, f.LineStart-echo.LineStart) <= near)
		return here && byRule(f) && strings.Contains(f.Evidence, mask.Mark)
	}
	return f.File != "" && f.Severity.Blocks() && f.Lenses[0] != echo.Lenses[0] && report.SameDefect(echo, f)
}
