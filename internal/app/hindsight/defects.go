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
	largestBlamingFix = 40   // lines of code; a larger one is about more than one defect
	blameReach        = 2000 // commits before a fix
)

// chore matches the title of a commit that mends the build or tidies up, and no behaviour.
var chore = regexp.MustCompile(`(?i)^\W?(chore|ci|docs?|tests?|style|build|release|refactor)\b|\bfix.*\bwarnings?\b|` +
	`\b(typos?|spelling|(py|es)?lint(s|er|ing)?|clippy|gofmt|rustfmt|phpstan|mypy|typing|unused|whitespace)\b`)

// Defects returns up to n commits that were fixed later: those with the strongest evidence,
// and of them the last to be fixed. No commit, and no fix, is in two of them.
func (h *History) Defects(ctx context.Context, n int) ([]Case, error) {
	var cases []Case
	taken, used := map[*git.PastCommit]bool{}, map[*git.PastCommit]bool{}
	for _, l := range h.leads() {
		if len(cases) == n {
			break
		}
		if used[l.from] || taken[l.to] || chore.MatchString(l.from.Subject()) {
			continue
		}
		trace := h.traceNamed
		if l.basis == Blamed {
			trace = h.traceBlamed
		}
		found, err := trace(ctx, l)
		if err := h.passOver(ctx, l.from, err); err != nil {
			return nil, err
		}
		if found != nil && !taken[found.Commit] && !IsRevert(found.Commit.Subject()) {
			taken[found.Commit], used[found.Fix] = true, true
			slices.SortFunc(found.Lines, compareLines)
			cases = append(cases, *found)
		}
	}
	return cases, nil
}

// leads returns the links that speak of a defect, and one to no commit yet for each other fix, strongest first.
func (h *History) leads() []link {
	leads := slices.DeleteFunc(slices.Clone(h.links), func(l link) bool { return l.basis == mentioned })
	names := map[*git.PastCommit]bool{}
	for _, l := range leads {
		names[l.from] = true
	}
	for _, c := range h.commits {
		if !names[c] && IsFix(c.Subject()) && !IsRevert(c.Subject()) && explains(c.Message) {
			leads = append(leads, link{from: c, basis: Blamed})
		}
	}
	slices.SortStableFunc(leads, func(a, b link) int { return cmp.Compare(a.basis, b.basis) })
	return leads
}

// traceNamed finds where the named commit has the lines that the fix takes out or, failing
// that, those beside what it puts in. It returns nil if the two make no case.
func (h *History) traceNamed(ctx context.Context, l link) (*Case, error) {
	fix, err := h.edits(ctx, l.from)
	if err != nil || fix.lines() == 0 {
		return nil, err
	}
	change, err := h.edits(ctx, l.to)
	if err != nil || change.lines() == 0 || h.repo.MergeBase(ctx, l.to.ID, l.from.ID) != l.to.ID {
		return nil, err
	}
	for _, lines := range [][]Line{sorted(fix.removed), fix.beside} {
		written, err := Blame(ctx, h.repo, l.to.Parents[0], l.from.Parents[0], lines, false)
		if err != nil {
			return nil, err
		}
		if own := written[l.to.ID]; len(own) > 0 {
			return &Case{Commit: l.to, Basis: l.basis, Fix: l.from, Lines: own}, nil
		}
	}
	return &Case{Commit: l.to, Basis: l.basis, Fix: l.from}, nil
}

// traceBlamed finds the commit that wrote most of the lines that a small fix takes out, or returns nil.
func (h *History) traceBlamed(ctx context.Context, l link) (*Case, error) {
	fix, err := h.edits(ctx, l.from)
	if err != nil || len(fix.removed) == 0 || fix.lines() > largestBlamingFix {
		return nil, err
	}
	parent := l.from.Parents[0]
	oldest := min(h.position[parent]+blameReach, len(h.commits)-1)
	written, err := Blame(ctx, h.repo, h.commits[oldest].ID, parent, sorted(fix.removed), false)
	for id, lines := range written {
		if 2*len(lines) <= len(fix.removed) || h.position[id] >= oldest {
			continue
		}
		commit := h.commits[h.position[id]]
		change, err := h.edits(ctx, commit)
		lines = change.newAmong(lines)
		if err != nil || len(lines) == 0 {
			return nil, err
		}
		return &Case{Commit: commit, Basis: Blamed, Fix: l.from, Lines: lines}, nil
	}
	return nil, err
}

// newAmong returns those of the lines that the commit wrote, and did not just move or lay out anew.
func (e edits) newAmong(lines []Line) []Line {
	old := slices.Collect(maps.Values(e.removed))
	return slices.DeleteFunc(lines, func(line Line) bool { return e.added[line] == "" || slices.Contains(old, e.added[line]) })
}
