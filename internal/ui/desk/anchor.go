package desk

import (
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/review/digest"
)

// A landmark is how a draft's lines are found in another version of their file: by their text,
// with that of some lines around them.
type landmark struct {
	// Above and Below count the lines around them.
	Above  int    `json:"above"`
	Below  int    `json:"below"`
	Digest string `json:"digest"`
	// Places counts the places where the file had that text, and Place is the index of this one among them.
	Place  int `json:"place"`
	Places int `json:"places"`
}

// landmarksOf returns the landmarks of some lines, the surest first.
func landmarksOf(lines []string, span forge.Span) (marks []landmark) {
	const around = 3
	above, below := min(around, span.First-1), min(around, len(lines)-span.Last)
	standsAlone := slices.ContainsFunc(lines[span.First-1:span.Last], isDistinctive)
	for i, m := range []landmark{{Above: above, Below: below}, {Below: below}, {Above: above}, {}} {
		m.Digest = digest.Short(lines[span.First-1-m.Above : span.Last+m.Below]...)
		found := m.findAll(lines, span.Last-span.First+1)
		m.Place, m.Places = slices.Index(found, span.First), len(found)
		// The widest landmark is always kept. A narrower one must be unique, and more than a lone brace.
		isReliable := m.Places == 1 && (standsAlone || m.Above+m.Below > 0)
		if i == 0 || isReliable {
			marks = append(marks, m)
		}
	}
	return marks
}

// isDistinctive is false for a line such as a lone brace, which says nothing without those around it.
func isDistinctive(line string) bool { return strings.Trim(line, " \t{}()[];,") != "" }

// findAll returns the first line of each run of some length that has the landmark around it.
func (m landmark) findAll(lines []string, length int) (firsts []int) {
	size := m.Above + length + m.Below
	for i := 0; i+size <= len(lines); i++ {
		if digest.Short(lines[i:i+size]...) == m.Digest {
			firsts = append(firsts, i+m.Above+1)
		}
	}
	return firsts
}

// follow finds a draft's lines in another version of its file. It does not guess: they are
// not found if they were edited, or if a copy of them has come or gone.
func (draft Draft) follow(lines []string) (forge.Span, bool) {
	span := draft.Span()
	for _, m := range draft.Landmarks {
		found := m.findAll(lines, span.Last-span.First+1)
		if len(found) == m.Places && m.Place >= 0 && m.Place < len(found) {
			return forge.Span{First: found[m.Place], Last: found[m.Place] + span.Last - span.First}, true
		}
		if len(found) > 0 {
			break
		}
	}
	return forge.Span{}, false
}

// Locate returns where a draft's lines are in the snapshot, if it still has them.
func (s *Snapshot) Locate(draft Draft) (forge.Span, bool) {
	f := s.File(draft.File)
	if f == nil || draft.Line == 0 {
		return forge.Span{}, false
	}
	if draft.Blob == blobOn(f, draft.Old) {
		return draft.Span(), true
	}
	lines, _ := s.lines(draft.File, draft.Old) // Lines that cannot be read are not found.
	return draft.follow(lines)
}
