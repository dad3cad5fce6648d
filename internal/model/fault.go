package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"

	"github.com/lensgate/lensgate/pipeline"
)

// A fault is all that is known about a failed exchange.
type fault struct {
	err        error
	sent       bool
	status     int // 0 without a response
	retryAfter time.Duration
	silence    time.Duration // how long the watchdog waited, if it fired
	body       string        // the server's error, in lower case
	message    string        // the part of it that is meant for people
}

func (x *exchange) fault(err error) fault {
	f := fault{err: err, sent: x.sent, status: x.status, retryAfter: x.retryAfter}
	if errors.Is(context.Cause(x.ctx), errSilent) {
		f.silence = x.patience
	}
	body := x.errorBody
	var inDocument *openai.RequestError
	var inStream *openai.APIError
	if errors.As(err, &inDocument) {
		body = inDocument.Body
	} else if errors.As(err, &inStream) {
		body, _ = json.Marshal(openai.ErrorResponse{Error: inStream})
	}
	var parsed openai.ErrorResponse
	f.body, f.message = strings.ToLower(string(body)), string(body)
	if json.Unmarshal([]byte(strings.Trim(string(body), "[] \n")), &parsed) == nil && parsed.Error != nil { // Gemini wraps it in a list
		f.message = parsed.Error.Message
	}
	return f
}

func (f fault) mentions(words ...string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(f.body, w) })
}

func (f fault) overWindow() bool {
	return f.status == http.StatusRequestEntityTooLarge || f.status != http.StatusTooManyRequests && f.mentions("context_length", "context length",
		"context size", "context window", "prompt is too long", "input token count", "max_model_len")
}

func (f fault) answerTooLong() bool {
	return f.mentions("max_tokens", "max_completion_tokens") && f.mentions("too large", "at most", "less than", "maximum")
}

// inPlaceOfReply reports whether the server said "200 OK" and sent an error.
func (f fault) inPlaceOfReply() bool { return f.status/100 == 2 && f.body != "" }

// classify says what a fault was, what to do about it, and whether to try again.
func (c *Client) classify(f fault) *pipeline.CallError {
	e := &pipeline.CallError{Free: !f.sent || f.status >= http.StatusMultipleChoices, After: f.retryAfter}
	host, says := c.base.Host, ""
	if text := strings.Join(strings.Fields(c.redact(f.message)), " "); text != "" {
		says = fmt.Sprintf(" (it says: %.300s)", text)
	}
	var dial *net.OpError
	switch {
	case !f.sent:
		e.Fatal, e.Message = true, "the request for "+c.Name+" is not valid: "+f.err.Error()
	case f.silence > 0:
		e.Retry, e.Silent, e.Message = true, true, fmt.Sprintf("%s went silent for %s (model.silence_timeout)", host, f.silence)
	case f.status == http.StatusUnauthorized || f.mentions("invalid_api_key", "api key not valid"):
		// The server's own words are left out: they may quote a part of the key.
		e.Fatal, e.Message = true, fmt.Sprintf("%s rejected the API key (%d); check OPENAI_API_KEY", host, f.status)
	case f.status == http.StatusPaymentRequired || f.mentions("insufficient_quota", "credit balance"):
		e.Fatal, e.Message = true, "the account at "+host+" has no credit or quota left (insufficient_quota); add some, or use another key"
	case f.mentions("model_not_found", "deploymentnotfound", "not a valid model", "unknown model", "model_decommissioned") ||
		f.mentions("model") && (f.status == http.StatusNotFound || f.status == http.StatusGone || f.mentions("has been deprecated", "retired")):
		e.Fatal, e.Message = true, fmt.Sprintf("%s does not serve the model %s: it is unknown or retired%s; set model.name or LENSGATE_MODEL", host, c.Name, says)
	case f.status == http.StatusNotFound || f.status/100 == 3 || errors.Is(f.err, errNotAPI):
		e.Fatal, e.Message = true, fmt.Sprintf("%s%s has no chat completions (status %d); check OPENAI_BASE_URL, which usually ends in /v1", host, c.base.Path, f.status)
	case f.mentions("request too large") && f.mentions("per min", "tpm"):
		e.Message = "one call is larger than the account's tokens per minute, so waiting cannot help; lower budget.call_tokens"
	case f.overWindow():
		e.Message = "the prompt is over the model's window" + says + "; set model.context_window to its real size"
	case f.answerTooLong():
		e.Fatal, e.Message = true, "the model cannot give so long an answer"+says+"; lower model.answer_tokens"
	case f.status == http.StatusBadRequest && f.mentions("reasoning_effort"):
		e.Fatal, e.Message = true, c.Name+" does not take that effort"+says+"; change or drop --effort (model.effort)"
	case f.status == http.StatusTooManyRequests:
		e.Retry, e.Limited, e.Message = true, true, host+" is rate limiting (429)"+says
	case f.status >= http.StatusInternalServerError || f.status == http.StatusRequestTimeout || f.status == http.StatusConflict:
		e.Retry, e.Message = true, fmt.Sprintf("%s answered %d%s", host, f.status, says)
	case f.status >= http.StatusBadRequest:
		e.Message = fmt.Sprintf("%s refused the call with %d%s", host, f.status, says)
	case f.inPlaceOfReply():
		e.Message = host + " sent an error in place of a reply" + says
	case errors.As(f.err, &dial) && dial.Op == "dial":
		e.Retry, e.Free, e.Message = true, true, fmt.Sprintf("cannot connect to %s: %v; check OPENAI_BASE_URL and that the server is up", host, dial.Err)
	default:
		e.Retry, e.Message = true, fmt.Sprintf("the call to %s failed: %s", host, c.redact(withoutURL(f.err).Error()))
	}
	return e
}

// withoutURL drops the address from an error: its query may hold a credential.
func withoutURL(err error) error {
	var request *url.Error
	if errors.As(err, &request) {
		return cmp.Or(request.Err, err)
	}
	return err
}

func (c *Client) redact(text string) string {
	const shortestKey = 8 // local servers are given placeholders such as "x"
	if len(c.Key) < shortestKey {
		return text
	}
	return strings.ReplaceAll(text, c.Key, "[key]")
}
