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

// A Carve is a range of commits, divided up. Own + Inherited + Syncs is all of them.
type Carve struct {
	Units                 []*Unit // oldest first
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
func Units(ctx context.Context, repo *git.Repo, base, head, branch, trunk string) (*Carve, error) {
	log, err := repo.Log(ctx, base, head)
	if err != nil {
		return nil, err
	}
	c := &carver{
		Carve: &Carve{repo: repo, base: base, head: head, log: log}, commits: map[string]*git.LogEntry{},
		inherited: map[string]bool{}, named: map[string]child{}, taken: map[string]bool{}, ids: map[string]bool{"inherited": true, "other-changes": true},
	}
	for _, commit := range log {
		c.commits[commit.ID] = commit
	}
	c.inherit(ctx, branch, trunk)
	if err := c.name(ctx, branch, trunk); err != nil {
		return nil, err
	}
	c.carve(head)
	return c.Carve, nil
}

// inherit sets aside the work of the branch that this one was cut from.
func (c *carver) inherit(ctx context.Context, branch, trunk string) {
	parent, start := c.repo.Origin(ctx, branch)
	if parent == "" || plain(parent) == trunk || plain(parent) == branch {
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
		if commit := c.commits[queue[0]]; commit != nil && !c.inherited[commit.ID] {
			c.inherited[commit.ID], unit.Commits, queue = true, append(unit.Commits, commit), append(queue, commit.Parents...)
		}
	}
	if c.Inherited = len(unit.Commits); c.Inherited > 0 {
		c.Parent, c.Units = parent, []*Unit{unit}
	}
}

func plain(branch string) string { return strings.TrimPrefix(branch, "origin/") }

// name finds the tags and branches that name a unit, and the children that are still open.
func (c *carver) name(ctx context.Context, branch, trunk string) error {
	refs, err := c.repo.Refs(ctx)
	if err != nil {
		return err
	}
	ahead, err := c.repo.Unmerged(ctx, c.head)
	if err != nil {
		return err
	}
	squashes := map[string]string{}
	for _, commit := range c.log {
		if len(commit.Edits) > 0 {
			squashes[git.Outcome(commit.Edits)] = commit.ID
		}
	}
	offer := func(commit string, ref child) {
		if have := c.named[commit]; have.name == "" || ref.source == FromTag && have.source != FromTag {
			c.named[commit] = ref
		}
	}
	looked := 0
	for _, ref := range refs {
		found := child{name: ref.Name, source: FromBranch}
		if m := acceptTag.FindStringSubmatch(ref.Name); ref.Tag && m != nil {
			found = child{name: m[1], source: FromTag}
		} else if ref.Tag || slices.Contains([]string{branch, trunk, plain(c.Parent)}, ref.Name) {
			continue
		}
		if c.commits[ref.Commit] != nil {
			// A branch at the very head may as well be a child that has not begun.
			if ref.Commit != c.head || found.source == FromTag {
				offer(ref.Commit, found)
			}
			continue
		}
		if !ahead[ref.Full] {
			continue
		}
		if looked++; looked > mostRefs {
			c.Notes = append(c.Notes, fmt.Sprintf("only the %d newest unmerged branches and tags were looked into", mostRefs))
			break
		}
		fork := c.repo.MergeBase(ctx, ref.Commit, c.head)
		if c.commits[fork] == nil && fork != c.base {
			continue
		}
		edits, err := c.repo.Edits(ctx, fork, ref.Commit)
		if squash := squashes[git.Outcome(edits)]; err == nil && squash != "" {
			found.original, _ = c.repo.Log(ctx, fork, ref.Commit) // then it is the one commit
			offer(squash, found)
		} else if c.commits[fork] != nil && !c.inherited[fork] && !ref.Tag && !slices.Contains(c.Open, ref.Name) {
			c.Open = append(c.Open, ref.Name)
		}
	}
	slices.Sort(c.Open)
	return nil
}

// Walk visits the units down to a depth, each before those inside it. The top level has depth 0.
func (c *Carve) Walk(levels int, visit func(u, parent *Unit, depth int)) {
	var walk func(units []*Unit, parent *Unit, depth int)
	walk = func(units []*Unit, parent *Unit, depth int) {
		for _, u := range units {
			if visit(u, parent, depth); depth+1 < levels {
				walk(u.Children, u, depth+1)
			}
		}
	}
	walk(c.Units, nil, 0)
}
