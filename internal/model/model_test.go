package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/aws/smithy-go/eventstream"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/internal/testkit/toolstest"
	"github.com/lensgate/lensgate/pipeline"
)

func complete(t *testing.T, o Options, call pipeline.Call) (pipeline.Response, error) {
	t.Helper()
	o.Silence = time.Minute
	client, err := New(o)
	if err != nil {
		t.Fatal(err)
	}
	call.AnswerTokens = 100
	call.Messages = []pipeline.Message{{Role: "user", Content: "shared, own"}}
	return client.Complete(t.Context(), call)
}

func TestAnAddressMayBeGivenWithOrWithoutItsPath(t *testing.T) {
	for _, c := range []struct{ api, typed, want string }{
		{Chat, "http://127.0.0.1:1/v1/", "http://127.0.0.1:1/v1"},
		{Chat, "http://127.0.0.1:1/v1/chat/completions", "http://127.0.0.1:1/v1"},
		{Responses, "http://127.0.0.1:1/v1/responses", "http://127.0.0.1:1/v1"},
		{Chat, "https://team.openai.azure.com/", "https://team.openai.azure.com/openai/v1"},
		{Anthropic, "http://127.0.0.1:1/gateway/v1/messages", "http://127.0.0.1:1/gateway"},
		{Anthropic, "http://127.0.0.1:1/v1", "http://127.0.0.1:1"},
	} {
		base, err := parseAddress(c.api, c.typed)
		assert.Equal(t, c.typed, fmt.Sprint(base, " ", err), c.want+" <nil>")
	}
	_, err := New(Options{BaseURL: "localhost:8080", AddressSetting: "OPENAI_BASE_URL"})
	assert.Contains(t, fmt.Sprint(err), "OPENAI_BASE_URL", "must be a URL")
}

func TestLocalAddresses(t *testing.T) {
	for want, hosts := range map[bool][]string{
		true: {
			"127.0.0.1:8080", "LOCALHOST", "[::1]:1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.9", "[fd00::1]",
			"[::ffff:10.0.0.1]", "100.100.1.1", "ollama:11434", "host.docker.internal", "studio.local.",
		},
		false: {"models.example.com", "localhost.example.com", "203.0.113.7", "172.32.0.1", "[2001:db8::1]"},
	} {
		for _, host := range hosts {
			assert.Equal(t, host, IsLocal("http://"+host+"/v1"), want)
		}
	}
	assert.Equal(t, "a provider's own", IsLocal(""), false)
}

func TestAQueryInTheAddressIsKept(t *testing.T) {
	server := modeltest.Start(func(c *modeltest.Call) { c.Reply(c.Request.URL.RawQuery) })
	defer server.Close()
	for _, api := range []string{Chat, Responses, Anthropic} {
		r, err := complete(t, Options{API: api, ID: "m", BaseURL: server.URL + "/v1?api-version=1"}, pipeline.Call{})
		assert.Equal(t, api, fmt.Sprint(r.Text, " ", err), "api-version=1 <nil>")
	}
}

func TestNoConnectionIsKeptForAnotherCall(t *testing.T) {
	server := modeltest.Start(func(c *modeltest.Call) { c.Reply(c.Request.Header.Get("Connection")) })
	defer server.Close()
	for _, api := range []string{Chat, Responses, Anthropic} {
		r, err := complete(t, Options{API: api, ID: "m", BaseURL: server.URL + "/v1"}, pipeline.Call{})
		assert.Equal(t, api, fmt.Sprint(r.Text, " ", err), "close <nil>")
	}
}

func TestAnthropicsSDKTakesNothingFromTheProcess(t *testing.T) {
	server := modeltest.Start(func(c *modeltest.Call) { c.Reply("ok") })
	defer server.Close()
	t.Setenv("ANTHROPIC_BASE_URL", server.URL+"/stray")
	for _, name := range []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_PROFILE"} {
		t.Setenv(name, "stray")
	}
	t.Setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Other: stray")
	if _, err := complete(t, Options{API: Anthropic, ID: "m", BaseURL: server.URL}, pipeline.Call{}); err != nil {
		t.Fatal(err)
	}
	request := server.Calls()[0].Request
	assert.Lacks(t, fmt.Sprint(request.URL, request.Header), "stray", "Authorization")
}

// bedrockStream encodes events as Bedrock does. One that is not JSON is the name of an exception.
func bedrockStream(t *testing.T, events ...string) []byte {
	var stream bytes.Buffer
	for _, event := range events {
		var message eventstream.Message
		if json.Valid([]byte(event)) {
			message.Headers.Set(":message-type", eventstream.StringValue("event"))
			message.Headers.Set(":event-type", eventstream.StringValue("chunk"))
			message.Payload, _ = json.Marshal(map[string][]byte{"bytes": []byte(event)})
		} else {
			message.Headers.Set(":message-type", eventstream.StringValue("exception"))
			message.Headers.Set(":exception-type", eventstream.StringValue(event))
			message.Payload = []byte(`{"message": "Too many tokens."}`)
		}
		if err := eventstream.NewEncoder().Encode(&stream, message); err != nil {
			t.Fatal(err)
		}
	}
	return stream.Bytes()
}

func TestBedrock(t *testing.T) {
	streams := map[string][]byte{
		"throttled": bedrockStream(t, "throttlingException"),
		"answered": bedrockStream(t,
			`{"type": "message_start", "message": {"usage": {"input_tokens": 3, "cache_creation_input_tokens": 7}}}`,
			`{"type": "content_block_delta", "delta": {"type": "text_delta", "text": "ok"}}`,
			`{"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 2}}`,
			`{"type": "message_stop"}`),
	}
	requests := make(chan string, 3)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- fmt.Sprintln(r.URL.Path, r.Header.Get("Authorization"), string(body))
		w.Header().Set("Content-Type", "application/vnd.amazon.eventstream")
		_, _ = w.Write(streams[r.Header.Get("X-Lensgate-Call")])
	}))
	defer server.Close()
	o := Options{
		API: Bedrock, ID: "us.anthropic.claude-sonnet-5-5",
		Getenv: toolstest.Getenv(append(toolstest.AWS(), "AWS_ENDPOINT_URL_BEDROCK_RUNTIME="+server.URL)),
	}

	r, err := complete(t, o, pipeline.Call{Lens: "answered", SharedBytes: 7})
	assert.Equal(t, "error", err, nil)
	assert.Equal(t, "response", r, pipeline.Response{Text: "ok", InputTokens: 10, CacheWriteTokens: 7, OutputTokens: 2})
	assert.Contains(t, <-requests, "/model/us.anthropic.claude-sonnet-5-5/invoke-with-response-stream",
		"AWS4-HMAC-SHA256 Credential=test-access/", "/us-east-1/bedrock/", `"anthropic_version"`, `"cache_control"`)

	o.Key = "bedrock-key"
	_, err = complete(t, o, pipeline.Call{Lens: "throttled"})
	var failed *pipeline.CallError
	if !errors.As(err, &failed) || !failed.Limited {
		t.Errorf("not a rate limit: %v", err)
	}
	assert.Contains(t, <-requests, "Bearer bedrock-key")
}
