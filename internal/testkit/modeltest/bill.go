package modeltest

import (
	"net/http"
	"strings"
	"sync"
)

// A Bill is what some calls used, and what they cost in US dollars. Every model's
// tokens are counted with OpenAI's encoding, since Anthropic's is not public.
type Bill struct {
	InputTokens                 int
	CachedTokens, WrittenTokens int // both are a part of the input
	OutputTokens                int
	InputUSD, OutputUSD         float64
}

// USD returns the whole cost.
func (b Bill) USD() float64 { return b.InputUSD + b.OutputUSD }

// Total adds up what a billing server charged for the calls. A refused call costs nothing.
func Total(calls []*Call) Bill {
	var sum Bill
	for _, call := range calls {
		b := call.account.total()
		sum.InputTokens += b.InputTokens
		sum.CachedTokens += b.CachedTokens
		sum.WrittenTokens += b.WrittenTokens
		sum.OutputTokens += b.OutputTokens
		sum.InputUSD += b.InputUSD
		sum.OutputUSD += b.OutputUSD
	}
	return sum
}

// A tariff is a model's prices, in US dollars per million tokens, and how it caches.
type tariff struct {
	input, cached, output float64
	minCached             int // the fewest tokens of a prefix that it caches
	caching               cachingRule
}

// writeFactor is what both providers charge for a cache write, over plain input.
const writeFactor = 1.25

// tariffs is kept apart from the product's catalogue, so that each checks the other.
// The figures are those of LiteLLM 1.114.2's price list.
var tariffs = map[string]tariff{
	"gpt-4.1":           {2, 0.5, 8, 1024, anyPrefix},
	"gpt-5.4":           {2.5, 0.25, 15, 1024, anyPrefix},
	"gpt-6.1-sol":       {2, 0.1, 10, 1024, atBreakpoints},
	"gpt-6-luna":        {0.1, 0.01, 0.5, 1024, atBreakpoints},
	"claude-haiku-4-5":  {1, 0.1, 5, 4096, atCacheControl},
	"claude-sonnet-5-5": {2, 0.1, 10, 512, atCacheControl},
}

// An account is the charge for one call.
type account struct {
	tariff tariff
	cache  *cache
	quote  quote

	mu      sync.Mutex
	charged Bill
}

// openAccount works out the call's charge from what the cache has as it arrives. If the provider
// would refuse the request, it answers with that error and returns false.
func (c *Call) openAccount(from *cache) bool {
	name := textField(c.Body, "model")
	model, throughGateway := strings.CutPrefix(name, "anthropic/")
	if throughGateway {
		model = strings.ReplaceAll(model, ".", "-")
	}
	t, ok := tariffs[strings.TrimPrefix(model, "openai/")]
	if !ok {
		c.Fail(http.StatusNotFound, "model_not_found", "The billing server has no prices for the model "+name)
		return false
	}
	if t.caching == atCacheControl && c.API != Messages && !throughGateway {
		t.caching = never // Anthropic's OpenAI-compatible endpoint does not cache
	}
	q, err := from.quote(c, t)
	if err != nil {
		c.Fail(http.StatusBadRequest, "invalid_request_error", err.Error())
		return false
	}
	c.account = &account{tariff: t, cache: from, quote: q}
	return true
}

// chargeInput is called when the answer begins. Only then can other calls
// find its prompt in the cache, so calls that start together all miss.
func (a *account) chargeInput() {
	a.cache.store(a.quote)
	a.mu.Lock()
	defer a.mu.Unlock()
	q, t := a.quote, a.tariff
	plain := float64(q.tokens - q.read - q.written)
	a.charged = Bill{
		InputTokens: q.tokens, CachedTokens: q.read, WrittenTokens: q.written,
		InputUSD: (plain*t.input + float64(q.read)*t.cached + float64(q.written)*t.input*writeFactor) / 1e6,
	}
}

func (a *account) chargeOutput(tokens int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.charged.OutputTokens = tokens
	a.charged.OutputUSD = float64(tokens) * a.tariff.output / 1e6
}

func (a *account) total() Bill {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.charged
}
