package page

import (
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/index/order"
	"github.com/lensgate/lensgate/report"
)

// links gives a page that has no script its links to highlighted lines. Each link leads to an
// anchor just before its first row, and a rule of the style sheet marks its rows while it is the target.
type links struct {
	passages map[string][]order.Passage  // those on the page, by file
	wanted   map[string][]report.Snippet // the lines that links lead to, by file
	ids      map[report.Snippet]string
}

func newLinks(steps []order.Step) *links {
	l := &links{passages: map[string][]order.Passage{}, wanted: map[string][]report.Snippet{}, ids: map[report.Snippet]string{}}
	for _, step := range steps {
		for _, p := range step.Passages {
			l.passages[p.File] = append(l.passages[p.File], p)
		}
	}
	return l
}

// toLines returns the address of some lines, or "" if the page shows none of them.
func (l *links) toLines(file string, first, last int) string {
	lines := report.Snippet{File: file, LineStart: first, LineEnd: max(first, last)}
	shown := slices.ContainsFunc(l.passages[file], func(p order.Passage) bool {
		return first > 0 && p.LineStart <= lines.LineEnd && lines.LineStart <= p.LineEnd
	})
	if !shown {
		return ""
	}
	return l.address(lines)
}

// toFile returns the address of a file's first hunk, or "" if the page lacks it.
func (l *links) toFile(file string) string {
	if l.passages[file] == nil {
		return ""
	}
	return l.address(report.Snippet{File: file})
}

func (l *links) address(lines report.Snippet) string {
	if l.ids[lines] == "" {
		l.ids[lines] = fmt.Sprint("at-", len(l.ids)+1)
		l.wanted[lines.File] = append(l.wanted[lines.File], lines)
	}
	return "#" + l.ids[lines]
}

// mark puts the anchors and classes on the rows, and returns the rules that highlight them.
func (l *links) mark(steps []Step) template.CSS {
	var selectors []string
	anchored := map[string]bool{}
	for _, step := range steps {
		for _, h := range step.Hunks {
			for _, lines := range l.wanted[h.File] {
				id := l.ids[lines]
				first := markRows(h, lines, id)
				if first < 0 || anchored[id] {
					continue
				}
				anchored[id] = true
				h.Rows[first].Anchors = append(h.Rows[first].Anchors, id)
				if lines.LineStart > 0 {
					selectors = append(selectors, fmt.Sprintf("main:has(#%s:target) .%[1]s", id))
				}
			}
		}
	}
	if selectors == nil {
		return ""
	}
	return template.CSS(strings.Join(selectors, ",") + "{background:var(--mark);box-shadow:inset 3px 0 var(--warn)}")
}

// markRows gives a class to the rows that show some lines. It returns the first one's index, or -1.
// A link to a whole file leads to its first row, and marks none.
func markRows(h *Hunk, lines report.Snippet, class string) (first int) {
	first = -1
	for i := range h.Rows {
		if lines.LineStart == 0 {
			return i
		}
		row := &h.Rows[i]
		number := h.lineNumber(*row)
		if number < lines.LineStart || number > lines.LineEnd {
			continue
		}
		row.Class = strings.TrimSpace(row.Class + " " + class)
		if first < 0 {
			first = i
		}
	}
	return first
}
