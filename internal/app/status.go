package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/internal/review/regions"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/ui/page"
	"github.com/lensgate/lensgate/report"
)

// A Status is where one content of a change stands, with all that has been recorded so far.
type Status struct {
	Map  *RegionMap
	Gate report.Gate
	// Findings are those that are open on this content, at their lines in it, with the waivers applied.
	Findings []report.Finding
	// Latest is the last review that bears on this content, or nil. A review of an unrelated patch does not.
	Latest *report.Report
	// Current is set if that review was of this very content.
	Current bool
	// Coverage is how much of this very content a model has read.
	Coverage page.Coverage
}

// Status returns the status of the content that a map was made from. It reads nothing.
func (e *Engine) Status(m RegionMap, state *journal.State) Status {
	m.subject.Regions = state.Regions.Partition(m.Files)
	if m.subject.Regions != nil && m.Source != "walkthrough" {
		m.Source, m.Notes = "walkthrough", nil
	}
	if m.Source != sourceMerges {
		m.Regions = m.subject.Regions
	}
	policy := e.policy(state)
	s := Status{Map: &m, Gate: gate.Decide(policy, m.subject, state.History, time.Now())}
	if state.Closed {
		s.Gate = report.Gate{Decision: report.Hold, Reasons: []string{errClosed.Error()}}
	}
	var current []*report.Report
	for _, r := range state.Reviews {
		sameState := r.Change.State != "" && r.Change.State == m.subject.State
		same := r.Change.Content == m.subject.Content || sameState
		if same {
			current = append(current, r)
		}
		if same || (!r.Change.Aside && !m.subject.Aside) {
			s.Latest, s.Current = r, same
		}
	}
	s.Coverage = page.CoverageOf(current, len(current) > 0 && leavesNothingUnread(policy, m.subject, state.History))
	s.Findings = openFindings(policy, m.subject, state, cmp.Or(s.Latest, &report.Report{}))
	return s
}

// leavesNothingUnread reports whether the reviews so far would do where a whole review is required.
func leavesNothingUnread(policy gate.Policy, subject gate.Subject, history gate.History) bool {
	policy.Mode, policy.Never, policy.NeedsImport = gate.Separate, false, false
	history.Overrides, history.Running = nil, ""
	return !gate.Decide(policy, subject, history, time.Now()).Incomplete
}

// openFindings leaves out the minor remarks that the latest review folded.
func openFindings(policy gate.Policy, subject gate.Subject, state *journal.State, latest *report.Report) []report.Finding {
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

// ReviewCommand returns the command that reviews a target of a branch.
func ReviewCommand(t Target, branch string) string {
	source, fromGit := t.Source.(*git.Source)
	switch {
	case !fromGit:
		return "lensgate review --patch FILE"
	case source.Kind == git.KindRange && (t.Aside || branch == detached):
		return fmt.Sprintf("lensgate review --range %.12s...%.12s", source.Base, source.Head)
	case source.Kind == git.KindRange:
		return fmt.Sprintf("lensgate review --range %.12s...%s", source.Base, branch)
	case source.Kind == git.KindStaged:
		return "lensgate review --staged"
	case source.Kind == git.KindUnstaged:
		return "lensgate review"
	}
	return "lensgate review --work"
}

// Retrack returns a map with the change's findings followed onto its content anew, as is needed
// after a review or a waiver. The target must still have the content that the map was made from.
func (e *Engine) Retrack(ctx context.Context, m RegionMap, t Target) (*RegionMap, error) {
	subject, state, err := e.subjectAndState(ctx, t)
	m.subject = subject
	if err == nil {
		m.book = state.Regions
	}
	return &m, err
}

// WithDescription returns the map with the regions of the walkthrough in a pull request's
// description, if it has one and none is filed here. Nothing is recorded.
func (m RegionMap) WithDescription(description string) *RegionMap {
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
	m.Source, m.Regions = "description", partitionUnsigned(m.book, groups, m.Files)
	m.Notes = notes
	m.Notes = append(m.Notes, "sign-offs on the pull request are not shown; to sign a region off here, "+
		"file the walkthrough with lensgate regions --declare FILE")
	return &m
}
