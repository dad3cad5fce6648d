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
	// smallestClean is in new lines of code. A change of fewer gives a review too little to be wrong about.
	smallestClean = 5
	day           = 24 * time.Hour
)

// Clean returns up to n commits whose code has stood untouched for long, and which no later one
// refers to, newest first. It takes one a day, so that they are not all of one piece of work.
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
		if err := h.passOver(ctx, c, err); err != nil {
			return nil, err
		}
		if untouched {
			cases = append(cases, Case{Commit: c, Basis: Untouched})
			latest = c.At.Add(-day)
		}
	}
	return cases, nil
}

// isUntouched reports whether the tip, which has files, still has every line of code that a
// commit added, with no line of a later fix next to one.
func (h *History) isUntouched(ctx context.Context, c *git.PastCommit, files []string) (bool, error) {
	change, err := h.edits(ctx, c)
	if err != nil || len(change.newAmong(sorted(change.added))) < smallestClean {
		return false, err
	}
	byFile := map[string][]int{}
	var paths []string
	for _, line := range sorted(change.added) {
		byFile[line.File] = append(byFile[line.File], line.Number)
		paths = append(paths, line.File)
	}
	for _, file := range slices.Compact(paths) {
		if _, kept := slices.BinarySearch(files, file); !kept {
			return false, nil
		}
		var stretches []git.Stretch
		err := h.repo.Blame(ctx, c.Parents[0], h.commits[0].ID, file, false, func(s git.Stretch) { stretches = append(stretches, s) })
		if err != nil || !h.survive(c, byFile[file], stretches) {
			return false, err
		}
	}
	return true, nil
}

// survive is isUntouched for some lines of one file, given the file's blame.
func (h *History) survive(c *git.PastCommit, numbers []int, stretches []git.Stretch) bool {
	slices.SortFunc(stretches, func(a, b git.Stretch) int { return a.First - b.First })
	for i, s := range stretches {
		if s.Commit != c.ID {
			continue
		}
		numbers = slices.DeleteFunc(numbers, func(n int) bool { return s.Origin <= n && n < s.Origin+s.Count })
		for _, near := range stretches[max(i-1, 0):min(i+2, len(stretches))] {
			if at := h.position[near.Commit]; at < h.position[c.ID] && IsFix(h.commits[at].Subject()) {
				return false
			}
		}
	}
	return len(numbers) == 0
}
