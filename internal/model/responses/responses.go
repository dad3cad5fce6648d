// Package responses speaks OpenAI's Responses API.
package responses

import (
	"cmp"
	"context"
	"encoding/json"
	"io"

	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"github.com/lensgate/lensgate/internal/model/wire"
	"github.com/lensgate/lensgate/pipeline"
)

// API is a [wire.API].
type API struct{ wire.Model }

// Name implements [wire.API].
func (API) Name() string { return "responses" }

// Features implements [wire.API].
func (api API) Features() wire.Features {
	use := wire.Schema | wire.JSONMode | wire.NoStore | wire.Streaming
	if api.TakesTemperature() {
		use |= wire.Temperature
	}
	return use | wire.CacheFeatures(api.Traits.Caching)
}

// Send implements [wire.API].
func (api API) Send(ctx context.Context, x *wire.Exchange, use wire.Features, call pipeline.Call) (io.Reader, error) {
	request := api.request(use, call)
	return x.SendOpenAI(nil, func(client *openai.Client) error {
		if !use.Has(wire.Streaming) {
			_, err := client.CreateResponse(ctx, request)
			return err
		}
		_, err := client.CreateResponseStream(ctx, request)
		return err
	})
}

func (api API) request(use wire.Features, call pipeline.Call) openai.CreateResponseRequest {
	r := openai.CreateResponseRequest{Model: api.ID, MaxOutputTokens: call.AnswerTokens}
	input := make([]openai.ResponseInputMessage, len(call.Messages))
	for i, m := range call.Messages {
		input[i] = openai.ResponseInputMessage{Type: "message", Role: m.Role, Content: m.Content}
	}
	split := wire.SplitAtBreakpoint(call, use)
	if split.Message >= 0 {
		input[split.Message].Content = split.Parts("input_text", api.Traits.Caching)
		if use.Has(wire.CacheKey) {
			r.PromptCacheKey = split.Key()
		}
	}
	r.Input = input
	if wire.ExplicitCache(api.Traits.Caching, use) {
		r.PromptCacheOptions = &openai.ResponsePromptCacheOptions{Mode: "explicit"}
	}
	if use.Has(wire.NoStore) {
		r.Store = new(false) // by default the server keeps the prompt, which is the user's code
	}
	if use.Has(wire.Temperature) {
		r.Temperature = new(float32(wire.LowTemperature))
	}
	if api.Effort != "" {
		r.Reasoning = &openai.ResponseReasoning{Effort: api.Effort}
	}
	switch {
	case call.Schema == "":
	case use.Has(wire.Schema):
		r.Text = &openai.ResponseTextConfig{Format: &openai.ResponseTextFormat{
			Type: "json_schema", Name: "review", Strict: true, Schema: json.RawMessage(call.Schema),
		}}
	case use.Has(wire.JSONMode):
		r.Text = &openai.ResponseTextConfig{Format: &openai.ResponseTextFormat{Type: "json_object"}}
	}
	return r
}

// ReadEvent implements [wire.API].
func (api API) ReadEvent(event gjson.Result, a *wire.Answer) {
	switch event.Get("type").Str {
	case "response.output_text.delta":
		a.AddContent(event.Get("delta"))
	case "response.reasoning_text.delta":
		a.AddReasoning(event.Get("delta"))
	case "response.refusal.delta":
		a.Refuse()
	case "response.completed":
		api.ReadDocument(event.Get("response"), a)
	case "response.incomplete":
		api.ReadDocument(event.Get("response"), a)
		a.Finish("incomplete")
	case "response.failed":
		a.Finish("failed")
		a.Close()
	}
}

// ReadDocument implements [wire.API]. A stream ends with the document too, whose
// output is needed only if it did not come in pieces.
func (API) ReadDocument(document gjson.Result, a *wire.Answer) {
	if !a.HasText() {
		readOutput(document.Get("output"), a)
	}
	for _, item := range document.Get("output").Array() {
		if item.Get(`content.#(type=="refusal")`).Exists() {
			a.Refuse()
		}
	}
	// "completed" is not taken as a reason, since some servers also say it of a reply that they cut off.
	status := document.Get("status").Str
	if status != "completed" {
		a.Finish(document.Get("incomplete_details.reason").Str)
		a.Finish(status)
	}
	a.Close()
}

func readOutput(output gjson.Result, a *wire.Answer) {
	streamedReasoning := a.HasReasoning()
	for _, item := range output.Array() {
		switch cmp.Or(item.Get("type").Str, "message") {
		case "message":
			a.AddContent(item.Get("content"))
		case "reasoning":
			if !streamedReasoning {
				a.AddReasoning(item.Get("content"))
			}
		}
	}
}
