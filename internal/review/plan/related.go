package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/review/digest"
	"github.com/lensgate/lensgate/internal/review/evidence"
	"github.com/lensgate/lensgate/lenses"
)

const (
	// relatedShare is the related code that a diff earns: a fifth of its own size.
	relatedShare = 5
	// leastRelated is what a change that takes one call may have in any case, less the
	// more files it has: a small change is cheap to read well.
	leastRelated, smallChange = 3000, 25
)

// mostRelated is the most related code in one call.
func (o *Options) mostRelated() int { return min(o.RelatedTokens, o.Sizer.CallTokens/4) }

// addExcerpts finds each part's related code, its key, and the room to keep beside it. A
// change that fits one call without that code is not divided for its sake.
func (p *Plan) addExcerpts(divided bool) {
	var excerpts []evidence.Excerpt
	for i, part := range p.Parts {
		if p.RelatedTokens > 0 && (i == 0 || part.File != p.Parts[i-1].File) {
			excerpts = p.Code.Related(part.File)
		}
		part.Excerpts = excerpts
		part.Key = keyOf(part)
		part.reminderRoom = p.Prompts.withTags(p.Reminders.TokensFor(p.groupNames(), part.File))
		if divided {
			part.relatedRoom = p.roomForRelated(part)
		}
	}
}

func keyOf(part *Part) string {
	keyed := []string{digest.Unnumbered(part.text), part.intent}
	for _, e := range part.Excerpts {
		if !e.Incidental {
			keyed = append(keyed, digest.Unnumbered(e.Text))
		}
	}
	return digest.Long(keyed...)
}

func (p *Plan) roomForRelated(part *Part) int {
	essential, wanted := 0, 0
	for _, e := range part.Excerpts {
		if e.Rank == 0 {
			essential += p.Sizer.Count(e.Text)
		} else {
			wanted += len(e.Text) / 3
		}
	}
	return min(essential+min(wanted, part.tokens/relatedShare), p.mostRelated())
}

// addRelatedCode gives a batch the best related code that fits.
func (p *Plan) addRelatedCode(b *Batch) {
	for _, part := range b.Parts {
		b.tokens += part.tokens
	}
	count := p.Sizer.Count
	tags := count(lenses.Lens{}.Prompt(lenses.Material{Related: "\n"})) - count(lenses.Lens{}.Prompt(lenses.Material{}))
	taken := 0
	for _, group := range b.Groups {
		tokens, _ := p.Prompts.Tokens(group, b)
		taken = max(taken, tokens+tags)
	}
	least := leastRelated * max(smallChange-len(p.Parts), 0) / smallChange
	room := min(p.mostRelated(), max(least, b.tokens/relatedShare), p.Sizer.Budget()-taken)
	// What another batch changed matters more than the budget of a call.
	essentialRoom := min(p.Sizer.Ceiling()-taken, p.RelatedTokens)

	var text strings.Builder
	for _, e := range rankExcerpts(b) {
		if e.Rank > 0 && len(e.Text)/8 > room {
			continue // not worth counting
		}
		if tokens := count(e.Text); tokens <= room || e.Rank == 0 && tokens <= essentialRoom {
			text.WriteString(e.Text)
			room -= tokens
			essentialRoom -= tokens
		}
	}
	related := p.Code.Mask.Any(text.String())
	if related != "" && count(related) <= p.Sizer.Ceiling()-taken {
		b.related = related
		b.tokens += count(related) + tags
	}
}

// rankExcerpts returns what the batch's diff does not show, best first, taking turns between its files.
func rankExcerpts(b *Batch) (ranked []evidence.Excerpt) {
	inBatch := map[string]bool{}
	for _, part := range b.Parts {
		inBatch[part.File] = true
	}
	turn := map[string]int{} // by text
	for _, part := range b.Parts {
		ofRank := map[int]int{}
		for _, e := range part.Excerpts {
			if _, seen := turn[e.Text]; !seen && (!e.InDiff || !inBatch[e.File]) {
				turn[e.Text] = ofRank[e.Rank]
				ofRank[e.Rank]++
				ranked = append(ranked, e)
			}
		}
	}
	slices.SortStableFunc(ranked, func(a, b evidence.Excerpt) int { return cmp.Or(a.Rank-b.Rank, turn[a.Text]-turn[b.Text]) })
	return ranked
}
