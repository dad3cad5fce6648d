package pipeline

import (
	"context"
	"math"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/lenses"
)

// batch is the parts of one call, and the lenses that have yet to read them.
type batch struct {
	parts   []*part
	lenses  []int
	related string
	tokens  int // of the parts and the related code
}

func (b *batch) files() (files []string) {
	for _, part := range b.parts {
		files = append(files, part.file)
	}
	return slices.Compact(files)
}

// part is a file as a lens sees it, or a piece of one that was split.
type part struct {
	file, text string
	tokens     int

	excerpts []Excerpt
	intent   string // of its region
	extra    int    // the room to keep for related code and earlier findings
	key      string // of all that an answer about it depends on, but the lens
}

const (
	messageTokens = 8         // roles and separators that a server adds to a message
	restateTokens = 128       // kept free in the window for asking again
	largeCall     = 512 << 10 // bytes of diff past which one reading misses more
)

// callTokens is the budget of one call.
func (p *Plan) callTokens() int { return min(p.tightest.room(), p.req.Budget.CallTokens) }

// ceiling is the largest prompt that the model can take at all.
func (p *Plan) ceiling() int { return p.tightest.room() - restateTokens }

func (p *Plan) count(text string) int {
	return int(math.Ceil(float64(batching.Tokens(text)) * (1 + p.tightest.TokenMargin)))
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
	body.Context, body.Notes, body.Files = p.shared.Context, p.shared.Notes, "\n"
	return p.countCall(p.call(lens, body)) + p.listTokens
}

// measure counts the frames for a given file list, and returns the largest.
func (p *Plan) measure(list string, partial bool) int {
	p.shared.Files, p.listTokens, p.frames = list, p.count(list), nil
	for _, lens := range p.req.Lenses {
		p.frames = append(p.frames, p.frame(lens, lenses.Material{Diff: "\n", Partial: partial}))
	}
	return slices.Max(p.frames)
}

// pack puts the files that need reading into batches, whole and in diff order.
func (p *Plan) pack(ctx context.Context) error {
	parts := iter.Map(p.change.read, func(f **diff.File) part {
		if ctx.Err() != nil {
			return part{}
		}
		text := p.mask.Replace(lenses.Show(*f))
		return part{file: (*f).Path, text: text, tokens: p.count(text)}
	})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	total := 0
	for _, part := range parts {
		total += part.tokens
	}

	// The notes depend on what is reused, so until that is known they are taken at their largest.
	p.shared.Notes = p.notes()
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
	for i := range parts {
		p.parts = append(p.parts, &parts[i])
	}
	p.stateIntents()
	p.relate(frame+total > budget)
	p.batched = len(p.spans(p.parts, budget-frame)) > 1

	unread := p.recall(ctx)
	if len(p.reused) > 0 {
		p.shared.Notes = p.notes()
		if list := p.compactFileList(); p.count(list) < p.listTokens {
			p.shared.Files = list
		}
	}
	if p.batched || len(p.reused) > 0 {
		frame = p.measure(p.shared.Files, true)
	}
	p.fill(unread, frame, budget)
	return nil
}

// spans packs each run of parts that have one intent.
func (p *Plan) spans(parts []*part, room int) (spans []batching.Span) {
	for start, end := 0, 0; start < len(parts); start = end {
		var sizes []int
		for ; end < len(parts) && parts[end].intent == parts[start].intent; end++ {
			sizes = append(sizes, parts[end].tokens+parts[end].extra)
		}
		for _, span := range batching.Pack(sizes, room-p.blockTokens(parts[start].intent)) {
			spans = append(spans, batching.Span{Start: start + span.Start, End: start + span.End})
		}
	}
	return spans
}

// blockTokens counts a text with the tags and the words that go around it in a prompt.
func (p *Plan) blockTokens(text string) int {
	if text == "" {
		return 0
	}
	return p.count(text) + p.count(lenses.Lens{}.Prompt(lenses.Material{Earlier: "\n"}))
}

// fill makes the batches. Lenses that need the same parts share them.
func (p *Plan) fill(unread [][]*part, frame, budget int) {
	done := make([]bool, len(unread))
	for first, parts := range unread {
		var sharing []int
		for lens := first; lens < len(unread); lens++ {
			if !done[lens] && slices.Equal(unread[lens], parts) {
				sharing, done[lens] = append(sharing, lens), true
			}
		}
		if sharing == nil {
			continue
		}
		for _, span := range p.spans(parts, budget-frame) {
			p.batches = append(p.batches, &batch{parts: parts[span.Start:span.End], lenses: sharing})
		}
	}
	iter.ForEach(p.batches, func(b **batch) { p.furnish(*b) })
	for _, b := range p.batches {
		bytes := 0
		for _, part := range b.parts {
			bytes += len(part.text)
		}
		if bytes > largeCall {
			p.warn("one call carries %d KB of diff, from %s on; past %d KB a model finds less than it would in smaller calls (budget.call_tokens)", bytes>>10, b.parts[0].file, largeCall>>10)
		}
	}
}
