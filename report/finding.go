package report

import (
	"cmp"
	"slices"
)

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

	// BlockAt is the least severity that holds the gate in the finding's file. Empty means High.
	BlockAt Severity `json:"block_at,omitempty"`

	// Replacement, if set, is the whole fix: the new text of the lines from LineStart to LineEnd,
	// with no line ending after the last.
	Replacement string `json:"replacement,omitempty"`
	// Replaces has those lines as they were reviewed, in the same form.
	Replaces string `json:"replaces,omitempty"`

	// Origins says who reported it, and how severe each took it to be.
	Origins []Origin `json:"origins,omitempty"`
	// Repeats is the id of the earlier finding that a lens said this one is.
	Repeats string `json:"repeats,omitempty"`

	Region string `json:"region,omitempty"`
	// AlsoTitled keeps the other wordings of the findings merged into this one.
	AlsoTitled []string `json:"also_titled,omitempty"`
	Anchor     Anchor   `json:"anchor,omitzero"`
	Waived     bool     `json:"waived,omitempty"`
	// LapsedWaiver is the [Waiver.Place] of a waiver whose code has changed since.
	LapsedWaiver string `json:"lapsed_waiver,omitempty"`

	// OutsideDiff is set if no hunk shows the finding's lines, and Unverified if its
	// file or its quote does not exist.
	OutsideDiff bool `json:"outside_diff,omitempty"`
	Unverified  bool `json:"unverified,omitempty"`
	// Carried is set on a blocker of an earlier review that no lens has repeated or cleared.
	Carried bool `json:"carried,omitempty"`
	// Late is set if the lens had passed these very lines before.
	Late  bool   `json:"late,omitempty"`
	Check *Check `json:"check,omitempty"`
}

// Refuted reports whether the second check disproved the finding.
func (f Finding) Refuted() bool { return f.Check != nil && f.Check.Result == Refuted }

// Blocks reports whether the finding is severe enough to hold the gate, by the policy of its file.
func (f Finding) Blocks() bool { return f.Severity.Reaches(f.BlockAt) }

// Serious reports whether the finding blocks, or would by the default policy. Such a finding
// is never left out of a report, and stays open until it is cleared.
func (f Finding) Serious() bool { return f.Blocks() || f.Severity.Blocks() }

// Holds reports whether the finding held the gate when the report was written.
func (f Finding) Holds() bool { return f.Blocks() && !f.Waived && !f.Refuted() }

// An Origin is one reviewer's report of a finding.
type Origin struct {
	Kind     OriginKind `json:"kind"`
	Name     string     `json:"name"` // as in the finding's Lenses
	Severity Severity   `json:"severity"`
	// Answer identifies a model's report, so that a reused one is not taken for a new one.
	Answer string `json:"answer,omitempty"`
	// Rule is a linter's own name for what it found, and Import the File of its [Import].
	Rule   string `json:"rule,omitempty"`
	Import string `json:"import,omitempty"`
}

// An OriginKind is a kind of reviewer.
type OriginKind string

// The kinds of reviewer.
const (
	FromLens      OriginKind = "lens"
	FromSynthesis OriginKind = "synthesis"
	FromRule      OriginKind = "rule"
	FromLinter    OriginKind = "linter" // a tool whose results were imported
)

// A Check is an attempt to refute a finding.
type Check struct {
	Result CheckResult `json:"result"`
	Reason string      `json:"reason"`
	// The code that a refutation rests on.
	File  string `json:"file,omitempty"`
	Line  int    `json:"line,omitempty"`
	Quote string `json:"quote,omitempty"`
}

// A CheckResult says how a check ended. Only Refuted releases a finding.
type CheckResult string

// The results of a check.
const (
	Stands      CheckResult = "stands"
	Refuted     CheckResult = "refuted"
	CheckFailed CheckResult = "failed"
)

// An Anchor identifies the code that a finding is about, wherever it moves.
type Anchor struct {
	Digest string `json:"digest"`
	Lines  int    `json:"lines"` // 0 when the digest is of a whole file or change
	// Around identifies the lines next to the code.
	Around string `json:"around,omitempty"`
	// Above and Below count those lines, without the blank ones.
	Above int `json:"above,omitempty"`
	Below int `json:"below,omitempty"`
	// Scope identifies the declarations and blocks that enclose the code, and Copies
	// counts the places in them that look the same.
	Scope  string `json:"scope,omitempty"`
	Copies int    `json:"copies,omitempty"`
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

// Blocks reports whether a finding of this severity holds the gate by the default policy.
// [Finding.Blocks] allows for the policy in force.
func (s Severity) Blocks() bool { return s.Reaches(High) }

// Reaches reports whether a severity is at or above a threshold. An empty threshold is High.
func (s Severity) Reaches(threshold Severity) bool {
	return s.rank() >= 0 && s.rank() <= cmp.Or(threshold, High).rank()
}

// rank is 0 for the worst severity and -1 for an unknown one.
func (s Severity) rank() int { return slices.Index(Severities(), s) }
