package app

import (
	"context"
	"slices"
	"time"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/review/regions"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/report"
)

// A Status is where one content of a change stands, with all that has been recorded so far.
type Status struct {
	Map  *Map
	Gate report.Gate
	// Findings are those that are open on this content, at their lines in it, with the waivers applied.
	Findings []report.Finding
	// ModelRead is set if a model has finished a review of this very content.
	ModelRead bool
}

// Status returns the status of the content that a map was made from. It reads nothing.
func (e *Engine) Status(m Map, state *journal.State) Status {
	m.subject.Regions = state.Regions.Partition(m.Files)
	if m.subject.Regions != nil && m.Source != "walkthrough" {
		m.Source, m.Notes = "walkthrough", nil
	}
	if m.Source != derived {
		m.Regions = m.subject.Regions
	}
	policy := e.policy(state)
	s := Status{Map: &m, Gate: gate.Decide(policy, m.subject, state.History, time.Now())}
	if state.Closed {
		s.Gate = report.Gate{Decision: report.Hold, Reasons: []string{errClosed.Error()}}
	}
	s.Findings = openFindings(policy, m.subject, state)
	s.ModelRead = slices.ContainsFunc(state.Reviews, func(r *report.Report) bool {
		same := r.Change.Content == m.subject.Content || r.Change.State != "" && r.Change.State == m.subject.State
		return same && r.Model != report.NoModel && r.Verdict != report.Failed
	})
	return s
}

// openFindings leaves out the minor remarks that the last review folded.
func openFindings(policy gate.Policy, subject gate.Subject, state *journal.State) []report.Finding {
	latest := state.Latest()
	if latest == nil {
		latest = &report.Report{}
	}
	// A review that ended after the subject was worked out may have been of other lines.
	placed := subject.Tracked != nil && subject.TrackedReviews == len(state.Reviews)
	then, now := digests(latest.Files), digests(subject.Files)
	var open report.Report
	for _, t := range state.Tracked(policy, subject) {
		f := t.Finding
		folded := slices.ContainsFunc(latest.Folded, func(other report.Finding) bool { return other.ID == f.ID })
		if t.Status != report.StatusOpen || folded {
			continue
		}
		if !placed && then[f.File] != now[f.File] {
			f.LineStart, f.LineEnd = 0, 0
		}
		open.Findings = append(open.Findings, f)
	}
	open.ApplyWaivers(state.Waivers, time.Now())
	return open.Findings
}

func digests(files []report.File) map[string]string {
	byPath := make(map[string]string, len(files))
	for _, f := range files {
		byPath[f.Path] = f.Digest
	}
	return byPath
}

// Retrack returns a map with the change's findings followed onto its content anew, as is needed
// after a review or a waiver. The target must still have the content that the map was made from.
func (e *Engine) Retrack(ctx context.Context, m Map, t Target) (*Map, error) {
	subject, state, err := e.subjectAndState(ctx, t)
	m.subject = subject
	if err == nil {
		m.book = state.Regions
	}
	return &m, err
}

// WithDescription returns the map with the regions of the walkthrough in a pull request's
// description, if it has one and none is filed here. Nothing is recorded.
func (m Map) WithDescription(description string) *Map {
	file, found := config.WalkthroughIn(description)
	if !found || m.Source == "walkthrough" {
		return &m
	}
	var paths []string
	for _, f := range m.Files {
		paths = append(paths, f.Path)
	}
	var groups []regions.Group
	var notes []string
	typed, err := config.Walkthrough(file)
	if err == nil {
		groups, notes, err = regions.Resolve(typed, paths)
	}
	if err != nil {
		m.Notes = append(slices.Clip(m.Notes), "the walkthrough in the pull request's description was refused: "+err.Error())
		return &m
	}
	m.Source, m.Regions = "description", unsigned(m.book, groups, m.Files)
	m.Notes = notes
	m.Notes = append(m.Notes, "sign-offs on the pull request are not shown; to sign a region off here, "+
		"file the walkthrough with lensgate regions --declare FILE")
	return &m
}
