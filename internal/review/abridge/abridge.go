// Package abridge shortens large deletions for a lens. What matters in one is that the
// text is gone, and what still needs it. A lens can look up the rest.
package abridge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/index/language"
)

const (
	// These are the most bytes of one deletion that are shown whole.
	longestData, longestCode = 16 << 10, 128 << 10
	// shownBytes is how much is shown of a longer one.
	shownBytes = 1 << 10
	// keptBytes is how much of a deleted file stays in memory. It is over both limits.
	keptBytes = 256 << 10
)

func longestWhole(file string) int {
	if slices.Contains([]string{"", "JSON", "XML", "Markdown"}, language.Of(file)) {
		return longestData
	}
	return longestCode
}

// Trim drops the far end of a deleted file's text, which no lens will be shown, so that
// it does not count towards the size of the change.
func Trim(f *diff.File) {
	if f.Kind != diff.Deleted || len(f.Hunks) != 1 || len(f.Hunks[0].Body) <= keptBytes {
		return
	}
	h := f.Hunks[0]
	h.Body = strings.Clone(strings.TrimSuffix(h.Body[:keptBytes], "\n")) + "\n"
	f.Hunks, f.Size = []diff.Hunk{h}, len(h.Body)
}

// File returns a file as a lens is shown it, with a note of what that lacks. f is not altered.
func File(f *diff.File) *diff.File {
	longest := longestWhole(f.Path)
	if f.Size <= longest {
		return f
	}
	short := *f
	short.Hunks = nil
	for _, h := range f.Hunks {
		short.Hunks = append(short.Hunks, shortenHunk(h, longest)...)
	}
	if slices.Equal(short.Hunks, f.Hunks) {
		return f
	}
	lines, size := 0, 0
	for _, h := range short.Hunks {
		for line := range h.Lines() {
			if line.Op == '-' {
				lines++
				size += len(line.Text) + 1
			}
		}
	}
	note := fmt.Sprintf("a large deletion: a lens is shown %d bytes, from %d of the %d removed lines", size, lines, f.Deleted)
	short.Note = strings.TrimPrefix(f.Note+"; "+note, "; ")
	return &short
}

// shortenHunk cuts each long run of removed lines, and goes on in a new hunk. A run that much
// new text replaces stays whole, since the two must be compared.
func shortenHunk(h diff.Hunk, longest int) (hunks []diff.Hunk) {
	if len(h.Body) <= longest {
		return []diff.Hunk{h}
	}
	body := h.Body
	start := 0 // of h, in body
	for at := 0; at < len(body); {
		removed := runLength(body[at:], '-')
		added := runLength(body[at+removed:], '+')
		if removed > longest && added < removed/10 {
			next := hunkAfter(h, body[start:at+removed])
			h.Body = body[start:at] + firstLines(body[at:at+removed])
			hunks = append(hunks, h)
			h, start = next, at+removed
		}
		at += max(removed+added, strings.IndexByte(body[at:], '\n')+1)
	}
	h.Body = body[start:]
	if h.Body != "" {
		hunks = append(hunks, h)
	}
	return hunks
}

// runLength counts the bytes of the lines at the start of a body that have a marker.
func runLength(body string, marker byte) (n int) {
	for line := range strings.Lines(body) {
		if line[0] != marker {
			break
		}
		n += len(line)
	}
	return n
}

// hunkAfter returns an empty hunk that starts after first, which is the start of h's body.
func hunkAfter(h diff.Hunk, first string) diff.Hunk {
	count := func(marker string) int { return strings.Count("\n"+first, "\n"+marker) }
	return diff.Hunk{
		OldStart: h.OldStart + count(" ") + count("-"), NewStart: h.NewStart + count(" ") + count("+"),
		Section: "[after removed lines that are not shown]", Revision: h.Revision,
	}
}

// firstLines returns the first lines of a run. It cuts a long line only at a comma, since
// half of a secret would not be masked.
func firstLines(run string) string {
	run = run[:shownBytes]
	if end := strings.LastIndexByte(run, '\n'); end >= 0 {
		return run[:end+1]
	}
	return run[:max(strings.LastIndexByte(run, ','), 0)+1] + "…\n"
}
