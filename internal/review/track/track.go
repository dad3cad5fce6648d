// Package track follows a change's findings from one review to the next. [Update] is a
// pure function of the tracked findings, the code and a review's answers, and keeps to
// the rules in docs/converge.md.
//
// The package uses these words:
//
//   - A reviewer is whatever reports findings: a lens, synthesis, a built-in rule or a linter.
//   - A record is one tracked finding, with its history.
//   - A sighting is one version of the code that the finding was reported on.
//   - A claim is one reviewer's report that a sighting is a defect. It is live until that
//     reviewer clears it, and is live again if what cleared it is undone.
//
// A record has sightings, a sighting has claims, and a finding is open while any of its claims is live.
//
// A claim "blocks" here if it is [report.Finding.Serious]. So a high finding is tracked as a blocker
// even where only critical ones hold the gate, and is still there if the policy is tightened.
package track

import (
	"maps"
	"slices"
	"time"

	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// Code gives the files of a change. Each is named as it is in the head.
type Code interface {
	// Lines and BaseLines return a file's lines. They are nil if there is no such file.
	Lines(file string) []string
	BaseLines(file string) []string
	// Digest and BaseDigest identify a file's text. They are "" if there is no such file.
	Digest(file string) string
	BaseDigest(file string) string
	// CheckDigest identifies all the code that a check of a finding read, as it is now.
	// It is "" if the code that a refutation quotes is gone.
	CheckDigest(f report.Finding, check report.Check, lookups []lenses.Lookup) string
}

// A Change is the content that findings are judged on, and what is known about it.
type Change struct {
	Code           Code
	Files          []report.File // every changed file
	Content, State string        // as in [report.Change]
	// Uncommitted is set for staged or unstaged edits, which may be only the end of the work.
	Uncommitted bool

	Waivers []report.Waiver
	Now     time.Time
	// Reviews are the earlier reports. They are read only to complete findings that have no history.
	Reviews []*report.Report

	// Required are the lenses that the gate asks for, and Available those that can be run.
	// The first required lens takes over the findings of a lens that is in neither list.
	Required, Available []string
	// BlockAt gives the threshold of a finding in a file. If it is nil, that is the default.
	BlockAt func(file string) report.Severity
}

// A Review is what the reviewers said about a change. The zero Review says nothing.
type Review struct {
	ID        string
	Automatic bool
	// Findings are merged, and have their origins.
	Findings []report.Finding
	// Answers describes each origin that is a model's. The key is [report.Origin.Answer].
	Answers  map[string]Answer
	Readings []Reading
	// Shown identifies what the lenses were shown of each file, related code included.
	Shown map[string]string

	// RulesRead has the files whose diffs the rules read, and is nil if they did not run.
	// A rule's finding that is in neither Findings nor Rechecked is cleared, unless IndexFailed.
	RulesRead   map[string]bool
	IndexFailed bool
	// Rechecked is what the rules found outside the review's paths. It keeps tracked
	// findings open, and adds none.
	Rechecked []report.Finding

	// Imports are the linters that looked, and LinterRead has the files whose results were taken.
	Imports    []Import
	LinterRead map[string]bool
}

// An Answer is where one report of a finding came from.
type Answer struct {
	Reused  bool     // from an earlier review
	Current bool     // given on this very content
	Files   []string // that the call read
}

// A Reading is what one reviewer read in a review.
type Reading struct {
	Lens string
	// Files are those of which it has a whole answer, and Whole is set if that is all of them.
	Files []string
	Whole bool
	// Asked has, by the id of each open finding that it was shown on this content, the
	// files that it read in the calls that showed that finding.
	Asked map[string][]string
	// Resolved has the ids in Asked that it said are dealt with.
	Resolved []string
}

// A Result is the findings after a review.
type Result struct {
	Tracked []report.TrackedFinding
	// Reported has, by id and in full, the open findings that this review reported.
	Reported map[string]report.Finding
}

// Update returns the tracked findings as they are on a change, after a review of it.
func Update(tracked []report.TrackedFinding, change Change, review Review) Result {
	t := load(tracked, change)
	reports := t.identify(review)
	for _, r := range reports {
		t.addReport(r, review)
	}
	t.settleRuleClaims(review)
	t.settleLinterClaims(review)
	if review.RulesRead != nil {
		files := slices.Collect(maps.Keys(review.RulesRead))
		t.applyReading(Reading{Lens: report.RulesLens, Files: files}, nil)
	}
	for _, reading := range review.Readings {
		t.applyReading(reading, review.Shown)
	}
	return t.save(len(review.Readings) > 0)
}

// A tracker is the records of one change, each located in its present code.
type tracker struct {
	Change
	records []*record
	byID    map[string]*record
	changed map[string]report.File
	texts   map[string]*text
	bases   map[string]*text
	// present has the change's files as they are now. It is filled in when it is first needed.
	present versions
	// filesByVersion counts the files that have each of present's digests.
	filesByVersion map[string]int
}

// text returns a file as it is in the head, or nil if there is no such file.
func (t *tracker) text(file string) *text {
	return cachedText(t.texts, file, t.Code.Lines)
}

func (t *tracker) baseText(file string) *text {
	return cachedText(t.bases, file, t.Code.BaseLines)
}

func cachedText(cache map[string]*text, file string, read func(string) []string) *text {
	if _, cached := cache[file]; !cached {
		cache[file] = newText(read(file))
	}
	return cache[file]
}

// isReviewable reports whether a file is in the change, and no rule skips it.
func (t *tracker) isReviewable(file string) bool {
	row, changed := t.changed[file]
	return changed && row.Status != report.FileSkipped
}

// threshold returns the severity at which a finding in a file holds the gate, or "" for the default.
func (t *tracker) threshold(file string) report.Severity {
	if t.BlockAt == nil {
		return ""
	}
	return t.BlockAt(file)
}

// blocks reports whether a claim of some severity in a file is followed as a blocker.
func (t *tracker) blocks(file string, severity report.Severity) bool {
	return report.Finding{Severity: severity, BlockAt: t.threshold(file)}.Serious()
}

// owner returns the lens whose reading can clear a claim. It is "" for a linter's claim, which no lens can clear.
func (t *tracker) owner(c *claim) string {
	switch {
	case c.Kind == report.FromLinter:
		return ""
	case c.Kind == report.FromRule || len(t.Required)+len(t.Available) == 0:
		return report.RulesLens
	case c.Kind == report.FromSynthesis || len(t.Required) == 0:
		return c.Name
	case slices.Contains(t.Required, c.Name) || slices.Contains(t.Available, c.Name):
		return c.Name
	}
	return t.Required[0]
}
