package hindsight

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/review/git"
)

// A Case is a commit, and what became of it.
type Case struct {
	Commit *git.PastCommit
	Basis  Basis
	Fix    *git.PastCommit // nil if the commit is clean
	// Lines are where the commit has the defect, in order. There may be none.
	Lines []Line
}

// A History is the commits that lead to one tip.
type History struct {
	// Unreadable has an error for each commit that a search had to pass over.
	Unreadable []error

	repo     *git.Repo
	commits  []*git.PastCommit            // newest first
	position map[string]int               // in commits, by id
	ids      []string                     // sorted
	pulls    map[string][]*git.PastCommit // by "#" and the number of their pull request
	links    []link                       // those of the newest commit first
}

// A link is one commit's reference to an earlier one.
type link struct {
	from, to *git.PastCommit
	basis    Basis
}

// largestCase is about what a person reviews at one sitting.
var largestCase = size{files: 20, lines: 800}

// Read reads the messages of tip and all its ancestors. A search reads only the diffs that it needs.
func Read(ctx context.Context, repo *git.Repo, tip string) (*History, error) {
	commits, err := repo.Ancestry(ctx, tip)
	if err != nil {
		return nil, err
	}
	h := &History{repo: repo, commits: commits, position: map[string]int{}, pulls: map[string][]*git.PastCommit{}}
	for i, c := range commits {
		h.position[c.ID] = i
		h.ids = append(h.ids, c.ID)
		m := pullInSubject.FindStringSubmatch(c.Subject())
		if m != nil {
			h.pulls[m[1]] = append(h.pulls[m[1]], c)
		}
	}
	slices.Sort(h.ids)
	for i, c := range commits {
		for _, ref := range references(c.Message) {
			for _, target := range h.resolve(ref.to) {
				if h.position[target.ID] > i {
					h.links = append(h.links, link{c, target, ref.basis()})
				}
			}
		}
	}
	return h, nil
}

// Len returns the number of commits.
func (h *History) Len() int { return len(h.commits) }

// resolve returns the commits of the pull request "#N", or else the one commit whose id starts with name.
func (h *History) resolve(name string) []*git.PastCommit {
	if strings.HasPrefix(name, "#") {
		return h.pulls[name]
	}
	i, _ := slices.BinarySearch(h.ids, name)
	matchesAt := func(i int) bool { return i < len(h.ids) && strings.HasPrefix(h.ids[i], name) }
	if !matchesAt(i) || matchesAt(i+1) {
		return nil
	}
	return []*git.PastCommit{h.commits[h.position[h.ids[i]]]}
}

// edits reads a commit's edits to programs. It returns none for a merge, a first commit, or one too large to be a case.
func (h *History) edits(ctx context.Context, c *git.PastCommit) (edits, error) {
	if len(c.Parents) != 1 {
		return edits{}, nil
	}
	return readEdits(ctx, h.repo, c.Parents[0], c.ID, largestCase, isProgram)
}

// noteUnreadable records any error in reading a commit. It returns an error only if the search was cancelled.
func (h *History) noteUnreadable(ctx context.Context, c *git.PastCommit, err error) error {
	if err != nil {
		h.Unreadable = append(h.Unreadable, fmt.Errorf("%.12s: %w", c.ID, err))
	}
	return context.Cause(ctx)
}
