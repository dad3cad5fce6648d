package gate

import (
	"maps"
	"slices"

	"github.com/lensgate/lensgate/report"
)

// unskippedByPath indexes the files that no rule skips.
func unskippedByPath(files []report.File) map[string]report.File {
	byPath := make(map[string]report.File, len(files))
	for _, f := range files {
		if f.Status != report.FileSkipped {
			byPath[f.Path] = f
		}
	}
	return byPath
}

// isCurrent reports whether a review was of the subject's content: the same
// edits, or other edits that end in the same tree.
func (d *decider) isCurrent(r *report.Report) bool {
	sameTree := r.Change.State != "" && r.Change.State == d.subject.State
	return r.Change.Content == d.subject.Content || sameTree
}

// isForAnotherBase reports whether a review went by the config and house rules of another branch.
// An author can make such a branch, and point the change at the real one once it has passed.
func (d *decider) isForAnotherBase(r *report.Report) bool {
	return r.Change.BaseBranch != "" && d.subject.BaseBranch != "" && r.Change.BaseBranch != d.subject.BaseBranch
}

// neededLenses returns the lenses that must read a file again to clear what the given ones left
// open there. Those are the same lenses, as far as they can still be run.
func (d *decider) neededLenses(lenses []string) []string {
	if len(d.policy.Lenses) == 0 {
		return []string{report.RulesLens}
	}
	known := slices.DeleteFunc(slices.Clone(lenses), func(id string) bool {
		return id != report.RulesLens && !d.policy.hasLens(id) && !slices.Contains(d.policy.Known, id)
	})
	if len(known) == 0 {
		return d.policy.Lenses
	}
	return known
}

// readBy reports whether a ledger row shows that a lens read the file. The built-in rules
// read every file in a ledger. The zero row stands for a file that is not in it.
func readBy(f report.File, lens string) bool {
	return f.Path != "" && (lens == report.RulesLens || slices.Contains(f.ReadBy, lens))
}

// readFor is like readBy, but allows for policies by path. If the policy has the lens only
// for other files, then a reading by all of this file's own lenses counts instead.
func (d *decider) readFor(f report.File, lens string) bool {
	if readBy(f, lens) {
		return true
	}
	if len(d.policy.Paths) == 0 || len(d.policy.Lenses) == 0 || !d.policy.hasLens(lens) {
		return false
	}
	for _, own := range d.policy.forFile(f).Lenses {
		if !readBy(f, own) {
			return false
		}
	}
	return true
}

// readSince reports whether each of the lenses has read the code of path again, in a review
// after the i-th. If the path is not in both that review and the subject, its code may have
// moved anywhere, so the whole change must have been read again.
func (d *decider) readSince(i int, path string, lenses []string) bool {
	if i == len(d.Reviews)-1 {
		return false
	}
	_, inSubject := d.files[path]
	_, inReview := d.ledgers[i][path]
	for _, lens := range d.neededLenses(lenses) {
		if inSubject && inReview {
			if !d.fileReadSince(i, path, lens) {
				return false
			}
		} else if !d.allReadSince(i, lens) {
			return false
		}
	}
	return true
}

// fileReadSince reports whether the lens has read one file in a review after the i-th.
func (d *decider) fileReadSince(i int, path, lens string) bool {
	now := d.files[path]
	then, inReview := d.ledgers[i][path]
	// If the code is back as it was, a reading of some other version proves nothing.
	unchanged := then.Digest == now.Digest || d.isCurrent(d.Reviews[i])
	for j := i + 1; j < len(d.Reviews); j++ {
		later := d.ledgers[j][path]
		if !d.readFor(later, lens) {
			continue
		}
		if later.Digest == now.Digest {
			return true
		}
		// A reading from another base may have covered only a part of the edit.
		sameBase := later.BaseBlob == now.BaseBlob || (inReview && later.BaseBlob == then.BaseBlob)
		if sameBase && (!unchanged || d.isCurrent(d.Reviews[j])) {
			return true
		}
	}
	return false
}

// allReadSince reports whether the lens has read the whole change since the i-th review,
// either in one review or file by file.
func (d *decider) allReadSince(i int, lens string) bool {
	for j := i + 1; j < len(d.Reviews); j++ {
		if d.repeatsWhole(i, j, lens) {
			return true
		}
	}
	for path := range d.files {
		if !d.fileReadSince(i, path, lens) {
			return false
		}
	}
	return true
}

// repeatsWhole reports whether, in the j-th review, the lens read all that the i-th was about.
func (d *decider) repeatsWhole(i, j int, lens string) bool {
	then, later := d.Reviews[i], d.Reviews[j]
	if later.Verdict == report.Failed || len(later.Scope.LeftOut) > 0 {
		return false
	}
	if later.Change.Base != then.Change.Base || later.Change.Source != then.Change.Source {
		return false
	}
	// An unstaged diff says nothing of what has been staged since.
	if later.Change.Source == "unstaged" {
		return false
	}
	// If the content is back as it was, a reading of some other version proves nothing.
	if d.isCurrent(then) && !d.isCurrent(later) {
		return false
	}
	for _, f := range d.ledgers[j] {
		if !d.readFor(f, lens) {
			return false
		}
	}
	return true
}

// isMadeUpFor reports whether later reviews read all that the i-th failed to read.
func (d *decider) isMadeUpFor(i int) bool {
	failedOnFiles := map[string]bool{} // by lens
	for _, f := range d.Reviews[i].Files {
		if len(f.FailedBy) > 0 && !d.readSince(i, f.Path, f.FailedBy) {
			return false
		}
		for _, lens := range f.FailedBy {
			failedOnFiles[lens] = true
		}
	}
	// Synthesis, and a review that died before it had a ledger, fail as a whole.
	var failedAsWhole []string
	for _, lens := range d.Reviews[i].Lenses {
		if lens.Status == report.LensFailed && !failedOnFiles[lens.ID] {
			failedAsWhole = append(failedAsWhole, lens.ID)
		}
	}
	if len(d.Reviews[i].Lenses) == 0 {
		failedAsWhole = []string{report.RulesLens}
	}
	if len(failedAsWhole) == 0 && len(failedOnFiles) > 0 {
		return true
	}
	// No file has the empty path, so this asks whether the whole change was read again.
	return d.readSince(i, "", failedAsWhole)
}

// unread lists the subject's files that a required lens has not read as they
// are now, and those lenses.
func (d *decider) unread() (paths, lenses []string) {
	for _, path := range slices.Sorted(maps.Keys(d.files)) {
		now := d.files[path]
		for _, lens := range d.neededLenses(d.policy.forFile(now).Lenses) {
			if d.hasCurrentReading(now, lens) {
				continue
			}
			paths = append(paths, path)
			if !slices.Contains(lenses, lens) {
				lenses = append(lenses, lens)
			}
		}
	}
	inConfigOrder := func(a, b string) int { return slices.Index(d.policy.Lenses, a) - slices.Index(d.policy.Lenses, b) }
	slices.SortStableFunc(lenses, inConfigOrder)
	return slices.Compact(paths), lenses
}

// hasCurrentReading reports whether the lens has read a file in a review of the subject's content.
func (d *decider) hasCurrentReading(now report.File, lens string) bool {
	for i, r := range d.Reviews {
		then := d.ledgers[i][now.Path]
		if d.isCurrent(r) && !d.isForAnotherBase(r) && then.Digest == now.Digest && readBy(then, lens) {
			return true
		}
	}
	return false
}

// hidesBlocker reports whether the last reading of a file by one of its lenses, or by the
// rules, left out a finding that would now block.
func (d *decider) hidesBlocker(path string) bool {
	now := d.files[path]
	policy := d.policy.forFile(now)
	for _, lens := range append(slices.Clip(policy.Lenses), report.RulesLens) {
		for i := len(d.Reviews) - 1; i >= 0; i-- {
			then := d.ledgers[i][path]
			if then.Digest != now.Digest || !readBy(then, lens) {
				continue
			}
			if then.Unlisted.Reaches(policy.BlockAt) && !then.Unlisted.Reaches(then.BlockAt) {
				return true
			}
			break
		}
	}
	return false
}
