package render

import (
	"strings"

	"github.com/lensgate/lensgate/report"
)

// EditLines shows a replacement as a small diff, in inert lines.
func EditLines(replaces, replacement string) (lines []string) {
	before, after := CodeLines(replaces+"\n"), CodeLines(replacement+"\n")
	shorter := min(len(before), len(after))
	head, tail := 0, 0
	for head < shorter && before[head] == after[head] {
		head++
	}
	for head+tail < shorter && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	add := func(marker string, code []string) {
		for _, line := range code {
			lines = append(lines, marker+line)
		}
	}
	add("  ", before[:head])
	add("- ", before[head:len(before)-tail])
	add("+ ", after[head:len(after)-tail])
	add("  ", after[len(after)-tail:])
	return lines
}

// Edit returns a finding's replacement as a small diff, or "" if it has none.
func Edit(f report.Finding) string {
	if f.Replacement == "" {
		return ""
	}
	return strings.Join(EditLines(f.Replaces, f.Replacement), "\n")
}
