package plan

import (
	"cmp"
	"slices"

	"github.com/lensgate/lensgate/internal/review/digest"
	"github.com/lensgate/lensgate/internal/review/evidence"
	"github.com/lensgate/lensgate/lenses"
)

const (
	// Related code may be a fifth of the size of the diff. Half of that may go to widening its hunks.
	relatedShare = 5
	// A small change is cheap to read well, so it is allowed these many tokens whatever the size of its
	// diff. The allowances shrink to nothing as its number of files nears smallChange.
	smallWidening, smallRelated, smallChange = 3000, 3000, 25
	// leastRelated is for a call that reads little of a large change, as after a push.
	leastRelated = 150
)

// mostRelated is the most related code in one call.
func (o *Options) mostRelated() int { return min(o.RelatedTokens, o.Sizer.CallTokens/4) }

// smallChangeAllowance scales an allowance down by the number of parts in the change.
func (p *Plan) smallChangeAllowance(tokens int) int {
	return tokens * max(smallChange-len(p.Parts), 0) / smallChange
}

// addExcerpts finds each part's related code, its key, and the room to keep beside it, and widens
// its hunks. A change that fits one call without that code is not divided for its sake.
func (p *Plan) addExcerpts(divided bool) {
	var excerpts []evidence.Excerpt
	total := 0 // the tokens of the parts
	// extras is the tokens of the earlier findings and the intents that go with them.
	extras := p.Prompts.withTags(p.Reminders.TokensElsewhere(p.groupNames()))
	intent := ""
	for i, part := range p.Parts {
		if p.RelatedTokens > 0 && (i == 0 || part.File != p.Parts[i-1].File) {
			excerpts = p.Code.Related(part.File)
		}
		part.Key = keyOf(part, excerpts)
		part.Excerpts = slices.DeleteFunc(slices.Clone(excerpts), func(e evidence.Excerpt) bool { return e.KeyOnly })
		part.reminderRoom = p.Prompts.withTags(p.Reminders.TokensFor(p.groupNames(), part.File))
		total += part.tokens
		extras += part.reminderRoom
		if part.intent != intent {
			intent = part.intent
			extras += p.Prompts.BlockTokens(intent)
		}
	}

	frame := slices.Max(p.Prompts.frames)
	room := max(p.smallChangeAllowance(smallWidening+total/2), total/relatedShare/2)
	spare := min(p.Sizer.Budget()-frame-total-extras, p.mostRelated())
	if divided {
		spare = 2 * room
	}
	// Once anything is reused, the frame also says that the rest is read elsewhere.
	partial := p.Sizer.Count(lenses.Lens{}.Prompt(lenses.Material{Partial: true}))
	p.widened = map[*Part]int{}
	p.widen(room, spare-partial, frame+partial)

	for _, part := range p.Parts {
		if divided {
			part.relatedRoom = p.roomForRelated(part)
		}
	}
}

// keyOf returns the key under which answers about a part are stored. It must be given the part before it is
// widened, and it ignores the order of the excerpts. Both depend on the size of the whole change, and a file
// that joins the change is no reason to read the others again.
func keyOf(part *Part, excerpts []evidence.Excerpt) string {
	var keyed []string
	for _, e := range excerpts {
		switch {
		case e.KeyOnly:
			keyed = append(keyed, e.Text)
		case !e.Incidental:
			keyed = append(keyed, digest.Unnumbered(e.Text))
		}
	}
	slices.Sort(keyed)
	return digest.Long(append(keyed, digest.Unnumbered(part.text), part.intent)...)
}

func (p *Plan) roomForRelated(part *Part) int {
	essential, wanted := 0, 0
	for _, e := range part.Excerpts {
		switch {
		case widensHunks(e, part):
		case e.Rank == 0:
			essential += p.Sizer.Count(e.Text)
		default:
			wanted += len(e.Text) / 3
		}
	}
	widened := p.widened[part]
	allowed := max((part.tokens-widened)/relatedShare-widened, 0)
	return min(essential+min(wanted, allowed), p.mostRelated())
}

// addRelatedCode gives a batch the best related code that fits.
func (p *Plan) addRelatedCode(b *Batch) {
	widened := 0
	for _, part := range b.Parts {
		b.tokens += part.tokens
		widened += p.widened[part]
	}
	count := p.Sizer.Count
	tags := count(lenses.Lens{}.Prompt(lenses.Material{Related: "\n"})) - count(lenses.Lens{}.Prompt(lenses.Material{}))
	taken := 0
	for _, group := range b.Groups {
		tokens, _ := p.Prompts.Tokens(group, b)
		taken = max(taken, tokens+tags)
	}
	small := p.smallChangeAllowance(smallRelated)
	room := max(max(small, (b.tokens-widened)/relatedShare, leastRelated)-widened, small/2)
	room = min(room, p.mostRelated()-widened, p.Sizer.Budget()-taken)
	// Excerpts of rank 0, such as code that another batch changed, may take the call past its budget.
	essentialRoom := min(p.Sizer.Ceiling()-taken, p.RelatedTokens)

	quoted := newQuotations(b.Parts)
	for _, e := range rankExcerpts(b) {
		if e.Rank > 0 && len(e.Text)/8 > room {
			continue // not worth counting
		}
		rest, worthSending := quoted.unsent(e)
		if !worthSending {
			continue
		}
		tokens := count(rest.String())
		if tokens <= room || e.Rank == 0 && tokens <= essentialRoom {
			quoted.add(rest)
			room -= tokens
			essentialRoom -= tokens
		}
	}
	related := quoted.text(p.Code.Mask)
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
	turn := map[evidence.Excerpt]int{}
	for _, part := range b.Parts {
		ofRank := map[int]int{}
		for _, e := range part.Excerpts {
			_, seen := turn[e]
			shownByDiff := e.InDiff && inBatch[e.File]
			if !seen && !shownByDiff {
				turn[e] = ofRank[e.Rank]
				ofRank[e.Rank]++
				ranked = append(ranked, e)
			}
		}
	}
	slices.SortStableFunc(ranked, func(a, b evidence.Excerpt) int {
		if a.Rank != b.Rank {
			return a.Rank - b.Rank
		}
		return cmp.Compare(turn[a], turn[b])
	})
	return ranked
}
