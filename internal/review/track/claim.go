package track

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/report"
)

// This file decides whether a claim is live, and when a review clears it.

// isLive reports whether a claim counts against the present code.
func (t *tracker) isLive(s *sighting, c *claim) bool {
	if c.Kind == report.FromRule {
		return c.Cleared == nil && (c.repeated || !t.isAbsent(s))
	}
	return !t.isAbsent(s) && !t.isStillCleared(s, c)
}

// isAbsent reports whether a sighting's code is no part of the change: its file is not
// among those changed, and either lacks the code or is as it was before the change. This
// is never stored, since a review of more commits may take the file in.
func (t *tracker) isAbsent(s *sighting) bool {
	if s.Read != nil {
		anyInChange := slices.ContainsFunc(t.Files, func(row report.File) bool { return s.hasRead(row.Path) })
		return s.presence == gone && !anyInChange
	}
	if _, changed := t.changed[s.File]; changed || s.File == "" {
		return false
	}
	if s.presence == gone && !s.lightlyEdited {
		return true
	}
	fileWasChanged := s.Head != s.Base && !s.WasOutsideDiff
	return fileWasChanged && t.Code.Digest(s.File) == s.Base
}

// isStillCleared reports whether a claim was cleared, and what cleared it has not been undone.
func (t *tracker) isStillCleared(s *sighting, c *claim) bool {
	cleared := c.Cleared
	switch {
	case cleared == nil:
		return false
	case c.Kind == report.FromLinter:
		return t.linterStillCleared(s, c)
	case cleared.Fix != nil:
		return !t.isUndone(s, cleared.Fix)
	case s.presence == intact: // The code is back.
		return false
	case cleared.Base != nil && *cleared.Base != t.Code.BaseDigest(s.File):
		return false
	case s.presence == neighboursEdited:
		return cleared.Remains != nil && len(t.text(s.File).findIntact(*cleared.Remains)) > 0
	}
	return true
}

// applyReading lets a reviewer clear its own claims.
func (t *tracker) applyReading(reading Reading, shown map[string]string) {
	for _, r := range t.records {
		for _, s := range r.Sightings {
			for _, c := range s.Claims {
				if c.blocks && c.byModel() && t.owner(c) == reading.Lens {
					t.tryToClear(r, s, c, reading, shown[s.File])
				}
			}
			t.dropMinorClaims(r, s, reading)
		}
	}
}

// tryToClear clears a blocking claim if its lens was shown it and did not repeat it, and either
// its code has changed or the lens says that it is resolved.
func (t *tracker) tryToClear(r *record, s *sighting, c *claim, reading Reading, shown string) {
	read, asked := reading.Asked[r.Finding.ID]
	// With no lens configured there is no model to ask, so a run of the rules counts as asking.
	if c.Name != reading.Lens && reading.Lens == report.RulesLens {
		read = reading.Files
		asked = true
	}
	if !asked || !t.isLive(s, c) {
		return
	}
	judged := t.readEnough(s, c, read)
	if judged || s.presence == intact {
		c.Asked = t.contentID()
	}
	if c.repeated {
		return
	}
	switch {
	case s.presence != intact && judged && t.isFixable(s, c) && !t.needsExplicitResolution(r, s, c):
		c.Cleared = t.clearanceByEdit(s, c)
	case slices.Contains(reading.Resolved, r.Finding.ID):
		f := t.fixSince(s, shown)
		if f != nil {
			c.Cleared = &clearance{Fix: f}
		}
	}
}

// readEnough reports whether a reviewer that read some files has seen all that is left of a
// sighting's code. Synthesis always has, because it is shown that code with the finding.
func (t *tracker) readEnough(s *sighting, c *claim, files []string) bool {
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
		if t.isReviewable(row.Path) && (s.Read == nil || s.hasRead(row.Path)) {
			files = append(files, row.Path)
		}
	}
	return files
}

// needsExplicitResolution reports whether the lens must say `resolved` in order to clear a claim, although its code has changed.
func (t *tracker) needsExplicitResolution(r *record, s *sighting, c *claim) bool {
	linesAreBack := s.presence == neighboursEdited && c.Cleared.linesWereGone()
	// Nobody set out to fix what was waived or refuted, and the edit may have made it real.
	wasReleased := t.latestWaiver(r) != nil || r.wasRefuted()
	codeMostlyRemains := s.presence == neighboursEdited || s.lightlyEdited
	return linesAreBack || wasReleased && codeMostlyRemains || t.gainedOnlyComment(r, s)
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

// isLightlyEdited reports whether lines that are gone were edited, and kept most of a finding's
// quote. A line that the base had in their place is not such an edit.
func (t *tracker) isLightlyEdited(r *record, s *sighting) bool {
	lines := t.editedLines(s)
	if slices.ContainsFunc(lines, s.Replaced.has) {
		return false
	}
	have := word.FindAllString(strings.Join(lines, "\n"), -1)
	quoted := word.FindAllString(r.Finding.Evidence, -1)
	lost := slices.DeleteFunc(slices.Clone(quoted), func(w string) bool { return slices.Contains(have, w) })
	return 2*len(lost) < len(quoted)
}

// gainedOnlyComment reports whether a sighting's line has gained a comment at its end, and nothing else.
func (t *tracker) gainedOnlyComment(r *record, s *sighting) bool {
	quote := strings.TrimSpace(r.Finding.Evidence)
	rest, kept := strings.CutPrefix(strings.Join(t.editedLines(s), "\n"), quote)
	return kept && quote != "" && !strings.Contains(rest, "\n") && isComment(strings.TrimSpace(rest))
}

// clearanceByEdit returns the clearance of a claim whose code was edited, and which its lens no longer makes.
func (t *tracker) clearanceByEdit(s *sighting, c *claim) *clearance {
	cleared := &clearance{}
	if s.presence == neighboursEdited {
		remains := t.presentAnchor(s)
		cleared.Remains = &remains
	}
	if s.Read != nil || s.File == "" || c.Kind == report.FromSynthesis {
		return cleared
	}
	base := t.Code.BaseDigest(s.File)
	diffShowsTheEdit := base == s.Base || base == s.Head || len(t.baseText(s.File).findIntact(s.Anchor)) > 0
	if !diffShowsTheEdit {
		cleared.Base = &base
	}
	return cleared
}

// dropMinorClaims ends the claims that do not block once their lens no longer makes them.
func (t *tracker) dropMinorClaims(r *record, s *sighting, reading Reading) {
	read := slices.Contains(reading.Files, s.File) || reading.Whole && !t.Uncommitted
	s.Claims = slices.DeleteFunc(s.Claims, func(c *claim) bool {
		isOwnMinorClaim := !c.blocks && c.byModel() && t.owner(c) == reading.Lens
		if !read || !isOwnMinorClaim || c.repeated || c.reused {
			return false
		}
		r.Withdrawn = s.presence == intact && !t.isAbsent(s) && !slices.Contains(reading.Resolved, r.Finding.ID)
		return true
	})
}

// settleRuleClaims clears the claims that the built-in rules, having run again, no longer make.
// Where the rules could not look, the claim stays as it was.
func (t *tracker) settleRuleClaims(review Review) {
	read := review.RulesRead
	for _, r := range t.records {
		for _, s := range r.Sightings {
			for _, c := range s.Claims {
				if c.Kind != report.FromRule || c.repeated {
					continue
				}
				looked := read != nil && (read[s.File] || !t.isReviewable(s.File)) && !t.isCommitted(r, s)
				if looked && (!review.IndexFailed || s.presence == gone) {
					c.Cleared = &clearance{}
				}
			}
		}
	}
}

// isCommitted reports whether a sighting's lines are in the base of uncommitted edits, and so in no diff of them.
func (t *tracker) isCommitted(r *record, s *sighting) bool {
	if !t.Uncommitted || r.Finding.OutsideDiff || s.presence == gone {
		return false
	}
	return len(t.baseText(s.File).findOwnLines(s.Anchor)) > 0
}
