package hindsight

import (
	"context"
	"slices"
	"time"

	"github.com/lensgate/lensgate/internal/review/git"
)

const (
	// CleanDays is how long before the newest commit a clean one must have been made.
	CleanDays = 180
	// minCleanLines is the fewest new lines of code in a clean commit. Fewer give a review too little to be wrong about.
	minCleanLines = 5
	day           = 24 * time.Hour
)

// Clean returns up to n commits, newest first, whose code has long been untouched and which no later commit
// refers to. It takes at most one from each day, so that they do not all come from one piece of work.
func (h *History) Clean(ctx context.Context, n int, defects []Case) ([]Case, error) {
	suspect := map[*git.PastCommit]bool{}
	for _, l := range h.links {
		suspect[l.to] = true
	}
	for _, d := range defects {
		suspect[d.Commit] = true
	}
	tip := h.commits[0]
	files, err := h.repo.Tree(ctx, tip.ID).Paths()
	if err != nil {
		return nil, err
	}
	var cases []Case
	latest := tip.At.Add(-CleanDays * day)
	for _, c := range h.commits {
		if len(cases) == n {
			break
		}
		if c.At.After(latest) || suspect[c] || IsRevert(c.Subject()) {
			continue
		}
		untouched, err := h.isUntouched(ctx, c, files)
		if err := h.noteUnreadable(ctx, c, err); err != nil {
			return nil, err
		}
		if untouched {
			cases = append(cases, Case{Commit: c, Basis: Untouched})
			latest = c.At.Add(-day)
		}
	}
	return cases, nil
}

// isUntouched reports whether the tip still has every line of code that a commit added,
// with no line of a later fix next to one. tipFiles has the tip's paths, sorted.
func (h *History) isUntouched(ctx context.Context, c *git.PastCommit, tipFiles []string) (bool, error) {
	change, err := h.edits(ctx, c)
	if err != nil || len(change.keepNewLines(sortedLines(change.added))) < minCleanLines {
		return false, err
	}
	byFile := map[string][]int{}
	var paths []string
	for _, line := range sortedLines(change.added) {
		byFile[line.File] = append(byFile[line.File], line.Number)
		paths = append(paths, line.File)
	}
	for _, file := range slices.Compact(paths) {
		if _, ok := slices.BinarySearch(tipFiles, file); !ok {
			return false, nil
		}
		var stretches []git.Stretch
		collect := func(s git.Stretch) { stretches = append(stretches, s) }
		err := h.repo.Blame(ctx, c.Parents[0], h.commits[0].ID, file, false, collect)
		if err != nil || !h.linesAreUntouched(c, byFile[file], stretches) {
			return false, err
		}
	}
	return true, nil
}

// linesAreUntouched is isUntouched for the lines that a commit added to one file, given that file's blame at the tip.
func (h *History) linesAreUntouched(c *git.PastCommit, numbers []int, stretches []git.Stretch) bool {
	slices.SortFunc(stretches, func(a, b git.Stretch) int { return a.First - b.First })
	for i, s := range stretches {
		if s.Commit != c.ID {
			continue
		}
		numbers = slices.DeleteFunc(numbers, func(n int) bool { return s.Origin <= n && n < s.Origin+s.Count })
		for _, neighbour := range stretches[max(i-1, 0):min(i+2, len(stretches))] {
			at := h.position[neighbour.Commit]
			isLater := at < h.position[c.ID]
			if isLater && IsFix(h.commits[at].Subject()) {
				return false
			}
		}
	}
	return len(numbers) == 0
}
