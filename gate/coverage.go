package gate

import (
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
func (c *hearing) current(r *report.Report) bool {
	return r.Change.Content == c.subject.Content || r.Change.State != "" && r.Change.State == c.subject.State
}

// needed returns the lenses whose reading clears what the given ones left open.
func (c *hearing) needed(lenses []string) []string {
	if len(c.policy.Lenses) == 0 {
		return []string{report.RulesLens}
	}
	known := slices.DeleteFunc(slices.Clone(lenses), func(id string) bool {
		return id != report.RulesLens && !slices.Contains(c.policy.Lenses, id) && !slices.Contains(c.policy.Known, id)
	})
	if len(known) == 0 {
		return c.policy.Lenses
	}
	return known
}

// readBy reports whether a ledger row shows a lens reading the file. The rules
// read every file that a review takes up.
func readBy(f report.File, lens string) bool {
	return f.Path != "" && (lens == report.RulesLens || slices.Contains(f.ReadBy, lens))
}

// readSince reports whether reviews after the i-th took over from it for path:
// whether each of the lenses has read that code again. A path that is no longer
// in the change may have moved anywhere, so then all of it must have been read.
func (c *hearing) readSince(i int, path string, lenses []string) bool {
	if i == len(c.Reviews)-1 {
		return false
	}
	_, inSubject := c.files[path]
	_, inReview := c.ledgers[i][path]
	for _, lens := range c.needed(lenses) {
		if inSubject && inReview {
			if !c.fileReadSince(i, path, lens) {
				return false
			}
		} else if !c.allReadSince(i, lens) {
			return false
		}
	}
	return true
}

func (c *hearing) fileReadSince(i int, path, lens string) bool {
	now := c.files[path]
	then, inReview := c.ledgers[i][path]
	// If the code is back as it was, a reading of some other version proves nothing.
	unchanged := then.Digest == now.Digest || c.current(c.Reviews[i])
	for j := i + 1; j < len(c.Reviews); j++ {
		later := c.ledgers[j][path]
		// A reading from another base may have covered only a part of the edit.
		sameBase := later.BaseBlob == now.BaseBlob || inReview && later.BaseBlob == then.BaseBlob
		if readBy(later, lens) && (later.Digest == now.Digest || sameBase && (!unchanged || c.current(c.Reviews[j]))) {
			return true
		}
	}
	return false
}

func (c *hearing) allReadSince(i int, lens string) bool {
	then := c.Reviews[i]
	for j := i + 1; j < len(c.Reviews); j++ {
		later := c.Reviews[j]
		whole := later.Verdict != report.Failed && len(later.Scope.LeftOut) == 0 &&
			later.Change.Base == then.Change.Base && later.Change.Source == then.Change.Source &&
			(c.current(later) || !c.current(then))
		for _, f := range c.ledgers[j] {
			whole = whole && readBy(f, lens)
		}
		// An unstaged diff says nothing of what has been staged since.
		if whole && later.Change.Source != "unstaged" {
			return true
		}
	}
	for path := range c.files {
		if !c.fileReadSince(i, path, lens) {
			return false
		}
	}
	return true
}

// madeUpFor reports whether later reviews read all that the i-th failed to.
func (c *hearing) madeUpFor(i int) bool {
	blamed := map[string]bool{}
	for _, f := range c.Reviews[i].Files {
		if len(f.FailedBy) > 0 && !c.readSince(i, f.Path, f.FailedBy) {
			return false
		}
		for _, lens := range f.FailedBy {
			blamed[lens] = true
		}
	}
	// Synthesis, and a review that died before it had a ledger, fail as a whole.
	var rest []string
	for _, lens := range c.Reviews[i].Lenses {
		if lens.Status == report.LensFailed && !blamed[lens.ID] {
			rest = append(rest, lens.ID)
		}
	}
	if len(c.Reviews[i].Lenses) == 0 {
		rest = []string{report.RulesLens}
	}
	return len(rest) == 0 && len(blamed) > 0 || c.readSince(i, "", rest)
}

// unread lists the subject's files that a required lens has not read as they
// are now, and those lenses.
func (c *hearing) unread() (paths, lenses []string) {
	required := c.needed(c.policy.Lenses)
	missing := map[string]bool{}
	for path, now := range c.files {
		for _, lens := range required {
			read := false
			for i, r := range c.Reviews {
				then := c.ledgers[i][path]
				read = read || c.current(r) && then.Digest == now.Digest && readBy(then, lens)
			}
			if !read {
				paths, missing[lens] = append(paths, path), true
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), slices.DeleteFunc(slices.Clone(required), func(id string) bool { return !missing[id] })
}
