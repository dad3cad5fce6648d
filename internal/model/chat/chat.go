// Package chat speaks OpenAI's Chat Completions API, which most other servers copy.
package chat

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"github.com/lensgate/lensgate/internal/model/wire"
	"github.com/lensgate/lensgate/pipeline"
)

// API is a [wire.API].
type API struct{ wire.Model }

// Name implements [wire.API].
func (API) Name() string { return "chat" }

// Features implements [wire.API].
func (api API) Features() wire.Features {
	use := wire.UsualLimitName | wire.Schema | wire.JSONMode | wire.UsageOption | wire.Streaming
	if api.TakesTemperature() {
		use |= wire.Temperature
	}
	return use | wire.CacheFeatures(api.Traits.Caching)
}

// Send implements [wire.API].
func (api API) Send(ctx context.Context, x *wire.Exchange, use wire.Features, call pipeline.Call) (io.Reader, error) {
	request := api.request(use, call)
	extra := api.cacheFields(use, call)
	// go-openai refuses max_tokens for OpenAI's reasoning models, though a gateway may know no other name.
	extra[api.limitName(use)] = call.AnswerTokens
	return x.SendOpenAI(extra, func(client *openai.Client) error {
		if !use.Has(wire.Streaming) {
			_, err := client.CreateChatCompletion(ctx, request)
			return err
		}
		_, err := client.CreateChatCompletionStream(ctx, request)
		return err
	})
}

func (api API) request(use wire.Features, call pipeline.Call) openai.ChatCompletionRequest {
	r := openai.ChatCompletionRequest{Model: api.ID, ReasoningEffort: api.Effort}
	for _, m := range call.Messages {
		r.Messages = append(r.Messages, openai.ChatCompletionMessage{Role: m.Role, Content: m.Content})
	}
	if use.Has(wire.Temperature) {
		r.Temperature = wire.LowTemperature
	}
	if use.Has(wire.UsageOption) && use.Has(wire.Streaming) {
		r.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
	}
	switch {
	case call.Schema == "":
	case use.Has(wire.Schema):
		r.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type: openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{
				Name: "review", Strict: true, Schema: json.RawMessage(call.Schema),
			},
		}
	case use.Has(wire.JSONMode):
		r.ResponseFormat = &openai.ChatCompletionResponseFormat{Type: openai.ChatCompletionResponseFormatTypeJSONObject}
	}
	return r
}

// limitName returns the name of the parameter that limits the answer. It prefers max_tokens for all but
// OpenAI's reasoning models. A server that does not know max_tokens says so, while one that does not know
// the newer name ignores it, and with it our cap.
func (api API) limitName(use wire.Features) string {
	usual, other := "max_tokens", "max_completion_tokens"
	if api.Traits.OpenAIReasoning {
		usual, other = other, usual
	}
	if use.Has(wire.UsualLimitName) {
		return usual
	}
	return other
}

// cacheFields returns the settings for caching, which go-openai has no fields for, by their paths in the JSON.
func (api API) cacheFields(use wire.Features, call pipeline.Call) map[string]any {
	fields := map[string]any{}
	if wire.ExplicitCache(api.Traits.Caching, use) {
		fields["prompt_cache_options.mode"] = "explicit"
	}
	split := wire.SplitAtBreakpoint(call, use)
	if split.Message < 0 {
		return fields
	}
	fields[fmt.Sprintf("messages.%d.content", split.Message)] = split.Parts("text", api.Traits.Caching)
	if use.Has(wire.CacheKey) {
		fields["prompt_cache_key"] = split.Key()
	}
	return fields
}

// ReadEvent implements [wire.API].
func (API) ReadEvent(event gjson.Result, a *wire.Answer) {
	choice := event.Get("choices.0")
	message := choice.Get("delta")
	// Some gateways stream a whole message, and some repeat it after its pieces.
	if !message.IsObject() && !a.HasText() {
		message = choice.Get("message")
	}
	readChoice(choice, message, a)
}

// ReadDocument implements [wire.API].
func (API) ReadDocument(document gjson.Result, a *wire.Answer) {
	choice := document.Get("choices.0")
	readChoice(choice, choice.Get("message"), a)
}

func readChoice(choice, message gjson.Result, a *wire.Answer) {
	a.AddReasoningOf(message)
	a.AddContent(message.Get("content"))
	if message.Get("refusal").Str != "" {
		a.Refuse()
	}
	a.Finish(choice.Get("finish_reason").Str)
}
