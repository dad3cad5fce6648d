package insight

import (
	"slices"

	"github.com/lensgate/lensgate/internal/index/symbols"
	"github.com/lensgate/lensgate/pipeline"
)

// This file has the excerpts for synthesis and for lookups.

// links shows synthesis each changed signature, and then its uses in other files:
// first those that the change left alone.
func (s *study) links() (excerpts []pipeline.Excerpt) {
	for _, c := range s.sorted {
		for _, edit := range c.edits {
			if edit.Old.Def == nil || edit.New.Def == nil {
				continue
			}
			uses := keep(s.users[edit.New.ID()], func(l symbols.Link) bool { return l.From != c.after })
			slices.SortStableFunc(uses, func(a, b symbols.Link) int { return s.rankOfUse(a) - s.rankOfUse(b) })
			for i, use := range uses[:min(len(uses), 2*mostCallers)] {
				rank := s.rankOfUse(use)
				if i == 0 {
					excerpts = append(excerpts, pipeline.Excerpt{File: c.Path, Rank: rank, Text: showEdit(edit)})
				}
				excerpts = append(excerpts, pipeline.Excerpt{File: use.From.Path, Rank: rank, Text: showUse(use)})
			}
		}
	}
	slices.SortStableFunc(excerpts, func(a, b pipeline.Excerpt) int { return a.Rank - b.Rank })
	return excerpts
}

// rankOfUse is 1 for a use on a line that the change adds, and 0 for one that it left alone.
func (s *study) rankOfUse(use symbols.Link) int {
	user := s.files[use.From.Path]
	if user == nil || !user.shows(use.Line) {
		return 0
	}
	if _, added := slices.BinarySearch(user.hunks[user.hunkAt(use.Line)].added, use.Line); added {
		return 1
	}
	return 0
}

func (s *study) lookUp(name string) (excerpts []pipeline.Excerpt) {
	const mostDefinitions, longest = 5, 40
	found := s.Head.Find(name)
	found = found[:min(len(found), mostDefinitions)]
	users := s.Head.Users(found)
	var uses []pipeline.Excerpt
	for _, d := range found {
		lines := between(int(d.Start), min(int(d.End), int(d.Start)+longest))
		text := show(d.File.Path, "defines "+title(d), lines, d.File.Line)
		excerpts = append(excerpts, pipeline.Excerpt{File: d.File.Path, Text: text})
		for _, use := range users[d.ID()][:min(len(users[d.ID()]), mostCallers)] {
			uses = append(uses, pipeline.Excerpt{File: use.From.Path, Text: showUse(use)})
		}
	}
	return append(excerpts, uses...)
}
