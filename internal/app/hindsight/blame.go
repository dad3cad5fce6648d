package hindsight

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/git"
)

// Removed returns the lines of source that a commit takes out, as they are in its parent.
func Removed(ctx context.Context, repo *git.Repo, parent, commit string) ([]Line, error) {
	wasSource := func(f *diff.File) bool { return isSource(cmp.Or(f.OldPath, f.Path)) }
	e, err := readEdits(ctx, repo, parent, commit, size{}, wasSource)
	return sortedLines(e.removed), err
}

// Blame finds which commits after base wrote some lines of head. It returns the lines by commit id, each with
// the path and number that it had in that commit. An older line is credited to base or one of its ancestors.
// With firstParent, a merge counts as having written what it brought in.
func Blame(ctx context.Context, repo *git.Repo, base, head string, lines []Line, firstParent bool) (map[string][]Line, error) {
	byFile := map[string][]int{}
	for _, line := range lines {
		byFile[line.File] = append(byFile[line.File], line.Number)
	}
	written := map[string][]Line{}
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		err := repo.Blame(ctx, base, head, file, firstParent, func(s git.Stretch) {
			for _, number := range byFile[file] {
				if s.First <= number && number < s.First+s.Count {
					written[s.Commit] = append(written[s.Commit], Line{s.Path, s.Origin + number - s.First})
				}
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return written, nil
}

func compareLines(a, b Line) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Number-b.Number) }

func sortedLines(lines map[Line]string) []Line {
	return slices.SortedFunc(maps.Keys(lines), compareLines)
}
