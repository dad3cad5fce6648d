package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
)

// mergedHunks returns the file's hunks with the chosen lines around them. Hunks that then touch become one.
// lines has the text of the head.
func (w *widening) mergedHunks(lines []string) (merged []diff.Hunk) {
	for i := 0; i < len(w.hunks); {
		h := w.file.Hunks[i]
		first := h.NewStart
		for first > 1 && w.shown[first-1] {
			first--
		}
		var body strings.Builder
		next := first
		for {
			if i < len(w.hunks) && w.hunks[i].first == next {
				body.WriteString(w.file.Hunks[i].Body)
				next = w.hunks[i].last + 1
				i++
				continue
			}
			if !w.shown[next] {
				break
			}
			body.WriteString(" " + lines[next-1] + "\n")
			next++
		}
		merged = append(merged, diff.Hunk{
			OldStart: h.OldStart - (h.NewStart - first), NewStart: first, Body: body.String(),
			Section: w.section(span{first, next - 1}, h),
		})
	}
	return merged
}

// section returns the heading of a merged hunk that starts with h. It says so if the hunk
// has only a part of a function, and it keeps git's guess unless the function's own start is shown.
func (w *widening) section(s span, h diff.Hunk) string {
	start, _ := slices.BinarySearchFunc(w.blocks, s.first, func(b span, line int) int { return cmp.Compare(b.last, line) })
	section := h.Section
	showsFunctionStart := s.first < h.NewStart && start < len(w.blocks) && w.blocks[start].first >= s.first
	if s.first == 1 || showsFunctionStart {
		section = ""
	}
	var cut []string
	for _, b := range w.blocks[start:] {
		if b.first > s.last {
			break
		}
		if b.first < s.first || b.last > s.last {
			cut = append(cut, fmt.Sprintf("%d-%d", b.first, b.last))
		}
	}
	if len(cut) == 0 {
		return section
	}
	return strings.TrimSpace("[part of lines " + strings.Join(cut, ", ") + "] " + section)
}
