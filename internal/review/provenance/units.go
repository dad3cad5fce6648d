// Package provenance carves a range of commits into the units of work that made it,
// and says which unit wrote each changed line. It works from git alone, offline.
package provenance

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/internal/review/regions"
	"github.com/lensgate/lensgate/report"
)

// A Unit is a merged branch, one of its review rounds, or a commit.
type Unit struct {
	ID, Title string
	Source    Source
	Commits   []*git.LogEntry // in the range, oldest first
	// Original has the commits that a squash replaced, where a ref still holds them.
	Original []*git.LogEntry
	Children []*Unit

	Files  []string         // of which it wrote the most
	Shared []string         // others in which it has lines
	Runs   []report.Snippet // the added lines that it wrote
	Lines  int
	// By names the units that have since rewritten all of it.
	By []string
}

// A Source says how a unit was found.
type Source string

// The sources. The first five are in order of preference.
const (
	FromTag     Source = "tag"
	FromMerge   Source = "merge"
	FromBranch  Source = "branch"
	FromSubject Source = "subject"
	FromCommit  Source = "commit"
	FromRound   Source = "round"
	Inherited   Source = "inherited"
)

// Merged reports whether the unit is a child that was merged in, by whatever means.
func (u *Unit) Merged() bool {
	return u.Source == FromTag || u.Source == FromMerge || u.Source == FromBranch || u.Source == FromSubject && strings.HasPrefix(u.ID, "pr-")
}

// carver sorts the commits of a range into units.
type carver struct {
	*Carve
	commits   map[string]*git.LogEntry
	inherited map[string]bool
	named     map[string]child // by the commit that it ends at, or was squashed into
	taken     map[string]bool
	ids       map[string]bool
}

// A child is a ref that names a unit.
type child struct {
	name     string
	source   Source
	original []*git.LogEntry
}

var (
	pullMerge   = regexp.MustCompile(`^Merge pull request #(\d+) from (?:[^/\s]+/)?(\S+)`)
	branchMerge = regexp.MustCompile(`^Merge (?:remote-tracking )?branch '(?:origin/)?([^']+)'`)
	pullSquash  = regexp.MustCompile(`\(#(\d+)\)$`)
	ticket      = regexp.MustCompile(`^\[?([A-Z][A-Z0-9]+-\d+)\b`)
	fixup       = regexp.MustCompile(`^(?:(?:fixup|squash|amend)! )+(.*)`)
	newRound    = regexp.MustCompile(`(?i)^(fixup!|squash!|apply suggestions?\b)|\b(address\w*|per|after|from|respond\w* to) (\w+ ){0,2}(review|feedback|comments)\b|\breview (feedback|comments|fixes|round)\b|\bround \d+\b`)
)

// carve walks head's own line, oldest first.
func (c *carver) carve(head string) {
	var line, loose []*git.LogEntry
	for at := c.commits[head]; at != nil; at = c.commits[append(at.Parents, "")[0]] {
		line = append(line, at)
	}
	for _, commit := range slices.Backward(line) {
		if c.inherited[commit.ID] {
			continue
		}
		c.taken[commit.ID] = true
		name, brought := c.named[commit.ID], c.bring(commit)
		switch {
		case len(commit.Parents) > 1 && len(brought) == 0:
			c.Syncs++
		case len(commit.Parents) > 1:
			c.bySubject(loose)
			loose = nil
			c.add(c.merged(commit, brought, name))
		case name.original != nil:
			c.bySubject(loose)
			loose = nil
			c.add(&Unit{ID: regions.Slug(name.name), Title: commit.Subject, Source: name.source, Commits: []*git.LogEntry{commit}, Original: name.original})
		case name.name != "":
			// It was merged by fast-forward, so it reaches back to the unit before it.
			start := len(loose)
			for start > 0 && !pullSquash.MatchString(loose[start-1].Subject) && !pullSquash.MatchString(commit.Subject) {
				start--
			}
			c.bySubject(loose[:start])
			c.add(&Unit{ID: regions.Slug(name.name), Title: name.name, Source: name.source, Commits: append(loose[start:], commit)})
			loose = nil
		default:
			loose = append(loose, commit)
		}
	}
	c.bySubject(loose)
}

// bring returns the commits that a merge brings in, oldest first, less the merges
// among them that themselves bring nothing.
func (c *carver) bring(merge *git.LogEntry) (brought []*git.LogEntry) {
	var visit func(id string) bool
	visit = func(id string) bool {
		// Along first parents by a loop, since a branch can be long.
		var chain []*git.LogEntry
		for commit := c.commits[id]; commit != nil && !c.taken[commit.ID] && !c.inherited[commit.ID]; commit = c.commits[append(commit.Parents, "")[0]] {
			chain, c.taken[commit.ID] = append(chain, commit), true
		}
		for _, commit := range slices.Backward(chain) {
			brings := len(commit.Parents) < 2
			for _, parent := range commit.Parents[min(1, len(commit.Parents)):] {
				brings = visit(parent) || brings
			}
			if brings {
				brought = append(brought, commit)
			} else {
				c.Syncs++
			}
		}
		return len(chain) > 0
	}
	for _, parent := range merge.Parents[min(1, len(merge.Parents)):] {
		visit(parent)
	}
	return brought
}

func (c *carver) merged(merge *git.LogEntry, brought []*git.LogEntry, name child) *Unit {
	u := &Unit{Title: merge.Subject, Source: FromMerge, Commits: append(brought, merge)}
	tip := c.named[merge.Parents[1]]
	if name.source != FromTag {
		name = tip
	}
	if m := pullMerge.FindStringSubmatch(merge.Subject); m != nil {
		u.ID, u.Title = "pr-"+m[1], cmp.Or(merge.Lead, m[2])
	} else if m := branchMerge.FindStringSubmatch(merge.Subject); m != nil {
		u.ID, u.Title = regions.Slug(m[1]), m[1]
	} else if m := pullSquash.FindStringSubmatch(merge.Subject); m != nil {
		u.ID = "pr-" + m[1]
	} else {
		u.ID = regions.Slug(tip.name)
	}
	if name.source == FromTag {
		u.ID, u.Source = regions.Slug(name.name), FromTag
	}
	return u
}

// bySubject makes units of commits that nothing else accounts for.
func (c *carver) bySubject(loose []*git.LogEntry) {
	var units []*Unit
	byKey := map[string]*Unit{}
	for _, commit := range loose {
		key := ""
		if m := pullSquash.FindStringSubmatch(commit.Subject); m != nil {
			key = "pr-" + m[1]
		} else if m := ticket.FindStringSubmatch(commit.Subject); m != nil {
			key = regions.Slug(m[1])
		}
		u := byKey[key]
		if m := fixup.FindStringSubmatch(commit.Subject); m != nil && u == nil {
			u = byKey["subject "+m[1]]
		}
		if u == nil {
			u = &Unit{ID: key, Title: commit.Subject, Source: FromCommit}
			units = append(units, u)
		}
		if u.Commits, byKey["subject "+commit.Subject] = append(u.Commits, commit), u; key != "" || len(u.Commits) > 1 {
			u.Source = FromSubject
		}
		if key != "" {
			byKey[key] = u
		}
	}
	for _, u := range units {
		c.add(u)
	}
}

// add gives a unit an id of its own, its rounds and their commits.
func (c *carver) add(u *Unit) {
	short := func(commit *git.LogEntry) string { return commit.ID[:10] }
	if u.ID == "" || c.ids[u.ID] {
		u.ID = strings.TrimPrefix(u.ID+"-"+short(u.Commits[len(u.Commits)-1]), "-")
	}
	c.ids[u.ID], c.Units = true, append(c.Units, u)
	c.Own += len(u.Commits)
	if u.Source == FromCommit {
		return
	}
	commits, answering := u.Commits, false
	if u.Original != nil {
		commits = u.Original
	}
	for _, commit := range commits {
		answers := newRound.MatchString(commit.Subject)
		if len(u.Children) == 0 || answers && !answering {
			n := strconv.Itoa(len(u.Children) + 1)
			u.Children = append(u.Children, &Unit{ID: u.ID + "/round-" + n, Title: "Round " + n, Source: FromRound})
		}
		round := u.Children[len(u.Children)-1]
		if answering = answers; u.Original == nil {
			round.Commits = append(round.Commits, commit)
		}
		if len(commit.Parents) < 2 {
			round.Children = append(round.Children, &Unit{ID: short(commit), Title: commit.Subject, Source: FromCommit, Commits: []*git.LogEntry{commit}})
		}
	}
}
