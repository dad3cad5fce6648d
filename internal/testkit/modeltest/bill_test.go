package modeltest

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

// words returns text of n tokens.
func words(word string, n int) string { return strings.Repeat(" "+word, n) }

// request has 2,000 tokens that others share, with a mark after them unless that is "", and 100 of its own.
func request(model, mark, own string) object {
	shared := object{"type": "text", "text": words("shared", 2000)}
	if mark != "" {
		shared[mark] = object{}
	}
	content := []any{shared, object{"type": "text", "text": words(own, 100)}}
	return object{"model": model, "messages": []any{object{"role": "user", "content": content}}}
}

func with(body object, key string, value any) object {
	body[key] = value
	return body
}

func post(t *testing.T, s *Server, api API, body object) (status int, reply string) {
	t.Helper()
	data, _ := json.Marshal(body)
	response, err := s.Client().Post(s.URL+string(api), "application/json", bytes.NewReader(data))
	if err != nil {
		t.Error(err)
		return 0, ""
	}
	defer func() { _ = response.Body.Close() }()
	data, _ = io.ReadAll(response.Body)
	return response.StatusCode, string(data)
}

func billingServer(t *testing.T) *Server {
	s := StartBilling(func(c *Call) { c.Reply(words("fine", 10)) })
	t.Cleanup(s.Close)
	return s
}

func TestEachProviderCachesByItsOwnRule(t *testing.T) {
	const breakpoint, control = "prompt_cache_breakpoint", "cache_control"
	explicit := object{"prompt_cache_options": object{"mode": "explicit"}}
	for name, c := range map[string]struct {
		api           API
		model, mark   string
		settings      object
		read, written int     // by two calls
		microUSD      float64 // for their input
	}{
		"any prefix, in steps":         {Chat, "gpt-4.1", "", nil, 1920, 0, 2280*2 + 1920*0.5},
		"no breakpoint":                {Chat, "gpt-6.1-sol", "", nil, 0, 4200, 4200 * 2.5},
		"a breakpoint, and the end":    {Chat, "gpt-6.1-sol", breakpoint, nil, 2000, 2200, 2200*2.5 + 2000*0.1},
		"only a breakpoint":            {Chat, "gpt-6.1-sol", breakpoint, explicit, 2000, 2000, 200*2 + 2000*2.6},
		"explicit, with none":          {Chat, "gpt-6.1-sol", "", explicit, 0, 0, 4200 * 2},
		"another provider's mark":      {Chat, "gpt-6.1-sol", control, explicit, 0, 0, 4200 * 2},
		"no cache_control":             {Messages, "claude-sonnet-5-5", "", nil, 0, 0, 4200 * 2},
		"cache_control":                {Messages, "claude-sonnet-5-5", control, nil, 2000, 2000, 200*2 + 2000*2.6},
		"cache_control on the request": {Messages, "claude-sonnet-5-5", "", object{control: object{}}, 0, 4200, 4200 * 2.5},
		"too short a prefix":           {Messages, "claude-haiku-4-5", control, nil, 0, 0, 4200},
		"the compatible endpoint":      {Chat, "claude-sonnet-5-5", control, nil, 0, 0, 4200 * 2},
		"a gateway":                    {Chat, "anthropic/claude-sonnet-5.5", control, nil, 2000, 2000, 200*2 + 2000*2.6},
	} {
		t.Run(name, func(t *testing.T) {
			s := billingServer(t)
			for _, own := range []string{"one", "two"} {
				body := request(c.model, c.mark, own)
				for key, value := range c.settings {
					body[key] = value
				}
				post(t, s, c.api, body)
			}
			bill := s.Bill()
			assert.Equal(t, "input, read, written, output",
				[4]int{bill.InputTokens, bill.CachedTokens, bill.WrittenTokens, bill.OutputTokens},
				[4]int{4200, c.read, c.written, 20})
			assert.Equal(t, "millionths of a dollar", math.Round(bill.InputUSD*1e6), c.microUSD)
		})
	}
}

func TestAFurtherTurnFindsTheConversationSoFar(t *testing.T) {
	for api, model := range map[API]string{Chat: "gpt-6.1-sol", Messages: "claude-sonnet-5-5"} {
		s := billingServer(t)
		body := with(request(model, "", "one"), "cache_control", object{})
		post(t, s, api, body)
		turn := object{"role": "user", "content": words("more", 50)}
		post(t, s, api, with(body, "messages", append(body["messages"].([]any), turn)))
		second := Total(s.Calls()[1:])
		assert.Equal(t, model, [2]int{second.CachedTokens, second.WrittenTokens}, [2]int{2100, 50})
	}
}

func TestAnotherSchemaAnotherModelAndTimeAllMiss(t *testing.T) {
	s := billingServer(t)
	send := func(model, kind string) int {
		format := object{"json_schema": object{"schema": object{"type": kind}}}
		post(t, s, Chat, with(request(model, "prompt_cache_breakpoint", "one"), "response_format", format))
		calls := s.Calls()
		return Total(calls[len(calls)-1:]).CachedTokens
	}
	for _, model := range []string{"gpt-4.1", "gpt-6.1-sol", "gpt-6-luna"} {
		assert.Equal(t, "a first call to "+model, send(model, "object"), 0)
		assert.Equal(t, "the same again hits", send(model, "object") > 2000, true)
		assert.Equal(t, "another schema", send(model, "array"), 0)
	}
	s.ExpireCache()
	assert.Equal(t, "later", send("gpt-4.1", "object"), 0)
}

func TestCallsThatStartTogetherAllMiss(t *testing.T) {
	var arrived, answered sync.WaitGroup
	arrived.Add(3)
	s := StartBilling(func(c *Call) {
		arrived.Done()
		arrived.Wait()
		c.Reply("fine")
	})
	defer s.Close()
	for range 3 {
		answered.Go(func() { post(t, s, Messages, request("claude-sonnet-5-5", "cache_control", "one")) })
	}
	answered.Wait()
	assert.Equal(t, "read and written", [2]int{s.Bill().CachedTokens, s.Bill().WrittenTokens}, [2]int{0, 6000})
}

func TestARefusedCallCostsNothingAndCachesNothing(t *testing.T) {
	s := StartBilling(func(c *Call) {
		if c.Nth == 1 {
			c.Fail(http.StatusTooManyRequests, "", "slow down")
			return
		}
		c.Chunk("fine", "stop")
		c.Usage(0, 3000)
	})
	defer s.Close()
	for range 2 {
		post(t, s, Chat, request("gpt-4.1", "", "one"))
	}
	status, _ := post(t, s, Chat, request("unheard-of", "", "one"))
	assert.Equal(t, "an unknown model", status, http.StatusNotFound)
	marked := request("", "cache_control", "one")["messages"].([]any)
	status, _ = post(t, s, Messages, object{"model": "claude-sonnet-5-5", "messages": slices.Repeat(marked, 5)})
	assert.Equal(t, "five marks", status, http.StatusBadRequest)
	assert.Equal(t, "bill", s.Bill(), Bill{InputTokens: 2100, OutputTokens: 3000, InputUSD: 0.0042, OutputUSD: 0.024})
}

func TestUsageIsReportedInEachAPIsOwnTerms(t *testing.T) {
	for api, want := range map[API][]string{
		Chat:      {`"prompt_tokens":2100`, `"cache_write_tokens":2100`, `"completion_tokens":10`, `"finish_reason":"stop"`},
		Responses: {`"input_tokens":2100`, `"cache_write_tokens":2100`, `"output_tokens":10`, `"status":"completed"`},
		Messages:  {`"input_tokens":100`, `"cache_creation_input_tokens":2000`, `"output_tokens":10`, `"end_turn"`},
	} {
		for _, stream := range []bool{false, true} {
			s := billingServer(t)
			body := with(request("gpt-6.1-sol", "cache_control", "one"), "stream", stream)
			switch api {
			case Chat:
				body["stream_options"] = object{"include_usage": true}
			case Responses:
				body["input"], body["messages"] = body["messages"], nil
			case Messages:
				body["model"] = "claude-sonnet-5-5"
			}
			_, reply := post(t, s, api, body)
			assert.Contains(t, reply, want...)
			assert.Equal(t, "one JSON value", json.Valid([]byte(reply)), !stream)
			assert.Equal(t, "prompt", s.Calls()[0].Prompt, words("shared", 2000)+words("one", 100)+"\n")
		}
	}
}
