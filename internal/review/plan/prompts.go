package plan

import (
	"strings"

	"github.com/lensgate/lensgate/internal/review/calls"
	"github.com/lensgate/lensgate/internal/review/lookup"
	"github.com/lensgate/lensgate/internal/review/remind"
	"github.com/lensgate/lensgate/lenses"
)

// Prompts writes a review's calls, and knows their sizes without writing them.
type Prompts struct {
	groups    []Group
	sizer     calls.Sizer
	reminders *remind.Reminders
	// parts is how many there are in the change, and narrowed is set if there are more files still.
	parts    int
	narrowed bool
	hasTree  bool // there is more to look at than the diff
	// anyLinted is set if linters found anything. Every frame then keeps room for the words around their results.
	anyLinted bool

	shared     lenses.Material // all that is the same in every batch
	listTokens int             // of shared.Files
	frames     []int           // for each group, the tokens of its prompt around the diff
}

// setFileList counts the frames for a list of files, and returns the largest.
func (p *Prompts) setFileList(list string, partial bool) (largest int) {
	p.shared.Files, p.listTokens, p.frames = list, p.sizer.Count(list), nil
	body := lenses.Material{Diff: "\n", Partial: partial}
	if p.anyLinted {
		body.Linted = "\n"
	}
	for _, group := range p.groups {
		frame := p.Frame(group.Lens, body)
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
	call := calls.Call{Lens: lens.ID, Schema: lenses.ReplySchema()}
	// The schema is a part of what a provider caches, so it is the same for every lens.
	m.FollowUp = p.reminders.Any()
	if m.FollowUp {
		call.Schema = lenses.FollowUpSchema()
	}
	call.Messages = calls.Opening(lenses.Instructions(), lens.Prompt(m))
	return call
}

// Tokens returns the size of a group's call on a batch, and how much of that it shares with another call or turn.
func (p *Prompts) Tokens(group int, b *Batch) (tokens, shared int) {
	g := p.groups[group]
	reminder := p.BlockTokens(p.reminders.For(g.name(), b.Files()).Text)
	tokens = p.frames[group] + b.tokens + reminder + p.BlockTokens(b.Parts[0].intent)
	switch {
	case p.shares(group, b):
		shared = tokens - reminder - p.sizer.Count(g.Lens.Prompt(lenses.Material{}))
	case len(g.Members) > 1 && p.CanLook(tokens):
		shared = tokens
	}
	return tokens, shared
}

// CanLook reports whether a prompt of some size invites lookups, if the budget allows.
func (p *Prompts) CanLook(tokens int) bool { return p.hasTree && lookup.HasRoom(p.sizer, tokens) }

// shares reports whether another group reads a batch with the same model.
func (p *Prompts) shares(group int, b *Batch) bool {
	for _, other := range b.Groups {
		if other != group && p.groups[other].Model.Name == p.groups[group].Model.Name {
			return true
		}
	}
	return false
}

// ForBatch returns a group's call on a batch, and the ids of the open findings that it shows.
func (p *Prompts) ForBatch(group int, b *Batch, mayLook bool) (call calls.Call, asked []string) {
	g := p.groups[group]
	reminder := p.reminders.For(g.name(), b.Files())
	var text, linted strings.Builder
	for _, part := range b.Parts {
		text.WriteString(part.text)
		linted.WriteString(part.linted)
	}
	call = p.Call(g.Lens, lenses.Material{
		Diff: text.String(), Related: b.related, Intent: b.Parts[0].intent, Earlier: reminder.Text, Linted: linted.String(),
		Partial: len(b.Parts) < p.parts || p.narrowed, NoLookups: !mayLook,
	})
	call.Model, call.AnswerTokens = g.Model.Name, g.Model.AnswerTokens
	switch {
	case p.shares(group, b):
		own := g.Lens.Prompt(lenses.Material{Earlier: reminder.Text, FollowUp: p.reminders.Any(), NoLookups: !mayLook})
		call.SharedBytes = len(call.Messages[1].Content) - len(own)
	case len(g.Members) > 1 && mayLook:
		// Its own next turn repeats the prompt. Caching it pays off if three calls in ten make a lookup.
		call.SharedBytes = len(call.Messages[1].Content)
	}
	return call, reminder.Asked
}
