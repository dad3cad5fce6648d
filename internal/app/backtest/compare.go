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

// A Comparison is what a proposal would have changed. It is of the changes that were
// replayed to the end both ways, since a failure says nothing of a config.
type Comparison struct {
	File     string `json:"file"`
	Compared int    `json:"compared"`
	Present  Side   `json:"present"`
	Proposed Side   `json:"proposed"`
	// NewlyHeld would pass today and be held with the proposal, and NewlyPassed the reverse.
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
	// The rest is from the plans of first readings.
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
	Why     string  `json:"why,omitempty"` // of After

	GoneBlockers []report.Finding `json:"blockers_gone,omitempty"`
	NewBlockers  []report.Finding `json:"blockers_new,omitempty"`
	// Unread files are read today and would be skipped, and NewlyRead ones the reverse.
	Unread    []string `json:"files_no_longer_read,omitempty"`
	NewlyRead []string `json:"files_newly_read,omitempty"`

	before, after *Change
}

func compare(present, proposed *replay) *Comparison {
	c := &Comparison{File: present.Against.Name, Differences: []*Difference{}, dryRun: present.DryRun, changesRules: len(proposed.rules) > 0}
	c.Untried = untried(present.w.Config, proposed.w.Config, present.Choices)
	var befores, afters []*Change
	for i, before := range present.changes {
		after := proposed.changes[i]
		c.CostUSD += after.CostUSD
		c.CostUnknown = c.CostUnknown || after.CostUnknown && !c.dryRun
		switch {
		case before.Outcome == NotReached || after.Outcome == NotReached:
			c.notReached++
		case !before.finished() || !after.finished():
			c.failed++
		default:
			befores, afters = append(befores, before), append(afters, after)
			c.addPair(before, after)
		}
	}
	c.Present, c.Proposed = present.side(befores), proposed.side(afters)
	return c
}

func (c *Comparison) addPair(before, after *Change) {
	c.Compared++
	switch was, is := before.Outcome.Held(), after.Outcome.Held(); {
	case is && !was:
		c.NewlyHeld++
	case was && !is:
		c.NewlyPassed++
	}
	d := &Difference{
		Commit: before.Commit, Subject: before.Subject, Before: before.Outcome, After: after.Outcome, Why: after.Why,
		GoneBlockers: lacking(before.Blockers, after.Blockers), NewBlockers: lacking(after.Blockers, before.Blockers),
		before: before, after: after,
	}
	if before.read != nil && after.read != nil {
		d.Unread, d.NewlyRead = onlyIn(before.read, after.read), onlyIn(after.read, before.read)
	}
	if d.Before != d.After || len(d.GoneBlockers)+len(d.NewBlockers)+len(d.Unread)+len(d.NewlyRead) > 0 {
		c.Differences = append(c.Differences, d)
	}
}

// lacking returns the findings that have no counterpart among the others, in any words.
func lacking(findings, others []report.Finding) []report.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f report.Finding) bool {
		return slices.ContainsFunc(others, func(o report.Finding) bool {
			near := f.LineStart-nearLines <= max(o.LineEnd, o.LineStart) && o.LineStart-nearLines <= max(f.LineEnd, f.LineStart)
			return o.ID == f.ID || o.File == f.File && (o.LineStart == f.LineStart || near && report.SameDefect(f, o))
		})
	})
}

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
		s.InputTokens += c.tokens
	}
	return s
}

func (s Side) likely() string {
	if !s.Priced {
		return "an unknown sum"
	}
	return render.Dollars(s.LikelyUSD)
}

// Sentences say what the proposal would have changed.
func (c *Comparison) Sentences() []string {
	was, is, changes := c.Present, c.Proposed, render.Plural(c.Compared, "change")
	var lines []string
	switch {
	case c.Compared == 0:
		lines = append(lines, fmt.Sprintf("No change was replayed to the end both with %s and without, so nothing is compared.", c.File))
	case c.dryRun:
		lines = append(lines, fmt.Sprintf("With %s, the prompts for %s would have %d tokens, against %d today. "+
			"What would be found takes a run without --dry-run.", c.File, changes, is.InputTokens, was.InputTokens))
	default:
		lines = append(lines, fmt.Sprintf("With %s, %d of %s would have been held, against %d today: %d newly held, %d newly passed. "+
			"Findings: %d, against %d.", c.File, is.Held, changes, was.Held, c.NewlyHeld, c.NewlyPassed, is.Findings, was.Findings))
	}
	for _, setting := range c.Untried {
		lines = append(lines, "Not tried: "+setting+".")
	}
	if c.Compared > 0 && (was.Model != report.NoModel || is.Model != report.NoModel) {
		lines = append(lines, fmt.Sprintf("Going by the plans alone, a month would likely cost %s with %s, against %s with %s today.",
			is.likely(), is.Model, was.likely(), was.Model))
	}
	if c.failed > 0 {
		lines = append(lines, fmt.Sprintf("Not compared, since a review failed: %s. Run it again to retry.", render.Plural(c.failed, "change")))
	}
	if c.changesRules {
		lines = append(lines, "Both sides had today's text of the rule files that it changes, and not that of the time.")
	}
	if !c.dryRun && is.Model != report.NoModel {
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
func (d *Difference) GoneCode() []Flagged { return d.before.withCode(d.GoneBlockers) }

// NewCode returns NewBlockers, each with its code.
func (d *Difference) NewCode() []Flagged { return d.after.withCode(d.NewBlockers) }
