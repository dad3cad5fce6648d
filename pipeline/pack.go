package pipeline

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sourcegraph/conc/iter"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/lenses"
)

type batch struct {
	files  []string
	parts  []string
	tokens int
}

// part is a file as a lens sees it, or a piece of one that was split.
type part struct {
	file, text string
	tokens     int
}

const (
	messageTokens = 8         // roles and separators that a server adds to a message
	restateTokens = 128       // kept free in the window for asking again
	largeCall     = 512 << 10 // bytes of diff past which one reading misses more
)

// callTokens is the budget of one call.
func (p *Plan) callTokens() int {
	return min(p.req.Model.Window-p.req.Model.AnswerTokens, p.req.Budget.CallTokens)
}

// ceiling is the largest prompt that the model can take at all.
func (p *Plan) ceiling() int { return p.req.Model.Window - p.req.Model.AnswerTokens - restateTokens }

func (p *Plan) count(text string) int {
	return int(math.Ceil(float64(batching.Tokens(text)) * (1 + p.req.Model.TokenMargin)))
}

func (p *Plan) countCall(c Call) int {
	n := p.count(c.Schema)
	for _, m := range c.Messages {
		n += p.count(m.Content) + messageTokens
	}
	return n
}

// frame counts a lens's prompt with the shared material and the given body.
func (p *Plan) frame(lens lenses.Lens, body lenses.Material) int {
	m := p.shared
	m.Files, m.Diff, m.Digest, m.Partial = "", body.Diff, body.Digest, body.Partial
	return p.countCall(p.call(lens, m)) + p.listTokens
}

// measure counts the frames for a given file list, and returns the largest.
func (p *Plan) measure(list string, partial bool) int {
	p.shared.Files, p.listTokens, p.frames = list, p.count(list), nil
	for _, lens := range p.req.Lenses {
		p.frames = append(p.frames, p.frame(lens, lenses.Material{Diff: "\n", Partial: partial}))
	}
	return slices.Max(p.frames)
}

// pack puts whole files into batches, in diff order.
func (p *Plan) pack(ctx context.Context) error {
	parts := iter.Map(p.change.read, func(f **diff.File) part {
		if ctx.Err() != nil {
			return part{}
		}
		text := p.mask.Replace(lenses.Show(*f))
		return part{(*f).Path, text, p.count(text)}
	})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	total := 0
	for _, part := range parts {
		total += part.tokens
	}

	budget := min(p.callTokens(), p.ceiling())
	frame := p.measure(p.shared.Files, len(p.change.leftOut) > 0)
	if frame+total > budget {
		list := p.shared.Files
		if allowance := budget / 3; p.listTokens > allowance {
			list = p.foldedFileList(allowance / 2)
			p.warn("the list of %d changed files would crowd out the diff, so prompts give it folded by directory", len(p.change.Files))
		}
		frame = p.measure(list, true)
	}
	parts, err := p.fitWindow(parts, frame, budget)
	if err != nil {
		return err
	}

	for _, span := range batching.Pack(sizes(parts), budget-frame) {
		var b batch
		bytes := 0
		for _, part := range parts[span.Start:span.End] {
			b.files, b.parts = append(b.files, part.file), append(b.parts, part.text)
			b.tokens, bytes = b.tokens+part.tokens, bytes+len(part.text)
		}
		b.files = slices.Compact(b.files)
		p.batches = append(p.batches, b)
		if bytes > largeCall {
			p.warn("one call carries %d KB of diff, from %s on; past %d KB a model finds less than it would in smaller calls (budget.call_tokens)", bytes>>10, b.files[0], largeCall>>10)
		}
	}
	return nil
}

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
		model := p.req.Model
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
		size := int(float64(room)/(1+p.req.Model.TokenMargin)) / 2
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
