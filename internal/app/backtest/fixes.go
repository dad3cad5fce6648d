package backtest

import (
	"context"

	"github.com/lensgate/lensgate/internal/app/hindsight"
	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/report"
)

// heuristic goes with every figure that rests on later fixes.
const heuristic = "This is a heuristic. A later change counts as a fix if its title says so, and blames whichever change last wrote the source lines " +
	"that it takes out. A fix that only adds lines blames nothing, and recent changes have had no time to be fixed."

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
	largestFix = 200 // lines taken out; more is a rewrite
	nearLines  = 3
)

// findFixes looks through the same changes for those that mend earlier ones.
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
		if len(removed) > largestFix && !revert {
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
				fix.weigh(c.findings, line.File, line.Number)
			}
			c.Fixes = append(c.Fixes, fix)
		}
	}
	return nil
}

func (fix *Fix) weigh(findings []report.Finding, file string, line int) {
	for _, f := range findings {
		if fix.Revert && f.Holds() || f.File == file && f.LineStart-nearLines <= line && line <= max(f.LineEnd, f.LineStart)+nearLines {
			fix.Flagged, fix.Caught = true, fix.Caught || f.Holds()
		}
	}
}
