package plan

import (
	"cmp"
	"slices"

	"github.com/lensgate/lensgate/internal/review/digest"
	"github.com/lensgate/lensgate/internal/review/evidence"
	"github.com/lensgate/lensgate/lenses"
)

const (
	// relatedShare is the code that a diff earns beside it: a fifth of its own size. Half of that may widen its hunks.
	relatedShare = 5
	// A small change is cheap to read well, so it may have these many tokens in any case. They
	// shrink to nothing as its files near smallChange.
	smallWidening, smallRelated, smallChange = 3000, 3000, 25
	// leastRelated is for a call that reads little of a large change, as after a push.
	leastRelated = 150
)

// mostRelated is the most related code in one call.
func (o *Options) mostRelated() int { return min(o.RelatedTokens, o.Sizer.CallTokens/4) }

// ifSmall returns what is left of an allowance at the size of this change.
func (p *Plan) ifSmall(tokens int) int {
	return tokens * max(smallChange-len(p.Parts), 0) / smallChange
}

// addExcerpts finds each part's related code, its key, and the room to keep beside it, and widens
// its hunks. A change that fits one call without that code is not divided for its sake.
func (p *Plan) addExcerpts(divided bool) {
	var excerpts []evidence.Excerpt
	total, besides := 0, p.Prompts.withTags(p.Reminders.TokensElsewhere(p.groupNames()))
	intent := ""
	for i, part := range p.Parts {
		if p.RelatedTokens > 0 && (i == 0 || part.File != p.Parts[i-1].File) {
			excerpts = p.Code.Related(part.File)
		}
		part.Key = keyOf(part, excerpts)
		part.Excerpts = slices.DeleteFunc(slices.Clone(excerpts), func(e evidence.Excerpt) bool { return e.KeyOnly })
		part.reminderRoom = p.Prompts.withTags(p.Reminders.TokensFor(p.groupNames(), part.File))
		total += part.tokens
		besides += part.reminderRoom
		if part.intent != intent {
			intent = part.intent
			besides += p.Prompts.BlockTokens(intent)
		}
	}

	frame := slices.Max(p.Prompts.frames)
	room := max(p.ifSmall(smallWidening+total/2), total/relatedShare/2)
	spare := min(p.Sizer.Budget()-frame-total-besides, p.mostRelated())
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

// keyOf must be given the part before it is widened. How much is shown, and in what order, depends on the
// size of the whole change, and a file that joins the change is no reason to read the others again.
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
		case widens(e, part):
		case e.Rank == 0:
			essential += p.Sizer.Count(e.Text)
		default:
			wanted += len(e.Text) / 3
		}
	}
	widened := p.widened[part]
	earned := max((part.tokens-widened)/relatedShare-widened, 0)
	return min(essential+min(wanted, earned), p.mostRelated())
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
	small := p.ifSmall(smallRelated)
	room := max(max(small, (b.tokens-widened)/relatedShare, leastRelated)-widened, small/2)
	room = min(room, p.mostRelated()-widened, p.Sizer.Budget()-taken)
	// What another batch changed matters more than the budget of a call.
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
		if tokens := count(rest.String()); tokens <= room || e.Rank == 0 && tokens <= essentialRoom {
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
			if _, seen := turn[e]; !seen && (!e.InDiff || !inBatch[e.File]) {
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
