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

// Merged reports whether the unit is a child branch that was merged in, by whatever means.
func (u *Unit) Merged() bool {
	isSquashedPull := u.Source == FromSubject && strings.HasPrefix(u.ID, "pr-")
	return u.Source == FromTag || u.Source == FromMerge || u.Source == FromBranch || isSquashedPull
}

// carver sorts the commits of a range into units.
type carver struct {
	*Breakdown
	commits   map[string]*git.LogEntry
	inherited map[string]bool
	named     map[string]namingRef // by the commit that it ends at, or was squashed into
	taken     map[string]bool      // the commits that have been walked
	ids       map[string]bool      // the ids that a new unit cannot have
}

// A namingRef is a tag or a branch that names a unit.
type namingRef struct {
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
	// newRound matches the subject of a commit that answers a review.
	newRound = regexp.MustCompile(`(?i)^(fixup!|squash!|apply suggestions?\b)|` +
		`\b(address\w*|per|after|from|respond\w* to) (\w+ ){0,2}(review|feedback|comments)\b|` +
		`\breview (feedback|comments|fixes|round)\b|\bround \d+\b`)
)

// firstParent returns nil if the commit has none in the range.
func (c *carver) firstParent(commit *git.LogEntry) *git.LogEntry {
	if len(commit.Parents) == 0 {
		return nil
	}
	return c.commits[commit.Parents[0]]
}

// mergedParents returns all of a commit's parents but the first.
func mergedParents(commit *git.LogEntry) []string {
	return commit.Parents[min(1, len(commit.Parents)):]
}

// carve makes the units, by walking head's first-parent history from the oldest commit.
func (c *carver) carve(head string) {
	var line []*git.LogEntry
	var loose []*git.LogEntry // the commits since the last unit
	for at := c.commits[head]; at != nil; at = c.firstParent(at) {
		line = append(line, at)
	}
	for _, commit := range slices.Backward(line) {
		if c.inherited[commit.ID] {
			continue
		}
		c.taken[commit.ID] = true
		name := c.named[commit.ID]
		brought := c.takeMergedCommits(commit)
		switch {
		case len(commit.Parents) > 1 && len(brought) == 0:
			c.Syncs++
		case len(commit.Parents) > 1:
			c.addBySubject(loose)
			loose = nil
			c.add(c.unitOfMerge(commit, brought, name))
		case name.original != nil:
			c.addBySubject(loose)
			loose = nil
			c.add(&Unit{
				ID: regions.Slug(name.name), Title: commit.Subject, Source: name.source,
				Commits: []*git.LogEntry{commit}, Original: name.original,
			})
		case name.name != "":
			// It was merged by fast-forward, so it reaches back to the unit before it.
			start := len(loose)
			for start > 0 && !pullSquash.MatchString(loose[start-1].Subject) && !pullSquash.MatchString(commit.Subject) {
				start--
			}
			c.addBySubject(loose[:start])
			commits := slices.Concat(loose[start:], []*git.LogEntry{commit})
			c.add(&Unit{ID: regions.Slug(name.name), Title: name.name, Source: name.source, Commits: commits})
			loose = nil
		default:
			loose = append(loose, commit)
		}
	}
	c.addBySubject(loose)
}

// takeMergedCommits returns the commits that a merge brings in, oldest first, less the merges
// among them that themselves bring nothing.
func (c *carver) takeMergedCommits(merge *git.LogEntry) (brought []*git.LogEntry) {
	var visit func(id string) bool
	visit = func(id string) bool {
		// First parents are followed by a loop and not by recursion, since a branch can be long.
		var chain []*git.LogEntry
		for commit := c.commits[id]; commit != nil; commit = c.firstParent(commit) {
			if c.taken[commit.ID] || c.inherited[commit.ID] {
				break
			}
			c.taken[commit.ID] = true
			chain = append(chain, commit)
		}
		for _, commit := range slices.Backward(chain) {
			brings := len(commit.Parents) < 2
			for _, parent := range mergedParents(commit) {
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
	for _, parent := range mergedParents(merge) {
		visit(parent)
	}
	return brought
}

func (c *carver) unitOfMerge(merge *git.LogEntry, brought []*git.LogEntry, name namingRef) *Unit {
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

// addBySubject makes units of commits that nothing else accounts for.
func (c *carver) addBySubject(loose []*git.LogEntry) {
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
		u.Commits = append(u.Commits, commit)
		byKey["subject "+commit.Subject] = u
		if key != "" || len(u.Commits) > 1 {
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

// add gives a unit an id of its own and its rounds, and lists it.
func (c *carver) add(u *Unit) {
	if u.ID == "" || c.ids[u.ID] {
		u.ID = strings.TrimPrefix(u.ID+"-"+shortID(u.Commits[len(u.Commits)-1]), "-")
	}
	c.ids[u.ID] = true
	c.Units = append(c.Units, u)
	c.Own += len(u.Commits)
	if u.Source != FromCommit {
		u.addRounds()
	}
}

// addRounds divides a unit's commits into rounds. A round starts at each run of commits that answer a review.
func (u *Unit) addRounds() {
	commits := u.Commits
	if u.Original != nil {
		commits = u.Original
	}
	lastAnsweredReview := false
	for _, commit := range commits {
		answersReview := newRound.MatchString(commit.Subject)
		if len(u.Children) == 0 || answersReview && !lastAnsweredReview {
			n := strconv.Itoa(len(u.Children) + 1)
			u.Children = append(u.Children, &Unit{ID: u.ID + "/round-" + n, Title: "Round " + n, Source: FromRound})
		}
		lastAnsweredReview = answersReview
		round := u.Children[len(u.Children)-1]
		if u.Original == nil {
			round.Commits = append(round.Commits, commit)
		}
		if len(commit.Parents) < 2 {
			round.Children = append(round.Children, &Unit{
				ID: shortID(commit), Title: commit.Subject, Source: FromCommit, Commits: []*git.LogEntry{commit},
			})
		}
	}
}

func shortID(commit *git.LogEntry) string { return commit.ID[:10] }
