package track

import (
	"path"
	"slices"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/report"
)

// This file follows a sighting's code when its file is renamed, or its lines move to another file.

// mayContain reports whether a changed file is worth searching for a sighting's code. A
// skipped file is searched only if it has the same name, in another folder.
func (t *tracker) mayContain(row report.File, s *sighting) bool {
	return row.Path != s.File && (t.isReviewable(row.Path) || path.Base(row.Path) == path.Base(s.File))
}

// followRename gives a sighting whose file does not exist the name that it has now, if any.
func (t *tracker) followRename(s *sighting) {
	names := append(slices.Clone(s.FormerNames), s.File)
	rename := func(to string) {
		s.FormerNames = slices.DeleteFunc(names, func(name string) bool { return name == to })
		s.File = to
	}
	// Git knows of a rename only if the base has the file. Otherwise it is a new name with like text.
	candidates := slices.Clone(s.FormerNames)
	// A review from a later base may have known one of this base's files by another name.
	wasInOtherBase := s.Base != "" && t.baseText(s.File) == nil
	for _, row := range t.Files {
		if row.Kind == string(diff.Renamed) && slices.Contains(names, row.OldPath) {
			rename(row.Path)
			return
		}
		if !t.mayContain(row, s) || s.Names.has(row.Path) {
			continue
		}
		isNew := row.Kind == string(diff.Added) || row.Kind == string(diff.Renamed)
		if isNew || wasInOtherBase || t.Code.Digest(row.Path) == s.Head {
			candidates = append(candidates, row.Path)
		}
	}
	// Failing an exact match, take the most similar file that has over a third of the pairs of lines.
	best := ""
	mostShared := s.Pairs.len() / 3
	for _, file := range candidates {
		x := t.text(file)
		if x == nil {
			continue
		}
		if t.Code.Digest(file) == s.Head || len(x.inScope(s.Anchor, x.findIntact(s.Anchor))) > 0 {
			rename(file)
			return
		}
		shared := s.Pairs.shared(x.allPairs())
		if shared > mostShared {
			best = file
			mostShared = shared
		}
	}
	if best != "" {
		rename(best)
	}
}

// followMoves looks in the other changed files for each uncleared blocker whose lines are
// gone from its own, and gives it a sighting there. A waiver does not follow.
func (t *tracker) followMoves(r *record) {
	for _, s := range r.Sightings {
		if s.presence != gone || s.Read != nil || len(s.uncleared()) == 0 {
			continue
		}
		for _, row := range t.Files {
			there := t.sightingAfterMove(r, s, row)
			if there != nil {
				r.Sightings = append(r.Sightings, there)
			}
		}
	}
}

// uncleared returns the blocking claims that have never been cleared, apart from the rules'.
func (s *sighting) uncleared() []*claim {
	return slices.DeleteFunc(slices.Clone(s.Claims), func(c *claim) bool {
		return !c.blocks || c.Cleared != nil || c.Kind == report.FromRule
	})
}

// sightingAfterMove returns a sighting of the same code in a file to which it is new, or nil.
func (t *tracker) sightingAfterMove(r *record, s *sighting, row report.File) *sighting {
	file := row.Path
	if row.Added == 0 || !t.mayContain(row, s) || s.wasInChange(file, t.Code.Digest(file)) {
		return nil
	}
	place := t.placeOfMovedLines
	if s.Anchor.Lines == 0 {
		place = t.placeOfMovedFile
	}
	there := place(s, file)
	if there == nil || t.isSighted(r, file, s.Anchor) {
		return nil
	}
	there.Seen = slices.Clone(s.Seen)
	for _, c := range s.uncleared() {
		there.Claims = append(there.Claims, &claim{Origin: c.Origin, Linted: c.Linted, blocks: t.blocks(file, c.Severity)})
	}
	return there
}

// placeOfMovedFile is for a sighting that is tied to its whole file. It returns nil unless another file has that text.
func (t *tracker) placeOfMovedFile(s *sighting, file string) *sighting {
	if s.Anchor.Scope != wholeFile || s.Anchor.Digest != t.Code.Digest(file) {
		return nil
	}
	there := &sighting{File: file, Line: s.Line, Anchor: s.Anchor, presence: intact}
	t.snapshot(there)
	return there
}

// placeOfMovedLines returns the place of a sighting's lines in another file, or nil.
// If their whole block came along, the code is as it was. If not, it has changed, and
// the lens must read it there.
func (t *tracker) placeOfMovedLines(s *sighting, file string) *sighting {
	const shortest = 8 // bytes. Shorter lines are found in any file.
	x := t.text(file)
	starts := x.findOwnLines(s.Anchor)
	if len(starts) == 0 || len(starts) <= len(t.baseText(file).findOwnLines(s.Anchor)) {
		return nil
	}

	var there *sighting
	whole := x.inScope(s.Anchor, x.findIntact(s.Anchor))
	switch {
	case len(whole) > 0:
		there = t.newSighting(report.Finding{File: file, LineStart: whole[0], LineEnd: whole[0] + s.Anchor.Lines - 1}, nil)
		t.snapshot(there)
	case t.isReviewable(file) && x.size(starts[0], s.Anchor.Lines) >= shortest:
		base := t.Code.BaseDigest(file)
		there = &sighting{File: file, Line: starts[0], Anchor: s.Anchor, Head: base, Base: base}
		there.presence, there.Line = t.find(there, file)
	}
	return there
}

// wasInChange reports whether a version of another file was in the change when a sighting was made.
// The text of the sighting's own file has moved there, unless that file may have had it all along.
func (s *sighting) wasInChange(file, version string) bool {
	mayHaveBeenACopy := s.HadCopy && s.Names.has(file)
	return s.Versions.has(version) && (version != s.Head || mayHaveBeenACopy)
}

// isSighted reports whether a record has a sighting in a file, or any has a blocker on the same lines there.
func (t *tracker) isSighted(r *record, file string, a report.Anchor) bool {
	return slices.ContainsFunc(t.records, func(other *record) bool {
		return slices.ContainsFunc(other.Sightings, func(s *sighting) bool {
			return s.File == file && (other == r || s.Anchor.Digest == a.Digest && s.blocks())
		})
	})
}
