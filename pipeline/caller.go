package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// caller wraps a model in three layers. From the outside in: one chance to
// restate, retries, and the budget, which so sees every attempt.
type caller struct {
	plan     *Plan
	model    Model
	budget   *batching.Budget
	halt     context.CancelCauseFunc
	silences atomic.Int32 // calls in a row that the server left hanging
}

const (
	attempts       = 4
	silentAttempts = 2 // each takes a whole timeout
	longestWait    = 5 * time.Minute
)

// ask gets a reply that can be read, or fails.
func (c *caller) ask(ctx context.Context, call Call, tokens int) reading {
	var result reading
	var earlier []report.Finding
	for chance := range 2 {
		response, err := c.retry(ctx, call, tokens, &result)
		reply, unreadable := lenses.ReadReply(response.Text)
		if response.Problem != "" {
			unreadable = errors.New(response.Problem)
		}
		// What a spoilt reply did say is kept; merging removes what is said again.
		earlier = append(earlier, reply.Findings...)
		switch {
		case err != nil:
			result.err = err
		case unreadable == nil:
			result.Reply = reply
		case chance == 0:
			call, tokens = c.restate(call, tokens, response.Text, unreadable)
			continue
		default:
			result.err = fmt.Errorf("no usable reply after a chance to restate: %w", unreadable)
		}
		break
	}
	result.Findings = earlier
	return result
}

// restate extends a call with its reply, if that fits, and what was wrong with it.
func (c *caller) restate(call Call, tokens int, reply string, problem error) (Call, int) {
	const longestProblem = 160
	request := lenses.Restate(errors.New(clip(problem.Error(), longestProblem)))
	tokens += c.plan.count(request) + messageTokens
	call.Messages = slices.Clone(call.Messages)
	if replyTokens := c.plan.count(reply) + messageTokens; reply != "" && tokens+replyTokens <= c.plan.ceiling() {
		call.Messages = append(call.Messages, Message{"assistant", reply}, Message{"user", request})
		return call, tokens + replyTokens
	}
	// Some chat templates refuse two user messages in a row.
	call.Messages[len(call.Messages)-1].Content += "\n" + request
	return call, tokens
}

func (c *caller) retry(ctx context.Context, call Call, tokens int, result *reading) (Response, error) {
	pause := backoff.NewExponentialBackOff()
	pause.Multiplier = 2.5
	for attempt := 1; ; attempt++ {
		response, err := c.attempt(ctx, call, tokens, result)
		var failed *CallError
		switch {
		case err != nil && ctx.Err() != nil:
			return response, context.Cause(ctx)
		case !errors.As(err, &failed):
			c.silences.Store(0)
			return response, err
		case failed.Fatal:
			c.halt(err)
			return response, err
		case !failed.Retry:
			return response, err
		case failed.After > longestWait:
			return response, fmt.Errorf("%w; it asks for a wait of %s, so try again then", err, failed.After.Round(time.Second))
		case attempt == attempts || failed.Silent && attempt >= silentAttempts:
			err = fmt.Errorf("%w (tried %d times)", err, attempt)
			if failed.Silent && c.silences.Add(1) >= 2 {
				c.halt(err)
			}
			return response, err
		}
		wait := failed.After
		if wait == 0 {
			wait = pause.NextBackOff()
		}
		c.plan.emit(Event{Detail: fmt.Sprintf("%s: %s; trying again in %s", call.Lens, c.plan.mask.Replace(failed.Message), wait.Round(time.Second/10))})
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return response, context.Cause(ctx)
		}
	}
}

// attempt reserves a call's worst case, makes it, and settles for what it took.
func (c *caller) attempt(ctx context.Context, call Call, tokens int, result *reading) (Response, error) {
	var price batching.Price
	if known := c.plan.req.Model.Price; known != nil {
		price = *known
	}
	settle, err := c.budget.Reserve(ctx, batching.Amount{USD: price.Cost(tokens, 0, call.AnswerTokens), InputTokens: tokens})
	if err != nil {
		return Response{}, fmt.Errorf("the budget has no room for another call: %w", err)
	}
	response, err := c.model.Complete(ctx, call)

	used := report.Usage{InputTokens: response.InputTokens, CachedInputTokens: min(response.CachedInputTokens, response.InputTokens), OutputTokens: response.OutputTokens}
	var failed *CallError
	switch {
	case response.InputTokens > 0:
	case errors.As(err, &failed) && failed.Free:
	case err != nil: // it may have run to the end without us
		used = report.Usage{InputTokens: tokens, OutputTokens: call.AnswerTokens, Estimated: true}
	default:
		used = report.Usage{InputTokens: tokens, OutputTokens: min(c.plan.count(response.Text), call.AnswerTokens), Estimated: true}
	}
	used.Calls, used.CostUSD = 1, price.Cost(used.InputTokens, used.CachedInputTokens, used.OutputTokens)
	settle(batching.Amount{USD: used.CostUSD, InputTokens: used.InputTokens, ResponseBytes: len(response.Text)})
	addUsage(&result.usage, used)

	if used.OutputTokens > call.AnswerTokens {
		result.warnings = append(result.warnings, "the server went past model.answer_tokens, which the spend cap relies on")
	}
	if used.InputTokens > tokens {
		result.warnings = append(result.warnings, "the server counted more input tokens than planned; raise model.token_margin")
	}
	if err == nil {
		err = c.checkWhole(call, tokens, response.InputTokens)
	}
	return response, err
}

// checkWhole catches a server that cut the prompt and answered as if it had not.
func (c *caller) checkWhole(call Call, planned, counted int) error {
	bytes := 0
	for _, m := range call.Messages {
		bytes += len(m.Content)
	}
	// Tokenizers differ, so take the lower of two estimates and allow 30% on that.
	sent := int(float64(planned) / (1 + c.plan.req.Model.TokenMargin))
	if counted == 0 || counted*10 >= min(sent, bytes/4)*7 {
		return nil
	}
	return fmt.Errorf("the server counted %d prompt tokens where about %d were sent, so it probably truncated the prompt; "+
		"raise its context size (OLLAMA_CONTEXT_LENGTH for Ollama), or set model.context_window to match", counted, sent)
}

func addUsage(total *report.Usage, u report.Usage) {
	total.Calls += u.Calls
	total.InputTokens += u.InputTokens
	total.CachedInputTokens += u.CachedInputTokens
	total.OutputTokens += u.OutputTokens
	total.CostUSD += u.CostUSD
	total.Estimated = total.Estimated || u.Estimated
}
