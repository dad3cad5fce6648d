package backtest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/review/shorten"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

// A Comparison is what a proposal would have changed. It covers only the changes that were
// replayed to the end both ways, since a failed review says nothing about a config.
type Comparison struct {
	File     string `json:"file"`
	Compared int    `json:"compared"`
	Present  Side   `json:"present"`
	Proposed Side   `json:"proposed"`
	// NewlyHeld counts the changes that pass today and would be held with the proposal, and NewlyPassed the reverse.
	NewlyHeld   int           `json:"newly_held"`
	NewlyPassed int           `json:"newly_passed"`
	Differences []*Difference `json:"differences"` // newest first
	// Untried names each setting that the proposal changes to no effect here, and why.
	Untried []string `json:"untried,omitempty"`
	// CostUSD is what the proposal's own reviews cost, in this run and earlier ones.
	CostUSD     float64 `json:"cost_usd"`
	CostUnknown bool    `json:"cost_unknown,omitempty"`

	dryRun, changesRules bool
	failed, notReached   int
}

// A Side is the compared changes under one config.
type Side struct {
	Model    string `json:"model"`
	Priced   bool   `json:"priced"`
	Held     int    `json:"held"`
	Findings int    `json:"findings"`
	// The figures below come from the plan of each change's first review.
	InputTokens int     `json:"input_tokens"`
	LikelyUSD   float64 `json:"monthly_likely_usd"`
	MaxUSD      float64 `json:"monthly_max_usd"`
}

// A Difference is a change that would have fared otherwise.
type Difference struct {
	Commit  string  `json:"commit"`
	Subject string  `json:"subject"`
	Before  Outcome `json:"before"`
	After   Outcome `json:"after"`
	Why     string  `json:"why,omitempty"` // the reason for After

	GoneBlockers []report.Finding `json:"blockers_gone,omitempty"`
	NewBlockers  []report.Finding `json:"blockers_new,omitempty"`
	// Unread files are read today and would be skipped, and NewlyRead ones the reverse.
	Unread    []string `json:"files_no_longer_read,omitempty"`
	NewlyRead []string `json:"files_newly_read,omitempty"`

	before, after *Change
}

func compare(present, proposed *replay) *Comparison {
	c := &Comparison{
		File:         present.Against.Name,
		Differences:  []*Difference{},
		Untried:      untriedSettings(present.w.Config, proposed.w.Config, present.Choices),
		dryRun:       present.DryRun,
		changesRules: len(proposed.rules) > 0,
	}
	var befores, afters []*Change
	for i, before := range present.changes {
		after := proposed.changes[i]
		c.CostUSD += after.CostUSD
		if after.CostUnknown && !c.dryRun {
			c.CostUnknown = true
		}
		switch {
		case before.Outcome == NotReached || after.Outcome == NotReached:
			c.notReached++
		case !before.finished() || !after.finished():
			c.failed++
		default:
			befores = append(befores, before)
			afters = append(afters, after)
			c.addPair(before, after)
		}
	}
	c.Present = present.side(befores)
	c.Proposed = proposed.side(afters)
	return c
}

func (c *Comparison) addPair(before, after *Change) {
	c.Compared++
	heldBefore, heldAfter := before.Outcome.Held(), after.Outcome.Held()
	switch {
	case heldAfter && !heldBefore:
		c.NewlyHeld++
	case heldBefore && !heldAfter:
		c.NewlyPassed++
	}
	d := &Difference{
		Commit: before.Commit, Subject: before.Subject, Before: before.Outcome, After: after.Outcome, Why: after.Why,
		GoneBlockers: unmatchedFindings(before.Blockers, after.Blockers),
		NewBlockers:  unmatchedFindings(after.Blockers, before.Blockers),
		before:       before, after: after,
	}
	if before.filesRead != nil && after.filesRead != nil {
		d.Unread = onlyIn(before.filesRead, after.filesRead)
		d.NewlyRead = onlyIn(after.filesRead, before.filesRead)
	}
	if d.Before != d.After || len(d.GoneBlockers)+len(d.NewBlockers)+len(d.Unread)+len(d.NewlyRead) > 0 {
		c.Differences = append(c.Differences, d)
	}
}

// unmatchedFindings returns the findings that have no counterpart among the others.
func unmatchedFindings(findings, others []report.Finding) []report.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f report.Finding) bool {
		return slices.ContainsFunc(others, func(other report.Finding) bool { return areCounterparts(f, other) })
	})
}

// areCounterparts reports whether findings of two reviews are about the same thing, however they are worded.
func areCounterparts(a, b report.Finding) bool {
	if a.ID == b.ID {
		return true
	}
	if a.File != b.File {
		return false
	}
	near := a.LineStart-nearLines <= lastLine(b) && b.LineStart-nearLines <= lastLine(a)
	return a.LineStart == b.LineStart || (near && report.SameDefect(a, b))
}

// lastLine allows for a finding that has no LineEnd.
func lastLine(f report.Finding) int { return max(f.LineEnd, f.LineStart) }

func onlyIn(files, others map[string]bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(file string) bool { return others[file] })
}

func (r *replay) side(sample []*Change) Side {
	f := forecast(r.changes, sample)
	s := Side{Model: r.model.Info.Name, Priced: r.priced(), LikelyUSD: f.LikelyUSD, MaxUSD: f.MaxUSD}
	for _, c := range sample {
		if c.Outcome.Held() {
			s.Held++
		}
		s.Findings += len(c.findings)
		s.InputTokens += c.inputTokens
	}
	return s
}

func (s Side) likelyCost() string {
	if !s.Priced {
		return "an unknown sum"
	}
	return render.Dollars(s.LikelyUSD)
}

// Sentences say what the proposal would have changed.
func (c *Comparison) Sentences() []string {
	present, proposed := c.Present, c.Proposed
	changes := render.Plural(c.Compared, "change")
	var lines []string
	switch {
	case c.Compared == 0:
		lines = append(lines,
			fmt.Sprintf("No change was replayed to the end both with %s and without, so nothing is compared.", c.File))
	case c.dryRun:
		lines = append(lines, fmt.Sprintf("With %s, the prompts for %s would have %d tokens, against %d today. "+
			"What would be found takes a run without --dry-run.",
			c.File, changes, proposed.InputTokens, present.InputTokens))
	default:
		lines = append(lines, fmt.Sprintf("With %s, %d of %s would have been held, against %d today: "+
			"%d newly held, %d newly passed. Findings: %d, against %d.",
			c.File, proposed.Held, changes, present.Held, c.NewlyHeld, c.NewlyPassed, proposed.Findings, present.Findings))
	}
	for _, setting := range c.Untried {
		lines = append(lines, "Not tried: "+setting+".")
	}
	if c.Compared > 0 && (present.Model != report.NoModel || proposed.Model != report.NoModel) {
		lines = append(lines, fmt.Sprintf("Going by the plans alone, a month would likely cost %s with %s, "+
			"against %s with %s today.",
			proposed.likelyCost(), proposed.Model, present.likelyCost(), present.Model))
	}
	if c.failed > 0 {
		lines = append(lines,
			fmt.Sprintf("Not compared, since a review failed: %s. Run it again to retry.", render.Plural(c.failed, "change")))
	}
	if c.changesRules {
		lines = append(lines, "Both sides had today's text of the rule files that it changes, and not that of the time.")
	}
	if !c.dryRun && proposed.Model != report.NoModel {
		lines = append(lines, fmt.Sprintf("Cost of the proposal's own reviews: %s. Only what it changes was asked again, "+
			"and there a model may answer otherwise by chance.", render.Spent(c.CostUSD, c.CostUnknown)))
	}
	return lines
}

func (c *Comparison) lines() []string {
	lines := append([]string{""}, c.Sentences()...)
	for _, d := range c.Differences {
		line := fmt.Sprintf("%.8s  %.60s: %s -> %s %s", d.Commit, d.Subject, d.before.Label(), d.after.Label(), d.Summary())
		lines = append(lines, strings.TrimSpace(line))
		for _, f := range d.GoneBlockers {
			lines = append(lines, fmt.Sprintf("    no longer holds it: %s %s: %s", f.Severity, render.Place(f), f.Title))
		}
		for _, f := range d.NewBlockers {
			lines = append(lines, fmt.Sprintf("    would now hold it: %s %s: %s", f.Severity, render.Place(f), f.Title))
		}
	}
	return append(lines, "")
}

// Summary says, in brackets, what else differs besides the blockers. It may be "".
func (d *Difference) Summary() string {
	var facts []string
	if d.After.Held() && d.After != Blocked {
		facts = append(facts, d.Why)
	}
	if len(d.Unread) > 0 {
		facts = append(facts, "no longer read: "+shorten.List(d.Unread))
	}
	if len(d.NewlyRead) > 0 {
		facts = append(facts, "newly read: "+shorten.List(d.NewlyRead))
	}
	if d.before.Verdict() == "caught" && !d.After.Held() && d.After != Planned {
		facts = append(facts, "a later fix suggests that the hold was right")
	}
	if len(facts) == 0 {
		return ""
	}
	return "(" + strings.Join(facts, "; ") + ")"
}

// Present is the change under today's config.
func (d *Difference) Present() *Change { return d.before }

// Proposed is the change under the proposal.
func (d *Difference) Proposed() *Change { return d.after }

// GoneCode returns GoneBlockers, each with its code.
func (d *Difference) GoneCode() []FindingWithCode { return d.before.withCode(d.GoneBlockers) }

// NewCode returns NewBlockers, each with its code.
func (d *Difference) NewCode() []FindingWithCode { return d.after.withCode(d.NewBlockers) }
