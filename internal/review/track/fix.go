package track

import (
	"fmt"
	"slices"
	"strings"
)

// A fix is the edits among which a resolved claim's remedy lies. Which of them it is, is
// not known, so the claim is live again if any is taken back, and its lens is asked again.
type fix struct {
	// Broken has the sighting's pairs of lines that were no longer next to each other.
	Broken sums `json:"broken,omitempty"`
	// Edited has the files that differed from the sighting's.
	Edited map[string]edit `json:"edited,omitempty"`
	// Left has the names of the files that had left the change.
	Left sums `json:"left,omitempty"`
	// InBase is set if the change was the same, and only its base had moved.
	InBase bool `json:"in_base,omitempty"`
}

// An edit is what a fix added to one file.
type edit struct {
	Base string `json:"base,omitempty"` // the digest of the file's base
	// Lines has the new lines, and Tokens how often each of their tokens was in the file. A
	// line that has only been added to since has kept its tokens.
	Lines  sums `json:"lines,omitempty"`
	Tokens sums `json:"tokens,omitempty"`
	// Only stands in for those after a large edit: the digest that the file must keep.
	Only string `json:"only,omitempty"`
}

// fixSince returns the edits since a sighting, or nil if this is content that it was reported on.
func (t *tracker) fixSince(s *sighting, shown string) *fix {
	f := &fix{InBase: slices.ContainsFunc(s.Seen, t.sameContent), Edited: map[string]edit{}}
	// After a rebase alone, a lens has news only if it is shown other code.
	if f.InBase && (slices.ContainsFunc(s.Seen, t.sameTree) || t.State == "" || shown == "" || shown == s.Shown) {
		return nil
	}
	f.Broken = s.Pairs.without(t.text(s.File).allPairs())
	if !t.Uncommitted {
		f.Left = s.Names.without(t.presentNames())
	}
	for file := range t.changed {
		if !t.readable(file) {
			continue
		}
		if now := t.Code.Digest(file); now != t.Code.BaseDigest(file) && !s.Versions.has(now) {
			f.Edited[file] = t.editOf(s, file)
		}
	}
	return f
}

func (t *tracker) editOf(s *sighting, file string) edit {
	const mostLines = 200
	e, x := edit{Base: t.Code.BaseDigest(file)}, t.text(file)
	added := x.linesNotIn(t.baseText(file))
	if file == s.File && s.Pairs != nil {
		added = x.linesOutside(s.Pairs)
	}
	if len(added) > mostLines {
		e.Only = t.Code.Digest(file)
		return e
	}
	counts := x.tokenCounts()
	var tokens []string
	for _, found := range token.FindAllString(strings.Join(added, "\n"), -1) {
		tokens = append(tokens, nth(found, counts[found]))
	}
	e.Lines, e.Tokens = newSums(added), newSums(tokens)
	return e
}

func nth(token string, n int) string { return fmt.Sprint(n, " ", token) }

// undone reports whether any edit of a fix has been taken back.
func (t *tracker) undone(s *sighting, f *fix) bool {
	same := t.sameContent
	if f.InBase {
		same = t.sameTree
	}
	if slices.ContainsFunc(s.Seen, same) || f.Broken.shared(t.text(s.File).allPairs()) > 0 || f.Left.shared(t.presentNames()) > 0 {
		return true
	}
	for file, e := range f.Edited {
		if slices.Contains(s.FormerNames, file) {
			file = s.File
		}
		now := t.Code.Digest(file)
		isAsBefore := now == e.Base || s.Versions.has(now)
		if isAsBefore || e.Only != "" && now != e.Only || e.lostFrom(t.text(file)) {
			return true
		}
	}
	return false
}

// lostFrom reports whether a file has lost some of an edit's code.
func (e edit) lostFrom(x *text) bool {
	if e.Lines.without(newSums(x.code())).len() == 0 {
		return false
	}
	var tokens []string
	for found, count := range x.tokenCounts() {
		for n := 1; n <= count; n++ {
			tokens = append(tokens, nth(found, n))
		}
	}
	return e.Tokens.without(newSums(tokens)).len() > 0
}
