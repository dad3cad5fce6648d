package modeltest

// messagesFormat is Anthropic's Messages API.
type messagesFormat struct{}

func (f messagesFormat) begin(c *Call) {
	message := f.whole(c)
	usage, _ := c.usage()
	usage.OutputTokens = 0
	message["content"] = []any{}
	message["stop_reason"] = nil
	message["usage"] = f.usage(usage)
	c.Event(object{"type": "message_start", "message": message})
	c.Event(object{"type": "content_block_start", "index": 0, "content_block": object{"type": "text", "text": ""}})
}

func (messagesFormat) chunk(c *Call, text, _ string) {
	c.Event(object{"type": "content_block_delta", "index": 0, "delta": object{"type": "text_delta", "text": text}})
}

func (f messagesFormat) end(c *Call) {
	if c.answer.finish == "" {
		return // the stream breaks off
	}
	message := f.whole(c)
	c.Event(object{"type": "content_block_stop", "index": 0})
	c.Event(object{
		"type": "message_delta", "usage": message["usage"],
		"delta": object{"stop_reason": message["stop_reason"], "stop_sequence": nil},
	})
	c.Event(object{"type": "message_stop"})
}

func (f messagesFormat) whole(c *Call) object {
	stopReasons := object{"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal"}
	usage, _ := c.usage()
	return object{
		"id": "msg_scripted", "type": "message", "role": "assistant", "model": c.Body["model"],
		"content":     []any{object{"type": "text", "text": c.answer.text}},
		"stop_reason": stopReasons[c.answer.finish], "stop_sequence": nil, "usage": f.usage(usage),
	}
}

// usage leaves what was read from the cache or written to it out of input_tokens, unlike OpenAI's.
func (messagesFormat) usage(b Bill) object {
	return object{
		"input_tokens": b.InputTokens - b.CachedTokens - b.WrittenTokens, "output_tokens": b.OutputTokens,
		"cache_read_input_tokens": b.CachedTokens, "cache_creation_input_tokens": b.WrittenTokens,
	}
}
