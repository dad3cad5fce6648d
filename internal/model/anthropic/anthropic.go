// Package anthropic speaks Anthropic's Messages API, to Anthropic itself, to a
// server that copies it, or to Amazon Bedrock.
package anthropic

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/tidwall/gjson"

	"github.com/lensgate/lensgate/internal/model/wire"
	"github.com/lensgate/lensgate/pipeline"
)

// API is a [wire.API].
type API struct {
	wire.Model
	Bedrock *Bedrock // nil unless calls go there
}

// Name implements [wire.API].
func (api API) Name() string {
	if api.Bedrock != nil {
		return "bedrock"
	}
	return "anthropic"
}

// Features implements [wire.API].
func (API) Features() wire.Features { return wire.Schema | wire.Caching | wire.Thinking }

// Send implements [wire.API].
func (api API) Send(ctx context.Context, x *wire.Exchange, use wire.Features, call pipeline.Call) (io.Reader, error) {
	var body io.Reader
	// This comes before Bedrock's middleware, so it gets the stream after that has translated it.
	keepBody := func(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
		response, err := next(request)
		if err == nil {
			body = response.Body
			response.Body = http.NoBody
		}
		return response, err
	}
	options := []option.RequestOption{option.WithMiddleware(keepBody)}
	switch {
	case api.Bedrock != nil:
		options = append(options, api.Bedrock.option())
	case x.Key() != "":
		options = append(options, option.WithAPIKey(x.Key()))
	}
	options = append(options,
		option.WithoutEnvironmentDefaults(), option.WithoutOpenTelemetry(),
		option.WithBaseURL(x.Address()), option.WithHTTPClient(x),
		option.WithMaxRetries(0),        // the pipeline retries, within its budget
		option.WithStreamIdleTimeout(0), // the exchange has the watchdog
	)
	if call.Schema != "" && use.Has(wire.Schema) {
		// The SDK's own field is a map, which would lose the order in which the model writes the reply.
		options = append(options, option.WithJSONSet("output_config.format", map[string]any{
			"type": "json_schema", "schema": json.RawMessage(call.Schema),
		}))
	}

	client := sdk.NewClient(options...)
	stream := client.Messages.NewStreaming(ctx, api.request(use, call))
	defer func() { _ = stream.Close() }()
	return body, stream.Err()
}

func (api API) request(use wire.Features, call pipeline.Call) sdk.MessageNewParams {
	r := sdk.MessageNewParams{Model: api.ID, MaxTokens: int64(call.AnswerTokens)}
	split := wire.SplitAtBreakpoint(call, use)
	for i, m := range call.Messages {
		switch {
		case m.Role == "system":
			r.System = append(r.System, sdk.TextBlockParam{Text: m.Content})
		case i == split.Message:
			r.Messages = append(r.Messages, markedMessage(split))
		case strings.TrimSpace(m.Content) == "":
			// The API refuses a blank message, and joins the two that surround it.
		case m.Role == "assistant":
			r.Messages = append(r.Messages, sdk.NewAssistantMessage(sdk.NewTextBlock(m.Content)))
		default:
			r.Messages = append(r.Messages, sdk.NewUserMessage(sdk.NewTextBlock(m.Content)))
		}
	}

	switch api.Effort {
	case "":
		return r
	case "none":
		r.Thinking.OfDisabled = &sdk.ThinkingConfigDisabledParam{}
		return r
	case "minimal":
		r.OutputConfig.Effort = sdk.OutputConfigEffortLow
	default:
		r.OutputConfig.Effort = sdk.OutputConfigEffort(api.Effort)
	}
	if api.Traits.AdaptiveThinking && use.Has(wire.Thinking) {
		r.Thinking.OfAdaptive = &sdk.ThinkingConfigAdaptiveParam{}
	}
	return r
}

func markedMessage(split wire.Split) sdk.MessageParam {
	shared := &sdk.TextBlockParam{Text: split.Shared, CacheControl: sdk.NewCacheControlEphemeralParam()}
	blocks := []sdk.ContentBlockParamUnion{{OfText: shared}}
	if split.Rest != "" {
		blocks = append(blocks, sdk.NewTextBlock(split.Rest))
	}
	return sdk.NewUserMessage(blocks...)
}

// ReadEvent implements [wire.API].
func (API) ReadEvent(event gjson.Result, a *wire.Answer) {
	switch event.Get("type").Str {
	case "content_block_start":
		a.AddContent(event.Get("content_block"))
	case "content_block_delta":
		a.AddContent(event.Get("delta"))
	case "message_delta":
		a.Finish(event.Get("delta.stop_reason").Str)
	case "message_stop":
		a.Close()
	}
}

// ReadDocument implements [wire.API].
func (API) ReadDocument(document gjson.Result, a *wire.Answer) {
	a.AddContent(document.Get("content"))
	a.Finish(document.Get("stop_reason").Str)
}
