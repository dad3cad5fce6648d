package lenses

import (
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"github.com/lensgate/lensgate/report"
)

//go:embed check.schema.json
var checkSchema string

// CheckSchema returns the strict JSON Schema of a reply in the second check.
func CheckSchema() string { return strings.Join(strings.Fields(checkSchema), "") }

// CheckInstructions returns the system message of the second check.
func CheckInstructions() string { return promptFile("check.md") }

// CheckPrompt returns the first user message of the second check: a finding, the code around it, and the hunks there.
func CheckPrompt(f report.Finding, code, hunks string) string {
	claim := fmt.Sprintf("%s:%d: %s\nSeverity: %s\nScenario: %s\nQuoted code: %s",
		f.File, f.LineStart, f.Title, f.Severity, f.Detail, f.Evidence)
	return enclose("finding", claim) + enclose("code", code) + enclose("changed-lines", hunks) + "Try to refute this finding."
}

// CheckResults returns the results of some lookups, as the next message to a check or a lens.
func CheckResults(results []string, last bool) string {
	text := enclose("lookup-results", strings.Join(results, "\n"))
	if last {
		return text + "That was your last lookup. Decide now."
	}
	return text + "Decide, or look further."
}

// ReadCheck reads a reply of the second check: a conclusion, or else lookups.
func ReadCheck(text string) (*report.Check, []Lookup, error) {
	candidates := replyObjects(text)
	if len(candidates) == 0 || candidates[len(candidates)-1].broken {
		return nil, nil, errors.New("its reply held no whole JSON object with a verdict")
	}
	o := candidates[len(candidates)-1].fields
	verdict := normalizeWord(o.text("verdict"))
	switch verdict {
	case string(report.Stands), string(report.NeedsWork):
		return &report.Check{Result: report.Stands, Reason: o.text("reason")}, nil, nil
	case string(report.Refuted):
		if o.text("reason") == "" {
			return nil, nil, errors.New("its refutation gave no reason")
		}
		return &report.Check{
			Result: report.Refuted, Reason: o.text("reason"), File: o.text("file"), Line: o.line(), Quote: o.text("quote"),
		}, nil, nil
	case lookVerdict:
		lookups, err := readLookups(o)
		return nil, lookups, err
	default:
		return nil, nil, fmt.Errorf("its verdict was %.40q, not look, stands or refuted", verdict)
	}
}
