package calls

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/lensgate/lensgate/batching"
)

// A Model is what is known about one model, as in pipeline.ModelInfo.
type Model struct {
	Name, Effort       string
	Window             int
	AnswerTokens       int
	Price              *batching.Price
	TokenMargin        float64
	LeastAnswerTokens  int
	CacheWritePrice    float64
	LeastCachedTokens  int
	LikelyAnswerTokens int
	LikelyFromReviews  int
	Variant            string
}

// Identity is what a stored answer must share with a model in order to be reused.
func (m Model) Identity() string { return m.Name + m.Variant }

// LeastAnswer is the lowest limit that an answer may be given.
func (m Model) LeastAnswer() int {
	return min(cmp.Or(m.LeastAnswerTokens, m.AnswerTokens), m.AnswerTokens)
}

// MaxPromptTokens is the largest prompt that the model takes.
func (m Model) MaxPromptTokens() int { return m.Window - m.LeastAnswer() }

// AnswerLimit is the limit for the answer to a prompt of some size. share, from 0 to 1,
// says how far above the least it may be.
func (m Model) AnswerLimit(promptTokens int, share float64) int {
	least := m.LeastAnswer()
	limit := least + int(share*float64(m.AnswerTokens-least))
	return max(min(limit, m.Window-promptTokens), least)
}

// Cost prices a call, and is 0 if the price is not known. Tokens that were read from the
// cache, or written to it, are a part of the input.
func (m Model) Cost(input, cached, written, output int) float64 {
	if m.Price == nil {
		return 0
	}
	premium := max(m.CacheWritePrice-m.Price.Input, 0)
	return m.Price.Cost(input, cached, output) + float64(written)*premium/1e6
}

// WorstCost prices a call whose answer reaches its limit. With caches, it assumes that the
// whole prompt is written to the cache.
func (m Model) WorstCost(input, answerLimit int, caches bool) float64 {
	if caches {
		return m.Cost(input, 0, input, answerLimit)
	}
	return m.Cost(input, 0, 0, answerLimit)
}

// OrUsualPrice gives a model whose price is not known a usual one. That is for comparing
// a review with its own plan, and is never shown.
func (m Model) OrUsualPrice() Model {
	m.Price = cmp.Or(m.Price, &batching.Price{Input: 2, CachedInput: 2, Output: 8})
	return m
}

// Models are those that one review may call.
type Models struct {
	Main     Model
	ByLens   map[string]Model // for lenses, synthesis and the check that do not use Main
	Fallback *Model           // may be nil
}

// For returns the model that a lens calls first.
func (m Models) For(lens string) Model {
	if own, ok := m.ByLens[lens]; ok {
		return own
	}
	return m.Main
}

// First lists the models that a call may start with.
func (m Models) First() []Model {
	all := []Model{m.Main}
	for _, lens := range slices.Sorted(maps.Keys(m.ByLens)) {
		all = append(all, m.ByLens[lens])
	}
	return all
}

// All returns the models of [Models.First], and then the fallback if there is one.
func (m Models) All() []Model {
	all := m.First()
	if m.Fallback != nil {
		all = append(all, *m.Fallback)
	}
	return all
}

// A Sizer measures prompts against the model with the least room, so that every lens
// can share one set of batches.
type Sizer struct {
	Tightest Model // with the widest margin of them all
	// CallTokens is the budget of one call.
	CallTokens int
}

const (
	messageTokens  = 8   // roles and separators that a server adds to a message
	followUpTokens = 128 // kept free in the window for asking again
)

// NewSizer returns the sizer for some models, and the budget that config gives a call.
func NewSizer(models Models, callTokens int) Sizer {
	all := models.First()
	tightest := slices.MinFunc(all, func(a, b Model) int { return a.MaxPromptTokens() - b.MaxPromptTokens() })
	for _, m := range all {
		tightest.TokenMargin = max(tightest.TokenMargin, m.TokenMargin)
	}
	return Sizer{tightest, min(tightest.MaxPromptTokens(), callTokens)}
}

// Ceiling is the largest prompt that the models can take at all.
func (s Sizer) Ceiling() int { return s.Tightest.MaxPromptTokens() - followUpTokens }

// Budget is the largest prompt that is planned, but for a file that must go alone.
func (s Sizer) Budget() int { return min(s.CallTokens, s.Ceiling()) }

// Count counts a text, with the margin.
func (s Sizer) Count(text string) int {
	return int(math.Ceil(float64(batching.Tokens(text)) * (1 + s.Tightest.TokenMargin)))
}

// CountCall counts all that a call sends.
func (s Sizer) CountCall(c Call) int {
	n := s.Count(c.Schema)
	for _, m := range c.Messages {
		n += s.Count(m.Content) + messageTokens
	}
	return n
}

// CountTurn counts what a reply and the next message add to a conversation.
func (s Sizer) CountTurn(reply, next string) int {
	return s.Count(reply) + s.Count(next) + 2*messageTokens
}
