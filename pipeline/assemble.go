package pipeline

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/report"
)

// Report returns the plan as the report of a dry run.
func (p *Plan) Report() *report.Report {
	rep := p.outline()
	rep.DryRun = true
	rep.Findings, rep.Tally = report.Merge(p.ruleFindings(), p.req.MinSeverity)
	p.identify(rep.Findings)
	p.fillLedger(rep.Files, p.reused, report.FilePlanned)
	rep.ApplyRegions(p.change.subject.Regions)
	return rep
}

// outline is the part of a report that is known before any call.
func (p *Plan) outline() *report.Report {
	rep := &report.Report{
		SchemaVersion: report.SchemaVersion, ID: p.req.ID, Change: p.req.Change, Automatic: p.req.Automatic,
		Scope: report.Scope{Paths: p.req.Paths, Region: p.req.Region, LeftOut: p.change.leftOut, Untracked: p.change.Untracked},
		Model: report.NoModel, StartedAt: p.started.UTC().Truncate(time.Second), DurationMS: time.Since(p.started).Milliseconds(),
		Files: slices.Clone(p.change.ledger), Plan: p.summary, Warnings: slices.Clone(p.warnings),
	}
	if p.known != nil {
		rep.Order = p.known.Order
	}
	if len(p.req.Lenses) > 0 {
		rep.Model, rep.Effort, rep.Profile = p.req.Model.Name, p.req.Model.Effort, p.req.Profile
	}
	for _, lens := range p.req.Lenses {
		rep.Lenses = append(rep.Lenses, report.Lens{ID: lens.ID, Status: report.LensPlanned, Model: p.req.LensModels[lens.ID].Name})
	}
	if p.batched {
		rep.Lenses = append(rep.Lenses, report.Lens{ID: report.SynthesisLens, Status: report.LensPlanned, Model: p.req.LensModels[report.SynthesisLens].Name})
	}
	c := &rep.Change
	c.Base, c.Head, c.Content, c.State = p.change.BaseCommit, p.change.HeadCommit, p.change.subject.Content, p.change.State
	for _, commit := range p.change.Commits {
		c.Commits = append(c.Commits, commit.ID)
	}
	return rep
}

func (p *Plan) ruleFindings() []report.Finding {
	findings := p.tidy(p.findings, report.RulesLens)
	for i, f := range findings {
		findings[i].OutsideDiff = !p.source(f.File).inDiff(f)
	}
	return findings
}

// given returns every finding of the readings, less those about code that does not exist.
func (p *Plan) given(readings []reading) (findings []report.Finding, dropped int) {
	findings = p.ruleFindings()
	for _, result := range readings {
		for _, f := range result.Findings {
			if p.verify(&f); f.Unverified && !f.Severity.Blocks() {
				dropped++
			} else {
				findings = append(findings, f)
			}
		}
	}
	pairUp(findings)
	return findings, dropped
}

// gather works out the findings, as they stand before any second check.
func (r *run) gather() *report.Report {
	rep := r.outline()
	given, dropped := r.given(r.readings)
	rep.Findings, rep.Tally = report.Merge(given, r.req.MinSeverity)
	rep.Tally.Given, rep.Tally.Dropped = rep.Tally.Given+dropped, rep.Tally.Dropped+dropped
	r.identify(rep.Findings)
	r.fillLedger(rep.Files, r.readings, report.FileReviewed)
	r.fold(rep)
	r.carry(rep)
	rep.ApplyRegions(r.change.subject.Regions)
	return rep
}

// conclude adds what the run took, and what comes of it.
func (r *run) conclude(rep *report.Report) {
	rep.DurationMS, rep.Usage = time.Since(r.started).Milliseconds(), r.memory.paid
	rep.Usage.ResumedUSD, rep.Warnings = rep.Usage.CostUSD, slices.Clone(r.warnings)
	failures, fallbacks := map[string]string{}, map[string]string{}
	needsWork := false
	for _, result := range slices.Concat(r.readings, r.checks) {
		if result.err != nil && result.lens != report.CheckLens {
			failures[result.lens] = cmp.Or(failures[result.lens], r.mask.Replace(result.err.Error()))
		}
		if result.fallback != "" {
			fallbacks[result.lens] = result.fallback
			rep.Warnings = appendNew(rep.Warnings, "the fallback model "+result.fallback+" answered for "+r.model(result.lens).Name)
		}
		needsWork = needsWork || result.Verdict == report.NeedsWork
		addUsage(&rep.Usage, result.usage)
		rep.Questions = appendNew(rep.Questions, result.Question)
		rep.Warnings = appendNew(rep.Warnings, result.warnings...)
	}
	rep.Usage.CostUSD = math.Round(rep.Usage.CostUSD*1e9) / 1e9
	for i, lens := range rep.Lenses {
		rep.Lenses[i].Status, rep.Lenses[i].Fallback = report.LensOK, fallbacks[lens.ID]
		if failures[lens.ID] != "" {
			rep.Lenses[i].Status, rep.Lenses[i].Error = report.LensFailed, failures[lens.ID]
		}
	}

	standing := slices.DeleteFunc(slices.Clone(rep.Findings), report.Finding.Refuted)
	switch {
	case len(failures) > 0:
		rep.Verdict = report.Failed
		if r.failure != nil {
			rep.Failure = r.mask.Replace(r.failure.Error())
		}
	case len(rep.Questions) > 0:
		rep.Verdict = report.NeedsHuman
	case len(standing) > 0 && (needsWork || standing[0].Severity.Blocks() || standing[0].Severity == report.Medium):
		rep.Verdict = report.NeedsWork
	default:
		rep.Verdict = report.Clean
	}
	rep.Since = r.since(rep)
	history := r.req.History
	history.Reviews, history.Running = append(slices.Clip(history.Reviews), rep), ""
	rep.Gate = gate.Decide(r.req.Policy, r.change.subject, history, time.Now())
}

func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if item != "" && !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// fillLedger ends each planned file as reused, failed or else fresh, lens by lens.
func (p *Plan) fillLedger(files []report.File, readings []reading, fresh report.FileStatus) {
	type cell struct{ lens, file string }
	failed, reused, parts := map[cell]error{}, map[cell]int{}, map[string]int{}
	for _, part := range p.parts {
		parts[part.file]++
	}
	for _, result := range readings {
		for _, part := range result.parts {
			at := cell{result.lens, part.file}
			if failed[at] = cmp.Or(failed[at], result.err); result.reused {
				reused[at]++
			}
		}
	}
	for i := range files {
		f := &files[i]
		if f.Status == report.FileSkipped {
			continue
		}
		if f.Status = fresh; len(p.req.Lenses) == 0 && fresh == report.FileReviewed {
			f.Reason = cmp.Or(f.Reason, "by the built-in rules only")
		}
		for _, lens := range p.req.Lenses {
			switch at := (cell{lens.ID, f.Path}); {
			case failed[at] != nil:
				if f.FailedBy = append(f.FailedBy, lens.ID); len(f.FailedBy) == 1 {
					f.Status, f.Reason = report.FileFailed, lens.ID+": "+p.mask.Replace(failed[at].Error())
				}
			case reused[at] > 0 && reused[at] == parts[f.Path]:
				f.ReadBy, f.ReusedBy = append(f.ReadBy, lens.ID), append(f.ReusedBy, lens.ID)
			case fresh == report.FileReviewed:
				f.ReadBy = append(f.ReadBy, lens.ID)
			}
		}
		if n := len(f.ReusedBy); n > 0 && n == len(p.req.Lenses) {
			f.Status = report.FileReused
		}
	}
}
