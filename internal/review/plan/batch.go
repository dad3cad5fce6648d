package plan

import (
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/internal/review/answers"
)

// A Part is a file as a lens sees it, or a piece of one that was split.
type Part struct {
	answers.Part
	text   string
	tokens int
	intent string // of its region
	linted string // what linters found in its file; tokens counts it too

	// The room to keep beside it, for related code and for earlier findings.
	relatedRoom, reminderRoom int
}

func newPart(file, text string, tokens int) *Part {
	return &Part{Part: answers.Part{File: file}, text: text, tokens: tokens}
}

func answerParts(parts []*Part) []*answers.Part {
	all := make([]*answers.Part, len(parts))
	for i, part := range parts {
		all[i] = &part.Part
	}
	return all
}

// A Batch is the parts of one call, and the groups of lenses that have yet to read them.
type Batch struct {
	Parts  []*Part
	Groups []int

	related string
	tokens  int // of the parts and the related code
}

// Files returns the batch's files.
func (b *Batch) Files() (files []string) {
	for _, part := range b.Parts {
		files = append(files, part.File)
	}
	return slices.Compact(files)
}

// AnswerParts returns the parts as a reading names them.
func (b *Batch) AnswerParts() []*answers.Part { return answerParts(b.Parts) }

// pack divides parts into runs that each fit a call. Parts with different intents are never in one run.
// frame is the tokens of a prompt around its diff.
func (p *Plan) pack(parts []*Part, frame int, withReminders bool) (runs [][]*Part) {
	room := p.Sizer.Budget() - frame
	if withReminders {
		room -= p.Prompts.withTags(p.Reminders.TokensElsewhere(p.groupNames()))
	}
	for start, end := 0, 0; start < len(parts); start = end {
		var sizes []int
		for ; end < len(parts) && parts[end].intent == parts[start].intent; end++ {
			size := parts[end].tokens + parts[end].relatedRoom
			if withReminders {
				size += parts[end].reminderRoom
			}
			sizes = append(sizes, size)
		}
		for _, span := range batching.Pack(sizes, room-p.Prompts.BlockTokens(parts[start].intent)) {
			runs = append(runs, parts[start+span.Start:start+span.End])
		}
	}
	return runs
}

// makeBatches lets the groups that need the same parts share their batches.
func (p *Plan) makeBatches(unread [][]*Part, frame int) {
	done := make([]bool, len(unread))
	for first, parts := range unread {
		if done[first] {
			continue
		}
		var sharing []int
		for group := first; group < len(unread); group++ {
			if slices.Equal(unread[group], parts) {
				sharing = append(sharing, group)
				done[group] = true
			}
		}
		runs := p.pack(parts, frame, true)
		// Earlier findings can divide a change that would otherwise take one call.
		p.Batched = p.Batched || len(runs) > 1
		for _, run := range runs {
			p.Batches = append(p.Batches, &Batch{Parts: run, Groups: sharing})
		}
	}
	iter.ForEach(p.Batches, func(b **Batch) { p.addRelatedCode(*b) })
	for _, b := range p.Batches {
		p.warnIfLarge(b)
	}
}

func (p *Plan) warnIfLarge(b *Batch) {
	const large = 512 << 10 // bytes of diff past which one reading misses more
	bytes := 0
	for _, part := range b.Parts {
		bytes += len(part.text)
	}
	if bytes > large {
		p.Warn("one call carries %d KB of diff, from %s on; past %d KB a model finds less than it would in smaller calls "+
			"(budget.call_tokens)",
			bytes>>10, b.Parts[0].File, large>>10)
	}
}

// Halves divides a batch in two, for one group.
func (p *Plan) Halves(b *Batch, group int) (halves []*Batch) {
	for parts := range slices.Chunk(b.Parts, (len(b.Parts)+1)/2) {
		half := &Batch{Parts: parts, Groups: []int{group}}
		p.addRelatedCode(half)
		halves = append(halves, half)
	}
	return halves
}
