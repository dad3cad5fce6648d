package calls

import (
	"context"
	"errors"
	"fmt"

	"github.com/lensgate/lensgate/report"
)

// attempt reserves a call's worst case, makes it, and settles for what it took.
func (c *Caller) attempt(ctx context.Context, model Model, call Call, tokens int, account *Totals) (Response, error) {
	call, settle, err := c.spending.reserve(ctx, model, call, tokens)
	if err != nil {
		return Response{}, err
	}
	response, err := c.Send(ctx, call)
	used := c.usage(model, call, tokens, response, err)
	settle(used, response, err)
	AddUsage(&account.Usage, used)
	if c.Used != nil {
		c.Used(used)
	}

	if used.OutputTokens > call.AnswerTokens {
		account.Warnings = append(account.Warnings,
			"the server went past model.answer_tokens, which the spend cap relies on")
	}
	if used.InputTokens > tokens {
		account.Warnings = append(account.Warnings,
			"the server counted more input tokens than planned; raise model.token_margin")
	}
	if err == nil {
		err = c.checkNotTruncated(call, tokens, response.InputTokens)
	}
	return response, err
}

// usage returns what an attempt took, by the server's own count or else by our estimate.
func (c *Caller) usage(model Model, call Call, tokens int, r Response, err error) report.Usage {
	var used report.Usage
	var failed *Error
	switch {
	case r.InputTokens > 0:
		used.InputTokens = r.InputTokens
		used.OutputTokens = max(r.OutputTokens, 0)
		if used.OutputTokens <= 1 { // The server may have sent its count before it wrote the answer.
			written := c.Sizer.Count(r.Text)
			if written > 1 {
				used.OutputTokens = min(written, call.AnswerTokens)
				used.Estimated = true
			}
		}
		used.CachedInputTokens = min(max(r.CachedInputTokens, 0), r.InputTokens)
		used.CacheWriteTokens = min(max(r.CacheWriteTokens, 0), r.InputTokens-used.CachedInputTokens)
	case errors.As(err, &failed) && failed.Free: // The server refused it, and charged nothing.
	case err != nil || r.CutOff: // it may have run to its limit, on reasoning that we never saw
		used = report.Usage{InputTokens: tokens, OutputTokens: call.AnswerTokens, Estimated: true}
	default:
		written := max(c.Sizer.Count(r.Text), r.OutputTokens)
		used = report.Usage{InputTokens: tokens, OutputTokens: min(written, call.AnswerTokens), Estimated: true}
	}
	used.Calls = 1
	used.CostUSD = costOf(model, used)
	used.CostUnknown = model.Price == nil && used.InputTokens > 0
	return used
}

func costOf(model Model, u report.Usage) float64 {
	return model.Cost(u.InputTokens, u.CachedInputTokens, u.CacheWriteTokens, u.OutputTokens)
}

// checkNotTruncated catches a server that cut the prompt and answered as if it had not.
func (c *Caller) checkNotTruncated(call Call, planned, counted int) error {
	bytes := 0
	for _, m := range call.Messages {
		bytes += len(m.Content)
	}
	// Tokenizers differ, so take the lower of two estimates and allow 30% on that.
	sent := int(float64(planned) / (1 + c.Sizer.Tightest.TokenMargin))
	if counted == 0 || counted*10 >= min(sent, bytes/4)*7 {
		return nil
	}
	return fmt.Errorf("the server counted %d prompt tokens where about %d were sent, so it probably truncated the prompt; "+
		"raise its context size (OLLAMA_CONTEXT_LENGTH for Ollama), or set model.context_window to match",
		counted, sent)
}
