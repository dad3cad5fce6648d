package model

import (
	"testing"
	"time"

	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/pipeline"
)

func TestLookupKnowsAModelUnderItsOtherNames(t *testing.T) {
	for name, margin := range map[string]float64{Default: 0, "gpt-4.1-2025-04-14": 0, "openai/gpt-4.1": 0, "anthropic/claude-haiku-4-5-20251001": 0.3} {
		if info, known := Lookup(name); !known || info.Price == nil || info.TokenMargin != margin || info.Name != name {
			t.Errorf("%s: %+v", name, info)
		}
	}
	if info, known := Lookup("gpt-4.1-turbo-pro"); known || info.Price != nil {
		t.Errorf("a price was guessed: %+v", info)
	}
}

func TestAddresses(t *testing.T) {
	for typed, want := range map[string]string{
		"http://127.0.0.1:1/v1/":                 "http://127.0.0.1:1/v1",
		"http://127.0.0.1:1/v1/chat/completions": "http://127.0.0.1:1/v1",
		"https://team.openai.azure.com/":         "https://team.openai.azure.com/openai/v1",
	} {
		if c, err := New(Options{BaseURL: typed}); err != nil || c.base.String() != want {
			t.Errorf("%s: %v, %v", typed, c, err)
		}
	}
	if _, err := New(Options{BaseURL: "localhost:8080"}); err == nil {
		t.Error("took an address with no scheme")
	}
}

func TestAQueryInTheAddressIsKept(t *testing.T) {
	server := modeltest.Start(func(c *modeltest.Call) { c.Reply(c.Request.URL.RawQuery) })
	defer server.Close()
	c, _ := New(Options{BaseURL: server.URL + "/v1?api-version=1", Name: "m", Silence: time.Minute})
	if r, err := c.Complete(t.Context(), pipeline.Call{AnswerTokens: 10}); err != nil || r.Text != "api-version=1" {
		t.Errorf("%+v, %v", r, err)
	}
}
