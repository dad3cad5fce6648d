package answers

import (
	"context"
	"maps"
	"slices"

	"github.com/lensgate/lensgate/internal/review/digest"
	"github.com/lensgate/lensgate/internal/review/evidence"
	"github.com/lensgate/lensgate/report"
)

// Keep stores the readings that one call gave. The first of them has the call's account.
// id must be unique to the call.
func (r *PerFile) Keep(ctx context.Context, readings []Reading, id string) {
	kept := r.newRecord(&readings[0])
	var all []*answer
	for i := range readings {
		answers := r.divide(&readings[i], id)
		for n, part := range readings[i].Parts {
			kept.Answers[digest.Long(answers[n].Reader, part.Key)] = answers[n]
		}
		all = append(all, answers...)
	}
	kept.Neighbours = r.neighbours(all)
	r.Cache.keep(ctx, &readings[0].Totals, kept)
}

// newRecord returns a record with a reading's lookups, and no answers.
func (r *PerFile) newRecord(reading *Reading) record {
	kept := record{Answers: map[string]*answer{}, Lookups: reading.Lookups, Denied: reading.Denied}
	if len(kept.Lookups) > 0 {
		kept.Seen = r.Code.LookupDigest(kept.Lookups)
	}
	return kept
}

// divide shares a reading out between its parts.
func (r *PerFile) divide(reading *Reading, id string) []*answer {
	answers := make([]*answer, len(reading.Parts))
	for i, part := range reading.Parts {
		answers[i] = r.newAnswer(reading, part, i == 0)
	}
	answers[0].Question = reading.Question
	dependsOnWholeBatch := reading.Question != ""
	for _, f := range reading.Findings {
		i, own := partOf(f, reading.Parts)
		dependsOnWholeBatch = dependsOnWholeBatch || !own && f.Serious()
		a := answers[i]
		a.Findings = append(a.Findings, f)
		a.NeedsWork = reading.Verdict == report.NeedsWork
		a.Starts = hunkStarts(r.Code.Change.File(a.File))
	}
	if dependsOnWholeBatch {
		for _, a := range answers {
			a.Group, a.Size = id, len(answers)
		}
	}
	return answers
}

// newAnswer returns a part's answer, without findings as yet. It records which open findings in the part's
// file the lens was asked about. The first part records all that it was asked about, in whatever file.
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

// partOf returns the part that a finding is in, and true. For a finding elsewhere it returns the part
// whose related code has that file, or else the first part.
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
		earlier := r.Cache.latest[readerAndFile{a.Reader, a.File}]
		if earlier == nil || seen[earlier.record] {
			continue
		}
		seen[earlier.record] = true
		for _, file := range earlier.record.Neighbours {
			if !r.isNoLongerChanged(file) {
				files[file] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(files))
}
