package calls

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sourcegraph/conc/pool"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/report"
)

// Options say how a review's calls are made.
type Options struct {
	Send   Send
	Models Models
	Sizer  Sizer
	Allowance
	// Concurrency is how many calls may be under way at once; 0 means one.
	Concurrency int
	// Halt ends the review, and Tell shows a line of progress.
	Halt context.CancelCauseFunc
	Tell func(text string)
	// Used, if set, is given what each attempt took.
	Used func(report.Usage)
}

// An Allowance is what a review may spend.
type Allowance struct {
	Limits batching.Limits
	// Bound, if set, is the limit in dollars of a review that has no spend cap of its own.
	// It counts a model with no price at a usual one.
	Bound *float64
	// AnswerShare is as for [Model.AnswerLimit].
	AnswerShare float64
	// Planned has the calls that must be paid for before any lookup is.
	Planned []PlannedCall
	// BoundPerCheck is how much of Bound a second check is sure to have.
	BoundPerCheck float64
}

// A Caller makes the calls of one review. It may be used concurrently.
type Caller struct {
	Options
	health   *health
	spending *spending
	caching  *caching
}

// New returns a caller that has spent nothing.
func New(o Options) *Caller {
	return &Caller{Options: o, health: newHealth(), spending: newSpending(o.Allowance), caching: newCaching()}
}

// Each starts n pieces of work in order, as many at once as calls are allowed.
func (c *Caller) Each(n int, do func(int)) {
	workers := pool.New().WithMaxGoroutines(max(c.Concurrency, 1))
	for i := range n {
		workers.Go(func() { do(i) })
	}
	workers.Wait()
}

// A Conversation is a call, and the turns that may follow it.
type Conversation struct {
	Call   Call // its Model and AnswerTokens are filled in
	Tokens int
	// ModelOf names the lens whose model is called.
	ModelOf string
	// MostTokens, if set, fails a conversation that outgrows it. Otherwise a reply that
	// would not fit the window is left out of the next turn.
	MostTokens int
	// Respond reads the reply of each turn, counted from 1. It returns what to say next,
	// or "" to end. The turns start again if the fallback model takes over.
	Respond func(turn int, reply Response) (next string, err error)
}

// NoFallback marks an error of [Conversation.Respond] for which the fallback model is not tried.
func NoFallback(err error) error { return finalError{err} }

type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

// Converse holds a conversation with its lens's model and, if that fails, with the fallback.
func (c *Caller) Converse(ctx context.Context, conversation Conversation, account *Totals) error {
	own, fallback := c.Models.For(conversation.ModelOf), c.Models.Fallback
	err := c.takeTurns(ctx, own, conversation, account)
	switch {
	case err == nil, ctx.Err() != nil, errors.As(err, new(finalError)):
		return err
	case fallback == nil, fallback.Name == own.Name, conversation.Tokens+followUpTokens > fallback.MaxPromptTokens():
		return err
	case IsOutage(err):
		c.giveUp(own, err)
	}
	fallbackErr := c.takeTurns(ctx, *fallback, conversation, account)
	if fallbackErr != nil {
		return fmt.Errorf("%w; and so did the fallback model %s fail: %w", err, fallback.Name, fallbackErr)
	}
	account.Fallback = fallback.Name
	return nil
}

func (c *Caller) takeTurns(ctx context.Context, model Model, conversation Conversation, account *Totals) error {
	call, tokens := conversation.Call, conversation.Tokens
	call.Model = model.Name
	for turn := 1; ; turn++ {
		if conversation.MostTokens > 0 && tokens > conversation.MostTokens {
			return NoFallback(errors.New("it would not fit the budget of one call (budget.call_tokens)"))
		}
		reply, err := c.retry(ctx, model, call, tokens, account)
		if err != nil {
			// What did come may hold findings, though it cannot end the conversation.
			reply.Problem = err.Error()
			_, _ = conversation.Respond(turn, reply)
			return err
		}
		if turn == 1 {
			c.caching.countFirstTurn(model, call, tokens, reply)
		}
		next, err := conversation.Respond(turn, reply)
		if err != nil || next == "" {
			return err
		}
		call, tokens = c.extend(call, tokens, reply.Text, next, conversation.MostTokens > 0)
	}
}

// extend returns the call for the next turn, and its size. That has the model's reply, if it fits
// or is needed, and the next message.
func (c *Caller) extend(call Call, tokens int, reply, next string, needed bool) (Call, int) {
	call.Messages = slices.Clone(call.Messages)
	tokens += c.Sizer.Count(next) + messageTokens
	replyTokens := c.Sizer.Count(reply) + messageTokens
	if reply != "" && (needed || tokens+replyTokens <= c.Sizer.Ceiling()) {
		call.Messages = append(call.Messages, Message{"assistant", reply}, Message{"user", next})
		return call, tokens + replyTokens
	}
	// Some chat templates refuse two user messages in a row.
	call.Messages[len(call.Messages)-1].Content += "\n" + next
	return call, tokens
}

// giveUp ends the use of a model, and with it the review if no other could go on.
func (c *Caller) giveUp(model Model, why error) {
	anyLeft := c.health.retire(model, why, c.Models.All())
	if !anyLeft {
		c.Halt(why)
	}
}

// Warnings returns the warnings about the calls as a whole.
func (c *Caller) Warnings() []string { return append(c.spending.warnings(), c.caching.warnings()...) }
