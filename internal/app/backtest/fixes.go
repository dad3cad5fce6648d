package backtest

import (
	"context"

	"github.com/lensgate/lensgate/internal/app/hindsight"
	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/report"
)

// laterFixCaveat is shown with every figure that rests on later fixes.
const laterFixCaveat = "This is a heuristic. A later change counts as a fix if its title says so, " +
	"and blames whichever change last wrote the source lines that it takes out. " +
	"A fix that only adds lines blames nothing, and recent changes have had no time to be fixed."

// A Fix is a later change that points back at this one.
type Fix struct {
	Commit  string `json:"commit"`
	Subject string `json:"subject"`
	Revert  bool   `json:"revert,omitempty"`
	// Flagged is set if a finding was on the lines that it took out; for a revert, if any was a blocker.
	Flagged bool `json:"flagged"`
	// Caught is set if such a finding would have held the change.
	Caught bool `json:"caught"`
}

const (
	// maxFixLines is the most lines that a fix takes out. A change that takes out more is a rewrite.
	maxFixLines = 200
	// nearLines is how far apart two places may be, and still count as the same.
	nearLines = 3
)

// findFixes looks among the changes for those that fix or revert earlier ones, and sets Fixes on the earlier ones.
func findFixes(ctx context.Context, repo *git.Repo, changes []*Change) error {
	byCommit := map[string]*Change{}
	for _, c := range changes {
		byCommit[c.Commit] = c
	}
	oldest := changes[len(changes)-1].entry.Parents[0]
	for _, later := range changes {
		revert := hindsight.IsRevert(later.Subject)
		if !revert && !hindsight.IsFix(later.Subject) {
			continue
		}
		parent := later.entry.Parents[0]
		removed, err := hindsight.Removed(ctx, repo, parent, later.Commit)
		if err != nil {
			return err
		}
		if len(removed) > maxFixLines && !revert {
			continue
		}
		written, err := hindsight.Blame(ctx, repo, oldest, parent, removed, true)
		if err != nil {
			return err
		}
		for commit, lines := range written {
			c := byCommit[commit]
			if c == nil {
				continue
			}
			fix := Fix{Commit: later.Commit, Subject: later.Subject, Revert: revert}
			for _, line := range lines {
				fix.matchFindings(c.findings, line.File, line.Number)
			}
			c.Fixes = append(c.Fixes, fix)
		}
	}
	return nil
}

// matchFindings sets Flagged and Caught by the findings that were on one line which the fix took out.
func (fix *Fix) matchFindings(findings []report.Finding, file string, line int) {
	for _, f := range findings {
		isOnLine := f.File == file && f.LineStart-nearLines <= line && line <= lastLine(f)+nearLines
		if isOnLine || (fix.Revert && f.Holds()) {
			fix.Flagged = true
			fix.Caught = fix.Caught || f.Holds()
		}
	}
}
