package modeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/lensgate/lensgate/batching"
)

// An answer is what a script has said so far.
type answer struct {
	text         string
	finish       string // in the words of chat completions; "" while it is unfinished
	usage        *Bill  // nil if the script gave none
	begun, ended bool
}

// A format writes an answer in one API. The first three write a stream.
type format interface {
	begin(c *Call)
	chunk(c *Call, text, finish string)
	end(c *Call)
	whole(c *Call) object
}

func (c *Call) format() format {
	switch c.API {
	case Responses:
		return responsesFormat{}
	case Messages:
		return messagesFormat{}
	default:
		return chatFormat{}
	}
}

func (c *Call) streams() bool { return c.Body["stream"] == true }

// Answered reports whether a script has begun its answer.
func (c *Call) Answered() bool { return c.answer.begun }

// Reply sends a whole answer, with true token counts, in the API that was asked.
func (c *Call) Reply(text string) {
	c.answer.usage = &Bill{InputTokens: batching.Tokens(c.Prompt), OutputTokens: batching.Tokens(text)}
	c.Chunk(text, "stop")
	c.endAnswer()
}

// Chunk sends a piece of an answer. In every API, finish is "stop", "length",
// "content_filter", or "" if more is to come.
func (c *Call) Chunk(text, finish string) {
	first := !c.answer.begun
	c.answer.begun = true
	c.answer.text += text
	c.answer.finish = finish
	if first && c.account != nil {
		c.account.chargeInput()
	}
	if !c.streams() {
		return
	}
	if first {
		c.format().begin(c)
	}
	c.format().chunk(c, text, finish)
}

// Usage ends the answer with its token counts. A billing server counts the input
// itself, and takes the output as given, so that a script can charge for reasoning.
func (c *Call) Usage(input, output int) {
	c.answer.usage = &Bill{InputTokens: input, OutputTokens: output}
	c.answer.begun = true
	c.endAnswer()
}

// endAnswer charges for the answer and sends what is left of it, once.
func (c *Call) endAnswer() {
	if !c.answer.begun || c.answer.ended {
		return
	}
	c.answer.ended = true
	if c.account != nil {
		usage := cmp.Or(c.answer.usage, &Bill{OutputTokens: batching.Tokens(c.answer.text)})
		c.account.chargeOutput(usage.OutputTokens)
	}
	if c.streams() {
		c.format().end(c)
		return
	}
	c.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(c).Encode(c.format().whole(c))
}

// usage returns the counts to report, and whether there are any.
func (c *Call) usage() (Bill, bool) {
	if c.account != nil {
		return c.account.total(), true
	}
	if c.answer.usage == nil {
		return Bill{}, false
	}
	return *c.answer.usage, true
}

// Event streams any value. Where the API names its events, the name is the value's "type".
func (c *Call) Event(value any) {
	data, _ := json.Marshal(value)
	c.Header().Set("Content-Type", "text/event-stream")
	name := textField(value, "type")
	if name != "" && c.API != Chat {
		_, _ = fmt.Fprintf(c, "event: %s\n", name)
	}
	_, _ = fmt.Fprintf(c, "data: %s\n\n", data)
	_ = http.NewResponseController(c.ResponseWriter).Flush()
}

// Fail answers with an error in the form of the API that was asked.
func (c *Call) Fail(status int, code, message string) {
	body := object{"error": object{"code": code, "message": message}}
	if c.API == Messages {
		body = object{"type": "error", "error": object{"type": code, "message": message}}
	}
	c.WriteHeader(status)
	_ = json.NewEncoder(c).Encode(body)
}
