// Package calls talks to models. It wraps each call in four layers, from the outside in:
// the fallback model, further turns, retries, and the budget. The budget is innermost so that
// it sees every attempt.
package calls

import (
	"context"
	"time"

	"github.com/lensgate/lensgate/report"
)

// Send makes one attempt at one call. [Call], [Response] and [Error] mirror the public types of
// package pipeline, which documents their fields.
type Send func(ctx context.Context, call Call) (Response, error)

// A Call is one request to a model.
type Call struct {
	Lens, Model  string
	Messages     []Message
	Schema       string
	AnswerTokens int
	SharedBytes  int
}

// A Message is one turn of a conversation.
type Message struct{ Role, Content string }

// Opening returns the first two messages of a conversation.
func Opening(instructions, prompt string) []Message {
	return []Message{{"system", instructions}, {"user", prompt}}
}

// A Response is what a model sent back.
type Response struct {
	Text, Problem                                string
	CutOff                                       bool
	InputTokens, CachedInputTokens, OutputTokens int
	CacheWriteTokens                             int
}

// An Error is a failed attempt, and what to do about it.
type Error struct {
	Message                      string
	Retry                        bool
	After                        time.Duration
	Limited, Fatal, Silent, Free bool
}

func (e *Error) Error() string { return e.Message }

// An Totals collects the usage and the warnings of some calls.
type Totals struct {
	Usage    report.Usage
	Fallback string // the model that stood in
	Warnings []string
}

// AddUsage adds one usage to a total.
func AddUsage(total *report.Usage, u report.Usage) {
	total.Calls += u.Calls
	total.InputTokens += u.InputTokens
	total.CachedInputTokens += u.CachedInputTokens
	total.CacheWriteTokens += u.CacheWriteTokens
	total.OutputTokens += u.OutputTokens
	total.CostUSD += u.CostUSD
	total.Estimated = total.Estimated || u.Estimated
	total.CostUnknown = total.CostUnknown || u.CostUnknown
}
