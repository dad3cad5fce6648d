// Package wire holds what the HTTP APIs of model servers have in common: the
// exchange and its watchdog, the reading of streams, usage, reasoning, errors and
// waits, and doing without a parameter that a server refuses.
//
// It is tolerant of form and strict about meaning. Only the fields that we use are
// read, and a reply counts as whole only if the server said that it had ended.
package wire

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/lensgate/lensgate/internal/model/catalogue"
	"github.com/lensgate/lensgate/pipeline"
)

// An API is one way to ask a server for an answer.
type API interface {
	// Name is the value of model.api that chooses it.
	Name() string
	// Features returns the optional parts of a request to use until the server refuses one.
	Features() Features
	// Send makes the request through x, and returns the body of a success.
	Send(ctx context.Context, x *Exchange, use Features, call pipeline.Call) (io.Reader, error)
	// ReadEvent adds one event of a stream to the answer.
	ReadEvent(event gjson.Result, a *Answer)
	// ReadDocument adds a reply that came in one piece.
	ReadDocument(document gjson.Result, a *Answer)
}

// A Server is where calls go, and what they carry.
type Server struct {
	Base    *url.URL
	Key     string
	Headers http.Header
	// Secrets are kept out of errors, as the key and the headers' values are.
	Secrets []string
	// Silence is how long a call may go without a byte from the server.
	Silence time.Duration
	// KeySetting and AddressSetting name what a user changes to correct the key and the address.
	KeySetting, AddressSetting string
}

// A Model is what the server is asked to run.
type Model struct {
	ID, Effort string
	Traits     catalogue.Traits
}

// LowTemperature keeps reviews steady. It is not 0, which go-openai would leave out.
const LowTemperature = 0.1

// TakesTemperature reports whether to send one. Claude refuses it once an effort turns thinking on.
func (m Model) TakesTemperature() bool {
	thinking := m.Traits.Maker == catalogue.Anthropic && m.Effort != "" && m.Effort != "none"
	return m.Traits.LowTemperature && !thinking
}

// A Client is a [pipeline.Model].
type Client struct {
	api    API
	server Server
	model  string
	http   *http.Client

	mu       sync.Mutex
	features Features
}

// NewClient returns a client for one model at one server.
func NewClient(api API, server Server, model string) *Client {
	// A redirect could carry the key and the diff to another host.
	noRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{
		api: api, server: server, model: model,
		http: &http.Client{CheckRedirect: noRedirect}, features: api.Features(),
	}
}

// Complete makes one call. If the server refuses a parameter, it does without
// that one, now and for later calls; such a refusal costs nothing.
func (c *Client) Complete(ctx context.Context, call pipeline.Call) (pipeline.Response, error) {
	// Caching needs a message in parts, and servers have no common words for refusing that. So after a
	// refusal that names no cause, the call is tried without caching. That is kept for later calls only
	// if it helps, since it gives up the cache.
	var suspected Features
	for {
		use := c.currentFeatures() &^ suspected
		response, f := c.attempt(ctx, use, call)
		if f == nil {
			c.dropFeatures(suspected)
			return response, nil
		}
		refused := use.refusedBy(f)
		switch {
		case refused != 0:
			c.dropFeatures(refused)
		case use&Caching != 0 && call.SharedBytes > 0 && f.isUnexplained():
			suspected = Caching
		default:
			return c.fail(response, f)
		}
	}
}

func (c *Client) currentFeatures() Features {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.features
}

func (c *Client) dropFeatures(refused Features) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.features &^= refused
}

func (c *Client) attempt(ctx context.Context, use Features, call pipeline.Call) (pipeline.Response, *fault) {
	x := &Exchange{client: c, lens: call.Lens}
	ctx, stop := x.startWatchdog(ctx)
	defer stop()

	answer := &Answer{limit: call.AnswerTokens, onText: x.shortenTimeout}
	body, err := c.api.Send(ctx, x, use, call)
	if err == nil {
		err = decode(body, c.api, answer)
	}
	if err != nil {
		return answer.usageOnly(), x.fault(ctx, err, answer)
	}
	return answer.response(), nil
}

// fail returns a fault as an error, or as a bad reply if the server sent it in place of one.
func (c *Client) fail(response pipeline.Response, f *fault) (pipeline.Response, error) {
	failure := c.classify(f)
	if f.inPlaceOfReply() && !failure.Fatal && !f.overWindow() {
		response.Problem = failure.Message // like any bad reply, it gets one more chance
		return response, nil
	}
	return response, failure
}
