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

// absent reports whether a sighting's code is no part of the change: its file is not
// among those changed, and either lacks the code or is as it was before the change. This
// is never stored, since a review of more commits may take the file in.
func (t *tracker) absent(s *sighting) bool {
	if s.Read != nil {
		return s.presence == gone && !slices.ContainsFunc(t.Files, func(row report.File) bool { return s.hasRead(row.Path) })
	}
	if _, changed := t.changed[s.File]; changed || s.File == "" {
		return false
	}
	return s.presence == gone && !s.retouched || s.Head != s.Base && t.Code.Digest(s.File) == s.Base
}

func (t *tracker) stillCleared(s *sighting, c *claim) bool {
	switch cleared := c.Cleared; {
	case cleared == nil:
		return false
	case c.Kind == report.FromLinter:
		return t.linterStillCleared(s, c)
	case cleared.Fix != nil:
		return !t.undone(s, cleared.Fix)
	case s.presence == intact, cleared.Base != nil && *cleared.Base != t.Code.BaseDigest(s.File):
		return false
	case s.presence == disturbed:
		return cleared.Remains != nil && len(t.text(s.File).intact(*cleared.Remains)) > 0
	}
	return true
}

// applyReading lets a reviewer clear its own claims.
func (t *tracker) applyReading(reading Reading, shown map[string]string) {
	for _, r := range t.records {
		for _, s := range r.Sightings {
			for _, c := range s.Claims {
				if c.blocks && c.byModel() && t.owner(c) == reading.Lens {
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
	linesAreBack := s.presence == disturbed && c.Cleared.linesWereGone()
	// Nobody set out to fix what was waived or refuted, and the edit may have made it real.
	wasReleased := t.waiver(r) != nil || r.Check != nil && r.Check.Result == report.Refuted
	return linesAreBack || wasReleased && (s.presence == disturbed || s.retouched) || t.onlyCommented(r, s)
}

// editedLines returns what stands in the place of a sighting's lines, if they are gone.
func (t *tracker) editedLines(s *sighting) []string {
	x := t.text(s.File)
	if x == nil || s.presence != gone || s.Anchor.Lines == 0 {
		return nil
	}
	return x.span(s.Line, s.Line+s.Anchor.Lines-1)
}

var word = regexp.MustCompile(`[\pL\pN_]+`)

// isRetouched reports whether lines that are gone were edited, and kept most of a finding's
// quote. A line that the base had in their place is not such an edit.
func (t *tracker) isRetouched(r *record, s *sighting) bool {
	lines := t.editedLines(s)
	if slices.ContainsFunc(lines, s.Replaced.has) {
		return false
	}
	have := word.FindAllString(strings.Join(lines, "\n"), -1)
	quoted := word.FindAllString(r.Finding.Evidence, -1)
	lost := slices.DeleteFunc(slices.Clone(quoted), func(w string) bool { return slices.Contains(have, w) })
	return 2*len(lost) < len(quoted)
}

// onlyCommented reports whether a sighting's line has gained a comment at its end, and nothing else.
func (t *tracker) onlyCommented(r *record, s *sighting) bool {
	quote := strings.TrimSpace(r.Finding.Evidence)
	rest, kept := strings.CutPrefix(strings.Join(t.editedLines(s), "\n"), quote)
	return kept && quote != "" && !strings.Contains(rest, "\n") && isComment(strings.TrimSpace(rest))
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

// dropMinorClaims ends the claims that do not block once their lens no longer makes them.
func (t *tracker) dropMinorClaims(r *record, s *sighting, reading Reading) {
	read := slices.Contains(reading.Files, s.File) || reading.Whole && !t.Uncommitted
	s.Claims = slices.DeleteFunc(s.Claims, func(c *claim) bool {
		if !read || c.blocks || !c.byModel() || t.owner(c) != reading.Lens || c.repeated || c.reused {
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
