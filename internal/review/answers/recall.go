package answers

import (
	"slices"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/report"
)

// Recall returns the earlier readings that still apply, one for each lens and part, and says which
// parts have none. The lenses share one call, so if one of them must read a part again, they all do.
func (r *PerFile) Recall(lenses []string, parts []*Part) (reused []Reading, unread []bool) {
	found := make([][]*answer, len(lenses))
	readings := make([][]Reading, len(lenses))
	for i, lens := range lenses {
		found[i], readings[i] = r.recallLens(lens, parts)
	}
	unread = dropPartialAnswers(found)
	if !slices.Contains(unread, true) {
		for i, lens := range lenses {
			r.rereadForBlockers(lens, parts, found[i], readings[i])
		}
		unread = dropPartialAnswers(found)
	}
	for i := range lenses {
		for n := range parts {
			if !unread[n] {
				reused = append(reused, readings[i][n])
			}
		}
	}
	return reused, unread
}

// recallLens returns a lens's answer for each part, or nil where none applies, and the readings that they make.
func (r *PerFile) recallLens(lens string, parts []*Part) ([]*answer, []Reading) {
	found := make([]*answer, len(parts))
	readings := make([]Reading, len(parts))
	lostNeighbour := map[*record]bool{}
	for i, part := range parts {
		a, fallback := r.find(lens, part.File, part.Key)
		if a == nil {
			continue
		}
		if _, known := lostNeighbour[a.record]; !known {
			lostNeighbour[a.record] = slices.ContainsFunc(a.record.Neighbours, r.isNoLongerChanged)
		}
		readings[i] = r.toReading(a, lens, fallback)
		readings[i].Parts = parts[i : i+1]
		moveFindings(readings[i].Findings, r.Code.Change.File(part.File), a.Starts)
		if !lostNeighbour[a.record] && containsAll(readings[i].Asked, r.Reminders.MustReread(lens, part.File)) {
			found[i] = a
		}
	}
	return found, readings
}

// dropPartialAnswers takes the answers by lens and then by part. It drops an answer if another lens has none for
// the same part, or if its group is incomplete, until no more can be dropped. It says which parts are left with none.
func dropPartialAnswers(found [][]*answer) (unread []bool) {
	unread = make([]bool, len(found[0]))
	for dropped := true; dropped; {
		dropped = false
		for _, answers := range found {
			for n := range answers {
				if unread[n] {
					answers[n] = nil
				}
			}
			dropIncompleteGroups(answers)
			for n, a := range answers {
				if a == nil && !unread[n] {
					unread[n], dropped = true, true
				}
			}
		}
	}
	return unread
}

func (r *PerFile) isNoLongerChanged(file string) bool { return r.Code.Change.File(file) == nil }

// rereadForBlockers is for a lens with nothing new to read. If it has yet to be asked about a blocker on this
// content, the answer for that blocker's file is dropped, so that there is a call in which to ask.
func (r *PerFile) rereadForBlockers(lens string, parts []*Part, found []*answer, readings []Reading) {
	for _, m := range r.Reminders.Due(lens) {
		wasAsked := func(reading Reading) bool { return slices.Contains(reading.Asked, m.Finding.ID) }
		if slices.ContainsFunc(readings, wasAsked) {
			continue
		}
		i := slices.IndexFunc(parts, func(part *Part) bool { return slices.Contains(m.Files, part.File) })
		if i >= 0 || !m.Edited {
			found[max(i, 0)] = nil
		}
	}
}

// dropIncompleteGroups drops each answer that is valid only together with others, if one of those is missing.
func dropIncompleteGroups(found []*answer) {
	present := map[string]int{}
	for _, a := range found {
		if a != nil {
			present[a.Group]++
		}
	}
	for i, a := range found {
		if a != nil && a.Group != "" && present[a.Group] != a.Size {
			found[i] = nil
		}
	}
}

// moveFindings shifts findings by as much as their hunks have moved.
func moveFindings(findings []report.Finding, file *diff.File, then []int) {
	now := hunkStarts(file)
	if len(now) == 0 || len(now) != len(then) {
		return
	}
	for i := range findings {
		f := &findings[i]
		if f.File != file.Path || f.LineStart == 0 {
			continue
		}
		hunk, exact := slices.BinarySearch(then, f.LineStart)
		if !exact {
			hunk = max(hunk-1, 0)
		}
		shift := now[hunk] - then[hunk]
		f.LineStart, f.LineEnd = max(f.LineStart+shift, 1), max(f.LineEnd+shift, 1)
	}
}

func hunkStarts(f *diff.File) (starts []int) {
	for _, h := range f.Hunks {
		if f.Kind == diff.Deleted {
			h.NewStart = h.OldStart
		}
		starts = append(starts, h.NewStart)
	}
	return starts
}
