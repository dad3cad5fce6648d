package pipeline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/lenses"
)

const (
	// relatedShare is the related code that a diff earns: a fifth of its own size.
	relatedShare = 5
	// leastRelated is what a change that takes one call may have in any case, less the
	// more files it has: a small change is cheap to read well.
	leastRelated, smallChange = 3000, 25
)

// relatedTokens is the most related code in one call.
func (p *Plan) relatedTokens() int { return min(p.req.Budget.RelatedTokens, p.callTokens()/4) }

// relate finds each part's related code, and the room to keep for it. A change that
// fits one call without that code is not divided for its sake.
func (p *Plan) relate(divided bool) {
	excerpts, file := []Excerpt(nil), ""
	for _, part := range p.parts {
		if part.file != file && p.req.Budget.RelatedTokens > 0 {
			excerpts, file = p.allowed(p.known.Related(part.file)), part.file
		}
		part.excerpts = excerpts
		keyed := []string{unnumbered(part.text), part.intent}
		wanted := 0
		for _, e := range excerpts {
			if !e.Incidental {
				keyed = append(keyed, unnumbered(e.Text))
			}
			if e.Rank == 0 && divided {
				part.extra += p.count(e.Text)
			} else if divided {
				wanted += len(e.Text) / 3
			}
		}
		part.extra = min(part.extra+min(wanted, part.tokens/relatedShare), p.relatedTokens())
		reminder := 0
		for _, lens := range p.req.Lenses {
			reminder = max(reminder, p.blockTokens(p.reminder(lens.ID, []string{part.file})))
		}
		part.extra, part.key = part.extra+reminder, key(keyed...)
	}
}

// unnumbered drops the line numbers, so that code which only moved has the same key.
func unnumbered(text string) string {
	var b strings.Builder
	b.Grow(len(text))
	for line := range strings.Lines(text) {
		b.WriteString(strings.TrimLeft(line, "0123456789"))
	}
	return b.String()
}

// furnish gives a batch the best related code that fits, taking turns between its files.
func (p *Plan) furnish(b *batch) {
	type candidate struct {
		Excerpt
		turn int
	}
	var candidates []candidate
	here, seen := map[string]bool{}, map[string]bool{}
	b.tokens, b.related = 0, ""
	for _, part := range b.parts {
		b.tokens, here[part.file] = b.tokens+part.tokens, true
	}
	for _, part := range b.parts {
		turns := map[int]int{}
		for _, e := range part.excerpts {
			if !seen[e.Text] && (!e.InDiff || !here[e.File]) {
				candidates, seen[e.Text] = append(candidates, candidate{e, turns[e.Rank]}), true
				turns[e.Rank]++
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Or(a.Rank-b.Rank, a.turn-b.turn) })

	tags := p.count(lenses.Lens{}.Prompt(lenses.Material{Related: "\n"})) - p.count(lenses.Lens{}.Prompt(lenses.Material{}))
	taken := 0
	for _, lens := range b.lenses {
		_, tokens := p.batchCall(lens, b, false)
		taken = max(taken, tokens+tags)
	}
	least := leastRelated * max(smallChange-len(p.parts), 0) / smallChange
	room := min(p.relatedTokens(), max(least, b.tokens/relatedShare), min(p.callTokens(), p.ceiling())-taken)
	essential := min(p.ceiling()-taken, p.req.Budget.RelatedTokens) // what another batch changed matters more than the budget of a call
	var text strings.Builder
	for _, c := range candidates {
		if c.Rank > 0 && len(c.Text)/8 > room {
			continue // not worth counting
		}
		if tokens := p.count(c.Text); tokens <= room || c.Rank == 0 && tokens <= essential {
			text.WriteString(c.Text)
			room, essential = room-tokens, essential-tokens
		}
	}
	if related := p.scanAndMask(text.String()); related != "" && p.count(related) <= p.ceiling()-taken {
		b.related, b.tokens = related, b.tokens+p.count(related)+tags
	}
}
