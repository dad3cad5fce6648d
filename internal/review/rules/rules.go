// Package rules holds the checks that need no model: leaked secrets, conflict
// markers, characters that reorder text, and risky workflow edits.
package rules

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/report"
)

// Builtin is the set of built-in rules.
type Builtin struct{}

// Check runs every rule on the added lines of files.
func (Builtin) Check(ctx context.Context, files []*diff.File) ([]report.Finding, []string, error) {
	s, err := loadScanner()
	if err != nil {
		return nil, nil, err
	}
	type result struct {
		findings []report.Finding
		secrets  []string
	}
	results := iter.Map(files, func(file **diff.File) (r result) {
		if ctx.Err() != nil {
			return r
		}
		f := *file
		leaks, secrets := s.checkFile(withOmitted(f))
		r.secrets = secrets
		for _, found := range [][]report.Finding{leaks, findConflictMarkers(f), findDirectionControls(f), findWorkflowRisks(f)} {
			r.findings = append(r.findings, limitFindings(found)...)
		}
		return r
	})
	var all result
	for _, r := range results {
		all.findings = append(all.findings, r.findings...)
		all.secrets = append(all.secrets, r.secrets...)
	}
	return all.findings, all.secrets, context.Cause(ctx)
}

// withOmitted adds the lines that no lens is shown. A key that a notebook printed is committed all the same.
func withOmitted(f *diff.File) *diff.File {
	whole := *f
	whole.Hunks = slices.Concat(f.Hunks, f.Omitted)
	return &whole
}

// Secrets returns the secrets in text.
func (Builtin) Secrets(text string) []string {
	s, err := loadScanner()
	if err != nil {
		return nil // Check has reported it
	}
	var secrets []string
	for _, l := range s.scan("", text) {
		secrets = append(secrets, l.values...)
	}
	return secrets
}

// limitFindings keeps the first of one rule's findings in one file. It replaces the rest with a
// single finding that counts them, and has the severity of the worst.
func limitFindings(findings []report.Finding) []report.Finding {
	const most = 20
	if len(findings) <= most {
		return findings
	}
	rest := findings[most]
	for _, f := range findings[most:] {
		if !rest.Severity.Reaches(f.Severity) {
			rest = f
		}
	}
	rest.Title = fmt.Sprintf("%d more like this, from line %d on: %s", len(findings)-most, findings[most].LineStart, rest.Title)
	rest.LineStart, rest.LineEnd = 0, 0
	return append(findings[:most], rest)
}

// placeOnLine places a finding on a line.
func placeOnLine(f *diff.File, line diff.Line, finding report.Finding) report.Finding {
	finding.File, finding.LineStart, finding.LineEnd = f.Path, line.New, line.New
	finding.Evidence = diff.Text(strings.TrimSpace(strings.ReplaceAll(line.Text, "\x00", "")))
	return finding
}
