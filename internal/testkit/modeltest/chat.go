package modeltest

import "fmt"

// chatFormat is OpenAI's chat completions.
type chatFormat struct{}

func (chatFormat) begin(*Call) {}

func (chatFormat) chunk(c *Call, text, finish string) {
	c.Event(object{"choices": []any{object{"index": 0, "delta": object{"content": text}, "finish_reason": finish}}})
}

func (f chatFormat) end(c *Call) {
	usage, counted := c.usage()
	asked := field(c.Body, "stream_options", "include_usage") == true
	// A billing server, like the provider, streams the counts only if the request asks for them.
	if !counted || (c.account != nil && !asked) {
		return
	}
	c.Event(object{"choices": []any{}, "usage": f.usage(usage)})
	if c.answer.finish != "" {
		_, _ = fmt.Fprint(c, "data: [DONE]\n\n")
	}
}

func (f chatFormat) whole(c *Call) object {
	message := object{"role": "assistant", "content": c.answer.text}
	body := object{
		"id": "chatcmpl-scripted", "object": "chat.completion", "model": c.Body["model"],
		"choices": []any{object{"index": 0, "message": message, "finish_reason": c.answer.finish}},
	}
	usage, counted := c.usage()
	if counted {
		body["usage"] = f.usage(usage)
	}
	return body
}

func (chatFormat) usage(b Bill) object {
	return object{
		"prompt_tokens": b.InputTokens, "completion_tokens": b.OutputTokens, "total_tokens": b.InputTokens + b.OutputTokens,
		"prompt_tokens_details": object{"cached_tokens": b.CachedTokens, "cache_write_tokens": b.WrittenTokens},
	}
}
