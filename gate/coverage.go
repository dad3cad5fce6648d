package gate

import (
	"maps"
	"slices"

	"github.com/lensgate/lensgate/report"
)

// readable indexes the files that no rule skips.
func readable(files []report.File) map[string]report.File {
	byPath := make(map[string]report.File, len(files))
	for _, f := range files {
		if f.Status != report.FileSkipped {
			byPath[f.Path] = f
		}
	}
	return byPath
}

// current reports whether a review was of the subject's content: the same
// edits, or other edits that end in the same tree.
func (d *decider) current(r *report.Report) bool {
	return r.Change.Content == d.subject.Content || r.Change.State != "" && r.Change.State == d.subject.State
}

// forAnotherBase reports whether a review went by the config and house rules of another branch.
// An author can make such a branch, and point the change at the real one once it has passed.
func (d *decider) forAnotherBase(r *report.Report) bool {
	return r.Change.BaseBranch != "" && d.subject.BaseBranch != "" && r.Change.BaseBranch != d.subject.BaseBranch
}

// needed returns the lenses whose reading clears what the given ones left open.
func (d *decider) needed(lenses []string) []string {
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

// readBy reports whether a ledger row shows a lens reading the file. The rules
// read every file that a review takes up.
func readBy(f report.File, lens string) bool {
	return f.Path != "" && (lens == report.RulesLens || slices.Contains(f.ReadBy, lens))
}

// readFor is readBy, except that a lens which the policy keeps for other paths is stood in
// for by the file's own lenses.
func (d *decider) readFor(f report.File, lens string) bool {
	if readBy(f, lens) || len(d.policy.Paths) == 0 || len(d.policy.Lenses) == 0 || !d.policy.hasLens(lens) {
		return readBy(f, lens)
	}
	return !slices.ContainsFunc(d.policy.forFile(f).Lenses, func(own string) bool { return !readBy(f, own) })
}

// readSince reports whether reviews after the i-th took over from it for path:
// whether each of the lenses has read that code again. A path that is no longer
// in the change may have moved anywhere, so then all of it must have been read.
func (d *decider) readSince(i int, path string, lenses []string) bool {
	if i == len(d.Reviews)-1 {
		return false
	}
	_, inSubject := d.files[path]
	_, inReview := d.ledgers[i][path]
	for _, lens := range d.needed(lenses) {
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

func (d *decider) fileReadSince(i int, path, lens string) bool {
	now := d.files[path]
	then, inReview := d.ledgers[i][path]
	// If the code is back as it was, a reading of some other version proves nothing.
	unchanged := then.Digest == now.Digest || d.current(d.Reviews[i])
	for j := i + 1; j < len(d.Reviews); j++ {
		later := d.ledgers[j][path]
		// A reading from another base may have covered only a part of the edit.
		sameBase := later.BaseBlob == now.BaseBlob || inReview && later.BaseBlob == then.BaseBlob
		if d.readFor(later, lens) && (later.Digest == now.Digest || sameBase && (!unchanged || d.current(d.Reviews[j]))) {
			return true
		}
	}
	return false
}

func (d *decider) allReadSince(i int, lens string) bool {
	then := d.Reviews[i]
	for j := i + 1; j < len(d.Reviews); j++ {
		later := d.Reviews[j]
		whole := later.Verdict != report.Failed && len(later.Scope.LeftOut) == 0 &&
			later.Change.Base == then.Change.Base && later.Change.Source == then.Change.Source &&
			(d.current(later) || !d.current(then))
		for _, f := range d.ledgers[j] {
			whole = whole && d.readFor(f, lens)
		}
		// An unstaged diff says nothing of what has been staged since.
		if whole && later.Change.Source != "unstaged" {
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

// madeUpFor reports whether later reviews read all that the i-th failed to.
func (d *decider) madeUpFor(i int) bool {
	blamed := map[string]bool{}
	for _, f := range d.Reviews[i].Files {
		if len(f.FailedBy) > 0 && !d.readSince(i, f.Path, f.FailedBy) {
			return false
		}
		for _, lens := range f.FailedBy {
			blamed[lens] = true
		}
	}
	// Synthesis, and a review that died before it had a ledger, fail as a whole.
	var rest []string
	for _, lens := range d.Reviews[i].Lenses {
		if lens.Status == report.LensFailed && !blamed[lens.ID] {
			rest = append(rest, lens.ID)
		}
	}
	if len(d.Reviews[i].Lenses) == 0 {
		rest = []string{report.RulesLens}
	}
	return len(rest) == 0 && len(blamed) > 0 || d.readSince(i, "", rest)
}

// unread lists the subject's files that a required lens has not read as they
// are now, and those lenses.
func (d *decider) unread() (paths, lenses []string) {
	for _, path := range slices.Sorted(maps.Keys(d.files)) {
		now := d.files[path]
		for _, lens := range d.needed(d.policy.forFile(now).Lenses) {
			read := false
			for i, r := range d.Reviews {
				then := d.ledgers[i][path]
				read = read || d.current(r) && !d.forAnotherBase(r) && then.Digest == now.Digest && readBy(then, lens)
			}
			if read {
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
