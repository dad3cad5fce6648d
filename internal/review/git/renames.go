package git

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Rename is one git branch -m.
type Rename struct {
	ID       string // the same whenever it is read, and no other rename's
	From, To string
	At       time.Time
	// Reused is set if a branch has had the name From since.
	Reused bool
	// Backdated is set if At may come from GIT_COMMITTER_DATE, and not from the clock.
	Backdated bool
}

// Renames returns the renames that the reflogs of the present branches have, oldest first.
func (r *Repo) Renames(ctx context.Context) ([]Rename, error) {
	log, err := r.run(ctx, "log", "--walk-reflogs", "--no-show-signature", "--no-notes", "--encoding=none",
		"--basic-regexp", "--grep-reflog=^Branch: ", "--date=unix", "--format=%gD %H %ct %gs",
		"--glob=refs/heads/*", "--")
	if err != nil {
		return nil, err
	}
	renames := inOrder(renamesByBranch(log))
	if len(renames) == 0 {
		return nil, nil
	}
	branches, err := r.run(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
	if err != nil {
		return nil, err
	}
	used := map[string]bool{}
	for name := range strings.SplitSeq(branches, "\n") {
		used[name] = true
	}
	for i, rename := range slices.Backward(renames) {
		renames[i].Reused = used[rename.From]
		used[rename.From] = true
	}
	return renames, nil
}

// renamesByBranch reads the reflogs, and returns each branch's renames, oldest first.
func renamesByBranch(log string) map[string][]Rename {
	byBranch := map[string][]Rename{}
	for _, row := range slices.Backward(strings.Split(log, "\n")) {
		// REF@{TIME} COMMIT COMMIT-TIME Branch: renamed FROM to TO
		fields := strings.Split(row, " ")
		if len(fields) != 8 {
			continue
		}
		branch, when, _ := strings.Cut(strings.TrimSuffix(fields[0], "}"), "@{")
		commit, committedAt := fields[1], fields[2]
		verb, from, to := fields[4], fields[5], fields[7]
		if verb == "copied" {
			delete(byBranch, branch) // A copy gets the reflog of its original, and is a new change.
		}
		seconds, err := strconv.ParseInt(when, 10, 64)
		if err != nil || verb != "renamed" || from == to {
			continue
		}
		rename := Rename{
			From:      strings.TrimPrefix(from, "refs/heads/"),
			To:        strings.TrimPrefix(to, "refs/heads/"),
			At:        time.Unix(seconds, 0).UTC(),
			Backdated: when == committedAt,
		}
		// Entries of one second expire together, so their count keeps the id the same.
		sameSecond := 0
		for _, earlier := range byBranch[branch] {
			if earlier.At.Equal(rename.At) {
				sameSecond++
			}
		}
		sum := sha256.Sum256(fmt.Appendln(nil, when, sameSecond, commit, rename.From, rename.To))
		rename.ID = fmt.Sprintf("%x", sum[:8])
		byBranch[branch] = append(byBranch[branch], rename)
	}
	return byBranch
}

// inOrder merges the branches' renames by time. Within a second, a branch leaves a
// name before another takes it.
func inOrder(byBranch map[string][]Rename) []Rename {
	var queues [][]Rename
	for _, branch := range slices.Sorted(maps.Keys(byBranch)) {
		queues = append(queues, byBranch[branch])
	}
	var all []Rename
	for len(queues) > 0 {
		slices.SortStableFunc(queues, func(a, b []Rename) int { return a[0].At.Compare(b[0].At) })
		isEarliest := func(queue []Rename) bool { return queue[0].At.Equal(queues[0][0].At) }
		canGoNext := func(queue []Rename) bool {
			occupies := func(other []Rename) bool { return isEarliest(other) && other[0].From == queue[0].To }
			return isEarliest(queue) && !slices.ContainsFunc(queues, occupies)
		}
		next := max(slices.IndexFunc(queues, canGoNext), 0)
		all = append(all, queues[next][0])
		queues[next] = queues[next][1:]
		if len(queues[next]) == 0 {
			queues = slices.Delete(queues, next, next+1)
		}
	}
	return all
}
