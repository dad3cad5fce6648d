package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/evidence"
)

// This file chooses which of the lines around a file's hunks are shown with them.

const (
	// longestWhole is the longest function or file that is shown whole, in lines.
	longestWhole = 200
	// Of a longer one, and of one that there is no room for, these many lines are shown on either side of a hunk.
	wideMargin, usualMargin, narrowMargin = 75, 40, 10
)

// widensHunks reports whether an excerpt asks for a part's own diff to show it.
func widensHunks(e evidence.Excerpt, part *Part) bool { return e.InDiff && e.File == part.File }

// A span is some lines of the head, both ends included.
type span struct{ first, last int }

// A widening is one file, and the lines that it is to be shown with.
type widening struct {
	part  *Part
	file  *diff.File
	lines []string // of the head
	hunks []span
	// blocks are the functions that hold the hunks, in order.
	blocks []span
	shown  []bool // by line number
	most   int    // tokens that the part may grow to
	spent  int
}

// A step is one way to show more of a file.
type step struct {
	*widening
	span
	rank, cost int
}

// widen shows as many changed functions whole as room allows, cheapest first, and then small files.
// No part grows past what a call can take, and together they grow by no more than spare.
func (p *Plan) widen(room, spare, frame int) {
	var files []*widening
	var steps []step
	for _, part := range p.Parts {
		if w, own := p.newWidening(part, frame); w != nil {
			files = append(files, w)
			steps = append(steps, own...)
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Or(a.rank-b.rank, a.cost-b.cost) })
	room = min(room, spare)
	for _, s := range steps {
		margins := []int{wideMargin, usualMargin, narrowMargin}
		if s.last-s.first < longestWhole {
			margins[0] = longestWhole
		}
		for _, margin := range margins {
			lines := s.unshown(s.span, margin)
			cost := s.costOf(lines)
			if cost <= room && s.part.tokens+s.spent+cost <= s.most {
				s.show(lines)
				s.spent += cost
				room -= cost
				break
			}
		}
	}

	// The costs were only estimates, so each widened file is now counted exactly.
	wider := iter.Map(files, func(w **widening) *Part { return p.showWidened(*w) })
	for i, w := range files {
		growth := wider[i].tokens - w.part.tokens
		if wider[i].tokens <= w.most && growth <= spare {
			w.part.text, w.part.tokens = wider[i].text, wider[i].tokens
			p.widened[w.part] = growth
			spare -= growth
		}
	}
}

// newWidening returns nil for a piece of a file, and for a file that nothing is to be added to.
func (p *Plan) newWidening(part *Part, frame int) (w *widening, steps []step) {
	heading, _, _ := strings.Cut(part.text, "\n")
	hasWidening := slices.ContainsFunc(part.Excerpts, func(e evidence.Excerpt) bool { return widensHunks(e, part) })
	if strings.HasSuffix(heading, pieceMark) || !hasWidening {
		return nil, nil
	}
	w = &widening{part: part, file: p.Code.Change.File(part.File), lines: p.Code.Lines(part.File)}
	w.most = min(p.Sizer.Budget()-frame-part.reminderRoom-p.Prompts.BlockTokens(part.intent), part.tokens+p.mostRelated())
	if len(w.file.Omitted) > 0 || !w.readHunks() {
		return nil, nil
	}
	for _, e := range part.Excerpts {
		if !widensHunks(e, part) {
			continue
		}
		_, rows := rowsOf(e.Text)
		if len(rows) == 0 {
			continue
		}
		s := span{rows[0].number, min(rows[len(rows)-1].number, len(w.lines))}
		if !e.Incidental {
			w.blocks = append(w.blocks, s)
		}
		steps = append(steps, step{w, s, e.Rank, w.costOf(w.unshown(s, longestWhole))})
	}
	return w, steps
}

// readHunks reports whether the hunks are in order, and in a file whose every line is known.
// One that has no line of the head, as in a patch with no context, does not say exactly where it is.
func (w *widening) readHunks() bool {
	w.shown = make([]bool, len(w.lines)+2)
	next := 1
	for _, h := range w.file.Hunks {
		s := spanOf(h)
		if h.Revision > 0 || s.first < next || s.last < s.first || s.last > len(w.lines) {
			return false
		}
		for n := s.first; n <= s.last; n++ {
			w.shown[n] = true
		}
		w.hunks = append(w.hunks, s)
		next = s.last + 1
	}
	for i, line := range w.lines {
		if line == "" && !w.shown[i+1] { // Even a blank line has its line ending, so this one is not known.
			return false
		}
	}
	return true
}

// spanOf returns the lines of the head in a hunk. If it has none, last is before first.
func spanOf(h diff.Hunk) span {
	s := span{h.NewStart, h.NewStart - 1}
	for line := range h.Lines() {
		if line.Op != '-' {
			s.last = line.New
		}
	}
	return s
}

// unshown returns the lines of a span that are within a margin of one of its hunks, and are not shown yet.
func (w *widening) unshown(s span, margin int) (lines []int) {
	i, _ := slices.BinarySearchFunc(w.hunks, s.first, func(h span, line int) int { return cmp.Compare(h.last+1, line) })
	n := s.first
	for ; i < len(w.hunks) && w.hunks[i].first <= s.last+1; i++ {
		for n = max(n, w.hunks[i].first-margin); n <= min(s.last, w.hunks[i].last+margin); n++ {
			if !w.shown[n] {
				lines = append(lines, n)
			}
		}
	}
	return lines
}

// costOf estimates the tokens of some lines, with their numbers.
func (w *widening) costOf(lines []int) (tokens int) {
	const perLine, bytesPerToken = 3, 4
	for _, n := range lines {
		tokens += perLine + len(strings.TrimSpace(w.lines[n-1]))/bytesPerToken
	}
	return tokens
}

func (w *widening) show(lines []int) {
	for _, n := range lines {
		w.shown[n] = true
	}
}

// showWidened returns the part as it would be with the chosen lines.
func (p *Plan) showWidened(w *widening) *Part {
	lines := w.lines
	if w.spent > 0 {
		// The whole file is scanned, since a part of a secret may not be recognised.
		var whole strings.Builder
		for _, line := range lines {
			whole.WriteString(strings.TrimSuffix(line, "\n") + "\n")
		}
		lines = strings.Split(p.Code.Mask.Any(whole.String()), "\n")
		if len(lines) != len(w.lines)+1 {
			return w.part // a secret took a line ending with it, so the numbers would be wrong
		}
	}
	file := *w.file
	file.Hunks = w.mergedHunks(lines)
	text := p.Code.Show(&file)
	if text == w.part.text {
		return w.part
	}
	return newPart(file.Path, text, p.Sizer.Count(text))
}
