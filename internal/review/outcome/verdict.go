package outcome

import (
	"math"
	"slices"

	"github.com/lensgate/lensgate/internal/review/answers"
	"github.com/lensgate/lensgate/internal/review/calls"
	"github.com/lensgate/lensgate/internal/review/mask"
	"github.com/lensgate/lensgate/internal/review/shorten"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// AddAccount adds what some calls of a lens took to a report. model is the one that it calls first.
func AddAccount(rep *report.Report, lens, model string, account calls.Totals) {
	calls.AddUsage(&rep.Usage, account.Usage)
	rep.Usage.CostUSD = math.Round(rep.Usage.CostUSD*1e9) / 1e9
	if account.Fallback != "" {
		AddWarnings(rep, "the fallback model "+account.Fallback+" answered for "+model)
		if l := lensIn(rep, lens); l != nil {
			l.Fallback = account.Fallback
		}
	}
	AddWarnings(rep, account.Warnings...)
}

// AddLookups lists what the lenses looked up, in this review or for an answer that it reuses,
// and warns of what they could not.
func AddLookups(rep *report.Report, readings []answers.Reading, masker mask.Masker) {
	const longest = 200
	plain := func(text string) string { return shorten.Text(masker.Known(text), longest) }
	positions := map[lenses.Lookup]int{}
	for _, reading := range readings {
		AddWarnings(rep, reading.Denied...)
		for _, l := range reading.Lookups {
			if _, listed := positions[l]; !listed {
				positions[l] = len(rep.Lookups)
				rep.Lookups = append(rep.Lookups, report.Lookup{
					Tool: plain(l.Tool), Path: plain(l.Path), Query: plain(l.Query), Line: l.Line,
				})
			}
			listed := &rep.Lookups[positions[l]]
			listed.Lenses = appendNew(listed.Lenses, reading.Lens)
		}
	}
}

// AddWarnings adds those that a report does not have.
func AddWarnings(rep *report.Report, warnings ...string) {
	rep.Warnings = appendNew(rep.Warnings, warnings...)
}

func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if item != "" && !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func lensIn(rep *report.Report, id string) *report.Lens {
	if i := slices.IndexFunc(rep.Lenses, func(l report.Lens) bool { return l.ID == id }); i >= 0 {
		return &rep.Lenses[i]
	}
	return nil
}

// SetVerdict records how each lens fared and what it asked, and then the verdict on the report's findings.
func SetVerdict(rep *report.Report, readings []answers.Reading, masker mask.Masker) {
	for i := range rep.Lenses {
		rep.Lenses[i].Status = report.LensOK
	}
	failed, needsWork := false, false
	for _, reading := range readings {
		l := lensIn(rep, reading.Lens)
		if reading.Err != nil && l.Status != report.LensFailed {
			l.Status, l.Error = report.LensFailed, masker.Known(reading.Err.Error())
			failed = true
		}
		needsWork = needsWork || reading.Verdict == report.NeedsWork
		rep.Questions = appendNew(rep.Questions, reading.Question)
	}

	unrefuted := slices.DeleteFunc(slices.Clone(rep.Findings), report.Finding.Refuted)
	matters := func(f report.Finding) bool { return f.Blocks() || f.Severity.Reaches(report.Medium) }
	switch {
	case failed:
		rep.Verdict = report.Failed
	case len(rep.Questions) > 0:
		rep.Verdict = report.NeedsHuman
	case len(unrefuted) == 0:
		rep.Verdict = report.Clean
	case needsWork || slices.ContainsFunc(unrefuted, matters):
		rep.Verdict = report.NeedsWork
	default:
		rep.Verdict = report.Clean
	}
}
