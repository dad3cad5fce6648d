package wire

import (
	"net/http"
	"strings"
	"testing"
	"time"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/pipeline"
)

func TestWaitsAreFoundInHeadersAndBodies(t *testing.T) {
	for _, c := range []struct {
		header, body string
		want         time.Duration
	}{
		{"Retry-After: 2", "try again in 9s", 2 * time.Second},
		{"Retry-After-Ms: 250", "", 250 * time.Millisecond},
		{"Retry-After: 1e99", "", longestWait},
		{"Retry-After: NaN", "", 0},
		{"Retry-After: Mon, 01 Jan 2001 00:00:00 GMT", "", 0},
		{"", `{"retrydelay": "58s", "message": "please retry in 58.5s."}`, 58500 * time.Millisecond},
		{"", `{"raw": "{\"retrydelay\": \"7s\"}"}`, 7 * time.Second},
		{"", `{"retry_after": 3}`, 3 * time.Second},
		{"", "please try again in 1m30.5s. visit", 90500 * time.Millisecond},
		{"", "try again in 20ms", 20 * time.Millisecond},
		{"", "please retry after 6 seconds", 6 * time.Second},
		{"", "try again in 2 minutes", 2 * time.Minute},
		{"", "try again later", 0},
	} {
		name, value, _ := strings.Cut(c.header, ": ")
		assert.Equal(t, c.header+c.body, waitFor(http.Header{name: {value}}, c.body), c.want)
	}
}

func TestTheBreakpointLeavesTheTextWholeAndNoPartBlank(t *testing.T) {
	for shared, want := range map[int]Split{
		0:  {Message: -1},
		1:  {Message: -1},
		3:  {1, " a", "é b\n"}, // not inside a character
		6:  {1, " aé b\n", ""},
		99: {1, " aé b\n", ""},
	} {
		call := pipeline.Call{SharedBytes: shared, Messages: []pipeline.Message{
			{Role: "system", Content: "s"}, {Role: "user", Content: " aé b\n"}, {Role: "user", Content: "more"},
		}}
		assert.Equal(t, "split", SplitAtBreakpoint(call, Caching), want)
	}
}

func TestARefusalDropsTheFeatureThatItNames(t *testing.T) {
	const all = ^Features(0)
	for message, want := range map[string]Features{
		"unknown parameter: 'prompt_cache_key'":                 CacheKey,
		"output_config.format: extra inputs are not permitted":  Schema,
		"adaptive thinking is not supported on this model":      Thinking,
		"unsupported parameter: 'store'":                        NoStore,
		"max_tokens is too large: at most 8192":                 0,
		"context length exceeded; lower max_tokens":             0,
		"unsupported value: 'reasoning_effort' does not take x": 0,
	} {
		assert.Equal(t, message, all.refusedBy(&fault{status: http.StatusBadRequest, body: message}), want)
	}
}
