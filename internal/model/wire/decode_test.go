package wire_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/model/anthropic"
	"github.com/lensgate/lensgate/internal/model/chat"
	"github.com/lensgate/lensgate/internal/model/responses"
	"github.com/lensgate/lensgate/internal/model/wire"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
	"github.com/lensgate/lensgate/pipeline"
)

const answerTokens = 100

var (
	chatAPI      wire.API = chat.API{}
	responsesAPI wire.API = responses.API{}
	messagesAPI  wire.API = anthropic.API{}
)

func events(data ...string) string { return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n" }

func delta(fields string) string { return `{"choices": [{"delta": {` + fields + `}}]}` }

func finish(reason string) string { return `{"choices": [{"finish_reason": "` + reason + `"}]}` }

func response(kind, fields string) string {
	return `{"type": "response.` + kind + `", "response": {"status": "` + kind + `", "error": null` + fields + `}}`
}

func stopReason(reason string) string {
	return `{"type": "message_delta", "delta": {"stop_reason": "` + reason + `"}}`
}

const (
	chatHi      = `{"choices": [{"delta": {"content": "hi"}}]}`
	responsesHi = `{"type": "response.output_text.delta", "delta": "hi"}`
	outputHi    = `, "output": [{"type": "message", "content": [{"type": "output_text", "text": "hi"}]}]`
	messagesHi  = `{"type": "content_block_delta", "delta": {"type": "text_delta", "text": "hi"}}`
	thinking    = `{"type": "content_block_delta", "delta": {"type": "thinking_delta", "thinking": "so"}}`
)

// bodies has, for each body, the start of its outcome.
var bodies = map[string]struct {
	api        wire.API
	body, want string
}{
	"no blank lines, CRLF and a BOM": {chatAPI, "\uFEFFdata:" + chatHi + "\r\ndata:" + finish("stop"), "whole: hi"},
	"an event on two lines": {
		chatAPI, "data: {\"choices\":\ndata: [{\"delta\": {\"content\": \"hi\"}}]}\n\n" + events("[DONE]"), "whole: hi",
	},
	"keep-alives":        {chatAPI, ": wait\n\nid: 1\nretry: 5\n" + events("ping", "", "null", chatHi, "[DONE]"), "whole: hi"},
	"empty errors":       {chatAPI, events(`{"error": {"code": 0, "message": ""}}`, chatHi, "[DONE]"), "whole: hi"},
	"a repeated message": {chatAPI, events(chatHi, `{"choices": [{"message": {"content": "hi"}}]}`, "[DONE]"), "whole: hi."},
	"junk after the end": {chatAPI, events(chatHi, finish("stop"), `{"usage": {`), "whole: hi"},
	"a lost piece":       {chatAPI, events(chatHi, `{"choices": [{"del`, finish("stop")), "retry: the call to server failed"},
	"no end":             {chatAPI, events(chatHi), "retry: the call to server failed: the reply broke off"},
	"only thoughts":      {chatAPI, events(delta(`"reasoning": "so"`)), "retry: the call to server failed"},
	"a page":             {chatAPI, "<html>", "fatal: server does not serve the chat API"},
	"too deep":           {chatAPI, strings.Repeat("[", 20_000), "retry: the call to server failed"},

	"a stop after length": {chatAPI, events(chatHi, finish("MAX_TOKENS"), finish("stop")), "cut off: the reply"},
	"a count at the limit": {
		chatAPI, events(chatHi, `{"usage": {"prompt_tokens": 9, "completion_tokens": 100}}`, "[DONE]"), "cut off",
	},
	"a limit spent on thought": {chatAPI, events(delta(`"reasoning": "{}"`), finish("length")), "cut off: the model spent"},
	"a reply under both names": {
		chatAPI, events(delta(`"reasoning": "{}", "reasoning_content": "{}"`), finish("stop")), "whole: {}.",
	},
	"a refusal as a part": {chatAPI, events(delta(`"content": [{"type": "refusal"}]`), "[DONE]"), "problem: the model refused"},

	"an error as text": {
		chatAPI, events(`{"error": "no the-secret-key"}`),
		"problem: server sent an error in place of a reply (it says: no [key])",
	},
	"a named error event":  {chatAPI, "event: error\ndata: it broke\n\n", "problem: server sent an error"},
	"llama.cpp's error":    {chatAPI, `error: {"code": 400, "message": "exceeds the context size"}`, "free: the prompt is over"},
	"a bare error":         {chatAPI, ": wait\n" + `{"error": {"code": 503}}`, "free retry: server answered 503"},
	"an error in a choice": {chatAPI, events(chatHi, `{"choices": [{"error": {"code": 502}}]}`), "retry: server answered 502"},
	"the provider's words": {
		chatAPI, events(`{"error": {"code": 429, "message": "Error", "metadata": {"raw": "busy"}}}`),
		"free retry: server is rate limiting (429) (it says: Error busy)",
	},

	"responses in pieces": {responsesAPI, events(responsesHi, response("completed", outputHi)), "whole: hi."},
	"responses at once":   {responsesAPI, events(response("completed", outputHi)), "whole: hi."},
	"responses document":  {responsesAPI, `{"status": "completed"` + outputHi + `}`, "whole: hi."},
	"responses unended":   {responsesAPI, events(responsesHi), "retry: the call to server failed"},
	"responses cut off": {
		responsesAPI, events(responsesHi, response("incomplete", `, "incomplete_details": {"reason": "max_output_tokens"}`)),
		"cut off",
	},
	"responses incomplete": {responsesAPI, events(responsesHi, response("incomplete", "")), "problem: the provider ended"},
	"responses failed": {
		responsesAPI, events(`{"type": "response.failed", "response": {"error": {"code": "server_error"}}}`),
		"free retry: server answered 500",
	},
	"responses error": {
		responsesAPI, events(`{"type": "error", "code": "rate_limit_exceeded", "message": "slow"}`),
		"free retry: server is rate limiting",
	},

	"messages with thoughts": {messagesAPI, events(thinking, `{"type": "new"}`, messagesHi, stopReason("end_turn")), "whole: hi."},
	"messages document":      {messagesAPI, `{"content": [{"type": "text", "text": "hi"}]}`, "whole: hi."},
	"messages refusal":       {messagesAPI, events(messagesHi, stopReason("refusal")), "problem: the model refused"},
	"messages off schema":    {messagesAPI, events(messagesHi, stopReason("schema_enforcement_failed")), "problem"},
	"messages all thought":   {messagesAPI, events(thinking, stopReason("max_tokens")), "cut off: the model spent"},
	"messages overloaded": {
		messagesAPI, events(messagesHi, `{"type": "error", "error": {"type": "overloaded_error"}}`), "retry: server answered 529",
	},
}

func outcome(r pipeline.Response, err error) string {
	var failed *pipeline.CallError
	switch {
	case errors.As(err, &failed):
		var kinds []string
		for kind, is := range map[string]bool{"fatal": failed.Fatal, "free": failed.Free, "retry": failed.Retry} {
			if is {
				kinds = append(kinds, kind)
			}
		}
		slices.Sort(kinds)
		return cmp.Or(strings.Join(kinds, " "), "failed") + ": " + failed.Message
	case r.CutOff:
		return "cut off: " + r.Problem
	case r.Problem != "":
		return "problem: " + r.Problem
	}
	return "whole: " + r.Text + "."
}

func TestBodiesAreReadForTheirMeaning(t *testing.T) {
	for name, c := range bodies {
		if got := outcome(wire.Decode(c.api, c.body, answerTokens)); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

// usages has, for each way of counting, the input, cached, written and output tokens.
var usages = map[string]string{
	`"prompt_tokens": 90, "completion_tokens": 5,
		"prompt_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 20}`: "90 60 20 5",
	`"input_tokens": 90, "output_tokens": 5,
		"input_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 20}`: "90 60 20 5",
	`"input_tokens": 70, "output_tokens": 5, "cache_read_input_tokens": 0, "cache_creation_input_tokens": 20`: "90 0 20 5",
	`"input_tokens": 0, "output_tokens": 5, "cache_read_input_tokens": 90`:                                    "90 90 0 5",
	`"prompt_tokens": 90, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 20`:                   "90 60 20 0",
	`"prompt_tokens": 10, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 20`:                   "90 60 20 0",
	`"prompt_tokens": 90, "prompt_cache_hit_tokens": 60, "prompt_tokens_details": null`:                       "90 60 0 0",
	`"prompt_tokens": "90", "completion_tokens": 5.0, "total_tokens": 125`:                                    "90 0 0 35",
	`"prompt_tokens": 90, "completion_tokens": 5, "completion_tokens_details": {"reasoning_tokens": 30}`:      "90 0 0 35",
	`"prompt_tokens": -1, "completion_tokens": 1e30`:                                                          "0 0 0 0",
}

func counts(r pipeline.Response) string {
	return fmt.Sprint(r.InputTokens, r.CachedInputTokens, r.CacheWriteTokens, r.OutputTokens)
}

func TestUsageMeansTheSameInEverySpelling(t *testing.T) {
	for fields, want := range usages {
		r, err := wire.Decode(chatAPI, `{"usage": {`+fields+`}}`, answerTokens)
		assert.Equal(t, fields, fmt.Sprint(counts(r), " ", err), want+" <nil>")
	}
}

func TestCountsFromTheStartOfAStreamHoldOnlyIfItEnds(t *testing.T) {
	start := events(`{"type": "message_start", "message": {"usage":`+
		`{"input_tokens": 30, "cache_read_input_tokens": 60, "output_tokens": 1}}}`, messagesHi)
	end := events(`{"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 5}}`)
	ended, _ := wire.Decode(messagesAPI, start+end, answerTokens)
	assert.Equal(t, "ended", counts(ended), "90 60 0 5")
	broken, _ := wire.Decode(messagesAPI, start, answerTokens)
	assert.Equal(t, "broken off", counts(broken), "0 0 0 1")
}

func FuzzDecode(f *testing.F) {
	var examples []string
	for _, name := range slices.Sorted(maps.Keys(bodies)) {
		examples = append(examples, bodies[name].body)
	}
	for _, fields := range slices.Sorted(maps.Keys(usages)) {
		examples = append(examples, `{"usage": {`+fields+`}}`)
	}
	seeded.Corpus(f, examples...)
	f.Fuzz(func(t *testing.T, body string) {
		for _, api := range []wire.API{chatAPI, responsesAPI, messagesAPI} {
			r, err := wire.Decode(api, body, answerTokens)
			result := outcome(r, err)
			var failed *pipeline.CallError
			switch {
			case err != nil && (!errors.As(err, &failed) || failed.Message == "" || failed.After < 0):
				t.Errorf("an error that the pipeline cannot act on: %#v", err)
			case min(r.CachedInputTokens, r.CacheWriteTokens, r.OutputTokens) < 0,
				r.CachedInputTokens+r.CacheWriteTokens > r.InputTokens:
				t.Errorf("counts that do not add up: %s", counts(r))
			case r.CutOff && r.Problem == "":
				t.Error("cut off, with no problem")
			case !strings.HasPrefix(result, "whole") && strings.Contains(result, "the-secret-key"):
				t.Errorf("the key is in %s", result)
			}

			// A field that we do not use changes nothing. Errors are left out, as they may quote it.
			padded := strings.ReplaceAll(body, `data: {"`, `data: {"x_new": [{"a": null}, 1.5], "`)
			again, againErr := wire.Decode(api, padded, answerTokens)
			if strings.HasPrefix(result, "whole") && strings.Count(body, "data: {") == strings.Count("\n"+body, "\ndata: {") {
				assert.Equal(t, "with another field", outcome(again, againErr), result)
			}
		}
	})
}
