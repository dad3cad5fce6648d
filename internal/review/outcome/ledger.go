package outcome

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/review/mask"
	"github.com/lensgate/lensgate/report"
)

// A cell is how one lens fared with one file.
type cell struct {
	reused int // parts
	err    error
}

// FillLedger ends each planned file as reused, failed or else fresh, lens by lens.
func (r Coverage) FillLedger(files []report.File, fresh report.FileStatus, masker mask.Masker) {
	parts := map[string]int{}
	for _, part := range r.Parts {
		parts[part.File]++
	}
	cells := map[[2]string]cell{}
	for _, reading := range r.All {
		for _, part := range reading.Parts {
			at := [2]string{reading.Lens, part.File}
			c := cells[at]
			c.err = cmp.Or(c.err, reading.Err)
			if reading.Reused {
				c.reused++
			}
			cells[at] = c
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
			switch c := cells[[2]string{lens, f.Path}]; {
			case c.err != nil:
				if len(f.FailedBy) == 0 {
					f.Status, f.Reason = report.FileFailed, lens+": "+masker.Known(c.err.Error())
				}
				f.FailedBy = append(f.FailedBy, lens)
			case c.reused > 0 && c.reused == parts[f.Path]:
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
