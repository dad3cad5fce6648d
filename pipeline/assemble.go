package pipeline

import (
	"cmp"
	"iter"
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
	rep.Findings, rep.Tally = report.Merge(p.tidy(p.findings, report.RulesLens), p.req.MinSeverity)
	p.identify(rep.Findings)
	return rep
}

// outline is the part of a report that is known before any call.
func (p *Plan) outline() *report.Report {
	rep := &report.Report{
		SchemaVersion: report.SchemaVersion, ID: p.req.ID, Change: p.req.Change, Automatic: p.req.Automatic,
		Scope: report.Scope{Paths: p.req.Paths, LeftOut: p.change.leftOut, Untracked: p.change.Untracked},
		Model: report.NoModel, StartedAt: p.started.UTC().Truncate(time.Second), DurationMS: time.Since(p.started).Milliseconds(),
		Files: slices.Clone(p.change.ledger), Plan: p.summary, Warnings: slices.Clone(p.warnings),
	}
	if len(p.req.Lenses) > 0 {
		rep.Model, rep.Effort, rep.Profile = p.req.Model.Name, p.req.Model.Effort, p.req.Profile
	}
	for _, lens := range p.req.Lenses {
		rep.Lenses = append(rep.Lenses, report.Lens{ID: lens.ID, Status: report.LensPlanned})
	}
	if p.batched() {
		rep.Lenses = append(rep.Lenses, report.Lens{ID: report.SynthesisLens, Status: report.LensPlanned})
	}
	c := &rep.Change
	c.Base, c.Head, c.Content, c.State = p.change.BaseCommit, p.change.HeadCommit, p.change.subject.Content, p.change.State
	for _, commit := range p.change.Commits {
		c.Commits = append(c.Commits, commit.ID)
	}
	return rep
}

// all yields each reading with its lens, in an order that timing cannot affect.
func (r *run) all() iter.Seq2[string, reading] {
	return func(yield func(string, reading) bool) {
		for i, readings := range r.readings {
			for _, result := range readings {
				if !yield(r.req.Lenses[i].ID, result) {
					return
				}
			}
		}
		if r.synthesis != nil {
			yield(report.SynthesisLens, *r.synthesis)
		}
	}
}

// given returns every finding so far, as it came.
func (r *run) given() []report.Finding {
	findings := r.tidy(r.findings, report.RulesLens)
	for lens, result := range r.all() {
		findings = append(findings, r.tidy(result.Findings, lens)...)
	}
	pairUp(findings)
	return findings
}

func (r *run) report() *report.Report {
	rep := r.outline()
	rep.Findings, rep.Tally = report.Merge(r.given(), r.req.MinSeverity)
	r.identify(rep.Findings)
	r.fillLedger(rep.Files)

	failures := map[string]string{}
	needsWork := false
	for lens, result := range r.all() {
		if result.err != nil {
			failures[lens] = cmp.Or(failures[lens], r.mask.Replace(result.err.Error()))
		}
		needsWork = needsWork || result.Verdict == report.NeedsWork
		addUsage(&rep.Usage, result.usage)
		rep.Questions = appendNew(rep.Questions, r.mask.Replace(result.Question))
		rep.Warnings = appendNew(rep.Warnings, result.warnings...)
	}
	rep.Usage.CostUSD = math.Round(rep.Usage.CostUSD*1e9) / 1e9
	for i, lens := range rep.Lenses {
		rep.Lenses[i].Status = report.LensOK
		if failures[lens.ID] != "" {
			rep.Lenses[i].Status, rep.Lenses[i].Error = report.LensFailed, failures[lens.ID]
		}
	}

	switch {
	case len(failures) > 0:
		rep.Verdict = report.Failed
		if r.failure != nil {
			rep.Failure = r.mask.Replace(r.failure.Error())
		}
	case len(rep.Questions) > 0:
		rep.Verdict = report.NeedsHuman
	case len(rep.Findings) > 0 && (needsWork || rep.Findings[0].Severity.Blocks() || rep.Findings[0].Severity == report.Medium):
		rep.Verdict = report.NeedsWork
	default:
		rep.Verdict = report.Clean
	}
	rep.Since = r.since(rep)
	r.decide(rep)
	return rep
}

func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if item != "" && !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// fillLedger ends each planned file as reviewed or failed, lens by lens.
func (r *run) fillLedger(files []report.File) {
	failed := make([]map[string]error, len(r.readings))
	for lens, readings := range r.readings {
		failed[lens] = map[string]error{}
		for batch, result := range readings {
			for _, file := range r.batches[batch].files {
				failed[lens][file] = cmp.Or(failed[lens][file], result.err)
			}
		}
	}
	for i := range files {
		f := &files[i]
		if f.Status == report.FileSkipped {
			continue
		}
		f.Status = report.FileReviewed
		if len(r.req.Lenses) == 0 {
			f.Reason = cmp.Or(f.Reason, "by the built-in rules only")
		}
		for j, lens := range r.req.Lenses {
			err := failed[j][f.Path]
			if err == nil {
				f.ReadBy = append(f.ReadBy, lens.ID)
				continue
			}
			if f.FailedBy = append(f.FailedBy, lens.ID); len(f.FailedBy) == 1 {
				f.Status, f.Reason = report.FileFailed, lens.ID+": "+r.mask.Replace(err.Error())
			}
		}
	}
}

// decide adds the waivers in force and the gate's decision, this review counted.
func (r *run) decide(rep *report.Report) {
	now, history := time.Now(), r.req.History
	for _, w := range history.Waivers {
		if !w.InForce(now) {
			continue
		}
		rep.Waivers = append(rep.Waivers, w)
		for i, f := range rep.Findings {
			rep.Findings[i].Waived = f.Waived || f.ID == w.Finding
		}
	}
	history.Reviews, history.Running = append(slices.Clip(history.Reviews), rep), ""
	rep.Gate = gate.Decide(r.req.Policy, r.change.subject, history, now)
}
