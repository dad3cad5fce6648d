package plan

import "slices"

// Readers has the lenses that are to read each file. If it is nil, every lens reads every file.
type Readers map[string][]string

// Reads reports whether a lens is to read a file.
func (r Readers) Reads(lens, file string) bool { return r == nil || slices.Contains(r[file], lens) }

// Has reports whether a lens is to read any file.
func (r Readers) Has(lens string) bool {
	for file := range r {
		if r.Reads(lens, file) {
			return true
		}
	}
	return r == nil
}
