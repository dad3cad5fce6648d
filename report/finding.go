package report

import "slices"

// A Finding is one defect.
type Finding struct {
	ID         string   `json:"id"`
	Severity   Severity `json:"severity"`
	Category   string   `json:"category"`
	File       string   `json:"file"`
	LineStart  int      `json:"line_start"`
	LineEnd    int      `json:"line_end"`
	Title      string   `json:"title"`
	Detail     string   `json:"detail"`
	Evidence   string   `json:"evidence"`
	Suggestion string   `json:"suggestion"`
	Lenses     []string `json:"lenses"`

	// AlsoTitled keeps the other wordings of the findings merged into this one.
	AlsoTitled []string `json:"also_titled,omitempty"`
	Anchor     Anchor   `json:"anchor,omitzero"`
	Waived     bool     `json:"waived,omitempty"`
}

// An Anchor identifies the code that a finding is about, wherever it moves.
type Anchor struct {
	Digest string `json:"digest"`
	Lines  int    `json:"lines"` // 0 when the digest is of a whole file or change
}

// A Severity ranks a finding.
type Severity string

// The severities, worst first.
const (
	Critical Severity = "critical"
	High     Severity = "high"
	Medium   Severity = "medium"
	Low      Severity = "low"
	Nit      Severity = "nit"
)

// Severities lists the severities, worst first.
func Severities() []Severity { return []Severity{Critical, High, Medium, Low, Nit} }

// Blocks reports whether a finding of this severity holds the gate.
func (s Severity) Blocks() bool { return s == Critical || s == High }

// rank is 0 for the worst severity and -1 for an unknown one.
func (s Severity) rank() int { return slices.Index(Severities(), s) }
