package pipeline

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/lensgate/lensgate/batching"
)

func sizes(parts []part) []int {
	tokens := make([]int, len(parts))
	for i, part := range parts {
		tokens[i] = part.tokens
	}
	return tokens
}

// fitWindow refuses, or splits, each file that cannot be sent even alone.
func (p *Plan) fitWindow(parts []part, frame, budget int) ([]part, error) {
	const leastRoom = 256
	var fitted []part
	for _, whole := range parts {
		if frame+whole.tokens <= p.ceiling() {
			fitted = append(fitted, whole)
			continue
		}
		model := p.tightest
		what := fmt.Sprintf("%s cannot fit the window of %s: its diff is %d tokens, the rest of the prompt %d and the answer %d, and the window is %d",
			whole.file, model.Name, whole.tokens, frame, model.AnswerTokens, model.Window)
		switch {
		case p.ceiling()-frame < leastRoom:
			return nil, fmt.Errorf("%s; use a model with a larger window (model.context_window), or lower model.answer_tokens or budget.context_tokens", what)
		case !p.req.Budget.Split:
			return nil, fmt.Errorf(`%s; add it to exclude, or set "oversize: split" to cut it between hunks or lines`, what)
		}
		pieces := p.split(whole, max(budget-frame, leastRoom))
		p.warn("%s is too large for the window and is read in %d pieces (oversize: split)", whole.file, len(pieces))
		fitted = append(fitted, pieces...)
	}
	return fitted, nil
}

// split cuts a file between hunks where it can, between lines where it must,
// and inside a line only if that line alone is too long.
func (p *Plan) split(whole part, room int) []part {
	heading, body, _ := strings.Cut(whole.text, "\n")
	heading += " [one piece of it]\n"
	headingTokens := p.count(heading)
	room = max(room-headingTokens, room/4)

	var atoms []part
	add := func(text string) bool {
		tokens := p.count(text)
		if tokens <= room {
			atoms = append(atoms, part{text: text, tokens: tokens})
		}
		return tokens <= room
	}
	for _, hunk := range hunks(body) {
		if add(hunk) {
			continue
		}
		// No byte takes more than one token, so text of this size always fits.
		size := int(float64(room)/(1+p.tightest.TokenMargin)) / 2
		for hunk != "" {
			end := strings.LastIndexByte(hunk[:min(size/4, len(hunk))], '\n') + 1
			end = max(end, strings.IndexByte(hunk, '\n')+1)
			lines := hunk[:end] // several short ones, or one long one
			if hunk = hunk[end:]; add(lines) {
				continue
			}
			for _, piece := range cutLine(lines, size) {
				atoms = append(atoms, part{text: piece, tokens: p.count(piece)})
			}
		}
	}

	var pieces []part
	for _, span := range batching.Pack(sizes(atoms), room) {
		piece, texts := part{file: whole.file, tokens: headingTokens}, []string{heading}
		for _, atom := range atoms[span.Start:span.End] {
			texts, piece.tokens = append(texts, atom.text), piece.tokens+atom.tokens
		}
		piece.text = strings.Join(texts, "")
		pieces = append(pieces, piece)
	}
	return pieces
}

// hunks cuts the body of a [lenses.Show] before each "@@" line.
func hunks(body string) []string {
	var all []string
	for body != "" {
		end := strings.Index(body, "\n@@") + 1
		if end == 0 {
			end = len(body)
		}
		all, body = append(all, body[:end]), body[end:]
	}
	return all
}

// cutLine breaks a line into lines of about size bytes, joined by ellipses.
func cutLine(line string, size int) []string {
	var pieces []string
	lead := ""
	for size = max(size, utf8.UTFMax); len(line) > size; lead = "…" {
		end := size
		for !utf8.RuneStart(line[end]) {
			end--
		}
		pieces, line = append(pieces, lead+line[:end]+"…\n"), line[end:]
	}
	return append(pieces, lead+line)
}
