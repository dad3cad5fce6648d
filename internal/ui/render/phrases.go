package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/report"
)

// The sentences here are shared by the formats, which escape them.

const noModel = "No model read this change, only the built-in rules. " +
	"To add one, set OPENAI_API_KEY or ANTHROPIC_API_KEY, or OPENAI_BASE_URL and LENSGATE_MODEL."

func isRulesOnly(r *report.Report) bool { return r.Model == report.NoModel && len(r.Files) > 0 }

// Headline says in a few words how a review ended.
func Headline(r *report.Report) string {
	if r.DryRun {
		return "Dry run: no call was made, and nothing was stored"
	}
	found := "no findings"
	if len(r.Findings) > 0 {
		found = fmt.Sprintf("%s, %d blocking", Plural(len(r.Findings), "finding"), len(r.Blockers()))
	}
	if r.Verdict == report.Failed {
		return "FAILED REVIEW, partial report: " + found
	}
	return fmt.Sprintf("%s: %s", r.Verdict, found)
}

func changeLine(r *report.Report) string {
	c := r.Change
	what := c.Source + " changes"
	switch {
	case c.Head != "":
		what = fmt.Sprintf("%.7s...%.7s", c.Base, c.Head)
	case c.Source == "work" && c.Base != "":
		what = fmt.Sprintf("all work since %.7s", c.Base)
	case c.Source == "work":
		what = "all work"
	case c.Source == "patch":
		what = "a patch"
	}
	added, deleted := 0, 0
	for _, f := range r.Files {
		added, deleted = added+f.Added, deleted+f.Deleted
	}
	return fmt.Sprintf("%s, %s, %s (+%d -%d)", c.Repository, c.Branch, what, added, deleted)
}

func ledgerLine(r *report.Report) string {
	var parts []string
	statuses := []report.FileStatus{
		report.FilePlanned, report.FileReviewed, report.FileReused, report.FileSkipped, report.FileFailed,
	}
	for _, status := range statuses {
		n := r.Count(status)
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, status))
		}
	}
	if len(parts) == 0 {
		parts = []string{"none was read"}
	}
	line := strings.Join(parts, ", ")
	if len(r.Scope.LeftOut) > 0 {
		line += fmt.Sprintf("; %d more changed outside the paths given, and not read", len(r.Scope.LeftOut))
	}
	return line
}

func lensLine(r *report.Report) string {
	var ids []string
	for _, lens := range r.Lenses {
		model := cmp.Or(lens.Fallback, lens.Model)
		if model != "" {
			lens.ID += " by " + model
		}
		if lens.Status == report.LensFailed {
			lens.ID += " (failed)"
		}
		ids = append(ids, lens.ID)
	}
	return strings.Join(ids, ", ")
}

// lensNames lists some of a review's lenses. If it has several and none is missing, it returns the phrase all instead.
func lensNames(r *report.Report, ids []string, all string) string {
	isLeftOut := func(lens report.Lens) bool {
		return lens.ID != report.SynthesisLens && lens.ID != report.CheckLens && !slices.Contains(ids, lens.ID)
	}
	if len(ids) > 1 && !slices.ContainsFunc(r.Lenses, isLeftOut) {
		return all
	}
	return strings.Join(ids, ", ")
}

// lookupsLine names what the lenses looked up, each thing once.
func lookupsLine(r *report.Report) string {
	const most = 10
	var names []string
	for _, l := range r.Lookups {
		name := fmt.Sprintf("%q", l.Query)
		if strings.HasPrefix(l.Tool, "read") {
			name = fmt.Sprintf("%s:%d", l.Path, max(l.Line, 1))
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return listFirst(names, most)
}

// tallyLine is "" if every finding given was kept.
func tallyLine(t report.Tally) string {
	if t.Given == t.Kept {
		return ""
	}
	line := fmt.Sprintf("%d given: %d kept, %d merged, %d below min_severity, %d incomplete or about code that does not exist",
		t.Given, t.Kept, t.Merged, t.Filtered, t.Dropped)
	if t.Folded > 0 {
		line += fmt.Sprintf(", %d folded, being on lines already passed (see folded in the JSON)", t.Folded)
	}
	return line
}

func waiverLine(w report.Waiver) string {
	until := ""
	if !w.Until.IsZero() {
		until = " until " + w.Until.Format("2006-01-02 15:04 MST")
	}
	return fmt.Sprintf("%s (%s) by %s%s: %s", w.Finding, w.Title, w.By, until, w.Reason)
}

// Place says where a finding is.
func Place(f report.Finding) string {
	switch {
	case f.File == "":
		return "the change as a whole"
	case f.LineStart == 0:
		return f.File
	case f.LineEnd > f.LineStart:
		return fmt.Sprintf("%s:%d-%d", f.File, f.LineStart, f.LineEnd)
	}
	return fmt.Sprintf("%s:%d", f.File, f.LineStart)
}

// sinceLine is "" if there is no earlier review, or neither has a finding.
func sinceLine(r *report.Report) string {
	s := r.Since
	if s == nil || len(s.New)+len(s.Open)+len(s.Fixed)+len(s.Withdrawn) == 0 {
		return ""
	}
	line := fmt.Sprintf("review %s: %d new, %d still open, %d fixed", s.Review, len(s.New), len(s.Open), len(s.Fixed))
	if len(s.Withdrawn) > 0 {
		line += fmt.Sprintf(", %d withdrawn", len(s.Withdrawn))
	}
	return line
}

// CheckLine is "" for a finding that was not checked.
func CheckLine(f report.Finding) string {
	c := f.Check
	switch {
	case c == nil:
		return ""
	case c.Result == report.Refuted:
		return fmt.Sprintf("refuted. %s (%s:%d: %s)", c.Reason, c.File, c.Line, c.Quote)
	case c.Result == report.CheckFailed:
		return "it failed, so the finding stands: " + c.Reason
	default:
		return strings.TrimSpace("the finding stands. " + c.Reason)
	}
}

// labelsInReport is [Labels], and also says if the finding is new since the review before.
func labelsInReport(r *report.Report, f report.Finding) string {
	if r.Since != nil && slices.Contains(r.Since.New, f.ID) {
		f.Lenses = append(slices.Clip(f.Lenses), "new")
	}
	return Labels(f)
}

// Labels gives a finding's id, its lenses, and what has become of it.
func Labels(f report.Finding) string {
	line := f.ID + ", " + strings.Join(f.Lenses, ", ")
	if f.Waived {
		line += ", waived"
	}
	if f.Refuted() {
		line += ", refuted"
	}
	if f.Carried {
		line += ", carried over"
	}
	if f.OutsideDiff {
		line += ", outside the diff"
	}
	if f.Unverified {
		line += ", quote not found"
	}
	return line
}

// Plural counts a noun.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
