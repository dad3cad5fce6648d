package modeltest

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/lensgate/lensgate/batching"
)

// A cachingRule says which prefixes of a prompt a provider keeps.
type cachingRule int

const (
	never cachingRule = iota
	// anyPrefix is OpenAI before GPT-5.6: whatever repeats, in steps of tokens, and writes are free.
	anyPrefix
	// atBreakpoints is OpenAI from GPT-5.6: prefixes that end at a breakpoint. Unless
	// the request's mode is explicit, the end of the last message is one.
	atBreakpoints
	// atCacheControl is Anthropic: prefixes that end at a cache_control, and no others.
	atCacheControl
)

const (
	prefixStep = 128 // tokens
	maxWrites  = 4   // prefixes in one request
	lookBack   = 20  // parts that Anthropic searches, from each cache_control back
)

// A cache holds the prefixes that calls have left behind, by model.
type cache struct {
	mu       sync.Mutex
	prefixes map[string][]string
}

// A quote is how a call's tokens will be charged, and what it will leave in the cache.
type quote struct {
	model                 string
	tokens, read, written int
	newPrefixes           []string
}

// A prefix is a prompt from its schema to the end of one part.
type prefix struct {
	text   string
	tokens int
}

// prefixes returns one for each part. Roles are in the text, and are not counted.
func (c *Call) prefixes() []prefix {
	var all []prefix
	soFar := prefix{c.Schema, batching.Tokens(c.Schema)}
	for i, p := range c.parts {
		if i == 0 || c.parts[i-1].endsMessage {
			soFar.text += "\x00" + p.role + "\x00"
		}
		soFar.text += p.text
		soFar.tokens += batching.Tokens(p.text)
		all = append(all, soFar)
	}
	return all
}

func (c *cache) quote(call *Call, t tariff) (quote, error) {
	q := quote{model: textField(call.Body, "model")}
	// Counting takes time, and a call must not find what was stored while it was counted.
	c.mu.Lock()
	kept := slices.Clone(c.prefixes[q.model])
	c.mu.Unlock()
	prefixes := call.prefixes()
	if len(prefixes) == 0 {
		return q, fmt.Errorf("the request to %s has no message", q.model)
	}
	whole := prefixes[len(prefixes)-1]
	q.tokens = whole.tokens

	var reads, writes []int
	switch t.caching {
	case never:
	case anyPrefix:
		q.newPrefixes = []string{whole.text}
		repeated := repeatedTokens(prefixes, kept)
		if repeated >= t.minCached {
			q.read = repeated - repeated%prefixStep
		}
	case atBreakpoints:
		reads, writes = call.breakpoints()
	case atCacheControl:
		reads, writes = call.cacheControls()
		if len(writes) > maxWrites {
			return q, fmt.Errorf("%d parts have cache_control, and at most %d may", len(writes), maxWrites)
		}
	}
	for _, i := range reads {
		if slices.Contains(kept, prefixes[i].text) {
			q.read = max(q.read, prefixes[i].tokens)
		}
	}
	for _, i := range writes {
		if prefixes[i].tokens >= t.minCached {
			q.written = max(q.written, prefixes[i].tokens-q.read)
			q.newPrefixes = append(q.newPrefixes, prefixes[i].text)
		}
	}
	return q, nil
}

// breakpoints returns the parts at whose ends OpenAI looks in its cache, and writes to it.
func (c *Call) breakpoints() (reads, writes []int) {
	implicit := textField(c.Body, "prompt_cache_options", "mode") != "explicit"
	for i, p := range c.parts {
		if p.breakpoint || (implicit && p.endsMessage) {
			reads = append(reads, i)
		}
		isLast := i == len(c.parts)-1
		if p.breakpoint || (implicit && isLast) {
			writes = append(writes, i)
		}
	}
	return reads, writes[max(len(writes)-maxWrites, 0):]
}

// cacheControls returns the same for Anthropic. A cache_control on the request itself marks its last part.
func (c *Call) cacheControls() (reads, writes []int) {
	for i, p := range c.parts {
		markedByRequest := c.Body["cache_control"] != nil && i == len(c.parts)-1
		if p.control || markedByRequest {
			writes = append(writes, i)
			for back := range min(lookBack, i+1) {
				reads = append(reads, i-back)
			}
		}
	}
	return reads, writes
}

// repeatedTokens counts the longest start that a prompt shares with an earlier one.
func repeatedTokens(prefixes []prefix, earlier []string) int {
	whole := prefixes[len(prefixes)-1]
	longest := 0
	for _, other := range earlier {
		n := 0
		for n < min(len(whole.text), len(other)) && whole.text[n] == other[n] {
			n++
		}
		longest = max(longest, n)
	}
	var wholeParts prefix
	for _, p := range prefixes {
		if len(p.text) <= longest {
			wholeParts = p
		}
	}
	rest := strings.ReplaceAll(whole.text[len(wholeParts.text):longest], "\x00", "")
	return min(wholeParts.tokens+batching.Tokens(rest), whole.tokens)
}

func (c *cache) store(q quote) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.prefixes == nil {
		c.prefixes = map[string][]string{}
	}
	c.prefixes[q.model] = append(c.prefixes[q.model], q.newPrefixes...)
}

func (c *cache) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.prefixes)
}
