package decode

import (
	"bytes"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/linediff"
)

// setHunks replaces a file's hunks. It never leaves them nil, which would mean that the file's text was dropped.
func setHunks(f *diff.File, hunks []diff.Hunk) {
	f.Hunks, f.Size = append([]diff.Hunk{}, hunks...), 0
	for _, h := range hunks {
		f.Size += len(h.Body)
	}
}

func countLines(hunks []diff.Hunk) (added, deleted int) {
	for _, h := range hunks {
		added += strings.Count("\n"+h.Body, "\n+")
		deleted += strings.Count("\n"+h.Body, "\n-")
	}
	return added, deleted
}

// compare returns the hunks between the lines that two views show. A hunk ends where lines are hidden.
func compare(old, now view) []diff.Hunk {
	oldText, oldNumbers := old.shown()
	newText, newNumbers := now.shown()
	var out hunkWriter
	for _, h := range linediff.Hunks(oldText, newText, false) {
		for line := range h.Lines() {
			line.Old, line.New = oldNumbers[max(line.Old, 1)-1], newNumbers[max(line.New, 1)-1]
			out.add(line)
		}
	}
	return out.finish()
}

// shown returns the lines that are not hidden and their numbers, with one more number for the end.
func (v view) shown() (text []byte, numbers []int) {
	var out bytes.Buffer
	for i, line := range v.lines {
		if !v.hidden[i] {
			out.WriteString(line)
			numbers = append(numbers, i+1)
		}
	}
	return out.Bytes(), append(numbers, len(v.lines)+1)
}

// addedAndCut returns those added lines of some hunks that a view does not show whole.
func addedAndCut(hunks []diff.Hunk, now view) []diff.Hunk {
	var out hunkWriter
	for _, h := range hunks {
		for line := range h.Lines() {
			if line.Op == '+' && now.cut[line.New-1] {
				out.add(line)
			}
		}
	}
	return out.finish()
}

// A hunkWriter gathers lines into hunks, and starts another wherever the numbers jump.
type hunkWriter struct {
	hunks []diff.Hunk

	current          diff.Hunk
	body             strings.Builder
	nextOld, nextNew int
	changes          bool
}

func (w *hunkWriter) add(line diff.Line) {
	if w.body.Len() == 0 || line.Old != w.nextOld || line.New != w.nextNew {
		w.finish()
		w.current = diff.Hunk{OldStart: line.Old, NewStart: line.New}
	}
	w.body.WriteByte(line.Op)
	w.body.WriteString(line.Text + "\n")
	w.changes = w.changes || line.Op != ' '
	w.nextOld, w.nextNew = line.Old, line.New
	if line.Op != '+' {
		w.nextOld++
	}
	if line.Op != '-' {
		w.nextNew++
	}
}

// finish ends the current hunk, which is dropped if it is only context, and returns all so far.
func (w *hunkWriter) finish() []diff.Hunk {
	if w.changes {
		w.current.Body = w.body.String()
		w.hunks = append(w.hunks, w.current)
	}
	w.body.Reset()
	w.changes = false
	return w.hunks
}
