package wire

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/pipeline"
)

// classify says what a fault was, what to do about it, and whether to try again.
func (c *Client) classify(f *fault) *pipeline.CallError {
	rejected := f.status >= http.StatusMultipleChoices && !f.begun
	e := &pipeline.CallError{Free: !f.sent || rejected, After: f.wait}
	host, quoted := c.server.Base.Host, c.quote(f)
	fatal := c.fatalMessage(f)
	var dial *net.OpError
	switch {
	case f.silence > 0:
		e.Retry = true
		e.Silent = true
		e.Message = fmt.Sprintf("%s went silent for %s (model.silence_timeout)", host, f.silence)
	case fatal != "":
		e.Fatal = true
		e.Message = fatal
	case f.mentions("request too large") && f.mentions("per min", "tpm"):
		e.Message = "one call is larger than the account's tokens per minute, so waiting cannot help; " +
			"lower budget.call_tokens"
	case f.overWindow():
		e.Free = !f.begun
		e.Message = "the prompt is over the model's window" + quoted + "; set model.context_window to its real size"
	case f.status == http.StatusTooManyRequests:
		e.Retry = true
		e.Limited = true
		e.Message = host + " is rate limiting (429)" + quoted
	case f.status >= 500 || f.status == http.StatusRequestTimeout || f.status == http.StatusConflict:
		e.Retry = true
		e.Message = fmt.Sprintf("%s answered %d%s", host, f.status, quoted)
	case f.status == http.StatusForbidden:
		e.Message = fmt.Sprintf("%s refused the call with 403%s; check what %s allows, and whether the server needs "+
			"model.headers", host, quoted, c.server.KeySetting)
	case f.status >= http.StatusBadRequest:
		e.Message = fmt.Sprintf("%s refused the call with %d%s", host, f.status, quoted)
	case f.inPlaceOfReply():
		e.Message = host + " sent an error in place of a reply" + quoted
	case errors.As(f.err, &dial) && dial.Op == "dial":
		e.Retry = true
		e.Free = true
		e.Message = fmt.Sprintf("cannot connect to %s: %v; check %s and that the server is up",
			host, dial.Err, c.server.AddressSetting)
	default:
		e.Retry = true
		e.Message = fmt.Sprintf("the call to %s failed: %s", host, c.describe(f.err))
	}
	return e
}

// fatalMessage describes a fault that every other call would meet too, and is "" for the rest.
func (c *Client) fatalMessage(f *fault) string {
	base, quoted := c.server.Base, c.quote(f)
	switch {
	case !f.sent:
		return "the request for " + c.model + " cannot be made: " + c.describe(f.err)
	case f.badKey():
		// The server's own words are left out: they may quote a part of the key.
		return fmt.Sprintf("%s rejected the API key (%d); check %s", base.Host, f.status, c.server.KeySetting)
	case f.noCredit():
		return "the account at " + base.Host + " has no credit or quota left (insufficient_quota); " +
			"add some, or use another key"
	case c.api.Name() == "chat" && f.status/100 == 4 && f.mentions("supported in v1/responses", "not a chat model"):
		return c.model + " is not served through chat completions" + quoted + "; set model.api to responses"
	case f.unknownModel():
		return fmt.Sprintf("%s does not serve the model %s: it is unknown or retired%s; set model.name or LENSGATE_MODEL",
			base.Host, c.model, quoted)
	case f.status == http.StatusNotFound || f.status/100 == 3 || errors.Is(f.err, errNotAPI):
		return fmt.Sprintf("%s%s does not serve the %s API (status %d); check model.api and %s",
			base.Host, base.Path, c.api.Name(), f.status, c.addressAdvice())
	case f.overWindow() || f.status == http.StatusTooManyRequests:
		return "" // these may name the answer's limit too
	case f.answerTooLong():
		return "the model cannot give so long an answer" + quoted + "; lower model.answer_tokens"
	case f.badEffort():
		return c.model + " does not take that effort" + quoted + "; change or drop --effort (model.effort)"
	}
	return ""
}

func (c *Client) addressAdvice() string {
	if name := c.api.Name(); name == "chat" || name == "responses" {
		return c.server.AddressSetting + ", which usually ends in /v1"
	}
	return c.server.AddressSetting
}

// quote returns the server's message, ready to follow ours.
func (c *Client) quote(f *fault) string {
	text := strings.Join(strings.Fields(c.redact(f.message)), " ")
	if text == "" {
		return ""
	}
	return fmt.Sprintf(" (it says: %.300s)", text)
}

// describe returns the text of an error without the address, whose query may hold a credential.
func (c *Client) describe(err error) string {
	var request *url.Error
	if errors.As(err, &request) {
		err = cmp.Or(request.Err, err)
	}
	return c.redact(err.Error())
}

func (c *Client) redact(text string) string {
	secrets := append([]string{c.server.Key}, c.server.Secrets...)
	for _, values := range c.server.Headers {
		for _, value := range values {
			// A server may quote a token without the "Bearer" before it.
			secrets = append(secrets, value, value[strings.LastIndex(value, " ")+1:])
		}
	}
	for _, values := range c.server.Base.Query() {
		for _, value := range values {
			secrets = append(secrets, value, url.QueryEscape(value))
		}
	}
	return Redact(text, secrets)
}

// Redact replaces the secrets in a text.
func Redact(text string, secrets []string) string {
	const shortestSecret = 8 // local servers are given placeholders such as "x"
	longestFirst := func(a, b string) int { return len(b) - len(a) }
	for _, secret := range slices.SortedFunc(slices.Values(secrets), longestFirst) {
		if len(secret) >= shortestSecret {
			text = strings.ReplaceAll(text, secret, "[key]")
		}
	}
	return text
}
