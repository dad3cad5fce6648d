package track

import (
	"maps"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/digest"
	"github.com/lensgate/lensgate/report"
)

// The scopes of an anchor that has no lines.
const (
	wholeFile = "file"
	wholeCall = "call" // all the files that a call read
)

// newSighting returns a finding's place in the present code. read is what its call read.
func (t *tracker) newSighting(f report.Finding, read []string) *sighting {
	s := &sighting{File: f.File, Line: f.LineStart, presence: intact}
	row, changed := t.changed[f.File]
	if f.File == "" || !changed && t.text(f.File) == nil {
		t.anchorToCall(s, read)
		return s
	}
	if row.Kind == string(diff.Renamed) {
		s.FormerNames = []string{row.OldPath}
	}
	s.Head = t.Code.Digest(f.File)
	s.Base = t.Code.BaseDigest(f.File)

	x := t.text(f.File)
	a, ok := x.anchor(f.LineStart, max(f.LineEnd-f.LineStart, 0)+1)
	// The fix for removed code is to put it back. At an end of the file that would leave the anchor
	// intact, so such a finding is tied to the whole file.
	isAtAnEnd := a.Above == 0 || a.Below == 0
	if !ok || isAtAnEnd && t.quotesRemoved(f) {
		s.Anchor = report.Anchor{Digest: s.Head, Scope: wholeFile}
		return s
	}
	s.Anchor = a
	s.Before = aroundDigest(x.above(s.Line, a.Above))
	s.After = aroundDigest(x.below(s.Line+a.Lines-1, a.Below))
	s.FileCopies = len(x.findIntact(a))
	s.LineCopies = len(x.inScope(a, x.findOwnLines(a)))
	return s
}

// anchorToCall ties a sighting to the files that its call read, or to all if those are not known.
func (t *tracker) anchorToCall(s *sighting, read []string) {
	if len(read) == 0 {
		read = slices.Collect(maps.Keys(t.changed))
	}
	s.Read = map[string]string{}
	for _, file := range read {
		if t.isReviewable(file) {
			s.Read[file] = t.Code.Digest(file)
		}
	}
	s.Anchor = report.Anchor{Digest: digest.Short(slices.Sorted(maps.Values(s.Read))...), Scope: wholeCall}
}

// quotesRemoved reports whether a finding quotes code that only the base has.
func (t *tracker) quotesRemoved(f report.Finding) bool {
	quote, _, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(f.Evidence, "-")), "\n")
	quote = strings.TrimSpace(quote)
	has := func(x *text) bool {
		return x != nil && slices.ContainsFunc(x.lines, func(line string) bool { return strings.Contains(line, quote) })
	}
	return !has(t.text(f.File)) && has(t.baseText(f.File))
}

// snapshot keeps what is needed to tell, later, which edits have been made since.
func (t *tracker) snapshot(s *sighting) {
	const reach = 200 // lines on either side. All that is further off counts as edited.
	const maxReplaced = 100
	x := t.text(s.File)
	if x != nil {
		s.Pairs = x.pairs(s.Line-reach, s.Line+s.Anchor.Lines+reach)
		replaced := t.baseText(s.File).linesNotIn(x)
		s.Replaced = newChecksums(replaced[:min(len(replaced), maxReplaced)])
	}
	s.versions = versions{t.presentNames(), t.presentVersions()}
	if s.Read != nil {
		return
	}
	s.Head = t.Code.Digest(s.File)
	s.Base = t.Code.BaseDigest(s.File)
	s.Heads = s.Heads.with(s.Head)
	// The base of uncommitted edits has the change's own commits, so a file that they leave alone may be in the change.
	if s.Base != "" && s.Head == s.Base && !t.Uncommitted {
		s.WasOutsideDiff = true
	}
	copies := t.filesByVersion[s.Head]
	if t.isReviewable(s.File) {
		copies--
	}
	s.HadCopy = copies > 0
}

// presentVersions returns the digests of the files that can be reviewed, and fills in t.filesByVersion.
func (t *tracker) presentVersions() checksums {
	if t.filesByVersion == nil {
		t.filesByVersion = map[string]int{}
		for file := range t.changed {
			if t.isReviewable(file) {
				t.filesByVersion[t.Code.Digest(file)]++
			}
		}
		t.present.Versions = newChecksums(slices.Collect(maps.Keys(t.filesByVersion)))
	}
	return t.present.Versions
}

func (t *tracker) presentNames() checksums {
	if t.present.Names == nil {
		t.present.Names = newChecksums(slices.Collect(maps.Keys(t.changed)))
	}
	return t.present.Names
}

// overlaps reports whether a new sighting is at the place of an earlier one.
func (s *sighting) overlaps(now *sighting) bool {
	const slack = 3 // for lines that nothing could verify
	switch {
	case s.File != now.File || (s.Read == nil) != (now.Read == nil):
		return false
	case s.Read != nil:
		return slices.ContainsFunc(slices.Collect(maps.Keys(now.Read)), s.hasRead)
	case s.Anchor.Lines == 0 || now.Anchor.Lines == 0:
		return distance(s.Line, now.Line) <= slack || min(s.Line, now.Line) == 0
	}
	return s.Line < now.Line+now.Anchor.Lines && now.Line < s.Line+s.Anchor.Lines
}

// contains is stricter than overlaps: the new sighting must cover no code beyond the earlier
// one and the lines next to it.
func (s *sighting) contains(now *sighting) bool {
	switch {
	case !s.overlaps(now):
		return false
	case s.Read != nil:
		return !slices.ContainsFunc(slices.Collect(maps.Keys(now.Read)), func(file string) bool { return !s.hasRead(file) })
	case s.Anchor.Lines == 0:
		return now.Anchor.Lines == 0
	case now.Anchor.Lines == 0:
		return false
	}
	return now.Line >= s.Line-neighbourLines && now.Line+now.Anchor.Lines <= s.Line+s.Anchor.Lines+neighbourLines
}

func (s *sighting) hasRead(file string) bool {
	_, read := s.Read[file]
	return read
}
