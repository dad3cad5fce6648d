package answers

import (
	"context"
	"maps"
	"slices"

	"github.com/lensgate/lensgate/internal/review/digest"
	"github.com/lensgate/lensgate/internal/review/evidence"
	"github.com/lensgate/lensgate/report"
)

// Keep shares a reading out between its parts, and stores them. id tells the call from any other.
func (r *PerFile) Keep(ctx context.Context, reading *Reading, id string) {
	answers := make([]*answer, len(reading.Parts))
	byKey := map[string]*answer{}
	for i, part := range reading.Parts {
		answers[i] = r.newAnswer(reading, part, i == 0)
		byKey[digest.Long(answers[i].Reader, part.Key)] = answers[i]
	}
	answers[0].Question = reading.Question
	tied := reading.Question != ""
	for _, f := range reading.Findings {
		i, own := partOf(f, reading.Parts)
		tied = tied || !own && f.Severity.Blocks()
		a := answers[i]
		a.Findings = append(a.Findings, f)
		a.NeedsWork = reading.Verdict == report.NeedsWork
		a.Starts = hunkStarts(r.Code.Change.File(a.File))
	}
	if tied {
		for _, a := range answers {
			a.Group, a.Size = id, len(answers)
		}
	}
	r.Cache.keep(ctx, &reading.Account, byKey, r.neighbours(answers))
}

// newAnswer gives a part the open findings in its file. The first part takes all that were asked about.
func (r *PerFile) newAnswer(reading *Reading, part *Part, first bool) *answer {
	a := &answer{
		Reader: r.readerOf(reading, part.File), File: part.File, Lines: lineSums(r.Code.Change.File(part.File)),
		Heard: r.Reminders.Disputes(reading.Lens, part.File), Content: r.content,
	}
	for _, id := range reading.Asked {
		if !first && !slices.Contains(r.Reminders.MustReread(reading.Lens, part.File), id) {
			continue
		}
		a.Asked = append(a.Asked, id)
		if slices.Contains(reading.Resolved, id) {
			a.Resolved = append(a.Resolved, id)
		}
	}
	return a
}

// partOf returns the part that a finding is about, or else the one that brought its file in.
func partOf(f report.Finding, parts []*Part) (i int, own bool) {
	if i := slices.IndexFunc(parts, func(part *Part) bool { return part.File == f.File }); i >= 0 {
		return i, true
	}
	i = slices.IndexFunc(parts, func(part *Part) bool {
		return slices.ContainsFunc(part.Excerpts, func(e evidence.Excerpt) bool { return e.File == f.File })
	})
	return max(i, 0), false
}

// neighbours returns the files that a call read, and those that its files were last read
// with. A lens that reads one of them alone is told that the others are read elsewhere.
func (r *PerFile) neighbours(answers []*answer) []string {
	files, seen := map[string]bool{}, map[*record]bool{}
	for _, a := range answers {
		files[a.File] = true
		earlier := r.Cache.latest[readerOf{a.Reader, a.File}]
		if earlier == nil || seen[earlier.record] {
			continue
		}
		seen[earlier.record] = true
		for _, file := range earlier.record.Neighbours {
			if !r.hasLeft(file) {
				files[file] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(files))
}
