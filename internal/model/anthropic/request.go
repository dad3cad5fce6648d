package anthropic

import (
	"encoding/json"
	"strings"

	"github.com/lensgate/lensgate/internal/model/wire"
	"github.com/lensgate/lensgate/pipeline"
)

// A request is the part of the Messages API that a review needs. It is written out here because
// Anthropic's SDK, which has the whole API, took a quarter of the program's build time.
// Package conformance checks it against the API's description.
type request struct {
	// Bedrock takes Model and Stream from the URL, and is the only one to take Version in the body.
	Model   string `json:"model,omitempty"`
	Stream  bool   `json:"stream,omitempty"`
	Version string `json:"anthropic_version,omitempty"`

	MaxTokens int          `json:"max_tokens"`
	System    []block      `json:"system,omitempty"`
	Messages  []message    `json:"messages"`
	Thinking  typeOnly     `json:"thinking,omitzero"`
	Output    outputConfig `json:"output_config,omitzero"`
}

type message struct {
	Role    string  `json:"role"`
	Content []block `json:"content"`
}

type block struct {
	Type         string   `json:"type"`
	Text         string   `json:"text"`
	CacheControl typeOnly `json:"cache_control,omitzero"`
}

// A typeOnly is a setting whose only field is its type.
type typeOnly struct {
	Type string `json:"type"`
}

type outputConfig struct {
	Effort string  `json:"effort,omitempty"`
	Format *format `json:"format,omitempty"`
}

type format struct {
	Type string `json:"type"`
	// Schema is not a map, which would lose the order in which the model writes the reply.
	Schema json.RawMessage `json:"schema"`
}

func textBlock(text string) block { return block{Type: "text", Text: text} }

func (api API) request(use wire.Features, call pipeline.Call) request {
	r := request{MaxTokens: call.AnswerTokens}
	split := wire.SplitAtBreakpoint(call, use)
	for i, m := range call.Messages {
		switch {
		case m.Role == "system":
			r.System = append(r.System, textBlock(m.Content))
		case i == split.Message:
			r.Messages = append(r.Messages, messageWithBreakpoint(split))
		case strings.TrimSpace(m.Content) == "":
			// The API refuses a blank message, and joins the two that surround it.
		case m.Role == "assistant":
			r.Messages = append(r.Messages, message{"assistant", []block{textBlock(m.Content)}})
		default:
			r.Messages = append(r.Messages, message{"user", []block{textBlock(m.Content)}})
		}
	}
	if call.Schema != "" && use.Has(wire.Schema) {
		r.Output.Format = &format{"json_schema", json.RawMessage(call.Schema)}
	}

	switch api.Effort {
	case "":
		return r
	case "none":
		r.Thinking.Type = "disabled"
		return r
	case "minimal":
		r.Output.Effort = "low"
	default:
		r.Output.Effort = api.Effort
	}
	if api.Traits.AdaptiveThinking && use.Has(wire.Thinking) {
		r.Thinking.Type = "adaptive"
	}
	return r
}

func messageWithBreakpoint(split wire.Split) message {
	blocks := []block{textBlock(split.Shared)}
	blocks[0].CacheControl.Type = "ephemeral"
	if split.Rest != "" {
		blocks = append(blocks, textBlock(split.Rest))
	}
	return message{"user", blocks}
}
