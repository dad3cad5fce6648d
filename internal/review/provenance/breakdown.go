package provenance

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/review/git"
)

// A Breakdown is a range of commits, divided up. Own + Inherited + Syncs is all of them.
type Breakdown struct {
	Units []*Unit // oldest first
	// These count commits. Syncs are the merges that bring in nothing of the range, such as one from the trunk.
	Own, Inherited, Syncs int
	// Parent is the branch that the inherited commits are from.
	Parent string
	// Open names the branches that were cut from this one, and are not merged yet.
	Open  []string
	Notes []string

	// Unowned has the changed files that no unit touched, and Unattributed counts the
	// added lines that blame gives to none: those of a merge's own resolutions, for one.
	Unowned      []string
	Unattributed int

	repo       *git.Repo
	base, head string
	log        []*git.LogEntry
}

// mostRefs bounds the unmerged refs that are looked into.
const mostRefs = 200

var acceptTag = regexp.MustCompile(`^(?:.*[/-])?accept(?:ed)?[/-](.+)`)

// Units carves the commits that head has and base lacks. branch is the name of head,
// and may be "". Call [Carve.Attribute] for the files and lines.
func Units(ctx context.Context, repo *git.Repo, base, head, branch, trunk string) (*Breakdown, error) {
	log, err := repo.Log(ctx, base, head)
	if err != nil {
		return nil, err
	}
	c := &carver{
		Breakdown: &Breakdown{repo: repo, base: base, head: head, log: log}, commits: map[string]*git.LogEntry{},
		inherited: map[string]bool{}, named: map[string]namingRef{}, taken: map[string]bool{},
		ids: map[string]bool{"inherited": true, "other-changes": true},
	}
	for _, commit := range log {
		c.commits[commit.ID] = commit
	}
	c.setAsideInherited(ctx, branch, trunk)
	if err := c.readRefs(ctx, branch, trunk); err != nil {
		return nil, err
	}
	c.carve(head)
	return c.Breakdown, nil
}

// setAsideInherited sets aside the work of the branch that this one was cut from.
func (c *carver) setAsideInherited(ctx context.Context, branch, trunk string) {
	parent, start := c.repo.BranchedFrom(ctx, branch)
	if parent == "" || withoutOrigin(parent) == trunk || withoutOrigin(parent) == branch {
		return
	}
	if fork := c.repo.MergeBase(ctx, parent, c.head); fork != c.head {
		start = cmp.Or(fork, start) // it may have been merged in since
	}
	if start == c.head {
		return // this is only another name for that work
	}
	unit := &Unit{ID: string(Inherited), Title: "Inherited from " + parent, Source: Inherited}
	for queue := []string{start}; len(queue) > 0; queue = queue[1:] {
		commit := c.commits[queue[0]]
		if commit == nil || c.inherited[commit.ID] {
			continue
		}
		c.inherited[commit.ID] = true
		unit.Commits = append(unit.Commits, commit)
		queue = append(queue, commit.Parents...)
	}
	c.Inherited = len(unit.Commits)
	if c.Inherited > 0 {
		c.Parent, c.Units = parent, []*Unit{unit}
	}
}

func withoutOrigin(branch string) string { return strings.TrimPrefix(branch, "origin/") }

// readRefs finds the tags and branches that name a unit, and the child branches that are still open.
func (c *carver) readRefs(ctx context.Context, branch, trunk string) error {
	refs, err := c.repo.Refs(ctx)
	if err != nil {
		return err
	}
	ahead, err := c.repo.Unmerged(ctx, c.head)
	if err != nil {
		return err
	}
	squashes := map[string]string{} // commit ids, by the content that each commit leaves
	for _, commit := range c.log {
		if len(commit.Edits) > 0 {
			squashes[git.Outcome(commit.Edits)] = commit.ID
		}
	}
	ownBranches := []string{branch, trunk, withoutOrigin(c.Parent)}
	looked := 0
	for _, ref := range refs {
		found, ok := asNamingRef(ref, ownBranches)
		if !ok {
			continue
		}
		if c.commits[ref.Commit] != nil {
			// A branch at the very head may as well be a child that has not begun.
			if ref.Commit != c.head || found.source == FromTag {
				c.nameCommit(ref.Commit, found)
			}
			continue
		}
		if !ahead[ref.Full] {
			continue
		}
		looked++
		if looked > mostRefs {
			c.Notes = append(c.Notes, fmt.Sprintf("only the %d newest unmerged branches and tags were looked into", mostRefs))
			break
		}
		c.inspectUnmerged(ctx, ref, found, squashes)
	}
	slices.Sort(c.Open)
	return nil
}

// asNamingRef is ok for a ref that may name a unit: an acceptance tag, or any branch but the given ones.
func asNamingRef(ref git.Ref, ownBranches []string) (found namingRef, ok bool) {
	if !ref.Tag {
		return namingRef{name: ref.Name, source: FromBranch}, !slices.Contains(ownBranches, ref.Name)
	}
	if m := acceptTag.FindStringSubmatch(ref.Name); m != nil {
		return namingRef{name: m[1], source: FromTag}, true
	}
	return namingRef{}, false
}

// nameCommit keeps the first name that a commit is given, except that a tag replaces a branch.
func (c *carver) nameCommit(commit string, ref namingRef) {
	have := c.named[commit]
	if have.name == "" || ref.source == FromTag && have.source != FromTag {
		c.named[commit] = ref
	}
}

// inspectUnmerged works out whether a ref that head lacks was squashed into a commit of the range, or is still open.
func (c *carver) inspectUnmerged(ctx context.Context, ref git.Ref, found namingRef, squashes map[string]string) {
	fork := c.repo.MergeBase(ctx, ref.Commit, c.head)
	forksInRange := c.commits[fork] != nil
	if !forksInRange && fork != c.base {
		return
	}
	edits, err := c.repo.Edits(ctx, fork, ref.Commit)
	squash := squashes[git.Outcome(edits)]
	switch {
	case err == nil && squash != "":
		found.original, _ = c.repo.Log(ctx, fork, ref.Commit) // If this fails, the unit has only the squashed commit.
		c.nameCommit(squash, found)
	case forksInRange && !c.inherited[fork] && !ref.Tag && !slices.Contains(c.Open, ref.Name):
		c.Open = append(c.Open, ref.Name)
	}
}

// Walk visits the units down to a depth, each before those inside it. The top level has depth 0.
func (c *Breakdown) Walk(levels int, visit func(u, parent *Unit, depth int)) {
	var walk func(units []*Unit, parent *Unit, depth int)
	walk = func(units []*Unit, parent *Unit, depth int) {
		for _, u := range units {
			visit(u, parent, depth)
			if depth+1 < levels {
				walk(u.Children, u, depth+1)
			}
		}
	}
	walk(c.Units, nil, 0)
}
