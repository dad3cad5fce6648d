package modeltest

// responsesFormat is OpenAI's Responses API.
type responsesFormat struct{}

const responsesItem = "msg_scripted"

func (f responsesFormat) begin(c *Call) {
	c.Event(object{"type": "response.created", "response": f.response(c, "in_progress")})
	c.Event(object{"type": "response.output_item.added", "output_index": 0, "item": f.message("in_progress")})
	c.Event(f.aboutText("response.content_part.added", "part", f.text("")))
}

func (f responsesFormat) chunk(c *Call, text, _ string) {
	c.Event(f.aboutText("response.output_text.delta", "delta", text))
}

func (f responsesFormat) end(c *Call) {
	if c.answer.finish == "" {
		return // the stream breaks off
	}
	response := f.whole(c)
	status := textField(response, "status")
	text := f.text(c.answer.text)
	c.Event(f.aboutText("response.output_text.done", "text", c.answer.text))
	c.Event(f.aboutText("response.content_part.done", "part", text))
	c.Event(object{"type": "response.output_item.done", "output_index": 0, "item": f.message(status, text)})
	c.Event(object{"type": "response." + status, "response": response})
}

func (f responsesFormat) whole(c *Call) object {
	status := "incomplete"
	if c.answer.finish == "stop" {
		status = "completed"
	}
	response := f.response(c, status, f.message(status, f.text(c.answer.text)))
	switch c.answer.finish {
	case "length":
		response["incomplete_details"] = object{"reason": "max_output_tokens"}
	case "content_filter":
		response["incomplete_details"] = object{"reason": "content_filter"}
	}
	b, counted := c.usage()
	if counted {
		response["usage"] = object{
			"input_tokens": b.InputTokens, "output_tokens": b.OutputTokens, "total_tokens": b.InputTokens + b.OutputTokens,
			"input_tokens_details":  object{"cached_tokens": b.CachedTokens, "cache_write_tokens": b.WrittenTokens},
			"output_tokens_details": object{"reasoning_tokens": 0},
		}
	}
	return response
}

func (responsesFormat) response(c *Call, status string, output ...any) object {
	return object{
		"id": "resp_scripted", "object": "response", "model": c.Body["model"], "status": status,
		"output": append([]any{}, output...),
	}
}

func (responsesFormat) message(status string, content ...any) object {
	return object{
		"id": responsesItem, "type": "message", "role": "assistant", "status": status,
		"content": append([]any{}, content...),
	}
}

func (responsesFormat) text(text string) object {
	return object{"type": "output_text", "text": text, "annotations": []any{}}
}

// aboutText returns an event about the answer's one part.
func (responsesFormat) aboutText(event, key string, value any) object {
	return object{"type": event, "item_id": responsesItem, "output_index": 0, "content_index": 0, key: value}
}
