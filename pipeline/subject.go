package pipeline

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/review/collect"
	"github.com/lensgate/lensgate/internal/review/evidence"
	"github.com/lensgate/lensgate/internal/review/track"
	"github.com/lensgate/lensgate/report"
)

// Subject collects the request's change as the gate sees it, and makes no call. It needs
// only Source, Exclude, Untrusted, HouseRules, Regions and Change.
//
// Given Rules, Index, Policy and History too, it also looks at the findings again on
// this content: whether their code has returned, whether each waiver and refutation
// still holds, and what the rules find now that the base may have moved.
func Subject(ctx context.Context, req Request) (gate.Subject, error) {
	if req.Rules == nil {
		req.History = gate.History{}
	}
	change, err := req.collect(ctx, func(*diff.File) bool { return false })
	if err != nil {
		return gate.Subject{}, err
	}
	subject := req.subject(change)
	if len(req.History.Reviews)+len(req.History.Recovered) == 0 {
		return subject, nil
	}

	tracked := req.History.Tracked(req.Policy, subject)
	s, err := newSurvey(ctx, &req, change)
	if err != nil {
		return subject, err
	}
	var review track.Review
	if !rulesHaveRead(req.History.Reviews, subject) {
		if err := s.studyBeyondLedger(ctx, tracked); err != nil {
			return subject, err
		}
		review = s.review()
		review.Findings, _ = report.Merge(review.Findings, req.MinSeverity)
	}
	subject.Tracked = track.Update(tracked, req.forTracking(s.code), review).Tracked
	subject.TrackedReviews = len(req.History.Reviews)
	return subject, unreadable(s.code)
}

// rulesHaveRead reports whether the last review covered this whole change on the same tree.
// If so, running the rules again would find nothing new.
func rulesHaveRead(reviews []*report.Report, s gate.Subject) bool {
	if len(reviews) == 0 {
		return false
	}
	last := reviews[len(reviews)-1]
	same := last.Change.Content == s.Content && last.Change.State == s.State && last.Change.Aside == s.Aside
	return same && last.Tracked != nil && last.Order != nil && len(last.Scope.LeftOut) == 0
}

// unreadable returns an error if some file that the review consulted could not be read.
func unreadable(code *evidence.Code) error {
	if err := code.Err(); err != nil {
		return fmt.Errorf("the findings cannot be matched with the code: %w", err)
	}
	return nil
}

// collect keeps the text of the wanted files, and of those that have had a blocker or a rule's finding.
func (req *Request) collect(ctx context.Context, wanted func(*diff.File) bool) (*collect.Change, error) {
	watched := map[string]bool{}
	// With a threshold of the project's own, a finding may block now although it did not when it was found.
	anyMayBlock := len(req.Policy.Paths) > 0 || req.Policy.BlockAt != ""
	watch := func(f report.Finding) {
		if f.File != "" && (f.Serious() || isByRule(f) || anyMayBlock) {
			watched[f.File] = true
		}
	}
	for _, r := range append(slices.Clip(req.History.Reviews), &report.Report{Tracked: req.History.Recovered}) {
		for _, f := range r.Findings {
			watch(f)
		}
		for _, t := range r.Tracked {
			watch(t.Finding)
		}
	}
	return collect.From(ctx, req.Source.Collect, collect.Options{
		Wanted: wanted, Watched: func(f *diff.File) bool { return watched[f.Path] || watched[f.OldPath] },
		Exclude: req.Exclude, Untrusted: req.Untrusted, Trusted: req.HouseRules, Regions: req.Regions, ByRegion: req.ByRegion,
	})
}

func (req *Request) subject(change *collect.Change) gate.Subject {
	return gate.Subject{
		Content: change.Content(), State: change.State, Aside: req.Change.Aside, BaseBranch: req.Change.BaseBranch,
		Files: change.Rows, Regions: change.Regions,
	}
}

func (req *Request) lensIDs() (ids []string) {
	for _, lens := range req.Lenses {
		ids = append(ids, lens.ID)
	}
	return ids
}

func (req *Request) isUncommitted() bool {
	return req.Change.Source == "staged" || req.Change.Source == "unstaged"
}

func (req *Request) forTracking(code *evidence.Code) track.Change {
	change := track.Change{
		Code: code, Files: code.Change.Rows, Content: code.Change.Content(), State: code.Change.State,
		Uncommitted: req.isUncommitted(), Waivers: req.History.Waivers, Now: time.Now(), Reviews: req.History.Reviews,
		Required: req.Policy.Lenses, BlockAt: code.BlockAt,
	}
	// With no lens required and none running, there is no model to be asked.
	if len(req.Policy.Lenses)+len(req.Lenses) > 0 {
		change.Available = slices.Concat(req.Policy.Known, req.lensIDs())
		for _, policy := range req.Policy.Paths {
			change.Available = append(change.Available, policy.Lenses...)
		}
	}
	return change
}
