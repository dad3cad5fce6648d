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
	e, err := readEdits(ctx, repo, parent, commit, size{}, func(f *diff.File) bool { return isSource(cmp.Or(f.OldPath, f.Path)) })
	return sorted(e.removed), err
}

// Blame says which commits after base wrote some lines of head, and where each had them. An
// older line goes to base or one of its ancestors. With ownLine, a merge wrote what it brought in.
func Blame(ctx context.Context, repo *git.Repo, base, head string, lines []Line, ownLine bool) (map[string][]Line, error) {
	byFile := map[string][]int{}
	for _, line := range lines {
		byFile[line.File] = append(byFile[line.File], line.Number)
	}
	written := map[string][]Line{}
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		err := repo.Blame(ctx, base, head, file, ownLine, func(s git.Stretch) {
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

func sorted(lines map[Line]string) []Line { return slices.SortedFunc(maps.Keys(lines), compareLines) }
