package pipeline

import (
	"slices"
	"time"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/review/answers"
	"github.com/lensgate/lensgate/internal/review/outcome"
	"github.com/lensgate/lensgate/internal/review/track"
	"github.com/lensgate/lensgate/report"
)

// Report returns the plan as the report of a dry run.
func (p *Plan) Report() *report.Report {
	rep := p.outline()
	rep.DryRun = true
	review := p.survey.review()
	review.Findings, rep.Tally = report.Merge(review.Findings, p.req.MinSeverity)
	result := track.Update(p.tracked, p.req.forTracking(p.survey.code), review)
	outcome.ListFindings(rep, result, func(report.Origin) bool { return false })
	outcome.DropStaleReplacements(rep, p.survey.code)
	rep.Tracked = nil

	var reused []answers.Reading
	if p.lenses != nil {
		reused = p.lenses.Reused
	}
	p.coverage(reused).FillLedger(rep.Files, report.FilePlanned, p.survey.code.Mask)
	rep.ApplyRegions(p.change().Regions)
	return rep
}

// outline is the part of a report that is known before any call.
func (p *Plan) outline() *report.Report {
	req, change := &p.req, p.change()
	rep := &report.Report{
		SchemaVersion: report.SchemaVersion, ID: req.ID, Change: req.Change, Automatic: req.Automatic, Model: report.NoModel,
		Scope:     report.Scope{Paths: req.Paths, Region: req.Region, LeftOut: change.LeftOut, Untracked: change.Untracked},
		StartedAt: p.started.UTC().Truncate(time.Second), DurationMS: time.Since(p.started).Milliseconds(),
		Files: req.Policy.Apply(change.Ledger), Plan: p.Summary(), Warnings: slices.Clone(p.progress.warnings),
	}
	if p.survey.study != nil {
		rep.Order = p.survey.study.Order
	}
	for _, taken := range p.survey.imports {
		rep.Imports = append(rep.Imports, taken.Import)
	}
	ids := req.lensIDs()
	if len(ids) > 0 {
		rep.Model, rep.Effort, rep.Profile = req.Model.Name, req.Model.Effort, req.Profile
	}
	if p.synthesis != nil {
		ids = append(ids, report.SynthesisLens)
	}
	for _, id := range ids {
		rep.Lenses = append(rep.Lenses, report.Lens{ID: id, Status: report.LensPlanned, Model: req.LensModels[id].Name})
	}
	c := &rep.Change
	c.Base, c.Head, c.Content, c.State = change.BaseCommit, change.HeadCommit, change.Content(), change.State
	for _, commit := range change.Commits {
		c.Commits = append(c.Commits, commit.ID)
	}
	return rep
}

func (p *Plan) coverage(all []answers.Reading) outcome.Coverage {
	coverage := outcome.Coverage{Lenses: p.req.lensIDs(), Reads: p.readers.Reads, All: all, Narrowed: len(p.change().LeftOut) > 0}
	if p.lenses != nil {
		coverage.Parts = p.lenses.AnswerParts()
	}
	return coverage
}

// findingsOf returns what the rules and the given readings found.
func (p *Plan) findingsOf(readings []answers.Reading) []report.Finding {
	given, _ := outcome.GatherFindings(p.survey.code, p.survey.findings(), readings, p.briefing.Settled)
	return given
}

// addFindings tracks what was found, and lists it as it stands before any second check.
func (p *Plan) addFindings(rep *report.Report, all []answers.Reading) {
	code, coverage := p.survey.code, p.coverage(all)
	review := p.survey.review()
	review.ID, review.Automatic = p.req.ID, p.req.Automatic
	given, dropped := outcome.GatherFindings(code, review.Findings, all, p.briefing.Settled)
	outcome.VerifyReplacements(rep, code, given)
	review.Findings, rep.Tally = report.Merge(given, p.req.MinSeverity)
	rep.Tally.Given += len(dropped)
	rep.Tally.Dropped += len(dropped)
	outcome.NoteUnlisted(rep.Files, slices.Concat(given, dropped), review.Findings)
	coverage.AddTo(&review)

	change := p.req.forTracking(code)
	// A blocker of a lens that could have run, and did not, is left to the gate to name.
	answersFor := func(o report.Origin) bool {
		needsNoModel := o.Kind == report.FromRule || o.Kind == report.FromLinter
		ran := slices.Contains(coverage.Lenses, o.Name)
		couldRun := slices.Contains(change.Available, o.Name) || slices.Contains(change.Required, o.Name)
		return needsNoModel || ran || (len(coverage.Lenses) > 0 && !couldRun)
	}
	outcome.ListFindings(rep, track.Update(p.tracked, change, review), answersFor)
	outcome.DropStaleReplacements(rep, code)
	coverage.FillLedger(rep.Files, report.FileReviewed, code.Mask)
	rep.ApplyRegions(p.change().Regions)
	rep.ApplyWaivers(p.req.History.Waivers, change.Now)
}

// since compares a report with an earlier one, if there is one.
func (p *Plan) since(rep *report.Report) *report.Since {
	reviews := p.req.History.Reviews
	i := outcome.Baseline(reviews, rep.Change)
	if i < 0 || rep.Change.Aside {
		return nil
	}
	then := reviews[i]
	subject := gate.Subject{Content: then.Change.Content, State: then.Change.State, Files: then.Files}
	before := gate.History{Reviews: reviews[:i+1]}.Tracked(p.req.Policy, subject)
	mayBeOutOfSight := func(id string) bool {
		// Staged or unstaged edits lack the commits. Commits lack the edits, which may be in the work tree or a stash.
		return p.req.isUncommitted() || rep.Change.Source == "range" && !outcome.WasCommitted(reviews, id)
	}
	return outcome.Since(then.ID, before, rep.Tracked, mayBeOutOfSight)
}
