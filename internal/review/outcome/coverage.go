package outcome

import (
	"maps"
	"slices"

	"github.com/lensgate/lensgate/internal/review/answers"
	"github.com/lensgate/lensgate/internal/review/track"
	"github.com/lensgate/lensgate/report"
)

// Coverage is all that the lenses read in one review.
type Coverage struct {
	Lenses []string
	// Reads reports whether a lens was to read a file.
	Reads func(lens, file string) bool
	// Parts are those of the whole change, whoever read them.
	Parts []*answers.Part
	All   []answers.Reading
	// Narrowed is set if the change has more files than the review took up.
	Narrowed bool
}

// AddTo tells tracking what was read and said.
func (r Coverage) AddTo(review *track.Review) {
	review.Answers, review.Shown = map[string]track.Answer{}, map[string]string{}
	for _, part := range r.Parts {
		review.Shown[part.File] += part.Key
	}
	for _, reading := range r.All {
		files := filesOf(reading.Parts)
		for _, f := range reading.Findings {
			for _, o := range f.Origins {
				review.Answers[o.Answer] = track.Answer{Reused: reading.Reused, Current: reading.Current, Files: files}
			}
		}
	}
	whole := len(r.Lenses) > 0
	for _, lens := range r.Lenses {
		reading := r.byLens(lens)
		whole = whole && reading.Whole
		review.Readings = append(review.Readings, reading)
	}
	// Where no synthesis is needed, the lenses have seen all that it could have.
	synthesis := r.byLens(report.SynthesisLens)
	failed := slices.ContainsFunc(r.All, func(reading answers.Reading) bool { return reading.Err != nil })
	synthesis.Whole = whole && !failed
	review.Readings = append(review.Readings, synthesis)
}

// byLens joins a lens's readings. A call that failed counts for nothing.
func (r Coverage) byLens(lens string) track.Reading {
	var read []*answers.Part
	readWith := map[string][]*answers.Part{} // by the id of a finding that was shown
	joined := track.Reading{Lens: lens, Asked: map[string][]string{}}
	for _, reading := range r.All {
		if reading.Lens != lens || reading.Err != nil {
			continue
		}
		read = append(read, reading.Parts...)
		for _, id := range reading.Asked {
			readWith[id] = append(readWith[id], reading.Parts...)
			if slices.Contains(reading.Resolved, id) {
				joined.Resolved = append(joined.Resolved, id)
			}
		}
	}
	joined.Files = r.wholeFiles(read)
	own := slices.DeleteFunc(slices.Clone(r.Parts), func(part *answers.Part) bool { return !r.Reads(lens, part.File) })
	joined.Whole = len(read) == len(own) && !r.Narrowed
	for id, parts := range readWith {
		joined.Asked[id] = r.wholeFiles(parts)
	}
	return joined
}

// wholeFiles returns the files of which every part is among the given ones.
func (r Coverage) wholeFiles(parts []*answers.Part) []string {
	missing := map[string]int{}
	for _, part := range parts {
		missing[part.File]--
	}
	for _, part := range r.Parts {
		if _, begun := missing[part.File]; begun {
			missing[part.File]++
		}
	}
	maps.DeleteFunc(missing, func(_ string, n int) bool { return n > 0 })
	return slices.Sorted(maps.Keys(missing))
}

func filesOf(parts []*answers.Part) (files []string) {
	for _, part := range parts {
		files = append(files, part.File)
	}
	return slices.Compact(files)
}
