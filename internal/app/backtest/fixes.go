package backtest

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/index/language"
	"github.com/lensgate/lensgate/internal/index/symbols"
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

var (
	fixWords    = regexp.MustCompile(`(?i)\b(fix(e[sd])?|bug(fix)?|hotfix|regression|crash|panic|cve-\d+)\b`)
	trivial     = regexp.MustCompile(`(?i)\b(typos?|spelling|lint\w*|format\w*|docs?|comments?|readme|flaky|whitespace)\b`)
	revertWords = regexp.MustCompile(`(?i)^revert\b`)
)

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
		revert := revertWords.MatchString(later.Subject)
		if !revert && (!fixWords.MatchString(later.Subject) || trivial.MatchString(later.Subject)) {
			continue
		}
		removed, err := removedLines(ctx, repo, later.entry, revert)
		if err != nil {
			return err
		}
		blamed := map[*Change]*Fix{}
		for file, lines := range removed {
			err := repo.Blame(ctx, oldest, later.entry.Parents[0], file, true, func(s git.Stretch) {
				c := byCommit[s.Commit]
				for _, line := range lines {
					if c == nil || line < s.First || line >= s.First+s.Count {
						continue
					}
					if blamed[c] == nil {
						blamed[c] = &Fix{Commit: later.Commit, Subject: later.Subject, Revert: revert}
					}
					blamed[c].weigh(c.findings, s.Path, s.Origin+line-s.First)
				}
			})
			if err != nil {
				return err
			}
		}
		for c, fix := range blamed {
			c.Fixes = append(c.Fixes, *fix)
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

// removedLines returns the lines of source that a change takes out, by their old file.
func removedLines(ctx context.Context, repo *git.Repo, entry *git.LogEntry, revert bool) (map[string][]int, error) {
	removed, total := map[string][]int{}, 0
	_, err := repo.Commits(entry.Parents[0], entry.ID).Collect(ctx, func(_ diff.Tree, f *diff.File) error {
		old := f.Path
		if f.Kind == diff.Renamed {
			old = f.OldPath
		}
		for _, h := range f.Hunks {
			for line := range h.Lines() {
				if line.Op == '-' && strings.Trim(line.Text, " \t\r{}()[];,") != "" && !slices.Contains([]string{"", "Markdown"}, language.Of(old)) && !symbols.IsTest(old) {
					removed[old], total = append(removed[old], line.Old), total+1
				}
			}
		}
		f.Hunks = nil
		return nil
	})
	if total > largestFix && !revert {
		return nil, err
	}
	return removed, err
}
