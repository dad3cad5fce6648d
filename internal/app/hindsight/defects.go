package hindsight

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"

	"github.com/lensgate/lensgate/internal/review/git"
)

const (
	// maxBlamedFixLines is the most lines of code in a fix that blame traces. A larger fix is about several defects.
	maxBlamedFixLines = 40
	// maxBlameDepth is how many commits before a fix blame looks through.
	maxBlameDepth = 2000
)

// chore matches the title of a commit that fixes the build or tidies up, and changes no behaviour.
var chore = regexp.MustCompile(`(?i)^\W?(chore|ci|docs?|tests?|style|build|release|refactor)\b|\bfix.*\bwarnings?\b|` +
	`\b(typos?|spelling|(py|es)?lint(s|er|ing)?|clippy|gofmt|rustfmt|phpstan|mypy|typing|unused|whitespace)\b`)

// Defects returns up to n commits that were fixed later. Those with the strongest evidence come first,
// and among equals the most recently fixed. No commit and no fix is in two cases.
func (h *History) Defects(ctx context.Context, n int) ([]Case, error) {
	var cases []Case
	usedCommits := map[*git.PastCommit]bool{}
	usedFixes := map[*git.PastCommit]bool{}
	for _, l := range h.candidateLinks() {
		if len(cases) == n {
			break
		}
		if usedFixes[l.from] || usedCommits[l.to] || chore.MatchString(l.from.Subject()) {
			continue
		}
		trace := h.traceNamed
		if l.basis == Blamed {
			trace = h.traceBlamed
		}
		found, err := trace(ctx, l)
		if err := h.noteUnreadable(ctx, l.from, err); err != nil {
			return nil, err
		}
		if found != nil && !usedCommits[found.Commit] && !IsRevert(found.Commit.Subject()) {
			usedCommits[found.Commit] = true
			usedFixes[found.Fix] = true
			slices.SortFunc(found.Lines, compareLines)
			cases = append(cases, *found)
		}
	}
	return cases, nil
}

// candidateLinks returns the links that speak of a defect, strongest first. A fix that names
// no commit gets a link with no target, which traceBlamed then looks for.
func (h *History) candidateLinks() []link {
	candidates := slices.DeleteFunc(slices.Clone(h.links), func(l link) bool { return l.basis == mentioned })
	namesACommit := map[*git.PastCommit]bool{}
	for _, l := range candidates {
		namesACommit[l.from] = true
	}
	for _, c := range h.commits {
		if !namesACommit[c] && IsFix(c.Subject()) && !IsRevert(c.Subject()) && explains(c.Message) {
			candidates = append(candidates, link{from: c, basis: Blamed})
		}
	}
	slices.SortStableFunc(candidates, func(a, b link) int { return cmp.Compare(a.basis, b.basis) })
	return candidates
}

// traceNamed finds where the named commit has the lines that the fix takes out or, if it has none of them,
// the lines next to what the fix adds. It returns nil if the two commits cannot be used as a case.
func (h *History) traceNamed(ctx context.Context, l link) (*Case, error) {
	fix, err := h.edits(ctx, l.from)
	if err != nil || fix.lineCount() == 0 {
		return nil, err
	}
	change, err := h.edits(ctx, l.to)
	if err != nil || change.lineCount() == 0 || h.repo.MergeBase(ctx, l.to.ID, l.from.ID) != l.to.ID {
		return nil, err
	}
	for _, lines := range [][]Line{sortedLines(fix.removed), fix.adjacent} {
		written, err := Blame(ctx, h.repo, l.to.Parents[0], l.from.Parents[0], lines, false)
		if err != nil {
			return nil, err
		}
		own := written[l.to.ID]
		if len(own) > 0 {
			return &Case{Commit: l.to, Basis: l.basis, Fix: l.from, Lines: own}, nil
		}
	}
	return &Case{Commit: l.to, Basis: l.basis, Fix: l.from}, nil
}

// traceBlamed finds the commit that wrote most of the lines that a small fix takes out, or returns nil.
func (h *History) traceBlamed(ctx context.Context, l link) (*Case, error) {
	fix, err := h.edits(ctx, l.from)
	if err != nil || len(fix.removed) == 0 || fix.lineCount() > maxBlamedFixLines {
		return nil, err
	}
	parent := l.from.Parents[0]
	oldest := min(h.position[parent]+maxBlameDepth, len(h.commits)-1)
	written, err := Blame(ctx, h.repo, h.commits[oldest].ID, parent, sortedLines(fix.removed), false)
	for id, lines := range written {
		wroteMost := 2*len(lines) > len(fix.removed)
		if !wroteMost || h.position[id] >= oldest {
			continue
		}
		commit := h.commits[h.position[id]]
		change, err := h.edits(ctx, commit)
		lines = change.keepNewLines(lines)
		if err != nil || len(lines) == 0 {
			return nil, err
		}
		return &Case{Commit: commit, Basis: Blamed, Fix: l.from, Lines: lines}, nil
	}
	return nil, err
}

// keepNewLines returns those of the lines that the commit wrote, and did not only move or reformat.
func (e edits) keepNewLines(lines []Line) []Line {
	old := slices.Collect(maps.Values(e.removed))
	return slices.DeleteFunc(lines, func(line Line) bool {
		text := e.added[line]
		return text == "" || slices.Contains(old, text)
	})
}
