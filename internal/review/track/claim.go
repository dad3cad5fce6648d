package track

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/report"
)

// live reports whether a claim stands on the present code.
func (t *tracker) live(s *sighting, c *claim) bool {
	if c.Kind == report.FromRule {
		return c.Cleared == nil && (c.repeated || !t.absent(s))
	}
	return !t.absent(s) && !t.stillCleared(s, c)
}

// absent reports whether a sighting's code is no part of the change: no lens would read
// its file, and that lacks the code or is as it was before the change. This is never
// stored, since a review of more commits may take the file in.
func (t *tracker) absent(s *sighting) bool {
	if s.Read != nil {
		return s.presence == gone && !slices.ContainsFunc(t.Files, func(row report.File) bool { return s.hasRead(row.Path) })
	}
	if s.File == "" || t.readable(s.File) {
		return false
	}
	return s.presence == gone || s.Head != s.Base && t.Code.Digest(s.File) == s.Base
}

func (t *tracker) stillCleared(s *sighting, c *claim) bool {
	switch cleared := c.Cleared; {
	case cleared == nil:
		return false
	case cleared.Fix != nil:
		return !t.undone(s, cleared.Fix)
	case s.presence == intact, cleared.Base != nil && *cleared.Base != t.Code.BaseDigest(s.File):
		return false
	case s.presence == disturbed:
		return cleared.Remains != nil && len(t.text(s.File).intact(*cleared.Remains)) > 0
	}
	return true
}

// undone reports whether any edit of a fix has been taken back. Which of them was the
// remedy is not known, so the lens is then asked again.
func (t *tracker) undone(s *sighting, f *fix) bool {
	same := t.sameContent
	if f.InBase {
		same = t.sameTree
	}
	if slices.ContainsFunc(s.Seen, same) || f.Broken.shared(t.text(s.File).allPairs()) > 0 {
		return true
	}
	for file, base := range f.Edited {
		now := t.Code.Digest(file)
		if now == base || s.Versions.has(versionKey(now)) {
			return true
		}
	}
	return false
}

// applyReading lets a reviewer clear its own claims.
func (t *tracker) applyReading(reading Reading, shown map[string]string) {
	for _, r := range t.records {
		for _, s := range r.Sightings {
			for _, c := range s.Claims {
				if c.Severity.Blocks() && c.Kind != report.FromRule && t.owner(c) == reading.Lens {
					t.clear(r, s, c, reading, shown[s.File])
				}
			}
			t.dropMinorClaims(r, s, reading)
		}
	}
}

// clear clears a blocking claim if the reading gives grounds for that.
func (t *tracker) clear(r *record, s *sighting, c *claim, reading Reading, shown string) {
	read, asked := reading.Asked[r.Finding.ID]
	if c.Name != reading.Lens && reading.Lens == report.RulesLens { // there is no model to ask
		read, asked = reading.Files, true
	}
	if !asked || !t.live(s, c) {
		return
	}
	judged := t.hasRead(s, c, read)
	if judged || s.presence == intact {
		c.Asked = t.contentID()
	}
	switch {
	case c.repeated:
	case s.presence != intact && judged && t.fixable(s, c) && !t.needsAWord(r, s, c):
		c.Cleared = t.codeChanged(s, c)
	case slices.Contains(reading.Resolved, r.Finding.ID):
		if f := t.fixSince(s, shown); f != nil {
			c.Cleared = &clearance{Fix: f}
		}
	}
}

// hasRead reports whether some files take in all that is left of a sighting's code.
// Synthesis is shown that code with the finding.
func (t *tracker) hasRead(s *sighting, c *claim, files []string) bool {
	if c.Kind == report.FromSynthesis {
		return true
	}
	return !slices.ContainsFunc(t.filesOf(s), func(file string) bool { return !slices.Contains(files, file) })
}

// filesOf returns the files that a lens must read in order to judge a sighting.
func (t *tracker) filesOf(s *sighting) (files []string) {
	if s.Read == nil && s.File != "" {
		return []string{s.File}
	}
	for _, row := range t.Files {
		if t.readable(row.Path) && (s.Read == nil || s.hasRead(row.Path)) {
			files = append(files, row.Path)
		}
	}
	return files
}

// needsAWord reports whether silence is too little to clear a claim, although its code has changed.
func (t *tracker) needsAWord(r *record, s *sighting, c *claim) bool {
	linesAreBack := s.presence == disturbed && c.Cleared != nil && c.Cleared.Fix == nil && c.Cleared.Remains == nil
	// A person accepted a waived finding as it was, and did not set out to fix it.
	waivedAndKept := t.waiver(r) != nil && (s.presence == disturbed || t.onlyAddedTo(r, s))
	return linesAreBack || waivedAndKept
}

var token = regexp.MustCompile(`[\pL\pN_]+|\S`)

// onlyAddedTo reports whether the lines at a sighting's place still have all of its quote.
func (t *tracker) onlyAddedTo(r *record, s *sighting) bool {
	x := t.text(s.File)
	if x == nil || s.Anchor.Lines == 0 {
		return false
	}
	missing := token.FindAllString(r.Finding.Evidence, -1)
	if len(missing) == 0 {
		return false
	}
	for _, have := range token.FindAllString(strings.Join(x.span(s.Line, s.Line+s.Anchor.Lines-1), "\n"), -1) {
		if len(missing) > 0 && have == missing[0] {
			missing = missing[1:]
		}
	}
	return len(missing) == 0
}

func (t *tracker) codeChanged(s *sighting, c *claim) *clearance {
	cleared := &clearance{}
	if s.presence == disturbed {
		remains := t.presentAnchor(s)
		cleared.Remains = &remains
	}
	if s.Read != nil || s.File == "" || c.Kind == report.FromSynthesis {
		return cleared
	}
	base := t.Code.BaseDigest(s.File)
	diffShowsTheEdit := base == s.Base || base == s.Head || len(t.baseText(s.File).intact(s.Anchor)) > 0
	if !diffShowsTheEdit {
		cleared.Base = &base
	}
	return cleared
}

// fixSince returns the edits since a sighting, or nil if this is content that it was reported on.
func (t *tracker) fixSince(s *sighting, shown string) *fix {
	f := &fix{InBase: slices.ContainsFunc(s.Seen, t.sameContent), Edited: map[string]string{}}
	if f.InBase && (slices.ContainsFunc(s.Seen, t.sameTree) || t.State == "" || shown == "" || shown == s.Shown) {
		return nil
	}
	f.Broken = s.Pairs.without(t.text(s.File).allPairs())
	for file := range t.changed {
		if !t.readable(file) {
			continue
		}
		now, base := t.Code.Digest(file), t.Code.BaseDigest(file)
		if now != base && !s.Versions.has(versionKey(now)) {
			f.Edited[file] = base
		}
	}
	return f
}

// dropMinorClaims ends the claims that do not block once their lens no longer makes them.
func (t *tracker) dropMinorClaims(r *record, s *sighting, reading Reading) {
	read := slices.Contains(reading.Files, s.File) || reading.Whole && !t.Uncommitted
	s.Claims = slices.DeleteFunc(s.Claims, func(c *claim) bool {
		if !read || c.Severity.Blocks() || c.Kind == report.FromRule || t.owner(c) != reading.Lens || c.repeated || c.reused {
			return false
		}
		r.Withdrawn = s.presence == intact && !t.absent(s) && !slices.Contains(reading.Resolved, r.Finding.ID)
		return true
	})
}

// settleRuleClaims sets each rule's claim by whether the rule has just made it. Where the
// rules could not look, the claim stays as it was.
func (t *tracker) settleRuleClaims(review Review) {
	read := review.RulesRead
	for _, r := range t.records {
		for _, s := range r.Sightings {
			for _, c := range s.Claims {
				if c.Kind != report.FromRule || c.repeated {
					continue
				}
				looked := read != nil && (read[s.File] || !t.readable(s.File)) && !t.isCommitted(r, s)
				if looked && (!review.IndexFailed || s.presence == gone) {
					c.Cleared = &clearance{}
				}
			}
		}
	}
}

// isCommitted reports whether a sighting's lines are in the base of uncommitted edits, and so in no diff of them.
func (t *tracker) isCommitted(r *record, s *sighting) bool {
	return t.Uncommitted && !r.Finding.OutsideDiff && s.presence != gone && len(t.baseText(s.File).ownLines(s.Anchor)) > 0
}
