// Package model calls any OpenAI-compatible server, and knows the windows and
// prices of common models.
package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/sashabaranov/go-openai"

	"github.com/lensgate/lensgate/pipeline"
)

// Options say which model to call, and where.
type Options struct {
	BaseURL, Key string
	Name, Effort string
	// Silence is how long a call may go without a byte from the server.
	Silence time.Duration
}

// A Client is a [pipeline.Model].
type Client struct {
	Options
	base *url.URL
	http *http.Client

	mu      sync.Mutex
	dialect dialect
}

// New checks the options and returns a client.
func New(o Options) (*Client, error) {
	base, err := url.Parse(cmp.Or(o.BaseURL, "https://api.openai.com/v1"))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("the model's address (OPENAI_BASE_URL, model.base_url) must be a URL such as http://127.0.0.1:8080/v1")
	}
	base.Path = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/chat/completions")
	if isAzure(base) && base.Path == "" {
		base.Path = "/openai/v1"
	}
	// A redirect could carry the key and the diff to another host.
	noRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{Options: o, base: base, http: &http.Client{CheckRedirect: noRedirect}, dialect: firstDialect(o.Name)}, nil
}

func isAzure(u *url.URL) bool { return strings.HasSuffix(u.Hostname(), ".azure.com") }

// Complete makes one call. If the server refuses a parameter, it does without
// that one, now and for later calls; such a refusal costs nothing.
func (c *Client) Complete(ctx context.Context, call pipeline.Call) (pipeline.Response, error) {
	for {
		c.mu.Lock()
		spoken := c.dialect
		c.mu.Unlock()

		x := &exchange{client: c, lens: call.Lens, answerTokens: call.AnswerTokens}
		response, err := x.run(ctx, spoken.request(c.Options, call), spoken.whole)
		if err == nil {
			return response, nil
		}
		fault := x.fault(err)
		next, adapted := spoken.adapt(fault)
		if !adapted {
			failure := c.classify(fault)
			if fault.inPlaceOfReply() && !failure.Fatal {
				response.Problem = failure.Message // like any bad reply, it gets one more chance
				return response, nil
			}
			return response, failure
		}
		c.mu.Lock()
		if c.dialect == spoken { // else another call has just adapted it
			c.dialect = next
		}
		c.mu.Unlock()
	}
}

func (x *exchange) run(ctx context.Context, request openai.ChatCompletionRequest, whole bool) (pipeline.Response, error) {
	ctx, stop := x.watch(ctx)
	defer stop()
	address := *x.client.base
	address.RawQuery = "" // Do puts it back, after the path
	config := openai.DefaultConfig(x.client.Key)
	config.BaseURL, config.HTTPClient = address.String(), x
	config.EmptyMessagesLimit = 1 << 20 // gateways send keep-alive comments while a model thinks
	api := openai.NewClientWithConfig(config)

	var a answer
	var err error
	if whole {
		_, err = api.CreateChatCompletion(ctx, request)
	} else {
		err = x.stream(ctx, api, request, &a)
	}
	if x.document != nil { // asked for or not, the server sent one JSON document
		return x.readDocument()
	}
	return a.response(), err
}

func (x *exchange) stream(ctx context.Context, api *openai.Client, request openai.ChatCompletionRequest, a *answer) error {
	stream, err := api.CreateChatCompletionStream(ctx, request)
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }()
	// No answer within its token limit comes near this size.
	const bytesPerToken = 16
	limit := x.answerTokens * bytesPerToken
	for {
		chunk, err := stream.Recv()
		switch {
		case err != nil && a.finish != "": // only the usage can have been lost
			return nil
		case errors.Is(err, io.EOF) && a.text.Len() > 0:
			return errBrokenOff
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		a.usage = cmp.Or(chunk.Usage, a.usage)
		for _, choice := range chunk.Choices {
			a.add(choice.Delta.Content, choice.Delta.Refusal, choice.FinishReason)
		}
		if a.text.Len() > limit {
			a.finish = openai.FinishReasonLength
			return nil
		}
		if a.text.Len() > 0 {
			x.answering()
		}
	}
}

func (x *exchange) readDocument() (pipeline.Response, error) {
	var document struct {
		Error   json.RawMessage
		Usage   *openai.Usage
		Choices []openai.ChatCompletionChoice
	}
	if err := json.Unmarshal(x.document, &document); err != nil {
		return pipeline.Response{}, errBrokenOff
	}
	a := answer{usage: document.Usage}
	if len(document.Choices) == 0 && len(document.Error) > 0 && string(document.Error) != "null" {
		return a.response(), &openai.RequestError{Body: x.document}
	}
	for _, choice := range document.Choices[:min(1, len(document.Choices))] {
		a.add(choice.Message.Content, choice.Message.Refusal, choice.FinishReason)
		for _, part := range choice.Message.MultiContent {
			a.add(part.Text, "", "")
		}
	}
	return a.response(), nil
}

// answer gathers a reply, whichever way it came.
type answer struct {
	text    strings.Builder
	refused bool
	finish  openai.FinishReason
	usage   *openai.Usage
}

func (a *answer) add(text, refusal string, finish openai.FinishReason) {
	a.text.WriteString(text)
	a.refused = a.refused || refusal != ""
	if finish != openai.FinishReasonNull {
		a.finish = cmp.Or(finish, a.finish)
	}
}

func (a *answer) response() pipeline.Response {
	r := pipeline.Response{Text: a.text.String()}
	switch {
	case a.refused:
		r.Problem = "the model refused to answer"
	case a.finish == openai.FinishReasonContentFilter:
		r.Problem = "the provider's content filter stopped the reply"
	case a.finish == openai.FinishReasonLength:
		r.CutOff, r.Problem = true, "the reply was cut off at its length limit (model.answer_tokens)"
	case a.finish == "error":
		r.Problem = "the provider ended the reply with an error"
	}
	if u := a.usage; u != nil {
		// Some servers leave reasoning out of completion_tokens but not out of the total.
		r.InputTokens, r.OutputTokens = u.PromptTokens, max(u.CompletionTokens, u.TotalTokens-u.PromptTokens, 0)
		if u.PromptTokensDetails != nil {
			r.CachedInputTokens = max(u.PromptTokensDetails.CachedTokens, 0)
		}
	}
	return r
}
