package track

import (
	"fmt"
	"slices"
	"strings"
)

// A fix is all the edits that were made between a claim and its lens saying `resolved`. Any of them
// could be the real fix, so the claim is live again if one is taken back, and its lens is asked again.
type fix struct {
	// Broken has the sighting's pairs of lines that were no longer next to each other.
	Broken checksums `json:"broken,omitempty"`
	// Edited has the files that differed from the sighting's.
	Edited map[string]edit `json:"edited,omitempty"`
	// Left has the names of the files that had left the change.
	Left checksums `json:"left,omitempty"`
	// Heads has the versions of the sighting's file on which it was reported, apart from the one that was resolved.
	Heads checksums `json:"heads,omitempty"`
	// InBase is set if the change was the same, and only its base had moved.
	InBase bool `json:"in_base,omitempty"`
}

// An edit is what a fix added to one file.
type edit struct {
	Base string `json:"base,omitempty"` // the digest of the file's base
	// Lines has the new lines, and Tokens how often each of their tokens was in the file. A
	// line that has only been added to since has kept its tokens.
	Lines  checksums `json:"lines,omitempty"`
	Tokens checksums `json:"tokens,omitempty"`
	// Only is set in place of Lines and Tokens after a large edit. It is the digest that the file must keep.
	Only string `json:"only,omitempty"`
}

// fixSince returns the edits since a sighting, or nil if this is content that it was reported on.
func (t *tracker) fixSince(s *sighting, shown string) *fix {
	f := &fix{InBase: slices.ContainsFunc(s.Seen, t.sameContent), Edited: map[string]edit{}}
	// After a rebase alone, a lens has grounds to change its mind only if it is shown other code.
	treeChanged := t.State != "" && !slices.ContainsFunc(s.Seen, t.sameTree)
	shownOtherCode := shown != "" && shown != s.Shown
	if f.InBase && (!treeChanged || !shownOtherCode) {
		return nil
	}
	f.Broken = s.Pairs.without(t.text(s.File).allPairs())
	f.Heads = s.Heads.without(newChecksums([]string{t.Code.Digest(s.File)}))
	if !t.Uncommitted {
		f.Left = s.Names.without(t.presentNames())
	}
	for file := range t.changed {
		if !t.isReviewable(file) {
			continue
		}
		now := t.Code.Digest(file)
		if now != t.Code.BaseDigest(file) && !s.Versions.has(now) {
			f.Edited[file] = t.editOf(s, file)
		}
	}
	return f
}

// editOf returns what has been added to a file: since the sighting if it is the sighting's
// file, and otherwise since the base.
func (t *tracker) editOf(s *sighting, file string) edit {
	const maxLines = 200
	e := edit{Base: t.Code.BaseDigest(file)}
	x := t.text(file)
	added := x.linesNotIn(t.baseText(file))
	if file == s.File && s.Pairs != nil {
		added = x.linesOutside(s.Pairs)
	}
	if len(added) > maxLines {
		e.Only = t.Code.Digest(file)
		return e
	}
	counts := x.tokenCounts()
	var tokens []string
	for _, found := range token.FindAllString(strings.Join(added, "\n"), -1) {
		tokens = append(tokens, nthToken(found, counts[found]))
	}
	e.Lines = newChecksums(added)
	e.Tokens = newChecksums(tokens)
	return e
}

// nthToken names the nth occurrence of a token, so that a set can record how often the token occurs.
func nthToken(token string, n int) string { return fmt.Sprint(n, " ", token) }

// isUndone reports whether any edit of a fix has been taken back.
func (t *tracker) isUndone(s *sighting, f *fix) bool {
	same := t.sameContent
	if f.InBase {
		same = t.sameTree
	}
	if slices.ContainsFunc(s.Seen, same) {
		return true
	}
	linesRejoined := f.Broken.shared(t.text(s.File).allPairs()) > 0
	fileReturned := f.Left.shared(t.presentNames()) > 0
	versionReturned := f.Heads.has(t.Code.Digest(s.File))
	if linesRejoined || fileReturned || versionReturned {
		return true
	}
	for file, e := range f.Edited {
		if slices.Contains(s.FormerNames, file) {
			file = s.File
		}
		now := t.Code.Digest(file)
		isAsBefore := now == e.Base || s.Versions.has(now)
		largeEditChanged := e.Only != "" && now != e.Only
		if isAsBefore || largeEditChanged || e.lostFrom(t.text(file)) {
			return true
		}
	}
	return false
}

// lostFrom reports whether a file has lost some of an edit's code.
func (e edit) lostFrom(x *text) bool {
	if e.Lines.without(newChecksums(x.code())).len() == 0 {
		return false
	}
	var tokens []string
	for found, count := range x.tokenCounts() {
		for n := 1; n <= count; n++ {
			tokens = append(tokens, nthToken(found, n))
		}
	}
	return e.Tokens.without(newChecksums(tokens)).len() > 0
}
