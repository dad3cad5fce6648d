package gate

import (
	"cmp"
	"slices"

	"github.com/lensgate/lensgate/report"
)

// A PathPolicy gives some files their own lenses, their own threshold, or both. A field
// that it leaves empty keeps the value of the [Policy].
type PathPolicy struct {
	// Name identifies the policy in the ledger.
	Name    string
	Covers  func(path string) bool
	Lenses  []string
	BlockAt report.Severity
}

// Apply returns a copy of ledger rows in which each has its Policy, Needs and BlockAt.
// Without policies by path every file needs the same lenses, and Needs is left empty.
func (p Policy) Apply(files []report.File) []report.File {
	files = slices.Clone(files)
	for i := range files {
		f := &files[i]
		own := p.forFile(*f)
		f.Policy = own.Name
		f.BlockAt = own.BlockAt
		f.Needs = nil
		if len(p.Paths) > 0 && f.Status != report.FileSkipped {
			f.Needs = own.Lenses
		}
	}
	return files
}

// Thresholds returns the function that gives a finding of a change its BlockAt, by its file.
// That file need not be among the changed ones. A finding with no file gets the strictest
// threshold of the files that were read, since it may be about any of them.
func (p Policy) Thresholds(changed []report.File) func(file string) report.Severity {
	known := map[string]report.Severity{} // by path; the empty path has the strictest threshold
	for _, f := range changed {
		threshold := p.forFile(f).BlockAt
		known[f.Path] = threshold
		if f.Status == report.FileSkipped {
			continue
		}
		if strictest, ok := known[""]; ok {
			threshold = stricter(strictest, threshold)
		}
		known[""] = threshold
	}
	return func(file string) report.Severity {
		if threshold, ok := known[file]; ok {
			return threshold
		}
		return p.forPath(file).BlockAt
	}
}

// forFile returns a file's policy. A renamed file must meet the policies of both its names,
// so that moving it out of a strict folder is judged as strictly as editing it there.
func (p Policy) forFile(f report.File) PathPolicy {
	own := p.forPath(f.Path)
	if f.OldPath == "" {
		return own
	}
	former := p.forPath(f.OldPath)
	own.BlockAt = stricter(own.BlockAt, former.BlockAt)
	for _, lens := range former.Lenses {
		if !slices.Contains(own.Lenses, lens) {
			own.Lenses = append(slices.Clip(own.Lenses), lens)
		}
	}
	switch former.Name {
	case own.Name: // One policy covers both names.
	case "":
		own.Name += "; the default by its old name"
	default:
		own.Name = cmp.Or(own.Name, "the default") + "; " + former.Name + " by its old name"
	}
	return own
}

// forPath returns the last policy that covers a path, with its empty fields filled in from p.
// Its BlockAt is empty for the default threshold.
func (p Policy) forPath(path string) PathPolicy {
	var own PathPolicy
	for _, candidate := range slices.Backward(p.Paths) {
		if path != "" && candidate.Covers(path) {
			own = candidate
			break
		}
	}
	// Where the built-in rules are enough there is no model, so no path can need a lens.
	if len(own.Lenses) == 0 || len(p.Lenses) == 0 {
		own.Lenses = p.Lenses
	}
	own.BlockAt = cmp.Or(own.BlockAt, p.BlockAt)
	if own.BlockAt == report.High {
		own.BlockAt = ""
	}
	return own
}

// stricter returns the threshold at which more findings hold.
func stricter(a, b report.Severity) report.Severity {
	if cmp.Or(a, report.High).Reaches(b) {
		return b
	}
	return a
}

// hasLens reports whether a lens is needed for any path.
func (p Policy) hasLens(id string) bool {
	names := func(own PathPolicy) bool { return slices.Contains(own.Lenses, id) }
	return slices.Contains(p.Lenses, id) || slices.ContainsFunc(p.Paths, names)
}
