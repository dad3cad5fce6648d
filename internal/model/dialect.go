package model

import (
	"encoding/json"
	"net/http"

	"github.com/sashabaranov/go-openai"

	"github.com/lensgate/lensgate/pipeline"
)

// A dialect is the set of parameters that a server has not yet refused.
type dialect struct {
	format        openai.ChatCompletionResponseFormatType // "" for none
	temperature   bool
	newLimit      bool // max_completion_tokens, not max_tokens
	limitSwitched bool
	usage         bool // stream_options.include_usage
	whole         bool // no streaming
}

// firstDialect prefers max_tokens: a server that does not know it says so,
// while one that does not know the newer name ignores it, and with it our cap.
func firstDialect(name string) dialect {
	reasons := openAIReasoning.MatchString(family(name))
	return dialect{format: openai.ChatCompletionResponseFormatTypeJSONSchema, temperature: !reasons, newLimit: reasons, usage: true}
}

func (d dialect) request(o Options, call pipeline.Call) openai.ChatCompletionRequest {
	r := openai.ChatCompletionRequest{Model: o.Name, ReasoningEffort: o.Effort}
	for _, m := range call.Messages {
		r.Messages = append(r.Messages, openai.ChatCompletionMessage{Role: m.Role, Content: m.Content})
	}
	if d.newLimit {
		r.MaxCompletionTokens = call.AnswerTokens
	} else {
		r.MaxTokens = call.AnswerTokens //nolint:staticcheck // the only name that some servers obey
	}
	if d.temperature {
		r.Temperature = 0.1 // the library would leave a zero out
	}
	if d.usage && !d.whole {
		r.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
	}
	if d.format != "" && call.Schema != "" {
		r.ResponseFormat = &openai.ChatCompletionResponseFormat{Type: d.format}
		if d.format == openai.ChatCompletionResponseFormatTypeJSONSchema {
			r.ResponseFormat.JSONSchema = &openai.ChatCompletionResponseFormatJSONSchema{Name: "review", Strict: true, Schema: json.RawMessage(call.Schema)}
		}
	}
	return r
}

// adapt drops the parameter that a refusal names. Each step can be taken once,
// so adapting ends.
func (d dialect) adapt(f fault) (dialect, bool) {
	if f.status != http.StatusBadRequest && f.status != http.StatusUnprocessableEntity || f.overWindow() {
		return d, false
	}
	aboutFormat := f.mentions("response_format", "json_schema", "json_object", "structured output", "grammar")
	switch {
	case d.temperature && f.mentions("temperature"):
		d.temperature = false
	case !d.limitSwitched && f.mentions("max_tokens", "max_completion_tokens") && !f.answerTooLong():
		d.newLimit, d.limitSwitched = !d.newLimit, true
	case d.format == openai.ChatCompletionResponseFormatTypeJSONSchema && aboutFormat:
		d.format = openai.ChatCompletionResponseFormatTypeJSONObject
	case d.format != "" && aboutFormat:
		d.format = ""
	case d.usage && f.mentions("stream_options", "include_usage"):
		d.usage = false
	case !d.whole && f.mentions(`"stream"`, "'stream'", "to stream", "streaming"):
		d.whole = true
	default:
		return d, false
	}
	return d, true
}
