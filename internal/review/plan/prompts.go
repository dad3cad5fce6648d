package plan

import (
	"strings"

	"github.com/lensgate/lensgate/internal/review/calls"
	"github.com/lensgate/lensgate/internal/review/remind"
	"github.com/lensgate/lensgate/lenses"
)

// Prompts writes a review's calls, and knows their sizes without writing them.
type Prompts struct {
	lenses    []lenses.Lens
	models    calls.Models
	sizer     calls.Sizer
	reminders *remind.Reminders
	// parts is how many there are in the change, and narrowed is set if there are more files still.
	parts    int
	narrowed bool

	shared     lenses.Material // all that is the same in every batch
	listTokens int             // of shared.Files
	frames     []int           // for each lens, the tokens of its prompt around the diff
}

// setFileList counts the frames for a list of files, and returns the largest.
func (p *Prompts) setFileList(list string, partial bool) (largest int) {
	p.shared.Files, p.listTokens, p.frames = list, p.sizer.Count(list), nil
	for _, lens := range p.lenses {
		frame := p.Frame(lens, lenses.Material{Diff: "\n", Partial: partial})
		p.frames = append(p.frames, frame)
		largest = max(largest, frame)
	}
	return largest
}

// Frame counts a lens's prompt with the shared material and the given body.
func (p *Prompts) Frame(lens lenses.Lens, body lenses.Material) int {
	body.Context, body.Notes, body.Files = p.shared.Context, p.shared.Notes, "\n"
	return p.sizer.CountCall(p.call(lens, body)) + p.listTokens
}

// BlockTokens counts a text with the tags and the words that go around it in a prompt.
func (p *Prompts) BlockTokens(text string) int { return p.withTags(p.sizer.Count(text)) }

func (p *Prompts) withTags(tokens int) int {
	if tokens == 0 {
		return 0
	}
	return tokens + p.sizer.Count(lenses.Lens{}.Prompt(lenses.Material{Earlier: "\n", FollowUp: p.reminders.Any()}))
}

// Call returns a lens's call with the shared material and the given body.
func (p *Prompts) Call(lens lenses.Lens, body lenses.Material) calls.Call {
	body.Context, body.Notes, body.Files = p.shared.Context, p.shared.Notes, p.shared.Files
	return p.call(lens, body)
}

func (p *Prompts) call(lens lenses.Lens, m lenses.Material) calls.Call {
	model := p.models.For(lens.ID)
	call := calls.Call{Lens: lens.ID, Model: model.Name, Schema: lenses.ReplySchema(), AnswerTokens: model.AnswerTokens}
	// The schema is a part of what a provider caches, so it is the same for every lens.
	m.FollowUp = p.reminders.Any()
	if m.FollowUp {
		call.Schema = lenses.FollowUpSchema()
	}
	call.Messages = calls.Opening(lenses.Instructions(), lens.Prompt(m))
	return call
}

// Tokens returns the size of a lens's call on a batch, and how much of that it shares with another call.
func (p *Prompts) Tokens(lens int, b *Batch) (tokens, shared int) {
	l := p.lenses[lens]
	reminder := p.BlockTokens(p.reminders.For(l.ID, b.Files()).Text)
	tokens = p.frames[lens] + b.tokens + reminder + p.BlockTokens(b.Parts[0].intent)
	if p.shares(lens, b) {
		shared = tokens - reminder - p.sizer.Count(l.Brief)
	}
	return tokens, shared
}

// shares reports whether another lens reads a batch with the same model.
func (p *Prompts) shares(lens int, b *Batch) bool {
	for _, other := range b.Lenses {
		if other != lens && p.models.For(p.lenses[other].ID).Name == p.models.For(p.lenses[lens].ID).Name {
			return true
		}
	}
	return false
}

// ForBatch returns a lens's call on a batch, and the ids of the open findings that it shows.
func (p *Prompts) ForBatch(lens int, b *Batch) (call calls.Call, asked []string) {
	l := p.lenses[lens]
	reminder := p.reminders.For(l.ID, b.Files())
	var text strings.Builder
	for _, part := range b.Parts {
		text.WriteString(part.text)
	}
	call = p.Call(l, lenses.Material{
		Diff: text.String(), Related: b.related, Intent: b.Parts[0].intent, Earlier: reminder.Text,
		Partial: len(b.Parts) < p.parts || p.narrowed,
	})
	if p.shares(lens, b) {
		own := l.Prompt(lenses.Material{Earlier: reminder.Text, FollowUp: p.reminders.Any()})
		call.SharedBytes = len(call.Messages[1].Content) - len(own)
	}
	return call, reminder.Asked
}
