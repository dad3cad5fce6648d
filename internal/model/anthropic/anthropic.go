// Package anthropic speaks Anthropic's Messages API, to Anthropic itself, to a
// server that copies it, or to Amazon Bedrock.
package anthropic

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/lensgate/lensgate/internal/model/wire"
	"github.com/lensgate/lensgate/pipeline"
)

// apiVersion is the one that Anthropic's SDK sends, at the version whose description the tests use.
const apiVersion = "2026-10-21"

// API is a [wire.API].
type API struct {
	wire.Model
	Bedrock *Bedrock // nil unless calls go there
}

// Name implements [wire.API].
func (api API) Name() string {
	if api.Bedrock != nil {
		return "bedrock"
	}
	return "anthropic"
}

// Features implements [wire.API].
func (API) Features() wire.Features { return wire.Schema | wire.Caching | wire.Thinking }

// Send implements [wire.API].
func (api API) Send(ctx context.Context, x *wire.Exchange, use wire.Features, call pipeline.Call) (io.Reader, error) {
	r := api.request(use, call)
	if api.Bedrock != nil {
		return api.Bedrock.send(ctx, x, api.ID, r)
	}
	r.Model, r.Stream = api.ID, true
	post, _, err := newPost(ctx, x, "/v1/messages", r)
	if err != nil {
		return nil, err
	}
	post.Header.Set("Anthropic-Version", apiVersion)
	if x.Key() != "" {
		post.Header.Set("Authorization", "Bearer "+x.Key())
	}
	response, err := x.Do(post) //nolint:bodyclose // the exchange closes it
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}

func newPost(ctx context.Context, x *wire.Exchange, path string, r request) (post *http.Request, body []byte, err error) {
	body, err = json.Marshal(r)
	if err != nil {
		return nil, nil, err
	}
	post, err = http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(x.Address(), "/")+path, bytes.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	post.Header.Set("Content-Type", "application/json")
	post.Header.Set("Accept", "application/json")
	return post, body, nil
}

// ReadEvent implements [wire.API].
func (API) ReadEvent(event gjson.Result, a *wire.Answer) {
	switch event.Get("type").Str {
	case "content_block_start":
		a.AddContent(event.Get("content_block"))
	case "content_block_delta":
		a.AddContent(event.Get("delta"))
	case "message_delta":
		a.Finish(event.Get("delta.stop_reason").Str)
	case "message_stop":
		a.Close()
	}
}

// ReadDocument implements [wire.API].
func (API) ReadDocument(document gjson.Result, a *wire.Answer) {
	a.AddContent(document.Get("content"))
	a.Finish(document.Get("stop_reason").Str)
}
