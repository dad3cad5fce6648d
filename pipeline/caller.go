package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// caller wraps a model in four layers. From the outside in: the fallback model, one
// chance to restate, retries, and the budget, which so sees every attempt.
type caller struct {
	plan   *Plan
	model  Model
	budget *batching.Budget
	halt   context.CancelCauseFunc

	mu        sync.Mutex
	notBefore time.Time        // after a rate limit, for every call
	silences  map[string]int   // by model: calls in a row that the server left hanging
	dead      map[string]error // models that can take no more calls
}

const (
	attempts       = 4
	silentAttempts = 2 // each takes a whole timeout
	longestWait    = 5 * time.Minute
)

// errCutOff asks for a smaller batch.
var errCutOff = errors.New("the reply was cut off at its length limit (model.answer_tokens)")

// withFallback runs try with the call's own model and, if that fails, with the fallback.
func (c *caller) withFallback(ctx context.Context, call Call, tokens int, result *reading, try func(ModelInfo, Call) error) error {
	own, spare := c.plan.model(call.Lens), c.plan.req.Fallback
	err := try(own, call)
	if err == nil || spare == nil || spare.Name == own.Name || ctx.Err() != nil || errors.Is(err, errCutOff) || tokens+restateTokens > spare.room() {
		return err
	}
	if outage(err) {
		c.giveUp(own, err)
	}
	call.Model, call.AnswerTokens = spare.Name, spare.AnswerTokens
	if again := try(*spare, call); again != nil {
		return fmt.Errorf("%w; and so did the fallback model %s fail: %w", err, spare.Name, again)
	}
	result.fallback = spare.Name
	return nil
}

// ask gets a reply that can be read, or fails. If the call is divisible, a reply
// that is cut off is not asked for again.
func (c *caller) ask(ctx context.Context, call Call, tokens int, divisible bool) reading {
	result := reading{lens: call.Lens}
	// What a spoilt reply did say is kept; merging removes what is said again.
	var said []report.Finding
	result.err = c.withFallback(ctx, call, tokens, &result, func(model ModelInfo, call Call) error {
		for chance, tokens := 0, tokens; ; chance++ {
			response, err := c.retry(ctx, model, call, tokens, &result)
			reply, unreadable := lenses.ReadReply(response.Text)
			if response.Problem != "" {
				unreadable = errors.New(response.Problem)
			}
			said, result.cutOff = append(said, reply.Findings...), response.CutOff
			switch {
			case err != nil:
				return err
			case unreadable == nil:
				result.Reply = reply
				return nil
			case response.CutOff && divisible:
				return errCutOff
			case chance > 0:
				return fmt.Errorf("no usable reply after a chance to restate: %w", unreadable)
			}
			call, tokens = c.restate(call, tokens, response.Text, unreadable)
		}
	})
	result.Findings = said
	return result
}

// giveUp ends the use of a model, and with it the review if no other could go on.
func (c *caller) giveUp(model ModelInfo, why error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.dead[model.Name] = why
	alive := func(m ModelInfo) bool { return c.dead[m.Name] == nil }
	if spare := c.plan.req.Fallback; !slices.ContainsFunc(models(c.plan.req), alive) && (spare == nil || !alive(*spare)) {
		c.halt(why)
	}
}

// hold makes every call wait.
func (c *caller) hold(wait time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if until := time.Now().Add(wait); until.After(c.notBefore) {
		c.notBefore = until
	}
}

// silent counts the calls in a row that a model has left hanging.
func (c *caller) silent(model ModelInfo, was bool) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.silences[model.Name]++; !was {
		c.silences[model.Name] = 0
	}
	return c.silences[model.Name]
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

// ready waits out a rate limit that any call has met.
func (c *caller) ready(ctx context.Context, model ModelInfo) error {
	for {
		c.mu.Lock()
		wait, dead := time.Until(c.notBefore), c.dead[model.Name]
		c.mu.Unlock()
		if wait <= 0 || dead != nil {
			return cmp.Or(context.Cause(ctx), dead)
		}
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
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

func (c *caller) retry(ctx context.Context, model ModelInfo, call Call, tokens int, result *reading) (Response, error) {
	pause := backoff.NewExponentialBackOff()
	pause.Multiplier = 2.5
	for attempt := 1; ; attempt++ {
		if err := c.ready(ctx, model); err != nil {
			return Response{}, err
		}
		response, err := c.attempt(ctx, model, call, tokens, result)
		var failed *CallError
		switch {
		case err != nil && ctx.Err() != nil:
			return response, context.Cause(ctx)
		case !errors.As(err, &failed):
			c.silent(model, false)
			return response, err
		case failed.Fatal:
			c.giveUp(model, err)
			return response, err
		case !failed.Retry:
			return response, err
		case failed.After > longestWait:
			return response, fmt.Errorf("%w; it asks for a wait of %s, so try again then", err, failed.After.Round(time.Second))
		case attempt == attempts || failed.Silent && attempt >= silentAttempts:
			err = fmt.Errorf("%w (tried %d times)", err, attempt)
			if failed.Silent && c.silent(model, true) >= 2 {
				c.giveUp(model, err)
			}
			return response, err
		}
		wait := failed.After
		if wait == 0 {
			wait = pause.NextBackOff()
		}
		c.plan.emit(Event{Detail: fmt.Sprintf("%s: %s; trying again in %s", call.Lens, c.plan.mask.Replace(failed.Message), wait.Round(time.Second/10))})
		if failed.Limited {
			c.hold(wait)
		}
		if err := sleep(ctx, wait); err != nil {
			return response, err
		}
	}
}

// attempt reserves a call's worst case, makes it, and settles for what it took.
func (c *caller) attempt(ctx context.Context, model ModelInfo, call Call, tokens int, result *reading) (Response, error) {
	settle, err := c.budget.Reserve(ctx, batching.Amount{USD: model.cost(tokens, 0, call.AnswerTokens), InputTokens: tokens})
	if err != nil {
		return Response{}, fmt.Errorf("the budget has no room for another call: %w", err)
	}
	response, err := c.model.Complete(ctx, call)

	used := report.Usage{InputTokens: response.InputTokens, CachedInputTokens: min(response.CachedInputTokens, response.InputTokens), OutputTokens: response.OutputTokens, CacheWriteTokens: response.CacheWriteTokens}
	var failed *CallError
	switch {
	case response.InputTokens > 0:
	case errors.As(err, &failed) && failed.Free:
	case err != nil: // it may have run to the end without us
		used = report.Usage{InputTokens: tokens, OutputTokens: call.AnswerTokens, Estimated: true}
	default:
		used = report.Usage{InputTokens: tokens, OutputTokens: min(c.plan.count(response.Text), call.AnswerTokens), Estimated: true}
	}
	used.Calls, used.CostUSD = 1, model.cost(used.InputTokens, used.CachedInputTokens, used.OutputTokens)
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
	sent := int(float64(planned) / (1 + c.plan.tightest.TokenMargin))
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
	total.CacheWriteTokens += u.CacheWriteTokens
	total.OutputTokens += u.OutputTokens
	total.CostUSD += u.CostUSD
	total.Estimated = total.Estimated || u.Estimated
}
