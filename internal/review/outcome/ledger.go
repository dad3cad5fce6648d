package outcome

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/review/mask"
	"github.com/lensgate/lensgate/report"
)

// A lensResult is how one lens fared with one file.
type lensResult struct {
	reused int // how many of the file's parts had a stored answer
	err    error
}

// FillLedger records which lenses read each planned file, and sets its status: reused, failed, or otherwise fresh.
func (r Coverage) FillLedger(files []report.File, fresh report.FileStatus, masker mask.Masker) {
	parts := map[string]int{}
	for _, part := range r.Parts {
		parts[part.File]++
	}
	results := map[[2]string]lensResult{}
	for _, reading := range r.All {
		for _, part := range reading.Parts {
			at := [2]string{reading.Lens, part.File}
			result := results[at]
			result.err = cmp.Or(result.err, reading.Err)
			if reading.Reused {
				result.reused++
			}
			results[at] = result
		}
	}
	for i := range files {
		f := &files[i]
		if f.Status == report.FileSkipped {
			continue
		}
		f.Status = fresh
		if len(r.Lenses) == 0 && fresh == report.FileReviewed {
			f.Reason = strings.TrimSuffix("by the built-in rules only; "+f.Reason, "; ")
		}
		readers := slices.DeleteFunc(slices.Clone(r.Lenses), func(lens string) bool { return !r.Reads(lens, f.Path) })
		for _, lens := range readers {
			result := results[[2]string{lens, f.Path}]
			switch {
			case result.err != nil:
				if len(f.FailedBy) == 0 {
					f.Status, f.Reason = report.FileFailed, lens+": "+masker.Known(result.err.Error())
				}
				f.FailedBy = append(f.FailedBy, lens)
			case result.reused > 0 && result.reused == parts[f.Path]:
				f.ReadBy = append(f.ReadBy, lens)
				f.ReusedBy = append(f.ReusedBy, lens)
			case fresh == report.FileReviewed:
				f.ReadBy = append(f.ReadBy, lens)
			}
		}
		if n := len(f.ReusedBy); n > 0 && n == len(readers) {
			f.Status = report.FileReused
		}
	}
}
