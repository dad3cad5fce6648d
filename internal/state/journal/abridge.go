package journal

import (
	"slices"

	"github.com/lensgate/lensgate/report"
)

// abridge returns what statistics need of a report: its cost, its gate and the fate of its
// findings. It quotes no code. A change here needs a new summaryVersion.
func abridge(r *report.Report) *report.Report {
	short := &report.Report{
		SchemaVersion: r.SchemaVersion, ID: r.ID, Verdict: r.Verdict, Failure: r.Failure, Change: r.Change,
		Automatic: r.Automatic, Model: r.Model, StartedAt: r.StartedAt, DurationMS: r.DurationMS,
		Gate:      report.Gate{Decision: r.Gate.Decision, Causes: r.Gate.Causes, Released: r.Gate.Released},
		Questions: r.Questions, Usage: r.Usage,
		Plan: report.Plan{Priced: r.Plan.Priced, CallTokens: r.Plan.CallTokens},
	}
	short.Change.Commits = nil
	short.Waivers = r.Waivers
	if r.Tracked == nil {
		// The first release tracked no findings, so the ledger is needed to tell which were fixed.
		short.Files = r.Files
		short.Scope = r.Scope
		for _, f := range slices.Concat(r.Findings, r.Folded) {
			short.Findings = append(short.Findings, abridgeFinding(f))
		}
		return short
	}
	if r.Since != nil {
		short.Since = &report.Since{Fixed: r.Since.Fixed}
	}
	short.Tracked = make([]report.TrackedFinding, len(r.Tracked))
	for i, t := range r.Tracked {
		short.Tracked[i] = report.TrackedFinding{Finding: abridgeFinding(t.Finding), Status: t.Status, HasBlocked: t.HasBlocked}
	}
	return short
}

func abridgeFinding(f report.Finding) report.Finding {
	short := report.Finding{
		ID: f.ID, Severity: f.Severity, File: f.File, Title: f.Title, Lenses: f.Lenses, Origins: f.Origins,
		BlockAt: f.BlockAt, Waived: f.Waived, LapsedWaiver: f.LapsedWaiver,
	}
	if f.Check != nil {
		short.Check = &report.Check{Result: f.Check.Result}
	}
	return short
}
