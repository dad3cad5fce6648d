package plan

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/internal/review/calls"
)

// pieceMark ends the heading of a piece of a file.
const pieceMark = " [one piece of it]"

// fitWindow refuses, or splits, each file that cannot be sent even alone.
func (o *Options) fitWindow(files []*Part, frame int) (parts []*Part, err error) {
	const leastRoom = 256
	for _, whole := range files {
		if frame+whole.tokens <= o.Sizer.Ceiling() {
			parts = append(parts, whole)
			continue
		}
		model := o.Sizer.Tightest
		what := fmt.Sprintf("%s cannot fit the window of %s: "+
			"its diff is %d tokens, the rest of the prompt %d and the answer %d, and the window is %d",
			whole.File, model.Name, whole.tokens, frame, model.LeastAnswer(), model.Window)
		switch {
		case o.Sizer.Ceiling()-frame < leastRoom:
			return nil, fmt.Errorf("%s; use a model with a larger window (model.context_window), "+
				"or lower model.answer_tokens or budget.context_tokens", what)
		case !o.Split:
			return nil, fmt.Errorf(`%s; add it to exclude, or set "oversize: split" to cut it between hunks or lines`, what)
		}
		pieces := split(whole, max(o.Sizer.Budget()-frame, leastRoom), o.Sizer)
		o.Warn("%s is too large for the window and is read in %d pieces (oversize: split)", whole.File, len(pieces))
		parts = append(parts, pieces...)
	}
	return parts, nil
}

// split cuts a file between hunks where it can, between lines where it must,
// and inside a line only if that line alone is too long.
func split(whole *Part, room int, sizer calls.Sizer) (pieces []*Part) {
	heading, body, _ := strings.Cut(whole.text, "\n")
	heading += pieceMark + "\n"
	headingTokens := sizer.Count(heading)
	room = max(room-headingTokens, room/4)

	texts, sizes := cutToFit(body, room, sizer)
	for _, span := range batching.Pack(sizes, room) {
		tokens := headingTokens
		for _, size := range sizes[span.Start:span.End] {
			tokens += size
		}
		pieces = append(pieces, newPart(whole.File, heading+strings.Join(texts[span.Start:span.End], ""), tokens))
	}
	return pieces
}

// cutToFit cuts a file's hunks into texts of at most room tokens each.
func cutToFit(body string, room int, sizer calls.Sizer) (texts []string, sizes []int) {
	add := func(text string, always bool) (added bool) {
		tokens := sizer.Count(text)
		if tokens > room && !always {
			return false
		}
		texts, sizes = append(texts, text), append(sizes, tokens)
		return true
	}
	// No byte takes more than one token, so text of this size always fits.
	size := int(float64(room)/(1+sizer.Tightest.TokenMargin)) / 2
	for _, hunk := range hunks(body) {
		if add(hunk, false) {
			continue
		}
		for hunk != "" {
			end := strings.LastIndexByte(hunk[:min(size/4, len(hunk))], '\n') + 1
			end = max(end, strings.IndexByte(hunk, '\n')+1)
			lines := hunk[:end] // several short ones, or one long one
			hunk = hunk[end:]
			if add(lines, false) {
				continue
			}
			for _, piece := range cutLine(lines, size) {
				add(piece, true)
			}
		}
	}
	return texts, sizes
}

// hunks cuts the body of a [lenses.Show] before each "@@" line.
func hunks(body string) []string {
	var all []string
	for body != "" {
		end := strings.Index(body, "\n@@") + 1
		if end == 0 {
			end = len(body)
		}
		all = append(all, body[:end])
		body = body[end:]
	}
	return all
}

// cutLine breaks a line into lines of about size bytes, joined by ellipses.
func cutLine(line string, size int) []string {
	var pieces []string
	lead := ""
	size = max(size, utf8.UTFMax)
	for len(line) > size {
		end := size
		for !utf8.RuneStart(line[end]) {
			end--
		}
		pieces = append(pieces, lead+line[:end]+"…\n")
		line = line[end:]
		lead = "…"
	}
	return append(pieces, lead+line)
}
