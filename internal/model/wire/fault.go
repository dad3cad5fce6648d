package wire

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// A fault is all that is known about a failed exchange.
type fault struct {
	err  error
	sent bool
	// status is 0 without a response. For an error in a stream, it is the one that the error stands for.
	status  int
	begun   bool // the model had written something, so the call has a cost
	wait    time.Duration
	silence time.Duration // how long the watchdog waited, if it fired
	body    string        // the server's error, in lower case
	message string        // the part of it that is meant for people
}

func (x *Exchange) fault(ctx context.Context, err error, a *Answer) *fault {
	f := &fault{err: err, sent: x.sent, status: x.status, begun: a.hasBegun()}
	if errors.Is(context.Cause(ctx), errSilent) {
		f.silence = x.timeout
	}
	body := x.errorBody
	if a.reportedError != nil {
		body = a.reportedError
	}
	f.body = strings.ToLower(string(body))
	f.wait = waitFor(x.header, f.body)

	document, _ := parseJSON(body)
	detail := errorIn(document)
	f.message = messageOf(detail)
	if f.message == "" {
		f.message = string(body)
	}
	// An error after "200 OK" takes the status that it stands for. If it came in one piece, it counts as a
	// bad reply instead, unless it is a rate limit, where waiting would help.
	implied := statusOf(detail)
	if a.reportedError != nil && implied != 0 && (!a.inOnePiece || implied == http.StatusTooManyRequests) {
		f.status = implied
	}
	return f
}

// errorPaths lists where in an event or a document an error may be. Gemini wraps its own in a list.
var errorPaths = []string{"error", "0.error", "response.error", "choices.0.error"}

// isError reports whether an event or a document holds an error. Servers also send
// the field when all is well, with nothing in it.
func isError(document gjson.Result) bool {
	return document.Get("type").Str == "error" || document.Get("object").Str == "error" ||
		slices.ContainsFunc(errorPaths, func(path string) bool { return describesError(document.Get(path)) })
}

func describesError(detail gjson.Result) bool {
	return messageOf(detail) != "" || statusOf(detail) != 0 ||
		detail.Get("code").Str != "" || detail.Get("type").Str != ""
}

// errorIn returns the part of a document that describes its error.
func errorIn(document gjson.Result) gjson.Result {
	for _, path := range errorPaths {
		if detail := document.Get(path); describesError(detail) {
			return detail
		}
	}
	return document
}

func messageOf(detail gjson.Result) string {
	// OpenRouter's own message says little, and the provider's is in the metadata.
	words := []string{detail.Str}
	for _, field := range []string{"message", "Message", "detail", "metadata.raw"} {
		words = append(words, detail.Get(field).Str)
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

// statusByName has the statuses that errors stand for, by their codes and types at
// OpenAI, Anthropic, Google and Bedrock.
var statusByName = map[string]int{
	"invalid_request_error": 400, "invalid_prompt": 400, "invalid_argument": 400, "validationexception": 400,
	"authentication_error": 401, "unauthenticated": 401,
	"billing_error":    402,
	"permission_error": 403, "permission_denied": 403, "accessdeniedexception": 403,
	"not_found_error":   404,
	"request_too_large": 413,
	"rate_limit_error":  429, "rate_limit_exceeded": 429, "resource_exhausted": 429, "throttlingexception": 429,
	"too_many_requests": 429,
	"api_error":         500, "server_error": 500, "internal_error": 500, "internalserverexception": 500,
	"modelstreamerrorexception": 500,
	"unavailable":               503, "server_is_overloaded": 503, "serviceunavailableexception": 503,
	"timeout_error": 504, "modeltimeoutexception": 504,
	"overloaded_error": 529,
}

// statusOf returns the status that an error gives or stands for, or 0.
func statusOf(detail gjson.Result) int {
	for _, field := range []string{"code", "status", "status_code", "type"} {
		value := detail.Get(field)
		if n := value.Int(); n >= 400 && n < 600 {
			return int(n)
		}
		if status := statusByName[strings.ToLower(value.Str)]; status != 0 {
			return status
		}
	}
	return 0
}

func (f *fault) mentions(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(f.body, word) })
}

func (f *fault) overWindow() bool {
	if f.status == http.StatusTooManyRequests {
		return false
	}
	return f.status == http.StatusRequestEntityTooLarge || f.mentions(
		"context_length", "context length", "context size", "context window", "context limit",
		"prompt is too long", "input is too long", "input token count", "max_model_len")
}

func (f *fault) answerTooLong() bool {
	return f.mentions("max_tokens", "max_completion_tokens", "max_output_tokens") &&
		f.mentions("too large", "at most", "less than", "maximum")
}

func (f *fault) badEffort() bool { return f.badRequest() && f.mentions("effort", "thinking.type") }

func (f *fault) badKey() bool {
	return f.status == http.StatusUnauthorized ||
		f.mentions("invalid_api_key", "api key not valid", "security token included in the request")
}

func (f *fault) noCredit() bool {
	return f.status == http.StatusPaymentRequired || f.mentions("insufficient_quota", "credit balance")
}

func (f *fault) unknownModel() bool {
	gone := f.status == http.StatusNotFound || f.status == http.StatusGone || f.mentions("has been deprecated", "retired")
	return gone && f.mentions("model") || f.mentions(
		"model_not_found", "deploymentnotfound", "not a valid model", "unknown model", "model_decommissioned",
		"invalid model name", "model identifier is invalid", "on-demand throughput")
}

// inPlaceOfReply reports whether the server said "200 OK" and sent an error that stands for no status.
func (f *fault) inPlaceOfReply() bool { return f.status/100 == 2 && f.body != "" }
